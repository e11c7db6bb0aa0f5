"""Nodes, with their names, references and revisions."""

from collections.abc import Collection, Sequence

from loregraph.model.filters import Filter
from loregraph.model.nodes import Lifecycle, Node
from loregraph.store import rows
from loregraph.store.postgres import sql
from loregraph.store.postgres.edges import PostgresEdges
from loregraph.store.postgres.passages import PostgresPassages
from loregraph.store.postgres.session import Session
from loregraph.store.postgres.sql import BY_INDEX, BY_KEY, KEYS, NAMED, among, each, given, node_at, node_called, only
from loregraph.store.rows import LABEL, NODE, WRITTEN, Row, listed
from loregraph.store.values import Entry, Label

_NUMBERS = ("position", "occurred_at", "created_at", "updated_at", "revision", "permanent", "date")
_UPSERT = (
    f"INSERT INTO nodes (graph, {', '.join(WRITTEN)}) "
    f"SELECT $graph, * FROM {given(*(column + ' bigint' * (column in _NUMBERS) for column in WRITTEN))} "
    f"ON CONFLICT (graph, id) DO UPDATE SET {', '.join(f'{column} = excluded.{column}' for column in WRITTEN[1:])}"
)
TEXT = "coalesce(l.label, l.head)"
"""A label is kept only if its head is not all of it."""


