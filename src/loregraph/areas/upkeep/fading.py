"""Puts away what was only ever of passing interest: episodes, traces and logs."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta

from loregraph.engine.core import Engine
from loregraph.engine.importance import importance_of
from loregraph.engine.manifest import Orders, Outcome
from loregraph.engine.writing import delete
from loregraph.language.dates import now
from loregraph.model.filters import Filter
from loregraph.model.nodes import Lifecycle
from loregraph.store.protocol import Transaction

_FADED = 0.05
_LOGS_KEPT = timedelta(days=30)
_BATCH = 500


def old_logs(engine: Engine, orders: Orders) -> Outcome:
    """One of a failure stays until it fades."""
    old = Filter(
        kinds=("log",),
        origin="stated",
        before=now() - _LOGS_KEPT,
        without_statuses=("failed",),
        lifecycles=_lifecycles(orders),
    )
    with engine.store.read() as tx:
        ids, protected = tx.nodes.ids(replace(old, permanent=False)), tx.nodes.ids(replace(old, permanent=True))
    return Outcome(_put_away(engine, ids, replace(old, permanent=False), orders), len(protected))


def faded(engine: Engine, orders: Orders) -> Outcome:
    """Counts as protected the permanent ones of those kinds, and the conversations."""
    kinds = tuple(kind.name for kind in engine.schema.kinds.values() if kind.fades)
    idle = Filter(
        kinds=kinds,
        origin="stated",
        permanent=False,
        unedited_since=now() - timedelta(days=1),
        lifecycles=_lifecycles(orders),
    )
    ids = []
    for page in engine.pages(idle):
        with engine.store.read() as tx:
            ids += [id for id, importance in importance_of(tx, page).items() if importance < _FADED]
    with engine.store.read() as tx:
        protected = len(tx.nodes.ids(Filter(kinds=kinds, permanent=True))) + len(
            tx.nodes.ids(Filter(kinds=("conversation",)))
        )
    return Outcome(_put_away(engine, ids, idle, orders), protected)


def _lifecycles(orders: Orders) -> tuple[Lifecycle, ...]:
    return ("active", "archived") if orders.delete else ("active",)


def _put_away(engine: Engine, ids: Sequence[str], still: Filter, orders: Orders) -> int:
    """Each must `still` pass, as someone may have edited it meanwhile."""
    if orders.dry_run:
        return len(ids)
    done = 0
    for start in range(0, len(ids), _BATCH):
        orders.go_on()
        with engine.store.write() as tx:
            wholes = tx.nodes.ids(replace(still, ids=tuple(ids[start : start + _BATCH])))
            going = [*wholes, *_parts(engine, tx, wholes)]
            delete(tx, going) if orders.delete else tx.nodes.set_lifecycle(going, "archived")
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
