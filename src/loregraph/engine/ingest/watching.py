"""Ingests a path again whenever something in it changes."""

import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from threading import Event

import watchfiles

from loregraph.engine.core import Engine
from loregraph.engine.ingest.ignoring import RULE_FILES, rules_down_to
from loregraph.engine.ingest.planning import readers_for
from loregraph.engine.project import local_path
from loregraph.model.errors import InvalidInput, NotFound, Unavailable, quoted
from loregraph.model.results import IngestResult

_QUIET_MS = 100  # after the last event of a burst
_TICK_MS = 300


def watch(
    engine: Engine, path: object, ingest: Callable[[], IngestResult], stop: Event | None
) -> Iterator[IngestResult]:
    target = local_path("the path to watch", path)
    if not os.path.exists(target):
        raise NotFound(f"no file or folder {quoted(path)}")
    folder = target if os.path.isdir(target) else target.parent  # an editor may replace a file to save it
    bursts = watchfiles.watch(
        folder,
        watch_filter=None,
        step=_QUIET_MS,
        rust_timeout=_TICK_MS,
        yield_on_timeout=True,
        stop_event=stop,
        recursive=folder == target,
        ignore_permission_denied=True,
    )
    try:
        # The first ingest waits for the first tick, by which the watcher is running and no edit can slip between.
        yield from _results(bursts, lambda changed: _matters(engine, target, Path(changed)), ingest)
    except OSError as error:
        raise Unavailable(f"cannot watch {quoted(path)}: {error}") from None


def _results(
    bursts: Iterator[Collection[tuple[object, str]]], matters: Callable[[str], bool], ingest: Callable[[], IngestResult]
) -> Iterator[IngestResult]:
    """While the graph is away it says so once, and tries again at each tick."""
    owed = False
    for count, burst in enumerate(bursts):
        if count == 0:
            yield ingest()
        elif owed or any(matters(changed) for _, changed in burst):
            try:
                result = ingest()
            except Unavailable as error:
                if not owed:
                    yield IngestResult(0, 0, 0, 0, 0, 0, [], [], [], [f"changes wait until the graph is back: {error}"])
                owed = True
                continue
            owed = False
            if result.read or result.removed or result.changes:
                yield result


def _matters(engine: Engine, target: Path, changed: Path) -> bool:
    if not changed.is_relative_to(target) or str(changed).startswith(engine.location):
        return False
    if changed.is_file() and changed.name not in RULE_FILES and not readers_for(engine, changed.name):
        return False
    try:
        return changed == target or rules_down_to(target, changed) is not None
    except InvalidInput:  # the ingest will report it
        return True
