"""Keeps what has been forgotten from being read in again."""

from collections.abc import Collection

from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.model.nodes import LIVING, Node
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry

FORGOTTEN = "forgotten"
"""The records that keep a forgotten node from being read in again."""
_ALIKE = "alike"
"""The value of such a record for a node that is only left out while it has what was forgotten."""


def forgotten_keys(node: Node) -> list[str]:
    """What bars a node from being read in: its id, its parent's, and its content in a file of any name."""
    keys = [node.id, node.parent] if node.parent else [node.id]
    if node.origin == "extracted":
        keys.append(digest_of(node.title, node.digest) if node.parent else node.digest)
    return keys


def unforgotten(tx: Transaction, entries: Collection[Entry]) -> list[Entry]:
    """Each part must follow its whole. A copy that was in the graph before its like was forgotten stays."""
    records = tx.records.get(FORGOTTEN, {key for entry in entries for key in forgotten_keys(entry.node)})
    if not records:
        return list(entries)
    nodes = [entry.node for entry in entries]
    again = {node.id for node in nodes if node.id in records and records[node.id].value == _ALIKE}
    barred, alike = records.keys() - again, dict[str, str]()
    held = set(tx.nodes.ids(Filter(ids=tuple(node.id for node in nodes), lifecycles=LIVING)))
    for node in nodes:
        if node.id not in barred and node.id not in held and not barred.isdisjoint(forgotten_keys(node)):
            barred.add(node.id)
            alike |= {node.id: _ALIKE} if node.origin == "extracted" else {}  # for the sake of its own parts
    tx.records.delete(FORGOTTEN, again - barred)
    tx.records.put(FORGOTTEN, alike)
    return [entry for entry in entries if entry.node.id not in barred]