class PostgresNodes:
    def __init__(self, db: Session) -> None:
        self._db = db

    def get(self, ids: Collection[str]) -> dict[str, Node]:
        found = self._db.rows(f"SELECT {NODE} FROM {NAMED}", ids=listed(ids)) if ids else ()
        return {row[0]: rows.to_node(row) for row in found}

    def page(self, where: Filter, after: int, limit: int) -> dict[int, Node]:
        return {row[0]: rows.to_node(row[1:]) for row in sql.in_order(self._db, f"n.key, {NODE}", where, limit, after)}

    def ids(self, where: Filter, limit: int | None = None) -> list[str]:
        return [id for (id,) in sql.in_order(self._db, "n.id", where, limit)]

    def labels(self, where: Filter, limit: int | None = None) -> list[Label]:
        return list(map(rows.to_label, sql.in_order(self._db, LABEL, where, limit)))

    def tags(self, where: Filter) -> dict[str, int]:
        condition, values = sql.condition(where)
        tagged = only("labels", "l", f"{BY_INDEX} AND role = 'tag' AND head IS NOT NULL")
        counts = f"SELECT {TEXT}, count(*) FROM {tagged} {node_at('l.node')} WHERE {condition}"
        return dict(self._db.rows(f"{counts} GROUP BY 1 ORDER BY 2 DESC, 1", **values))

    def last_position(self, parent: str) -> int | None:
        parts = f"nodes WHERE {BY_INDEX} AND parent = %(parent)s AND position IS NOT NULL"
        last: int | None = self._db.value(f"SELECT position FROM {parts} ORDER BY 1 DESC LIMIT 1", parent=parent)
        return last

    def authors_of_parts(self) -> list[str]:
        following = (
            f"SELECT author FROM nodes WHERE {BY_INDEX} AND length(parent) > 0 AND author > name ORDER BY 1 LIMIT 1"
        )
        hops = self._db.rows(  # one step in the index for each name, where DISTINCT would read it all
            f"WITH RECURSIVE authors (name) AS (SELECT '' COLLATE \"C\" UNION ALL SELECT ({following}) FROM authors "
            "WHERE name IS NOT NULL) SELECT name FROM authors WHERE name > ''"
        )
        return [name for (name,) in hops]

    def starting_with(self, prefix: str, limit: int) -> list[Label]:
        query = f"SELECT {LABEL} FROM nodes n WHERE {BY_KEY} AND id BETWEEN %(prefix)s AND %(prefix)s || chr(1114111)"
        return list(map(rows.to_label, self._db.rows(f"{query} LIMIT %(limit)s", prefix=prefix, limit=limit)))

    def named(self, keys: Collection[str]) -> dict[str, list[Label]]:
        found: dict[str, list[Label]] = {}
        for row in self._labelled(keys, "name"):
            found.setdefault(row[0], []).append(rows.to_label(row[1:]))
        return found

    def keys_from(self, prefix: str, limit: int) -> list[str]:
        condition, values = sql.starting("label", prefix)
        names = f"labels l WHERE {BY_INDEX} AND role = 'name' AND {condition}"
        query = f"SELECT DISTINCT ON (head) {TEXT} FROM {names} ORDER BY head LIMIT %(limit)s"
        return [key for (key,) in self._db.rows(query, limit=limit, **values)]

    def names(self, ids: Collection[str]) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for key, id, *_ in self._labels_of(ids, "name"):
            found.setdefault(id, set()).add(key)
        return found

    def referrers(self, keys: Collection[str]) -> set[str]:
        return {row[1] for row in self._labelled(keys, "reference")}

    def references(self, ids: Collection[str]) -> dict[Label, list[str]]:
        found: dict[Label, list[str]] = {}
        for row in self._labels_of(ids, "reference"):
            found.setdefault(rows.to_label(row[1:]), []).append(row[0])
        return found

    def revisions(self, id: str) -> list[Node]:
        query = f"SELECT state FROM revisions WHERE {BY_KEY} AND node = {KEYS} ORDER BY revision"
        return [rows.to_revision(state) for (state,) in self._db.rows(query, ids=listed([id]))]

    def put(self, entries: Sequence[Entry]) -> None:
        by_id = {entry.node.id: entry for entry in entries}
        replaced = self._existing(by_id)
        self.add([rows.node_row(entry.node) for entry in entries])
        self._delete_from(["labels"], replaced)
        self.add_labels([(id, *label) for id, entry in by_id.items() for label in rows.label_rows(entry)])
        PostgresPassages(self._db).replace(replaced, by_id)
        sql.log(self._db, "put_node", by_id)

    def set_lifecycle(self, ids: Collection[str], lifecycle: Lifecycle) -> None:
        update = f"UPDATE nodes SET lifecycle = %(lifecycle)s WHERE {BY_KEY} AND id = {among('ids')}"
        self._db.rows(update, lifecycle=lifecycle, ids=listed(ids))
        sql.log(self._db, "put_node", ids)

    def move_to_lane(self, ids: Collection[str], lane: str) -> None:
        PostgresPassages(self._db).move(ids, lane)

    def add_prop(self, ids: Collection[str], name: str, value: str) -> None:
        ids = self.ids(Filter(ids=tuple(ids), lifecycles=None, without_prop=name))
        update = f"UPDATE nodes SET props = {rows.with_props('%(extra)s::text')} WHERE {BY_KEY} AND id = {among('ids')}"
        self._db.rows(update, extra=rows.as_json({name: value}), ids=listed(ids))
        sql.log(self._db, "put_node", ids)

    def keep_revisions(self, nodes: Sequence[Node]) -> None:
        self.add_revisions(list(map(rows.revision_row, nodes)))

    def replace_revisions(self, id: str, nodes: Sequence[Node]) -> None:
        self._delete_from(["revisions"], [id])
        self.keep_revisions(nodes)

    def delete(self, ids: Collection[str]) -> None:
        if doomed := self._existing(ids):
            PostgresEdges(self._db).delete_at(doomed)
            PostgresPassages(self._db).replace(doomed, {})
            self._delete_from(["labels", "revisions"], doomed)
            self._db.rows(f"DELETE FROM nodes WHERE {BY_KEY} AND id = {among('ids')}", ids=listed(doomed))
            sql.log(self._db, "delete_node", doomed)

    def add(self, nodes: Sequence[Row]) -> None:
        self._db.write(_UPSERT, nodes)

    def add_labels(self, labels: Sequence[Row]) -> None:
        source = f"{given('id', 'role', 'head', 'label')} {node_called('g.id')}"
        headed = [(id, role, (head := sql.head(text)), None if head == text else text) for id, role, text in labels]
        self._db.write(f"INSERT INTO labels SELECT $graph, n.key, role, head, label FROM {source}", headed)

    def add_revisions(self, revisions: Sequence[Row]) -> None:
        source = f"{given('id', 'revision bigint', 'state')} {node_called('g.id')}"
        self._db.write(f"INSERT INTO revisions SELECT $graph, n.key, g.revision, state FROM {source}", revisions)

    def _existing(self, ids: Collection[str]) -> list[str]:
        return [id for (id,) in self._db.rows(f"SELECT id FROM {NAMED}", ids=listed(ids))] if ids else []

    def _delete_from(self, tables: Sequence[str], ids: Sequence[str]) -> None:
        for table in tables if ids else ():
            self._db.rows(f"DELETE FROM {table} WHERE {BY_KEY} AND node = {KEYS}", ids=listed(ids))

    def _labelled(self, keys: Collection[str], role: str) -> list[Row]:
        labels = only("labels", "l", f"{BY_INDEX} AND role = '{role}' AND head = {among('heads')}")
        query = f"SELECT {TEXT}, {LABEL} FROM {labels} {node_at('l.node')} ORDER BY n.key"
        return self._db.rows(query, heads=listed(map(sql.head, keys))) if keys else []

    def _labels_of(self, ids: Collection[str], role: str) -> list[Row]:
        labels = each("labels", "l", f"{BY_KEY} AND node = n.key AND role = '{role}'")
        return self._db.rows(f"SELECT {TEXT}, {LABEL} FROM {NAMED} {labels}", ids=listed(ids)) if ids else []
