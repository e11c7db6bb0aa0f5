"""Knows forgotten text again after its file has been renamed and edited.

A sketch is a small sample of short hashes of the pairs of words in a text. The share of them that another text has
is about the share of the first that the other repeats.
"""

import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.manifest import Write
from loregraph.engine.writing import FORGOTTEN, forgotten_keys
from loregraph.model.nodes import Node, Source, digest_of
from loregraph.store.protocol import Transaction

SKETCHES = "sketches"
_SAMPLED = 64
_HASHES = 1 << 20  # so few that many pairs of words fit each
_MOST_PARTS = 500  # of a long conversation, since a reader hands over no more at once
_SAME = 0.6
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
    ids, parts = {node.id for node in nodes}, _parts_by_parent(nodes)
    wholes = [node for node in nodes if node.source and node.parent not in ids and node.lifecycle != "gone"]
    sketches = {node.id: _sketch(node, _pairs(node, parts)) for node in wholes}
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
        self._index: dict[tuple[str, int], list[str]] = {}
        for id, sketch in self._sketches.items():
            for pair in sketch.sample:
                self._index.setdefault((sketch.kind, pair), []).append(id)
        self._kinds = {sketch.kind for sketch in self._sketches.values()}
        self._vanished: set[str] = set()

    def note_gone(self, sources: Collection[Source]) -> None:
        gone = set(map(str, sources))
        self._vanished.update(id for id, sketch in self._sketches.items() if sketch.source in gone)

    def inspect(self, nodes: Sequence[Node], *, new_file: bool) -> list[str]:
        """Takes nodes of one file before they are stored. Returns warnings."""
        if not self._sketches or not (new_file or self._vanished):
            return []
        warnings = []
        for id, (shared, node, pairs) in self._closest(nodes).items():
            sketch, found = self._sketches[id], _sketch(node, pairs)
            share, vanished = shared / len(sketch.sample), id in self._vanished
            same = share >= _SAME and found.name == sketch.name and found.size <= _MOST_GROWTH * sketch.size
            alike = share >= _ALIKE_AFTER_RENAME if vanished else share >= _ALIKE and shared >= _FEWEST_SHARED
            if same and vanished and new_file and not self._is_stored(node):
                self._bar(id, node, found)
            elif alike and (new_file or vanished) and not self._is_barred(node):
                warnings.append(
                    f"it is much like what was forgotten in {sketch.source.partition(':')[2]}, and has been read; "
                    f'if it is the same, run "loregraph forget {node.id}"'
                )
        return warnings

    def _closest(self, nodes: Sequence[Node]) -> dict[str, tuple[int, Node, set[int]]]:
        """For each sketch, the node that has the most of its sample, with how many that is and its own pairs."""
        closest: dict[str, tuple[int, Node, set[int]]] = {}
        parts = _parts_by_parent(nodes)
        for node in (node for node in nodes if node.kind in self._kinds):
            pairs = _pairs(node, parts)
            for id, shared in Counter(id for pair in pairs for id in self._index.get((node.kind, pair), ())).items():
                if id not in closest or shared > closest[id][0]:
                    closest[id] = shared, node, pairs
        return closest

    def _bar(self, forgotten: str, node: Node, sketch: _Sketch) -> None:
        self._vanished.remove(forgotten)
        with self._engine.store.write() as tx:
            self._guard(tx)
            tx.records.put(FORGOTTEN, {node.id: None})
            tx.records.put(SKETCHES, {node.id: sketch._asdict()})

    def _is_stored(self, node: Node) -> bool:
        with self._engine.store.read() as tx:
            return any(stored.lifecycle != "gone" for stored in tx.nodes.get([node.id]).values())

    def _is_barred(self, node: Node) -> bool:
        with self._engine.store.read() as tx:
            return bool(tx.records.get(FORGOTTEN, forgotten_keys(node)))


def _sketch(node: Node, pairs: set[int]) -> _Sketch:
    name = digest_of(node.title) if node.parent else ""
    return _Sketch(node.kind, str(node.source), name, len(pairs), sorted(pairs)[:_SAMPLED])


def _parts_by_parent(nodes: Collection[Node]) -> dict[str | None, list[Node]]:
    parts: dict[str | None, list[Node]] = {}
    for node in sorted(nodes, key=lambda node: node.position or 0):
        parts.setdefault(node.parent, []).append(node)
    return parts


def _bodies(node: Node, parts: dict[str | None, list[Node]]) -> Iterator[str]:
    yield node.body
    for part in parts.get(node.id, ()):
        if (part.position or 0) < _MOST_PARTS:
            yield from _bodies(part, parts)


def _pairs(node: Node, parts: dict[str | None, list[Node]]) -> set[int]:
    """A script without spaces has a word for each character."""
    return {
        zlib.crc32(f"{first} {second}".encode()) % _HASHES
        for body in _bodies(node, parts)
        for first, second in pairwise(["", *re.findall(r"[\u0e00-\u0eff\u2e80-\u9fff]|\w+", body.casefold())])
    }
