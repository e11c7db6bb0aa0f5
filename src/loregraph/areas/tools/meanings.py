"""How close a request lies to what each tool is for: to its description, its name and the requests it has served."""

import threading
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from loregraph.areas.tools import LANE
from loregraph.engine.meanings import Meaning
from loregraph.language.embeddings import Vectors
from loregraph.store.protocol import Transaction

_NAME, _USE = 0.5, 0.5  # their weights beside the description's
_SHARED, _FEW = 0.5, 20  # how much of what all tools have in common is taken out, once they are more than a few
_BREADTH = 0.3


class Closeness(NamedTuple):
    """By place. Each is 0 for unrelated text, and for a tool without a vector."""

    plain: Vectors
    ranking: Vectors
    """Better for telling tools apart, and no measure of whether any fits."""
    to_a_use: Vectors


class _Arrays(NamedTuple):
    centres: Vectors
    common: Vectors
    scales: Vectors
    uses: Vectors
    places_of_uses: Vectors


class Meanings:
    def __init__(self, ids: Sequence[str], served: Mapping[int, Sequence[str]], earlier: "Meanings | None") -> None:
        self._ids, self._served = ids, served
        self._wanted = [*ids, *(id for uses in served.values() for id in uses)]
        self._space: str = earlier._space if earlier else ""
        self._vectors: dict[str, Vectors] = dict(earlier._vectors) if earlier else {}
        self._arrays: _Arrays | None = None
        self._lacking_at: int | None = None  # how many vectors the lane had, when some were still to come
        self._turn = threading.Lock()

    def drop(self, ids: Collection[str]) -> None:
        with self._turn:
            for id in ids:
                self._vectors.pop(id, None)

    def closeness(self, tx: Transaction, meaning: Meaning) -> Closeness:
        arrays, query, baseline = self._current(tx, meaning), meaning.vector, meaning.space.baseline
        # einsum, because BLAS starts threads that cost more than this product
        cosines = np.einsum("ij,j->i", arrays.centres, query)
        to_a_use = np.zeros(len(cosines), np.float32)
        np.maximum.at(to_a_use, arrays.places_of_uses.astype(int), np.einsum("ij,j->i", arrays.uses, query))
        plain, to_a_use = (np.maximum(values - baseline, 0) / (1 - baseline) for values in (cosines, to_a_use))
        return Closeness(plain, (cosines - arrays.common @ query) * arrays.scales / (1 - baseline), to_a_use)

    def _current(self, tx: Transaction, meaning: Meaning) -> _Arrays:
        space = meaning.space.id
        with self._turn:
            outdated = self._lacking_at is not None and self._lacking_at != tx.vectors.counts().get((space, LANE), 0)
            if self._arrays is None or self._space != space or outdated:
                self._vectors = self._vectors if self._space == space else {}
                for id, rows in tx.vectors.of(space, [id for id in self._wanted if id not in self._vectors]).items():
                    self._vectors[id] = rows[0] + _NAME * rows[-1] if len(rows) > 1 else rows[0]
                complete = all(map(self._vectors.__contains__, self._wanted))
                self._lacking_at = None if complete else tx.vectors.counts().get((space, LANE), 0)
                self._space, self._arrays = space, self._built(len(meaning.vector))
            return self._arrays

    def _built(self, dimensions: int) -> _Arrays:
        nothing = np.zeros(dimensions, np.float32)
        sums = np.array([self._vectors.get(id, nothing) for id in self._ids])
        pairs = [
            (place, self._vectors[id]) for place, uses in self._served.items() for id in uses if id in self._vectors
        ]
        places = np.array([place for place, _ in pairs], np.float32)
        uses = np.array([vector for _, vector in pairs], np.float32).reshape(-1, dimensions)
        lengths, uses = _lengths(sums), uses / _lengths(uses)[:, None]
        np.add.at(sums, places.astype(int), _USE * uses)
        centres = sums / _lengths(sums)[:, None]
        # The centre of requests that differ lies far from each of them, which is made up for.
        coherence = _lengths(sums) / (lengths + _USE * np.bincount(places.astype(int), minlength=len(sums)))
        common = _SHARED * len(sums) / (len(sums) + _FEW) * centres.mean(axis=0)
        scales = centres.any(axis=1) * coherence**-_BREADTH / _lengths(centres - common)
        return _Arrays(centres, common, scales.astype(np.float32), uses, places)


def _lengths(vectors: Vectors) -> Vectors:
    lengths: Vectors = np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-6)
    return lengths
