"""Opens the SQLite files of other programs."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from loregraph.model.errors import InvalidInput, quoted


@contextmanager
def read_only(file: Path) -> Iterator[sqlite3.Connection]:
    """Yields a connection that cannot write. SQLite's errors become `InvalidInput`."""
    settled = "" if Path(f"{file}-wal").exists() else "&immutable=1"  # so that no sidecar is left beside it
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro{settled}", uri=True)) as db:
            db.row_factory = sqlite3.Row
            yield db
    except sqlite3.Error as error:
        raise InvalidInput(f"cannot read {quoted(file)}: {error}") from None
