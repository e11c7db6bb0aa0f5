"""Ways of searching, as values. docs/search.md says what each signal means."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Arm = Literal["keyword", "vector", "graph"]


class Recipe(NamedTuple):
    arms: frozenset[Arm]
    weights: Mapping[str, float]
    """By signal. Each signal lies between -1 and 1, and a score is their weighted sum."""
    kinds: tuple[str, ...] = ()
    """With their subkinds, what it looks among unless the caller names others."""
    follows: tuple[str, ...] = ()
    """With their subrelations, the edges along which a hit brings others."""
    half_life: float | None = None


_OF_THE_PASSAGE = {
    "keyword": 1.6,
    "vector": 3.2,
    "phrase": 2.0,
    "name": 6.0,
    "kind": 2.5,
    "speaker": 2.4,
    "date": 3.5,
    "when": 1.3,
    "substance": 2.2,
    "firsthand": 0.9,
    "specific": 0.7,
    "trust": 1.5,
    "authority": 1.0,
    "aside": 4.0,
}
# These help more in orderly interviews than in real chat, so they get less than fitting would give them.
_OF_ITS_SURROUNDINGS = {"nearby": 1.6, "reply": 1.3, "whole": 1.4, "linked": 1.0}
_HYBRID = Recipe(frozenset({"keyword", "vector", "graph"}), _OF_THE_PASSAGE | _OF_ITS_SURROUNDINGS)

RECIPES = {
    "hybrid": _HYBRID,
    "keyword": Recipe(frozenset({"keyword", "graph"}), _OF_THE_PASSAGE | _OF_ITS_SURROUNDINGS),
    "vector": Recipe(frozenset({"vector"}), {"vector": 1.0, "authority": 0.08}),
    # The five views.
    "semantic": Recipe(frozenset({"keyword", "vector"}), {"vector": 1.0, "keyword": 0.25, "authority": 0.1}),
    "temporal": _HYBRID._replace(kinds=("turn", "episode", "event", "decision", "phase"), half_life=13.5),  # 5% a day
    "causal": _HYBRID._replace(
        kinds=("episode", "step", "tool_call", "outcome", "critique", "incident", "decision"),
        follows=("call_of", "outcome_of", "critique_of", "resulted_in", "resolved_incident", "motivated_by"),
    ),
    "entity": _HYBRID._replace(
        kinds=("entity", "role", "symbol"),
        follows=("has_role", "employs", "belongs_to_organization", "owns_system", "depends_on", "inherits"),
    ),
    "epistemic": _HYBRID._replace(
        kinds=("belief", "claim", "fact", "principle", "evidence"),
        follows=("supports", "contradicts", "builds_on", "exemplifies", "cites", "tests_hypothesis"),
    ),
}
