"""The arithmetic of vector search.

A vector is stored as one signed byte a dimension. Its sketch is its passage's id and then its sign bits,
in little-endian words of 64 bits; a million sketches of 384 dimensions take 56 MB.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from loregraph.language.embeddings import Vectors
from loregraph.store.quantizing import quantized

_BLOCK = 32_768
_WORD = np.dtype("<u8")
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[None], axis=0).astype(np.float32)


def pack(ids: Sequence[int], vectors: Vectors) -> Iterator[tuple[bytes, bytes]]:
    """The sketch and the stored form of each vector."""
    for id, signs, vector in zip(ids, _signs(vectors), quantized(vectors), strict=True):
        yield id.to_bytes(8, "little") + signs.tobytes(), vector.tobytes()


def cosines(query: Vectors, stored: bytes) -> list[float]:
    matrix = np.frombuffer(stored, np.int8).reshape(-1, len(query)).astype(np.float32)
    # einsum, because BLAS starts threads that cost more than this little product
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix) * float(np.square(query).sum()))
    found: list[float] = (np.einsum("ij,j->i", matrix, query) / np.maximum(lengths, 1e-12)).tolist()
    return found


def _signs(vectors: Vectors) -> NDArray[np.uint64]:
    signs = np.zeros((len(vectors), vectors.shape[1] + -vectors.shape[1] % 64), np.bool_)
    signs[:, : vectors.shape[1]] = vectors > 0
    return np.packbits(signs, axis=1).view(_WORD)


def _distances(words: NDArray[np.uint64], signs: NDArray[np.uint64]) -> NDArray[np.uint16]:
    """In how many bits each column differs. A block at a time, so that the steps between stay in the cache."""
    distances = np.zeros(words.shape[1], np.uint16)
    for start in range(0, words.shape[1], _BLOCK):
        block = distances[start : start + _BLOCK]
        for row, word in zip(words[:, start : start + _BLOCK], signs, strict=True):
            block += np.bitwise_count(row ^ word)
    return distances


@dataclass(frozen=True)
class Sketches:
    """The sketches of one model and lane up to a sequence number, a row for the ids and a row for each word of bits."""

    sequence: int
    words: NDArray[np.uint64]

    @staticmethod
    def empty(dimensions: int) -> "Sketches":
        return Sketches(0, np.empty((1 + (dimensions + 63) // 64, 0), _WORD))

    def __len__(self) -> int:
        return int(self.words.shape[1])

    def extended(self, sequence: int, joined: bytes) -> "Sketches":
        added = np.frombuffer(joined, _WORD).reshape(-1, len(self.words)).T
        words = np.empty((len(self.words), len(self) + added.shape[1]), _WORD)
        return Sketches(sequence, np.concatenate([self.words, added], axis=1, out=words))

    def closest(self, query: Vectors, count: int, among: Sequence[int] | None = None) -> list[int]:
        """The ids of the sketches whose signs differ least from the query's, the most promising first."""
        words = self.words if among is None else self.words[:, np.isin(self.words[0], np.array(among, _WORD))]
        if words.shape[1] > count:
            distances = _distances(words[1:], _signs(query[None])[0])
            # Distances are small whole numbers, so counting finds the cut faster than sorting does.
            cut = np.searchsorted(np.cumsum(np.bincount(distances)), count)
            near = np.flatnonzero(distances <= cut)
            words = words[:, near[np.argsort(distances[near], kind="stable")[:count]]]
        # The query's own values, summed where a sketch has its bits, order far better than its signs do.
        # The sums for each value of each byte are worked out once, and then looked up.
        octets = np.ascontiguousarray(words[1:].T).view(np.uint8)
        padded = np.zeros((octets.shape[1], 8), np.float32)
        padded.flat[: len(query)] = query
        sums = np.einsum("ij,jk->ik", padded, _BITS).take(octets + 256 * np.arange(octets.shape[1]))
        order = np.argsort(-sums.sum(axis=1), kind="stable")
        return list(dict.fromkeys(words[0, order].tolist()))
