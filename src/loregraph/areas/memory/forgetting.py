"""What else must happen when turns are forgotten."""

from collections.abc import Callable, Collection, Mapping

from loregraph.areas.memory import UNLEARNING, compaction, traits
from loregraph.engine.core import Engine
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction


def forget_traces(engine: Engine, tx: Transaction, nodes: Collection[Node]) -> Callable[[], list[str]]:
    compaction.uncover(tx, [node.id for node in nodes if node.kind == "summary"])
    tx.records.put(UNLEARNING, {node.id: node.date.timestamp() for node in nodes if node.kind == "turn"})
    return list


def unlearn(engine: Engine, ids: Mapping[str, list[str]]) -> list[str]:
    with engine.store.read() as tx:
        times = {id: record.value for id, record in tx.records.get(UNLEARNING, ids.get("turn", [])).items()}
    if not times:
        return []
    unreached = traits.unlearn(engine, times)
    with engine.store.write() as tx:
        tx.records.delete(UNLEARNING, times)
    return unreached
