"""BM25 over texts that are held in memory."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np

from loregraph.language.embeddings import Vectors

_SATURATION, _LENGTH_WEIGHT = 1.2, 0.4


class Keywords:
    def __init__(self, texts: Mapping[int, Counter[str]], size: int) -> None:
        """`texts` has the terms of some of `size` places."""
        self._size = size
        average = sum(terms.total() for terms in texts.values()) / max(1, len(texts)) or 1
        postings: dict[str, tuple[list[int], list[float]]] = {}
        for place, terms in texts.items():
            damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * terms.total() / average)
            for term, count in terms.items():
                places, weights = postings.get(term) or postings.setdefault(term, ([], []))
                places.append(place)
                weights.append(count / (count + damping))
        self._postings = {
            term: (np.array(places), np.array(weights, np.float32) * (_rarity(len(places), size) / _rarity(1, size)))
            for term, (places, weights) in postings.items()
        }

    def __contains__(self, term: str) -> bool:
        return term in self._postings

    def scores(self, terms: Iterable[str]) -> Vectors:
        """A term that only one text has adds about a half."""
        scores = np.zeros(self._size, np.float32)
        for places, weights in filter(None, map(self._postings.get, terms)):
            scores[places] += weights
        return scores


def _rarity(count: int, size: int) -> float:
    return math.log(1 + (size - count + 0.5) / (count + 0.5))
