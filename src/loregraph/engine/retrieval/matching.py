"""How well each passage matches a question by itself: by its terms, and by its meaning."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from loregraph.engine.retrieval.question import Question
from loregraph.model.schema import DEFAULT_LANE
from loregraph.store.values import Candidate

# BM25 (Robertson and Zaragoza, 2009). `b` is low because the scorer has length as a feature of its own.
_K1, _B = 1.2, 0.4
_RELATED = 0.22  # the closeness that nonsense does not reach
_LEAST_BEST = 0.3  # of a full match: when even the best passage holds little of the query, it must not pass for one
_LEAST_LEAD = 0.15  # likewise for the closest passage's lead over the field


class Match(NamedTuple):
    passage: Candidate
    terms: dict[str, float]
    """The BM25 of each term that it holds, as a share of the best passage's sum."""
    keyword: float
    headline: float
    """As `keyword`, for the terms of the question's first line."""
    coverage: float
    """How much of the question it holds, whatever the other passages do."""
    closeness: float | None
    """Its cosine, scaled so that unrelated text has 0; None without a vector."""
    vector: float
    """Its closeness, from 0 for the field to 1 for the closest passage in its vector space."""
    strength: float
    """The mean of `keyword` and `vector`."""

    @property
    def is_related(self) -> bool:
        """Whether it has any of the question's words, or is close in meaning."""
        return bool(self.terms) or (self.closeness or 0.0) >= _RELATED


class Matcher:
    """Scales scores by the passages that were gathered first, so that later ones can be scored alike."""

    def __init__(
        self,
        question: Question,
        first: Iterable[Candidate],
        average_lengths: Mapping[str, float],
        ranges: Mapping[str, tuple[float, float]],
    ) -> None:
        """`ranges` has, by lane, the closeness of any passage on the general subject, and that of the closest."""
        self._question = question
        self._average_lengths = average_lengths
        self._ranges = ranges
        self._shares: dict[str, list[tuple[int, float]]] = {term: [] for term in question.weights}
        for number, clause in enumerate(question.clauses):
            for term in clause.terms & question.weights.keys():
                self._shares[term].append((number, question.weights[term] / clause.enough))
        self._coverages: dict[tuple[str, ...], float] = {}
        self._scores = {passage.id: self._bm25(passage) for passage in first}
        least = _LEAST_BEST * question.full_weight
        self._best = max([least, *(sum(terms.values()) for terms in self._scores.values())])
        self._best_headline = max(
            [least / self._best, *(self._of_headline(terms) / self._best for terms in self._scores.values())]
        )

    def match(self, passage: Candidate, closeness: float | None) -> Match:
        scores = self._scores[passage.id] if passage.id in self._scores else self._bm25(passage)
        terms = {term: score / self._best for term, score in scores.items()}
        keyword = min(1.0, sum(terms.values()))
        headline = min(1.0, self._of_headline(terms) / self._best_headline)
        coverage = self._coverage(tuple(terms)) if terms else 0.0
        if closeness is None:
            return Match(passage, terms, keyword, headline, coverage, None, 0.0, keyword)
        field, closest = self._ranges.get(passage.lane) or self._ranges[DEFAULT_LANE]
        vector = min(1.0, max(0.0, closeness - field) / max(closest - field, _LEAST_LEAD))
        return Match(passage, terms, keyword, headline, coverage, closeness, vector, (keyword + vector) / 2)

    def _of_headline(self, terms: Mapping[str, float]) -> float:
        return sum(score for term, score in terms.items() if term in self._question.headline_terms)

    def _coverage(self, held: tuple[str, ...]) -> float:
        """Many passages hold the same terms, so it is worked out once for each set."""
        if held not in self._coverages:
            covered: dict[int, float] = {}
            for term in held:
                for clause, share in self._shares[term]:
                    covered[clause] = covered.get(clause, 0.0) + share
            self._coverages[held] = min(1.0, round(max(covered.values()), 6))
        return self._coverages[held]

    def _bm25(self, passage: Candidate) -> dict[str, float]:
        weights, terms = self._question.weights, passage.terms.split(" ")
        damping = _K1 * (1 - _B + _B * passage.length / self._average_lengths.get(passage.lane, passage.length or 1))
        counts = {term: terms.count(term) for term in sorted(weights.keys() & terms)}
        return {term: weights[term] * count / (count + damping) for term, count in counts.items()}


def joint_keyword(matches: Collection[Match]) -> float:
    """The keyword score of several passages read as one: each term counts where it scores best."""
    best: dict[str, float] = {}
    for match in matches:
        for term, score in match.terms.items():
            if score > best.get(term, 0.0):
                best[term] = score
    return math.fsum(best.values())  # whatever their order
