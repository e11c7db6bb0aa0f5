"""Where a hook leaves a masked turn when the graph cannot take it."""

import json
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from loregraph.engine.project import is_own_spool
from loregraph.model.ids import random_id
from loregraph.store.layout import make_folder
from loregraph.system.privacy import private_opener


class Left(NamedTuple):
    conversation: str
    message: dict[str, Any]
    key: str
    ours: bool = True
    """False for a file that came with a copy of the project, which must not speak for the person."""


def leave(folder: Path, left: Left, name: str = "") -> None:
    make_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)
    partial = folder / f"{time.time_ns():020}-{random_id()}.partial"
    with open(partial, "w", encoding="ascii", opener=private_opener) as file:
        json.dump([left.conversation, left.message, left.key, folder.stat().st_ino if left.ours else None], file)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(folder / name if name else partial.with_suffix(".turn"))


def leave_in_any(folders: Sequence[Path], left: Left) -> None:
    """In the first that can be written."""
    try:
        leave(folders[0], left)
    except OSError:
        for folder in filter(is_own_spool, folders[1:]):
            with suppress(OSError):
                return leave(folder, left)
        raise


def gather(folder: Path, others: Sequence[Path]) -> None:
    """Moves the turns of other spools into this one, where they keep their order."""
    for other in others:
        if not is_empty(other) and is_own_spool(other):
            with suppress(OSError):  # they stay until the folder can be written
                for path, left in waiting(other):
                    leave(folder, left, path.name)
                    path.unlink(missing_ok=True)
                other.rmdir()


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
