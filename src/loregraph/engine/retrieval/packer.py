"""Lays out quotations under their headings in a block that never outgrows its budget."""

from loregraph.language.quoting import CLOSING, NOTICE, OPENING, SHORT_NOTICE
from loregraph.language.tokens import count_tokens
from loregraph.model.frozen import field, frozen

_ROOM_FOR_NOTICE = 120  # a smaller budget goes to the quotations


@frozen
class _Group:
    rank: int
    parts: list[tuple[tuple[int, ...], str]] = field(default_factory=list)


class Packer:
    """Holds groups of lines, with a blank line between groups. The caller quotes and defuses what it puts in."""

    def __init__(self, budget: int, *, terse: bool = False) -> None:
        """A `terse` block has a shorter notice, and no blank lines."""
        self.is_tight = budget < _ROOM_FOR_NOTICE
        notice = SHORT_NOTICE if terse else f"{NOTICE}\n"
        self._head = OPENING if self.is_tight else f"{OPENING}\n{notice}"
        self._between = "\n" if terse else "\n\n"
        self._groups: dict[str, _Group] = {}
        self.left = budget - count_tokens(f"{self._head}\n{CLOSING}")
        """The tokens that are still free."""

    def __contains__(self, group: str) -> bool:
        return group in self._groups

    def put(self, group: str, text: str, *, rank: int = 0, order: tuple[int, ...] = (), keep_free: int = 0) -> bool:
        """Adds the text if it fits, and returns whether it did.

        Args:
            rank: Where the group stands, if it is new. Equal ranks and orders keep the order of arrival.
            order: Where the text stands in its group.
            keep_free: The tokens that must be left afterwards.
        """
        cost = count_tokens(text) + 1
        if self._groups and group not in self._groups:
            cost += 1
        if cost > self.left - keep_free:
            return False
        self.left -= cost
        self._groups.setdefault(group, _Group(rank)).parts.append((order, text))
        return True

    def text(self) -> str:
        """Returns the block, or nothing if it has no quotation."""
        groups = [
            "\n".join(text for _, text in sorted(group.parts, key=lambda part: part[0]))
            for group in sorted(self._groups.values(), key=lambda group: group.rank)
        ]
        return "\n".join([self._head, self._between.join(groups), CLOSING]) if groups else ""
