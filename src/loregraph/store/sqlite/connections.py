"""A pool of connections to one SQLite file, and the translation of its errors."""

import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import apsw

from loregraph.model.errors import Denied, Unavailable, quoted
from loregraph.store.layout import after_move, files_of, read_only_advice
from loregraph.store.sqlite.migrations import APPLICATION_ID
from loregraph.system.privacy import restrict

_SIDECAR_BYTES = 32_768
_WITHOUT_LOCKS = "?mode=ro&vfs=unix-none"
_CAUSES: dict[type[Exception], str] = {
    apsw.BusyError: "is locked by another writer; try again",
    apsw.CantOpenError: "cannot be opened; check that it is a file in a folder that you may write to",
    apsw.CorruptError: 'is damaged; if "loregraph doctor --repair" cannot mend it, restore a backup',
    apsw.FullError: "cannot grow: the disk is full",
    apsw.IOError: "cannot be read or written: the disk reported an error",
    apsw.NotADBError: "is not a graph, or its header is damaged",
}


class Connections:
    """Lends each transaction a connection of its own. A graph in memory has one, which threads take in turn."""

    def __init__(self, path: Path | None, *, read_only: bool, timeout: float) -> None:
        self.timeout = timeout
        self.path = path
        self.name = quoted(path or ":memory:")
        self._read_only = read_only and path is not None
        self._idle: dict[int, list[apsw.Connection]] = {}  # by process: a connection must not cross a fork
        self._turn = threading.Lock()
        self._closed = False
        self._file: tuple[int, int] | None = None

    @contextmanager
    def borrow(self, wait: float | None = None) -> Iterator[apsw.Connection]:
        if self._closed:
            raise Unavailable(f"the graph {self.name} is closed")
        self._check_file()
        idle = self._idle.setdefault(os.getpid(), [])
        with self._translated(), self._turn if self.path is None else threading.Lock():
            try:
                db = idle.pop()
            except IndexError:
                db = self._connect()
            db.set_busy_handler(Patience(self.timeout if wait is None else wait))
            try:
                yield db
            finally:
                if self._is_frozen():  # SQLite takes it to be unchanging, which may not last
                    db.close(True)
                else:
                    idle.append(db)
                if self._closed:
                    self.close()

    def _check_file(self) -> None:
        """SQLite goes on with a file that has been deleted, and what it writes there is lost."""
        path, file = self.path, self._file
        if path is None or (file and _identity(path) == file):
            return
        if (moved := after_move(path)) != path:
            self._file, self.path, self.name = None, moved, quoted(moved)
            stale, self._idle = self._idle, {}
            for db in stale.pop(os.getpid(), []):
                db.close(True)
        elif file:
            raise Unavailable(f"the graph {self.name} was deleted or moved while it was open; start this program again")

    def close(self) -> None:
        self._closed = True
        for db in self._idle.pop(os.getpid(), []):
            db.close(True)

    def _connect(self) -> apsw.Connection:
        access = apsw.SQLITE_OPEN_READONLY if self._read_only else apsw.SQLITE_OPEN_READWRITE
        is_first = self._file is None
        if self.path and is_first and not self._read_only:
            _create(self.path)
        address = self._address()
        db = apsw.Connection(address, flags=access | apsw.SQLITE_OPEN_URI)
        if address.endswith(_WITHOUT_LOCKS):
            db.pragma("locking_mode", "exclusive")  # which keeps the log's index in memory
        self._file = self._file or (_identity(self.path) if self.path else None)
        db.set_busy_handler(Patience(self.timeout))
        db.config(apsw.SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0)  # the file may have come with a cloned repository
        db.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)  # or a statement is planned again for each new value
        db.execute(
            "PRAGMA foreign_keys = ON; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
            "PRAGMA cache_size = -65536; PRAGMA temp_store = MEMORY; PRAGMA journal_size_limit = 67108864;"
            "PRAGMA wal_autocheckpoint = 8000"
        ).fetchall()
        if self.path and is_first and (db.pragma("application_id") == APPLICATION_ID or not db.pragma("page_count")):
            restrict(*files_of(self.path))  # another program's file stays as it is
        return db

    def _address(self) -> str:
        if self.path is None:
            return ":memory:"
        if not self._is_frozen():
            # Only a URI can hold any bytes, but to make one Python 3.14 loads its HTTP client, which slows a hook.
            return str(self.path) if str(self.path).isascii() else self.path.as_uri()
        has_log = os.path.exists(f"{self.path}-wal")  # as a crash may leave; an immutable file's is not read
        return self.path.as_uri() + (_WITHOUT_LOCKS if has_log else "?immutable=1")

    def _is_frozen(self) -> bool:
        """Reading a WAL file takes sidecars, which a read-only folder cannot get unless a writer has made them."""
        if self.path is None or os.access(self.path.parent, os.W_OK):
            return False
        has_sidecars = os.path.exists(f"{self.path}-wal") and os.path.exists(f"{self.path}-shm")
        return os.path.exists(self.path) and not has_sidecars

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except apsw.ReadOnlyError as error:
            raise self.refusal() from error
        except (apsw.Error, UnicodeDecodeError, json.JSONDecodeError) as error:  # the last two from a damaged row
            kind = apsw.FullError if isinstance(error, apsw.IOError) and self._is_full() else type(error)
            cause = _CAUSES.get(kind, f"failed ({error}) and may be damaged")
            raise Unavailable(f"the graph {self.name} {cause}") from error

    def refusal(self) -> Denied:
        advice = read_only_advice(self.path) if self.path else ""
        return Denied(f"the graph {self.name} is read-only{advice or self._locked_sidecar()}")

    def _locked_sidecar(self) -> str:
        """One that was made while the graph was read-only stays so afterwards."""
        sidecars = (f"{self.path}-wal", f"{self.path}-shm") if self.path and os.access(self.path, os.W_OK) else ()
        locked = [quoted(file) for file in sidecars if os.path.exists(file) and not os.access(file, os.W_OK)]
        return f"; make {' and '.join(locked)} writable too" if locked else ""

    def _is_full(self) -> bool:
        """SQLite takes a lack of room for its sidecar for a fault of the disk."""
        import shutil

        with suppress(OSError):
            return self.path is not None and shutil.disk_usage(self.path.parent).free < _SIDECAR_BYTES
        return False


