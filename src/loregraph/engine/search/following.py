"""What edges add to a ranking: the nodes that a view brings along with a hit, and the boost for many links."""

import math
from collections import Counter
from collections.abc import Callable, Collection
from heapq import nlargest

from loregraph.engine.search.matching import Match, Ranked
from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge, is_concluded
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_LEADING = 5
_HOPS = 2
_MOST_EDGES = 100
_MOST_BACKLINKS = 5000
_BEHIND = 0.95


def followed(
    tx: Transaction,
    ranked: list[Ranked],
    relations: Collection[str],
    where: Filter,
    match: Callable[[Candidate], Match],
) -> list[Ranked]:
    """Each comes just behind the hit that it is joined to, and says how it is."""
    best: dict[str, Ranked] = {}
    for entry in sorted(ranked, key=lambda entry: -entry.score):
        best.setdefault(entry.match.passage.node_id, entry)
    frontier, seen, changed = list(best)[:_LEADING], set[str](), dict[int, Ranked]()
    for _ in range(_HOPS):
        edges = [
            edge
            for edge in tx.edges.of(frontier, relations=relations, limit=_MOST_EDGES)
            if edge.id not in seen and not is_concluded(edge)
        ]
        seen |= {edge.id for edge in edges}
        ends = {end for edge in edges for end in (edge.from_id, edge.to_id)}
        best |= {p.node_id: Ranked(match(p), {}, 0.0) for p in tx.passages.opening(ends - best.keys(), where)}
        for edge in (edge for edge in edges if edge.from_id in best and edge.to_id in best):
            lead, other = sorted((edge.from_id, edge.to_id), key=lambda id: -best[id].score)
            if (score := _BEHIND * best[lead].score) > best[other].score:
                best[other] = best[other].adjusted("followed", score)._replace(brought_by=lead)
            best[edge.from_id] = best[edge.from_id]._replace(ties=(*best[edge.from_id].ties, tie_of(edge)))
            changed |= {best[id].match.passage.id: best[id] for id in (lead, other)}
        frontier = [id for id in ends & best.keys() if id not in frontier]
    return list(({entry.match.passage.id: entry for entry in ranked} | changed).values())


def tie_of(edge: Edge) -> str:
    return f"{'suspected: ' * bool(edge.props.get('suspected'))}{edge.relation.replace('_', ' ')} {edge.to_id}"


def with_backlinks(tx: Transaction, ranked: list[Ranked], factor: float, limit: int) -> list[Ranked]:
    """The edges that only say what a node is made of do not count."""
    ids = {entry.match.passage.node_id for entry in nlargest(3 * limit, ranked, key=lambda entry: entry.score)}
    edges = tx.edges.of(ids, "in", limit=_MOST_BACKLINKS)
    counts = Counter(
        edge.to_id for edge in edges if edge.relation not in ("part_of", "compiled_from") and not is_concluded(edge)
    )
    return [
        entry.adjusted("backlinks", entry.score * (1 + factor * math.log1p(count)))
        if (count := counts[entry.match.passage.node_id])
        else entry
        for entry in ranked
    ]
