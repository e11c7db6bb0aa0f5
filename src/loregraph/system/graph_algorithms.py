"""PageRank, communities and connected parts. Nodes are numbers from 0."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Places = NDArray[np.int64]
Scores = NDArray[np.float64]

_DAMPING = 0.85
_ROUNDS = 60
_WEIGHED_EXACTLY = 2000  # Louvain takes about a second for so many


class Network(NamedTuple):
    size: int
    starts: Places
    ends: Places
    weights: Scores

    def degrees(self) -> Places:
        return np.bincount(self.starts, minlength=self.size) + np.bincount(self.ends, minlength=self.size)

    def merged(self, owners: Places, size: int) -> "Network":
        """The network of each node's owner (-1 for none): one edge a pair, without direction, with their weights."""
        low, high = np.sort([owners[self.starts], owners[self.ends]], axis=0)
        kept = (low >= 0) & (low != high)
        pairs, which = np.unique(low[kept] * size + high[kept], return_inverse=True)
        return Network(size, pairs // size, pairs % size, np.bincount(which, self.weights[kept]).astype(float))


def network_of(ids: Sequence[str], edges: Iterable[tuple[str, object, str, object, float]]) -> Network:
    """An edge has its start first, its end third and its weight last. Those that leave the nodes are dropped."""
    place = {id: at for at, id in enumerate(ids)}
    kept = [(place[a], place[b], weight) for a, _, b, _, weight in edges if a in place and b in place and weight]
    starts, ends, weights = np.array(kept, dtype=float).reshape(-1, 3).T
    return Network(len(ids), starts.astype(np.int64), ends.astype(np.int64), weights)


def pagerank(network: Network) -> Scores:
    """The scores have a mean of 1."""
    count, starts, ends, weights = network
    shares = weights / np.bincount(starts, weights, count)[starts]
    scores = np.ones(count)
    for _ in range(_ROUNDS if count else 0):
        passed = _DAMPING * np.bincount(ends, scores[starts] * shares, count)
        scores = passed + (count - passed.sum()) / count
    return scores


def communities(merged: Network) -> list[list[int]]:
    """The largest first. Louvain places the best-connected nodes, and the others join their strongest neighbour."""
    import networkx

    core = np.zeros(merged.size, bool)
    core[np.argsort(-merged.degrees(), kind="stable")[:_WEIGHED_EXACTLY]] = True
    inner = core[merged.starts] & core[merged.ends]
    exact = networkx.Graph()
    # The root keeps a pair with hundreds of edges from outweighing all else.
    columns = (merged.starts[inner], merged.ends[inner], merged.weights[inner] ** 0.5)
    exact.add_weighted_edges_from(zip(*(column.tolist() for column in columns), strict=True))
    found = np.full(merged.size, -1)
    for number, group in enumerate(
        networkx.community.louvain_communities(exact, threshold=1e-3, seed=0) if exact else ()
    ):
        found[list(group)] = number
    order = np.argsort(np.tile(merged.weights, 2), kind="stable")  # of several assignments, the last one holds
    near, far = (np.concatenate(pair)[order] for pair in (merged[1:3], merged[2:0:-1]))
    for _ in range(3):
        joining = (found[near] < 0) & (found[far] >= 0)
        found[near[joining]] = found[far[joining]]
    groups: dict[int, list[int]] = {}
    for node in np.flatnonzero(found >= 0).tolist():
        groups.setdefault(found[node], []).append(node)
    return sorted(groups.values(), key=lambda group: (-len(group), group))


def largest_part(network: Network) -> int:
    """How many nodes the largest connected part has."""
    roots = np.arange(network.size)
    while (apart := roots[network.starts] != roots[network.ends]).any():
        low, high = np.sort([roots[network.starts[apart]], roots[network.ends[apart]]], axis=0)
        np.minimum.at(roots, high, low)
        while (roots != (higher := roots[roots])).any():
            roots = higher
    return int(np.bincount(roots).max(initial=0))
