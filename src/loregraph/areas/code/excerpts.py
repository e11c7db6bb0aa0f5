"""Chooses the lines of a symbol or file to quote in a number of tokens, and numbers them as in the file."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from loregraph.areas.code.folds import folded_names, has_folds, hidden_lines, is_only_fold
from loregraph.engine.retrieval.quoter import Weights
from loregraph.language.patterns import lazy_pattern
from loregraph.language.quoting import defuse, quote
from loregraph.language.terms import index_terms
from loregraph.language.tokens import count_tokens
from loregraph.model.nodes import Node

_GAP = "⋯"
_GAP_TOKENS = 5
_LONGEST_LINE = 200  # characters
_MOST_NAMES = 30
_FEWEST_LINES = 4  # of a function's stretch
_SHORT_DOCUMENTATION = 3  # lines
_REACH = 200  # how many lines from the best passage a stretch is looked for
_MOST_STRETCHES = 4
_PASSAGE_LINES = 25  # about
# The own text of a file or class is mostly imports and documentation, so less of it is quoted.
_FUNCTIONS = ("function", "method")
_MOST_LINES, _LINES_AROUND = 20, 2
_COMMENT = lazy_pattern(r"\s*(?://|/\*|\*|#(?!\[))")
_IMPORT = lazy_pattern(r"\s*(?:import|from \S+ import|use|using|#include|require|const .* = require)\b")
_DOCSTRING = lazy_pattern(r"\s*[rRuU]?(\"\"\"|''')")


class _Line(NamedTuple):
    number: int
    text: str
    is_exact: bool
    """Whether it is that line of the file, with nothing folded."""
    names: tuple[str, ...] | None = None
    """Those of the folded symbols, if it has nothing else."""


class Listing:
    """The lines of a symbol or file that are not blank."""

    def __init__(self, node: Node) -> None:
        self._node, self._is_function = node, node.kind in _FUNCTIONS
        self._lines = lines = _lines_of(node)
        self._signature = _signature(lines, node.props["line"]) if node.parent else range(0)
        self._documentation = _documentation(lines, self._signature)
        self._summary = _summary(lines, self._documentation)

    def whole(self, room: int) -> str:
        """Returns all of the code as quoted lines, if it fits. Long documentation may take no room from others."""
        everything = range(len(self._lines))
        if sum(line.names is None for line in self._lines) > (room if self._is_function else _MOST_LINES):
            return ""
        is_terse = len(self._documentation) <= _SHORT_DOCUMENTATION or not self._is_function
        if self._cost(everything) <= (room if is_terse else room // 2):
            return self._quoted(everything)
        code = {*everything} - {*self._documentation} | {*self._summary}
        return self._quoted(code) if self._is_function and self._cost(code) <= room else ""

    def text_from(self, number: int) -> str:
        """Returns the plain text from that line of the file on."""
        return "\n".join(line.text for line in self._lines if line.number >= number)

    def excerpt(self, found_at: Sequence[int], weights: Weights, room: int, named: Sequence[int]) -> str:
        """Returns its head and the stretch that holds most of the question, or nothing if there is too little room.

        `found_at` has the lines at which the matching passages start, the best first. If the question has `named`
        lines, there is a stretch around each.
        """
        if named:
            first, last = self._node.props["line"], self._node.props["end_line"]
            found_at = [min(max(named[0], first), last), *(line for line in named[1:] if first <= line <= last)]
            found_at = found_at[:_MOST_STRETCHES]
        lines, head = self._lines, list(self._signature[:1])
        folds = [at for at, line in enumerate(lines) if line.names]
        if self._is_function or len(folds) > 2 * _MOST_NAMES:
            folds = []
        for more in (self._signature[1:], folds, self._summary):
            if self._cost([*head, *more]) <= room // 2:
                head += more
        # A function's code says more in a token than its documentation does.
        left_out = {*head, *range(self._signature.stop), *self._documentation} if self._is_function else {*head}
        reach, centres = max(_REACH, room // 10), found_at if named else found_at[:1]
        near = (at for at, line in enumerate(lines) if any(abs(line.number - centre) <= reach for centre in centres))
        others = [at for at in near if at not in left_out]
        indent = _indent(lines[0]) if lines else ""
        costs = [count_tokens(f"> {lines[at].number} {lines[at].text.removeprefix(indent)}\n") for at in others]
        left = room - self._cost(head) - _GAP_TOKENS
        if named:
            starts = [sum(lines[at].number < centre for at in others) for centre in centres]
            stretches, around = [slice(start, start) for start in starts], _MOST_LINES // 2
            left = (left + _GAP_TOKENS) // len(stretches) - _GAP_TOKENS
        else:
            scores = _scores([lines[at] for at in others], self._node.title, found_at, weights)
            matching = _best_stretch(scores, costs, left, len(others) if self._is_function else _MOST_LINES)
            stretches, around = [matching], _LINES_AROUND
            if not matching.stop and folds and folds[0] in head:
                return self._quoted(head)
        most = len(others) if self._is_function else around
        chosen = sorted({at for stretch in stretches for at in others[_widened(stretch, costs, left, most)]})
        while chosen and self._cost([*head, *chosen]) > room:
            chosen.pop()
        is_enough = len(chosen) >= _FEWEST_LINES if self._is_function else len(head) + len(chosen) > 1
        return self._quoted([*head, *chosen]) if is_enough else ""

    def _cost(self, chosen: Collection[int]) -> int:
        return count_tokens(self._quoted(chosen))

    def _quoted(self, chosen: Collection[int]) -> str:
        """With a mark wherever lines are left out, but for those before the first."""
        shown: list[_Line] = []
        for at, following in pairwise([*sorted(chosen), len(self._lines)]):
            shown.append(self._lines[at])
            if following > at + 1:
                shown.append(_Line(0, "", False, ()))
        exact = [line for line in shown if line.is_exact]
        indent = min(map(_indent, [*self._lines[:1], *exact]), key=len, default="")
        width, texts = len(str(exact[-1].number)) if exact else 0, list[str]()
        for is_text, run in groupby(shown, lambda line: line.names is None):
            if is_text:
                for number, text, is_exact, _ in run:
                    texts.append(f"{number if is_exact else _GAP:>{width}} {text.removeprefix(indent)}")
            else:
                texts.append(naming([name for line in run for name in line.names or ()]))
        return quote("\n".join(texts))


def naming(names: Sequence[str]) -> str:
    """Returns the line that stands for folded symbols."""
    distinct = list(dict.fromkeys(names))
    more = f" and {len(distinct) - _MOST_NAMES} more" if len(distinct) > _MOST_NAMES else ""
    return f"{_GAP} {', '.join(distinct[:_MOST_NAMES])}{more}"


def is_import(line: str) -> bool:
    return _IMPORT.match(line) is not None


def source_lines(node: Node) -> dict[int, str]:
    """Returns by number the lines of a symbol or file that are neither blank nor folded."""
    return {line.number: line.text for line in _lines_of(node) if line.is_exact}


def _lines_of(node: Node) -> list[_Line]:
    body, number = defuse(node.body), node.props["first_line"]
    # Code that itself holds the text of a fold spoils the count. A file's body lacks the blank lines at its end.
    end = number + body.count("\n") + hidden_lines(body)
    is_counted = end == node.props["end_line"] or (node.parent is None and end < node.props["end_line"])
    lines, is_sure = list[_Line](), True
    for text in body.split("\n"):
        is_sure = is_sure and (is_counted or not has_folds(text))
        shown = " ".join(text.splitlines()).rstrip()
        shown = shown if len(shown) <= _LONGEST_LINE else f"{shown[:_LONGEST_LINE]}…"
        if is_only_fold(text):
            lines.append(_Line(number, shown, False, tuple(folded_names(text))))
        elif shown:
            lines.append(_Line(number, shown, is_sure and not has_folds(text)))
        number += 1 + hidden_lines(text)
    return lines


def _signature(lines: Sequence[_Line], declared: int) -> range:
    """From the line that has the symbol's name to the one that closes its parameters."""
    start = next((at for at, line in enumerate(lines) if line.number >= declared), 0)
    depth = 0
    for at in range(start, len(lines)):
        depth += lines[at].text.count("(") - lines[at].text.count(")")
        if depth <= 0 or lines[at].text.endswith("{"):
            return range(start, at + 1)
    return range(start, start + 1)


