"""The start of a write: it takes the graph's lock, and leaves a token by which its commit can be recognised."""

import time

from loregraph.model.errors import NotFound
from loregraph.model.ids import random_id
from loregraph.store.postgres import migrations
from loregraph.store.postgres.pool import Connection

_WRITERS_SILENCE = "'60s'"  # after which a writer that hangs loses the lock
_COMMITS_BETWEEN_PRUNINGS = 500


class Locking:
    """A `Begin`. When it holds the lock again, its earlier try has either committed or never will."""

    def __init__(self, graph: str, name: str, settings: str, deadline: float, wait: float) -> None:
        self._graph, self._name, self._settings = f"'{graph}'", name, settings
        self._deadline, self._wait = deadline, wait
        self._token = random_id()
        self._version: int | None = None

    def __call__(self, db: Connection) -> bool:
        wait = self._deadline - time.monotonic() if self._version is None else self._wait
        here, token = f"graph = {self._graph}", f"'{self._token}'"
        db.execute(
            f"BEGIN ISOLATION LEVEL READ COMMITTED; {self._settings}"
            f"SET LOCAL lock_timeout = {max(1, int(wait * 1000))};"
            f"SET LOCAL idle_in_transaction_session_timeout = {_WRITERS_SILENCE}",
            prepare=False,
        )
        found = db.execute(
            f"WITH locked AS (UPDATE graphs SET version = version + 1 WHERE {here} RETURNING version) "
            f"INSERT INTO commits SELECT {self._graph}, version, %s, now() FROM locked "
            "RETURNING version, (SELECT version FROM format)",
            [self._token],
        ).fetchone()
        if found is None:
            raise NotFound(f"the graph {self._name} has been removed from its database")
        earlier = f"SELECT FROM commits WHERE {here} AND version = %s AND version < {found[0]} AND token = {token}"
        if self._version is not None and db.execute(earlier, [self._version]).rowcount:
            return True
        self._version = found[0]
        migrations.checked(found[1], self._name)
        if found[0] % _COMMITS_BETWEEN_PRUNINGS == 0:
            db.execute(f"DELETE FROM commits WHERE {here} AND at < now() - interval '1 hour'")
        return False
