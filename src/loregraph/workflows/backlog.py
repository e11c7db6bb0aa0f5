"""What waits for a model. A server looks here often, so none of it loads one."""

import time
from collections.abc import Collection
from datetime import timedelta
from typing import Any

from loregraph.engine.core import Engine
from loregraph.engine.relocation import first_inode
from loregraph.language.dates import now
from loregraph.model.filters import Filter
from loregraph.model.ids import random_id
from loregraph.model.nodes import Node
from loregraph.store.layout import after_move
from loregraph.store.protocol import Transaction
from loregraph.workflows import CHATS, QUEUE
from loregraph.workflows.policy import Policy, protection, stored_policy
from loregraph.workflows.processed_nodes import seen
from loregraph.workflows.quotations import quoting

FORGETTING = "last forgetting"
"""The key among the chats that tells a turn under way not to be kept."""
KEPT = timedelta(days=7)
_REVIEWABLE = Filter(kinds=("skill", "concept"), origin="stated")


def place_of(engine: Engine) -> int:
    """Tells a file from a copy of it, such as came with a cloned repository, whose queue must not be run."""
    return first_inode(after_move(engine.path)) if engine.path else 0


def due(engine: Engine, *, at_once: bool = False) -> list[dict[str, Any]]:
    """The oldest first. Under the queue's lease, one that is running was left by a process that died."""
    with engine.store.read() as tx:
        jobs = [record.value for record in tx.records.all(QUEUE).values()]
    waiting = (
        job for job in jobs if job["status"] in ("queued", "running") and (at_once or job["retry_at"] <= time.time())
    )
    return sorted((job for job in waiting if job["place"] == place_of(engine)), key=lambda job: job["queued_at"])


def has_work(engine: Engine) -> bool:
    return bool(engine.settings.language_model and due(engine))


def reviewable(tx: Transaction, policy: Policy) -> list[Node]:
    return [node for node in tx.nodes.get(tx.nodes.ids(_REVIEWABLE)).values() if not protection(policy, node)]


def is_review_due(engine: Engine) -> bool:
    if not (engine.settings.language_model and (least := int(engine.settings.review_after))):
        return False
    with engine.store.read() as tx:
        new = set(tx.nodes.ids(_REVIEWABLE)) - seen(tx, "review").keys()
        policy, nodes = stored_policy(tx), tx.nodes.get(new if len(new) >= least else ()).values()
    return sum(not protection(policy, node) for node in nodes) >= least


def forget_texts(engine: Engine, tx: Transaction, nodes: Collection[Node], *, asked: bool) -> None:
    """Any chat or finished job may have reworded what is forgotten. Unasked, only those go that quote it."""
    chats = {key: record.value for key, record in tx.records.all(CHATS).items() if key != FORGETTING}
    jobs = {id: record.value for id, record in tx.records.all(QUEUE).items()}
    finished = {id: job for id, job in jobs.items() if job["status"] in ("done", "failed")}
    if not asked:
        chats, finished = quoting(chats, nodes), quoting(finished, nodes)
    tx.records.delete(CHATS, chats)
    tx.records.put(CHATS, {FORGETTING: random_id()})
    tx.records.put(QUEUE, {id: job | {"result": None, "arguments": {}} for id, job in finished.items()}, now() + KEPT)
