"""Puts away what was only ever of passing interest: episodes, traces and logs."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from loregraph.areas.upkeep.scoring import score, scores_now
from loregraph.engine.core import Engine
from loregraph.engine.importance import idle, importance_of
from loregraph.engine.manifest import Orders, Outcome
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import now
from loregraph.model.batches import batches
from loregraph.model.filters import Filter
from loregraph.model.nodes import Lifecycle, Node
from loregraph.store.protocol import Transaction

_FADED = 0.05
_LOGS_KEPT = timedelta(days=30)
_DAY = timedelta(days=1)
_BATCH = 500


def old_logs(engine: Engine, orders: Orders) -> Outcome:
    with engine.store.read() as tx:
        ids, protected = _old_logs(tx, orders), tx.nodes.ids(Filter(kinds=("log",), permanent=True))
    return Outcome(_put_away(engine, ids, orders), len(protected))


def _old_logs(tx: Transaction, orders: Orders) -> list[str]:
    """One of a failure stays until it fades."""
    logs = Filter(kinds=("log",), origin="stated", without_statuses=("failed",), lifecycles=_lifecycles(orders))
    return idle(tx, logs, now() - _LOGS_KEPT)


def faded(engine: Engine, orders: Orders) -> Outcome:
    """Counts as protected the permanent ones of those kinds, and the conversations.

    A deletion lowers other scores. So it goes on until none falls below the mark, or a second run would delete more.
    """
    kinds = tuple(kind.name for kind in engine.schema.kinds.values() if kind.fades)
    where = Filter(kinds=kinds, origin="stated", without_statuses=("running",), lifecycles=_lifecycles(orders))
    with engine.store.read() as tx:
        logs = set(_old_logs(tx, orders) if orders.dry_run else ())  # which the job before would have taken
        idling = tx.nodes.get(set(idle(tx, where, now() - _DAY)) - logs).values()
        waiting, going = {node.id: node for node in idling if not _lasts(engine, node)}, list[str]()
        while waiting:
            gone = [*logs, *going, *_parts(engine, tx, going)] if orders.delete else []
            scores = scores_now(engine, tx, gone) if orders.delete or orders.dry_run else None
            low = [id for id, value in importance_of(tx, waiting.values(), scores).items() if value < _FADED]
            going += [waiting.pop(id).id for id in low]
            if not low or not orders.delete:
                break
        protected = [*tx.nodes.ids(Filter(kinds=kinds, permanent=True)), *tx.nodes.ids(Filter(kinds=("conversation",)))]
    if (done := _put_away(engine, going, orders)) and orders.delete and not orders.dry_run:
        score(engine, orders)
    return Outcome(done, len(protected))


def _lasts(engine: Engine, node: Node) -> bool:
    return any(name == node.status or node.props.get(name) for name in engine.schema.kinds[node.kind].lasting)


def _lifecycles(orders: Orders) -> tuple[Lifecycle, ...]:
    return ("active", "archived") if orders.delete else ("active",)


def _put_away(engine: Engine, ids: Sequence[str], orders: Orders) -> int:
    """But for those that someone has touched meanwhile."""
    if orders.dry_run:
        return len(ids)
    done = 0
    for batch in batches(ids, _BATCH):
        orders.go_on()
        with engine.store.write() as tx:
            wholes = idle(tx, Filter(tuple(batch), lifecycles=_lifecycles(orders)), now() - _DAY)
            going = [*wholes, *_parts(engine, tx, wholes)]
            if orders.delete:
                Writer(engine).delete(tx, going)
            else:
                Writer(engine).set_lifecycle(tx, going, "archived")
        done += len(wholes)
    return done


def _parts(engine: Engine, tx: Transaction, ids: Collection[str]) -> list[str]:
    """An episode's steps, calls and outcome. Its critiques, and what was made from it, are knowledge and stay."""
    relations = [
        r.name for r in engine.schema.relations.values() if r.forgotten_with_target and r.name != "derived_from"
    ]
    minor = tuple(kind.name for kind in engine.schema.kinds.values() if kind.secondary)
    starts = tuple(edge.from_id for edge in tx.edges.of(ids, "in", relations=relations))
    return tx.nodes.ids(Filter(starts, minor, permanent=False, origin="stated", lifecycles=("active", "archived")))
