"""What a running server does beside answering."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from loregraph.engine.ingest import folders
from loregraph.engine.ingest.refreshing import refresh
from loregraph.engine.jobs.runner import Runner
from loregraph.engine.project import local_path
from loregraph.graph import Graph, engine_of
from loregraph.model.errors import LoregraphError, Unavailable
from loregraph.model.results import IngestResult

_SECONDS_AFTER_FAILURE = 60
_SECONDS_BETWEEN_LOOKS = 2

Watched = tuple[Path, bool]
"""A path, and whether a change in it refreshes the ingested folders, and does not ingest it."""


class Lag:
    """Why each watched path is not followed just now."""

    def __init__(self) -> None:
        self.causes: dict[Path, str] = {}


@contextmanager
def working(
    graph: Graph,
    *,
    read_only: bool,
    watch: str | None,
    refreshing: bool = False,
    warn: Callable[[str], object],
    patience: float,
) -> Iterator[Callable[[], None]]:
    """Runs the jobs and follows the folders. Gives the function to call after a write."""
    if read_only:
        yield lambda: None
        return
    runner, stop = Runner(engine_of(graph), warn), threading.Event()
    watchers = _Watchers(graph, runner.wake, warn)
    watching = threading.Thread(target=watchers.run, args=(watch, refreshing, stop), daemon=True)
    runner.start()
    watching.start()
    try:
        yield runner.wake
    finally:
        deadline = time.monotonic() + patience
        stop.set()
        runner.stop(patience)
        watching.join(max(0.0, deadline - time.monotonic()))


class _Watchers:
    """A thread for each folder."""

    def __init__(self, graph: Graph, on_write: Callable[[], None], warn: Callable[[str], object]) -> None:
        self._graph, self._on_write, self._warn = graph, on_write, warn
        self._running: dict[Watched, tuple[threading.Thread, threading.Event]] = {}

    def run(self, watch: str | None, refreshing: bool, stop: threading.Event) -> None:
        """The ingested folders come with each ingest, and go with a wipe. Their whole worktree is watched."""
        engine = engine_of(self._graph)
        named = {(local_path("the path to watch", watch), False)} if watch else set()
        self._keep(named)
        while refreshing and not stop.is_set():
            with suppress(Unavailable), engine.store.read() as tx:  # the jobs say so
                self._keep(named | {(folder.top, True) for folder in folders.ingested(engine, tx)})
            stop.wait(_SECONDS_BETWEEN_LOOKS)
        stop.wait()
        threads = [thread for thread, _ in self._running.values()]
        self._keep(set())
        for thread in threads:
            thread.join()

    def _keep(self, wanted: set[Watched]) -> None:
        for path in self._running.keys() - wanted:
            self._running.pop(path)[1].set()
        for path in wanted - self._running.keys():
            stop = threading.Event()
            self._running[path] = threading.Thread(target=self._follow, args=(*path, stop), daemon=True), stop
            self._running[path][0].start()

    def _follow(self, path: Path, refreshing: bool, stop: threading.Event) -> None:
        from loregraph.engine.ingest.watching import watch

        engine = engine_of(self._graph)
        causes = engine.kept(Lag).causes

        def read() -> IngestResult:
            try:
                result = refresh(engine) if refreshing else self._graph.ingest(path, False)
            except LoregraphError as error:
                causes[path] = str(error)
                raise
            causes.pop(path, None)
            return result

        while not stop.is_set():
            try:
                for result in watch(engine, path, read, stop):
                    self._on_write()
                    for warning in result.warnings:
                        self._warn(warning)
            except LoregraphError as error:
                causes[path] = str(error)
                self._warn(f"changes are not followed for now: {error}")
                stop.wait(_SECONDS_AFTER_FAILURE)
        causes.pop(path, None)
