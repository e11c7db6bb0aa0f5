"""The text of one reply: a block of quoted data, and below it the server's own remarks."""

from collections.abc import Iterable, Sequence

from loregraph.language.decoding import clean
from loregraph.language.quoting import CLOSING, NOTICE, OPENING, defuse

# In characters. Claude Code warns of a tool's output above 10,000 tokens.
_LONGEST_PAGE = 16_000
_LONGEST_TABLE = 8_000
_LONGEST_SECTION = 4_000
_LONGEST_REMARK = 1_000
_LONGEST_UNPAGED = 60_000  # the rest of it cannot be asked for


class Page:
    """An `Output` that gathers what a presenter writes.

    Args:
        offset: Where the block starts, in characters, for a tool that can be asked for the rest.
    """

    def __init__(self, offset: int | None) -> None:
        self._offset = offset
        self._parts: list[str] = []
        self._remarks: list[str] = []

    def say(self, text: str = "") -> None:
        self._parts.append(text)

    def tell(self, text: str) -> None:
        self._remarks.append(remark(text))

    def styled(self, text: str, **style: object) -> str:
        return text

    def line(self, *pieces: str) -> None:
        self.say("  ".join(pieces))

    def fact(self, name: str, value: str) -> None:
        self.say(f"{name}: {value}")

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str = "") -> None:
        listed = list(rows)
        self._add_rows(listed, _LONGEST_TABLE, "rows")
        if empty and not listed:
            self.tell(empty)

    def section(self, heading: str, rows: Sequence[Sequence[object]]) -> None:
        if rows:
            self.say(f"{heading}:")
            self._add_rows(rows, _LONGEST_SECTION, f'rows of "{heading}"')

    def _add_rows(self, rows: Sequence[Sequence[object]], room: int, noun: str) -> None:
        for shown, row in enumerate(rows):
            if room <= 0 and self._offset is None:
                self.tell(f"shortened: only the first {shown} of {len(rows):,} {noun}")
                return
            line = "\t".join(" ".join(str(cell).split()) for cell in row)
            self.say(line)
            room -= len(line)

    def text(self, *, is_quoted: bool) -> str:
        whole, start = defuse(clean("\n".join(self._parts))).strip("\n"), self._offset or 0
        room = _LONGEST_UNPAGED if self._offset is None else _LONGEST_PAGE
        shown, remarks = whole[start : start + room], list(self._remarks)
        if start + len(shown) < len(whole):
            shown = shown[: shown.rfind("\n", room // 2) + 1] or shown
            end = start + len(shown)
            more = "" if self._offset is None else f"; get it with offset {end} for more"
            remarks.append(f"shortened: {len(whole) - end:,} characters follow{more}")
        elif start and not shown:
            remarks.append(f"it ends at offset {len(whole)}")
        lines = shown.splitlines()
        if lines and is_quoted:
            lines = [OPENING, NOTICE, *(f"> {line}".rstrip() for line in lines), CLOSING]
        return "\n".join([*lines, *remarks]) or "nothing"


def remark(text: str) -> str:
    """Returns the text as one short line. It may hold a stored name, which must not pass for a block."""
    line = " ".join(defuse(clean(text)).split())
    return line if len(line) <= _LONGEST_REMARK else f"{line[:_LONGEST_REMARK]}…"
