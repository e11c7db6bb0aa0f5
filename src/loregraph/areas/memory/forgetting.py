"""What else must happen when turns are forgotten."""

from collections.abc import Sequence

from loregraph.areas.memory import compaction, traits
from loregraph.engine.core import Engine
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction


def forget_traces(engine: Engine, tx: Transaction, nodes: Sequence[Node]) -> None:
    compaction.uncover(tx, [node.id for node in nodes if node.kind == "summary"])
    if turns := {node.id for node in nodes if node.kind == "turn"}:
        traits.unlearn(engine.settings, turns)
