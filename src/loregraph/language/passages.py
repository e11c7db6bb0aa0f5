"""Cuts text into passages small enough to rank, embed and quote."""

import re
from collections.abc import Iterator

from loregraph.model.nodes import Passage

# About what a small embedding model reads. Bytes, since a Chinese character says more than a letter.
_MOST_BYTES = 1000
_BREAKS = (r"\n[ \t]*\n", r"\n(?=\s*(?:[-*+|]|\d+\.) )", r"[.!?]\s|[。！？]", r"\n", r"\s")


def split(text: str, heading: str = "", line: int = 1) -> Iterator[Passage]:
    """The passages of a text that starts at `line`. Each ends at the best break in reach."""
    start = 0
    while start < len(text):
        window = text[start : start + _MOST_BYTES].encode()[:_MOST_BYTES].decode(errors="ignore")
        piece = window if start + len(window) == len(text) else window[: _best_break(window)]
        if kept := piece.strip():
            lead = piece[: piece.index(kept[0])]
            indent = lead.rpartition("\n")[2] if "\n" in kept else ""
            yield Passage(indent + kept, heading, line + lead.count("\n"))
        start += len(piece)
        line += piece.count("\n")


def _best_break(window: str) -> int:
    for pattern in _BREAKS:
        ends = [found.end() for found in re.compile(pattern).finditer(window, len(window) // 3)]
        if ends:
            return ends[-1]
    return len(window)
