"""Keeps what was stated about an extracted node while its source is away, and hands it on after a rename."""

from collections.abc import Collection
from datetime import datetime
from posixpath import basename

from loregraph.engine.symbols import symbol_key
from loregraph.engine.write.anchors import PARTS, anchor_edges, text_of_parts
from loregraph.engine.write.entries import entry_for
from loregraph.engine.write.refs import path_ref
from loregraph.engine.write.storage import delete, save, spoken_of, stated_lifecycle, sweep
from loregraph.language.names import name_key
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM
from loregraph.model.nodes import LIVING, Node
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry

_TELLING = 150  # characters, past which two pieces of code are not alike by chance
_MOSTLY = 0.6
_PLACE = ("root", "path", "ref", "line")


def drop(tx: Transaction, nodes: Collection[Node], since: datetime) -> None:
    """Removes nodes that their source no longer holds. One that is spoken of stays, without its text."""
    if not nodes:
        return
    before = {node.id: node for node in nodes}
    kept = spoken_of(tx, nodes)
    names = tx.nodes.names(kept)
    save(tx, [Entry(tombstone_of(before[id], since), names=list(names.get(id, ()))) for id in kept], before)
    inferred = tx.edges.of(kept, origin="inferred")
    tx.edges.delete(inferred)
    delete(tx, before.keys() - kept)
    sweep(tx, {end for edge in inferred for end in (edge.from_id, edge.to_id)} - kept)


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
        successor = _predecessor(tx, old) or _successor(tx, schema, old, twins.get(old.digest, []), since)
        if new := successor or _moved_and_edited(tx, schema, old, since):
            succeed(tx, schema, old, new)
            twins[old.digest] = [twin for twin in twins.get(old.digest, ()) if twin.id != new.id]


def succeed(tx: Transaction, schema: Schema, old: Node, new: Node, *, renamed: bool = True) -> None:
    """Gives a node all that was stated about a tombstone, and deletes that."""
    heir = inheriting(new, old) if (new.lifecycle, new.permanent) == ("active", False) else new
    carried = 0 if schema.kinds[new.kind].versioned else _carry_revisions(tx, old, new)
    if heir != new or carried:
        heir = replace(heir, revision=new.revision + carried + (heir.status != new.status))
        save(tx, [entry_for(schema, heir)], {new.id: new})
    hand_over(tx, old, new, renamed=renamed)


def tombstone_of(node: Node, since: datetime) -> Node:
    """It keeps the props that say where it was, and those that repeat its title."""
    props = {name: value for name, value in node.props.items() if name in _PLACE or value == node.title}
    props["lifecycle"] = node.lifecycle
    return replace(node, body="", props=props, lifecycle="gone", updated_at=since, updated_by=SYSTEM)


def _predecessor(tx: Transaction, old: Node) -> Node | None:
    """What its anchors were first made to, if that has come back in its place, as on a return to a branch."""
    ids = {edge.props.get("moved_from") for edge in tx.edges.of([old.id], "in", relations=["about"])}
    nodes = tx.nodes.get(list(filter(None, ids))).values()
    back = [node for node in nodes if node.lifecycle != "gone" and node.created_at >= old.updated_at]
    return back[0] if len(back) == 1 else None


def _successor(tx: Transaction, schema: Schema, old: Node, twins: list[Node], since: datetime) -> Node | None:
    """The one likeliest twin. A copy that was made before the original went counts if it kept the name."""
    stated = [edge.valid_from for edge in tx.edges.of([old.id], origin="stated") if edge.valid_from] if twins else []
    likely = {
        new.id: likeness
        for new in twins
        if (new.parent is None) == (old.parent is None)
        and new.created_at >= min([old.updated_at, *(stated if new.title == old.title else ())])
        and any(likeness := _likeness(schema, old, new, at_once=old.updated_at >= since))
    }
    best = [new for new in twins if new.id in likely and likely[new.id] == max(likely.values())]
    return best[0] if len(best) == 1 else None


