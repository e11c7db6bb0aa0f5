"""Reads the frames of stack traces, whichever language printed them."""

import re
from typing import NamedTuple

_LOCATION = re.compile(
    r"""(?<![\w./\\@+-])([\w./\\@+-]{1,300}\.[a-z]\w{0,8})(?:", line |:line |:)(\d{1,9})\b""",
)
_LONGEST_LINE = 1000
_FRAMING = 2  # lines: a heading and the error


class Frame(NamedTuple):
    path: str
    line: int
    words: frozenset[str]
    """Those beside the path, among which is the function's name."""


class Trace(NamedTuple):
    frames: list[Frame]
    """The innermost first."""
    share: float
    """Of the text's lines, those that are frames or their source."""


def read_trace(text: str) -> Trace:
    lines = [line[:_LONGEST_LINE] for line in text.splitlines() if line.strip()]
    frames, covered, before = [], set[int](), ""
    for at, line in enumerate(lines):
        found = _LOCATION.search(line)
        if found:
            words = set(re.findall(r"\w+", line.replace(found[0], " "))) - {"at", "in", "File", "from"}
            if not any(word[0].isalpha() or word[0] == "_" for word in words):  # Go and Rust name it on the line before
                words = set(re.findall(r"\w+", before))
            frames.append(Frame(found[1], int(found[2]), frozenset(words)))
            covered |= {at, at + 1}
        before = "" if found else line
    if frames and frames[0].path.endswith(".py"):
        frames.reverse()
    return Trace(frames, min(1.0, len(covered) / max(1, len(lines) - _FRAMING)))
