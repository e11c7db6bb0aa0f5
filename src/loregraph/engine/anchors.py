"""Tells when what a piece of knowledge is about has changed, and when the knowledge has been replaced."""

from collections.abc import Collection

from loregraph.engine.refs import cite
from loregraph.model.nodes import Edge, Node
from loregraph.model.results import Anchor, AnchorState
from loregraph.store.protocol import Transaction

_STATES = {"changed": "has changed since", "moved": "has moved there", "gone": "is gone"}


def anchors_of(tx: Transaction, ids: Collection[str]) -> dict[str, list[Anchor]]:
    edges = tx.edges.of(ids, "out", relations=["about"], origin="stated")
    targets = tx.nodes.get({edge.to_id for edge in edges})
    found: dict[str, list[Anchor]] = {id: [] for id in ids}
    for edge in edges:
        found[edge.from_id].append(Anchor(targets[edge.to_id], _state(edge, targets[edge.to_id])))
    return found


def flags_of(tx: Transaction, ids: Collection[str]) -> dict[str, tuple[str, ...]]:
    """For each node, what a reader should know before relying on it."""
    flags = {
        id: [f"about {cite(tx, a.target)}, which {_STATES[a.state]}" for a in anchors if a.state != "fresh"]
        for id, anchors in anchors_of(tx, ids).items()
    }
    for edge in tx.edges.of(ids, "in", relations=["supersedes"]):
        flags[edge.to_id].append(f"superseded by {edge.from_id}")
    return {id: tuple(found) for id, found in flags.items()}


def _state(edge: Edge, target: Node) -> AnchorState:
    if target.lifecycle == "gone":
        return "gone"
    if target.digest != edge.props["digest"]:
        return "changed"
    return "moved" if edge.props.get("moved") else "fresh"
