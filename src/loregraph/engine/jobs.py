"""Work that servers do in the background.

A job's schedule and lease are a record in the graph. So they outlast a restart, one server at a time runs the job,
and another takes it over when that one dies.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from typing import Any, NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.manifest import Job, hook
from loregraph.model.errors import Denied, LoregraphError, Unavailable
from loregraph.model.nodes import random_id
from loregraph.model.results import JobState
from loregraph.store.protocol import Transaction

LEASE_SECONDS = 30.0
_JOBS = "jobs"
_SECONDS_BETWEEN_LOOKS = 2.0
_FIRST_RETRY, _LATEST_RETRY = 15.0, 900.0
_OWN = (
    Job("embed", f"{__name__}:embed", every=0, needed=f"{__name__}:lacks_vectors"),
    Job("uses", f"{__name__}:save_uses", every=60, needed=f"{__name__}:has_uses"),
)


class _Standing(NamedTuple):
    """Times are Unix time."""

    due: float = 0.0
    holder: str = ""
    leased_until: float = 0.0
    finished_at: float | None = None
    failures: int = 0
    outcome: str = ""


class _Interrupted(Exception):
    """The server is stopping, or has lost the lease."""


def embed(engine: Engine, go_on: Callable[[], None]) -> str:
    return f"embedded {engine.embed(lambda _: go_on()):,} passages"


def lacks_vectors(engine: Engine) -> bool:
    return engine.embedding.enabled and engine.embedding.pending() > 0


def save_uses(engine: Engine, go_on: Callable[[], None]) -> str:
    return f"noted the use of {engine.uses.save():,} nodes"


def has_uses(engine: Engine) -> bool:
    return bool(engine.uses.news())


def states(engine: Engine) -> list[JobState]:
    with engine.store.read() as tx:
        standings = {job.name: _standing(tx, job) for job in _jobs(engine)}
    return [
        JobState(name, state.leased_until > time.time(), _time(state.finished_at), state.failures, state.outcome)
        for name, state in standings.items()
    ]


class Runner:
    """Runs the jobs that are due, one at a time, on a thread that ends with `stop`."""

    def __init__(self, engine: Engine, warn: Callable[[str], object]) -> None:
        self._engine = engine.for_model()
        self._warn = warn
        self._id = random_id()
        self._woken, self._stopping = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._loop, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        """Looks for work now, as after a write."""
        self._woken.set()

    def stop(self, seconds: float) -> None:
        """Waits that long for a running job to reach a point at which it can be left to another server."""
        self._stopping.set()
        self._woken.set()
        self._thread.join(seconds)

    def _loop(self) -> None:
        while not self._stopping.is_set():
            self._woken.clear()
            for job in _jobs(self._engine):
                with suppress(Denied, Unavailable):  # the graph is busy or closed; the lease runs out by itself
                    if not self._stopping.is_set() and self._claim(job):
                        self._run(job)
            self._woken.wait(_SECONDS_BETWEEN_LOOKS)

    def _claim(self, job: Job) -> bool:
        """It looks before it takes the lock, so that an idle server writes nothing."""
        with self._engine.store.read() as tx:
            seen = _standing(tx, job)
        if max(seen.due, seen.leased_until) > time.time() or (job.needed and not hook(job.needed)(self._engine)):
            return False
        with self._engine.store.write() as tx:
            if won := _standing(tx, job) == seen:
                _put(tx, job, seen._replace(holder=self._id, leased_until=time.time() + LEASE_SECONDS))
        return won

    def _run(self, job: Job) -> None:
        try:
            with self._renewing(job) as go_on:
                outcome, failed = hook(job.function)(self._engine, go_on), False
        except _Interrupted:
            self._change(job, lambda _: {"leased_until": 0.0})
            return
        except Exception as error:  # noqa: BLE001 (it is reported, and must not end the other jobs)
            outcome, failed = str(error) if isinstance(error, LoregraphError) else repr(error), True
            self._warn(f"the job {job.name} failed, and will be tried again: {outcome}")

        def finished(state: _Standing) -> dict[str, Any]:
            failures, moment = (state.failures + 1) * failed, time.time()
            wait = min(_FIRST_RETRY * 2 ** min(state.failures, 10), _LATEST_RETRY) if failed else job.every
            return _Standing(moment + wait, "", 0.0, moment, failures, outcome)._asdict()

        self._change(job, finished)

    @contextmanager
    def _renewing(self, job: Job) -> Iterator[Callable[[], None]]:
        """Keeps the lease, and gives the function that the job calls between its steps."""
        ended, lost = threading.Event(), threading.Event()

        def renew() -> None:
            while not ended.wait(LEASE_SECONDS / 3):
                with suppress(Unavailable):
                    if not self._change(job, lambda _: {"leased_until": time.time() + LEASE_SECONDS}):
                        lost.set()

        def go_on() -> None:
            if lost.is_set() or self._stopping.is_set():
                raise _Interrupted

        (renewal := threading.Thread(target=renew, daemon=True)).start()
        try:
            yield go_on
        finally:
            ended.set()
            renewal.join()

    def _change(self, job: Job, fields: Callable[[_Standing], dict[str, Any]]) -> bool:
        """Only while the job is this runner's."""
        with self._engine.store.write() as tx:
            if ours := (state := _standing(tx, job)).holder == self._id:
                _put(tx, job, state._replace(**fields(state)))
        return ours


def _jobs(engine: Engine) -> list[Job]:
    return [*_OWN, *(job for area in engine.manifests for job in area.jobs)]


def _standing(tx: Transaction, job: Job) -> _Standing:
    return next((_Standing(**record.value) for record in tx.records.get(_JOBS, [job.name]).values()), _Standing())


def _put(tx: Transaction, job: Job, standing: _Standing) -> None:
    tx.records.put(_JOBS, {job.name: standing._asdict()})


def _time(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
