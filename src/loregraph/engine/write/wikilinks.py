"""Turns the names that a text links to into edges.

Links are stored by name and resolved in the transaction that changes either end, so a link may come
before its target, and the edges never depend on the order in which files were read.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile
from operator import eq

from loregraph.engine.symbols import is_symbol_key
from loregraph.engine.write.entries import path_keys
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Edge, Node
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label

_INFERRED = Edge("", "", "", "", "inferred")


def inferred_edge(from_id: str, relation: str, to_id: str) -> Edge:
    return replace(_INFERRED, id=digest_of(from_id, relation, to_id), from_id=from_id, relation=relation, to_id=to_id)


def relink(tx: Transaction, ids: Collection[str], names: Collection[str]) -> None:
    """Resolves again the links of these nodes, and of every node that links to one of the names."""
    affected = tx.nodes.referrers([name for name in names if not is_symbol_key(name)]).union(ids)
    if not affected:
        return
    references = tx.nodes.references(affected)
    named = tx.nodes.named({key for keys in references.values() for key in keys if not is_symbol_key(key)})
    wanted = {
        (origin.id, target.id)
        for origin, keys in references.items()
        for key in keys
        if (target := _choose(origin, key, named.get(key, ()))) and target.id != origin.id
    }
    set_inferred(tx, affected, "links_to", wanted)


def targets_of(tx: Transaction, node: Node, keys: Mapping[str, str]) -> dict[str, str]:
    """The ids that a node's links lead to, in place of their keys."""
    origin, named = Label.of(node), tx.nodes.named(set(keys.values()))
    return {name: target.id for name, key in keys.items() if (target := _choose(origin, key, named.get(key, ())))}


def set_inferred(tx: Transaction, ids: Collection[str], relation: str, wanted: set[tuple[str, str]]) -> set[str]:
    """Makes the wanted edges, and ends the nodes' others of that relation. Returns the targets that lost one."""
    edges = tx.edges.of(ids, "out", relations=[relation], origin="inferred") if ids else []
    present = {(edge.from_id, edge.to_id): edge for edge in edges}
    if stale := [edge for ends, edge in present.items() if ends not in wanted]:
        tx.edges.delete(stale)
    if fresh := sorted(wanted - present.keys()):
        tx.edges.put([inferred_edge(start, relation, end) for start, end in fresh])
    return {edge.to_id for edge in stale}


def _choose(origin: Label, key: str, candidates: Sequence[Label]) -> Label | None:
    """Prefers the same root, then a file's name to a title, then the nearest folder, then the oldest note."""
    here = [origin.source.root, *origin.source.path.split("/")[:-1]] if origin.source else []

    def distance(label: Label) -> tuple[object, ...]:
        if label.source is None:
            return (bool(here), False)
        there = [label.source.root, *label.source.path.split("/")]
        shared = sum(takewhile(bool, map(eq, here, there[:-1])))
        return (not shared, key not in path_keys(label.source.path), -shared, len(there), there)

    targets = [label for label in candidates if label.lifecycle != "gone" and label.origin != "inferred"]
    return min(targets, key=distance, default=None)
