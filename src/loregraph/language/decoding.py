"""Bytes and stray code points into clean text."""

import codecs
import re

from loregraph.model.errors import InvalidInput

_BOMS = (  # UTF-32's little-endian mark starts with UTF-16's, so it is tried first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_STRING = r'("(?:[^"\\\n]|\\.)*+"?)'


def decode(data: bytes) -> str:
    """A file's text with `\\n` line ends, from UTF-8, UTF-16, UTF-32 or cp1252."""
    encoding = next((name for bom, name in _BOMS if data.startswith(bom)), None) or _unmarked(data[:8192])
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        if encoding != "utf-8-sig":
            raise InvalidInput(f"it is not valid {encoding.upper()} at byte {error.start}") from None
        text = _damaged_or_cp1252(data)
    start = text[:8192]
    if len(re.findall("[\0-\x08\x0e-\x1a\x1c-\x1f]", start)) > len(start) / 50:
        raise InvalidInput("it is binary, not text")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _unmarked(start: bytes) -> str:
    """UTF-16 without a mark shows itself by the zero in every other byte."""
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 8 and min(even, odd) < max(even, odd) / 10:
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8-sig"


def _damaged_or_cp1252(data: bytes) -> str:
    text = data.decode("utf-8-sig", "replace")
    broken = text.count("\ufffd")
    if len(text) - len(text.encode("ascii", "ignore")) >= 3 * broken:  # mostly good UTF-8
        return text
    if len(re.findall(rb"[\x80-\xff]{4}", data)) * 4 > len(data) / 20:  # no Western language looks like this
        raise InvalidInput("it is binary, or in an encoding other than UTF-8, UTF-16 and cp1252; save it as UTF-8")
    return data.decode("cp1252", "replace")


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
