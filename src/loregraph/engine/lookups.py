"""Reads that many operations make, on top of the store's own."""

from collections.abc import Collection, Iterable
from typing import Any

from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Edge, Lifecycle, Node, Source
from loregraph.store.protocol import Transaction


def nodes_in(tx: Transaction, where: Filter, limit: int | None = None) -> list[Node]:
    """Returns the nodes that pass the filter, the newest first."""
    ids = tx.nodes.ids(where, limit)
    nodes = tx.nodes.get(ids)
    return [nodes[id] for id in ids]


def latest_ids(tx: Transaction, where: Filter, limit: int) -> list[str]:
    """Returns the ids of the nodes whose passages have the latest dates, whenever they were stored."""
    return [passage.node_id for passage in tx.passages.get(tx.passages.newest(where, limit))]


def parts_of(tx: Transaction, ids: Collection[str], lifecycles: tuple[Lifecycle, ...] | None) -> list[str]:
    """Returns the ids of the nodes' parts, and of the parts of those."""
    found: list[str] = []
    while ids := tx.nodes.ids(Filter(parents=tuple(ids), lifecycles=lifecycles)):
        found += ids
    return found


def read_from(tx: Transaction, source: Source | None) -> Collection[Node]:
    """Returns the extracted nodes that the source has now."""
    return tx.nodes.get(tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=LIVING))).values()


def stored_value(tx: Transaction, namespace: str, key: str, default: Any = None) -> Any:
    """Returns the value of one record."""
    record = tx.records.get(namespace, [key]).get(key)
    return record.value if record else default


def ends_of(edges: Iterable[Edge]) -> set[str]:
    return {end for edge in edges for end in (edge.from_id, edge.to_id)}


def with_living_ends(tx: Transaction, edges: Collection[Edge]) -> list[Edge]:
    """Leaves out the edges that have lost an end since they were worked out."""
    living = set(tx.nodes.ids(Filter(ids=tuple(ends_of(edges)), lifecycles=LIVING)))
    return [edge for edge in edges if edge.from_id in living and edge.to_id in living]


def successions(tx: Transaction, ids: Collection[str]) -> list[Edge]:
    """Returns the edges by which these nodes are superseded, and their successors in turn.

    A cold node has been taken back, so it replaces nothing unless a later one has replaced it.
    """
    edges, frontier, seen = list[Edge](), set(ids), set(ids)
    while frontier:
        edges += tx.edges.of(frontier, "in", relations=["supersedes"])
        frontier = {edge.from_id for edge in edges} - seen
        seen |= frontier
    cold = set(tx.nodes.ids(Filter(ids=tuple(ends_of(edges)), lifecycles=("cold",)))) if edges else set()
    while last := cold - {edge.to_id for edge in edges}:
        edges = [edge for edge in edges if edge.from_id not in last]
        cold -= last
    return edges
