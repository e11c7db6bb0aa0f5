"""All rows of a graph, for copying."""

import json
from array import array
from collections.abc import Callable, Iterator, Sequence

from loregraph.store.postgres.edges import ENDS, PostgresEdges
from loregraph.store.postgres.nodes import TEXT, PostgresNodes
from loregraph.store.postgres.passages import PostgresPassages
from loregraph.store.postgres.records import PostgresRecords
from loregraph.store.postgres.session import Session
from loregraph.store.postgres.sql import BY_INDEX, BY_KEY, each, given, node_at, node_called, only
from loregraph.store.postgres.vectors import PostgresVectors
from loregraph.store.protocol import Table
from loregraph.store.rows import EDGE, PASSAGE, WRITTEN, Row

_PASSAGES = f"{only('passages', 'p', BY_KEY)} {node_at('p.node')}"
_SELECTS: dict[Table, str] = {
    "nodes": f"{', '.join(WRITTEN)} FROM nodes WHERE {BY_INDEX} AND key > 0 ORDER BY key",
    "labels": f"n.id, role, {TEXT} FROM {only('labels', 'l', BY_KEY)} {node_at('l.node')} ORDER BY node, 2, 3",
    "revisions": f"n.id, r.revision, state FROM {only('revisions', 'r', BY_KEY)} {node_at('r.node')} ORDER BY node, 2",
    "edges": f"{EDGE} FROM {only('edges', 'e', BY_KEY)} {ENDS} ORDER BY from_node, relation, to_node, e.id",
    "passages": f"n.id, {PASSAGE} FROM {_PASSAGES} ORDER BY p.id",
    "vectors": f"n.id, ordinal, model, vector::text FROM {_PASSAGES} "
    f"{each('vectors', 'v', f'{BY_KEY} AND passage = p.id')} ORDER BY p.id",
    "records": f"namespace, key, version, expires_at, value FROM records WHERE {BY_KEY} ORDER BY 1, 2",
    "changes": f"sequence, at, operation, id, start FROM changes WHERE {BY_KEY} ORDER BY 1",
}


class PostgresArchive:
    def __init__(self, db: Session) -> None:
        self._db = db

    def rows(self, table: Table) -> Iterator[Row]:
        found = self._db.stream(f"SELECT {_SELECTS[table]}")
        return ((*row[:3], array("b", json.loads(row[3])).tobytes()) for row in found) if table == "vectors" else found

    def add(self, table: Table, rows: Sequence[Row]) -> None:
        db = self._db
        adders: dict[Table, Callable[[Sequence[Row]], None]] = {
            "nodes": PostgresNodes(db).add,
            "labels": PostgresNodes(db).add_labels,
            "revisions": PostgresNodes(db).add_revisions,
            "edges": PostgresEdges(db).add,
            "passages": PostgresPassages(db).add,
            "vectors": self._add_vectors,
            "records": PostgresRecords(db).add,
            "changes": self._add_changes,
        }
        adders[table](rows)

    def clear(self) -> None:
        for table in (*_SELECTS, "terms", "counts"):
            self._db.rows(f"DELETE FROM {table} WHERE {BY_KEY}")

    def _add_vectors(self, rows: Sequence[Row]) -> None:
        passage = each("passages", "p", f"{BY_INDEX} AND node = n.key AND ordinal = g.ordinal")
        passages = f"{given('id', 'ordinal int', 'model', 'vector halfvec')} {node_called('g.id')} {passage}"
        PostgresVectors(self._db).add(passages, [(*row[:3], array("b", row[3]).tolist()) for row in rows])

    def _add_changes(self, rows: Sequence[Row]) -> None:
        changes = given("sequence bigint", "at bigint", "operation", "id", "start")
        self._db.write(f"INSERT INTO changes SELECT $graph, * FROM {changes}", rows)
