"""Another PostgreSQL, and a mirror in two plain tables of it."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, cast

from loregraph.drivers.addresses import CONNECTING_SECONDS, STATEMENT_SECONDS, Remote
from loregraph.drivers.property_graph import EDGE, NODE, Edges, Nodes, Type
from loregraph.model.errors import needs_extra
from loregraph.store.address import address_of
from loregraph.store.rows import Row

# Not jsonb, which would not give back the same text.
_TYPES = {
    "text": "text",
    "texts": "text[]",
    "json": "json",
    "time": "timestamptz",
    "integer": "bigint",
    "number": "float8",
    "boolean": "boolean",
}
_AS_SENT = {"json": "{}::text", "time": """to_char({} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"+00:00"')"""}


class Postgres:
    def __init__(self, remote: Remote, *, read_only: bool) -> None:
        try:
            import psycopg
        except ImportError:
            raise needs_extra("PostgreSQL", "postgres") from None
        remote.url(("postgresql", "postgres"), "postgresql://USER:PASSWORD@HOST:PORT/DATABASE?graph=NAME")
        address = address_of(remote.address)
        self.name = "loregraph_mirror" if address.graph == "default" else address.graph
        """That of the schema, which is also that of a graph in AGE."""
        access = "READ ONLY" if read_only else "READ WRITE"
        self.setup = [f"SET TRANSACTION {access}", f"SET LOCAL statement_timeout = '{STATEMENT_SECONDS}s'"]
        """The statements that each transaction starts with. Behind a pooler, the session is other applications' too."""
        self._in_transaction = False
        self._failing = partial(remote.failing, psycopg.Error)
        with self._failing():
            self.connection = psycopg.connect(
                address.primary,
                autocommit=True,
                cursor_factory=psycopg.RawCursor,
                connect_timeout=CONNECTING_SECONDS,
                keepalives_idle=15,  # or a peer that vanishes during a statement is awaited for two hours
                keepalives_interval=5,
                tcp_user_timeout=STATEMENT_SECONDS * 1000,
                client_encoding="UTF8",
                prepare_threshold=None,
            )

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Joins the one that is open, if there is one."""
        if self._in_transaction:
            yield
            return
        self._in_transaction = True
        try:
            with self._failing(), self.connection.transaction():
                self.connection.execute(";".join(self.setup).encode())
                yield
        finally:
            self._in_transaction = False

    def run(self, statement: str, *values: object) -> list[Any]:
        with self.transaction():
            cursor = self.connection.execute(statement.encode(), values or None)
            return cursor.fetchall() if cursor.description else []

    def close(self) -> None:
        self.connection.close()


class TableMirror:
    def __init__(self, remote: Remote) -> None:
        self._db = Postgres(remote, read_only=False)
        self._nodes, self._edges, self._marker = (f'"{self._db.name}".{name}' for name in ("nodes", "edges", "marker"))

    def marker(self) -> str | None:
        return self._db.run(f"SELECT max(marker) FROM {self._marker}")[0][0] if self._has(self._marker) else None

    def mark(self, marker: str) -> None:
        self._db.run(f"UPDATE {self._marker} SET marker = $1", marker)

    def is_empty(self) -> bool:
        return not any(map(self._has, (self._nodes, self._edges, self._marker)))

    def clear(self) -> None:
        """The tables stay, with the views and grants that people have put on them."""
        self._db.run(
            f'CREATE SCHEMA IF NOT EXISTS "{self._db.name}";'
            f"CREATE TABLE IF NOT EXISTS {self._nodes} ({_declared(NODE)}, PRIMARY KEY (id));"
            f"CREATE TABLE IF NOT EXISTS {self._edges} ({_declared(EDGE)});"
            f"CREATE INDEX IF NOT EXISTS edges_by_start ON {self._edges} (from_id);"
            f"CREATE INDEX IF NOT EXISTS edges_by_end ON {self._edges} (to_id);"
            f"CREATE TABLE IF NOT EXISTS {self._marker} (marker text);"
            f"TRUNCATE {self._nodes}, {self._edges}, {self._marker}; INSERT INTO {self._marker} VALUES ('')"
        )

    def load(self, nodes: Nodes, edges: Edges) -> None:
        self._copy(self._nodes, ((label, *row) for label, rows in nodes.items() for row in rows))
        self._copy(self._edges, ((way[1], *row) for way, rows in edges.items() for row in rows))

    def put_nodes(self, nodes: Nodes, deleted: Sequence[str]) -> None:
        ids = [*deleted, *(row[0] for rows in nodes.values() for row in rows)]
        with self._db.transaction():
            self._db.run(f"DELETE FROM {self._edges} WHERE from_id = ANY($1) OR to_id = ANY($1)", list(deleted))
            self._db.run(f"DELETE FROM {self._nodes} WHERE id = ANY($1)", ids)
            self.load(nodes, {})

    def put_edges(self, starts: Mapping[str, Sequence[str]], edges: Edges) -> None:
        ids = [id for some in starts.values() for id in some]
        with self._db.transaction():
            self._db.run(f"DELETE FROM {self._edges} WHERE from_id = ANY($1)", ids)
            self.load({}, edges)

    def nodes(self) -> Iterator[tuple[str, Row]]:
        return self._read(self._nodes, NODE)

    def edges(self) -> Iterator[tuple[str, Row]]:
        return self._read(self._edges, EDGE)

    def close(self) -> None:
        self._db.close()

    def _has(self, table: str) -> bool:
        return bool(self._db.run("SELECT to_regclass($1) IS NOT NULL", table)[0][0])

    def _copy(self, table: str, rows: Iterable[Row]) -> None:
        with self._db.transaction(), self._db.connection.cursor().copy(f"COPY {table} FROM STDIN".encode()) as copy:
            for row in rows:
                copy.write_row(row)

    def _read(self, table: str, columns: Mapping[str, Type]) -> Iterator[tuple[str, Row]]:
        returned = ", ".join(_AS_SENT.get(type, "{}").format(name) for name, type in columns.items())
        query = f"SELECT label, {returned} FROM {table}".encode()
        rows = cast(Generator[Row, None, None], self._db.connection.cursor().stream(query))
        with self._db.transaction(), closing(rows):  # an open stream would block the transaction's end
            for row in rows:
                yield row[0], row[1:]


def _declared(columns: Mapping[str, Type]) -> str:
    return ", ".join(["label text", *(f"{name} {_TYPES[type]}" for name, type in columns.items())])