def _moved_and_edited(tx: Transaction, schema: Schema, old: Node, since: datetime) -> Node | None:
    """The one new node with its name, if it is known by that or has most of the lines that an anchor was made to."""
    if old.updated_at < since or not old.source or "ref" in old.props:
        return None
    key = symbol_key(old.title) if old.parent else name_key(basename(old.source.path))
    named = [label.id for label in tx.nodes.named([key]).get(key, ()) if label.kind == old.kind]
    new = [node for node in tx.nodes.get(named).values() if node.created_at >= since and node.lifecycle != "gone"]
    new = [node for node in new if node.origin == "extracted" and (not old.parent or node.title == old.title)]
    if not new:
        return None
    kept = [earlier for earlier in tx.nodes.revisions(old.id) if earlier.lifecycle != "gone"]
    kept.sort(key=lambda earlier: earlier.digest == old.digest)  # its last text may have been kept long before
    lines = _lines(f"{kept[-1].body}\n{kept[-1].props.get(PARTS, '')}") if kept else set()
    alike = [
        node
        for node in new
        if schema.kinds[node.kind].known_by_name
        or len(lines & _lines(f"{node.body}\n{text_of_parts(tx, node)}")) > _MOSTLY * len(lines) > 1
    ]
    return alike[0] if len(alike) == 1 else None


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n") if any(map(str.isalnum, line))}


def _likeness(schema: Schema, old: Node, new: Node, *, at_once: bool) -> tuple[bool, ...]:
    """The reasons to take one for the other, the weightiest first. Short symbols are often alike by chance."""
    if not new.parent:
        return (bool(old.source and new.source and basename(old.source.path) == basename(new.source.path)), True)
    here = at_once and old.source == new.source
    same_name = old.title.rpartition(".")[2] == new.title.rpartition(".")[2]
    if schema.kinds[new.kind].known_by_name:  # a text such as 0 says nothing, and nor does a name such as SIZE
        in_place = here and old.props.get("line") == new.props["line"]
        return same_name and (at_once or "_" in new.title), in_place, len(new.props["signature"]) > _TELLING
    return old.title == new.title, here and same_name, here and old.parent == new.parent, len(new.body) > _TELLING


def _carry_revisions(tx: Transaction, old: Node, new: Node) -> int:
    """Keeps under the new node the other texts that anchors were made to, for their diffs. Returns how many."""
    anchors = anchor_edges(tx, [old.id], "in")
    wanted = {edge.props["digest"] for edge in anchors} - {new.digest}
    texts = {kept.digest: kept for kept in tx.nodes.revisions(old.id) if kept.digest in wanted and kept.body}
    tx.nodes.keep_revisions(
        [replace(kept, id=new.id, revision=n) for n, kept in enumerate(texts.values(), new.revision)]
    )
    return len(texts)


def hand_over(tx: Transaction, old: Node, new: Node, *, renamed: bool = True) -> None:
    held = {(edge.from_id, edge.relation, edge.to_id) for edge in tx.edges.of([new.id], origin="stated")}
    moved = []
    edges = tx.edges.of([old.id], origin="stated")
    for edge in edges:  # each keeps its id, by which it is known in the worktrees where it has not moved
        start, end = (new.id if id == old.id else id for id in (edge.from_id, edge.to_id))
        props = dict(edge.props)
        if renamed and edge.relation == "about" and end == new.id:
            props = {"moved_from": old.id, "was": path_ref(old)} | props
            if props["moved_from"] == new.id:  # it is back where it was
                del props["moved_from"], props["was"]
        if start != end and (start, edge.relation, end) not in held:
            moved.append(replace(edge, from_id=start, to_id=end, props=props))
    tx.edges.delete([edge for edge in edges if any(edge.id == heir.id for heir in moved)])
    tx.edges.put(moved)
    delete(tx, [old.id])