def _documentation(lines: Sequence[_Line], signature: range) -> Sequence[int]:
    """The docstring below the signature, or else the comments above it."""
    opening = _DOCSTRING.match(lines[signature.stop].text) if signature.stop < len(lines) else None
    if not opening:
        return [at for at in range(signature.start) if _COMMENT.match(lines[at].text)]
    quotes = 0
    for at in range(signature.stop, len(lines)):
        quotes += lines[at].text.count(opening[1])
        if quotes > 1:
            return range(signature.stop, at + 1)
    return []


def _summary(lines: Sequence[_Line], documentation: Sequence[int]) -> list[int]:
    """Its first line of words, and the next if the sentence goes on there."""
    worded = [at for at in documentation if re.search(r"\w\w", lines[at].text)][:2]
    goes_on = len(worded) == 2 and lines[worded[1]].number == lines[worded[0]].number + 1
    return worded if goes_on and not lines[worded[0]].text.endswith(".") else worded[:1]


def _best_stretch(scores: Sequence[float], costs: Sequence[int], room: int, most: int) -> slice:
    """The run of at most `most` lines that fits and scores highest, from a match to a match."""
    best, best_score, start = slice(0, 0), 0.0, 0
    for end in range(1, len(scores) + 1):
        while start < end and (not scores[start] or end - start > most or sum(costs[start:end]) > room):
            start += 1
        if scores[end - 1] and sum(scores[start:end]) > best_score:
            best, best_score = slice(start, end), sum(scores[start:end])
    return best


def _widened(stretch: slice, costs: Sequence[int], room: int, most: int) -> slice:
    """With up to `most` lines on either side, as long as they fit."""
    start, end, left = stretch.start, stretch.stop, room - sum(costs[stretch])
    for _ in range(most):
        if end < len(costs) and costs[end] <= left:
            left -= costs[end]
            end += 1
        if start > 0 and costs[start - 1] <= left:
            start -= 1
            left -= costs[start]
    return slice(start, end)


def _scores(lines: Sequence[_Line], title: str, found_at: Sequence[int], weights: Weights) -> list[float]:
    """A term's weight is shared among its lines, and counts half outside the passages or if the name has it too."""
    held = [[] if is_import(line.text) else sorted(weights.keys() & index_terms(line.text)[0]) for line in lines]
    spread, named = Counter(term for terms in held for term in terms), index_terms(title)[0]
    scores = []
    for line, terms in zip(lines, held, strict=True):
        score = sum(weights[term] / spread[term] / (2 if term in named else 1) for term in terms)
        was_found = any(0 <= line.number - start < _PASSAGE_LINES for start in found_at)
        scores.append(score if was_found else score / 2)
    return scores


def _indent(line: _Line) -> str:
    return line.text[: len(line.text) - len(line.text.lstrip())]
