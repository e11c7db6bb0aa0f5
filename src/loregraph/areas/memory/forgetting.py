"""What else must happen when turns are forgotten."""

from collections.abc import Callable, Collection

from loregraph.areas.memory import compaction, traits
from loregraph.engine.core import Engine
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction


def forget_traces(engine: Engine, tx: Transaction, nodes: Collection[Node]) -> Callable[[], list[str]]:
    compaction.uncover(tx, [node.id for node in nodes if node.kind == "summary"])
    turns = [node for node in nodes if node.kind == "turn"]
    return lambda: traits.unlearn(engine, turns) if turns else []
