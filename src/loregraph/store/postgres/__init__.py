"""The store in a PostgreSQL database, which may hold many graphs."""

import time
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import psycopg

from loregraph.model.errors import Denied, LoregraphError, NotFound, did_you_mean, quoted
from loregraph.store import rows
from loregraph.store.address import Address
from loregraph.store.copying import transfer
from loregraph.store.postgres import checks, migrations, sql
from loregraph.store.postgres.archive import PostgresArchive
from loregraph.store.postgres.edges import PostgresEdges
from loregraph.store.postgres.failures import cause_of, locked, translated
from loregraph.store.postgres.locking import Locking
from loregraph.store.postgres.nodes import PostgresNodes
from loregraph.store.postgres.passages import PostgresPassages
from loregraph.store.postgres.pool import Connection, Pool
from loregraph.store.postgres.records import PostgresRecords
from loregraph.store.postgres.session import Begin, Session
from loregraph.store.postgres.sql import BY_KEY
from loregraph.store.postgres.vectors import Index, PostgresVectors, make_index
from loregraph.store.protocol import A_MOMENT
from loregraph.store.sqlite import SqliteStore
from loregraph.store.values import Change, Totals

_SECONDS_TO_RECONNECT = 15
_SECONDS_WITHOUT_REPLICA = 10
# Each query has one good plan, whatever its values. These are set in each transaction, so that a pooler may be used.
_SETTINGS = {
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "jit": "off",
    "max_parallel_workers_per_gather": "0",
    "max_parallel_maintenance_workers": "0",
    "work_mem": "'32MB'",
    "extra_float_digits": "1",
}


class PostgresTransaction:
    def __init__(self, db: Session) -> None:
        self._db = db
        self.nodes = PostgresNodes(db)
        self.edges = PostgresEdges(db)
        self.passages = PostgresPassages(db)
        self.vectors = PostgresVectors(db)
        self.records = PostgresRecords(db)
        self.archive = PostgresArchive(db)
        self.views = None

    def changes(self, after: int, limit: int, *, own: bool = False) -> list[Change]:
        later = f"SELECT sequence, at, operation, id, start FROM changes WHERE {BY_KEY} AND sequence > %(after)s"
        return rows.to_changes(self._db.rows(f"{later} ORDER BY 1 LIMIT %(limit)s", after=after, limit=limit))

    def last_change(self) -> int:
        return int(self._db.value(sql.LAST_CHANGE))

    def squash_changes(self, after: int, through: int) -> None:
        ranked = (
            "SELECT sequence, operation, start, min(sequence) OVER (PARTITION BY id) AS first, "
            "max(sequence) OVER (PARTITION BY id) AS last "
            f"FROM changes WHERE {BY_KEY} AND sequence <= %(through)s"
        )
        kept = "start IS NULL AND sequence = last AND (operation = 'put_node' OR first <= %(after)s)"
        dropped = f"SELECT sequence FROM ({ranked}) c WHERE sequence > %(after)s AND NOT ({kept})"
        self._db.rows(
            f"DELETE FROM changes WHERE {BY_KEY} AND sequence = ANY (ARRAY({dropped}))", after=after, through=through
        )

    def totals(self) -> Totals:
        tables = "pg_class WHERE relnamespace = 'loregraph'::regnamespace AND relkind = 'r'"
        counts = f"SELECT {{}}, count(*) FROM {{}} WHERE {BY_KEY} AND ({{}}) IS TRUE GROUP BY 1 ORDER BY 1".format
        return Totals(
            format=len(migrations.MIGRATIONS),
            bytes=int(self._db.value(f"SELECT sum(pg_total_relation_size(oid)) FROM {tables}")),
            kinds=dict(self._db.rows(counts("kind", "nodes", "lifecycle != 'gone'"))),
            relations=dict(self._db.rows(counts("relation", "edges", "valid_to IS NULL"))),
        )


