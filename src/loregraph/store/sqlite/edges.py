"""Edges."""

from collections.abc import Collection, Sequence

import apsw

from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge, Origin, copy_with
from loregraph.store.protocol import Direction
from loregraph.store.sqlite import rows
from loregraph.store.sqlite.rows import LISTED, Row, listed

_COLUMNS = "e.id, a.id, e.relation, b.id, e.origin, e.props, e.author, e.root, e.path, e.confidence, e.valid_from"
_JOINS = {
    "out": "nodes a CROSS JOIN edges e ON e.from_node = a.key CROSS JOIN nodes b ON b.key = e.to_node WHERE a.id",
    "in": "nodes b CROSS JOIN edges e ON e.to_node = b.key CROSS JOIN nodes a ON a.key = e.from_node WHERE b.id",
}
_BLANK = Edge("", "", "", "")
_KEY = "(SELECT key FROM nodes WHERE id = ?)"


class SqliteEdges:
    def __init__(self, db: apsw.Connection) -> None:
        self._db = db

    def of(
        self,
        ids: Collection[str],
        direction: Direction = "both",
        *,
        relations: Collection[str] | None = None,
        origin: Origin | None = None,
        limit: int | None = None,
    ) -> list[Edge]:
        condition, values = f"IN {LISTED} AND e.valid_to IS NULL", [listed(ids)]
        if relations is not None:
            condition += f" AND e.relation IN ({', '.join('?' * len(relations))})"
            values += relations
        if origin:
            condition += " AND e.origin = ?"
            values.append(origin)
        found = {
            row[0]: row
            for way, join in _JOINS.items()
            if direction in (way, "both")
            for row in self._db.execute(f"SELECT {_COLUMNS} FROM {join} {condition} LIMIT ?", (*values, limit or -1))
        }
        return [_edge(row) for row in found.values()][:limit]

    def having(self, relations: Collection[str], origin: Origin | None = None) -> list[Edge]:
        found = self._db.execute(
            f"SELECT {_COLUMNS} FROM edges e CROSS JOIN nodes a ON a.key = e.from_node "
            f"CROSS JOIN nodes b ON b.key = e.to_node WHERE e.relation IN {LISTED} "
            "AND e.origin = coalesce(?, e.origin) AND e.valid_to IS NULL",
            (listed(relations), origin),
        )
        return list(map(_edge, found))

    def busiest(self, relation: str, where: Filter, limit: int | None = None) -> dict[str, int]:
        condition, values = rows.condition(where)
        leading = "SELECT count(*) FROM edges WHERE to_node = n.key AND relation = ? AND valid_to IS NULL"
        query = f"SELECT n.id, ({leading}) FROM nodes n WHERE {condition} ORDER BY 2 DESC, n.key LIMIT ?"
        return dict(self._db.execute(query, (relation, *values, limit or -1)))

    def put(self, edges: Sequence[Edge]) -> None:
        self._db.executemany(
            f"INSERT OR REPLACE INTO edges VALUES ({_KEY}, ?, {_KEY}, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                (
                    *(edge.from_id, edge.relation, edge.to_id, edge.id, edge.origin, edge.author),
                    *(*rows.from_source(edge.source), edge.confidence),
                    *(rows.to_micros(edge.valid_from), rows.to_micros(edge.valid_to)),
                    rows.as_json(edge.props) if edge.props else "{}",
                )
                for edge in edges
            ),
        )
        rows.log(self._db, "put_edge", (edge.id for edge in edges))

    def delete(self, edges: Sequence[Edge]) -> None:
        self._db.executemany(
            f"DELETE FROM edges WHERE from_node = {_KEY} AND relation = ? AND to_node = {_KEY} AND id = ?",
            ((edge.from_id, edge.relation, edge.to_id, edge.id) for edge in edges),
        )
        rows.log(self._db, "delete_edge", (edge.id for edge in edges))


def _edge(row: Row) -> Edge:
    id, from_id, relation, to_id, origin, props, author, root, path, confidence, valid_from = row
    return copy_with(
        _BLANK,
        id=id,
        from_id=from_id,
        relation=relation,
        to_id=to_id,
        origin=origin,
        props={} if props == "{}" else rows.from_json(props),
        author=author,
        source=rows.to_source(root, path),
        confidence=confidence,
        valid_from=rows.optional_time(valid_from),
    )
