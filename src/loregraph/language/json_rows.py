"""Looks into JSON that another program wrote, without trusting its shape."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

Row = dict[str, Any]


def as_object(value: object) -> Row:
    return value if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def row_in(text: str | bytes) -> Row:
    """Returns the object that a text holds, or else an empty one."""
    with suppress(ValueError, RecursionError):
        return as_object(json.loads(text))
    return {}


def objects(value: object) -> list[Row]:
    """Returns the objects in a list, or an object by itself."""
    values = value if isinstance(value, list) else [value]
    return [one for one in values if isinstance(one, dict)]


def last_rows(lines: bytes, mark: str) -> Iterator[Row]:
    """Yields the rows of JSON lines whose text has a mark, the last one first. No other line is parsed."""
    start = len(lines)
    while (at := lines.rfind(mark.encode(), 0, start)) >= 0:
        start, end = lines.rfind(b"\n", 0, at) + 1, lines.find(b"\n", at)
        yield row_in(lines[start : end if end >= 0 else None])