class PostgresStore:
    def __init__(self, address: Address, *, read_only: bool, create: bool, timeout: float) -> None:
        self._graph, self._name = address.graph, quoted(address)
        self._read_only = read_only
        self._timeout = min(timeout, 2_000_000)  # the database counts milliseconds in 32 bits
        self._patience = min(timeout, _SECONDS_TO_RECONNECT)
        self._primary = Pool(self._name, address.primary, address.connections, self._timeout, writes=not read_only)
        self._replica = address.replica and Pool(self._name, address.replica, address.connections, 2)
        self._replica_again = 0.0
        self._version = f"SELECT version FROM loregraph.graphs WHERE graph = '{self._graph}'"
        try:
            with self._connection() as db:
                settings = _SETTINGS | {"search_path": self._prepare(db, create)}
        except BaseException:
            self.close()
            raise
        self._settings = "".join(f"SET LOCAL {name} = {value};" for name, value in settings.items())

    def _prepare(self, db: Connection, create: bool) -> str:
        stored = migrations.stored_format(db, self._name)
        exists = stored and db.execute(self._version).fetchone()
        if not exists and not create:
            names = [name for (name,) in db.execute("SELECT graph FROM loregraph.graphs")] if stored else []
            advice = did_you_mean(self._graph, names, 0.8) or '; start one with "loregraph ingest ."'
            raise NotFound(f"no graph at {self._name}{advice}")
        self._is_older = stored < len(migrations.MIGRATIONS) and self._read_only
        if stored < len(migrations.MIGRATIONS) and not self._read_only:
            migrations.migrate(db, self._name)
        if not exists:
            db.execute("INSERT INTO loregraph.graphs VALUES (%s, 0) ON CONFLICT DO NOTHING", [self._graph])
        return migrations.search_path(db)

    @contextmanager
    def read(self, *, wait: bool = True) -> Iterator[PostgresTransaction]:
        with self._reading(wait) as db:
            yield PostgresTransaction(db)

    @contextmanager
    def write(self, *, wait: bool = True) -> Iterator[PostgresTransaction]:
        with self._writing(self._timeout if wait else min(self._timeout, A_MOMENT)) as db:
            yield PostgresTransaction(db)
        self._make_indexes(db.embedded)

    def erase(self) -> list[str]:
        return [f"the database of {self._name} until it reuses the space, and its write-ahead log and backups"]

    def compact(self) -> None:
        """That is left to the server's autovacuum."""

    def damage(self) -> list[str]:
        with self._reading() as db:
            return checks.damage(db)

    def shortcomings(self) -> list[str]:
        advice = 'have the owner of the tables run "loregraph doctor --repair"'
        found = [f"the vectors have no index, so search is slow; {advice}"] * bool(self._unindexed())
        try:
            if self._replica:
                self._replica.give_back(self._replica.take())
        except psycopg.Error as error:
            found.append(f"the replica cannot be reached, so the primary answers every read: {cause_of(error)}")
        return found

    def rebuild(self) -> None:
        with self._writing(self._timeout) as db:
            checks.recount(db)
        self._make_indexes({model for model, _ in self._unindexed()})

    def backup(self, path: Path) -> None:
        file = SqliteStore(path, read_only=False, timeout=self._timeout)
        with closing(file), self.read() as source, file.write() as target:
            transfer(source, target)

    def close(self) -> None:
        self._primary.close()
        if self._replica:
            self._replica.close()

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        """Outside any transaction, and tried once."""
        try:
            db = self._primary.take()
            try:
                yield db
            finally:
                self._primary.give_back(db)
        except psycopg.Error as error:
            raise translated(self._name, error) from None

    @contextmanager
    def _reading(self, wait: bool = True) -> Iterator[Session]:
        def begin(db: Connection) -> bool:
            db.execute(f"BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; {self._settings}", prepare=False)
            return False

        session = self._on_replica(begin) or Session(self._graph, self._primary, begin, self._patience * wait)
        try:
            if self._is_older:  # until a writer has migrated it
                self._is_older = session.value("SELECT version FROM format") < len(migrations.MIGRATIONS)
                session.preamble = migrations.AS_FORMAT_2 if self._is_older else ""
            yield session
        finally:
            session.end("COMMIT")

    def _on_replica(self, begin: Begin) -> Session | None:
        """Only if it has all that the primary has committed of this graph, so that no read is stale."""
        if not self._replica or time.monotonic() < self._replica_again:
            return None
        session = Session(self._graph, self._replica, begin, 0, self._primary)
        try:
            with self._connection() as db:
                (latest,) = db.execute(self._version).fetchone() or (0,)
            if (session.value(self._version) or -1) >= latest:
                session.patience = self._patience
                return session
        except LoregraphError:  # if the fault is the primary's, the read will meet it there
            self._replica_again = time.monotonic() + _SECONDS_WITHOUT_REPLICA
        session.end("COMMIT")
        return None

    @contextmanager
    def _writing(self, wait: float) -> Iterator[Session]:
        if self._read_only:
            raise Denied(f"the graph {self._name} was opened read-only")
        deadline, queue = time.monotonic() + wait, self._primary.writing
        if not queue.acquire(timeout=wait):
            raise locked(self._name)
        try:
            locking = Locking(self._graph, self._name, self._settings, deadline, wait)
            session = Session(self._graph, self._primary, locking, min(wait, self._patience))
            try:
                session.start()
                yield session
                session.commit(self._timeout)
            finally:
                session.end()
        finally:
            queue.release()

    def _unindexed(self, models: Collection[str] | None = None) -> dict[tuple[str, str], Index]:
        with self._reading() as db:
            return PostgresVectors(db).missing_indexes(models)

    def _make_indexes(self, models: Collection[str]) -> None:
        """If that cannot be done now, searches stay exact, which is only slower."""
        with suppress(LoregraphError):
            for index in self._unindexed(models).values() if models else ():
                with self._connection() as db:
                    make_index(db, index, self._settings)
