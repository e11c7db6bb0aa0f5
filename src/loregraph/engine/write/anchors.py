"""Ties knowledge to what it is about, and tells when that has changed or the knowledge has been replaced."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from loregraph.engine.lookups import read_from, successions
from loregraph.engine.symbols import sole_symbols
from loregraph.engine.write.refs import cite
from loregraph.language.dates import now
from loregraph.model.frozen import replace
from loregraph.model.ids import random_id
from loregraph.model.nodes import Edge, Node
from loregraph.model.results import Anchor, Difference
from loregraph.model.schema import Schema
from loregraph.store.protocol import Direction, Transaction

PARTS = "text_of_parts"
"""The prop that has it, in the revision which is kept of an anchor's target."""
_MOST_LINES = 5000  # of what is compared
_MOST_DIFFERENT, _LONGEST_LINE = 60, 300
_CAUTIONS = {
    ("changed", "signature"): "whose signature has changed since",
    ("changed", "body"): "which has changed since",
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


def anchor_edges(tx: Transaction, ids: Collection[str], direction: Direction) -> list[Edge]:
    return tx.edges.of(ids, direction, relations=["about"], origin="stated") if ids else []


def anchors_of(tx: Transaction, ids: Collection[str], *, diffs: bool = False) -> dict[str, list[Anchor]]:
    return {id: [] for id in ids} | as_anchors(tx, anchor_edges(tx, ids, "out"), diffs=diffs)


def as_anchors(tx: Transaction, edges: Sequence[Edge], *, diffs: bool = False) -> dict[str, list[Anchor]]:
    """By the id of the knowledge."""
    targets = tx.nodes.get({edge.to_id for edge in edges}) if edges else {}
    found: dict[str, list[Anchor]] = {}
    for edge in edges:
        anchor = _anchor(edge, targets[edge.to_id])
        if diffs and anchor.state == "changed":
            anchor = replace(anchor, diff=_diff(tx, edge, anchor.target))
        found.setdefault(edge.from_id, []).append(anchor)
    return found


def cautions_of(
    tx: Transaction, schema: Schema, nodes: Collection[Node], most_anchors: int | None = None
) -> dict[str, tuple[str, ...]]:
    """For each node, what a reader should know before relying on it, with at most so many of its stale anchors."""
    ids = [node.id for node in nodes]
    cautions = {
        id: [f"about {cite(tx, a.target)}, {_caution(a)}" for a in anchors if a.state != "fresh"][:most_anchors]
        for id, anchors in anchors_of(tx, ids).items()
    }
    for edge in successions(tx, ids):
        cautions.get(edge.to_id, []).append(f"superseded by {edge.from_id}")
    for edge in tx.edges.of(ids, relations=["contradicts"]):
        if edge.origin == "stated" and not edge.props.get("suspected"):
            cautions.get(edge.to_id, []).append(f"contradicted by {edge.from_id}")
            cautions.get(edge.from_id, []).append(f"contradicts {edge.to_id}")
    for node in nodes:
        kind, said = schema.kinds[node.kind], cautions[node.id]
        if node.status in kind.cautions and not any(caution.startswith(node.status) for caution in said):
            said.append(node.status)
        said += [name for name in kind.cautions if node.props.get(name) is True and name not in said]
        if kind.retrieval.authority < 0:
            said.append("unreviewed")
    return {id: tuple(found) for id, found in cautions.items()}


def anchor_named(tx: Transaction, node: Node, added: Sequence[str], removed: Collection[str] = ()) -> set[str]:
    """Anchors a text to the one symbol that each added name can mean, and lets go of the removed ones.

    Returns the ids of the targets that it has let go of.
    """
    edges, moment = anchor_edges(tx, [node.id], "out"), now()
    kept = {edge.to_id: edge for edge in edges if edge.props.get("named") not in removed}
    ended = [replace(edge, valid_to=moment) for edge in edges if edge.to_id not in kept]
    taken, begun = {edge.props.get("named") for edge in kept.values()}, dict[str, Edge]()
    for name, symbol in sole_symbols(tx, (name for name in added if name not in taken)).items():
        if symbol.lifecycle != "gone" and (id := symbol.id) not in kept:
            props = fingerprint(tx.nodes.get([id])[id]) | {"named": name}
            edge = Edge(random_id(), node.id, "about", id, "stated", props, node.author, valid_from=moment)
            begun.setdefault(id, edge)
    tx.edges.put([*ended, *begun.values()])
    return {edge.to_id for edge in ended}


def _anchor(edge: Edge, target: Node) -> Anchor:
    if target.lifecycle == "gone":
        return Anchor(target, "gone")
    if change := difference(edge.props, fingerprint(target)):
        return Anchor(target, "changed", change, was=edge.props.get("was"))
    return Anchor(target, "moved" if edge.props.get("moved_from") else "fresh", was=edge.props.get("was"))


def _caution(anchor: Anchor) -> str:
    return (
        f"which was {anchor.was or 'elsewhere'}" if anchor.state == "moved" else _CAUTIONS[anchor.state, anchor.change]
    )


def text_of_parts(tx: Transaction, whole: Node) -> str:
    """That of the symbols in a file or class, whose own body has a line for each."""
    if "end_line" not in whole.props or whole.props["end_line"] - whole.props["first_line"] > _MOST_LINES:
        return ""
    inside, bodies = {whole.id}, []
    for node in sorted(
        read_from(tx, whole.source), key=lambda node: (node.props.get("first_line", 0), len(node.title))
    ):
        if node.parent in inside:
            inside.add(node.id)
            bodies.append(node.body)
    return "\n".join(bodies)


def _diff(tx: Transaction, edge: Edge, target: Node) -> str:
    from difflib import unified_diff

    kept = [old for old in tx.nodes.revisions(target.id) if old.digest == edge.props["digest"] and old.body]
    if not kept:
        return ""
    texts = [[kept[-1].body, kept[-1].props.get(PARTS, "")], [target.body, text_of_parts(tx, target)]]
    # The line that stands for a part says how long that is, which its own lines show better.
    then, now = (re.sub(r"(⋯.*) \(\d+ lines?\)", r"\1", "\n".join(filter(None, text))).splitlines() for text in texts)
    changed = list(unified_diff(then, now, n=2, lineterm=""))[3:] if max(len(then), len(now)) <= _MOST_LINES else []
    lines = ["…" if line.startswith("@@") else line[:_LONGEST_LINE] for line in changed[:_MOST_DIFFERENT]]
    return "\n".join(lines + ["…"] * (len(changed) > _MOST_DIFFERENT))
