"""Repeats in another view what was stated about a file or symbol, which may differ there, have moved or be missing."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from loregraph.engine.write.entries import entry_for
from loregraph.engine.write.storage import save, sweep, with_parts
from loregraph.engine.write.tombstones import tombstone_of
from loregraph.language.dates import now
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import LIVING, Edge, Lifecycle, Node
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry

_MARKS = ("lifecycle", "permanent", "status")
_OF_A_MOVE = ("moved_from", "was")


def spread_marks(here: Transaction, there: Transaction, schema: Schema, edits: Sequence[tuple[Node, Node]]) -> None:
    """Repeats the changes to the fields that anyone may set on an extracted node."""
    for old, new in edits:
        marks = {name: getattr(new, name) for name in _MARKS if getattr(new, name) != getattr(old, name)}
        if not marks or "gone" in (old.lifecycle, new.lifecycle):
            continue
        twin = there.nodes.get([new.id]).get(new.id)
        if twin is None or twin.lifecycle == "gone":
            _hold_places(here, there, [new.id])
        else:
            marked = replace(twin, **marks, revision=twin.revision + 1, updated_at=new.updated_at)
            save(there, [entry_for(schema, marked)], {twin.id: twin})


def spread_lifecycle(there: Transaction, ids: Collection[str], lifecycle: Lifecycle) -> None:
    there.nodes.set_lifecycle(there.nodes.ids(Filter(ids=tuple(ids), lifecycles=LIVING)), lifecycle)


def spread_edges(here: Transaction, there: Transaction, schema: Schema, edges: Sequence[Edge]) -> None:
    stated = _as_there(there, [edge for edge in edges if edge.origin == "stated"])
    holding = [edge for edge in stated if not edge.valid_to]
    _hold_places(here, there, _ends_of(holding) - set(there.nodes.get(_ends_of(holding))))
    inferred = [edge for edge in edges if edge.origin != "stated"]
    living = set(there.nodes.ids(Filter(ids=tuple(_ends_of(inferred)), lifecycles=LIVING)))
    there.edges.put([*stated, *(edge for edge in inferred if edge.from_id in living and edge.to_id in living)])
    for anchor in (edge for edge in holding if edge.relation == "about"):
        _keep_anchored_text(here, there, schema, anchor)
    sweep(there, _ends_of([edge for edge in stated if edge.valid_to]))


def _as_there(there: Transaction, edges: Sequence[Edge]) -> list[Edge]:
    """What to write for stated edges. A rename may have moved one there, and then its successor stays there too."""
    relations = {edge.relation for edge in edges}
    present = there.edges.of(_ends_of(edges), relations=relations, origin="stated") if edges else []
    by_id, twins = {edge.id: edge for edge in present}, {_ends(edge): edge for edge in present}
    twins |= {_ends(edge): by_id[edge.id] for edge in edges if edge.id in by_id}
    written: dict[str, Edge] = {}
    for edge in edges:
        twin = twins.get(_ends(edge))
        if twin and (edge.valid_to or twin.id != edge.id):
            written.setdefault(twin.id, replace(twin, valid_to=edge.valid_to or edge.valid_from or now()))
        if edge.valid_to:
            continue
        if twin and (twin.id == edge.id or _ends(twin) != _ends(edge)):
            props = _without_move(edge.props) | {name: twin.props[name] for name in _OF_A_MOVE if name in twin.props}
            edge = replace(edge, from_id=twin.from_id, to_id=twin.to_id, props=props)
        written[edge.id] = edge
    return list(written.values())


def _hold_places(here: Transaction, there: Transaction, ids: Collection[str]) -> None:
    """Gives the other view a tombstone for each of these nodes, which comes to life when a merge brings its file."""
    names, moment = here.nodes.names(ids), now()
    nodes = [node if node.lifecycle == "gone" else tombstone_of(node, moment) for node in here.nodes.get(ids).values()]
    there.nodes.put([Entry(node, names=list(names.get(node.id, ()))) for node in nodes])


def _keep_anchored_text(here: Transaction, there: Transaction, schema: Schema, anchor: Edge) -> None:
    """Where the target differs, the text that the anchor was made to is needed to show how."""
    digest = anchor.props.get("digest")
    ours, theirs = (tx.nodes.get([anchor.to_id]).get(anchor.to_id) for tx in (here, there))
    if not (ours and theirs) or ours.digest != digest or theirs.digest == digest or theirs.lifecycle == "gone":
        return
    if schema.kinds[theirs.kind].versioned or any(kept.digest == digest for kept in there.nodes.revisions(theirs.id)):
        return
    there.nodes.keep_revisions([replace(with_parts(here, ours), revision=theirs.revision)])
    there.nodes.put([entry_for(schema, replace(theirs, revision=theirs.revision + 1))])


def _without_move(props: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in props.items() if name not in _OF_A_MOVE}


def _ends(edge: Edge) -> tuple[str, str, str]:
    return edge.from_id, edge.relation, edge.to_id


def _ends_of(edges: Collection[Edge]) -> set[str]:
    return {end for edge in edges for end in (edge.from_id, edge.to_id)}
