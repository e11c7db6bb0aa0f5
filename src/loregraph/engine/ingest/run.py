"""One ingest, from the scan to the vectors."""

import os
import posixpath
from contextlib import suppress
from pathlib import Path

from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.ingest import ledger, roots
from loregraph.engine.ingest.ledger import Reading
from loregraph.engine.ingest.merging import Merger
from loregraph.engine.ingest.reading import ending, read
from loregraph.engine.ingest.scanning import Found, inner_path, scan
from loregraph.engine.manifest import Reader
from loregraph.engine.project import local_path
from loregraph.language.secrets import is_secret_file
from loregraph.model.errors import NotFound, Unavailable, quoted
from loregraph.model.nodes import Source
from loregraph.model.results import IngestResult, Progress, Skipped


def ingest(engine: Engine, path: object, *, embed: bool, restore: bool, report: Report | None) -> IngestResult:
    target = local_path("the path to ingest", path)
    if not os.path.exists(target):
        raise NotFound(f"no file or folder {quoted(path)}")
    run = _Run(engine, restore, report or (lambda _: None))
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
        warnings=warnings,
    )


def _embed(engine: Engine, report: Report | None) -> tuple[int, list[str]]:
    """What was read is stored whether or not the model works."""
    pending = engine.embedding.pending()
    try:
        return engine.embedding.embed(report) if pending else 0, []
    except Unavailable as error:
        left = engine.embedding.pending()
        return max(0, pending - left), [f"{left:,} passages can be found by keyword only: {error}"]


class _Run:
    def __init__(self, engine: Engine, restore: bool, report: Report) -> None:
        self._engine = engine
        self._restore = restore
        self._report = report
        self._done = self._total = 0
        self.merger = Merger(engine, restore=restore)
        self.read = self.unchanged = self.removed = 0
        self.skipped: list[Skipped] = []

    def take(self, target: Path, shown: str) -> None:
        """Brings the graph in step with a file or folder. Reported paths start with `shown`."""
        root, top, absorbed = roots.place(self._engine, target)
        found = scan(top, target)
        first_skipped = len(self.skipped)
        self.skipped += found.skipped
        files = {Source(root.name, file.path): file for file in found.files if self._readers(file, target)}
        with self._engine.store.read() as tx:
            known = ledger.readings(tx, root.name, inner_path(top, target))
            gone = {s: r for s, r in known.items() if s not in files and not s.path.startswith(tuple(found.unlisted))}
            for inner in absorbed:
                gone |= ledger.readings(tx, inner.name)
        renamed = {reading.digest: reading.identity for reading in gone.values()}
        for inner in absorbed:  # a file keeps its identity under the outer root, even if it has changed
            for source, reading in gone.items():
                if source.root == inner.name:
                    known.setdefault(
                        Source(root.name, inner_path(top, inner.folder / source.path)),
                        Reading("", "", reading.identity, ""),
                    )
        self._total += sum(map(_size, files.values()))
        for source, file in files.items():
            self._take_file(source, file, known.get(source), renamed)
        for source, reading in gone.items():
            self.merger.finish(source, None, [])
            self.removed += source.root == root.name and not reading.reason
        self.merger.flush()
        if absorbed:
            with self._engine.store.write() as tx:
                roots.unregister(tx, absorbed)
        self.skipped[first_skipped:] = [
            Skipped(shown + s.path, s.reason, s.failed) for s in self.skipped[first_skipped:]
        ]
        for repository in found.repositories:
            self.take(repository, f"{shown}{inner_path(top, repository)}/")

    def _readers(self, file: Found, target: Path | None = None) -> list[Reader]:
        """The readers to try. With a `target`, a file that has none is reported."""
        name, suffix = posixpath.basename(file.path), ending(file.path)
        graph = self._engine.location  # opening the graph's own files would drop this process's locks on them
        if file.location in (graph, f"{graph}-wal", f"{graph}-shm"):
            return []
        readers = [reader for reader in self._engine.readers if suffix in reader.endings]
        if target and is_secret_file(name):
            self.skipped.append(Skipped(file.path, "files of this name hold secrets", failed=False))
            return []
        if target and not readers and (not name.startswith(".") or file.location == str(target)):
            what = f"{suffix} files" if suffix.startswith(".") else "files without a suffix"
            self.skipped.append(Skipped(file.path, f"no reader for {what}", failed=False))
        return readers

    def _take_file(self, source: Source, file: Found, last: Reading | None, renamed: dict[str, str]) -> None:
        start, size = self._done, _size(file)
        self._done += size
        self._report(Progress("reading", start, self._total))
        try:
            reading, nodes = read(source, file.location, self._readers(file), last, renamed, again=self._restore)
        except OSError as error:  # it may be readable again tomorrow, so what is known of it stays
            self.skipped.append(Skipped(file.path, error.strerror or str(error)))
            return
        if last is None:
            renamed.pop(reading.digest, None)
        for count, node in enumerate(self.merger.placed(nodes) if nodes else (), 1):
            self.merger.add(node)
            if nodes and count % 500 == 0:
                self._report(Progress("reading", start + size * count // len(nodes), self._total))
        if nodes is not None or reading != last:
            self.merger.finish(source, reading, nodes)
        if reading.reason:
            self.skipped.append(Skipped(file.path, reading.reason, reading.failed))
        elif nodes is None:
            self.unchanged += 1
        else:
            self.read += 1


def _size(file: Found) -> int:
    with suppress(OSError):  # reading it will report the cause
        return os.path.getsize(file.location)
    return 0
