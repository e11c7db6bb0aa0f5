"""Which turns may go with their file, and what else must happen when turns are erased."""

from collections.abc import Collection, Mapping

from loregraph.areas.memory import CALLS, LIVE_PROMPTS, PRESUMED, UNLEARNING, compaction, traits
from loregraph.engine import hook_files
from loregraph.engine.core import Engine
from loregraph.engine.manifest import Belonging
from loregraph.model.nodes import INGESTED, Node
from loregraph.store.protocol import Transaction


def belonging(tx: Transaction, nodes: Collection[Node]) -> dict[str, Belonging]:
    """A conversation or turn is its file's if it is known to have been merely ingested."""
    said = [node for node in nodes if node.kind in ("conversation", "turn")]
    presumed = tx.records.get(PRESUMED, [node.id for node in said])
    found: dict[str, Belonging] = {}
    for node in said:
        history = [node, *tx.nodes.revisions(node.id)] if node.revision > 1 else [node]
        if node.id in presumed and INGESTED in node.props:
            found[node.id] = "unknown"
        elif all(INGESTED in state.props for state in history if state.lifecycle != "gone"):
            found[node.id] = "file"
        else:  # even if its file has reworded it since
            found[node.id] = "person"
    return found


def forget_traces(engine: Engine, tx: Transaction, nodes: Collection[Node], *, asked: bool) -> None:
    summaries = [node.id for node in nodes if node.kind == "summary" and "conversation" in node.props]
    compaction.uncover(engine, tx, summaries)
    for id in (node.id for node in nodes if node.kind == "conversation"):
        tx.records.delete(CALLS, tx.records.all(CALLS, f"{id} "))
        tx.records.delete(LIVE_PROMPTS, [id])
    if asked:  # a turn that goes with its file has taught nothing, though its twin in another project may have
        tx.records.put(UNLEARNING, {node.id: node.date.timestamp() for node in nodes if node.kind == "turn"})
        tx.records.delete(PRESUMED, [node.id for node in nodes])


def erase_outside(engine: Engine, ids: Mapping[str, list[str]]) -> list[str]:
    """Erases from the hooks' files and the profiles. Returns the places that could not be reached."""
    unreached = hook_files.erase(engine, set(ids["conversation"])) if "conversation" in ids else []
    with engine.store.read() as tx:
        times = {id: record.value for id, record in tx.records.get(UNLEARNING, ids.get("turn", [])).items()}
    if not times:
        return unreached
    unreached += traits.unlearn(engine, times)
    with engine.store.write() as tx:
        tx.records.delete(UNLEARNING, times)
    return unreached
