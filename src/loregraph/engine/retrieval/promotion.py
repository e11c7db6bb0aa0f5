"""Lets a retriever change the order of its own hits, once all of them have their scores."""

import math
from collections.abc import Iterable, Sequence
from itertools import accumulate

from loregraph.engine.retrieval.adjustments import Ranked, best_first
from loregraph.engine.retrieval.retriever import Retriever, Scored


def with_promotions(passages: list[Ranked], retrievers: Iterable[Retriever]) -> list[Ranked]:
    """Takes and returns them with the best first."""
    for retriever in retrievers:
        if promoted := retriever.promoted(scored_hits(passages, retriever)):
            passages = best_first(_reordered(passages, retriever, promoted))
    return passages


def scored_hits(passages: Sequence[Ranked], retriever: Retriever) -> list[Scored]:
    """Returns the retriever's nodes, the likeliest first."""
    likeliest = sorted(_best_of_each_node(passages, retriever).values(), key=lambda ranked: -ranked.probability)
    return [Scored(ranked.match, ranked.features, ranked.probability) for ranked in likeliest]


def _best_of_each_node(passages: Sequence[Ranked], retriever: Retriever) -> dict[str, Ranked]:
    best: dict[str, Ranked] = {}
    for ranked in passages:
        if ranked.retriever is retriever:
            best.setdefault(ranked.node_id, ranked)
    return best


def _reordered(passages: Sequence[Ranked], retriever: Retriever, promoted: Sequence[str]) -> list[Ranked]:
    """Its nodes swap their scores, so that the hits of other lanes keep their places."""
    best = _best_of_each_node(passages, retriever)
    falling = accumulate((one.score for one in best.values()), lambda last, score: min(score, math.nextafter(last, 0)))
    scores = dict(zip(dict.fromkeys([*promoted, *best]), falling, strict=True))  # a tie would undo the order
    return [
        ranked.adjusted("promoted", scores[ranked.node_id] * (ranked.score / best[ranked.node_id].score))
        if ranked.retriever is retriever and best[ranked.node_id].score
        else ranked
        for ranked in passages
    ]
