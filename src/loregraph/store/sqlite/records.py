"""Records: state that is not knowledge."""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import Any

import apsw

from loregraph.store import rows
from loregraph.store.rows import listed
from loregraph.store.sqlite.sight import Sight
from loregraph.store.sqlite.sql import LISTED
from loregraph.store.values import Record


class SqliteRecords:
    def __init__(self, db: apsw.Connection, sight: Sight) -> None:
        self._db = db
        self._sight = sight

    def get(self, namespace: str, keys: Collection[str]) -> dict[str, Record]:
        return self._select(namespace, f"key IN {LISTED}", listed(keys))

    def all(self, namespace: str, prefix: str = "") -> dict[str, Record]:
        return self._select(namespace, "key >= ?3 AND key < ?3 || char(1114111)", prefix)

    def put(self, namespace: str, values: Mapping[str, Any], expires_at: datetime | None = None) -> None:
        self._db.execute("DELETE FROM records WHERE expires_at <= ?", (rows.now_micros(),))
        if self._sight.outside:
            self.delete(namespace, values)
        self._db.executemany(
            f"INSERT INTO records VALUES (?, ?, {self._sight.outside}, 1, ?, ?) ON CONFLICT DO UPDATE "
            "SET version = version + 1, expires_at = excluded.expires_at, value = excluded.value",
            ((namespace, key, rows.to_micros(expires_at), rows.record_json(value)) for key, value in values.items()),
        )

    def delete(self, namespace: str, keys: Collection[str]) -> None:
        for statement in self._sight.withdrawal("records", f"namespace = ? AND key IN {LISTED}"):
            self._db.execute(statement, (namespace, listed(keys)))

    def clear(self, keep: Collection[str]) -> None:
        self._db.execute(f"DELETE FROM records WHERE namespace NOT IN {LISTED}", (listed(keep),))

    def _select(self, namespace: str, condition: str, value: str) -> dict[str, Record]:
        found = self._db.execute(
            "SELECT key, value, version FROM records r "
            f"WHERE namespace = ? AND (expires_at IS NULL OR expires_at > ?) AND {condition} "
            f"AND {self._sight.sees('r')}",
            (namespace, rows.now_micros(), value),
        )
        return rows.to_records(found)
