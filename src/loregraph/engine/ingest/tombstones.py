"""Keeps what was stated about an extracted node while its source is away, and hands it on after a rename."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from posixpath import basename

from loregraph.engine.entries import entry_for
from loregraph.engine.writing import SYSTEM, delete, save, spoken_of, stated_lifecycle
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Node, random_id
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry

_TELLING = 150  # characters, past which two pieces of code are not alike by chance


def drop(tx: Transaction, nodes: Collection[Node], since: datetime) -> None:
    """Removes nodes that their source no longer holds. One that is spoken of stays, without its text."""
    if not nodes:
        return
    before = {node.id: node for node in nodes}
    kept = spoken_of(tx, nodes)
    names = tx.nodes.names(kept)
    save(tx, [Entry(_tombstone(before[id], since), names=list(names.get(id, ()))) for id in kept], before)
    tx.edges.delete(tx.edges.of(kept, origin="inferred"))
    delete(tx, before.keys() - kept)


def inheriting(node: Node, old: Node) -> Node:
    return replace(
        node,
        lifecycle=stated_lifecycle(old),
        permanent=old.permanent,
        status=old.status if old.origin == "extracted" else node.status,
    )


def pass_on(tx: Transaction, schema: Schema, since: datetime) -> None:
    """Gives what was stated about each tombstone to the node that has its content now. The ingest began at `since`."""
    gone = tx.nodes.get(tx.nodes.ids(Filter(origin="extracted", lifecycles=("gone",)))).values()
    alike = Filter(origin="extracted", digests=tuple({old.digest for old in gone}), lifecycles=LIVING)
    twins: dict[str, list[Node]] = {}
    for node in tx.nodes.get(tx.nodes.ids(alike)).values() if gone else ():
        twins.setdefault(node.digest, []).append(node)
    for old in gone:
        if new := _successor(tx, old, twins.get(old.digest, []), since):
            if (heir := inheriting(new, old)) != new and (new.lifecycle, new.permanent) == ("active", False):
                save(tx, [entry_for(schema, heir)], {new.id: new})
            _hand_over(tx, old, new)
            twins[old.digest].remove(new)


def _tombstone(node: Node, since: datetime) -> Node:
    props = {name: node.props[name] for name in ("root", "path", "qualname", "ref") if name in node.props}
    props["lifecycle"] = node.lifecycle
    return replace(node, body="", props=props, lifecycle="gone", updated_at=since, updated_by=SYSTEM)


def _successor(tx: Transaction, old: Node, twins: list[Node], since: datetime) -> Node | None:
    """The one likeliest twin. A copy that was made before the original went counts if it kept the name."""
    stated = [edge.valid_from for edge in tx.edges.of([old.id], origin="stated") if edge.valid_from] if twins else []
    likely = {
        new.id: likeness
        for new in twins
        if (new.parent is None) == (old.parent is None)
        and new.created_at >= min([old.updated_at, *(stated if new.title == old.title else ())])
        and any(likeness := _likeness(old, new, at_once=old.updated_at >= since))
    }
    best = [new for new in twins if new.id in likely and likely[new.id] == max(likely.values())]
    return best[0] if len(best) == 1 else None


def _likeness(old: Node, new: Node, *, at_once: bool) -> tuple[bool, ...]:
    """The reasons to take one for the other, the weightiest first. Short symbols are often alike by chance."""
    if not new.parent:
        return (bool(old.source and new.source and basename(old.source.path) == basename(new.source.path)), True)
    here = at_once and old.source == new.source
    same_name = old.title.rpartition(".")[2] == new.title.rpartition(".")[2]
    return old.title == new.title, here and same_name, here and old.parent == new.parent, len(new.body) > _TELLING


def _hand_over(tx: Transaction, old: Node, new: Node) -> None:
    held = {(edge.from_id, edge.relation, edge.to_id) for edge in tx.edges.of([new.id], origin="stated")}
    moved = []
    for edge in tx.edges.of([old.id], origin="stated"):
        start, end = (new.id if id == old.id else id for id in (edge.from_id, edge.to_id))
        props = dict(edge.props)
        if edge.relation == "about" and end == new.id and props.setdefault("moved_from", old.id) == new.id:
            del props["moved_from"]  # it is back where it was
        if start != end and (start, edge.relation, end) not in held:
            moved.append(replace(edge, id=random_id(), from_id=start, to_id=end, props=props))
    tx.edges.put(moved)
    delete(tx, [old.id])
