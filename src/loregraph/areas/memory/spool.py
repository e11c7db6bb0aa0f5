"""Where a hook leaves a masked turn when the graph cannot take it."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from loregraph.model.nodes import random_id


class Left(NamedTuple):
    conversation: str
    message: dict[str, Any]
    key: str
    ours: bool = True
    """False for a file that came with a copy of the project, which must not speak for the person."""


def leave(folder: Path, left: Left) -> None:
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = folder / f"{time.time_ns():020}-{random_id()}.partial"
    with partial.open("w", encoding="ascii") as file:
        json.dump([left.conversation, left.message, left.key, folder.stat().st_ino], file)
        file.flush()
        os.fsync(file.fileno())
    partial.rename(partial.with_suffix(".turn"))


def is_empty(folder: Path | None) -> bool:
    return folder is None or not any(folder.glob("*.turn"))


def waiting(folder: Path | None) -> Iterator[tuple[Path, Left]]:
    """The oldest first. A file that cannot be read is left where it is."""
    for path in sorted(folder.glob("*.turn")) if folder else ():
        try:
            conversation, message, key, inode = json.loads(path.read_bytes())
            left = Left(str(conversation), message, str(key), inode == path.parent.stat().st_ino)
        except (OSError, ValueError, TypeError):
            continue
        yield path, left
