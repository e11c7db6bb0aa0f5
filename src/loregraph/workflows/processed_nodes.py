"""What a model has been given already, so that a run goes on where the last one ended and repeats nothing undone."""

from collections.abc import Mapping
from typing import Any, Literal

from loregraph.engine.core import Engine
from loregraph.engine.lookups import stored_value
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction

Purpose = Literal["review", "sweep", "improve", "criticise", "enrich"]
"""Of a node, a review notes how often it was seen, a sweep its revision, and enriching its digest."""


def seen(tx: Transaction, purpose: Purpose) -> dict[str, Any]:
    return {id: record.value for id, record in tx.records.all(f"seen to {purpose}").items()}


def note(engine: Engine, purpose: Purpose, values: Mapping[str, object]) -> None:
    with engine.store.write() as tx:
        tx.records.put(f"seen to {purpose}", values)


def note_review(engine: Engine, node: Node) -> None:
    with engine.store.write() as tx:
        tx.records.put("seen to review", {node.id: stored_value(tx, "seen to review", node.id, 0) + 1})
