"""Knows forgotten text again after it has been renamed, moved or edited.

A sketch is a small sample of short hashes of the pairs of words in a text. The share of them that another text has
is about the share of the first that the other repeats.
"""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.manifest import Write
from loregraph.engine.write.blocklist import FORGOTTEN, forgotten_keys
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Node, Source
from loregraph.store.protocol import Transaction

SKETCHES = "sketches"
_SAMPLED = 64
_HASHES = 1 << 20  # so few that many pairs of words fit each
_MOST_PARTS = 500  # of a long conversation, since a reader hands over no more at once
_SAME = 0.6
_CONTAINED = 0.8
_ALIKE = 0.5
_ALIKE_AFTER_RENAME = 0.25
_FEWEST_SHARED = 3
_MOST_GROWTH = 5


class _Sketch(NamedTuple):
    kind: str
    source: str
    name: str
    """A hash of the title of a part. A whole has none, since its title may follow its file's name."""
    size: int
    sample: list[int]


def remember(tx: Transaction, nodes: Collection[Node]) -> None:
    """Sketches each of the forgotten nodes that was read from a file and is no part of another of them."""
    pairs = _pairs_by_id(nodes)
    wholes = [node for node in nodes if node.source and node.parent not in pairs and node.lifecycle != "gone"]
    sketches = {node.id: _sketch(node, pairs[node.id]) for node in wholes}
    tx.records.put(SKETCHES, {id: sketch._asdict() for id, sketch in sketches.items() if sketch.sample})


class Lookalikes:
    """Looks at what one ingest reads. It bars forgotten text whose file was renamed, and warns of other likenesses."""

    def __init__(self, engine: Engine, guard: Write) -> None:
        self._engine = engine
        self._guard = guard
        with engine.store.read() as tx:
            records = tx.records.all(SKETCHES)
            barred = tx.records.get(FORGOTTEN, records) if records else {}  # the others have been restored
        self._sketches = {id: _Sketch(**records[id].value) for id in barred}
        self._index: dict[int, list[str]] = {}
        for id, sketch in self._sketches.items():
            for pair in sketch.sample:
                self._index.setdefault(pair, []).append(id)
        self._vanished: set[str] = set()

    def note_gone(self, sources: Collection[Source]) -> None:
        gone = set(map(str, sources))
        self._vanished.update(id for id, sketch in self._sketches.items() if sketch.source in gone)

    def inspect(self, nodes: Sequence[Node], *, new_file: bool) -> list[str]:
        """Takes nodes of one file before they are stored. Returns warnings."""
        suspects = self._suspects(nodes) if self._sketches else []
        if not suspects:
            return []
        with self._engine.store.read() as tx:
            stored = [node for node in tx.nodes.get([node.id for node in nodes]).values() if node.lifecycle != "gone"]
        if new_file:
            self._bar_renamed(self._vanished.intersection(suspects), nodes, {node.id for node in stored})
        with self._engine.store.read() as tx:
            barred = set(tx.records.get(FORGOTTEN, {key for node in nodes for key in forgotten_keys(node)}))
        fresh = []
        for node in nodes:  # each part follows its whole
            if barred.isdisjoint(forgotten_keys(node)):
                fresh.append(node)
            else:
                barred.add(node.id)
        pairs, earlier = _pairs_by_id(fresh), _pairs_by_id(stored)
        warnings = []
        for id in suspects:
            around = _ancestors(id, nodes)  # they repeat its name and signature
            alike = [
                node
                for node in fresh
                if node.id not in around
                and self._is_alike(id, pairs[node.id])
                and not self._is_alike(id, earlier.get(node.id, set()))
            ]
            if alike:
                sketch = self._sketches[id]
                node = max(alike, key=lambda node: _closeness(sketch, node, pairs[node.id]))
                warnings.append(
                    f"it is much like what was forgotten in {sketch.source.partition(':')[2]}, and has been read; "
                    f'if it is the same, run "loregraph forget {node.id}"'
                )
        return list(dict.fromkeys(warnings))

    def _bar_renamed(self, vanished: Collection[str], nodes: Sequence[Node], stored: Collection[str]) -> None:
        pairs = _pairs_by_id(nodes) if vanished else {}
        for id in sorted(vanished):
            sketch = self._sketches[id]
            if same := [node for node in nodes if node.id not in stored and _is_same(sketch, node, pairs[node.id])]:
                node = max(same, key=lambda node: _closeness(sketch, node, pairs[node.id]))
                self._bar(id, node, _sketch(node, pairs[node.id]))

    def _suspects(self, nodes: Sequence[Node]) -> list[str]:
        """The sketches of which the nodes together have enough. For most files, this one pass is all the work."""
        found = {pair for node in nodes for pair in self._index.keys() & _own_pairs(node)}
        counts = Counter(id for pair in found for id in self._index[pair])
        return sorted(id for id, shared in counts.items() if self._is_enough(id, shared))

    def _is_enough(self, id: str, shared: int) -> bool:
        share = shared / len(self._sketches[id].sample)
        return share >= _ALIKE_AFTER_RENAME if id in self._vanished else share >= _ALIKE and shared >= _FEWEST_SHARED

    def _is_alike(self, id: str, pairs: set[int]) -> bool:
        """A much longer text has some of any sample by chance, and so must have nearly all of it."""
        sketch = self._sketches[id]
        shared = len(pairs.intersection(sketch.sample))
        if len(pairs) > _MOST_GROWTH * sketch.size:
            return shared >= max(_CONTAINED * len(sketch.sample), _FEWEST_SHARED)
        return self._is_enough(id, shared)

    def _bar(self, forgotten: str, node: Node, sketch: _Sketch) -> None:
        self._vanished.remove(forgotten)
        with self._engine.store.write() as tx:
            self._guard(tx)
            tx.records.put(FORGOTTEN, {node.id: None})
            tx.records.put(SKETCHES, {node.id: sketch._asdict()})


