"""Bytes and stray code points into clean text."""

import os
import re
from contextlib import suppress

from loregraph.model.errors import InvalidInput

_WITHOUT_ZEROS = ["utf_16", "cp1252"]
_WITH_ZEROS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_MOST_MESS = 0.8  # Finnish in cp1252 scores up to 0.55, and Russian or Greek that is taken for cp1252 from 1.0
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'


def decode(data: bytes) -> str:
    """A file's text with `\\n` line ends, from UTF-8, UTF-16, UTF-32 or cp1252."""
    return _decoded(data).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | os.PathLike[str], most_bytes: int) -> str:
    check_size(path, most_bytes)
    with open(path, "rb") as file:
        return decode(file.read())


def check_size(path: str | os.PathLike[str], most_bytes: int) -> None:
    if (size := os.path.getsize(path)) > most_bytes:
        raise InvalidInput(f"it has {size:,} bytes; the limit is {most_bytes:,}")


def _decoded(data: bytes) -> str:
    has_zeros = b"\0" in data
    if not has_zeros:
        with suppress(UnicodeDecodeError):  # the library would take some valid UTF-8 for cp1252
            return data.decode("utf-8-sig")
    from charset_normalizer import from_bytes

    encodings = _WITH_ZEROS if has_zeros else _WITHOUT_ZEROS
    match = from_bytes(data, cp_isolation=encodings, threshold=_MOST_MESS, enable_fallback=False).best()
    if match is None:
        other = "it is binary, or in an encoding other than UTF-8, UTF-16 and cp1252; save it as UTF-8"
        raise InvalidInput("it is binary, not text" if has_zeros else other)
    return str(match)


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
