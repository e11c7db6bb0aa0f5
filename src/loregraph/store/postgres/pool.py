"""A pool of connections to one server.

psycopg's own pool connects in the background. It would report a wrong password as a timeout, and wait out its
back-off after the server has restarted.
"""

import os
import threading
import time
import weakref
from collections.abc import Mapping
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import TransactionStatus

from loregraph.model.errors import InvalidInput, Unavailable
from loregraph.store.rows import Row

Result = TypeVar("Result")

_LONGEST_CONNECT = 10
# A peer that has vanished without a word is noticed in about half a minute.
_DEFAULTS = {
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}


class Connection(psycopg.Connection[Row]):
    """Gives up on a server that hangs, whose system still answers the keepalives.

    A statement may take any time, so long as the server answers a new connection meanwhile.
    """

    options: Mapping[str, Any]
    """Those that it was made with."""
    patience = float("inf")
    """The seconds of silence after which the server is tried."""
    is_pooled = False
    """Whether a pooler lends its server's session to others between transactions, so that nothing may be left in it."""

    def set_up(self) -> None:
        """A pooler is known by the process id that it greets its clients with, which is of its own making."""
        self.is_pooled = self.execute("SELECT pg_backend_pid()", prepare=False).fetchone() != (self.info.backend_pid,)
        if self.is_pooled:
            self.prepare_threshold = None
        elif not self.info.parameter_status("application_name"):  # PgBouncer would pass even that on to others
            self.execute("SET application_name = loregraph", prepare=False)

    def wait(self, gen: PQGen[Result], *arguments: Any, **options: Any) -> Result:
        return super().wait(self._watched(gen), *arguments, **options)

    def _watched(self, exchange: PQGen[Result]) -> PQGen[Result]:
        """The driver resumes it ten times a second, also when nothing is ready."""
        try:
            awaited, heard = next(exchange), time.monotonic()
            while True:
                ready = yield awaited
                if ready or time.monotonic() - heard > self.patience:
                    if not ready and self._hangs():
                        self.pgconn.finish()
                        raise psycopg.OperationalError("the server has stopped answering")
                    heard = time.monotonic()
                awaited = exchange.send(ready)
        except StopIteration as end:
            result: Result = end.value
            return result

    def _hangs(self) -> bool:
        here = {"host": self.info.host, "hostaddr": self.info.hostaddr or None, "port": self.info.port}
        try:
            psycopg.connect(**{**self.options, **here}).close()
        except psycopg.Error as error:  # a refusal is an answer too
            return isinstance(error, psycopg.errors.ConnectionTimeout)
        return False


class _OfProcess:
    def __init__(self, size: int) -> None:
        self.idle: list[Connection] = []
        self.room = threading.Semaphore(size)
        self.writing = threading.Lock()


class Pool:
    def __init__(self, name: str, url: str, size: int, timeout: float, *, writes: bool = False) -> None:
        self.name = name
        self.timeout = timeout
        self._size = size
        self._options = _DEFAULTS | {"connect_timeout": int(max(2, min(timeout, _LONGEST_CONNECT)))} | _parsed(url)
        if writes and "," in str(self._options.get("host")):  # of several hosts, the first may be a standby
            self._options.setdefault("target_session_attrs", "read-write")
        self.down_since: float | None = None
        """From when no connection could be made, on the monotonic clock."""
        self._processes: dict[int, _OfProcess] = {}  # a connection must not cross a fork
        self.close = weakref.finalize(self, _close, self._processes)

    @property
    def writing(self) -> threading.Lock:
        """For writers to queue at, so that those who wait hold none of the readers' connections."""
        return self._own().writing

    def take(self) -> Connection:
        own = self._own()
        if not self.close.alive:
            raise Unavailable(f"the graph {self.name} is closed")
        if not own.room.acquire(timeout=min(self.timeout, threading.TIMEOUT_MAX)):
            raise Unavailable(f"all {self._size} connections to the graph {self.name} are in use; try again")
        try:
            return own.idle.pop()
        except IndexError:
            pass
        try:
            db = self._connect()
        except BaseException:
            self.down_since = self.down_since or time.monotonic()
            own.room.release()
            raise
        self.down_since = None
        return db

    def give_back(self, db: Connection) -> None:
        own = self._own()
        if db.broken:  # as a rule, so are the others
            _close(self._processes)
        if self.close.alive and not db.closed and db.pgconn.transaction_status == TransactionStatus.IDLE:
            own.idle.append(db)
        else:
            db.close()  # which ends its transaction
        own.room.release()

    def _connect(self) -> Connection:
        options = self._options | {"client_encoding": "utf8"}
        db = Connection.connect(autocommit=True, prepare_threshold=1, **options)  # type: ignore[arg-type]
        db.prepared_max, db.options, db.patience = 500, options, max(2, min(self.timeout, _LONGEST_CONNECT))
        try:
            db.set_up()
        except BaseException:
            db.close()
            raise
        return db

    def _own(self) -> _OfProcess:
        return self._processes.get(os.getpid()) or self._processes.setdefault(os.getpid(), _OfProcess(self._size))


def _close(processes: dict[int, _OfProcess]) -> None:
    idle = own.idle if (own := processes.get(os.getpid())) else []
    while True:
        try:
            idle.pop().close()
        except IndexError:
            return


def _parsed(url: str) -> dict[str, object]:
    try:
        return dict(conninfo_to_dict(url))
    except (psycopg.Error, UnicodeError) as error:  # its other messages may quote the password
        harmless = "invalid URI query parameter" in str(error) and "password" not in url
        cause = str(error).strip() if harmless else "check each %, & and = in it"
        raise InvalidInput(f"the graph's URL is malformed: {cause}") from None
