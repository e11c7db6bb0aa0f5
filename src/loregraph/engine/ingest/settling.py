"""What follows the reading and needs every file: renames, the areas' edges, and anchors that waited for a symbol.

A marker is committed with each batch of extracted nodes, so that work which was interrupted is finished later.
"""

from collections.abc import Collection, Mapping
from datetime import datetime
from typing import NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.sources.ledger import MARKERS
from loregraph.engine.symbols import symbol_key
from loregraph.engine.worktrees import following_files
from loregraph.engine.write import tombstones
from loregraph.engine.write.anchors import anchor_named
from loregraph.engine.write.entries import symbols_in
from loregraph.engine.write.staleness import report_outdated
from loregraph.model.ids import random_id
from loregraph.model.results import Progress
from loregraph.store.protocol import Transaction
from loregraph.store.values import Record

_TRIES = 5


class Settled(NamedTuple):
    stale: list[str]
    warnings: list[str]


def mark(tx: Transaction, new_symbols: Collection[str], *, facts: bool) -> str:
    """Notes the keys of the symbols that a batch adds, and whether it changes facts. Returns the marker's id."""
    tx.records.put(MARKERS, {(id := random_id()): {"symbols": sorted(new_symbols), "facts": facts}})
    return id


def is_unsettled(tx: Transaction) -> bool:
    return bool(tx.records.all(MARKERS))


def settle(
    engine: Engine, own: Collection[str], since: datetime, *, thorough: bool = False, report: Report = lambda _: None
) -> Settled:
    """`own` has the markers of the present ingest, which began at `since`."""
    for _ in range(_TRIES):
        if settled := _attempt(engine, own, since, thorough, report):
            return settled
    return Settled([], ["another ingest is under way, and calls may be missing until it ends"])


def _attempt(engine: Engine, own: Collection[str], since: datetime, thorough: bool, report: Report) -> Settled | None:
    """Gives up when another ingest changes the facts meanwhile."""
    warnings: list[str] = []
    with engine.store.read() as tx:
        if not (markers := tx.records.all(MARKERS)):
            return Settled([], [])
        # Another run may have dropped nodes, with their edges, that are back now as if nothing had changed.
        changing = {id for id, marker in markers.items() if marker.value["facts"]}
        resolvers = [area.resolve for area in engine.manifests if area.resolve and changing]
        resolutions = [resolve(tx, thorough or not changing.issubset(own), warnings.append) for resolve in resolvers]
    for write, done, total in (step for resolution in resolutions for step in resolution):
        with engine.store.write() as tx:
            if not _is_current(tx, markers):
                return None
            write(tx)
        report(Progress("resolving", done, total))
    with engine.store.write() as tx, following_files(tx):
        if not _is_current(tx, markers):
            return None
        tombstones.pass_on(tx, engine.schema, since)
        _anchor_waiting(tx, {key for marker in markers.values() for key in marker.value["symbols"]})
        stale = report_outdated(engine, tx)
        tx.records.delete(MARKERS, markers)
    return Settled(stale, warnings)


def _is_current(tx: Transaction, markers: Mapping[str, Record]) -> bool:
    def of_facts(records: Mapping[str, Record]) -> set[str]:
        return {id for id, marker in records.items() if marker.value["facts"]}

    return of_facts(tx.records.all(MARKERS)) == of_facts(markers)


def _anchor_waiting(tx: Transaction, keys: set[str]) -> None:
    for node in tx.nodes.get(tx.nodes.referrers(keys)).values():
        anchor_named(tx, node, [name for name in symbols_in(node) if symbol_key(name) in keys])
