"""Runs a function over many tasks in processes of its own.

They are started afresh and not forked, since a graph has threads and open files. Unlike those of
`multiprocessing`, they do not import the caller's main script, and never look for modules in the current folder.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

Task = TypeVar("Task")
Result = TypeVar("Result")

_MOST = 8
_AHEAD = 4  # batches for each worker, which last it while the caller stores others
_MOST_WAITING = 64
_START = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"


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
                while (
                    left
                    and sum(not future.done() for future in waiting) < _AHEAD * len(workers)
                    and len(waiting) < _MOST_WAITING
                ):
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
        self._process: subprocess.Popen[bytes] | None = None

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
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()

    def _start(self) -> bool:
        if not Path(sys.executable or "").name.lower().startswith("python"):
            return False
        with suppress(OSError):
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[3])],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # an interrupt is the parent's to handle
            )
        return bool(self._exchange((abs, [1])))

    def _exchange(self, request: object) -> Any:
        if self._process and self._process.stdin and self._process.stdout:
            with suppress(OSError, EOFError, pickle.UnpicklingError):
                self._process.stdin.write(pickle.dumps(request))
                self._process.stdin.flush()
                size = int.from_bytes(self._process.stdout.read(8))
                return pickle.loads(self._process.stdout.read(size))
        self.stop()
        return None


def serve() -> None:
    """A worker's life, which ends with its input."""
    import gc

    gc.set_threshold(2_000_000)
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with suppress(EOFError):
        while True:
            function, batch = pickle.load(sys.stdin.buffer)
            try:
                answer = pickle.dumps([function(task) for task in batch])
            except Exception as error:  # noqa: BLE001 (it is raised again in the parent)
                answer = pickle.dumps(error)
            answers.write(len(answer).to_bytes(8) + answer)
            answers.flush()
