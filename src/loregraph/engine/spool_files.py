"""The files in a spool, where hooks leave what they cannot store now. Each appears whole, or not at all."""

import json
import os
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from loregraph.engine.project import is_own_spool
from loregraph.model.ids import random_id
from loregraph.store.layout import make_folder
from loregraph.system.privacy import private_opener

TURN, WORK = ".turn", ".work"
"""The endings of a turn's file, and of one of the journal's."""
_ABANDONED_SECONDS = 600


class SpoolFile(NamedTuple):
    path: Path
    values: list[Any]
    ours: bool
    """False for a file that came with a copy of the project, which must not speak for the person."""


def leave(folders: Sequence[Path], ending: str, values: Sequence[Any]) -> None:
    """Writes a new file in the first of the folders that can be written."""
    file = SpoolFile(Path(f"{time.time_ns():020}-{random_id()}{ending}"), list(values), ours=True)
    try:
        _write(folders[0], file)
    except OSError:
        for folder in filter(is_own_spool, folders[1:]):
            with suppress(OSError):
                return _write(folder, file)
        raise


def _write(folder: Path, file: SpoolFile) -> None:
    make_folder(folder.parent)
    folder.mkdir(mode=0o700, exist_ok=True)
    partial = folder / f"{random_id()}.partial"
    with open(partial, "w", encoding="utf-8", opener=private_opener) as stream:
        json.dump([*file.values, folder.stat().st_ino if file.ours else None], stream)
        if file.path.suffix == TURN:  # an agent would wait for the disk after each of its tools
            stream.flush()
            os.fsync(stream.fileno())
    partial.replace(folder / file.path.name)


def paths_in(folder: Path | None, ending: str) -> list[Path]:
    """The oldest first."""
    with suppress(OSError):
        if folder:
            return [folder / name for name in sorted(os.listdir(folder)) if name.endswith(ending)]
    return []


def waiting(folder: Path | None, ending: str) -> Iterator[SpoolFile]:
    """The oldest first. A file that cannot be read is passed over."""
    for path in paths_in(folder, ending):
        try:
            *values, inode = json.loads(path.read_bytes())
            file = SpoolFile(path, values, inode == path.parent.stat().st_ino)
        except (OSError, ValueError, TypeError, RecursionError):
            continue
        yield file


def gather(folder: Path, others: Sequence[Path]) -> None:
    """Moves the files of other spools into this one, where they keep their order."""
    for other in others:
        if (paths_in(other, TURN) or paths_in(other, WORK)) and is_own_spool(other):
            with suppress(OSError):  # they stay until the folder can be written
                for file in (*waiting(other, TURN), *waiting(other, WORK)):
                    _write(folder, file)
                    file.path.unlink(missing_ok=True)
                other.rmdir()


def remove(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(OSError):  # another process has taken it, or the folder is read-only
            path.unlink()


def empty(folder: Path | None) -> None:
    remove(path for ending in (TURN, WORK, ".partial") for path in paths_in(folder, ending))


def remove_abandoned(folder: Path | None) -> None:
    """Removes the files that killed hooks had begun to write."""
    for path in paths_in(folder, ".partial"):
        with suppress(OSError):
            if time.time() - path.stat().st_mtime > _ABANDONED_SECONDS:
                path.unlink()
