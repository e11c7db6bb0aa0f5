"""One ingest, from the scan to the vectors."""

import os
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import accumulate, groupby
from pathlib import Path

from loregraph.engine.collecting import seldom_collecting
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.ingest import folders, ledger, roots
from loregraph.engine.ingest.ledger import Reading
from loregraph.engine.ingest.merging import Merger
from loregraph.engine.ingest.planning import plan_for
from loregraph.engine.ingest.reading import Outcome, Task, crashed, is_untouched, read, read_whole
from loregraph.engine.ingest.roots import Placement
from loregraph.engine.ingest.scanning import Found, inner_path
from loregraph.engine.ingest.settling import settle
from loregraph.engine.manifest import File, Reader
from loregraph.engine.project import local_path
from loregraph.model.errors import NotFound, Unavailable, quoted
from loregraph.model.nodes import Node, Source
from loregraph.model.results import IngestResult, Progress, Skipped

_MOST_WARNINGS = 20
_WORTH_WORKERS = 600_000  # bytes; less is read in the time that they take to start
_BYTES_PER_BATCH = 150_000


def ingest(
    engine: Engine,
    path: object,
    *,
    embed: bool,
    restore: bool,
    report: Report | None,
    asked: bool = True,
    keep: bool = False,
) -> IngestResult:
    """`asked` is false when nobody asked for this ingest, which then does not undo a wipe.

    With `keep`, a folder becomes one of those that may be read again unasked.
    """
    target = local_path("the path to ingest", path)
    if not os.path.exists(target):
        raise NotFound(f"no file or folder {quoted(path)}")
    run = _Run(engine, restore, asked, report or (lambda _: None))
    with seldom_collecting():
        placement = run.take(target, "")
        if keep and os.path.isdir(target):
            folders.note(engine, placement, target)
        return run.finish(embed=embed)


def ingest_again(engine: Engine, known: Sequence[folders.Folder]) -> IngestResult:
    """Without vectors. The files of a folder that has gone are dropped."""
    run = _Run(engine, False, False, lambda _: None)
    with seldom_collecting():
        for folder in known:
            if os.path.isdir(folder.location):
                run.take(folder.location, "")
            else:
                run.drop(folder)
        return run.finish(embed=False)


def _first_few(warnings: list[str]) -> list[str]:
    more = len(warnings) - _MOST_WARNINGS
    return [*warnings[:_MOST_WARNINGS], f"{more:,} more warnings about files"] if more > 1 else warnings


def embed_new(engine: Engine, report: Report | None) -> tuple[int, list[str]]:
    """What was read is stored whether or not the model works."""
    with engine.store.read() as tx:
        passages = tx.passages.totals()[0]
    pending = engine.embedding.pending()
    try:
        return engine.embed(report) if passages else 0, []
    except Unavailable as error:
        return max(0, pending - engine.embedding.pending()), [f"new text can be found by keyword only: {error}"]


