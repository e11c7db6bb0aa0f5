"""Finds the cells under a heading such as "Password", in a table of Markdown, commas or tabs."""

import re
from collections.abc import Iterator

from loregraph.language.patterns import compiled
from loregraph.language.secrets.joints import Tie
from loregraph.language.secrets.judging import Candidate, is_secret
from loregraph.language.secrets.names import Name
from loregraph.language.secrets.values import JUDGED, Span, look_of

_LONGEST_HEADING = 1000
_MOST_COLUMNS = 30  # the rows are split once for each column, so this keeps the time linear
_END_OF_CELL = r"[*`\"]{0,2} *+[|,\t\r\n]"
_RULE = r"[ \t]*+[|+:-][ |+:-]{2,}+\r?\n"  # under a heading: |---|:--|
_PLAIN_HEADING = r"(?:\| ?)?[\w\"][\w \t,|\"/-]+[\w\"](?: *\|)?"


class Columns:
    def __init__(self, text: str) -> None:
        self._text = text
        self._read: dict[int, int] = {}  # by column, so that no row is read twice for it

    def under(self, name: Name) -> Iterator[Span]:
        text = self._text
        if not name.strength.is_plain or not compiled(_END_OF_CELL).match(text, name.end):
            return
        line_start = text.rfind("\n", max(0, name.start - _LONGEST_HEADING), name.start) + 1
        line_end = text.find("\n", name.end, name.end + _LONGEST_HEADING)
        if line_end < 0 or line_end - line_start > _LONGEST_HEADING:
            return
        line = text[line_start:line_end].rstrip("\r ")
        separator = next((mark for mark in "|\t," if mark in line.strip()), None)
        if not separator:
            return
        column, start = text.count(separator, line_start, name.start), line_end + 1
        if start < self._read.get(column, 0) or column > _MOST_COLUMNS:
            return
        if rule := compiled(_RULE).match(text, start):
            yield from self._secrets(name, separator, line.count(separator) + 1, column, rule.end())
        elif re.fullmatch(_PLAIN_HEADING, line) and self._is_first_row(line_start, separator):
            yield from self._secrets(name, separator, line.count(separator) + 1, column, start)

    def _is_first_row(self, line_start: int, separator: str) -> bool:
        above = self._text[max(0, line_start - _LONGEST_HEADING) : line_start].removesuffix("\n").rpartition("\n")[2]
        if separator == ",":  # a sentence has a space after its commas
            return not re.search(r",\S", above) and not re.fullmatch(_PLAIN_HEADING, above if "," in above else "")
        return separator not in above and not re.fullmatch(_RULE, f"{above}\n")

    def _secrets(self, name: Name, separator: str, width: int, column: int, start: int) -> Iterator[Span]:
        text = self._text
        while start < len(text):
            end = text.find("\n", start)
            end = len(text) if end < 0 else end
            cells = text[start:end].split(separator)
            if len(cells) != width:
                break
            value = cells[column].strip().strip('`"')
            at = text.index(value, start + sum(len(cell) + 1 for cell in cells[:column]))
            if is_secret(Candidate(text, name, Tie.NEAR, at, at + len(value), "", value[:JUDGED], look_of(value))):
                yield Span(at, at + len(value), name.text)
            self._read[column] = start = end + 1
