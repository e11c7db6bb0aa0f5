"""Named points in a graph's history, and what changed between two.

A snapshot is a place in the change log with the counts of that moment. It holds no text, so it costs little to
keep and cannot keep anything from being forgotten.
"""

import builtins
from collections.abc import Iterator, Mapping
from datetime import datetime

from loregraph.engine.core import Area
from loregraph.language.dates import now, parse_time
from loregraph.language.decoding import clean
from loregraph.model import checks, limits
from loregraph.model.errors import Conflict, InvalidInput, NotFound, did_you_mean, quoted
from loregraph.model.frozen import frozen
from loregraph.model.nodes import Node
from loregraph.model.operations import Operation
from loregraph.store.protocol import Transaction
from loregraph.store.values import Change

_SNAPSHOTS = "snapshots"
_PAGE = 10_000


@frozen
class Snapshot:
    name: str
    taken_at: datetime
    sequence: int
    kinds: Mapping[str, int]
    relations: Mapping[str, int]


@frozen
class Difference:
    """`kinds` and `relations` have the counts that changed, by how much. Nodes are given as they are now."""

    kinds: Mapping[str, int]
    relations: Mapping[str, int]
    added: list[Node]
    changed: list[Node]
    removed: list[str]
    """The ids of the nodes that were deleted."""


class Snapshots(Area):
    """`graph.snapshots`."""

    @Operation("admin", "writes", idempotent=False)
    def take(self, name: str | None = None) -> Snapshot:
        """Names the graph's present state. By default the name is the time."""
        given = f"{now():%Y-%m-%dT%H:%M:%S.%f}" if name is None else checks.text("name", name, limits.NAME_CHARACTERS)
        with self._engine.store.write() as tx:
            taken = _present(tx, clean(given).strip())
            if tx.records.get(_SNAPSHOTS, [taken.name]):
                raise Conflict(f"there is a snapshot {quoted(taken.name)} already")
            value = {"taken_at": taken.taken_at.isoformat(), "sequence": taken.sequence}
            tx.records.put(_SNAPSHOTS, {taken.name: value | {"kinds": taken.kinds, "relations": taken.relations}})
        return taken

    @Operation("admin", "reads")
    def list(self) -> builtins.list[Snapshot]:
        """Lists the snapshots, the oldest first."""
        with self._engine.store.read() as tx:
            return sorted(_stored(tx).values(), key=lambda snapshot: snapshot.taken_at)

    @Operation("admin", "reads")
    def diff(self, first: str, second: str | None = None) -> Difference:
        """Returns what changed from one snapshot to a later one, or to the present."""
        with self._engine.store.read() as tx:
            start, end = _named(tx, first), _present(tx, "") if second is None else _named(tx, second)
            if start.sequence > end.sequence:
                raise InvalidInput(f"{quoted(first)} is later than {quoted(second)}; give the earlier snapshot first")
            before: dict[str, bool] = {}  # whether each node existed
            after: dict[str, bool] = {}
            for change in _node_changes(tx, end.sequence):
                (before if change.sequence <= start.sequence else after)[change.id] = change.operation == "put_node"
            nodes = tx.nodes.get([id for id, exists in after.items() if exists])
        return Difference(
            kinds=_shift(start.kinds, end.kinds),
            relations=_shift(start.relations, end.relations),
            added=[nodes[id] for id in after if id in nodes and not before.get(id)],
            changed=[nodes[id] for id in after if id in nodes and before.get(id)],
            removed=[id for id, exists in after.items() if not exists and before.get(id)],
        )


def bookmarks(tx: Transaction) -> list[int]:
    return [snapshot.sequence for snapshot in _stored(tx).values()]


def _present(tx: Transaction, name: str) -> Snapshot:
    totals = tx.totals()
    return Snapshot(name, now(), tx.last_change(), totals.kinds, totals.relations)


def _stored(tx: Transaction) -> dict[str, Snapshot]:
    records = tx.records.all(_SNAPSHOTS).values()
    return {name: Snapshot(name, **value | {"taken_at": parse_time(value["taken_at"])}) for name, value, _ in records}


def _named(tx: Transaction, name: str) -> Snapshot:
    stored = _stored(tx)
    if checks.text("a snapshot's name", name, limits.NAME_CHARACTERS) not in stored:
        raise NotFound(f"no snapshot {quoted(name)}{did_you_mean(name, stored)}")
    return stored[name]


def _node_changes(tx: Transaction, last: int) -> Iterator[Change]:
    cursor = 0
    while cursor < last and (page := tx.changes(cursor, _PAGE, own=True)):
        yield from (change for change in page if change.sequence <= last and change.operation.endswith("_node"))
        cursor = page[-1].sequence


def _shift(before: Mapping[str, int], after: Mapping[str, int]) -> dict[str, int]:
    shifts = {name: after.get(name, 0) - before.get(name, 0) for name in sorted({*before, *after})}
    return {name: shift for name, shift in shifts.items() if shift}
