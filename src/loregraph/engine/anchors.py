"""Ties knowledge to what it is about, and tells when that has changed or the knowledge has been replaced."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from loregraph.engine.refs import cite
from loregraph.engine.symbols import symbols_named
from loregraph.language.dates import now
from loregraph.model.nodes import Edge, Node, random_id
from loregraph.model.results import Anchor, Difference
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction

_CAUTIONS = {
    ("changed", "signature"): "whose signature has changed since",
    ("changed", "body"): "which has changed since",
    ("moved", None): "which has moved there",
    ("gone", None): "which is gone",
}


def fingerprint(target: Node) -> dict[str, Any]:
    """What an anchor remembers of its target."""
    signature = target.props.get("signature_digest") if target.origin == "extracted" else None
    return {"digest": target.digest} | ({"signature_digest": signature} if signature else {})


def difference(before: Mapping[str, Any], after: Mapping[str, Any]) -> Difference | None:
    """Between two fingerprints."""
    if before["digest"] == after["digest"]:
        return None
    return "body" if before.get("signature_digest") == after.get("signature_digest") else "signature"


def anchors_of(tx: Transaction, ids: Collection[str]) -> dict[str, list[Anchor]]:
    return {id: [] for id in ids} | as_anchors(tx, tx.edges.of(ids, "out", relations=["about"], origin="stated"))


def as_anchors(tx: Transaction, edges: Sequence[Edge]) -> dict[str, list[Anchor]]:
    """By the id of the knowledge."""
    targets = tx.nodes.get({edge.to_id for edge in edges}) if edges else {}
    found: dict[str, list[Anchor]] = {}
    for edge in edges:
        found.setdefault(edge.from_id, []).append(_anchor(edge, targets[edge.to_id]))
    return found


def flags_of(tx: Transaction, schema: Schema, nodes: Collection[Node]) -> dict[str, tuple[str, ...]]:
    """For each node, what a reader should know before relying on it."""
    ids = [node.id for node in nodes]
    flags = {
        id: [f"about {cite(tx, a.target)}, {_CAUTIONS[a.state, a.change]}" for a in anchors if a.state != "fresh"]
        for id, anchors in anchors_of(tx, ids).items()
    }
    for edge in tx.edges.of(ids, "in", relations=["supersedes"]):
        flags[edge.to_id].append(f"superseded by {edge.from_id}")
    for node in nodes:
        kind, said = schema.kinds[node.kind], flags[node.id]
        if node.status in kind.cautions and not any(flag.startswith(node.status) for flag in said):
            said.append(node.status)
        if kind.authority < 0:
            said.append("unreviewed")
    return {id: tuple(found) for id, found in flags.items()}


def anchor_named(tx: Transaction, node: Node, added: Sequence[str], removed: Collection[str] = ()) -> set[str]:
    """Anchors a text to the one symbol that each added name can mean, and lets go of those it no longer names.

    Returns the ids of the latter.
    """
    edges, moment = tx.edges.of([node.id], "out", relations=["about"], origin="stated"), now()
    ended = [replace(edge, valid_to=moment) for edge in edges if edge.props.get("named") in removed]
    kept = [edge for edge in edges if edge.props.get("named") not in removed]
    taken = {edge.props.get("named") for edge in kept}
    meant = {
        found[0].id: name
        for name in added
        if name not in taken and len(found := symbols_named(tx, name)) == 1 and found[0].lifecycle != "gone"
    }
    targets = tx.nodes.get(meant.keys() - {edge.to_id for edge in kept})
    new = [
        Edge(random_id(), node.id, "about", id, "stated", fingerprint(target) | {"named": meant[id]}, node.author)
        for id, target in targets.items()
    ]
    tx.edges.put([*ended, *(replace(edge, valid_from=moment) for edge in new)])
    return {edge.to_id for edge in ended}


def _anchor(edge: Edge, target: Node) -> Anchor:
    if target.lifecycle == "gone":
        return Anchor(target, "gone")
    if change := difference(edge.props, fingerprint(target)):
        return Anchor(target, "changed", change)
    return Anchor(target, "moved" if edge.props.get("moved_from") else "fresh")
