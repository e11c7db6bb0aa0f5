"""Edges."""

from collections.abc import Collection, Sequence

from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge, Origin
from loregraph.store import rows
from loregraph.store.postgres import sql
from loregraph.store.postgres.session import Session
from loregraph.store.postgres.sql import BY_INDEX, BY_KEY, KEYS, among, each, given, node_at, node_called, only
from loregraph.store.protocol import Direction
from loregraph.store.rows import EDGE, TIE, Row, listed
from loregraph.store.values import Tie

ENDS = f"{node_at('e.from_node', 'a')} {node_at('e.to_node', 'b')}"
# For each way: the node that is asked about, how its edges are found, and their other end.
_WAYS = {
    "out": ("a", f"{BY_KEY} AND from_node = a.key", node_at("e.to_node", "b")),
    "in": ("b", f"{BY_INDEX} AND to_node = b.key", node_at("e.from_node", "a")),
}
_NAMING = ("from_id", "relation", "to_id", "id")
_REST = ("origin", "author", "root", "path", "confidence float8", "valid_from bigint", "valid_to bigint", "props")
_NAMED_ENDS = f"{node_called('g.from_id', 'a')} {node_called('g.to_id', 'b')}"
_NAMES = [column.split()[0] for column in _REST]
_UPSERT = (
    f"INSERT INTO edges SELECT $graph, a.key, g.relation, b.key, g.id, {', '.join(f'g.{name}' for name in _NAMES)} "
    f"FROM {given(*_NAMING, *_REST)} {_NAMED_ENDS} ON CONFLICT (graph, from_node, relation, to_node, id) "
    f"DO UPDATE SET {', '.join(f'{name} = excluded.{name}' for name in _NAMES)}"
)


class PostgresEdges:
    def __init__(self, db: Session) -> None:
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
        if not ids:
            return []
        condition, named = _holding(relations, origin, ended), f"{BY_KEY} AND id = {among('ids')}"
        query = " UNION ALL ".join(
            f"(SELECT {EDGE} FROM {only('nodes', end, named)} {each('edges', 'e', f'{at} AND {condition}')} {other} "
            "LIMIT %(limit)s)"
            for way, (end, at, other) in _WAYS.items()
            if direction in (way, "both")
        )
        found = self._db.rows(query, ids=listed(ids), relations=listed(relations or ()), origin=origin, limit=limit)
        return list(map(rows.to_edge, {row[3]: row for row in found}.values()))[:limit]

    def having(self, relations: Collection[str], origin: Origin | None = None) -> list[Edge]:
        edges = only("edges", "e", f"{BY_KEY} AND ({_holding(relations, origin)}) IS TRUE")
        found = self._db.rows(f"SELECT {EDGE} FROM {edges} {ENDS}", relations=listed(relations), origin=origin)
        return list(map(rows.to_edge, found))

    def ties(
        self, relations: Collection[str] | None = None, origin: Origin | None = None, author: str | None = None
    ) -> list[Tie]:
        condition = _holding(relations, origin) + " AND author = %(author)s" * bool(author)
        query = f"SELECT {TIE} FROM {only('edges', 'e', f'{BY_KEY} AND ({condition}) IS TRUE')} {ENDS}"
        return self._db.rows(query, relations=listed(relations or ()), origin=origin, author=author)

    def busiest(self, relation: str, where: Filter, limit: int | None = None) -> dict[str, int]:
        condition, values = sql.condition(where)
        leading = f"edges WHERE {BY_INDEX} AND to_node = n.key AND relation = %(relation)s AND valid_to IS NULL"
        query = f"SELECT n.id, (SELECT count(*) FROM {leading}) FROM {sql.passing(where)} WHERE {condition}"
        values |= {"relation": relation, "limit": limit}
        return dict(self._db.rows(f"{query} ORDER BY 2 DESC, n.key LIMIT %(limit)s", **values))

    def put(self, edges: Sequence[Edge]) -> None:
        self.add(list({row[:4]: row for row in map(rows.edge_row, edges)}.values()))
        sql.log(self._db, "put_edge", [edge.id for edge in edges], [edge.from_id for edge in edges])

    def delete(self, edges: Sequence[Edge]) -> None:
        starts = f"{BY_KEY} AND from_node = {KEYS} AND (id = {sql.hashed('edges')}) IS TRUE"
        if edges:
            ids = [edge.id for edge in edges]
            self._db.rows(
                f"DELETE FROM edges WHERE {starts}", ids=listed({e.from_id: 0 for e in edges}), edges=listed(ids)
            )
            sql.log(self._db, "delete_edge", ids, [edge.from_id for edge in edges])

    def add(self, edges: Sequence[Row]) -> None:
        self._db.write(_UPSERT, edges)

    def delete_at(self, ids: Collection[str]) -> None:
        for at in (f"{BY_KEY} AND from_node", f"{BY_INDEX} AND to_node"):
            deleted = f"WITH e AS (DELETE FROM edges WHERE {at} = {KEYS} RETURNING id, from_node)"
            found = self._db.rows(f"{deleted} SELECT e.id, n.id FROM e {node_at('e.from_node')}", ids=listed(ids))
            sql.log(self._db, "delete_edge", [id for id, _ in found], [start for _, start in found])


def _holding(relations: Collection[str] | None, origin: Origin | None, ended: bool = False) -> str:
    clauses = [f"valid_to IS {'NOT ' * ended}NULL", *["origin = %(origin)s"] * bool(origin)]
    return " AND ".join(clauses + [f"relation = {among('relations')}"] * (relations is not None))
