"""Stores nodes with their revisions, links and anchors. It masks nothing and asks no rules: areas use the `Writer`."""

from collections.abc import Collection, Mapping, Sequence

from loregraph.engine.core import Engine
from loregraph.engine.lookups import parts_of
from loregraph.engine.write.anchors import PARTS, anchor_edges, anchor_named, text_of_parts
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.engine.write.entries import symbols_in
from loregraph.engine.write.revisions import differs, edited_fields
from loregraph.engine.write.wikilinks import relink, set_inferred
from loregraph.model.errors import Denied, quoted
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM
from loregraph.model.nodes import INGESTED, LIVING, Lifecycle, Node
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry

SHAKEN = "shaken"
"""The records of the anchored nodes that have changed, until the ingest has settled."""


def save(tx: Transaction, entries: Sequence[Entry], before: Mapping[str, Node]) -> list[Entry]:
    """Stores the entries, with `before` the present state of those that exist. Returns those whose effects are due."""
    edits = [(old, entry.node) for entry in entries if (old := before.get(entry.node.id))]
    for old, new in edits:
        _allow(old, new)
    names = _changing_names(tx, entries, before)
    versioned = {entry.node.id for entry in entries if entry.versioned or entry.node.origin == "stated"}
    anchored = _note_shaken(tx, edits)
    _keep_revisions(tx, edits, versioned, anchored)
    tx.nodes.put(entries)
    if recast := [new.id for old, new in edits if _cast(old) != _cast(new)]:
        tx.edges.put(tx.edges.of(recast))  # for the log: a mirror makes such a node anew, and so its edges too
    present = {id for id, old in before.items() if old.lifecycle != "gone"}
    parts = [e.node for e in entries if e.node.id not in present or before[e.node.id].parent != e.node.parent]
    set_inferred(tx, [n.id for n in parts if n.id in present], "part_of", {(n.id, n.parent) for n in parts if n.parent})
    for old, new in edits:
        if old.lifecycle != new.lifecycle and "gone" not in (old.lifecycle, new.lifecycle):  # its parts go with it
            tx.nodes.set_lifecycle(parts_of(tx, [new.id], _following(old, new)), new.lifecycle)
    relink(tx, {entry.node.id for entry in entries if entry.references or entry.node.id in before}, names)
    _mention(tx, entries, [old.id for old, _ in edits])
    adopted = _adopt(tx, edits)
    for entry in entries:
        if entry.references or entry.node.id in before:
            _anchor(tx, entry.node, before.get(entry.node.id))
    return [entry for entry in entries if entry.node.id in adopted or _is_effect_due(entry, before.get(entry.node.id))]


def _is_effect_due(entry: Entry, old: Node | None) -> bool:
    return old is None or any(old.props.get(name) != entry.node.props.get(name) for name in entry.effect_props)


def _adopt(tx: Transaction, edits: Sequence[tuple[Node, Node]]) -> set[str]:
    """Returns the ids of the ingested nodes that are the person's now, and that no ingested one supersedes any more."""
    ids = {new.id for old, new in edits if INGESTED in old.props and INGESTED not in new.props}
    if ids:
        edges = [edge for edge in tx.edges.of(ids, "in", relations=["supersedes"]) if edge.author == SYSTEM]
        starts = tx.nodes.get([edge.from_id for edge in edges])
        tx.edges.delete([edge for edge in edges if INGESTED in starts[edge.from_id].props])
    return ids


def _following(old: Node, new: Node) -> tuple[Lifecycle, ...]:
    """The lifecycles of the parts that go with their whole. One that was hidden by itself stays hidden."""
    return LIVING if old.lifecycle == "cold" else tuple(lifecycle for lifecycle in LIVING if lifecycle != "cold")


def _cast(node: Node) -> tuple[str, bool]:
    return node.kind, node.lifecycle == "gone"


def _note_shaken(tx: Transaction, edits: Sequence[tuple[Node, Node]]) -> set[str]:
    """Returns the ids of the nodes whose old text an anchor was made to, and which is kept to show the difference."""
    shaken = {
        old.id: old
        for old, new in edits
        if old.origin == "extracted" and (old.digest != new.digest or new.lifecycle == "gone")
    }
    anchors = anchor_edges(tx, shaken, "in")
    if anchors:
        tx.records.put(SHAKEN, {edge.to_id: None for edge in anchors})
    return {edge.to_id for edge in anchors if edge.props["digest"] == shaken[edge.to_id].digest}


