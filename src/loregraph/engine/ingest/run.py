"""One ingest, from the scan to the vectors."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.ingest import roots
from loregraph.engine.ingest.ledger import Reading
from loregraph.engine.ingest.merging import Merger
from loregraph.engine.ingest.planning import plan_for
from loregraph.engine.ingest.reading import read
from loregraph.engine.ingest.scanning import Found, inner_path
from loregraph.engine.manifest import File, Reader
from loregraph.engine.project import local_path
from loregraph.model.errors import NotFound, Unavailable, quoted
from loregraph.model.nodes import Node, Source
from loregraph.model.results import IngestResult, Progress, Skipped

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def ingest(
    engine: Engine, path: object, *, embed: bool, restore: bool, report: Report | None, asked: bool = True
) -> IngestResult:
    """`asked` is false when nobody asked for this ingest, which then does not undo a wipe."""
    target = local_path("the path to ingest", path)
    if not os.path.exists(target):
        raise NotFound(f"no file or folder {quoted(path)}")
    run = _Run(engine, restore, asked, report or (lambda _: None))
    with _seldom_collecting():
        run.take(target, "")
    embedded, warnings = _embed(engine, report) if embed else (0, [])
    if run.merger.forgotten:
        warnings.append(f"left out as forgotten: {run.merger.forgotten:,}; ingest with restore to bring it back")
    return IngestResult(
        read=run.read,
        unchanged=run.unchanged,
        removed=run.removed,
        nodes=run.merger.written,
        embedded=embedded,
        pending_vectors=engine.embedding.pending(),
        skipped=sorted(run.skipped, key=lambda skipped: (not skipped.failed, skipped.path)),
        warnings=run.warnings + warnings,
    )


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """Reading makes many objects and no cycles, and the collector would walk each batch again and again."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _OBJECTS_BETWEEN_COLLECTIONS:  # the program has chosen, or another ingest is running
        yield
        return
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _embed(engine: Engine, report: Report | None) -> tuple[int, list[str]]:
    """What was read is stored whether or not the model works."""
    with engine.store.read() as tx:
        passages = tx.passages.totals()[0]
    pending = engine.embedding.pending()
    try:
        return engine.embedding.embed(report) if passages else 0, []
    except Unavailable as error:
        return max(0, pending - engine.embedding.pending()), [f"new text can be found by keyword only: {error}"]


class _Run:
    def __init__(self, engine: Engine, restore: bool, asked: bool, report: Report) -> None:
        self._asked = asked
        self._engine = engine
        self._restore = restore
        self._report = report
        self._done = self._total = 0
        self.merger = Merger(engine, restore=restore)
        self.read = self.unchanged = self.removed = 0
        self.skipped: list[Skipped] = []
        self.warnings: list[str] = []

    def take(self, target: Path, shown: str) -> None:
        """Brings the graph in step with a file or folder. Reported paths start with `shown`."""
        plan = plan_for(self._engine, target)
        self._total += sum(_size(file) for file, _ in plan.files.values())
        for source, reading in plan.gone.items():  # first, so that a renamed file finds its tombstone
            self.merger.finish(source, None, changed=True)
            self.removed += source.root == plan.placement.root.name and not reading.reason
        for source, (found, readers) in plan.files.items():
            if skipped := self._take_file(source, found, readers, plan.known.get(source)):
                plan.skipped.append(skipped)
        self.merger.flush()
        roots.unregister(self._engine, plan.placement.absorbed)
        self.skipped += [replace(skipped, path=shown + skipped.path) for skipped in plan.skipped]
        for repository in plan.repositories:
            self.take(repository, f"{shown}{inner_path(plan.placement.top, repository)}/")

    def _take_file(self, source: Source, found: Found, readers: list[Reader], last: Reading | None) -> Skipped | None:
        progress = Progress("reading", self._done, self._total)
        self._done += _size(found)
        self._report(progress)
        last = None if last and last.wiped and self._asked else last
        file = File(self._engine.store, source, found.location, last and last.state, again=self._restore)

        def take(nodes: list[Node]) -> None:
            self.merger.add(nodes, exact_positions=file.grows)
            self._report(replace(progress, done=progress.done + int(file.share_read * (self._done - progress.done))))

        try:
            reading, changed = read(file, readers, None if self._restore else last, take)
        except OSError as error:  # it may be readable again tomorrow, so what is known of it stays
            self.merger.finish(source, last, changed=False)
            return Skipped(found.path, error.strerror or str(error))
        reading = reading._replace(named=found.named)
        if changed or reading != last:
            self.merger.finish(source, reading, changed=changed, records=file.records)
        self.warnings += [f"{found.path}: {warning}" for warning in file.warnings]
        if reading.reason:
            return Skipped(found.path, reading.reason, reading.failed)
        self.read += changed
        self.unchanged += not changed
        return None


def _size(file: Found) -> int:
    with suppress(OSError):  # reading it will report the cause
        return os.path.getsize(file.location)
    return 0
