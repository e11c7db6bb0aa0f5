"""Ways of searching, as values. An area adds its views through its manifest."""

from typing import Literal

from loregraph.model.frozen import frozen

Arm = Literal["keyword", "vector", "graph"]


@frozen
class Recipe:
    arms: frozenset[Arm]
    model: str
    """The fitted weights that score a passage which has a vector."""
    kinds: tuple[str, ...] = ()
    """With their subkinds, what it looks among unless the caller names others."""
    follows: tuple[str, ...] = ()
    """With their subrelations, the edges along which a hit brings others."""
    half_life: float | None = None

    @property
    def is_general(self) -> bool:
        """Whether it looks at the whole graph, and not at one side of it."""
        return "graph" in self.arms and not self.kinds


HYBRID = Recipe(frozenset({"keyword", "vector", "graph"}), "hybrid")
RECIPES = {
    "hybrid": HYBRID,
    "keyword": Recipe(frozenset({"keyword", "graph"}), "keyword"),
    "vector": Recipe(frozenset({"vector"}), "vector"),
    "semantic": Recipe(frozenset({"keyword", "vector"}), "semantic"),
}
