"""The JSON Lines of exports and bundles.

The first line says what the file is, and the last is of the type `end`. Each ends with its `check`: the CRC-32 of all
lines so far, each up to its `,"check"`. So a line that is changed, lost or moved is found where it is.
"""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from loregraph.model.errors import InvalidInput, quoted
from loregraph.store.rows import as_json

FORMATS = {"export": 2, "bundle": 1}
Line = dict[str, Any]
_CHECK = b',"check":"'
_VERBS = {"export": "loregraph sharing load", "bundle": "loregraph sharing receive"}


def written(what: str, header: Mapping[str, Any], lines: Iterable[Mapping[str, Any]]) -> Iterator[bytes]:
    check = 0
    for part in ([{"type": what, "format": FORMATS[what], **header}], lines, [{"type": "end"}]):
        for line in part:
            start = as_json(line)[:-1]
            if not start.isascii():  # some programs end a line at these too
                start = start.replace("\u2028", "\\u2028").replace("\u2029", "\\u2029").replace("\x85", "\\u0085")
            check = zlib.crc32(data := start.encode(errors="backslashreplace"), check)
            yield b'%s%s%08x"}\n' % (data, _CHECK, check)


def read(what: str, lines: Iterable[bytes]) -> Iterator[tuple[int, Line]]:
    """Each with its number, from the first to the one before the end."""
    check, number, begun, ended = 0, 0, False, False
    for number, raw in enumerate(lines, 1):
        if not (data := raw.removeprefix(b"\xef\xbb\xbf").strip()):
            continue
        line = _parsed(what, number, data)
        if not begun:
            _check_header(what, line)
        check = zlib.crc32(data.rpartition(_CHECK)[0], check)
        if ended or line.pop("check", None) != f"{check:08x}" or not data.endswith(b'%s%08x"}' % (_CHECK, check)):
            raise damaged(
                what, number, "it follows the end" if ended else "it has changed, or one before it is missing"
            )
        begun, ended = True, line.get("type") == "end"
        if not ended:
            yield number, line
    if not ended:
        raise damaged(what, number + 1, "the file ends too soon")


def damaged(what: str, number: int, cause: object) -> InvalidInput:
    return InvalidInput(f"the {what} is damaged at line {number:,}, so nothing was stored: {cause}")


def _parsed(what: str, number: int, data: bytes) -> Line:
    try:
        line = json.loads(data.decode(), parse_constant=int)
    except UnicodeDecodeError:
        raise damaged(what, number, "it is not UTF-8") from None
    except (ValueError, RecursionError):
        line = None
    if not isinstance(line, dict):
        raise damaged(what, number, "it is not a JSON object")
    return line


def _check_header(what: str, line: Line) -> None:
    if (type := str(line.get("type"))) != what:
        advice = f'; use "{_VERBS[type]}"' if type in _VERBS else ", as its first line would say"
        raise InvalidInput(f"this is no {what} of Loregraph's{advice}")
    given, newest = line.get("format"), FORMATS[what]
    if given not in range(1, newest + 1):
        raise InvalidInput(f"this {what} has format {quoted(given)}; this release reads up to format {newest}")
