"""The file in the person's home from which a hook takes its compiled patterns. It may be deleted at any time."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from loregraph.language import patterns
from loregraph.model.ids import digest_of, random_id
from loregraph.system.privacy import write_private


def load(home: Path) -> None:
    with suppress(OSError):
        patterns.restore(_file(home).read_bytes())


def save(home: Path) -> None:
    """Of two hooks that save at once, one's patterns are compiled once more."""
    if content := patterns.to_save():
        file = _file(home)
        partial = file.with_suffix(f".{random_id()}")
        try:
            for folder in (home, file.parent):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_private(partial, content)
            partial.replace(file)
        except OSError:
            with suppress(OSError):
                os.unlink(partial)


def _file(home: Path) -> Path:
    return home / "patterns" / digest_of(sys.version)
