"""Other people's graphs, each behind the same few questions. Nothing is ever written to one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Protocol

from loregraph.areas.exchange.results import ConnectorType, EdgeType, Shape
from loregraph.drivers.addresses import Remote
from loregraph.engine.core import Engine

SAMPLE, MOST_TYPES, MOST_PROPERTIES = 10_000, 1000, 500
"""Where no schema is declared, properties are looked for in that many nodes or edges of each type."""
Key = str | None


class Source(Protocol):
    def shape(self) -> Shape:
        """It may stop at one more type or property than the most."""

    def nodes(self, label: str, key: Key, properties: Sequence[str]) -> Iterator[Sequence[Any]]:
        """Each is its key and then its properties."""

    def edges(self, type: EdgeType, keys: tuple[Key, Key], properties: Sequence[str]) -> Iterator[Sequence[Any]]:
        """Each is the keys of its start and its end, and then its properties."""

    def close(self) -> None: ...


def opened(engine: Engine, type: ConnectorType, remote: Remote) -> Source:
    from loregraph.areas.exchange.sources import cypher, graphql, held
    from loregraph.drivers.servers import SERVERS

    if type in SERVERS:
        return cypher.OnServer(SERVERS[type](remote, read_only=True))
    if type == "loregraph":
        return held.another_graph(engine, remote)
    if type == "ladybug":
        return cypher.InLadybug(remote)
    return graphql.GraphQL(remote) if type == "graphql" else held.graphml(remote)


def likely_key(properties: Iterable[str]) -> Key:
    names = {name.lower().strip("_"): name for name in properties}
    return next((names[name] for name in ("id", "uuid", "uid", "key") if name in names), None)
