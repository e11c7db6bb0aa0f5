"""What changes a score after the scorer: repetition, backlinks, a view's edges, newer notes, successors and age."""

import math
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from loregraph.engine.lookups import successions
from loregraph.engine.retrieval.matching import Match
from loregraph.engine.retrieval.retriever import Features, Retriever
from loregraph.engine.retrieval.scorer import Scorer
from loregraph.language.overlap import Subject
from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge, is_concluded
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction

_LEADING = 5
_HOPS = 2
_MOST_EDGES = 100
_MOST_BACKLINKS = 5000
_JUST_BEHIND = 0.95
_SUPERSEDED = 0.5
_MOST_COMPARED, _HARDLY_WORSE, _MUCH_THE_SAME = 10, 0.8, 0.35


class Ranked(NamedTuple):
    match: Match
    retriever: Retriever
    scorer: Scorer
    features: Features
    probability: float
    score: float
    """The probability after the adjustments."""
    adjustments: Mapping[str, float] = {}
    ties: tuple[str, ...] = ()
    """How it bears on other hits: along the edges that a view follows, or as its retriever says."""
    comes_with: tuple[str, ...] = ()
    """The nodes that it should be read with: those that a view joins it to, and those that it supersedes."""

    @property
    def node_id(self) -> str:
        return self.match.passage.node_id

    def adjusted(self, reason: str, score: float) -> "Ranked":
        change = self.adjustments.get(reason, 0.0) + score - self.score
        return self._replace(adjustments={**self.adjustments, reason: change}, score=score)

    def why(self) -> dict[str, float]:
        """The parts of the score, the greatest first."""
        parts = {**self.scorer.explain(self.features), **self.adjustments}
        return {name: part for name, part in sorted(parts.items(), key=lambda pair: -pair[1]) if part}


Fetch = Callable[[Collection[str], Filter], list[Ranked]]
"""Scores the first passages of nodes that no arm has found."""


def best_first(passages: Iterable[Ranked]) -> list[Ranked]:
    """Among equals, the newest."""
    return sorted(newest_first(passages), key=lambda ranked: -ranked.score)


def newest_first(passages: Iterable[Ranked]) -> list[Ranked]:
    def order(ranked: Ranked) -> tuple[float, int, float, int]:
        passage = ranked.match.passage
        return passage.seconds, passage.position or 0, ranked.score, -passage.id

    return sorted(passages, key=order, reverse=True)


def discount_repetition(passages: Sequence[Ranked]) -> list[Ranked]:
    """Each further node of one whole, such as a further symbol of a file, is worth less."""
    places: dict[str, dict[str, int]] = {}
    discounted = []
    for ranked in passages:
        if ranked.retriever.repetition < 1:
            earlier = places.setdefault(ranked.retriever.whole(ranked.match.passage), {})
            if place := earlier.setdefault(ranked.node_id, len(earlier)):
                ranked = ranked.adjusted("repeated", ranked.score * ranked.retriever.repetition**place)
        discounted.append(ranked)
    return discounted


def boost_backlinks(tx: Transaction, schema: Schema, passages: Sequence[Ranked], limit: int) -> list[Ranked]:
    links = [name for name, relation in schema.relations.items() if not relation.structural]
    ids = {ranked.node_id for ranked in passages[: 3 * limit]}
    edges = tx.edges.of(ids, "in", relations=links, limit=_MOST_BACKLINKS)
    counts = Counter(edge.to_id for edge in edges if not is_concluded(edge))
    return [
        ranked.adjusted(
            "backlinks", ranked.score * (1 + schema.pack.backlink_factor * math.log1p(counts[ranked.node_id]))
        )
        if ranked.node_id in counts
        else ranked
        for ranked in passages
    ]


