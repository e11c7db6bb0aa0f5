"""Where a graph is kept. Everything above speaks to the `Store` protocol alone."""

from pathlib import Path

from loregraph.store.protocol import Store
from loregraph.store.sqlite import SqliteStore


def open_store(path: Path | None, *, read_only: bool, timeout: float = 60) -> Store:
    """The store in a file, which is created unless `read_only`, or in memory when there is no path."""
    return SqliteStore(path, read_only=read_only, timeout=timeout)
