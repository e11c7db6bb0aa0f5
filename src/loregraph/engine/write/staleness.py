"""Lists the knowledge whose subject has changed, and tells its rules."""

from collections.abc import Sequence

from loregraph.engine.core import Engine
from loregraph.engine.worktrees.registry import is_own
from loregraph.engine.write.anchors import anchor_edges, as_anchors
from loregraph.engine.write.storage import SHAKEN
from loregraph.engine.write.writer import rules_of
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import Edge, Node
from loregraph.model.results import Anchor, Anchored
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction


def stale(engine: Engine, where: Filter) -> list[Anchored]:
    """A part of a sequence, such as a turn, cannot be corrected, so it is listed only when its kind is asked for."""
    with engine.store.read() as tx:
        edges = tx.edges.having(["about"], "stated")
        outdated = _outdated(tx, edges)
        nodes = tx.nodes.get(ids := tx.nodes.ids(replace(where, ids=tuple(outdated), without_kinds=())))
        listed = dict.fromkeys(id for id in ids if where.kinds or is_written(engine.schema, nodes[id]))
        anchors = _outdated(tx, [edge for edge in edges if edge.from_id in listed], diffs=True)
    return [Anchored(nodes[id], anchors[id]) for id in listed]


def is_written(schema: Schema, node: Node) -> bool:
    """Whether someone wrote it to be kept, unlike a turn and what is made from turns."""
    return node.position is None and not schema.kinds[node.kind].secondary


def report_outdated(engine: Engine, tx: Transaction) -> list[str]:
    """Tells each node's rules of what an ingest has done to its anchors. It runs once renames are known.

    Returns the ids of those that `stale` lists.
    """
    if not (shaken := tx.records.all(SHAKEN)):
        return []
    anchors = _outdated(tx, anchor_edges(tx, shaken, "in"))
    nodes = tx.nodes.get(anchors).values()
    for node in nodes:  # work in progress in a linked worktree is no news for the whole team
        sources = [anchor.target.source for anchor in anchors[node.id]]
        if not all(source and is_own(engine, tx, source.root) for source in sources):
            for rules in rules_of(engine, node):
                rules.outdated(tx, node)
    tx.records.delete(SHAKEN, shaken)
    return sorted(node.id for node in nodes if node.lifecycle == "active" and is_written(engine.schema, node))


def _outdated(tx: Transaction, edges: Sequence[Edge], *, diffs: bool = False) -> dict[str, list[Anchor]]:
    """Returns the anchors whose targets have changed or gone, by the id of the knowledge that has any."""
    found = as_anchors(tx, edges, diffs=diffs)
    outdated = {id: [one for one in anchors if one.state in ("changed", "gone")] for id, anchors in found.items()}
    return {id: anchors for id, anchors in outdated.items() if anchors}
