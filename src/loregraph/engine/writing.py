"""The one write path. Every node is stored by `save` and taken away by `delete` or `drop`."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from loregraph.engine.wikilinks import inferred_edge, relink
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry

FORGOTTEN = "forgotten"
"""The records that keep a forgotten node from being read in again. A key is the node's id."""

_CONTENT = (
    "kind",
    "title",
    "body",
    "tags",
    "aliases",
    "props",
    "status",
    "lifecycle",
    "author",
    "occurred_at",
    "permanent",
)


def differs(node: Node, other: Node) -> bool:
    """Whether going from one to the other is an edit. Where a node was read from, and when, is no part of it."""
    return any(getattr(node, field) != getattr(other, field) for field in _CONTENT)


def save(tx: Transaction, entries: Sequence[Entry], before: Mapping[str, Node]) -> None:
    """Stores the entries, with `before` the present state of those that exist."""
    nodes = [entry.node for entry in entries]
    edited = {node.id: before[node.id] for node in nodes if node.id in before}
    names = tx.nodes.names(edited).union(*(entry.names for entry in entries))
    tx.nodes.keep_revisions(
        [
            old
            for node in nodes
            if (old := edited.get(node.id)) and old.origin == "stated" and old.revision != node.revision
        ]
    )
    tx.nodes.put(entries)
    tx.edges.put(
        [inferred_edge(node.id, "part_of", node.parent) for node in nodes if node.parent and node.id not in edited]
    )
    relink(tx, {entry.node.id for entry in entries if entry.references}.union(edited), names)


def delete(tx: Transaction, ids: Collection[str]) -> None:
    """Removes the nodes outright, and the tombstones that only they held in place."""
    names = tx.nodes.names(ids)
    neighbours = {end for edge in tx.edges.of(ids, origin="stated") for end in (edge.from_id, edge.to_id)}
    tx.nodes.delete(ids)
    sweep(tx, neighbours)
    relink(tx, (), names)


def drop(tx: Transaction, ids: Collection[str]) -> None:
    """Removes extracted nodes that their source no longer holds. One with a stated edge stays as a tombstone."""
    if not ids:
        return
    held = _held(tx, ids)
    kept = tx.nodes.get(held)
    save(
        tx,
        [
            Entry(replace(node, body="", lifecycle="gone"), names=list(tx.nodes.names([id])))
            for id, node in kept.items()
        ],
        kept,
    )
    delete(tx, set(ids) - held)


def sweep(tx: Transaction, ids: Collection[str]) -> None:
    """Deletes those of the nodes that are tombstones with no stated edge left."""
    tombstones = set(tx.nodes.ids(Filter(ids=tuple(ids), lifecycles=("gone",)))) if ids else set()
    if tombstones:
        tx.nodes.delete(tombstones - _held(tx, tombstones))


def _held(tx: Transaction, ids: Collection[str]) -> set[str]:
    return {end for edge in tx.edges.of(ids, origin="stated") for end in (edge.from_id, edge.to_id)} & set(ids)
