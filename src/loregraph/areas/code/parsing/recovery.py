"""Keeps a syntax error from costing more than the statement or definition that has it.

A parser's own recovery may swallow all that follows an error, or read statements as members of a class. So the file is
divided by its indentation, and each part is parsed inside the heads and ends of the blocks around it. The parts that
fail are blanked, except for those whose errors reach no further. No byte moves, so every position holds.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tree_sitter import Node, Parser

from loregraph.areas.code.parsing.indentation import Block, Line, blocks_of, lines_of, unclosed

Span = tuple[int, int]

_LEAST_BYTES, _MOST_BYTES = 200_000, 8_000_000  # that are parsed in the search, whatever the size of the file
_COST_OF_A_PARSE = 100  # bytes
_DEEPEST = 40
_LONGEST_HEAD = 8  # lines
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_SPACE = re.compile(rb"\s*\n")
_OPENING_TAG = b"<?"


class Recovered(NamedTuple):
    clean: Node
    """The tree of the file without its damaged stretches."""
    fuller: Node | None
    """The tree with those of them whose errors are confined, if there are any."""


class _TooDamaged(Exception):
    """The search for what can be parsed has taken too long."""


class _Budget:
    def __init__(self, size: int) -> None:
        self._left = min(max(size, _LEAST_BYTES), _MOST_BYTES)

    def spend(self, size: int) -> None:
        self._left -= size
        if self._left < 0:
            raise _TooDamaged


def recovered(parser: Parser, source: bytes, root: Node, effort: int) -> Iterator[Recovered]:
    """Returns the readings of a file with errors: none if it is too damaged, and more where the first is in doubt.

    The search for all of them parses at most `effort` times the size of the file.
    """
    lines, budget = lines_of(source, root), _Budget(effort * len(source))
    with suppress(_TooDamaged):
        first = _Recovery(parser, source, budget, closes=True)
        yield (trees := first.trees(lines))
        if trees.clean.has_error:  # an end that was written in did not count as one there
            yield _Recovery(parser, source, budget, closes=False).trees(lines)
        if any(_may_lack_a_quote(source, block) for block in first.suspects):
            yield _Recovery(parser, source, budget, closes=True).trees(lines_of(source, None))


def _may_lack_a_quote(source: bytes, block: Block) -> bool:
    has_long_string = any(source.count(b"\n", line.start, line.end) for line in block.lines)
    return has_long_string or any(source.count(quote, *block.span) % 2 for quote in b"\"'`")


def blanked(text: bytes) -> bytes:
    return text.translate(_BLANKS)


def errors(root: Node) -> Iterator[Node]:
    """The outermost nodes that are errors or are missing, in order."""
    waiting = [root] if root.has_error else []
    while waiting:
        node = waiting.pop()
        inside = [] if node.is_error else [child for child in node.children if child.has_error]
        waiting += reversed(inside)
        if not inside:
            yield node


class _Recovery:
    def __init__(self, parser: Parser, source: bytes, budget: _Budget, *, closes: bool) -> None:
        self._parser = parser
        self._closes = closes
        self._text = bytearray(source)
        self._budget = budget
        self._failed: list[Block] = []
        self.suspects: list[Block] = []
        """The blocks whose own lines could not be parsed as they stood."""

    def trees(self, lines: list[Line]) -> Recovered:
        tag = [line for line in lines[:1] if line.code.startswith(_OPENING_TAG)]  # without it, all is text to PHP
        self._sift(blocks_of(lines[len(tag) :]), tag, 0)
        damaged = [block.span for block in self._failed]
        whole = bytes(self._text)
        for start, end in damaged:
            self._text[start:end] = blanked(whole[start:end])
        clean, runs, kept = self._parser.parse(bytes(self._text)).root_node, _runs(damaged, whole), list[Span]()
        with suppress(_TooDamaged):
            self._restore(whole, runs, kept)
            joined = sorted(set(damaged).difference(runs))
            self._restore(whole, [(start, end) for start, end in joined if not self._text[start:end].strip()], kept)
        return Recovered(clean, self._parser.parse(bytes(self._text)).root_node if kept else None)

    def _sift(self, blocks: Sequence[Block], around: list[Line], depth: int) -> None:
        """Notes the smallest blocks that cannot be parsed among the lines `around` them."""
        if not blocks or self._parses([*around, *(line for block in blocks for line in block.lines)]):
            return
        if len(blocks) > 1:
            self._sift(blocks[: len(blocks) // 2], around, depth)
            self._sift(blocks[len(blocks) // 2 :], around, depth)
        elif depth == _DEEPEST or not self._enter(blocks[0], around, depth):
            self._failed.append(blocks[0])

    def _enter(self, block: Block, around: list[Line], depth: int) -> bool:
        """Sifts what is inside a block, if its own lines can be parsed. Its head may run on into the inner lines."""
        for count in range(min(len(block.inner), _LONGEST_HEAD)) if block.own else ():
            frame = [*around, *block.own, *block.inner[:count]]
            if self._parses(frame):
                self._sift(blocks_of(block.inner[count:]), frame, depth + 1)
                return True
        closed = self._closed(block, around)
        if closed:
            self._sift(blocks_of(closed.inner), [*around, *closed.own], depth + 1)
        return closed is not None

    def _closed(self, block: Block, around: list[Line]) -> Block | None:
        """Writes the end that a block lacks into the space after it, or else over its last line."""
        self.suspects.append(block)
        if not self._closes or not block.own or block.own[-1].code == b"end":
            return None
        closer, inner = (unclosed(block.own) or b" end") + b"\n", block.inner
        start = block.span[1]
        space = _SPACE.match(self._text, start)
        end = space.end() if space else start
        if end - start < len(closer):
            if inner and inner[-1] > block.own[-1] and blocks_of(inner)[-1].lines == inner[-1:]:
                start, inner = inner[-1].start, inner[:-1]
            elif inner and closer == b"}\n":
                closer = b"}"
        before = self._text[start:end]
        if len(before) < len(closer):
            return None
        self._text[start : start + len(closer)] = closer
        self._text[start + len(closer) : end] = blanked(bytes(before[len(closer) :]))
        own = [*block.own, Line(start, start + len(closer.rstrip()), 0, closer)]
        if self._parses([*around, *own]):
            return Block(own, inner)
        self._text[start:end] = before
        return None

    def _restore(self, whole: bytes, spans: list[Span], kept: list[Span]) -> None:
        """Puts back the stretches that do no harm outside themselves, and adds them to `kept`."""
        if not spans:
            return
        text = self._text.copy()
        for start, end in spans:
            text[start:end] = whole[start:end]
        if _is_confined(self._parse(text), [*kept, *spans]):
            self._text = text
            kept += spans
        elif len(spans) > 1:
            self._restore(whole, spans[: len(spans) // 2], kept)
            self._restore(whole, spans[len(spans) // 2 :], kept)

    def _parses(self, lines: list[Line]) -> bool:
        return not self._parse(b"".join(self._text[line.start : line.end] + b"\n" for line in sorted(lines))).has_error

    def _parse(self, text: bytes | bytearray) -> Node:
        self._budget.spend(len(text) + _COST_OF_A_PARSE)
        return self._parser.parse(bytes(text)).root_node


def _runs(spans: list[Span], text: bytes) -> list[Span]:
    """Neighbours are joined, since they may be one construct that the indentation does not show."""
    found: list[Span] = []
    for start, end in spans:
        if found and not text[found[-1][1] : start].strip():
            found[-1] = (found[-1][0], end)
        else:
            found.append((start, end))
    return found


def _is_confined(root: Node, spans: list[Span]) -> bool:
    """Whether every error is in one of the stretches, and leaves what is around that stretch as it is."""
    faulty, spans = set(), sorted(spans)
    for error in errors(root):
        place = bisect_right(spans, error.start_byte, key=lambda span: span[0]) - 1
        if place < 0 or error.end_byte > spans[place][1]:
            return False
        faulty.add(spans[place])
    return not any(_runs_over(root, *span) or _closes_outer(root, *span) for span in faulty)


def _closes_outer(root: Node, start: int, end: int) -> bool:
    ended = (node for node in _ancestors(root, start) if node.start_byte < start and node.end_byte <= end)
    return any(node.children and node.children[-1].type in ("}", ")", "end") for node in ended)


def _runs_over(root: Node, start: int, end: int) -> bool:
    """A node that holds only a list, as a file or Python's block does, starts with its first item and is no fault."""
    return any(
        node.start_byte >= start and (node.text or b"")[end - node.start_byte :].strip() and not _is_list(node)
        for node in _ancestors(root, end - 1)
    )


def _is_list(node: Node) -> bool:
    return node.type.endswith(("_list", "block", "body_statement", "statements")) and node.children[0].is_named


def _ancestors(root: Node, byte: int) -> Iterator[Node]:
    """The nodes below the root that hold a byte."""
    node = root.descendant_for_byte_range(byte, byte + 1)
    while node and node != root:
        yield node
        node = node.parent
