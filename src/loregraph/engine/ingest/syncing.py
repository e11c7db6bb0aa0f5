"""One ingest, from the scan to the vectors."""

import os
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from itertools import accumulate, groupby
from pathlib import Path

from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.ingest import departures, folders
from loregraph.engine.ingest.lookalikes import Lookalikes
from loregraph.engine.ingest.merging import Merger
from loregraph.engine.ingest.planning import Plan, note_nested, plan_for
from loregraph.engine.ingest.reading import Outcome, Task, crashed, is_untouched, read, read_whole, versions_of
from loregraph.engine.ingest.repositories import Repository
from loregraph.engine.ingest.scanning import Found
from loregraph.engine.ingest.settling import is_unsettled, settle
from loregraph.engine.manifest import File, Reader, Write
from loregraph.engine.sources import ledger, roots
from loregraph.engine.sources.coverage import inner_path
from loregraph.engine.sources.ledger import Reading
from loregraph.engine.sources.roots import Placement
from loregraph.engine.worktrees import registry
from loregraph.engine.write import scrubbing
from loregraph.language import exclusions
from loregraph.model import masking
from loregraph.model.errors import Unavailable
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node, Source, as_ingested
from loregraph.model.results import IngestResult, Progress, Skipped
from loregraph.system.worktrees import worktree_at

_MOST_WARNINGS = 20
_WORTH_WORKERS = 600_000  # bytes; less is read in the time that they take to start
_BYTES_PER_BATCH = 150_000


def _first_few(warnings: list[str]) -> list[str]:
    more = len(warnings) - _MOST_WARNINGS
    return [*warnings[:_MOST_WARNINGS], f"{more:,} more warnings about files"] if more > 1 else warnings


def embed_new(engine: Engine, report: Report | None) -> tuple[int, list[str]]:
    """What was read is stored whether or not the model works."""
    with engine.store.read() as tx:
        passages = tx.passages.count()
    embedding = engine.embedding
    pending = embedding.pending()
    try:
        made = engine.embed(report, hurry=embedding.follow_up is not None) if passages else 0
    except Unavailable as error:
        return max(0, pending - embedding.pending()), [f"new text can be found by keyword only: {error}"]
    if embedding.follow_up and embedding.enabled and embedding.due():
        embedding.follow_up()
    return made, []


class _Withheld(OSError):
    """Ends the reading of a file, like one that cannot be opened: what is known of it stays."""


