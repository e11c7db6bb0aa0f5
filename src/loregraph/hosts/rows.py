"""Looks into a host's JSON without reading all of it, and without trusting its shape."""

import json
from collections.abc import Iterator
from contextlib import suppress

from loregraph.hosts.host import Row


def row_in(text: str | bytes) -> Row:
    """Returns the object that a text holds, or else an empty one."""
    with suppress(ValueError, RecursionError):
        value = json.loads(text)
        return value if isinstance(value, dict) else {}
    return {}


def objects(value: object) -> list[Row]:
    """Returns the objects in a list, or an object by itself."""
    values = value if isinstance(value, list) else [value]
    return [one for one in values if isinstance(one, dict)]


def last_rows(transcript: bytes, mark: str) -> Iterator[Row]:
    """Yields the rows whose text has a mark, the last one first. Most of a transcript is the output of tools."""
    start = len(transcript)
    while (at := transcript.rfind(mark.encode(), 0, start)) >= 0:
        start, end = transcript.rfind(b"\n", 0, at) + 1, transcript.find(b"\n", at)
        yield row_in(transcript[start : end if end >= 0 else None])
