"""Lists the knowledge whose subject has changed, and takes someone's word that it still holds."""

from dataclasses import replace

from loregraph.engine.anchors import anchors_of, as_anchors
from loregraph.engine.core import Engine
from loregraph.engine.links import state_by_rules
from loregraph.engine.refs import resolve
from loregraph.engine.rules import rules_of
from loregraph.engine.writing import SHAKEN, expect, sweep
from loregraph.language.dates import now
from loregraph.model.errors import InvalidInput
from loregraph.model.filters import Filter
from loregraph.model.nodes import Ref
from loregraph.model.results import Anchor, Anchored
from loregraph.store.protocol import Transaction

_OUTDATED = ("changed", "gone")


def stale(engine: Engine, where: Filter) -> list[Anchored]:
    """What was said in a conversation cannot be corrected, so it is listed only when its kind is asked for."""
    with engine.store.read() as tx:
        anchors = {
            id: outdated
            for id, found in as_anchors(tx, tx.edges.having(["about"], "stated")).items()
            if (outdated := [anchor for anchor in found if anchor.state in _OUTDATED])
        }
        nodes = tx.nodes.get(ids := tx.nodes.ids(replace(where, ids=tuple(anchors), without_kinds=())))
    return [Anchored(nodes[id], anchors[id]) for id in ids if where.kinds or nodes[id].position is None]


def confirm(engine: Engine, ref: Ref, expected_revision: int | None) -> list[Anchor]:
    with engine.store.write() as tx:
        expect(node := resolve(tx, ref), expected_revision)
        anchors = anchors_of(tx, [node.id])[node.id]
        if not anchors:
            raise InvalidInput(f"{node.id} is about nothing, so there is nothing to confirm")
        gone = {anchor.target.id for anchor in anchors if anchor.state == "gone"}
        for anchor in anchors:
            if anchor.state != "gone":
                state_by_rules(engine, tx, node, "about", anchor.target, confirming=True)
                continue
            for rules in rules_of(engine, node):
                rules.linking(engine, tx, node, "about", anchor.target, False)
        edges = tx.edges.of([node.id], "out", relations=["about"], origin="stated")
        tx.edges.put([replace(edge, valid_to=now()) for edge in edges if edge.to_id in gone])
        sweep(tx, gone)
        return anchors_of(tx, [node.id])[node.id]


def report_outdated(engine: Engine, tx: Transaction) -> None:
    """Tells each node's rules of what an ingest has done to its anchors. It runs once renames are known."""
    if not (shaken := tx.records.all(SHAKEN)):
        return
    anchors = as_anchors(tx, tx.edges.of(shaken, "in", relations=["about"], origin="stated"))
    outdated = [id for id, found in anchors.items() if any(anchor.state in _OUTDATED for anchor in found)]
    for node in tx.nodes.get(outdated).values():
        for rules in rules_of(engine, node):
            rules.outdated(tx, node)
    tx.records.delete(SHAKEN, shaken)
