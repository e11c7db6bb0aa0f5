"""What an area gets to read a root's git repository with, once an ingest has read the files."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from loregraph.engine.core import Engine
from loregraph.engine.ingest import removing
from loregraph.engine.ingest.merging import Merger
from loregraph.engine.manifest import Write
from loregraph.engine.sources.ledger import REPOSITORY
from loregraph.engine.worktrees import following_files
from loregraph.engine.write import scrubbing
from loregraph.engine.write.entries import vetted
from loregraph.model.nodes import Node, Source
from loregraph.store.protocol import Transaction


class Repository:
    def __init__(self, engine: Engine, merger: Merger, guard: Write, root: str) -> None:
        self._engine, self._merger, self._guard = engine, merger, guard
        self.source = Source(root, REPOSITORY)
        """That of the nodes which are read from it."""
        self.top: Path | None = None
        """The worktree's folder. None if the root has only lost files, or git cannot be asked."""
        self.folders: dict[str, str] = {}
        """The folders that this ingest has walked, each with a fingerprint of the ignore rules that it met."""
        self.restore = False
        """Whether to bring back what has been forgotten."""
        self.interrupted = False
        """Whether an earlier ingest may have left its work half done."""
        self.added = 0
        """How many new nodes the area has read from it."""

    @property
    def has_other_files(self) -> bool:
        """Whether this ingest has added or dropped a file of the root."""
        return self.source.root in self._merger.roots_with_other_files

    def store(self, nodes: Iterable[Node], kept: Collection[str]) -> None:
        """Masks and stores the nodes, and drops all others of the source whose ids are not in `kept`."""
        self._merger.add([vetted(node) for node in nodes], exact_positions=True)
        self._merger.keep(kept)
        self._merger.finish(self.source, None, changed=True)
        self._merger.flush()

    def erase(self, ids: Collection[str]) -> None:
        """Removes the nodes as those of an ignored file are, and has the ingest wipe the traces of deleted text."""
        with self.write() as tx:
            removing.remove(self._engine, tx, ids, "(ignored)")
            scrubbing.note_owed(self._engine, tx, [])

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        with self._engine.store.write() as tx, following_files(tx):
            self._guard(tx)
            yield tx
