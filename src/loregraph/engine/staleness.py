"""Lists the knowledge whose subject has changed, and takes someone's word that it still holds."""

from dataclasses import replace

from loregraph.engine.anchors import anchors_of, as_anchors
from loregraph.engine.core import Engine
from loregraph.engine.links import state
from loregraph.engine.refs import resolve
from loregraph.engine.writing import sweep
from loregraph.language.dates import now
from loregraph.model.errors import InvalidInput
from loregraph.model.filters import Filter
from loregraph.model.nodes import Ref
from loregraph.model.results import Anchor, Anchored


def stale(engine: Engine, where: Filter) -> list[Anchored]:
    """What was said in a conversation cannot be corrected, so it is listed only when its kind is asked for."""
    with engine.store.read() as tx:
        anchors = {
            id: outdated
            for id, found in as_anchors(tx, tx.edges.having(["about"], "stated")).items()
            if (outdated := [anchor for anchor in found if anchor.state in ("changed", "gone")])
        }
        nodes = tx.nodes.get(ids := tx.nodes.ids(replace(where, ids=tuple(anchors), without_kinds=())))
    return [Anchored(nodes[id], anchors[id]) for id in ids if where.kinds or nodes[id].position is None]


def confirm(engine: Engine, ref: Ref) -> list[Anchor]:
    with engine.store.write() as tx:
        node = resolve(tx, ref)
        anchors = anchors_of(tx, [node.id])[node.id]
        if not anchors:
            raise InvalidInput(f"{node.id} is about nothing, so there is nothing to confirm")
        gone = {anchor.target.id for anchor in anchors if anchor.state == "gone"}
        for anchor in (anchor for anchor in anchors if anchor.state != "gone"):
            state(tx, engine.settings.author, node, "about", anchor.target, confirming=True)
        edges = tx.edges.of([node.id], "out", relations=["about"], origin="stated")
        tx.edges.put([replace(edge, valid_to=now()) for edge in edges if edge.to_id in gone])
        sweep(tx, gone)
        return anchors_of(tx, [node.id])[node.id]
