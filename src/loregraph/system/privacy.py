"""Files and folders that only their owner may read."""

import os
import stat
from contextlib import suppress
from pathlib import Path

_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def restrict(*paths: Path) -> None:
    """Takes away everyone else's access, where the path exists, is no link, and is ours to change."""
    for path in paths:
        with suppress(OSError):
            mode = os.lstat(path).st_mode
            if mode & _OTHERS and (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
                os.chmod(path, stat.S_IMODE(mode) & ~_OTHERS)


def restrict_folder(folder: Path) -> None:
    """Also the files in it, unless the folder is private already."""
    with suppress(OSError):
        mode = os.lstat(folder).st_mode
        if stat.S_ISDIR(mode) and mode & _OTHERS:
            restrict(*folder.iterdir(), folder)


def private_opener(path: str, flags: int) -> int:
    """An `opener` for `open`. A file that it creates is private from the start."""
    return os.open(path, flags, 0o600)


def write_private(path: Path, content: bytes) -> None:
    restrict(path)
    with open(path, "wb", opener=private_opener) as file:
        file.write(content)
