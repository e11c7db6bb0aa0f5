"""A mirror on a server that speaks openCypher. Labels are letters, digits and underscores; all else is a parameter."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from loregraph.drivers.property_graph import ANY, EDGE, MARKER, NODE, Edges, Nodes
from loregraph.drivers.servers import Server
from loregraph.model.batches import batches
from loregraph.store.rows import Row

_BATCH = 1000
_ROWS = "UNWIND $rows AS r"


class ServerMirror:
    """Where a node can have two labels, it touches only nodes that have ours, so others may lie beside them."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._any = f":{ANY}" * server.several_labels
        self._indexed: set[str] = set()

    def marker(self) -> str | None:
        return next(iter(self._server.run(f"MATCH (m:{MARKER}) RETURN m.marker")), None)

    def mark(self, marker: str) -> None:
        if not self._server.run(f"MATCH (m:{MARKER}) SET m.marker = $marker RETURN 1", marker=marker):
            self._server.run(f"CREATE (:{MARKER} {{marker: $marker}})", marker=marker)

    def is_empty(self) -> bool:
        return not self._server.run(f"MATCH (n{self._any}) RETURN 1 LIMIT 1")

    def clear(self) -> None:
        self.mark("")
        ours = f"MATCH (n{self._any}) WHERE n.marker IS NULL WITH n"
        while self._server.run(f"{ours} LIMIT 1 RETURN 1"):
            self._server.run(f"{ours} LIMIT {10 * _BATCH} DETACH DELETE n")

    def load(self, nodes: Nodes, edges: Edges) -> None:
        for label, rows in nodes.items():
            self._index(label)
            self._write(f"CREATE (:`{label}`{self._any} {_map(NODE)})", rows)
        for (start, label, end), rows in edges.items():
            ends = (
                f"MATCH (a{self._found_by(start)} {{id: r[0]}}) WITH r, a MATCH (b{self._found_by(end)} {{id: r[1]}})"
            )
            self._write(f"{ends} CREATE (a)-[:`{label}` {_map(EDGE, 2)}]->(b)", rows)

    def put_nodes(self, nodes: Nodes, deleted: Sequence[str]) -> None:
        wanted = dict.fromkeys(deleted, "") | {row[0]: label for label, rows in nodes.items() for row in rows}
        each = f"MATCH (n{self._any} {{id: r[0]}})"
        # In one row, as FalkorDB drops those beyond its RESULTSET_SIZE without a word.
        found = [one for some in self._write(f"{each} RETURN collect([n.id, labels(n)])", zip(wanted)) for one in some]
        kept = {id for id, labels in found if wanted[id] in labels}
        self._write(f"{each} DETACH DELETE n", [(id,) for id, _ in found if id not in kept])
        edits = ", ".join(f"n.{name} = r[{at}]" for at, name in enumerate(NODE) if at)
        for label, rows in nodes.items():
            self._write(f"MATCH (n{self._found_by(label)} {{id: r[0]}}) SET {edits}", (r for r in rows if r[0] in kept))
            self.load({label: [row for row in rows if row[0] not in kept]}, {})

    def put_edges(self, starts: Mapping[str, Sequence[str]], edges: Edges) -> None:
        for label, ids in starts.items():
            leaving = f"MATCH (a{self._found_by(label)} {{id: r[0]}}) WITH a MATCH (a)-[e]->({self._any})"
            self._write(f"{leaving} DELETE e", zip(ids))
        self.load({}, edges)

    def nodes(self) -> Iterator[tuple[str, Row]]:
        returned = ", ".join(["labels(n)", *(f"n.{name}" for name in NODE)])
        for labels, *row in self._server.paged(f"MATCH (n{self._any})", "n.marker IS NULL", "n", returned):
            yield _own(labels), tuple(row)

    def edges(self) -> Iterator[tuple[str, Row]]:
        returned = ", ".join(["type(e), a.id, b.id", *(f"e.{name}" for name in list(EDGE)[2:])])
        for label, *row in self._server.paged(f"MATCH (a{self._any})-[e]->(b{self._any})", "true", "e", returned):
            yield label, tuple(row)

    def close(self) -> None:
        self._server.close()

    def _found_by(self, label: str) -> str:
        return self._any or f":`{label}`"

    def _index(self, label: str) -> None:
        if (indexed := self._any[1:] or label) not in self._indexed:
            self._server.index(indexed)
            self._indexed.add(indexed)

    def _write(self, statement: str, rows: Iterable[Row]) -> list[Any]:
        sent = (self._server.run(f"{_ROWS} {statement}", rows=list(map(list, some))) for some in batches(rows, _BATCH))
        return [value for values in sent for value in values]


def _map(columns: Iterable[str], first: int = 0) -> str:
    return "{" + ", ".join(f"{name}: r[{at}]" for at, name in enumerate(columns) if at >= first) + "}"


def _own(labels: Sequence[str]) -> str:
    return ":".join(label for label in labels if label != ANY)