def _create(path: Path) -> None:
    """Makes a missing file, for its owner alone. SQLite gives its sidecars the same mode."""
    with suppress(OSError):  # it exists, or SQLite will say what is wrong
        if sys.platform == "linux":  # without a descriptor, whose closing would end another thread's locks
            with suppress(PermissionError):
                os.mknod(path, 0o600)
        path.touch(0o600, exist_ok=False)


def _identity(path: Path) -> tuple[int, int] | None:
    with suppress(OSError):
        status = path.stat()
        return status.st_dev, status.st_ino
    return None


class Patience:
    """Asks for a lock again every few milliseconds. SQLite's own handler backs off, and so loses to a bulk writer."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._since = 0.0

    def __call__(self, tries: int) -> bool:
        if tries == 0:
            self._since = time.monotonic()
        if time.monotonic() - self._since >= self._seconds:
            return False
        time.sleep(0.001 + os.urandom(1)[0] / 64_000)
        return True


def switch_to_wal(db: apsw.Connection, timeout: float) -> None:
    """The switch does not wait for a lock as other statements do, so it is tried until it is seen to hold."""
    again, tries = Patience(timeout), 0
    while True:
        try:
            mode = db.pragma("journal_mode", "wal")
        except apsw.BusyError:
            if not again(tries):
                raise
            tries += 1
            continue
        if mode not in ("wal", "memory"):
            raise Unavailable(f"{quoted(db.filename)} is on a file system that cannot hold a write-ahead log")
        return
