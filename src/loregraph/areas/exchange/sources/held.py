"""Sources that are read whole: another Loregraph, and a GraphML file."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from loregraph.areas.exchange import SAID
from loregraph.areas.exchange.results import EdgeType, NodeType, Shape
from loregraph.areas.exchange.sources import Key
from loregraph.areas.exchange.sources.web import Web
from loregraph.drivers.addresses import Remote
from loregraph.engine import traversal
from loregraph.engine.core import Engine
from loregraph.engine.project import local_path, locate
from loregraph.model import limits
from loregraph.model.errors import InvalidInput
from loregraph.model.filters import Filter
from loregraph.model.plain import plain

Values = Mapping[str, Any]
_FIELDS = ("title", "body", "tags", "status", "author", "occurred_at", "props")


class Held:
    """From nodes as their id, label and properties, and edges as their start, label, end and properties."""

    def __init__(self, nodes: Iterable[tuple[str, str, Values]], edges: Iterable[tuple[str, str, str, Values]]) -> None:
        self._nodes: dict[str, dict[str, Values]] = {}
        self._edges: dict[tuple[str, str, str], list[tuple[str, str, Values]]] = {}
        labels = {}
        for id, label, values in islice(nodes, limits.CONNECTOR_ITEMS + 1):
            self._nodes.setdefault(label, {})[id], labels[id] = values, label
        for start, label, end, values in islice(edges, limits.CONNECTOR_ITEMS + 1):
            if start in labels and end in labels:
                self._edges.setdefault((labels[start], label, labels[end]), []).append((start, end, values))

    def shape(self) -> Shape:
        return Shape(
            [NodeType(label, _names(nodes.values()), None, label not in SAID) for label, nodes in self._nodes.items()],
            [EdgeType(*way, _names(edge[2] for edge in edges)) for way, edges in self._edges.items()],
        )

    def nodes(self, label: str, key: Key, properties: Sequence[str]) -> Iterator[Sequence[Any]]:
        for id, values in self._nodes[label].items():
            yield [self._key(label, id, key), *map(values.get, properties)]

    def edges(self, type: EdgeType, keys: tuple[Key, Key], properties: Sequence[str]) -> Iterator[Sequence[Any]]:
        for start, end, values in self._edges[type.start, type.label, type.end]:
            ends = self._key(type.start, start, keys[0]), self._key(type.end, end, keys[1])
            yield [*ends, *map(values.get, properties)]

    def close(self) -> None:
        self._nodes, self._edges = {}, {}

    def _key(self, label: str, id: str, key: Key) -> Any:
        return id if key is None else self._nodes[label][id].get(key)


def another_graph(engine: Engine, remote: Remote) -> Held:
    """Its active nodes, from its server, its file or its database."""
    if remote.address.startswith(("http://", "https://")):
        with closing(Web(remote)) as web, remote.failing(KeyError, TypeError):
            return _of_ours(_paged(web, "/api/nodes"), _paged(web, "/api/edges"))
    place = locate(remote.address, engine.settings, create=False)
    if place is None or str(place) == engine.location:
        raise InvalidInput(f"{remote.variable} names the graph itself")
    with closing(other := Engine(place, engine.settings, engine.manifests, read_only=True)):
        nodes = (plain(node) for page in other.pages(Filter()) for node in page)
        return _of_ours(nodes, map(plain, traversal.edges(other, None)))


def graphml(remote: Remote) -> Held:
    import networkx

    with remote.failing(networkx.NetworkXError, OSError, SyntaxError, ValueError, LookupError):
        declared = _declared(remote, path := local_path(remote.variable, remote.address))
        found = networkx.read_graphml(path, force_multigraph=True)

    def labelled(values: Values, of: str, usual: str, *names: str) -> tuple[str, Values]:
        values = found.graph.get(f"{of}_default", {}) | values
        name = next((name for name in names if values.get(name)), "")
        return str(values.get(name, "")).strip(":") or usual, {k: v for k, v in values.items() if k != name}

    nodes = (
        (id, *labelled(values, "node", "Node", "kind", "labels", "labelV")) for id, values in found.nodes(data=True)
    )
    edges = (
        (a, b, *labelled(values, "edge", "edge", "relation", "label", "labelE"))
        for a, b, values in found.edges(data=True)
    )
    return Held(
        (node for node in nodes if node[0] in declared), ((a, label, b, values) for a, b, label, values in edges)
    )


def _declared(remote: Remote, path: Path) -> set[str | None]:
    """The ids of a GraphML file's nodes. networkx would also make one of each end of an edge."""
    if (size := path.stat().st_size) > limits.GRAPHML_BYTES:
        raise InvalidInput(f"the file of {remote.variable} has {size:,} bytes; the limit is {limits.GRAPHML_BYTES:,}")
    whole = ElementTree.parse(path)
    if len(whole.findall(".//{*}graph")) > 1:
        raise InvalidInput(f"the file of {remote.variable} has nested or several graphs; save it as one flat graph")
    return {node.get("id") for node in whole.iterfind(".//{*}node")}


def _of_ours(nodes: Iterable[Values], edges: Iterable[Values]) -> Held:
    shared = (node for node in nodes if node["kind"] != "trait")
    return Held(
        ((node["id"], node["kind"], {name: node[name] or None for name in _FIELDS}) for node in shared),
        ((edge["from_id"], edge["relation"], edge["to_id"], {}) for edge in edges),
    )


def _paged(web: Web, path: str) -> Iterator[Values]:
    cursor = "0"
    while cursor:
        page = web.post({"cursor": cursor, "limit": limits.PAGE}, path)
        yield from page["items"]
        cursor = page["items"] and page["next"]


def _names(items: Iterable[Values]) -> dict[str, str]:
    return {name: "" for values in items for name in values}
