"""Work that servers do in the background.

A job's schedule and lease are records in the graph. So they outlast a restart, one server at a time runs the job,
and another takes it over when that one dies.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from typing import TYPE_CHECKING, NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.jobs.leases import is_held, leased
from loregraph.engine.manifest import Job
from loregraph.model.errors import Conflict, Denied, LoregraphError, Unavailable
from loregraph.model.lazy import lazy
from loregraph.model.results import JobState, Progress
from loregraph.store.protocol import Transaction

if TYPE_CHECKING:
    import loregraph.engine.ingest.worktree_cleanup

JOBS = "jobs"
EMBED = "embed"
_SECONDS_BETWEEN_LOOKS = 2.0
_FIRST_RETRY, _LATEST_RETRY = 15.0, 900.0


class _Standing(NamedTuple):
    """Times are Unix time."""

    due: float = 0.0
    finished_at: float | None = None
    failures: int = 0
    outcome: str = ""


class _Interrupted(Exception):
    """The server is stopping."""


def embed(engine: Engine, go_on: Callable[[], None]) -> str:
    return f"embedded {engine.embed(lambda _: go_on()):,} passages"


def lacks_vectors(engine: Engine) -> bool:
    return engine.embedding.enabled and engine.embedding.due() > 0


def embed_in_turn(engine: Engine, report: Report, patience: float) -> int:
    """Makes the vectors that are due while it holds the job's lease, so that no other process makes them too.

    Raises `Conflict` if another holds the lease for over `patience` seconds.
    """
    made = 0
    if lacks_vectors(engine):
        with leased(engine, EMBED, patience, lambda: report(Progress("waiting", 0, 0))) as lease:
            while lacks_vectors(engine) and (more := engine.embed(lease.guarding(report))):  # an ingest may add more
                made += more
    return made


def save_uses(engine: Engine, go_on: Callable[[], None]) -> str:
    return f"noted the use of {engine.uses.save():,} nodes"


def has_uses(engine: Engine) -> bool:
    return bool(engine.uses.news())


def states(engine: Engine) -> list[JobState]:
    with engine.store.read() as tx:
        found = [(job.name, is_held(tx, job.name), _standing(tx, job)) for job in _jobs(engine)]
    return [JobState(name, held, _time(last.finished_at), last.failures, last.outcome) for name, held, last in found]


class Runner:
    """Runs the jobs that are due, on a thread for each lane, until `stop`."""

    def __init__(self, engine: Engine, warn: Callable[[str], object]) -> None:
        self._engine = engine.seen_from(None).for_model()
        self._warn = warn
        self._stopping, self._woken = threading.Event(), {job.lane: threading.Event() for job in _jobs(engine)}
        self._threads = [threading.Thread(target=self._loop, args=(lane,), daemon=True) for lane in self._woken]

    def start(self) -> None:
        self._engine.embedding.follow_up = self.wake
        for thread in self._threads:
            thread.start()

    def wake(self) -> None:
        """Looks for work now, as after a write."""
        for woken in self._woken.values():
            woken.set()

    def stop(self, seconds: float) -> None:
        """Waits that long for running jobs to reach a point at which they can be left to another server."""
        self._engine.embedding.follow_up = None
        self._stopping.set()
        self.wake()
        deadline = time.monotonic() + seconds
        for thread in self._threads:
            thread.join(max(0.0, deadline - time.monotonic()))

    def _loop(self, lane: str) -> None:
        while not self._stopping.is_set():
            self._woken[lane].clear()
            for job in (job for job in _jobs(self._engine) if job.lane == lane):
                with suppress(Conflict, Denied, Unavailable, _Interrupted):  # it is taken, or the graph is busy
                    self._try(job)
            self._woken[lane].wait(_SECONDS_BETWEEN_LOOKS)

    def _try(self, job: Job) -> None:
        """It looks before it takes the lock, so that an idle server writes nothing."""
        with self._engine.store.read() as tx:
            seen, held = _standing(tx, job), is_held(tx, job.name)
        if held or seen.due > time.time() or self._stopping.is_set():
            return
        if not job.needed or job.needed(self._engine):
            with leased(self._engine, job.name) as check:
                with self._engine.store.read() as tx:
                    still_due = _standing(tx, job) == seen
                if still_due:
                    self._run(job, seen, check)

    def _run(self, job: Job, last: _Standing, check: Callable[[], None]) -> None:
        def go_on() -> None:
            check()
            if self._stopping.is_set():
                raise _Interrupted

        try:
            outcome, failed = job.run(self._engine, go_on), False
        except Exception as error:  # noqa: BLE001 (it is reported, and must not end the other jobs)
            go_on()
            outcome, failed = str(error) if isinstance(error, LoregraphError) else repr(error), True
            self._warn(f"the job {job.name} failed, and will be tried again: {outcome}")
        moment, wait = time.time(), retry_after(last.failures) if failed else job.every
        standing = _Standing(moment + wait, moment, (last.failures + 1) * failed, outcome)
        with self._engine.store.write() as tx:
            tx.records.put(JOBS, {job.name: standing._asdict()})


def retry_after(earlier_failures: int) -> float:
    """In seconds."""
    return min(_FIRST_RETRY * 2.0 ** min(earlier_failures, 10), _LATEST_RETRY)


def _jobs(engine: Engine) -> list[Job]:
    own = (
        Job(EMBED, embed, every=0, needed=lacks_vectors),
        Job("uses", save_uses, every=60, needed=has_uses),
        Job(
            "worktrees",
            lazy(lambda: loregraph.engine.ingest.worktree_cleanup.clean_up),
            every=0,
            needed=lazy(lambda: loregraph.engine.ingest.worktree_cleanup.is_due),
        ),
    )
    return [*own, *(job for area in engine.manifests for job in area.jobs)]


def _standing(tx: Transaction, job: Job) -> _Standing:
    return next((_Standing(**record.value) for record in tx.records.get(JOBS, [job.name]).values()), _Standing())


def _time(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
