"""Which rows a transaction sees and writes.

Each view of the graph has a bit, and the main view's is 1. A row of `nodes`, `edges`, `records` or `changes` has in
`hidden` the bits of the views that do not see it. So views share every row in which they do not differ.
"""

from typing import NamedTuple

MAIN_BIT = 1


class Sight(NamedTuple):
    bit: int = MAIN_BIT
    """Of the view that is read."""
    inside: int = 0
    """The views that a write reaches, if it does not reach all."""
    outside: int = 0
    """The views that a write leaves as they are."""

    def sees(self, table: str) -> str:
        """The condition on a row, which is written out so that it needs no parameter."""
        return f"{table}.hidden & {self.bit} = 0"

    def key(self) -> str:
        """Stands for the key of the node whose id is the next parameter."""
        return f"(SELECT key FROM nodes WHERE id = ? AND {self.sees('nodes')})"

    def withdrawal(self, table: str, condition: str) -> tuple[str, ...]:
        """The statements that take some rows from the views which a write reaches."""
        unshared = f"DELETE FROM {table} WHERE {condition} AND hidden & {self.outside} = {self.outside}"
        if not self.outside:
            return (unshared,)
        return unshared, f"UPDATE {table} SET hidden = hidden | {self.inside} WHERE {condition}"


MAIN_SIGHT = Sight()
