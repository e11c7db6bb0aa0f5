"""Records: state that is not knowledge."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from loregraph.store import rows
from loregraph.store.postgres.session import Session
from loregraph.store.postgres.sql import BY_INDEX, BY_KEY, among, given, head, starting
from loregraph.store.rows import Row, listed
from loregraph.store.values import Record

_IN = f"{BY_KEY} AND namespace = %(namespace)s"
_UPSERT = (
    "INSERT INTO records SELECT $graph, * "
    f"FROM {given('namespace', 'head', 'key', 'version bigint', 'expires_at bigint', 'value')} "
    "ON CONFLICT (graph, namespace, head) "
    "DO UPDATE SET version = records.version + 1, expires_at = excluded.expires_at, value = excluded.value"
)


class PostgresRecords:
    def __init__(self, db: Session) -> None:
        self._db = db

    def get(self, namespace: str, keys: Collection[str]) -> dict[str, Record]:
        return self._select(namespace, f"head = {among('heads')}", {"heads": listed(map(head, keys))}) if keys else {}

    def all(self, namespace: str, prefix: str = "") -> dict[str, Record]:
        return self._select(namespace, *starting("key", prefix))

    def put(self, namespace: str, values: Mapping[str, Any], expires_at: datetime | None = None) -> None:
        if values:
            self._db.rows(f"DELETE FROM records WHERE {BY_INDEX} AND expires_at <= %(now)s", now=rows.now_micros())
            expiry = rows.to_micros(expires_at)
            self.add([(namespace, key, 1, expiry, rows.record_json(value)) for key, value in values.items()])

    def delete(self, namespace: str, keys: Collection[str]) -> None:
        if keys:
            doomed = f"DELETE FROM records WHERE {_IN} AND head = {among('heads')}"
            self._db.rows(doomed, namespace=namespace, heads=listed(map(head, keys)))

    def clear(self, keep: Collection[str]) -> None:
        self._db.rows(f"DELETE FROM records WHERE {BY_KEY} AND NOT namespace = {among('keep')}", keep=listed(keep))

    def add(self, records: Sequence[Row]) -> None:
        self._db.write(_UPSERT, [(namespace, head(key), key, *rest) for namespace, key, *rest in records])

    def _select(self, namespace: str, condition: str, values: Mapping[str, str]) -> dict[str, Record]:
        unexpired = f"records WHERE {_IN} AND {condition} AND (expires_at > %(now)s) IS NOT FALSE"
        query = f"SELECT key, value, version FROM {unexpired} ORDER BY head"
        return rows.to_records(self._db.rows(query, namespace=namespace, now=rows.now_micros(), **values))
