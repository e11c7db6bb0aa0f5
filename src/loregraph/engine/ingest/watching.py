"""Ingests a path again whenever something in it changes."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from threading import Event

import watchfiles

from loregraph.engine.core import Engine
from loregraph.engine.ingest.ignoring import RULE_FILES, Rules, rules_down_to
from loregraph.engine.ingest.screening import may_be_read
from loregraph.engine.project import local_path
from loregraph.engine.sources import ledger
from loregraph.model.errors import InvalidInput, NotFound, Unavailable, quoted
from loregraph.model.results import IngestResult
from loregraph.system.git_config import config_files, exclude_files
from loregraph.system.git_files import PathSet, head_files, index_file, tracked_files
from loregraph.system.worktrees import Worktree, worktree_around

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
        yield from _results(bursts, _Changes(engine, target).matter, ingest)
    except OSError as error:
        raise Unavailable(f"cannot watch {quoted(path)}: {error}") from None


def _results(
    bursts: Iterator[Collection[tuple[object, str]]],
    matter: Callable[[list[Path]], bool],
    ingest: Callable[[], IngestResult],
) -> Iterator[IngestResult]:
    """While the graph is away it says so once, and tries again at each tick."""
    owed = False
    for count, burst in enumerate(bursts):
        if count == 0:
            yield ingest()
        elif matter([Path(changed) for _, changed in burst]) or owed:
            try:
                result = ingest()
            except Unavailable as error:
                if not owed:
                    yield IngestResult(0, 0, 0, 0, 0, 0, [], [], [], [f"changes wait until the graph is back: {error}"])
                owed = True
                continue
            owed = False
            if result.read or result.removed or result.changes or result.commits:
                yield result


class _Changes:
    """Tells the changes that call for an ingest from the others, such as those of a build."""

    def __init__(self, engine: Engine, target: Path) -> None:
        self._engine = engine
        self._target = target
        self._worktree = worktree_around(target) if os.path.isdir(target) else None
        self._deciding = _deciding_files(self._worktree, target)
        self._stamps = _stamps(self._deciding)
        self._tracked: dict[Path, PathSet] = {}

    def matter(self, changed: list[Path]) -> bool:
        """Called at every tick, since the files that decide what git lists need not lie in the watched folder."""
        last, self._stamps = self._stamps, _stamps(self._deciding)
        if last != self._stamps or any(map(_is_gits_own, changed)):
            self._tracked.clear()
            self._deciding = _deciding_files(self._worktree, self._target)
            return True
        return any(map(self._matters, changed))

    def _matters(self, changed: Path) -> bool:
        if not changed.is_relative_to(self._target) or str(changed).startswith(self._engine.location):
            return False
        if changed.name in RULE_FILES:  # it may ignore itself
            changed = changed.parent
        elif changed.is_file() and not may_be_read(self._engine, changed.name):
            return False
        try:
            return self._is_reached(changed)
        except InvalidInput:  # the ingest will report it
            return True

    def _is_reached(self, path: Path) -> bool:
        if path == self._target:
            return True
        worktree = worktree_around(path.parent)
        if worktree and worktree.folder.is_relative_to(self._target) and worktree != self._worktree:
            nested = worktree.folder
            return worktree.main == nested and self._is_reached(nested) and self._passes(nested, path)
        return rules_down_to(self._target, path, Rules()) is not None or bool(
            worktree and self._passes(worktree.folder, path)
        )

    def _passes(self, top: Path, path: Path) -> bool:
        if top not in self._tracked:
            try:
                self._tracked[top] = tracked_files(top)
            except Unavailable:  # the ingest goes by what git tracked when it was last asked
                with self._engine.store.read() as tx:
                    self._tracked[top] = PathSet(top, (key.partition(":")[2] for key in tx.records.all(ledger.FILES)))
        return rules_down_to(top, path, Rules(self._tracked[top])) is not None


def _deciding_files(worktree: Worktree | None, target: Path) -> list[Path]:
    if worktree is None:
        return []
    above = [folder for folder in target.parents if folder.is_relative_to(worktree.folder)]
    rules = [folder / name for folder in above for name in (*RULE_FILES, ".gitattributes")]
    return [index_file(worktree), *head_files(worktree), *config_files(worktree), *exclude_files(worktree), *rules]


def _stamps(files: list[Path]) -> dict[Path, tuple[int, int, int]]:
    stamps = {}
    for file in files:
        with suppress(OSError):
            status = file.stat()
            stamps[file] = (status.st_mtime_ns, status.st_size, status.st_ino)
    return stamps


def _is_gits_own(changed: Path) -> bool:
    """Whether it decides what a nested repository or a submodule lists, or tells of its new commit."""
    return changed.name in ("index", "exclude", "HEAD") and ".git" in changed.parts and changed.parts[-3] != "worktrees"