class _Run:
    def __init__(self, engine: Engine, restore: bool, asked: bool, report: Report) -> None:
        self._asked = asked
        self._engine = engine
        self._restore = restore
        self.report = report
        self._done = self._total = 0
        self.merger = Merger(engine, restore=restore)
        self.read = self.unchanged = self.removed = 0
        self.skipped: list[Skipped] = []
        self.warnings: list[str] = []

    def take(self, target: Path, shown: str) -> Placement:
        """Brings the graph in step with a file or folder. Reported paths start with `shown`."""
        plan = plan_for(self._engine, target)
        if any(last.readers for last in plan.known.values()):
            self.merger.revisited.update(plan.known, plan.files)
        for source, reading in plan.gone.items():
            self.merger.finish(source, None, changed=True)
            self.removed += source.root == plan.placement.root.name and not reading.reason
        tasks = [self._task(source, *planned, plan.known.get(source)) for source, planned in plan.files.items()]
        for task, outcome in self._outcomes(tasks):
            if skipped := self._take_file(plan.files[task.file.source][0], task.last, outcome):
                plan.skipped.append(skipped)
        self.merger.flush()
        roots.unregister(self._engine, plan.placement.absorbed)
        folders.note_worktree(self._engine, plan.placement)
        self.skipped += [replace(skipped, path=shown + skipped.path) for skipped in plan.skipped]
        for repository in plan.repositories:
            self.take(repository, f"{shown}{inner_path(plan.placement.top, repository)}/")
        return plan.placement

    def drop(self, folder: folders.Folder) -> None:
        with self._engine.store.read() as tx:
            gone = ledger.readings(tx, folder.root, folder.inner)
        for source in gone:
            self.merger.finish(source, None, changed=True)
        self.merger.flush()
        self.removed += len(gone)

    def finish(self, *, embed: bool) -> IngestResult:
        engine, merger, stale = self._engine, self.merger, list[str]()
        if self._asked or merger.markers:
            stale, amiss = settle(engine, merger.markers, merger.started, thorough=self._restore, report=self.report)
            self.warnings = [*amiss, *self.warnings, *engine.conclude()]
        embedded, warnings = embed_new(engine, self.report) if embed else (0, [])
        return IngestResult(
            read=self.read,
            unchanged=self.unchanged,
            removed=self.removed,
            nodes=merger.written,
            embedded=embedded,
            pending_vectors=engine.embedding.pending(),
            changes=merger.changes(),
            stale=stale,
            skipped=sorted(self.skipped, key=lambda skipped: (not skipped.failed, skipped.path)),
            warnings=_first_few(merger.warnings("ingest") + self.warnings) + warnings,
        )

    def _task(self, source: Source, found: Found, readers: tuple[Reader, ...], last: Reading | None) -> Task:
        last = None if last and last.wiped and self._asked else last
        file = File(source, found.location, last and last.state, again=self._restore)
        return Task(file, readers, None if self._restore else last)

    def _outcomes(self, tasks: list[Task]) -> Iterator[tuple[Task, Outcome]]:
        """Files that are read alone come first, so that the others find the symbols that they name."""
        alone: list[tuple[Task, int]] = []
        others: list[tuple[Task, int]] = []
        for task in tasks:
            if task.last and is_untouched(task, task.last):
                yield task, Outcome(task.file, task.last)
            else:
                (alone if all(reader.alone for reader in task.readers) else others).append((task, _size(task.file)))
        self._total += sum(size for _, size in (*alone, *others))
        with closing(_read_alone(alone)) as outcomes:
            for (task, size), outcome in zip(alone, outcomes, strict=True):
                self._advance(size)
                yield task, outcome
        for task, size in others:
            yield task, self._read(task, self._advance(size), size)

    def _advance(self, size: int) -> Progress:
        self.report(progress := Progress("reading", self._done, self._total))
        self._done += size
        return progress

    def _read(self, task: Task, progress: Progress, size: int) -> Outcome:
        def take(nodes: list[Node]) -> None:
            self.merger.add(nodes, exact_positions=task.file.grows)
            self.report(replace(progress, done=progress.done + int(task.file.share_read * size)))

        task.file.store = self._engine.store
        return read(task, take)

    def _take_file(self, found: Found, last: Reading | None, outcome: Outcome) -> Skipped | None:
        file, reading, changed, nodes = outcome
        if isinstance(reading, OSError):  # it may be readable again tomorrow, so what is known of it stays
            self.merger.finish(file.source, last, changed=False)
            return Skipped(found.path, reading.strerror or str(reading))
        if nodes:
            self.merger.add(nodes, exact_positions=True)
        reading = reading if reading.named == found.named else reading._replace(named=found.named)
        if changed or reading != last:
            self.merger.finish(file.source, reading, changed=changed, file=file)
        self.warnings += [f"{found.path}: {warning}" for warning in file.warnings]
        if reading.reason:
            return Skipped(found.path, reading.reason, reading.failed)
        self.read += changed
        self.unchanged += not changed
        return None


def _read_alone(tasks: list[tuple[Task, int]]) -> Generator[Outcome, None, None]:
    if sum(size for _, size in tasks) < _WORTH_WORKERS:
        return (read_whole(task) for task, _ in tasks)
    from loregraph.engine.ingest import workers

    ends = accumulate(size for _, size in tasks)
    batches = groupby(zip(tasks, ends, strict=True), key=lambda pair: pair[1] // _BYTES_PER_BATCH)
    return workers.results(read_whole, [[task for (task, _), _ in batch] for _, batch in batches], crashed)


def _size(file: File) -> int:
    with suppress(OSError):  # reading it will report the cause
        return os.path.getsize(file.location)
    return 0
