"""Stores what was read, in short transactions, without undoing what has been said about it since."""

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import nullcontext
from datetime import datetime
from itertools import pairwise
from typing import Any

from loregraph.engine.core import Engine
from loregraph.engine.ingest import departures, reanchoring, redacting, settling
from loregraph.engine.manifest import File, Write
from loregraph.engine.sources import ledger
from loregraph.engine.sources.ledger import Reading
from loregraph.engine.worktrees import following_files
from loregraph.engine.write import tombstones
from loregraph.engine.write.anchors import difference, fingerprint
from loregraph.engine.write.blocklist import FORGOTTEN, forgotten_keys, unforgotten
from loregraph.engine.write.entries import entry_for
from loregraph.engine.write.refs import ref_of
from loregraph.engine.write.revisions import differs, edited_fields
from loregraph.engine.write.storage import save, stated_lifecycle
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import now
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM
from loregraph.model.nodes import INGESTED, LIVING, Node, Source
from loregraph.model.results import Change, Happening
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry

_BATCH = 4000  # nodes and passages; about a fifth of a second under the lock
_MOST_NAMED = 3


class Merger:
    """A file's reading is noted with its last nodes, so an interrupted ingest reads again just what it must."""

    def __init__(self, engine: Engine, *, restore: bool, guard: Write = lambda _: None) -> None:
        """`guard` begins each write, and raises if that must not be made."""
        self._engine = engine
        self._guard = guard
        self._restore = restore
        self._entries: dict[str, Entry] = {}
        self._size = 0
        self._readings: dict[Source, Reading | None] = {}
        self._begun: dict[Source, Reading] = {}
        self._records: dict[str, dict[str, Any]] = {}
        self._holdings: dict[Source, set[str]] = {}
        self._held: set[str] = set()
        self._shifts: dict[str | None, int] = {}
        self._facts: dict[Source, Any] = {}
        self._new_symbols: set[str] = set()
        self.started = now()
        self.revisited: set[Source] = set()
        """The files whose changes are listed."""
        self._changes: list[tuple[Source, str, Happening]] = []
        self.roots_with_other_files: set[str] = set()
        """The roots to which a whole file was added, or from which one was dropped."""
        self.changed: set[Source] = set()
        """The sources of the extracted nodes that it has stored or dropped."""
        self.markers: list[str] = []
        self.written = 0
        self.forgotten = 0
        self._left_out: dict[Source, None] = {}
        self._replaced: dict[tuple[Source, Source, str], int] = Counter()

    def begin(self, source: Source, last: Reading | None) -> None:
        """Starts a file, which counts as unread if only some of its nodes come to be stored."""
        self._begun = {source: (last or ledger.UNREAD).distrusted()}

    def add(self, nodes: Sequence[Node], *, exact_positions: bool, whole: bool = False) -> None:
        """Takes some of the present file's nodes. Those that are `whole` are stored together, with the file's facts."""
        if not exact_positions:
            self._place(nodes)
        if self._size >= _BATCH:
            self.flush()
        for node in nodes:
            if node.position is not None and self._shifts.get(node.parent):
                node = replace(node, position=node.position + self._shifts[node.parent])
            if (self._size >= _BATCH and not whole) or node.id in self._entries:
                self.flush()
            entry = self._entries[node.id] = entry_for(self._engine.schema, node)
            self._size += 1 + len(entry.passages)
        self._held.update(node.id for node in nodes if node.origin == "extracted")

    def keep(self, ids: Collection[str]) -> None:
        """Counts stored nodes among the present file's, without reading them again."""
        self._held.update(ids)

    def finish(self, source: Source, reading: Reading | None, *, changed: bool, file: File | None = None) -> None:
        """Ends a file. If it `changed`, its extracted nodes and its facts are now only those that were given."""
        self._readings[source], self._begun = reading, {}
        for namespace, values in file.records.items() if file else ():
            self._records.setdefault(namespace, {}).update(values)
        if changed:
            self._holdings[source], self._facts[source] = self._held, file and file.facts
        self._held, self._shifts = set(), {}
        self._size += 1
        if self._size >= _BATCH:
            self.flush()

    def abandon(self) -> None:
        """Ends a file that could not be read to its end."""
        self._readings |= self._begun
        self._begun, self._held, self._shifts = {}, set(), {}

    def flush(self) -> None:
        if not self._size:
            return
        with self._engine.store.write() as tx:
            self._guard(tx)
            with following_files(tx):
                dropped = self._drop(tx)
            only_turns = all(entry.node.origin == "stated" for entry in self._entries.values())
            with nullcontext() if only_turns else following_files(tx):
                saved = [entry for entry in self._save(tx, self._unforgotten(tx)) if entry.node.origin == "extracted"]
            self.changed.update(entry.node.source for entry in saved if entry.node.source)
            if dropped and saved:
                with following_files(tx):
                    reanchoring.follow_readers(tx, self._engine.schema, dropped, self._readings)
            if (facts := ledger.note_facts(tx, self._facts)) or dropped or saved:
                self.markers.append(settling.mark(tx, self._new_symbols, facts=facts))
            ledger.note(tx, self._readings | self._begun)
            for namespace, values in self._records.items():
                tx.records.put(namespace, values)
        self._entries, self._readings, self._records, self._holdings, self._size = {}, {}, {}, {}, 0
        self._facts, self._new_symbols = {}, set()

    def changes(self) -> list[Change]:
        rooted = len({source.root for source, _, _ in self._changes}) > 1
        changes = (Change(ref_of(source, name, rooted=rooted), how) for source, name, how in self._changes)
        return sorted(changes, key=lambda change: change.ref)

    def warnings(self, verb: str = "") -> list[str]:
        """`verb` is the operation that can restore what was forgotten."""
        files = sorted(source.path for source in self._left_out)
        named = f", in {', '.join(files[:_MOST_NAMED])}{' and more' * (len(files) > _MOST_NAMED)}" * bool(files)
        advice = f"; {verb} with restore to bring it back" * bool(verb)
        return [f"left out as forgotten: {self.forgotten:,}{named}{advice}"] * bool(self.forgotten) + [
            f"{new.path} has the ids of {kind}s in {old}, and has replaced the words of {count:,}; history has the old"
            for (new, old, kind), count in self._replaced.items()
        ]

    def _list(self, node: Node, how: Happening) -> None:
        if node.source and not node.parent and how in ("added", "removed"):
            self.roots_with_other_files.add(node.source.root)
        if node.source and node.source in self.revisited and "ref" not in node.props:
            self._changes.append((node.source, node.title if node.parent else "", how))

    def _drop(self, tx: Transaction) -> list[Node]:
        ids = [
            id
            for source, held in self._holdings.items()
            for id in tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=LIVING))
            if id not in held
        ]
        nodes = tx.nodes.get(ids).values()
        for node in nodes:
            self._list(node, "removed")
            if node.source:
                self.changed.add(node.source)
        tombstones.drop(tx, nodes, self.started)
        return list(nodes)

    def _place(self, nodes: Sequence[Node]) -> None:
        """Finds how far each sequence must shift to fit its stored part: a file may lack the first parts."""
        for node in nodes:  # a sequence that is begun again is another piece of it
            self._shifts.pop(node.id, None)
        for parent in {
            node.parent for node in nodes if node.parent and node.position is not None
        } - self._shifts.keys():
            if parent in self._entries and any(entry.node.parent == parent for entry in self._entries.values()):
                self.flush()
            with self._engine.store.read() as tx:
                last = tx.nodes.last_position(parent)
                self._shifts[parent] = 0 if last is None else _shift(tx, nodes, parent, last)

    def _unforgotten(self, tx: Transaction) -> list[Entry]:
        if self._restore:
            tx.records.delete(
                FORGOTTEN, {key for entry in self._entries.values() for key in forgotten_keys(entry.node)}
            )
        entries = unforgotten(tx, self._entries.values())
        left_out = [self._entries[id].node for id in sorted(self._entries.keys() - {e.node.id for e in entries})]
        self.forgotten += len(left_out)
        self._left_out |= {node.source: None for node in left_out if node.source}
        for source in {node.source for node in left_out if node.source and self._facts.get(node.source) is not None}:
            kept = [entry.node for entry in entries if entry.node.source == source]
            forgotten = [node for node in left_out if node.source == source]
            self._facts[source], rewritten = redacting.redact(self._engine, self._facts[source], kept, forgotten)
            anew = {node.id: entry_for(self._engine.schema, node) for node in rewritten}
            entries = [anew.get(entry.node.id, entry) for entry in entries]
        return entries

    def _save(self, tx: Transaction, entries: Sequence[Entry]) -> list[Entry]:
        """Returns those that were new or different."""
        before, moment = tx.nodes.get([entry.node.id for entry in entries]), now()
        changed, overlaps = [], set[tuple[Source, Source]]()
        set_aside = {id: stated_lifecycle(old) for id, old in before.items() if stated_lifecycle(old) != "active"}
        for entry in entries:
            read, old = entry.node, before.get(entry.node.id)
            if read.origin == "extracted":
                self._note_change(entry, old if old and old.lifecycle != "gone" else None)
            if old is None:
                node = replace(read, created_at=moment, updated_at=moment, updated_by=SYSTEM)
                # A new part goes with its whole.
                if read.origin == "extracted" and read.parent and read.parent in set_aside:
                    node = replace(node, lifecycle=set_aside.setdefault(node.id, set_aside[read.parent]))
                changed.append(entry._replace(node=node))
                continue
            if _is_the_persons(old, read):
                if (moved := _in_place_of(old, read)) != old:
                    changed.append(entry_for(self._engine.schema, moved))
                if old.position is not None and old.source and read.source and read.source != old.source:
                    overlaps.add((old.source, read.source))
                continue
            edits = _edits(tx, old)
            if (node := _merged(replace(read, **edits), old, moment)) != old:
                changed.append(entry_for(self._engine.schema, node) if edits else entry._replace(node=node))
                if old.position is not None and old.source and read.source and read.source != old.source:
                    overlaps.add((read.source, old.source))
                    if old.body != node.body and old.lifecycle != "gone":
                        self._replaced[read.source, old.source, old.kind] += 1
        departures.note_overlaps(tx, overlaps)
        reanchoring.keep_fresh(tx, (entry.node for entry in changed), before, self._readings)
        Writer(self._engine).run_effects(tx, save(tx, changed, before))
        self.written += len(changed)
        return changed

    def _note_change(self, entry: Entry, old: Node | None) -> None:
        node = entry.node
        if old is None and node.parent and "ref" not in node.props:
            self._new_symbols.update(entry.names)
        if old is None:
            self._list(node, "added")
        elif (structural := difference(fingerprint(old), fingerprint(node))) or old.body != node.body:
            self._list(node, structural or "cosmetic")


