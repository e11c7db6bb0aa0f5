"""Fingerprints of code that comments, docstrings and layout do not change."""

import hashlib
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise

from loregraph.areas.code.parsing.matching import Matches, nodes

Span = tuple[int, int]

_LAYOUT = b" \t\n\r\f\\"
# Inside a string, layout and quotes count. They become bytes that UTF-8 never has.
_KEPT = bytes.maketrans(_LAYOUT + b",';", bytes(range(0xF5, 0xFE)))
_QUOTES = bytes.maketrans(b"'", b'"')
_CLOSING = (b")", b"]", b"}")  # a comma before one is layout
_BLOCK_END = b"\xfe"
_TRAILING = _LAYOUT + _BLOCK_END


class Fingerprints:
    def __init__(self, source: bytes, found: Matches, optional: bytes) -> None:
        """`optional` has the marks, such as semicolons, that a formatter may add or drop."""
        self._dropped = _LAYOUT + optional
        bare, code = bytearray(source), bytearray(source)
        for node in nodes(found, "verbatim"):
            start, end = node.byte_range
            code[start:end] = source[start:end].translate(_KEPT)
        for capture in ("comment", "doc", "layout"):
            for node in nodes(found, capture):
                start, end = node.byte_range
                code[start:end] = b" " * (end - start)
                if capture != "layout":
                    bare[start:end] = code[start:end]
        self.without_comments = bytes(bare)
        self._ends = sorted(node.end_byte for node in nodes(found, "nesting"))  # where indentation has meaning
        self._code = _BLOCK_END.join(code[start:end] for start, end in pairwise([0, *self._ends, len(bare)]))

    def of(self, spans: Iterable[Span], without: Sequence[Span] = ()) -> str:
        """Both are in order."""
        pieces = []
        for start, end in spans:
            for hole_start, hole_end in without:
                if start <= hole_start < end:
                    pieces.append(self._slice(start, hole_start).strip(_TRAILING))
                    start = hole_end
            pieces.append(self._slice(start, end).strip(_TRAILING))
        code = b"".join(pieces).translate(_QUOTES, self._dropped)
        for closing in _CLOSING if b"," in code else ():
            code = code.replace(b"," + closing, closing)
        return hashlib.blake2b(code, digest_size=8).hexdigest()

    def _slice(self, start: int, end: int) -> bytes:
        return self._code[start + bisect_left(self._ends, start) : end + bisect_left(self._ends, end)]
