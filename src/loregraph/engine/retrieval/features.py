"""The features that every lane shares. Most lie between 0 and 1."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from functools import cache, lru_cache

from loregraph.engine.retrieval.matching import Match, joint_keyword
from loregraph.engine.retrieval.question import Question
from loregraph.engine.retrieval.retriever import Features, Retriever
from loregraph.language.patterns import lazy_pattern
from loregraph.language.terms import index_terms
from loregraph.model.nodes import EPOCH
from loregraph.model.schema import Schema, Trust
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_LAST_HOUR = 70_000_000  # in the year 9955
_DAYS_AFTER, _DAYS_BEFORE = 7, 2  # things are mostly told some days after they happen
_FEW, _MANY = 20, 2000  # passages: between these, the more that a lane has, the less likely each is the answer
_WORD = lazy_pattern(r"\w")


class SharedFeatures:
    def __init__(
        self, schema: Schema, question: Question, named: Mapping[str, float], sizes: Mapping[str, int], *, by_kind: bool
    ) -> None:
        """`sizes` counts each lane's passages. With `by_kind`, the question's wording may ask for a kind."""
        self._schema = schema
        self._question = question
        self._named = named
        self._crowds = {lane: min(1.0, math.log(max(size, _FEW) / _FEW, _MANY / _FEW)) for lane, size in sizes.items()}
        self._phrase = " ".join(question.text.casefold().split()).rstrip("?") or question.text
        self._by_kind, self._asks = by_kind, cache(question.asks)
        # A name that is followed by a verb is talked about. One that is not is merely being addressed.
        names = "|".join(map(re.escape, question.author_words))
        self._names = [name.lower() for name in question.author_words]
        self._talked_about = re.compile(rf"\b(?i:{names})(?:['’]s| [a-z])") if names else None
        self._nearness = lru_cache(maxsize=None)(self._near_in_time)

    def of(self, tx: Transaction, retriever: Retriever, matches: Sequence[Match]) -> list[Features]:
        wholes: dict[str, list[Match]] = {}
        for match in matches:
            wholes.setdefault(retriever.whole(match.passage), []).append(match)
        of_wholes = {key: _of_whole(parts) for key, parts in wholes.items()}
        most = max([1.0, *(features["whole.keyword"] for features in of_wholes.values())])
        for features in of_wholes.values():
            features["whole.keyword"] /= most
        trust = self._trust(tx, (match.passage for match in matches))
        return [
            self._of_match(match, retriever, trust.get(match.passage.node_id, 0.0))
            | of_wholes[retriever.whole(match.passage)]
            for match in matches
        ]

    def timeliness(self, passage: Candidate) -> float:
        """How near its date is to one that the question names."""
        return self._nearness(min(passage.seconds // 3600, _LAST_HOUR)) if self._question.periods else 0.0

    def _of_match(self, match: Match, retriever: Retriever, trust: float) -> Features:
        passage, question = match.passage, self._question
        kind = self._schema.kinds[passage.kind].retrieval
        features = {
            "prior": 1.0,
            "prior.crowd": self._crowds.get(passage.lane, 1.0),
            "keyword": match.keyword,
            "keyword.headline": match.headline,
            "keyword.coverage": match.coverage,
            "substance": math.log1p(passage.length) / math.log1p(100),
        }
        if match.closeness is not None:
            features["vector"] = match.vector
            features["vector.closeness"] = max(0.0, match.closeness)
        if match.terms:
            features["phrase"] = self._has_phrase(match)
            features |= self._of_heading(match)
        if passage.node_id in self._named:
            features["name"] = self._named[passage.node_id]
        if self._by_kind and self._asks(kind.asked_for):
            features["kind"] = match.strength
        if question.authors:
            features["prior.speaker"] = 1.0  # so that what is by someone else can lose, and not only theirs gain
            features["speaker"] = question.authors.get(passage.author or "", 0.0)
            features["speaker.mentioned"] = 0.0 if features["speaker"] else self._mentions_author(passage)
        if question.periods and retriever.is_dated:
            features["date.alone" if question.only_when else "date"] = self.timeliness(passage)
        if question.unknown and not question.authors and not kind.general:
            features["keyword.unknown"] = question.unknown
        if trust:
            features["trust"] = trust
        if kind.authority:
            features["authority"] = kind.authority
        return features

    def _of_heading(self, match: Match) -> Features:
        terms = terms_of(match.passage.heading)
        held = [term for term in match.terms if term in terms]
        if not held:
            return {}
        weights, question = self._question.weights, self._question
        return {
            "heading": min(1.0, sum(weights[term] for term in held) / question.full_weight),
            "heading.covered": len(held) / len(terms),
        }

    def _has_phrase(self, match: Match) -> float:
        if len(match.terms) < len(self._question.weights):
            return 0.0
        text = " ".join(f"{match.passage.heading} {match.passage.text}".casefold().split())
        phrase, at = self._phrase, -1
        while (at := text.find(phrase, at + 1)) >= 0:  # a pattern would cost more to compile than all the looking
            if not _WORD.search(text[at - 1 : at] + text[at + len(phrase) : at + len(phrase) + 1]):
                return 1.0
        return 0.0

    def _mentions_author(self, passage: Candidate) -> float:
        text = f"{passage.heading} {passage.text}"
        likely = any(map(text.lower().__contains__, self._names))
        return float(likely and self._talked_about is not None and self._talked_about.search(text) is not None)

    def _near_in_time(self, hour: float) -> float:
        distances = (period.days_from(EPOCH + timedelta(hours=hour)) for period in self._question.periods)
        return max(math.exp(-days / _DAYS_AFTER if days >= 0 else days / _DAYS_BEFORE) for days in distances)

    def _trust(self, tx: Transaction, passages: Iterable[Candidate]) -> dict[str, float]:
        trust: dict[str, float] = {}
        rated: dict[Trust, set[str]] = {}
        for passage in passages:
            kind = self._schema.kinds[passage.kind]
            if passage.status in kind.retired:
                trust[passage.node_id] = -1.0
            elif kind.retrieval.trust:
                rated.setdefault(kind.retrieval.trust, set()).add(passage.node_id)
        for rate, ids in rated.items():
            trust |= rate(tx, ids)
        return trust


@lru_cache(maxsize=10_000)
def terms_of(heading: str) -> frozenset[str]:
    """The telling terms of a heading, a name or a path."""
    return frozenset(index_terms(heading)[0])


def _of_whole(parts: Sequence[Match]) -> Features:
    return {
        "whole": max(match.strength for match in parts),
        "whole.keyword": joint_keyword(parts),
        "whole.headline": max(match.headline for match in parts),
        "whole.vector": max(match.vector for match in parts),
    }
