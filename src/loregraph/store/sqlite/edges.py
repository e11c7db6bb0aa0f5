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
from loregraph.store.sqlite.sight import Sight
from loregraph.store.sqlite.sql import LISTED
from loregraph.store.values import Tie

_JOINS = {
    "out": "nodes a CROSS JOIN edges e ON e.from_node = a.key CROSS JOIN nodes b ON b.key = e.to_node WHERE a.id",
    "in": "nodes b CROSS JOIN edges e ON e.to_node = b.key CROSS JOIN nodes a ON a.key = e.from_node WHERE b.id",
}
_UPDATED = ("origin", "author", "root", "path", "confidence", "valid_from", "valid_to", "props")
WITH_ENDS = "edges e CROSS JOIN nodes a ON a.key = e.from_node CROSS JOIN nodes b ON b.key = e.to_node"


def upsert(sight: Sight) -> str:
    """An update costs less than `OR REPLACE`, for which SQLite prepares to undo each row."""
    values = f"{sight.key()}, ?, {sight.key()}, {'?, ' * 9}{sight.outside}"
    updates = ", ".join(f"{column} = excluded.{column}" for column in _UPDATED)
    return f"INSERT INTO edges VALUES ({values}) ON CONFLICT DO UPDATE SET {updates}"


class SqliteEdges:
    def __init__(self, db: apsw.Connection, sight: Sight) -> None:
        self._db = db
        self._sight = sight
        self._seen = sight.sees("e")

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
        condition, values = f"IN {LISTED} AND {self._seen} AND e.valid_to IS {'NOT ' * ended}NULL", [listed(ids)]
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
        query = f"SELECT {columns} FROM {WITH_ENDS} WHERE {' AND '.join(['e.valid_to IS NULL', self._seen, *clauses])}"
        return self._db.execute(query, values).fetchall()

    def busiest(self, relation: str, where: Filter, limit: int | None = None) -> dict[str, int]:
        condition, values = sql.condition(self._sight, where)
        leading = (
            f"SELECT count(*) FROM edges e WHERE to_node = n.key AND relation = ? AND valid_to IS NULL AND {self._seen}"
        )
        query = f"SELECT n.id, ({leading}) FROM nodes n WHERE {condition} ORDER BY 2 DESC, n.key LIMIT ?"
        return dict(self._db.execute(query, (relation, *values, limit or -1)))

    def put(self, edges: Sequence[Edge]) -> None:
        if self._sight.outside:
            self._withdraw(edges)
        self._db.executemany(upsert(self._sight), map(rows.edge_row, edges))
        sql.log_edges(self._db, self._sight, "put_edge", {edge.id: edge.from_id for edge in edges})

    def delete(self, edges: Sequence[Edge]) -> None:
        self._withdraw(edges)
        sql.log_edges(self._db, self._sight, "delete_edge", {edge.id: edge.from_id for edge in edges})

    def _withdraw(self, edges: Sequence[Edge]) -> None:
        key = self._sight.key()
        same = f"from_node = {key} AND relation = ? AND to_node = {key} AND id = ?"
        for statement in self._sight.withdrawal("edges", same):
            self._db.executemany(statement, ((edge.from_id, edge.relation, edge.to_id, edge.id) for edge in edges))
