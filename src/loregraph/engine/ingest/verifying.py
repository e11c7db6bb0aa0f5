"""Checks that the graph holds what its files say, without trusting the ledger, and mends what differs.

A check is the repair itself, run against a store that notes the writes and makes none.
"""

import json
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from copy import copy
from functools import partial
from pathlib import Path
from posixpath import basename
from typing import Any, cast

from loregraph.engine.core import Engine
from loregraph.engine.ingest.reading import versions_of
from loregraph.engine.ingest.run import in_turn
from loregraph.engine.ingest.scanning import Found
from loregraph.engine.ingest.screening import readers_for
from loregraph.engine.ingest.settling import is_unsettled, mark
from loregraph.engine.ingest.syncing import Run
from loregraph.engine.sources import ledger, roots
from loregraph.engine.sources.ledger import Reading
from loregraph.engine.worktrees.registry import folder_as_read
from loregraph.language.secrets.values import MASK
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Edge, Node, Source
from loregraph.store.protocol import Store, Transaction
from loregraph.store.proxy import Proxy
from loregraph.store.values import Entry


def wrong_files(engine: Engine) -> set[Source]:
    """The files whose nodes or edges are not what reading them gives, although they count as read."""
    preview, trial = _Preview(engine.store), copy(engine)
    trial.store = cast(Store, Proxy(engine.store, write=preview.write))
    with engine.store.read() as tx:
        before = tx.last_change()
    _read_again(trial, Run(trial), preview.read_by_others)
    with engine.store.read() as tx:
        resolvers = [] if is_unsettled(tx) else [area.resolve for area in engine.manifests if area.resolve]
        resolutions = [resolve(tx, True, lambda _: None) for resolve in resolvers]
    for write, _, _ in (step for resolution in resolutions for step in resolution):
        with preview.write() as tx:
            write(tx)
    with engine.store.read() as tx:  # what an ingest has changed meanwhile is no fault
        return preview.wrong - _changed_since(tx, before)


def repair(engine: Engine) -> None:
    """What was forgotten stays forgotten."""

    def work(run: Run) -> None:
        outdated = _read_again(engine, run, set())
        with engine.store.write() as tx:
            ledger.note(tx, {source: reading.distrusted() for source, reading in outdated.items()})
            mark(tx, (), facts=True)  # a marker that is not the run's own has every file resolved anew

    in_turn(engine, partial(Run, engine), work)


def _changed_since(tx: Transaction, after: int) -> set[Source | None]:
    ids = {change.start or change.id for change in tx.changes(after, tx.last_change() - after)}
    return {label.source for label in tx.nodes.labels(Filter(ids=tuple(ids), lifecycles=None))}


def _read_again(engine: Engine, run: Run, read_by_others: set[Source]) -> dict[Source, Reading]:
    """Reads the files that are as the ledger has them, and returns the readings of the rest.

    It adds to `read_by_others` those that other versions of the readers have read.
    """
    with engine.store.read() as tx:
        registered, labels = roots.registered(engine, tx), tx.nodes.labels(Filter(lifecycles=LIVING))
    extracted = {label.source for label in labels if label.source and label.origin == "extracted"}
    stated = {label.source for label in labels if label.origin == "stated"}  # as turns, which outlive their file
    outdated = {}
    for root in registered:
        with engine.store.read() as tx:
            known, top = ledger.readings(tx, root.name), folder_as_read(engine, tx, root)
            held = ledger.sources_of_facts(tx, root.name) | {source for source in extracted if source.root == root.name}
        for source in held - known.keys() - {Source(root.name, ledger.REPOSITORY)}:
            run.merger.finish(source, None, changed=True)
        files = {}
        for source, last in known.items():
            location, readers = top / source.path, readers_for(engine, basename(source.path))
            if last.grows or not last.digest or source in stated:
                continue
            if last.readers == versions_of(readers[:-1]):  # the fallback has declined it
                readers = readers[:-1]
            if last.readers != versions_of(readers):
                read_by_others.add(source)
            if readers and _has_digest(location, last.digest):
                files[source] = (
                    Found(source.path, str(location), last.named, last.tracked, last.waived, bool(last.waived)),
                    readers,
                )
            else:
                outdated[source] = last
        run.read_files(files, {source: known[source].distrusted() for source in files})
    return outdated


def _has_digest(location: Path, digest: str) -> bool:
    with suppress(OSError):
        return os.path.isfile(location) and ledger.digest_of_file(location) == digest
    return False


class _Preview:
    """Gives transactions whose writes only note the files that they concern."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self.wrong: set[Source] = set()
        self.read_by_others: set[Source] = set()
        """Their facts, props and masking may rightly differ from what today's readers give."""

    @contextmanager
    def write(self, *, wait: bool = True) -> Iterator[Transaction]:
        with self._store.read() as tx:
            note_nodes, note_edges = partial(self._note_nodes, tx), partial(self._note_edges, tx)
            nodes = Proxy(
                tx.nodes, put=partial(self._note_put, tx), delete=note_nodes, set_lifecycle=_skip, keep_revisions=_skip
            )
            edges = Proxy(tx.edges, put=note_edges, delete=note_edges)
            records = Proxy(tx.records, put=partial(self._note_facts, tx), delete=_skip)
            yield cast(Transaction, Proxy(tx, nodes=nodes, edges=edges, records=records))

    def _note_put(self, tx: Transaction, entries: Sequence[Entry]) -> None:
        stored = tx.nodes.get([entry.node.id for entry in entries])
        for node, *_ in entries:
            if node.origin != "extracted" or not node.source:
                continue
            if node.source not in self.read_by_others or not _is_alike(node, stored.get(node.id)):
                self.wrong.add(node.source)

    def _note_nodes(self, tx: Transaction, ids: Collection[str]) -> None:
        found = tx.nodes.labels(Filter(ids=tuple(ids), origin="extracted", lifecycles=LIVING))
        self.wrong |= {label.source for label in found if label.source}

    def _note_edges(self, tx: Transaction, edges: Sequence[Edge]) -> None:
        self._note_nodes(tx, {edge.from_id for edge in edges})

    def _note_facts(self, tx: Transaction, namespace: str, values: Mapping[str, Any], *_: object) -> None:
        if namespace == ledger.FACTS:
            stored = tx.records.get(namespace, values)
            for key, value in values.items():
                source = Source(*key.split(":", 1))
                differs = key not in stored or stored[key].value != json.loads(json.dumps(value))
                if differs and source not in self.read_by_others:
                    self.wrong.add(source)


def _is_alike(node: Node, stored: Node | None) -> bool:
    if stored is None or (node.lifecycle == "gone") != (stored.lifecycle == "gone"):
        return False
    return node.digest == stored.digest or MASK in node.body + stored.body


def _skip(*arguments: object) -> None:
    """Stands for a write that says nothing about a file."""
