"""Bytes and stray code points into clean text."""

import math
import re
from typing import TYPE_CHECKING

from loregraph.model.errors import InvalidInput

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'


def decode(data: bytes) -> str:
    """A file's text with `\\n` line ends, from UTF-8, UTF-16, UTF-32 or cp1252."""
    from charset_normalizer import from_bytes

    matches = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    # Not `best()`, which takes one UTF-8 file in a hundred for cp1252.
    best = min(filter(_is_text, matches), key=lambda match: match.encoding != "utf_8", default=None)
    if best is None:
        other = "it is binary, or in an encoding other than UTF-8, UTF-16 and cp1252; save it as UTF-8"
        raise InvalidInput("it is binary, not text" if b"\0" in data else other)
    return str(best).replace("\r\n", "\n").replace("\r", "\n")


def _is_text(match: "CharsetMatch") -> bool:
    start = str(match)[:8192]
    if len(re.findall("[\0-\x08\x0e-\x1a\x1c-\x1f]", start)) > len(start) / 50:
        return False
    if match.encoding == "utf_8" or match.bom:
        return True
    return match.chaos < 0.5 and (match.encoding == "cp1252" or b"\0" in match.raw)  # any even run of bytes is UTF-16


def clean(text: str) -> str:
    """The text with U+FFFD for each NUL and lone surrogate, which no database stores."""
    if not text.isascii():
        try:
            text.encode()
        except UnicodeEncodeError:
            text = _without_surrogates(text)
    return text.replace("\0", "\ufffd")


def _without_surrogates(text: str) -> str:
    try:  # under LANG=C, UTF-8 arguments and file names arrive as escaped bytes
        return text.encode("utf-8", "surrogateescape").decode()
    except UnicodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def printable(text: str) -> str:
    """The text without the control characters that would steer a terminal."""
    return re.sub("[\0-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text.replace("\r\n", "\n"))


def without_comments(text: str) -> str:
    """The JSON in a text that may have comments and trailing commas, as editors' settings do. Its lines stay."""
    bare = re.sub(rf"{_STRING}|//.*|/\*(?s:.*?)(?:\*/|\Z)", lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return re.sub(rf"{_STRING}|,(?=\s*[}}\]])", r"\1", bare)
