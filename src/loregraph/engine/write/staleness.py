"""Lists the knowledge whose subject has changed, and takes someone's word that it still holds."""

from dataclasses import replace

from loregraph.engine.core import Engine
from loregraph.engine.ingest.refreshing import catch_up
from loregraph.engine.worktrees.registry import is_own
from loregraph.engine.write.anchors import anchor_named, anchors_of, as_anchors
from loregraph.engine.write.links import end_by_rules, state_by_rules
from loregraph.engine.write.refs import resolve
from loregraph.engine.write.rules import rules_of
from loregraph.engine.write.storage import SHAKEN, expect
from loregraph.model.errors import InvalidInput
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node, Ref
from loregraph.model.results import Anchor, Anchored
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction

_OUTDATED = ("changed", "gone")


def stale(engine: Engine, where: Filter) -> list[Anchored]:
    """What was said in a conversation cannot be corrected, so it is listed only when its kind is asked for."""
    with engine.store.read() as tx:
        edges = tx.edges.having(["about"], "stated")
        outdated = {id for id, found in as_anchors(tx, edges).items() if any(a.state in _OUTDATED for a in found)}
        nodes = tx.nodes.get(ids := tx.nodes.ids(replace(where, ids=tuple(outdated), without_kinds=())))
        listed = dict.fromkeys(id for id in ids if where.kinds or is_written(engine.schema, nodes[id]))
        anchors = as_anchors(tx, [edge for edge in edges if edge.from_id in listed], diffs=True)
    return [Anchored(nodes[id], [anchor for anchor in anchors[id] if anchor.state in _OUTDATED]) for id in listed]


def is_written(schema: Schema, node: Node) -> bool:
    """Whether someone wrote it to be kept, unlike a turn and what is made from turns."""
    return node.position is None and not schema.kinds[node.kind].secondary


def confirm(engine: Engine, ref: Ref, expected_revision: int | None) -> list[Anchor]:
    with engine.store.read() as tx:
        edges = tx.edges.of([resolve(tx, ref).id], "out", relations=["about"], origin="stated")
    catch_up(engine, [edge.to_id for edge in edges])
    with engine.store.write() as tx:
        expect(node := resolve(tx, ref), expected_revision)
        anchors = anchors_of(tx, [node.id])[node.id]
        if not anchors:
            raise InvalidInput(f"{node.id} is about nothing, so there is nothing to confirm")
        gone = {anchor.target.id for anchor in anchors if anchor.state == "gone"}
        for anchor in anchors:
            if anchor.state != "gone":
                state_by_rules(engine, tx, node, "about", anchor.target, confirming=True)
        edges = tx.edges.of([node.id], "out", relations=["about"], origin="stated")
        end_by_rules(engine, tx, node, [edge for edge in edges if edge.to_id in gone])
        anchor_named(tx, node, [e.props["named"] for e in edges if e.to_id in gone and "named" in e.props])
        return [*anchors_of(tx, [node.id])[node.id], *(anchor for anchor in anchors if anchor.state == "gone")]


def report_outdated(engine: Engine, tx: Transaction) -> list[str]:
    """Tells each node's rules of what an ingest has done to its anchors. It runs once renames are known.

    Returns the ids of those that `stale` lists.
    """
    if not (shaken := tx.records.all(SHAKEN)):
        return []
    anchors = as_anchors(tx, tx.edges.of(shaken, "in", relations=["about"], origin="stated"))
    outdated = [id for id, found in anchors.items() if any(anchor.state in _OUTDATED for anchor in found)]
    nodes = tx.nodes.get(outdated).values()
    for node in nodes:  # work in progress in a linked worktree is no news for the whole team
        sources = [anchor.target.source for anchor in anchors[node.id] if anchor.state in _OUTDATED]
        if not all(source and is_own(engine, tx, source.root) for source in sources):
            for rules in rules_of(engine, node):
                rules.outdated(tx, node)
    tx.records.delete(SHAKEN, shaken)
    return sorted(node.id for node in nodes if node.lifecycle == "active" and is_written(engine.schema, node))
