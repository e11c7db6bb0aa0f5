"""Fingerprints of code that comments, docstrings and layout do not change."""

import hashlib
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise

from loregraph.areas.code.parsing.matching import Matches, nodes

Span = tuple[int, int]

_LAYOUT = b" \t\n\r\f\\"
# Inside a string, layout and quotes count. They become bytes that UTF-8 never has.
_KEPT = bytes.maketrans(_LAYOUT + b",';", bytes(range(0xF5, 0xFE)))
_QUOTES = bytes.maketrans(b"'", b'"')
_BLOCK_END = b"\xfe"
_TRAILING = _LAYOUT + _BLOCK_END
_INNER_SPACE = re.compile(rb"(?<=\S)\s(?=\s*+\S)")
NO_CODE = hashlib.blake2b(b"", digest_size=8).hexdigest()


def within(spans: Sequence[Span], start: int, end: int) -> Sequence[Span]:
    """Those of the sorted spans that start between the two."""
    return spans[bisect_left(spans, (start, 0)) : bisect_left(spans, (end, 0))] if spans else spans


class Fingerprints:
    def __init__(self, source: bytes, found: Matches, optional: bytes) -> None:
        """`optional` has the marks, such as semicolons, that a formatter may add or drop."""
        self._dropped = _LAYOUT + optional
        bare, code = bytearray(source), bytearray(source)
        for node in nodes(found, "verbatim"):
            start, end = node.byte_range
            code[start:end] = source[start:end].translate(_KEPT)
        for node in nodes(found, "prose"):
            start, end = node.byte_range
            code[start:end] = _INNER_SPACE.sub(b"_", source[start:end])
        for capture in ("comment", "doc", "layout"):
            for node in nodes(found, capture):
                start, end = node.byte_range
                code[start:end] = b" " * (end - start)
                if capture != "layout":
                    bare[start:end] = code[start:end]
        self.without_comments = bytes(bare)
        self._ends = sorted(node.end_byte for node in nodes(found, "nesting"))  # where layout has meaning
        self._code = _BLOCK_END.join(code[start:end] for start, end in pairwise([0, *self._ends, len(bare)]))

    def of(self, spans: Iterable[Span], without: Sequence[Span] = (), stand_in: bytes = b"") -> str:
        """The holes in `without` must be in order, and each counts as `stand_in`."""
        pieces: list[bytes] = []
        for start, end in spans:
            for hole_start, hole_end in within(without, start, end):
                if start <= hole_start:
                    piece = self._slice(start, hole_start)
                    pieces += (piece if stand_in else piece.strip(_TRAILING), stand_in)
                    start = hole_end
            pieces.append(
                self._slice(start, end).rstrip(_TRAILING) if stand_in else self._slice(start, end).strip(_TRAILING)
            )
        code = b"".join(pieces).translate(_QUOTES, self._dropped)
        if b"," in code:  # before a closing bracket it is layout
            code = code.replace(b",)", b")").replace(b",]", b"]").replace(b",}", b"}")
        return hashlib.blake2b(code, digest_size=8).hexdigest()

    def _slice(self, start: int, end: int) -> bytes:
        return self._code[start + bisect_left(self._ends, start) : end + bisect_left(self._ends, end)]
