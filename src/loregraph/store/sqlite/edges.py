"""Edges."""

from collections.abc import Collection, Sequence
from typing import cast

import apsw

from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge, Origin
from loregraph.store import rows
from loregraph.store.protocol import Direction
from loregraph.store.rows import EDGE, TIE, listed
from loregraph.store.sqlite import sql
from loregraph.store.sqlite.sql import KEY, LISTED
from loregraph.store.values import Tie

_JOINS = {
    "out": "nodes a CROSS JOIN edges e ON e.from_node = a.key CROSS JOIN nodes b ON b.key = e.to_node WHERE a.id",
    "in": "nodes b CROSS JOIN edges e ON e.to_node = b.key CROSS JOIN nodes a ON a.key = e.from_node WHERE b.id",
}
WITH_ENDS = "edges e CROSS JOIN nodes a ON a.key = e.from_node CROSS JOIN nodes b ON b.key = e.to_node"
UPSERT = f"INSERT OR REPLACE INTO edges VALUES ({KEY}, ?, {KEY}, ?, ?, ?, ?, ?, ?, ?, ?, ?)"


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
        ended: bool = False,
    ) -> list[Edge]:
        condition, values = f"IN {LISTED} AND e.valid_to IS {'NOT ' * ended}NULL", [listed(ids)]
        if relations is not None:
            condition += f" AND e.relation IN ({', '.join('?' * len(relations))})"
            values += relations
        if origin:
            condition += " AND e.origin = ?"
            values.append(origin)
        found = {
            row[3]: row
            for way, join in _JOINS.items()
            if direction in (way, "both")
            for row in self._db.execute(f"SELECT {EDGE} FROM {join} {condition} LIMIT ?", (*values, limit or -1))
        }
        return [rows.to_edge(row) for row in found.values()][:limit]

    def having(self, relations: Collection[str], origin: Origin | None = None) -> list[Edge]:
        return list(map(rows.to_edge, self._holding(EDGE, relations, origin, None)))

    def ties(
        self, relations: Collection[str] | None = None, origin: Origin | None = None, author: str | None = None
    ) -> list[Tie]:
        return cast(list[Tie], self._holding(TIE, relations, origin, author))

    def _holding(
        self, columns: str, relations: Collection[str] | None, origin: Origin | None, author: str | None
    ) -> list[rows.Row]:
        clauses = [
            *[f"e.relation IN {LISTED}"] * (relations is not None),
            *[f"e.origin = {apsw.format_sql_value(origin)}"] * bool(origin),  # written out, for the partial index
            *["e.author = ?"] * bool(author),
        ]
        values = [*[listed(relations or ())] * (relations is not None), *filter(None, [author])]
        query = f"SELECT {columns} FROM {WITH_ENDS} WHERE {' AND '.join(['e.valid_to IS NULL', *clauses])}"
        return self._db.execute(query, values).fetchall()

    def busiest(self, relation: str, where: Filter, limit: int | None = None) -> dict[str, int]:
        condition, values = sql.condition(where)
        leading = "SELECT count(*) FROM edges WHERE to_node = n.key AND relation = ? AND valid_to IS NULL"
        query = f"SELECT n.id, ({leading}) FROM nodes n WHERE {condition} ORDER BY 2 DESC, n.key LIMIT ?"
        return dict(self._db.execute(query, (relation, *values, limit or -1)))

    def put(self, edges: Sequence[Edge]) -> None:
        self._db.executemany(UPSERT, map(rows.edge_row, edges))
        sql.log_edges(self._db, "put_edge", {edge.id: edge.from_id for edge in edges})

    def delete(self, edges: Sequence[Edge]) -> None:
        self._db.executemany(
            f"DELETE FROM edges WHERE from_node = {KEY} AND relation = ? AND to_node = {KEY} AND id = ?",
            ((edge.from_id, edge.relation, edge.to_id, edge.id) for edge in edges),
        )
        sql.log_edges(self._db, "delete_edge", {edge.id: edge.from_id for edge in edges})
