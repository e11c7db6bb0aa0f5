"""Moves a graph's file while other processes may have it open.

Renaming would part the file from its write-ahead log. So it is copied under its write lock, and in the same
transaction retired: given a format so high that every release refuses to write to it. Each step can be repeated.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import apsw

from loregraph.model.errors import Unavailable, quoted
from loregraph.store.layout import files_of, move_lock
from loregraph.store.sqlite.connections import Patience
from loregraph.store.sqlite.migrations import APPLICATION_ID, MIGRATIONS, RETIRED

_WAIT_FOR_READERS_SECONDS = 2


def move(old: Path, new: Path, timeout: float, on_copied: Callable[[Path], None]) -> None:
    """Leaves the old file in use if it is damaged, locked or read-only, or if the new folder has no room for it.

    `on_copied` is given the whole copy, before anybody can open it.
    """
    whole = new.with_name(f"{new.name}.whole")
    with _locked(new, timeout), suppress(apsw.Error, OSError):
        if not new.exists() and old.exists():
            _copy_and_retire(old, whole, timeout, on_copied)
        if not new.exists() and whole.exists():
            whole.rename(new)
            _sync(new.parent)
        if new.exists():
            _remove_if_retired(old, timeout)
            move_lock(new).unlink(missing_ok=True)


@contextmanager
def _locked(new: Path, timeout: float) -> Iterator[None]:
    """SQLite's own lock, which every platform has, and which ends with the process."""
    try:
        flags = apsw.SQLITE_OPEN_READWRITE | apsw.SQLITE_OPEN_CREATE
        lock = apsw.Connection(str(move_lock(new)), flags=flags)
        lock.set_busy_handler(Patience(timeout))
        lock.execute("PRAGMA journal_mode = OFF; BEGIN IMMEDIATE").fetchall()
    except apsw.BusyError:
        raise Unavailable(f"another process is moving the graph to {quoted(new)}; try again") from None
    except apsw.Error as error:
        if not new.exists():
            raise Unavailable(f"cannot move the graph to {quoted(new)}: {error}") from None
        yield  # whoever finished the move has just deleted the lock
        return
    with closing(lock):
        yield


def _copy_and_retire(old: Path, whole: Path, timeout: float, on_copied: Callable[[Path], None]) -> None:
    partial = whole.with_suffix(".partial")
    whole.unlink(missing_ok=True)
    with _connected(old, timeout) as writer, _connected(old, timeout) as reader:
        writer.execute("BEGIN IMMEDIATE")
        format = writer.pragma("user_version") % RETIRED
        is_graph = writer.pragma("application_id") == APPLICATION_ID or not _has_tables(writer)
        if not is_graph or format > len(MIGRATIONS):
            return
        try:
            _copy(reader, partial, format)
            on_copied(partial)
            partial.rename(whole)
        finally:
            partial.unlink(missing_ok=True)
        _sync(whole.parent)
        writer.execute(f"PRAGMA user_version = {RETIRED + format}; COMMIT")


def _has_tables(db: apsw.Connection) -> bool:
    return bool(db.execute("SELECT count(*) FROM sqlite_schema").get)


def _copy(source: apsw.Connection, target: Path, format: int) -> None:
    for file in files_of(target):
        file.unlink(missing_ok=True)
    target.touch(0o600)
    with _connected(target, 0) as copy:
        with copy.backup("main", source, "main") as backup:
            backup.step()
        copy.execute(f"PRAGMA user_version = {format}")
    _sync(target)


def _remove_if_retired(old: Path, timeout: float) -> None:
    """A file that is not retired has been made since, and is a graph of its own."""
    if old.exists():
        with _connected(old, timeout) as db:
            if db.pragma("user_version") < RETIRED:
                return
            # A process that is just opening the file may get it without its log, and must still see it retired.
            db.set_busy_handler(Patience(min(timeout, _WAIT_FOR_READERS_SECONDS)))
            db.pragma("wal_checkpoint", "full")
    for file in files_of(old):
        file.unlink(missing_ok=True)


@contextmanager
def _connected(path: Path, timeout: float) -> Iterator[apsw.Connection]:
    with closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE)) as db:
        db.set_busy_handler(Patience(timeout))
        db.config(apsw.SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0)
        db.execute("PRAGMA synchronous = FULL")
        yield db


def _sync(path: Path) -> None:
    """Waits until a file's content, or a folder's list of names, is on the disk."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
