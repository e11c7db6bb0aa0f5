"""The store in one SQLite file."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import apsw

from loregraph.model.errors import Denied, Unavailable
from loregraph.store import rows
from loregraph.store.protocol import A_MOMENT
from loregraph.store.sqlite import compaction, migrations, sql
from loregraph.store.sqlite.archive import SqliteArchive
from loregraph.store.sqlite.connections import Connections, switch_to_wal
from loregraph.store.sqlite.edges import SqliteEdges
from loregraph.store.sqlite.nodes import SqliteNodes
from loregraph.store.sqlite.passages import INDEX, Counts, SqlitePassages
from loregraph.store.sqlite.records import SqliteRecords
from loregraph.store.sqlite.sight import MAIN_SIGHT, Sight
from loregraph.store.sqlite.vectors import SqliteVectors
from loregraph.store.sqlite.views import SqliteViews
from loregraph.store.values import Change, Totals

if TYPE_CHECKING:
    from loregraph.store.sqlite.sketches import Sketches

_TRUE_COUNTS = (
    "SELECT 'passages ' || lane, count(*) FROM passages GROUP BY lane "
    "UNION ALL SELECT 'length ' || lane, sum(length) FROM passages GROUP BY lane "
    "UNION ALL SELECT 'vectors ' || lane || ' ' || model, count(*) FROM vectors GROUP BY model, lane"
)
_WAIT_FOR_READERS_SECONDS = 5
_WAIT_TO_COMPACT_SECONDS = 0.1


class SqliteTransaction:
    def __init__(
        self, db: apsw.Connection, sketches: dict[str, "Sketches"], counts: Counts, sight: Sight = MAIN_SIGHT
    ) -> None:
        self._db = db
        self._sight = sight
        self.passages = SqlitePassages(db, counts, sight)
        self.nodes = SqliteNodes(db, self.passages, sight)
        self.edges = SqliteEdges(db, sight)
        self.vectors = SqliteVectors(db, sketches, sight)
        self.records = SqliteRecords(db, sight)
        self.archive = SqliteArchive(db, sight)
        self.views = SqliteViews(db, partial(SqliteTransaction, db, sketches, counts))

    def changes(self, after: int, limit: int, *, own: bool = False) -> list[Change]:
        seen = self._sight.sees("changes") if own else "TRUE"
        later = f"SELECT sequence, at, operation, id, start FROM changes WHERE sequence > ? AND {seen}"
        return rows.to_changes(self._db.execute(f"{later} ORDER BY sequence LIMIT ?", (after, limit)))

    def last_change(self) -> int:
        return int(self._db.execute("SELECT max(sequence) FROM changes").get or 0)

    def squash_changes(self, after: int, through: int) -> None:
        span = "changes WHERE sequence > ?1 AND sequence <= ?2"
        self._db.execute(
            f"DELETE FROM {span} AND sequence NOT IN (SELECT max(sequence) FROM {span} AND start IS NULL "
            "GROUP BY id, hidden HAVING operation = 'put_node' OR id IN (SELECT id FROM changes WHERE sequence <= ?1))",
            (after, through),
        )

    def totals(self) -> Totals:
        db, sees = self._db, self._sight.sees
        kinds = f"SELECT kind, count(*) FROM nodes n WHERE lifecycle != 'gone' AND {sees('n')} GROUP BY kind"
        relations = f"SELECT relation, count(*) FROM edges e WHERE valid_to IS NULL AND {sees('e')} GROUP BY relation"
        return Totals(
            format=db.pragma("user_version"),
            bytes=db.pragma("page_count") * db.pragma("page_size"),
            kinds=dict(db.execute(kinds)),
            relations=dict(db.execute(relations)),
        )


class SqliteStore:
    def __init__(self, path: Path | None, *, read_only: bool, timeout: float) -> None:
        self._connections = Connections(path, read_only=read_only, timeout=timeout)
        self._read_only = read_only
        self._sketches: dict[str, Sketches] = {}
        self._counts: Counts = {}
        self._migrated_copy: Connections | None = None
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def _prepare(self) -> None:
        with self._connections.borrow() as db:
            db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)  # a file that is refused stays as it is
            stored = migrations.stored_format(db)
            db.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0)
            if db.readonly("main"):
                if not stored:
                    raise Unavailable(f"the graph {self._connections.name} is empty; open it once for writing")
                if stored < len(migrations.MIGRATIONS):
                    self._migrated_copy = _migrated_copy(db)
                return
            switch_to_wal(db, self._connections.timeout)
            if stored < len(migrations.MIGRATIONS):
                _migrate(db)

    def _readable(self) -> Connections:
        """An older file that cannot be written is read through a copy, until someone else has migrated it."""
        if self._migrated_copy:
            with self._connections.borrow() as db:
                if migrations.stored_format(db) == len(migrations.MIGRATIONS):
                    self._migrated_copy, self._sketches, self._counts = None, {}, {}
        return self._migrated_copy or self._connections

    @contextmanager
    def read(self, *, wait: bool = True) -> Iterator[SqliteTransaction]:
        with self._readable().borrow() as db, _transaction(db, "BEGIN"):
            yield SqliteTransaction(db, self._sketches, self._counts)

    @contextmanager
    def write(self, *, wait: bool = True) -> Iterator[SqliteTransaction]:
        with self._locked(wait) as db:
            yield SqliteTransaction(db, {}, {})  # what a write sees may yet be rolled back, so it is not cached

    def erase(self) -> list[str]:
        """Freed space is zeroed as it is freed. That leaves the text index and the write-ahead log."""
        with self._locked() as db:  # deleted terms stay in the index until its segments are merged
            db.execute("INSERT INTO words (words) VALUES ('optimize')")
        with self._connections.borrow(_WAIT_FOR_READERS_SECONDS) as db:
            blocked = db.pragma("wal_checkpoint", "truncate")[0]
        return [f"{self._connections.path} and its log, until those who now read it have closed it"] if blocked else []

    def compact(self) -> None:
        with self._connections.borrow(_WAIT_TO_COMPACT_SECONDS) as db:
            compaction.compact(db)

    def damage(self) -> list[str]:
        with self._readable().borrow() as db, _transaction(db, "BEGIN"):
            try:
                # A query renews the text index's cached layout. The check alone takes a stale one for damage.
                db.execute("SELECT 1 FROM words WHERE words MATCH 'a' LIMIT 1").fetchall()
                found = [" ".join(line.split()) for (line,) in db.execute("PRAGMA integrity_check(5)") if line != "ok"]
                found += [
                    f"a row of {row[0]} has lost its node or passage" for row in db.execute("PRAGMA foreign_key_check")
                ]
                if any(sql.counted(db, str(name)) != value for name, value in db.execute(_TRUE_COUNTS).fetchall()):
                    found.append("the counts of passages and vectors are wrong")
                unindexed = "SELECT id FROM passages EXCEPT SELECT id FROM words_docsize"
                if db.execute(f"SELECT EXISTS ({unindexed})").get:
                    found.append("the text index lacks some passages")
            except (apsw.CorruptError, apsw.SQLError) as error:
                found = [str(error)]
        return list(dict.fromkeys(found))

    def shortcomings(self) -> list[str]:
        return []

    def rebuild(self) -> None:
        with self._locked() as db:
            db.execute(
                f"REINDEX; INSERT INTO words (words) VALUES ('delete-all'); {INDEX};"
                f"DELETE FROM counts WHERE name != 'sequence'; INSERT INTO counts {_TRUE_COUNTS};"
                "INSERT OR IGNORE INTO counts SELECT 'sequence', coalesce(max(sequence), 0) FROM vectors"
            )

    def backup(self, path: Path) -> None:
        with self._connections.borrow() as db:
            db.execute("VACUUM INTO ?", (path.as_uri(),))

    def close(self) -> None:
        self._connections.close()

    @contextmanager
    def _locked(self, wait: bool = True) -> Iterator[apsw.Connection]:
        if self._read_only:
            raise Denied(f"the graph {self._connections.name} was opened read-only")
        if self._migrated_copy:
            raise self._connections.refusal()
        with self._connections.borrow(None if wait else A_MOMENT) as db, _transaction(db, "BEGIN IMMEDIATE"):
            if db.pragma("user_version") != len(migrations.MIGRATIONS):
                migrations.stored_format(db)  # a newer release has migrated the file since it was opened
            yield db


def _migrate(db: apsw.Connection) -> None:
    db.pragma("foreign_keys", False)  # which cannot be set inside a transaction
    try:
        with _transaction(db, "BEGIN IMMEDIATE"):
            migrations.migrate(db)
    finally:
        db.pragma("foreign_keys", True)


def _migrated_copy(original: apsw.Connection) -> Connections:
    copy = Connections(None, read_only=False, timeout=0)
    with copy.borrow() as db:
        with db.backup("main", original, "main") as backup:
            backup.step()
        _migrate(db)
    return copy


@contextmanager
def _transaction(db: apsw.Connection, begin: str) -> Iterator[None]:
    try:
        db.execute(begin)
        yield
        db.execute("COMMIT")
    finally:
        if db.in_transaction:
            db.execute("ROLLBACK")
