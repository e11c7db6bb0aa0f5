"""Keeps anchors fresh when a newer reader makes other text of a file that has not changed."""

from collections.abc import Iterable, Mapping

from loregraph.engine.sources import ledger
from loregraph.engine.sources.ledger import Reading
from loregraph.engine.write import tombstones
from loregraph.engine.write.anchors import anchor_edges, fingerprint
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import LIVING, Edge, Node, Source
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction


def keep_fresh(
    tx: Transaction, nodes: Iterable[Node], before: Mapping[str, Node], readings: Mapping[Source, Reading | None]
) -> None:
    """To be called before the nodes and their readings are stored."""
    changed = {
        node.id: node
        for node in nodes
        if node.origin == "extracted" and node.id in before and before[node.id].digest != node.digest
    }
    edges = anchor_edges(tx, changed, "in") if changed else []
    for edge in edges:
        node = changed[edge.to_id]
        if node.source and _is_as_it_was(tx, node.source, readings):
            _refresh(tx, [edge], before[node.id], node)


def follow_readers(
    tx: Transaction, schema: Schema, dropped: Iterable[Node], readings: Mapping[Source, Reading | None]
) -> None:
    """Where another reader has taken a file over, its node gets what was stated about the last one's.

    To be called after the nodes are stored, and before their readings are.
    """
    wholes = [node.id for node in dropped if node.source and readings.get(node.source) and not node.parent]
    for old in tx.nodes.get(wholes).values():  # only those that are spoken of are left, as tombstones
        labels = tx.nodes.labels(Filter(origin="extracted", source=old.source, lifecycles=LIVING))
        heirs = [label.id for label in labels if not label.parent and label.kind != old.kind]
        if len(heirs) == 1 and old.source:
            new = tx.nodes.get(heirs)[heirs[0]]
            if _is_as_it_was(tx, old.source, readings):
                _refresh(tx, anchor_edges(tx, [old.id], "in"), old, new)
            tombstones.succeed(tx, schema, old, new, renamed=False)


def _refresh(tx: Transaction, edges: Iterable[Edge], old: Node, new: Node) -> None:
    fresh = [edge for edge in edges if edge.props["digest"] == old.digest]
    tx.edges.put([replace(edge, props={**edge.props, **fingerprint(new)}) for edge in fresh])


def _is_as_it_was(tx: Transaction, source: Source, readings: Mapping[Source, Reading | None]) -> bool:
    last, new = ledger.readings(tx, source.root, source.path).get(source), readings.get(source)
    return bool(last and new and new.digest and last.digest == new.digest and last.readers != new.readers)
