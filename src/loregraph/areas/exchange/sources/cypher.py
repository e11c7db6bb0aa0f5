"""Sources that speak Cypher."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from loregraph.areas.exchange.results import EdgeType, NodeType, Shape
from loregraph.areas.exchange.sources import MOST_PROPERTIES, MOST_TYPES, SAMPLE, Key, likely_key
from loregraph.drivers.addresses import Remote
from loregraph.drivers.ladybug import Ladybug, file_of, named
from loregraph.drivers.servers import Server
from loregraph.model.errors import NotFound

_EDGES = "labels(a) = $a AND type(e) = $e AND labels(b) = $b"


class OnServer:
    """A type of node is a whole set of labels, so that leaving out `Person:Secret` is not undone by `Person`.

    The source's names go back to it as parameters.
    """

    def __init__(self, server: Server) -> None:
        self._server = server
        self._labels: dict[str, list[str]] = {}

    def shape(self) -> Shape:
        found = self._distinct("MATCH (n)", "labels(n)", MOST_TYPES)
        self._labels = {_name(labels): labels for labels in found}
        ways = self._distinct("MATCH (a)-[e]->(b)", "[labels(a), type(e), labels(b)]", MOST_TYPES)
        nodes = {
            name: self._properties(f"MATCH {_node('e', labels)} WHERE labels(e) = $a", a=labels)
            for name, labels in self._labels.items()
        }
        edges = [
            EdgeType(_name(a), e, _name(b), self._properties(f"{_way(a, b)} WHERE {_EDGES}", a=a, e=e, b=b))
            for a, e, b in ways
        ]
        return Shape([NodeType(name, found, likely_key(found)) for name, found in nodes.items()], edges)

    def nodes(self, label: str, key: Key, properties: Sequence[str]) -> Iterator[Sequence[Any]]:
        returned, names = self._returned([("e", name) for name in (key, *properties)])
        labels = self._labels[label]
        return self._server.paged(f"MATCH {_node('e', labels)}", "labels(e) = $a", "e", returned, a=labels, **names)

    def edges(self, type: EdgeType, keys: tuple[Key, Key], properties: Sequence[str]) -> Iterator[Sequence[Any]]:
        returned, names = self._returned([("a", keys[0]), ("b", keys[1]), *(("e", name) for name in properties)])
        a, b = self._labels[type.start], self._labels[type.end]
        return self._server.paged(_way(a, b), _EDGES, "e", returned, a=a, e=type.label, b=b, **names)

    def close(self) -> None:
        self._server.close()

    def _properties(self, match: str, **parameters: Any) -> dict[str, str]:
        names = f"{match} WITH e LIMIT {SAMPLE} UNWIND keys(e) AS name"
        return dict.fromkeys(self._distinct(names, "name", MOST_PROPERTIES, **parameters), "")

    def _distinct(self, match: str, value: str, most: int, **parameters: Any) -> list[Any]:
        """They come in one row, which no limit of the server's on rows can cut short."""
        rows = self._server.run(
            f"{match} WITH DISTINCT {value} AS one LIMIT {most + 1} RETURN collect(one)", **parameters
        )
        return [one for row in rows for one in row]

    def _returned(self, wanted: Sequence[tuple[str, Key]]) -> tuple[str, dict[str, Any]]:
        identity = self._server.identity[0]
        values = (f"{identity}({of})" if name is None else f"{of}[$p{at}]" for at, (of, name) in enumerate(wanted))
        return ", ".join(values), {f"p{at}": name for at, (_, name) in enumerate(wanted)}


class InLadybug:
    def __init__(self, remote: Remote) -> None:
        if not os.path.exists(path := file_of(remote)):
            raise NotFound(f"the file that {remote.variable} names does not exist")
        self._db = Ladybug(path, read_only=True)

    def shape(self) -> Shape:
        nodes = []
        for table in self._db.tables("NODE")[: MOST_TYPES + 1]:
            columns = self._db.about("table_info", table, "name, type, `primary key`")
            key = next(name for name, _, primary in columns if primary)
            nodes.append(NodeType(table, {name: type for name, type, _ in columns}, key))
        ways = self._db.ways()[: MOST_TYPES + 1]
        return Shape(nodes, [EdgeType(*way, dict(self._db.about("table_info", way[1], "name, type"))) for way in ways])

    def nodes(self, label: str, key: Key, properties: Sequence[str]) -> Iterator[Sequence[Any]]:
        return self._db.paged(f"MATCH (e:{named(label)})", "e", _columns([("e", name) for name in (key, *properties)]))

    def edges(self, type: EdgeType, keys: tuple[Key, Key], properties: Sequence[str]) -> Iterator[Sequence[Any]]:
        match = f"MATCH (a:{named(type.start)})-[e:{named(type.label)}]->(b:{named(type.end)})"
        return self._db.paged(match, "a", _columns([("a", keys[0]), ("b", keys[1]), *(("e", n) for n in properties)]))

    def close(self) -> None:
        self._db.close()


def _name(labels: Sequence[str]) -> str:
    return ":".join(sorted(label.replace(":", "::") for label in labels if label)) or "(no label)"


def _node(variable: str, labels: Sequence[str]) -> str:
    """A plain label is written out too, for speed."""
    return f"({variable}{''.join(f':`{label}`' for label in labels[:1] if re.fullmatch('[A-Za-z0-9_]+', label))})"


def _way(start: Sequence[str], end: Sequence[str]) -> str:
    return f"MATCH {_node('a', start)}-[e]->{_node('b', end)}"


def _columns(wanted: Sequence[tuple[str, Key]]) -> str:
    values = (f"offset(id({of}))" if name is None else f"{of}.{named(name)}" for of, name in wanted)
    return ", ".join(f"{value} AS c{at}" for at, value in enumerate(values))
