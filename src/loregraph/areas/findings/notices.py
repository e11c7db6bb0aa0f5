"""Each agent's queue of pointers to the findings that have news for it. They hold no text, and name no writer."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from loregraph.areas.findings import identity, tags
from loregraph.areas.findings.results import Inbox, News, Notice, Reason
from loregraph.engine.caller import ANONYMOUS
from loregraph.engine.core import Engine
from loregraph.engine.lookups import stored_value
from loregraph.model import checks, limits
from loregraph.model.errors import Unavailable
from loregraph.model.filters import Filter
from loregraph.model.ids import SYSTEM, digest_of, random_id
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction

_INBOXES = "notices"
_MOST = 100
_SECONDS_KEPT = 7 * 86_400
_SHOWN = 3


class _Pointer(NamedTuple):
    id: str
    revision: str
    reason: Reason
    at: float


class _Queue(NamedTuple):
    pointers: list[_Pointer]
    """The newest first, and one for a finding."""
    muted: bool = False
    gap: str | None = None

    def bounded(self) -> "_Queue":
        """The gap's token follows from what was lost, so that a read need not write it down."""
        since = time.time() - _SECONDS_KEPT
        kept = [pointer for pointer in self.pointers if pointer.at > since][:_MOST]
        gap = self.gap
        for lost in reversed([pointer for pointer in self.pointers if pointer not in kept]):
            gap = digest_of(gap or "", lost.revision)
        return _Queue(kept, self.muted, gap)


def send(tx: Transaction, node: Node, reason: Reason, actor: str | None) -> None:
    """To its author and to those whom its tags address, but not to who caused it."""
    agents = {(node.author or ANONYMOUS).casefold(), *tags.addressed(node.tags)}
    agents -= {ANONYMOUS, SYSTEM, (actor or SYSTEM).casefold()}
    for agent in sorted(agents):
        queue = _stored(tx, agent)
        others = [pointer for pointer in queue.pointers if pointer.id != node.id]
        pointers = [_Pointer(node.id, random_id(), reason, time.time()), *others]
        tx.records.put(_INBOXES, {agent: queue._replace(pointers=pointers).bounded()})


def news(engine: Engine) -> News | None:
    """What comes with an answer."""
    if not engine.caller.proved:
        return None
    try:
        waiting = inbox(engine)
    except Unavailable:  # the call itself has succeeded, and a notice stays until it is acknowledged
        return None
    if waiting.muted or not (waiting.notices or waiting.gap):
        return None
    return News(waiting.notices[:_SHOWN], len(waiting.notices[_SHOWN:]), waiting.gap)


def inbox(engine: Engine) -> Inbox:
    identity.require_proof(engine, "an inbox of notices")
    with engine.store.read() as tx:
        return _inbox(tx, _stored(tx, engine.caller.credited.casefold()).bounded())


def change(engine: Engine, revisions: Sequence[str] = (), gap: str | None = None, muted: bool | None = None) -> Inbox:
    """A revision or a token that is not the present one changes nothing."""
    identity.require_proof(engine, "an inbox of notices")
    seen, agent = checks.names("revisions", revisions), engine.caller.credited.casefold()
    gap = None if gap is None else checks.text("gap", gap, limits.NAME_CHARACTERS)
    with engine.store.write() as tx:
        queue = _stored(tx, agent).bounded()
        queue = _Queue(
            [pointer for pointer in queue.pointers if pointer.revision not in seen],
            queue.muted if muted is None else bool(muted),
            None if gap == queue.gap else queue.gap,
        )
        tx.records.put(_INBOXES, {agent: queue})
        return _inbox(tx, queue)


def _stored(tx: Transaction, agent: str) -> _Queue:
    pointers, muted, gap = stored_value(tx, _INBOXES, agent, _Queue([]))
    return _Queue([_Pointer(*pointer) for pointer in pointers], muted, gap)


def _inbox(tx: Transaction, queue: _Queue) -> Inbox:
    """Without what has been forgotten."""
    ids = tuple(pointer.id for pointer in queue.pointers)
    there = set(tx.nodes.ids(Filter(ids=ids, lifecycles=None))) if ids else set()
    return Inbox(
        tuple(Notice(*pointer[:3]) for pointer in queue.pointers if pointer.id in there), queue.muted, queue.gap
    )
