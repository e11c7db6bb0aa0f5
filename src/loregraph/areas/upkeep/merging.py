"""Merges one node into another, and undoes that. The merged one is archived whole, with a note of what was moved."""

from collections.abc import Collection, Mapping
from typing import Any

from loregraph.engine.core import Engine
from loregraph.engine.write.refs import resolve
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import now
from loregraph.language.names import name_key
from loregraph.model.errors import InvalidInput, quoted
from loregraph.model.frozen import replace
from loregraph.model.ids import random_id
from loregraph.model.nodes import Edge, Node, Ref, without
from loregraph.store.protocol import Transaction

_MERGES = "merges"
"""The records of how to undo each merge, by the id of the node that was merged. They hold ids, and no text."""


def merge(engine: Engine, ref: Ref, into: Ref, body: str | None = None) -> Node:
    """`body` is a text for the two together."""
    kinds, writer = engine.current_schema().with_subkinds(["concept", "entity", "skill"]), Writer(engine)
    with engine.store.write() as tx:
        node, target = resolve(tx, ref), resolve(tx, into)
        if node.props.get("merged_into") == target.id and node.lifecycle == "archived":
            return target
        for one in (node, target):
            if one.kind not in kinds or one.origin != "stated" or one.lifecycle != "active":
                what = f"{one.lifecycle}, {one.origin} {one.kind}"
                raise InvalidInput(
                    f"only active, stated concepts, entities and skills merge, and {quoted(one.title)} is an {what}"
                )
        if node.id == target.id:
            raise InvalidInput(f"{node.id} cannot be merged into itself")
        if not any(
            a.kind in ("concept", *engine.schema.with_subkinds([b.kind])) for a, b in ((node, target), (target, node))
        ):
            raise InvalidInput(f"{quoted(node.title)} ({node.kind}) cannot be the {target.kind} {quoted(target.title)}")
        copies = _copy_edges(writer, tx, node, target)
        known = set(map(name_key, (target.title, *target.aliases)))
        new = [at for at, name in enumerate(_names(node)) if name_key(name) not in known]
        aliases = (*target.aliases, *(_names(node)[at] for at in new))
        permanent = target.permanent or node.permanent
        merged = writer.edit(target, replace(target, aliases=aliases, permanent=permanent, body=body or target.body))
        away = writer.edit(node, replace(node, lifecycle="archived", props={**node.props, "merged_into": target.id}))
        writer.save(tx, [merged, away])
        tx.records.put(_MERGES, {node.id: {"into": target.id, "edges": copies, "names": new}})
    engine.conclude(retracting=True)
    return merged.node


def _copy_edges(
    writer: Writer, tx: Transaction, node: Node, target: Node, only: Collection[object] | None = None
) -> list[str]:
    """Its own stay with it in the archive, out of reasoning and of searches."""
    held = {(edge.from_id, edge.relation, edge.to_id) for edge in tx.edges.of([target.id], origin="stated")}
    copies: list[Edge] = []
    for edge in tx.edges.of([node.id], origin="stated"):
        start, end = (target.id if id == node.id else id for id in (edge.from_id, edge.to_id))
        wanted = only is None or (edge.relation, *{start, end} - {target.id}) in only
        if wanted and edge.relation != "feedback_on" and start != end and (start, edge.relation, end) not in held:
            props = {"digest": target.digest} if edge.relation == "about" and end == target.id else edge.props
            copies.append(replace(edge, id=random_id(), from_id=start, to_id=end, props=props, valid_from=now()))
    writer.restate(tx, copies)
    return [edge.id for edge in copies]


def unmerge(engine: Engine, ref: Ref) -> Node:
    """What has been added to the other node since stays with it."""
    writer = Writer(engine)
    with engine.store.write() as tx:
        node, undo = _merged(tx, ref)
        if any("merged_into" in target.props for target in tx.nodes.get([undo["into"]]).values()):
            raise InvalidInput(f"it went into {undo['into']}, which was merged in turn; unmerge that first")
        drafts = [writer.edit(node, replace(node, lifecycle="active", props=without(node.props, "merged_into")))]
        for target in tx.nodes.get([undo["into"]]).values():
            lent = {name for at, name in enumerate(_names(node)) if at in undo["names"]}
            aliases = tuple(name for name in target.aliases if name not in lent)
            drafts.append(writer.edit(target, replace(target, aliases=aliases)))
        copies = [edge for edge in tx.edges.of([undo["into"]], origin="stated") if edge.id in undo["edges"]]
        writer.restate(tx, [replace(edge, valid_to=now()) for edge in copies])
        writer.save(tx, drafts)
        tx.records.delete(_MERGES, [node.id])
        _lend_again(
            writer, tx, undo["into"], {(edge.relation, *{edge.from_id, edge.to_id} - {undo["into"]}) for edge in copies}
        )
    engine.conclude(retracting=True)
    return drafts[0].node


def _lend_again(writer: Writer, tx: Transaction, into: str, ended: set[tuple[str, ...]]) -> None:
    """Another node in the same merge may have had such an edge too. Each is a relation and its far end."""
    others = {id: record.value for id, record in tx.records.all(_MERGES).items() if record.value["into"] == into}
    nodes = tx.nodes.get([into, *others])
    for id in others.keys() & nodes.keys() if into in nodes else ():
        copies = _copy_edges(writer, tx, nodes[id], nodes[into], ended)
        tx.records.put(_MERGES, {id: others[id] | {"edges": others[id]["edges"] + copies}})


def after_forget(engine: Engine, ids: Mapping[str, list[str]]) -> list[str]:
    with engine.store.read() as tx:
        merges = tx.records.get(_MERGES, [id for of_kind in ids.values() for id in of_kind])
    if merges:
        with engine.store.write() as tx:
            tx.records.delete(_MERGES, merges)
    return [f"the aliases and history of {merge.value['into']}, which it was merged into" for merge in merges.values()]


def _merged(tx: Transaction, ref: Ref) -> tuple[Node, Mapping[str, Any]]:
    """Its old name now finds the node that it went into."""
    found, records = resolve(tx, ref), tx.records.all(_MERGES)
    records = {id: records[id] for id, node in tx.nodes.get(records).items() if "merged_into" in node.props}
    inside = tx.nodes.get([id for id, record in records.items() if record.value["into"] == found.id]).values()
    named = [node for node in inside if isinstance(ref, str) and name_key(ref) in map(name_key, _names(node))]
    if found.id not in records and len(named) != 1:
        others = f"; into it went {', '.join(node.id for node in inside)}" * bool(inside)
        raise InvalidInput(f"{quoted(found.title)} was not merged into another{others}")
    node = named[0] if len(named) == 1 else found
    return node, records[node.id].value


def _names(node: Node) -> tuple[str, ...]:
    return (node.title, *node.aliases)
