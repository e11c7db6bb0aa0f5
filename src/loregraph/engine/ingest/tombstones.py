"""Keeps what was stated about an extracted node while its source is away, and hands it on after a rename."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from loregraph.engine.writing import SYSTEM, delete, save, spoken_of, stated_lifecycle
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node, random_id
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry


def drop(tx: Transaction, ids: Collection[str]) -> None:
    """Removes nodes that their source no longer holds. One that is spoken of stays, without its text."""
    if not ids:
        return
    nodes = tx.nodes.get(ids)
    kept = spoken_of(tx, nodes.values())
    names = tx.nodes.names(kept)
    save(tx, [Entry(_tombstone(nodes[id]), names=list(names.get(id, ()))) for id in kept], nodes)
    delete(tx, nodes.keys() - kept)


def _tombstone(node: Node) -> Node:
    props = {name: node.props[name] for name in ("root", "path") if name in node.props}
    return replace(node, body="", props=props | {"lifecycle": node.lifecycle}, lifecycle="gone", updated_by=SYSTEM)


def predecessors(tx: Transaction, new: Sequence[Node]) -> dict[str, Node]:
    """For each new extracted node, the tombstone that had its kind and body, if there is one."""
    digests = tuple(node.digest for node in new if node.origin == "extracted")
    ids = tx.nodes.ids(Filter(origin="extracted", digests=digests, lifecycles=("gone",))) if digests else []
    waiting = {(old.kind, old.digest): old for old in tx.nodes.get(ids).values()}
    return {node.id: old for node in new if (old := waiting.pop((node.kind, node.digest), None))}


def inheriting(node: Node, old: Node) -> Node:
    return replace(node, lifecycle=stated_lifecycle(old), permanent=old.permanent)


def hand_over(tx: Transaction, old: Node, new_id: str) -> None:
    """Moves a tombstone's stated edges to its successor, and deletes it."""
    moved = []
    for edge in tx.edges.of([old.id], origin="stated"):
        start, end = (new_id if id == old.id else id for id in (edge.from_id, edge.to_id))
        props = {**edge.props, "moved": True} if edge.relation == "about" and end == new_id else edge.props
        moved.append(replace(edge, id=random_id(), from_id=start, to_id=end, props=props))
    tx.edges.put(moved)
    delete(tx, [old.id])
