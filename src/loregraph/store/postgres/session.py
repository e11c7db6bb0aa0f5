"""One transaction, which outlasts a lost connection or a deadlock.

It notes each statement with a hash of its answer. After such a failure it begins anew and repeats them. If every answer
is the same, the caller would have done the same, and goes on unaware.
"""

import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import psycopg

from loregraph.model.errors import Interrupted, LoregraphError, Unavailable
from loregraph.model.ids import random_id
from loregraph.store.postgres.failures import cause_of, is_passing, translated
from loregraph.store.postgres.pool import Connection, Pool
from loregraph.store.rows import Row, listed

Result = TypeVar("Result")
Begin = Callable[[Connection], bool]
"""Starts the transaction. It returns true if it finds that an earlier try has committed."""

_MOST_NOTED = 64_000_000  # characters; a transaction larger than this is not repeated
_FETCHED = 200


class _Committed(Exception):
    pass


class Session:
    def __init__(self, graph: str, pool: Pool, begin: Begin, patience: float, fallback: Pool | None = None) -> None:
        """`patience` is how many seconds to go on trying. `fallback` is where to, if not at `pool`."""
        self.graph = graph
        self.patience = patience
        self.embedded: set[str] = set()
        """The models of the vectors that it has added."""
        self.preamble = ""
        """What to put before each query, for tables of an older format."""
        self._cause = ""
        self._committing = False
        self._pool, self._fallback = pool, fallback or pool
        self._begin = begin
        self._db: Connection | None = None
        self._noted: list[tuple[str, Mapping[str, Any], int]] = []
        self._size = 0

    def start(self) -> None:
        self._trying(lambda _: None)

    def rows(self, statement: str, **values: Any) -> list[Row]:
        """`$graph` in the statement stands for the graph's name."""
        if self.preamble and statement.startswith(("SELECT", "WITH")):
            statement = f"{self.preamble}SELECT * FROM ({statement}) older"
        statement = statement.replace("$graph", f"'{self.graph}'")
        found = self._trying(lambda db: _answer(db, statement, values))
        self._size += sum(len(value) for value in values.values() if isinstance(value, str))
        if self._size <= _MOST_NOTED:
            self._noted.append((statement, values, _hash(found)))
        return found

    def value(self, statement: str, **values: Any) -> Any:
        """The first column of the first row, or None."""
        return next((row[0] for row in self.rows(statement, **values)), None)

    def write(self, statement: str, rows: Sequence[Row]) -> list[Row]:
        """For a statement that reads `sql.given`."""
        return self.rows(statement, rows=listed(rows)) if rows else []

    def stream(self, query: str) -> Iterator[Row]:
        self.rows(f"DECLARE {(cursor := f'c{random_id()}')} NO SCROLL CURSOR FOR {self.preamble}{query}")
        while found := self.rows(f"FETCH {_FETCHED} FROM {cursor}"):
            yield from found

    def commit(self, patience: float) -> None:
        def send(db: Connection) -> None:
            self._committing, self.patience = True, patience
            db.execute("COMMIT", prepare=False)

        try:
            self._trying(send)
        except _Committed:
            return
        except LoregraphError as error:
            if self._committing and not isinstance(error, Interrupted):
                raise Unavailable(f"{error}; the write may or may not have been stored") from None
            raise

    def end(self, statement: str = "") -> None:
        """Undoes what was not committed. A read ends with COMMIT, as a rollback would drop the prepared statements."""
        if db := self._db:
            self._db = None
            try:
                with suppress(psycopg.Error):
                    if db.pgconn.transaction_status != psycopg.pq.TransactionStatus.IDLE:
                        db.execute(statement or "ROLLBACK", prepare=False)
            finally:
                self._pool.give_back(db)

    def _trying(self, work: Callable[[Connection], Result]) -> Result:
        deadline, pause = None, 0.0
        while True:
            try:
                return work(self._db or self._resumed())
            except psycopg.Error as error:
                self.end()
                self._pool = self._fallback
                # Once others have waited in vain, it fails at once, unless it must learn how its commit went.
                since = time.monotonic() if self._committing else self._pool.down_since or time.monotonic()
                deadline = deadline or since + self.patience
                if not is_passing(error) or time.monotonic() + pause >= deadline:
                    raise translated(self._pool.name, error) from None
                self._cause = cause_of(error)
                time.sleep(pause * random.uniform(0.5, 1))
                pause = min(0.5, 2 * pause + 0.01)

    def _resumed(self) -> Connection:
        self._db = db = self._pool.take()
        if self._begin(db):
            raise _Committed
        if self._size > _MOST_NOTED or any(
            _hash(_answer(db, sql, values)) != hash for sql, values, hash in self._noted
        ):
            self.end()
            raise Interrupted(
                f"work on the graph {self._pool.name} was cut off ({self._cause}) and undone, "
                "and could not be repeated as it was; try again"
            )
        return db


def _answer(db: Connection, statement: str, values: Mapping[str, Any]) -> list[Row]:
    cursor = db.execute(statement, values, prepare=False if statement.startswith("FETCH") else None)
    return cursor.fetchall() if cursor.rownumber is not None else []


def _hash(rows: list[Row]) -> int:
    return sum(map(hash, rows))
