"""Work that is asked for now and done later, by a server or by `work`. It outlasts a restart."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from loregraph.engine.caller import Caller
from loregraph.engine.core import Engine
from loregraph.engine.jobs.runner import retry_after
from loregraph.engine.lookups import stored_value
from loregraph.engine.write.entries import safe_props
from loregraph.graph import Graph
from loregraph.language.dates import now
from loregraph.language.models import Late, Spent, Unusable
from loregraph.model import checks, limits
from loregraph.model.errors import LoregraphError, NotFound, Unavailable, quoted
from loregraph.model.ids import random_id
from loregraph.model.plain import plain
from loregraph.model.results import Progress
from loregraph.workflows import QUEUE
from loregraph.workflows.backlog import KEPT, due, place_of
from loregraph.workflows.batches import undo
from loregraph.workflows.researching import research
from loregraph.workflows.results import Queued
from loregraph.workflows.runs import Run, required_model

_ATTEMPTS = 6
_ONCE = "dispatch"  # its tools may have had their effect
Job = dict[str, Any]


def add(engine: Engine, work: str, arguments: Mapping[str, Any]) -> Queued:
    required_model(engine)
    job = {
        "id": random_id(),
        "work": work,
        "arguments": safe_props(arguments),
        "state": {},
        "author": engine.caller.author,
        "remote": engine.caller.remote,
        "identified": engine.caller.identified,
        "status": "queued",
        "done": 0,
        "total": 0,
        "result": None,
        "error": None,
        "attempts": 0,
        "queued_at": time.time(),
        "retry_at": 0.0,
        "place": place_of(engine),
        "batch": random_id(),
    }
    _save(engine, job)
    return _queued(job)


def get(engine: Engine, id: str) -> Queued:
    with engine.store.read() as tx:
        job = stored_value(tx, QUEUE, checks.text("the job", id, limits.NAME_CHARACTERS))
    if not job:
        raise NotFound(f"no job {quoted(id)}; one is kept for {KEPT.days} days after its end")
    return _queued(job)


def work(engine: Engine, go_on: Callable[[], None], *, at_once: bool = False) -> list[Queued]:
    """The caller holds the queue's lease. `at_once` also tries those that wait to be tried again."""
    finished = []
    for job in due(engine, at_once=at_once):
        go_on()
        _attempt(engine, job, go_on)
        finished.append(_queued(job))
    return finished


def as_job(engine: Engine, go_on: Callable[[], None]) -> str:
    return "; ".join(f"{job.work} {job.id}: {job.status}" for job in work(engine, go_on))


def _attempt(engine: Engine, job: Job, go_on: Callable[[], None]) -> None:
    def save(done: int, total: int) -> None:
        _save(engine, job, done=done, total=total)
        go_on()

    most = 1 if job["work"] == _ONCE else _ATTEMPTS
    if job["attempts"] >= most:
        return _save(engine, job, status="failed", error="the process that ran it has ended")
    earlier = job["batch"]
    batch = random_id() if job["work"] == "instruct" else earlier  # that one begins afresh, and the others go on
    try:
        with suppress(NotFound):
            if batch != earlier:
                undo(engine, earlier, force=False)
        _save(engine, job, status="running", attempts=job["attempts"] + 1, batch=batch)
        result = _done(_as_asker(engine, job), job, save)
    except LoregraphError as error:
        hopeless = isinstance(error, Unusable | Spent) and not isinstance(error, Late)
        again = isinstance(error, Unavailable) and not hopeless and job["attempts"] < most
        retry_at = time.time() + retry_after(job["attempts"] - 1)
        return _save(engine, job, status="queued" if again else "failed", error=str(error), retry_at=retry_at)
    return _save(engine, job, status="done", result=plain(result), error=None)


def _done(engine: Engine, job: Job, save: Callable[[int, int], None]) -> object:
    arguments = job["arguments"]
    if job["work"] == "research":
        run = Run(engine, "researcher", {"tokens": arguments["tokens"]})
        return research(run, arguments["topic"], arguments["depth"], job["state"], save)
    method = getattr(Graph(engine).agents, job["work"])

    def tell(step: Progress) -> None:
        save(step.done, step.total)

    return method(**arguments, **({"progress": tell} if "progress" in method.__annotations__ else {}))


def _as_asker(engine: Engine, job: Job) -> Engine:
    caller = Caller(
        job["author"], by_person=False, remote=job["remote"], identified=job["identified"], batch=job["batch"]
    )
    return engine.acting_for(caller)


def _save(engine: Engine, job: Job, **fields: object) -> None:
    job.update(fields)
    ended = job["status"] in ("done", "failed")
    with engine.store.write() as tx:
        tx.records.put(QUEUE, {job["id"]: job | {"state": {}} if ended else job}, now() + KEPT if ended else None)


def _queued(job: Job) -> Queued:
    said = {
        name: job[name]
        for name in ("id", "work", "arguments", "status", "done", "total", "result", "error", "attempts")
    }
    return Queued(**said, queued_at=datetime.fromtimestamp(job["queued_at"], UTC))