def _shift(tx: Transaction, nodes: Sequence[Node], parent: str, last: int) -> int:
    positions = {node.id: node.position or 0 for node in nodes if node.parent == parent}
    shared = tx.nodes.page(Filter(ids=tuple(positions), parents=(parent,), lifecycles=None), 0, 1).values()
    following = max(0, last + 1 - min(positions.values()))
    return next(((node.position or 0) - positions[node.id] for node in shared), following)


def _is_the_persons(old: Node, read: Node) -> bool:
    """Whether an ingest must leave a stored node as it is. It may only follow a change in the node's own file."""
    if INGESTED not in read.props or INGESTED in old.props or old.lifecycle == "gone":
        return False
    return old.source != read.source or old.body == read.body or old.updated_by != SYSTEM


def _in_place_of(old: Node, read: Node) -> Node:
    """A file that has the very words of a node may still show where in its sequence it stands."""
    if old.source == read.source or (old.parent, old.body) == (read.parent, read.body):
        return replace(old, parent=read.parent, position=read.position)
    return old


def _edits(tx: Transaction, node: Node) -> dict[str, Any]:
    """The fields that someone has edited in the graph, which outrank the file."""
    history = [*tx.nodes.revisions(node.id), node] if node.origin == "stated" and node.revision > 1 else []
    fields = {field for old, new in pairwise(history) if new.updated_by != SYSTEM for field in edited_fields(old, new)}
    return {field: getattr(node, field) for field in fields | ({"digest"} if "body" in fields else set())}


def _merged(read: Node, old: Node, moment: datetime) -> Node:
    node = replace(
        tombstones.inheriting(read, old),
        created_at=old.created_at,
        updated_at=old.updated_at,
        updated_by=old.updated_by,
        revision=old.revision,
    )
    if old.origin == "extracted":  # the digest of a file or class changes with its symbols, though its text may not
        edited = differs(old, node) or old.digest != node.digest
    else:
        edited = (old.title, old.body) != (node.title, node.body)
    return replace(node, updated_at=moment, updated_by=SYSTEM, revision=old.revision + 1) if edited else node