class Run:
    def __init__(
        self,
        engine: Engine,
        *,
        restore: bool = False,
        asked: bool = True,
        own: bool = False,
        report: Report | None = None,
        guard: Write = lambda _: None,
    ) -> None:
        self._asked = asked
        self._engine = engine
        self._guard = guard
        self._own = own
        self._restore = restore
        self._reads_turns = True
        self._lookalikes = Lookalikes(engine, guard)
        self.report = report or (lambda _: None)
        self.stale: list[str] = []
        self.entered: set[str] = set()
        """The roots that this worktree had not read before."""
        self._done = self._total = 0
        self.merger = Merger(engine, restore=restore, guard=guard)
        self.read = self.unchanged = self.removed = 0
        self.skipped: list[Skipped] = []
        self.warnings: list[str] = []
        self._masked: dict[str, int] = {}
        self._repositories: dict[str, Repository] = {}

    def take(self, target: Path, shown: str) -> Placement:
        """Brings the graph in step with a file or folder. Reported paths start with `shown`."""
        plan = plan_for(self._engine, target, asked=self._asked, own=self._own)
        if (self._asked or os.path.isdir(target)) and registry.enter(self._engine, plan.placement):
            self.entered.add(plan.placement.root.name)
        self.warnings += plan.warnings
        self._lookalikes.note_gone(plan.gone)
        plan.known.update(
            departures.note(self._engine, self._guard, plan.placement, plan.gone, plan.ignored, plan.ignored_paths)
        )
        if any(last.readers for last in plan.known.values()):
            self.merger.revisited.update(plan.known, plan.files)
        for source in plan.gone:
            self.merger.finish(source, None, changed=True)
        self.removed += plan.removed
        with self._engine.store.read() as tx:
            is_apart = registry.is_own(self._engine, tx, plan.placement.root.name)
        self._reads_turns = self._own or not (is_apart and os.path.isdir(target))
        plan.skipped.extend(self.read_files(plan.files, plan.known))
        self._note_repositories(plan, target)
        roots.unregister(self._engine, plan.placement.absorbed)
        if self._asked or shown:
            note_nested(self._engine, plan.placement.root.name, nested=bool(shown))
        self.skipped += [replace(skipped, path=shown + skipped.path) for skipped in plan.skipped]
        for repository in plan.repositories:
            self.take(repository, f"{shown}{inner_path(plan.placement.top, repository)}/")
        return plan.placement

    def _note_repositories(self, plan: Plan, target: Path) -> None:
        for root in {source.root for source in plan.gone}:
            self._repository(root)
        if plan.rules is not None:
            repository = self._repository(plan.placement.root.name)
            repository.top = plan.placement.top
            if os.path.isdir(target):
                repository.folders[inner_path(repository.top, target)] = plan.rules

    def _repository(self, root: str) -> Repository:
        return self._repositories.setdefault(root, Repository(self._engine, self.merger, self._guard, root))

    def _read_repositories(self) -> None:
        with self._engine.store.read() as tx:
            interrupted = not tx.records.all(ledger.MARKERS).keys() <= set(self.merger.markers)
        for repository in self._repositories.values():
            repository.restore, repository.interrupted = self._restore, interrupted
            for area in self._engine.manifests:
                if area.read_repository:
                    self.warnings += area.read_repository(self._engine, repository)

    def take_again(self, known: Sequence[folders.Folder]) -> None:
        for folder in known:
            if os.path.isdir(folder.location):
                self.take(folder.location, "")
            else:
                self._drop(folder)

    def _drop(self, folder: folders.Folder) -> None:
        with self._engine.store.read() as tx:
            gone = ledger.readings(tx, folder.root, folder.inner)
            root = next(root for root in roots.registered(self._engine, tx) if root.name == folder.root)
        departures.note(self._engine, self._guard, Placement(root, folder.top, []), gone)
        for source in gone:
            self.merger.finish(source, None, changed=True)
        self.merger.flush()
        self.removed += len(gone)
        self._repository(folder.root).top = folder.top if worktree_at(folder.top) else None

    def read_files(
        self, files: Mapping[Source, tuple[Found, tuple[Reader, ...]]], known: Mapping[Source, Reading]
    ) -> list[Skipped]:
        """Stores those that differ from what is `known` of them, and returns those that could not be used."""
        tasks = [self._task(source, *planned, known.get(source)) for source, planned in files.items()]
        taken = [self._take_file(files[task.file.source][0], task.last, done) for task, done in self._outcomes(tasks)]
        self.merger.flush()
        return [skipped for skipped in taken if skipped]

    def settle(self, *, inherited: bool = False) -> None:
        """With `inherited`, it also finishes what a run that was killed has left."""
        engine, merger = self._engine, self.merger
        with engine.store.read() as tx:
            interrupted = inherited and not tx.records.all(ledger.MARKERS).keys() <= set(merger.markers)
        if inherited:
            self.warnings += departures.finish(engine, self._guard, settled=False)
            self._read_repositories()
        if merger.changed or interrupted:
            engine.after_ingest(None if interrupted else merger.changed)
        with engine.store.read() as tx:
            left = inherited and is_unsettled(tx)
        if self._asked or merger.markers or left:
            done = settle(engine, merger.markers, merger.started, thorough=self._restore, report=self.report)
            self.stale, self.warnings = done.stale, [*done.warnings, *self.warnings, *engine.conclude()]
        if inherited:
            self.warnings += departures.finish(engine, self._guard, settled=True)
            scrubbing.erase_owed(engine)

    def result(self, *, embed: bool) -> IngestResult:
        engine, merger = self._engine, self.merger
        embedded, warnings = embed_new(engine, self.report) if embed else (0, [])
        if self._masked:
            warnings = [masking.warning(sum(self._masked.values()), sorted(self._masked), "in"), *warnings]
        return IngestResult(
            read=self.read,
            unchanged=self.unchanged,
            removed=self.removed,
            nodes=merger.written,
            embedded=embedded,
            pending_vectors=engine.embedding.pending(),
            changes=merger.changes(),
            stale=self.stale,
            skipped=sorted(self.skipped, key=lambda skipped: (not skipped.failed, skipped.path)),
            warnings=_first_few(merger.warnings("ingest") + self.warnings) + warnings,
            commits=sum(repository.added for repository in self._repositories.values()),
        )

    def _task(self, source: Source, found: Found, readers: tuple[Reader, ...], last: Reading | None) -> Task:
        last = None if last and last.wiped and self._asked else last
        file = File(source, found.location, last and last.state, again=self._restore, own=self._own)
        file.wanted = bool(found.waiver)
        if last and last.grows and not last.wiped and last.readers != versions_of(readers):
            file.again = True  # what was read under other rules
        if last and (last.reason in exclusions.LABELS if file.wanted else last.waived):
            last = last.distrusted()
        if self._own and last and not (last.own or last.wiped or all(reader.alone for reader in readers)):
            file.again, last = True, last.distrusted()  # so that its ingested turns become the person's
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
            if not self._reads_turns and any(node.origin == "stated" for node in nodes):
                raise _Withheld("all worktrees share conversations, so a linked one's is read only when you name it")
            if not self._own:
                nodes = [as_ingested(node) if node.origin == "stated" else node for node in nodes]
            self._begin(task.file, task.last, nodes)
            self.merger.add(nodes, exact_positions=task.file.grows)
            self.report(replace(progress, done=progress.done + int(task.file.share_read * size)))

        task.file.engine, task.file.flush = self._engine, self.merger.flush
        return read(task, take)

    def _begin(self, file: File, last: Reading | None, nodes: Sequence[Node]) -> None:
        if not self._restore:
            file.warnings += self._lookalikes.inspect(nodes, new_file=not (last and last.readers))
        self.merger.begin(file.source, last)

    def _take_file(self, found: Found, last: Reading | None, outcome: Outcome) -> Skipped | None:
        file, reading, changed, nodes, masked = outcome
        if isinstance(reading, OSError):  # it may be readable again tomorrow, so what is known of it stays
            self.merger.abandon()
            return Skipped(found.path, reading.strerror or str(reading), failed=not isinstance(reading, _Withheld))
        if nodes:
            self._begin(file, last, nodes)
            self.merger.add(nodes, exact_positions=True, whole=file.facts is not None)
        waived = found.waiver if found.waived or file.waived or reading.waived else ""
        reading = reading._replace(named=found.named, tracked=found.tracked, waived=waived)
        if changed and self._own and not reading.reason:
            reading = reading._replace(own=True)
        if changed or reading != last:
            self.merger.finish(file.source, reading, changed=changed, file=file)
        self.warnings += [f"{found.path}: {warning}" for warning in file.warnings]
        if masked:
            self._masked[found.path] = masked
        if reading.reason:
            return Skipped(
                found.path, reading.reason if reading.failed else found.declined or reading.reason, reading.failed
            )
        self.read += changed
        self.unchanged += not changed
        return None


def _read_alone(tasks: list[tuple[Task, int]]) -> Generator[Outcome, None, None]:
    if sum(size for _, size in tasks) < _WORTH_WORKERS:
        return (read_whole(task) for task, _ in tasks)
    from loregraph.system import parallel

    ends = accumulate(size for _, size in tasks)
    batches = groupby(zip(tasks, ends, strict=True), key=lambda pair: pair[1] // _BYTES_PER_BATCH)
    return parallel.results(read_whole, [[task for (task, _), _ in batch] for _, batch in batches], crashed)


def _size(file: File) -> int:
    with suppress(OSError):  # reading it will report the cause
        return os.path.getsize(file.location)
    return 0
