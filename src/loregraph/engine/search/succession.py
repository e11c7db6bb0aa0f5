"""What has been superseded gives its place in a ranking to what holds now."""

from collections.abc import Mapping, Sequence
from heapq import nlargest

from loregraph.engine.search.matching import Ranked
from loregraph.store.protocol import Transaction

_SUPERSEDED = 0.5


def successors(tx: Transaction, passages: Sequence[Ranked], limit: int) -> dict[str, str]:
    """For each superseded node among the best, or on the way from one, the last in its line of successors."""
    frontier = {ranked.match.passage.node_id for ranked in nlargest(3 * limit, passages, key=lambda r: r.score)}
    following: dict[str, str] = {}
    while frontier:
        edges = tx.edges.of(frontier, "in", relations=["supersedes"])
        following |= {edge.to_id: edge.from_id for edge in edges}
        frontier = {edge.from_id for edge in edges} - following.keys()
    last = {}
    for id in following:
        last[id] = id
        for _ in following:  # no line is longer, unless it is a ring
            last[id] = following.get(last[id], last[id])
    return last


def applied(passages: list[Ranked], successors: Mapping[str, str]) -> list[Ranked]:
    if not successors:
        return passages
    passages = sorted(passages, key=lambda ranked: -ranked.score)
    inherited: dict[str | None, float] = {}
    for ranked in passages:
        inherited.setdefault(successors.get(ranked.match.passage.node_id), ranked.score)
    adjusted = []
    for ranked in passages:
        id = ranked.match.passage.node_id
        if id in successors:
            ranked = ranked.adjusted("superseded", ranked.score * _SUPERSEDED)
        elif id in inherited:
            ranked = ranked.adjusted("supersedes", max(ranked.score, inherited.pop(id)))
        adjusted.append(ranked)
    return adjusted
