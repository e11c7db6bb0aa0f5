"""Keeps anchors fresh when a newer reader makes other text of a file that has not changed."""

from collections.abc import Iterable, Mapping

from loregraph.engine.sources import ledger
from loregraph.engine.sources.ledger import Reading
from loregraph.engine.write.anchors import anchor_edges, fingerprint
from loregraph.model.nodes import Node, Source, copy_with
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
        if edge.props["digest"] == before[node.id].digest and node.source and _is_as_it_was(tx, node.source, readings):
            tx.edges.put([copy_with(edge, props={**edge.props, **fingerprint(node)})])


def _is_as_it_was(tx: Transaction, source: Source, readings: Mapping[Source, Reading | None]) -> bool:
    last, new = ledger.readings(tx, source.root, source.path).get(source), readings.get(source)
    return bool(last and new and new.digest and last.digest == new.digest and last.readers != new.readers)