def _keep_revisions(
    tx: Transaction, edits: Sequence[tuple[Node, Node]], versioned: set[str], anchored: set[str]
) -> None:
    """A text that a file has had before, as on a return to a branch, is kept once."""
    revisions = []
    for old, new in edits:
        if old.id in versioned:
            reread = old.origin == "extracted" and old.updated_by == new.updated_by == SYSTEM
            if old.revision == new.revision:
                continue
            if not reread or all(differs(kept, old) for kept in tx.nodes.revisions(old.id)):
                revisions.append(old)
        elif old.id in anchored and old.body:
            digests = {kept.digest for kept in tx.nodes.revisions(old.id) if kept.body}
            if old.digest not in digests:
                revisions.append(with_parts(tx, old))
    tx.nodes.keep_revisions(revisions)


def with_parts(tx: Transaction, node: Node) -> Node:
    return replace(node, props={**node.props, PARTS: text}) if (text := text_of_parts(tx, node)) else node


def _anchor(tx: Transaction, node: Node, old: Node | None) -> None:
    named, before = symbols_in(node), symbols_in(old) if old else []
    if named != before:
        sweep(tx, anchor_named(tx, node, [name for name in named if name not in before], set(before) - set(named)))


def _mention(tx: Transaction, entries: Sequence[Entry], edited: Sequence[str]) -> None:
    """Joins the nodes to what they name, which exists for as long as something names it."""
    named = {other.node.id: (other, entry.node.updated_at) for entry in entries[::-1] for other in entry.mentions}
    barred = tx.records.get(FORGOTTEN, named) if named else {}
    known = {*barred, *(tx.nodes.ids(Filter(ids=tuple(named), lifecycles=None)) if named else ())}
    if new := [named[id] for id in named if id not in known]:
        tx.nodes.put([other._replace(node=replace(other.node, created_at=at, updated_at=at)) for other, at in new])
    wanted = {
        (entry.node.id, other.node.id) for entry in entries for other in entry.mentions if other.node.id not in barred
    }
    sweep(tx, set_inferred(tx, edited, "mentions", wanted))


def _allow(old: Node, new: Node) -> None:
    if old.origin == "stated" or new.updated_by == SYSTEM:
        return
    if old.lifecycle == "gone" or edited_fields(old, new) - {"lifecycle", "permanent", "status"}:
        what = "that" if "ref" in old.props else "that file"
        cause = f"is read from {quoted(old.source)}; edit {what}" if old.source else "is inferred; edit its cause"
        raise Denied(f"this {old.kind} {cause} instead")


def _changing_names(tx: Transaction, entries: Sequence[Entry], before: Mapping[str, Node]) -> set[str]:
    """The names that a link may now resolve differently."""
    held = tx.nodes.names([entry.node.id for entry in entries if entry.node.id in before])
    names: set[str] = set()
    for entry in entries:
        old, had = before.get(entry.node.id), held.get(entry.node.id, set())
        turns = old and "gone" in (old.lifecycle, entry.node.lifecycle)
        names |= had.union(entry.names) if turns else had.symmetric_difference(entry.names)
    return names


def delete(tx: Transaction, ids: Collection[str]) -> None:
    """Removes the nodes outright, and what only they held in place."""
    names = set[str]().union(*tx.nodes.names(ids).values())
    neighbours = {end for edge in tx.edges.of(ids) for end in (edge.from_id, edge.to_id)}
    tx.nodes.delete(ids)
    sweep(tx, neighbours)
    relink(tx, (), names)


def delete_records(engine: Engine, tx: Transaction, ids: Collection[str]) -> None:
    """Removes the records that areas keep for these nodes."""
    for namespace in (namespace for area in engine.manifests for namespace in area.node_records) if ids else ():
        tx.records.delete(namespace, ids)


def sweep(tx: Transaction, ids: Collection[str]) -> None:
    """Deletes those of the nodes that were there for others' sake: tombstones, and inferred nodes without an edge."""
    if not ids:
        return
    tombstones = tx.nodes.get(tx.nodes.ids(Filter(ids=tuple(ids), lifecycles=("gone",))))
    inferred = tx.nodes.ids(Filter(ids=tuple(ids), origin="inferred", lifecycles=None))
    loose = {id for id in inferred if not tx.edges.of([id], limit=1)}
    if unwanted := loose | (tombstones.keys() - spoken_of(tx, tombstones.values())):
        tx.nodes.delete(unwanted)


def spoken_of(tx: Transaction, nodes: Collection[Node]) -> set[str]:
    """The ids of the extracted nodes that have a stated edge, lifecycle, status or mark."""
    ids = {node.id for node in nodes}
    linked = {end for edge in tx.edges.of(ids, origin="stated") for end in (edge.from_id, edge.to_id)}
    marked = {node.id for node in nodes if node.permanent or (node.status and node.revision > 1)}
    return (linked & ids) | marked | {node.id for node in nodes if stated_lifecycle(node) != "active"}


def stated_lifecycle(node: Node) -> Lifecycle:
    """A tombstone keeps in its props the lifecycle that it will have again."""
    lifecycle: Lifecycle = node.props["lifecycle"] if node.lifecycle == "gone" else node.lifecycle
    return lifecycle
