"""Reads files of a bounded size."""

import os

from loregraph.language.decoding import decode
from loregraph.model.errors import InvalidInput


def read_text(path: str | os.PathLike[str], most_bytes: int) -> str:
    check_size(path, most_bytes)
    with open(path, "rb") as file:
        return decode(file.read())


def check_size(path: str | os.PathLike[str], most_bytes: int) -> None:
    if (size := os.path.getsize(path)) > most_bytes:
        raise InvalidInput(f"it has {size:,} bytes; the limit is {most_bytes:,}")
