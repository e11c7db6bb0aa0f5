"""Where a graph is kept. Everything above speaks to the `Store` protocol alone."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from loregraph.model.errors import Unavailable
from loregraph.store.address import Address, Place

if TYPE_CHECKING:
    from loregraph.store.protocol import Store


def open_store(place: Place, *, read_only: bool, create: bool = True, timeout: float = 60) -> "Store":
    if not isinstance(place, Address):
        from loregraph.store.sqlite import SqliteStore

        return SqliteStore(place, read_only=read_only, timeout=timeout)
    try:
        from loregraph.store.postgres import PostgresStore
    except ImportError:
        raise Unavailable(
            'a graph in PostgreSQL needs its driver; in a clone of Loregraph, run: pip install ".[postgres]"'
        ) from None
    return PostgresStore(place, read_only=read_only, create=create and not read_only, timeout=timeout)


def move_file(old: Path, new: Path, timeout: float, on_copied: Callable[[Path], None]) -> None:
    """Moves a graph's file if it can, and loses no write of a process that has it open."""
    from loregraph.store.sqlite.moving import move

    move(old, new, timeout, on_copied)
