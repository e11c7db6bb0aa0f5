"""Stores what was read, in short transactions, without undoing what has been said about it since."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from loregraph.engine.core import Engine
from loregraph.engine.entries import entry_for
from loregraph.engine.ingest import ledger
from loregraph.engine.ingest.ledger import Reading
from loregraph.engine.writing import FORGOTTEN, differs, drop, save
from loregraph.language.dates import now
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Node, Source
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry

_BATCH = 4000  # nodes and passages; about a fifth of a second under the lock
_READER = "ingest"


class Merger:
    """A file's reading is noted with its last nodes, so an interrupted ingest reads again just what it must."""

    def __init__(self, engine: Engine, *, restore: bool) -> None:
        self._engine = engine
        self._restore = restore
        self._entries: dict[str, Entry] = {}
        self._size = 0
        self._readings: dict[Source, Reading | None] = {}
        self._holdings: dict[Source, set[str]] = {}
        self.written = 0
        self.forgotten = 0

    def add(self, node: Node) -> None:
        if self._size >= _BATCH or node.id in self._entries:
            self.flush()
        entry = self._entries[node.id] = entry_for(self._engine.schema, node)
        self._size += 1 + len(entry.passages)

    def finish(self, source: Source, reading: Reading | None, nodes: Sequence[Node] | None) -> None:
        """Ends a file. Its extracted nodes are now `nodes` alone, or stay as they were if that is None."""
        self._readings[source] = reading
        if nodes is not None:
            self._holdings[source] = {node.id for node in nodes if node.origin == "extracted"}
        self._size += 1
        if self._size >= _BATCH:
            self.flush()

    def placed(self, nodes: Sequence[Node]) -> list[Node]:
        """The nodes, with each sequence shifted to fit the part of it that is stored.

        A file may hold a later part of a conversation, or have lost its first turns.
        """
        if any(node.parent in self._entries for node in nodes):
            self.flush()
        shifts: dict[str | None, int] = {None: 0}
        with self._engine.store.read() as tx:
            for node in nodes:
                if node.parent is not None and node.position is not None and node.parent not in shifts:
                    last = tx.nodes.last_position(node.parent)
                    shifts[node.parent] = 0 if last is None else _shift(tx, nodes, node.parent, last)
        return [
            replace(node, position=node.position + shifts[node.parent])
            if node.position is not None and shifts[node.parent]
            else node
            for node in nodes
        ]

    def flush(self) -> None:
        if not self._size:
            return
        with self._engine.store.write() as tx:
            entries = self._unforgotten(tx)
            before, moment = tx.nodes.get([entry.node.id for entry in entries]), now()
            merged = [(entry, _merged(entry.node, before.get(entry.node.id), moment)) for entry in entries]
            changed = [entry._replace(node=node) for entry, node in merged if node]
            save(tx, changed, before)
            for source, ids in self._holdings.items():
                drop(tx, set(tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=LIVING))) - ids)
            ledger.note(tx, self._readings)
        self.written += len(changed)
        self._entries, self._readings, self._holdings, self._size = {}, {}, {}, 0

    def _unforgotten(self, tx: Transaction) -> list[Entry]:
        ids = {entry.node.parent for entry in self._entries.values() if entry.node.parent}.union(self._entries)
        if self._restore:
            tx.records.delete(FORGOTTEN, ids)
        barred = tx.records.get(FORGOTTEN, ids)
        entries = [entry for id, entry in self._entries.items() if id not in barred and entry.node.parent not in barred]
        self.forgotten += len(self._entries) - len(entries)
        return entries


def _shift(tx: Transaction, nodes: Sequence[Node], parent: str, last: int) -> int:
    positions = {node.id: node.position or 0 for node in nodes if node.parent == parent}
    shared = tx.nodes.page(Filter(ids=tuple(positions), lifecycles=None), 0, 1).values()
    return next(((node.position or 0) - positions[node.id] for node in shared), last + 1)


def _merged(read: Node, old: Node | None, moment: datetime) -> Node | None:
    """The node to store, or None when the stored one stands."""
    if old is None:
        return replace(read, created_at=moment, updated_at=moment, updated_by=_READER)
    if old.origin == "stated" and old.updated_by != _READER:  # someone's edit outranks the file
        return None
    node = replace(
        read,
        lifecycle="active" if old.lifecycle == "gone" else old.lifecycle,
        permanent=old.permanent,
        created_at=old.created_at,
        updated_at=old.updated_at,
        updated_by=old.updated_by,
        revision=old.revision,
    )
    if differs(old, node):
        return replace(node, updated_at=moment, updated_by=_READER, revision=old.revision + 1)
    return None if node == old else node
