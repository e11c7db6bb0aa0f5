"""What a running server does beside answering."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from loregraph.engine.jobs import Runner
from loregraph.graph import Graph, engine_of
from loregraph.model.errors import LoregraphError

_SECONDS_AFTER_FAILURE = 60


@contextmanager
def working(
    graph: Graph, *, read_only: bool, watch: str | None, warn: Callable[[str], object], patience: float
) -> Iterator[Callable[[], None]]:
    """Runs the jobs and follows the folder. Gives the function to call after a write."""
    if read_only:
        yield lambda: None
        return
    runner, stop = Runner(engine_of(graph), warn), threading.Event()

    def follow(path: str) -> None:
        while not stop.is_set():
            try:
                for result in graph.watch(path, embed=False, stop=stop):
                    runner.wake()
                    for warning in result.warnings:
                        warn(warning)
            except LoregraphError as error:
                warn(f"changes are not followed for now: {error}")
                stop.wait(_SECONDS_AFTER_FAILURE)

    watchers = [threading.Thread(target=follow, args=(watch,), daemon=True)] if watch else []
    runner.start()
    for watcher in watchers:
        watcher.start()
    try:
        yield runner.wake
    finally:
        deadline = time.monotonic() + patience
        stop.set()
        runner.stop(patience)
        for watcher in watchers:
            watcher.join(max(0.0, deadline - time.monotonic()))
