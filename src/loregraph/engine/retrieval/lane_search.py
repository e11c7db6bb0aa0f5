"""Searches one lane by keywords on behalf of another, as when similar commits point to code."""

from collections.abc import Sequence
from heapq import nlargest

from loregraph.engine.retrieval.gathering import by_keyword
from loregraph.engine.retrieval.matching import Match, Matcher
from loregraph.engine.retrieval.question import parse_question
from loregraph.model.filters import Filter
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_GATHERED = 40


class LaneSearch:
    """A text's words are weighed as they are in that lane. Among commits, for example, `fix` says little."""

    def __init__(self, tx: Transaction, text: str, lane: str, kind: str) -> None:
        passages, length = tx.passages.lanes().get(lane, (0, 0))
        self._lane, self._where = lane, Filter(kinds=(kind,))
        self._question = parse_question(tx, text, {lane: passages})
        self._average_lengths = {lane: max(1.0, length / max(1, passages))}

    def best(self, tx: Transaction, count: int) -> list[Match]:
        found = tx.passages.get(set(by_keyword(tx, self._question, self._lane, self._where, _GATHERED)))
        return nlargest(count, self.matches(found), key=lambda match: (match.keyword, match.passage.seconds))

    def matches(self, passages: Sequence[Candidate]) -> list[Match]:
        matcher = Matcher(self._question, passages, self._average_lengths, {})
        return [matcher.match(passage, None) for passage in passages]


def likeness(match: Match) -> float:
    """Returns how like the text a passage is, from 0 to 1. A partial match counts for little."""
    return (match.keyword * match.coverage) ** 2
