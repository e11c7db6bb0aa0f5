"""Results as short text, for the command line and for an agent. A presenter writes one result to an `Output`."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol


class Output(Protocol):
    def say(self, text: str = "") -> None:
        """Adds to the result."""

    def tell(self, text: str) -> None:
        """Adds a remark about the result."""

    def styled(self, text: str, **style: Any) -> str:
        """Returns a piece for `line`, in that style of `click.style` where styles can be shown."""

    def line(self, *pieces: str) -> None:
        """Adds a line to the result."""

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str = "") -> None:
        """`empty` is told if there is no row."""

    def section(self, heading: str, rows: Sequence[Sequence[object]]) -> None:
        """Adds a table under a heading, or nothing if it has no row."""

    def fact(self, name: str, value: str) -> None:
        """Adds a line with one field of a record."""
