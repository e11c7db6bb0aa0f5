"""Runs a function over many tasks, on every core."""

import gc
import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from loregraph.system.processes import Handler, Process

Task = TypeVar("Task")
Result = TypeVar("Result")

_MOST = 8
_AHEAD = 4  # batches for each worker, which last it while the caller stores others
_MOST_WAITING = 64


def cores() -> int:
    return min(_MOST, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def results(
    function: Callable[[Task], Result], batches: Sequence[Sequence[Task]], crashed: Callable[[Task], Result]
) -> Generator[Result, None, None]:
    """In order. A task that kills a worker gets the result of `crashed`, and the others are done all the same.

    The caller is one of the workers: rather than wait for a result, it does a later batch itself.
    """
    workers = [_Worker() for _ in range(min(cores(), len(batches)) - 1)]
    if not workers:
        yield from (function(task) for batch in batches for task in batch)
        return
    idle = SimpleQueue[_Worker]()
    for worker in workers:
        idle.put(worker)

    def run(batch: Sequence[Task]) -> list[Result]:
        worker = idle.get()
        try:
            done = worker.run(function, batch)
            return done or [(worker.run(function, [task]) or [crashed(task)])[0] for task in batch]
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(len(workers)) as threads:
        left, waiting = deque(batches), deque[Future[list[Result]]]()
        try:
            while left or waiting:
                while left and len(waiting) < _MOST_WAITING:
                    if sum(not future.done() for future in waiting) >= _AHEAD * len(workers):
                        break
                    waiting.append(threads.submit(run, left.popleft()))
                if waiting[0].done() or not left or len(waiting) >= _MOST_WAITING:
                    yield from waiting.popleft().result()
                else:
                    waiting.append(own := Future[list[Result]]())
                    own.set_result([function(task) for task in left.popleft()])
        finally:
            threads.shutdown(cancel_futures=True)
            for worker in workers:
                worker.stop()


class _Worker:
    def __init__(self) -> None:
        self._process: Process | None = None

    def run(self, function: Callable[[Task], Result], batch: Sequence[Task]) -> list[Result] | None:
        """None if the process died. Where none can be started, the work is done in this one."""
        if self._process is None and not self._start():
            return [function(task) for task in batch]
        answer = self._exchange((function, batch))
        if isinstance(answer, BaseException):
            raise answer
        done: list[Result] | None = answer
        return done

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.close()

    def _start(self) -> bool:
        if not Path(sys.executable or "").name.lower().startswith("python"):
            return False
        with suppress(OSError):
            self._process = Process(_start_worker, detached=True)  # an interrupt is the parent's to handle
        return bool(self._exchange((abs, [1])))

    def _exchange(self, request: object) -> Any:
        if self._process:
            self._process.send(pickle.dumps(request))
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                return pickle.loads(self._process.receive() or b"")
        self.stop()
        return None


def _start_worker() -> Handler:
    gc.set_threshold(2_000_000)
    return _do_batch


def _do_batch(request: bytes) -> bytes:
    function, batch = pickle.loads(request)
    try:
        return pickle.dumps([function(task) for task in batch])
    except Exception as error:  # noqa: BLE001 (it is raised again in the parent)
        return pickle.dumps(error)