def follow_edges(
    tx: Transaction, passages: Sequence[Ranked], relations: Collection[str], where: Filter, fetch: Fetch
) -> list[Ranked]:
    """What a view's edges lead to comes just behind the hit that it is joined to, and says how it is."""
    best: dict[str, Ranked] = {}
    for ranked in passages:
        best.setdefault(ranked.node_id, ranked)
    frontier, seen, changed = list(best)[:_LEADING], set[str](), dict[int, Ranked]()
    for _ in range(_HOPS):
        edges = tx.edges.of(frontier, relations=relations, limit=_MOST_EDGES)
        edges = [edge for edge in edges if edge.id not in seen and not is_concluded(edge)]
        seen |= {edge.id for edge in edges}
        ends = {end for edge in edges for end in (edge.from_id, edge.to_id)}
        best |= {ranked.node_id: ranked for ranked in fetch(ends - best.keys(), where)}
        for edge in (edge for edge in edges if edge.from_id in best and edge.to_id in best):
            lead, other = sorted((edge.from_id, edge.to_id), key=lambda id: -best[id].score)
            behind = best[other].adjusted("followed", max(best[other].score, _JUST_BEHIND * best[lead].score))
            best[other] = behind._replace(comes_with=(*behind.comes_with, lead))
            best[edge.from_id] = best[edge.from_id]._replace(ties=(*best[edge.from_id].ties, tie_of(edge)))
            changed |= {best[id].match.passage.id: best[id] for id in (lead, other)}
        frontier = [id for id in sorted(ends & best.keys()) if id not in frontier]
    return list(({ranked.match.passage.id: ranked for ranked in passages} | changed).values())


def tie_of(edge: Edge) -> str:
    doubt = "suspected: " if edge.props.get("suspected") else ""
    return f"{doubt}{edge.relation.replace('_', ' ')} {edge.to_id}"


def prefer_successors(
    tx: Transaction, passages: Sequence[Ranked], limit: int, where: Filter, fetch: Fetch | None
) -> list[Ranked]:
    """What has been superseded gives its place to the last in its line of successors."""
    successors = _last_successors(tx, {ranked.node_id for ranked in passages[: 3 * limit]})
    if not successors:
        return list(passages)
    absent = set(successors.values()) - {ranked.node_id for ranked in passages}
    inherited: dict[str, Ranked] = {}
    for ranked in passages:
        if ranked.node_id in successors:
            inherited.setdefault(successors[ranked.node_id], ranked)
    adjusted = []
    for ranked in (*passages, *(fetch(absent, where) if fetch else ())):
        if ranked.node_id in successors:
            ranked = ranked.adjusted("superseded", ranked.score * _SUPERSEDED)
        elif former := inherited.pop(ranked.node_id, None):
            ranked = ranked.adjusted("supersedes", max(ranked.score, former.score))
            ranked = ranked._replace(comes_with=(*ranked.comes_with, former.node_id))
        adjusted.append(ranked)
    return adjusted


def _last_successors(tx: Transaction, ids: set[str]) -> dict[str, str]:
    following = {edge.to_id: edge.from_id for edge in successions(tx, ids)}
    last = {}
    for id in following:
        last[id] = id
        for _ in following:  # no line is longer, unless it is a ring
            last[id] = following.get(last[id], last[id])
    return last


def prefer_newer(passages: Sequence[Ranked], kinds: Collection[str]) -> list[Ranked]:
    """A node of these kinds takes the place of an older one that says much the same and is hardly a better match."""
    adjusted = list(passages)
    notes = [(at, one) for at, one in enumerate(passages[:_MOST_COMPARED]) if one.match.passage.kind in kinds]
    for (_, better), (at, worse) in combinations(notes, 2):
        old, new = better.match, worse.match
        is_close = worse.score >= _HARDLY_WORSE * better.score and new.terms.keys() >= old.terms.keys()
        is_newer = new.passage.seconds > old.passage.seconds and "superseded" not in worse.adjustments
        if is_close and is_newer and adjusted[at] is worse:
            subject = Subject(old.passage.text, dict.fromkeys(old.passage.terms.split(" "), 1.0))
            if subject.share_of(new.passage.text) >= _MUCH_THE_SAME:
                adjusted[at] = worse.adjusted("newer", better.score)
    return adjusted


def by_half_life(passages: Iterable[Ranked], days: float) -> list[Ranked]:
    """Returns them in their new order."""
    today = time.time()
    aged = [(max(0.0, today - one.match.passage.seconds) / (days * 86_400), one) for one in newest_first(passages)]
    aged.sort(key=lambda pair: pair[0] - math.log2(pair[1].score))  # logarithms, as old scores round to 0
    return [ranked.adjusted("age", ranked.score * 0.5**halvings) for halvings, ranked in aged]
