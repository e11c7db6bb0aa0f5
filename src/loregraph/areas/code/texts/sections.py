"""Cuts a text file into passages at its natural boundaries, and names each by the keys or blocks that it lies in."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from loregraph.areas.code.texts.syntax import Syntax
from loregraph.language import passages
from loregraph.model.nodes import Passage

_MOST = 1000  # characters, as in other passages
_MOST_JOINED = 500
_DEEPEST = 8
_LONGEST_LABEL, _MOST_LABELS = 60, 3
# These belong to what follows them: comments, and annotations such as Elixir's @doc.
_LEADS = r"\s*(?:#(?![\w-]+.*[{,]$)|//|/\*|\* |\*/|--(?!-)|;|%|<!--|\.PHONY|@(?:doc|spec|impl)\b)"
_DOCUMENTATION = r'@(?:module)?doc +(?:~S)?"""(?s:.*?)(?:"""|\Z)'
_CONTINUES = r"\s*(?:[)\]}{]|</|end\b|else\b|\"\"\"|\{[{%]-? *(?:end|else))"


class _Section(NamedTuple):
    start: int
    end: int
    trail: tuple[str, ...]
    labels: tuple[str, ...] = ()


def split(text: str, syntax: Syntax) -> Iterator[Passage]:
    """Returns passages whose headings name the blocks from the outside in, or are empty."""
    outline = _Outline(text, syntax)
    sections = outline.sections(_Section(0, len(outline.lines), ()), 0)
    for heading, run in groupby(sections, _heading):
        for start, end in outline.packed(run):
            yield from passages.split("\n".join(outline.lines[start:end]), heading, start + 1)


def _heading(section: _Section) -> str:
    return " › ".join(filter(None, [*section.trail, ", ".join(section.labels[:_MOST_LABELS])]))


class _Outline:
    def __init__(self, text: str, syntax: Syntax) -> None:
        self.lines = text.split("\n")
        self._text, self._syntax = text, syntax
        self._offsets = [0, *accumulate(len(line) + 1 for line in self.lines)]
        self._leads = {at for at, line in enumerate(self.lines) if re.match(_LEADS, line)}
        for found in re.finditer(_DOCUMENTATION, text):
            self._leads.update(range(*(bisect(self._offsets, at) for at in found.span())))

    def packed(self, sections: Iterable[_Section]) -> list[tuple[int, int]]:
        """Returns the lines of neighbouring sections, joined as far as a passage has room."""
        spans: list[tuple[int, int]] = []
        for start, end, *_ in sections:
            if spans and self._offsets[end] - self._offsets[spans[-1][0]] <= _MOST:
                start = spans.pop()[0]
            spans.append((start, end))
        return spans

    def sections(self, whole: _Section, level: int) -> list[_Section]:
        """The top levels are always cut. Further down, only what is too long for a passage is."""
        is_marked = level < len(self._syntax.starts)
        openings = self._marked(whole, self._syntax.starts[level]) if is_marked else self._indented(whole)
        starts = {self._with_leads(at, whole.start): label for at, label in openings.items()}
        if starts and not any(map(str.isalnum, "".join(self.lines[whole.start : min(starts)]))):  # such as a brace
            starts[whole.start] = starts.pop(min(starts))
        starts.setdefault(whole.start, "")
        trail = (*whole.trail, *whole.labels)
        found: list[_Section] = []
        previous = None
        for start, end in pairwise([*sorted(starts), whole.end]):
            label = " ".join(re.sub(r"[\"`]", "", starts[start]).split())[:_LONGEST_LABEL]
            part = _Section(start, end, trail, (label,) if label else ())
            is_everything = (start, end) == (whole.start, whole.end)
            if level < _DEEPEST and (self._size(part) > _MOST or (is_everything and not label and level < 2)):
                found += self.sections(part if is_marked else self._inside(part, openings), level + 1)
                self._extend_back(found, start)
                previous = None
            elif previous and self._joins(found[-1], previous, part):
                found[-1] = found[-1]._replace(end=end, labels=tuple(dict.fromkeys(found[-1].labels + part.labels)))
                previous = part
            else:
                found.append(part)
                previous = part
        return found

    def _inside(self, part: _Section, openings: dict[int, str]) -> _Section:
        """Without its opening line, which would be the only one at its indentation."""
        opening = next((at for at in range(part.start, part.end) if at in openings), part.start - 1)
        return part._replace(start=min(opening + 1, part.end - 1))

    def _extend_back(self, found: list[_Section], start: int) -> None:
        """Gives a block's opening lines to its first section."""
        at = len(found) - 1
        while at and found[at - 1].start >= start:
            at -= 1
        found[at] = found[at]._replace(start=start)

    def _joins(self, section: _Section, last: _Section, part: _Section) -> bool:
        """Single lines stay together, and so do parts without a name."""
        size = self._size(section) + self._size(part)
        is_blank = not any(line.strip() for line in self.lines[part.start : part.end])
        return is_blank or (size <= _MOST_JOINED and self._is_slight(last) and self._is_slight(part))

    def _is_slight(self, part: _Section) -> bool:
        code = [at for at in range(part.start, part.end) if self.lines[at].strip() and at not in self._leads]
        return not part.labels or len(code) < 2

    def _size(self, section: _Section) -> int:
        return self._offsets[section.end] - self._offsets[section.start]

    def _marked(self, whole: _Section, pattern: str) -> dict[int, str]:
        openings, line, done = {}, whole.start, self._offsets[whole.start]
        for found in re.compile(pattern, re.MULTILINE).finditer(self._text, done, self._offsets[whole.end]):
            line += self._text.count("\n", done, found.start())
            openings[line], done = _label(found), found.start()
        return openings

    def _indented(self, whole: _Section) -> dict[int, str]:
        """The lines that are indented least. The items of a YAML list may stand as far left as their key."""
        depths = {
            at: len(line) - len(line.lstrip()) + (0.5 if line.lstrip().startswith("- ") else 0)
            for at, line in enumerate(self.lines[whole.start : whole.end], whole.start)
            if line.strip(" \t-[") and at not in self._leads and not re.match(_CONTINUES, line)
        }
        least, label = min(depths.values(), default=0), re.compile(self._syntax.label)
        openings = [at for at, depth in depths.items() if depth == least and not self._goes_on(at, depths)]
        return {at: _label(label.match(self.lines[at].strip()[:200])) for at in openings}

    def _goes_on(self, at: int, depths: dict[int, float]) -> bool:
        """Whether the line above runs into it, as in a list of CSS selectors."""
        above = self.lines[at - 1].rstrip() if depths.get(at - 1) == depths[at] else ""
        return above.endswith("\\") or (above.endswith(",") and '":' not in above)

    def _with_leads(self, at: int, first: int) -> int:
        while at > first and (at - 1 in self._leads or self.lines[at - 1].strip() == "{"):
            at -= 1
        return at


def _label(found: re.Match[str] | None) -> str:
    groups: Sequence[str | None] = found.groups() if found else ()
    return next(filter(None, groups), "")
