"""How well each passage matches a question by itself: by its words, and by its meaning."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from loregraph.engine.search.question import Question
from loregraph.store.values import Candidate

# BM25. Length counts for less than is usual, because a longer turn tends to be the one that says something.
_SATURATION = 1.2
_LENGTH_WEIGHT = 0.4
_LEAST_OF_FULL = 0.3
_VECTOR_SHARE = 0.5
_CLEARLY_CLOSE = 0.7


class Match(NamedTuple):
    passage: Candidate
    parts: dict[str, float]
    """The BM25 of each term that it holds, as a share of the best passage's sum."""
    coverage: float
    """How much of the question it holds, whatever the other passages do."""
    closeness: float | None
    """Its cosine, scaled so that unrelated text has 0; None without a vector."""
    keyword: float
    vector: float
    strength: float
    """`keyword` and `vector` together, between 0 and 1."""


class Ranked(NamedTuple):
    match: Match
    why: dict[str, float]
    score: float
    ties: tuple[str, ...] = ()
    """How it bears on other hits, along the edges that a view follows."""
    brought_by: str | None = None
    """The node for whose sake it ranks where it does."""

    def adjusted(self, reason: str, score: float) -> "Ranked":
        return self._replace(why=self.why | {reason: self.why.get(reason, 0.0) + score - self.score}, score=score)


class Matcher:
    """Scales scores by the passages that the arms found first, so that later ones can be scored alike."""

    def __init__(
        self, question: Question, first: Iterable[Candidate], closeness: Mapping[int, float], field: float
    ) -> None:
        """`field` is the closeness that any passage on the general subject has."""
        self._question = question
        self._parts = {passage.id: self._bm25(passage) for passage in first}
        self._best = max((sum(parts.values()) for parts in self._parts.values()), default=0.0)
        # When even the best holds little of the query, it must not pass for a full match.
        self._best = max(self._best, _LEAST_OF_FULL * question.clauses[0][1]) or 1.0
        self._field = field
        self._coverages: dict[tuple[str, ...], float] = {}
        self._lead = max(max(closeness.values(), default=0.0) - field, 0.15)

    def match(self, passage: Candidate, closeness: float | None) -> Match:
        found = self._parts.get(passage.id)
        parts = {term: score / self._best for term, score in (self._bm25(passage) if found is None else found).items()}
        coverage = self._coverage(tuple(parts)) if parts else 0.0
        keyword = min(1.0, sum(parts.values()))
        if closeness is None:
            return Match(passage, parts, coverage, None, keyword, 0.0, keyword)
        ahead = min(1.0, max(0.0, closeness - self._field) / self._lead)
        vector = (ahead + min(1.0, max(0.0, closeness) / _CLEARLY_CLOSE)) / 2
        return Match(passage, parts, coverage, closeness, keyword, vector, keyword + _VECTOR_SHARE * (vector - keyword))

    def _coverage(self, held: tuple[str, ...]) -> float:
        """Many passages hold the same terms, so it is worked out once for each set."""
        if held not in self._coverages:
            weights = self._question.weights
            shares = (
                sum(weights[term] for term in held if term in terms) / enough
                for terms, enough in self._question.clauses
                if enough
            )
            self._coverages[held] = min(1.0, max(shares))
        return self._coverages[held]

    def _bm25(self, passage: Candidate) -> dict[str, float]:
        question = self._question
        likely = [term for term in question.weights if term in passage.terms]
        terms = passage.terms.split(" ") if likely else []
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * passage.length / question.average_length)
        return {
            term: question.weights[term] * count / (count + damping) for term in likely if (count := terms.count(term))
        }
