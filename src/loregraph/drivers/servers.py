"""Servers that speak openCypher: FalkorDB, Neo4j and Apache AGE. Each statement returns one column."""

import base64
import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, ClassVar
from urllib.parse import unquote

from loregraph.drivers.addresses import CONNECTING_SECONDS, STATEMENT_SECONDS, Remote
from loregraph.model.errors import Unavailable, needs_extra
from loregraph.model.ids import random_id

_PAGE = 10_000


class Server(ABC):
    several_labels: ClassVar[bool] = True
    identity: ClassVar[tuple[str, object]] = ("id", -1)
    """The function that tells nodes or edges apart, and a value below all of its own."""

    @abstractmethod
    def run(self, statement: str, **parameters: Any) -> list[Any]: ...

    @abstractmethod
    def index(self, label: str) -> None:
        """Makes it quick to find a node with the label by `id`."""

    @abstractmethod
    def close(self) -> None: ...

    def paged(self, match: str, condition: str, key: str, returned: str, **parameters: Any) -> Iterator[list[Any]]:
        """All matches, in the order of the node or edge `key`."""
        function, after = self.identity
        ordered = f"WITH *, {function}({key}) AS place ORDER BY place LIMIT {_PAGE}"
        statement = f"{match} WHERE {function}({key}) > $after AND {condition} {ordered} RETURN [place, {returned}]"
        while page := self.run(statement, after=after, **parameters):
            yield from (row[1:] for row in page)
            after = max(row[0] for row in page)


class FalkorDB(Server):
    def __init__(self, remote: Remote, *, read_only: bool) -> None:
        try:
            import falkordb
            import redis
        except ImportError:
            raise needs_extra("FalkorDB", "mirrors") from None
        url = remote.url(("falkor", "falkors", "redis", "rediss"), "falkor://USER:PASSWORD@HOST:PORT/GRAPH")
        self._failing = partial(remote.failing, redis.RedisError, OSError)
        self._read_only = read_only
        self._timeout: int | None = STATEMENT_SECONDS * 1000
        with self._failing():
            self._db = falkordb.FalkorDB(
                url.hostname,
                url.port or 6379,
                username=unquote(url.username or "") or None,
                password=unquote(url.password or "") or None,
                ssl=url.scheme in ("falkors", "rediss"),
                ssl_check_hostname=True,  # its client, unlike Redis's, takes any host's certificate by default
                socket_timeout=STATEMENT_SECONDS,
                socket_connect_timeout=CONNECTING_SECONDS,
            )
            self._graph = self._db.select_graph(unquote(url.path[1:]) or "loregraph")
            self._life = self._db.connection.info("server")["run_id"]

    def run(self, statement: str, **parameters: Any) -> list[Any]:
        from redis import ResponseError

        with self._failing():
            if self._db.connection.info("server")["run_id"] != self._life:  # its client reconnects without a word
                raise Unavailable("FalkorDB has restarted, and may have lost its latest writes")
            ask = self._graph.ro_query if self._read_only else self._graph.query
            try:
                return [row[0] for row in ask(statement, parameters, timeout=self._timeout).result_set or ()]
            except ResponseError as error:
                if not self._timeout or "TIMEOUT_MAX" not in str(error):
                    raise
        self._timeout = None  # the server's own is shorter, and it has run nothing
        return self.run(statement, **parameters)

    def index(self, label: str) -> None:
        try:
            self.run(f"CREATE INDEX FOR (n:`{label}`) ON (n.id)")
        except Unavailable as error:
            if "already indexed" not in str(error):
                raise

    def close(self) -> None:
        self._db.connection.close()


class Neo4j(Server):
    identity = ("elementId", "")

    def __init__(self, remote: Remote, *, read_only: bool) -> None:
        try:
            import neo4j
        except ImportError:
            raise needs_extra("Neo4j", "mirrors") from None
        schemes = [name + security for name in ("neo4j", "bolt") for security in ("", "+s", "+ssc")]
        url = remote.url(schemes, "neo4j://USER:PASSWORD@HOST:PORT/DATABASE")
        self._failing = partial(
            remote.failing, neo4j.exceptions.Neo4jError, neo4j.exceptions.DriverError, OSError, ValueError
        )
        self._timed = partial(neo4j.Query, timeout=STATEMENT_SECONDS)
        with self._failing():
            self._driver = neo4j.GraphDatabase.driver(
                f"{url.scheme}://{url.netloc.rpartition('@')[2]}",
                auth=(unquote(url.username), unquote(url.password or "")) if url.username else None,
                connection_timeout=CONNECTING_SECONDS,
                notifications_min_severity="OFF",
            )
        mode = neo4j.READ_ACCESS if read_only else neo4j.WRITE_ACCESS
        self._session = self._driver.session(database=unquote(url.path[1:]) or None, default_access_mode=mode)

    def run(self, statement: str, **parameters: Any) -> list[Any]:
        with self._failing():  # not as a managed transaction, which might create the same nodes again
            return [_plain(record[0]) for record in self._session.run(self._timed(statement), parameters)]

    def index(self, label: str) -> None:
        self.run(f"CREATE INDEX IF NOT EXISTS FOR (n:`{label}`) ON (n.id)")
        self.run("CALL db.awaitIndexes()")

    def close(self) -> None:
        with suppress(Unavailable), self._failing(), self._driver:
            self._session.close()


class Age(Server):
    several_labels = False

    def __init__(self, remote: Remote, *, read_only: bool) -> None:
        from loregraph.drivers.postgres import Postgres

        self._db = db = Postgres(remote, read_only=read_only)
        self._graph = db.name
        try:
            if not read_only:
                db.run("CREATE EXTENSION IF NOT EXISTS age")
            with suppress(Unavailable):  # it is for superusers; for others, the server must have loaded it
                db.run("LOAD 'age'")
                db.setup.append("LOAD 'age'")  # a pooler may give each transaction another session
            db.setup.append('SET LOCAL search_path = ag_catalog, "$user", public')
            if not read_only and not db.run("SELECT 1 FROM ag_graph WHERE name = $1::name", self._graph):
                db.run("SELECT create_graph($1::name)", self._graph)
        except BaseException:
            db.close()
            raise

    def run(self, statement: str, **parameters: Any) -> list[Any]:
        """The statement must be a literal, and its parameters one parameter."""
        quote, values = f"$q{random_id()}$", [json.dumps(parameters, ensure_ascii=False)] * bool(parameters)
        call = f"cypher('{self._graph}', {quote}{statement}{quote}{', $1' * len(values)})"
        found = self._db.run(f"SELECT * FROM {call} AS (value agtype)", *values)
        untyped = r'("(?:[^"\\]|\\.)*")|::\w+'  # such as 1.5::numeric
        return [value and json.loads(re.sub(untyped, r"\1", value)) for (value,) in found]

    def index(self, label: str) -> None:
        table = f'"{self._graph}"."{label}"'
        if self._db.run("SELECT to_regclass($1) IS NULL", table)[0][0]:
            self._db.run(
                f"SELECT create_vlabel('{self._graph}', '{label}'); CREATE INDEX ON {table} USING gin (properties)"
            )

    def close(self) -> None:
        self._db.close()


def _plain(value: object) -> object:
    """Neo4j's durations and points are tuples, but say more as text."""
    if type(value) is list:
        return list(map(_plain, value))
    if isinstance(value, bytes | bytearray):
        return base64.b64encode(value).decode()
    return value if value is None or isinstance(value, str | int | float) else str(value)


SERVERS: dict[str, type[FalkorDB | Neo4j | Age]] = {"falkordb": FalkorDB, "neo4j": Neo4j, "age": Age}