def _is_same(sketch: _Sketch, node: Node, pairs: set[int]) -> bool:
    share = len(pairs.intersection(sketch.sample)) / len(sketch.sample)
    return share >= _SAME and _name(node) == sketch.name and len(pairs) <= _MOST_GROWTH * sketch.size


def _closeness(sketch: _Sketch, node: Node, pairs: set[int]) -> tuple[bool, int, int]:
    shared = len(pairs.intersection(sketch.sample))
    return node.kind == sketch.kind, shared, -len(pairs)


def _ancestors(id: str, nodes: Collection[Node]) -> set[str]:
    parents = {node.id: node.parent for node in nodes}
    found = set()
    while parent := parents.get(id):
        found.add(id := parent)
    return found


def _name(node: Node) -> str:
    return digest_of(node.title) if node.parent else ""


def _sketch(node: Node, pairs: set[int]) -> _Sketch:
    return _Sketch(node.kind, str(node.source), _name(node), len(pairs), sorted(pairs)[:_SAMPLED])


def _pairs_by_id(nodes: Collection[Node]) -> dict[str, set[int]]:
    """Those of each node, with those of its parts."""
    by_id = {node.id: node for node in nodes}
    found: dict[str, set[int]] = {id: set() for id in by_id}
    for node in nodes:
        own = _own_pairs(node)
        found[node.id] |= own
        while node.parent in by_id and node.parent and (node.position or 0) < _MOST_PARTS:
            node = by_id[node.parent]
            found[node.id] |= own
    return found


def _own_pairs(node: Node) -> set[int]:
    """A script without spaces has a word for each character."""
    words = re.findall(r"[\u0e00-\u0eff\u2e80-\u9fff]|\w+", node.body.casefold())
    return {zlib.crc32(f"{first} {second}".encode()) % _HASHES for first, second in pairwise(["", *words])}
