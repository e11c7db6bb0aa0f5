"""Runs the chores of every area."""

import time
from collections.abc import Callable, Sequence
from datetime import timedelta

from loregraph.areas.upkeep.results import Done, Report
from loregraph.engine.core import Engine
from loregraph.engine.manifest import Chore, Orders, Outcome
from loregraph.language.dates import now
from loregraph.model import checks
from loregraph.model.errors import LoregraphError
from loregraph.model.filters import Filter
from loregraph.system.garbage_collection import seldom_collecting

_MOST_NOTES = 20


@seldom_collecting()
def run(engine: Engine, names: Sequence[str], orders: Orders) -> Report:
    """One that fails is reported, and the others go on."""
    chores = sorted((chore for area in engine.manifests for chore in area.chores), key=lambda chore: chore.stage)
    chosen = {checks.one_of("a job", name, [chore.name for chore in chores]) for name in names}
    engine.current_schema(at_once=True)
    engine.uses.save()
    return Report(
        orders.dry_run, [_do(engine, chore, orders) for chore in chores if chore.name in chosen or not chosen]
    )


def _do(engine: Engine, chore: Chore, orders: Orders) -> Done:
    orders.go_on()
    start, error = time.perf_counter(), None
    try:
        outcome = chore.run(engine, orders)
    except (LoregraphError, OSError, MemoryError) as failure:
        outcome, error = Outcome(), str(failure) or repr(failure)
    notes = list(outcome.notes)
    if len(notes) > _MOST_NOTES:
        notes = [*notes[:_MOST_NOTES], f"and {len(notes) - _MOST_NOTES:,} more"]
    seconds = round(time.perf_counter() - start, 3)
    return Done(chore.name, outcome.changed, chore.unit, outcome.protected, notes, error, seconds)


def vectors(engine: Engine, orders: Orders) -> Outcome:
    if not engine.embedding.enabled:
        return Outcome()
    return Outcome(engine.embedding.due() if orders.dry_run else engine.embed(lambda _: orders.go_on()))


def is_wanted(engine: Engine) -> bool:
    """Not in a graph's first day."""
    with engine.store.read() as tx:
        first = tx.nodes.page(Filter(lifecycles=None), 0, 1).values()
    return engine.settings.upkeep == "on" and any(node.created_at < now() - timedelta(days=1) for node in first)


def as_job(engine: Engine, go_on: Callable[[], None]) -> str:
    jobs = run(engine, (), Orders(dry_run=False, delete=False, go_on=go_on)).jobs
    said = [
        f"{job.name} failed: {job.error}" if job.error else f"{job.changed:,} {job.unit}"
        for job in jobs
        if job.error or job.changed
    ]
    if notes := sum(len(job.notes) for job in jobs):
        said.append(f'{notes} notes, which "loregraph upkeep run --dry-run" lists')
    return "; ".join(said) or "nothing to do"
