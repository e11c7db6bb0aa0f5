"""The one loop that brings any mirror up to date from the change log.

How far a mirror has come is a marker in the mirror itself, so one that has lost its latest writes says so. What the log
names is sent as it is now, which makes a step safe to repeat.
"""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from loregraph.areas.mirrors import MIRRORS
from loregraph.drivers.property_graph import Edges, Labels, Mirror, Nodes, flat_edges, flat_nodes
from loregraph.engine import change_log
from loregraph.engine.core import Engine
from loregraph.model.batches import batches
from loregraph.model.errors import Conflict
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.model.results import Progress
from loregraph.store.protocol import Transaction
from loregraph.store.rows import Row, edge_row, node_row
from loregraph.system.garbage_collection import seldom_collecting

_BATCH, _LOADED_NODES, _LOADED_EDGES, _LOADED_CHARACTERS = 1000, 20_000, 100_000, 30_000_000
Tell = Callable[[Progress], object]


class Diverged(Conflict):
    """The mirror is not a copy of this graph, as it is or as it once was."""


class Touched(NamedTuple):
    nodes: set[str]
    starts: set[str]
    """The nodes whose outgoing edges have changed."""


def feed(engine: Engine, mirror: Mirror, tell: Tell, most: int | None = None) -> int:
    """Returns the change that the mirror has reached.

    If more than `most` have come since, or the log no longer has them all, it is filled anew.
    """
    marker, labels = mirror.marker(), Labels(engine.current_schema(at_once=True))
    if not marker:
        return backfill(engine, mirror, tell)
    with engine.store.read() as tx:
        reached = reached_by(tx, marker)
        last = tx.last_change()
        too_far_behind = reached < change_log.start(tx) or (most is not None and last - reached > most)
        anew = too_far_behind or marker.split()[:3] != _marker(tx, reached, labels).split()[:3]
        touched, marker = touched_since(tx, last if anew else reached), _marker(tx, last, labels)
    if anew:
        return backfill(engine, mirror, tell)
    if last > reached:
        _send(engine, mirror, labels, touched, tell)
        mirror.mark(marker)
    return last


def reached_by(tx: Transaction, marker: str) -> int:
    """The change that a marker stands for, if it is one of this graph's."""
    number, *digests = marker.split(" ")
    if not (number.isdecimal() and _is_own(tx, int(number), digests)):
        raise Diverged("it holds another graph, or another history of this one")
    return int(number)


def _is_own(tx: Transaction, sequence: int, digests: list[str]) -> bool:
    if sequence == 0 or sequence >= change_log.start(tx):
        return digests[:1] == [change_log.fingerprint(tx, sequence)]
    if len(digests) < 3:  # a marker of format 1 does not name its graph
        return any(record.value["reached"] == sequence for record in tx.records.all(MIRRORS).values())
    return digests[2] == change_log.identity(tx)


def backfill(engine: Engine, mirror: Mirror, tell: Tell) -> int:
    """Returns the change that the mirror has reached."""
    if mirror.marker() is None and not mirror.is_empty():
        raise Conflict("it holds data that is no mirror's; give it a graph, schema or file of its own")
    mirror.clear()
    labels, done = Labels(engine.current_schema(at_once=True)), 0
    with seldom_collecting(), engine.store.read() as tx:
        totals = tx.totals()
        total = sum(totals.kinds.values()) + sum(totals.relations.values())
        for nodes, edges in everything(tx, labels):
            mirror.load(nodes, edges)
            done += sum(map(len, (*nodes.values(), *edges.values())))
            tell(Progress("copying", done, max(done, total)))
        marker = _marker(tx, last := tx.last_change(), labels)
    mirror.mark(marker)
    return last


def everything(tx: Transaction, labels: Labels) -> Iterator[tuple[Nodes, Edges]]:
    """In batches, the nodes first."""
    ends: dict[str, str] = {}
    for rows in _by_size(tx.archive.rows("nodes")):
        nodes = flat_nodes(labels, rows)
        ends |= {row[0]: label for label, some in nodes.items() for row in some}
        yield nodes, {}
    for rows in batches(tx.archive.rows("edges"), _LOADED_EDGES):
        yield {}, flat_edges(labels, ends, rows)


def touched_since(tx: Transaction, after: int) -> Touched:
    touched = Touched(set(), set())
    while changes := tx.changes(after, _LOADED_EDGES):
        touched.nodes.update(change.id for change in changes if not change.start)
        touched.starts.update(change.start for change in changes if change.start)
        after = changes[-1].sequence
    return touched


def _send(engine: Engine, mirror: Mirror, labels: Labels, touched: Touched, tell: Tell) -> None:
    """No transaction is open while the mirror is waited for. What changes meanwhile is sent again the next time."""
    done, total = 0, len(touched.nodes) + len(touched.starts)
    for ids in batches(touched.nodes, _BATCH):
        with engine.store.read() as tx:
            nodes = tx.nodes.get(ids)
        mirror.put_nodes(flat_nodes(labels, map(node_row, nodes.values())), [id for id in ids if id not in nodes])
        tell(Progress("copying", done := done + len(ids), total))
    for ids in batches(touched.starts, _BATCH):
        with engine.store.read() as tx:
            edges = tx.edges.of(ids, "out")
            ends = _labels_of(tx, labels, {*ids, *(edge.to_id for edge in edges)})
        starts: dict[str, list[str]] = {}
        for id in ends.keys() & ids:
            starts.setdefault(ends[id], []).append(id)
        mirror.put_edges(starts, flat_edges(labels, ends, map(edge_row, edges)))
        tell(Progress("copying", done := done + len(ids), total))


def _labels_of(tx: Transaction, labels: Labels, ids: Collection[str]) -> dict[str, str]:
    found = tx.nodes.labels(Filter(ids=tuple(ids), lifecycles=None))
    return {node.id: labels.of_node(node.kind, node.lifecycle) for node in found}


def _marker(tx: Transaction, sequence: int, labels: Labels) -> str:
    """A change's number, its fingerprint, the labels that had to give way, and the graph's identity."""
    return f"{sequence} {change_log.fingerprint(tx, sequence)} {digest_of(*labels.renamed)} {change_log.identity(tx)}"


def _by_size(nodes: Iterator[Row]) -> Iterator[list[Row]]:
    batch, size = list[Row](), 0
    for row in nodes:
        batch.append(row)
        size += len(row[3])
        if len(batch) == _LOADED_NODES or size > _LOADED_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
