"""The signals: what can be said for a passage as an answer to a question, each between 0 and 1."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from datetime import timedelta
from functools import lru_cache

from loregraph.engine.search.arms import REACH
from loregraph.engine.search.matching import Match
from loregraph.engine.search.question import Question
from loregraph.language.dates import relative_periods
from loregraph.language.english import FIRST_PERSON, SECOND_PERSON, TIME_WORDS
from loregraph.model.nodes import EPOCH
from loregraph.model.schema import Schema
from loregraph.store.values import Candidate

_FULL_LENGTH = math.log1p(40)
_LAST_HOUR = 70_000_000  # in the year 9955
_DAYS_AFTER, _DAYS_BEFORE = 7, 2
_LONG = 4000  # bytes, past which a document is a manual and not a note in a file
_WORD = re.compile(r"\w")
_PROPER_NOUN = re.compile(r'[A-Z](?:(?<=[a-z] .)|(?<=[a-z] ".))[a-z]')  # from the capital, which is quick to find
_PERSONAL = FIRST_PERSON | SECOND_PERSON
# A note or a document was written to be kept. It is given what a turn with something to say gets.
_OF_WRITING = {"substance": 0.75, "firsthand": 0.6, "specific": 0.3}
# Among thousands of symbols some always match by chance, so one must match better to lead.
_OF_PLENTY = {"substance": 0.3, "firsthand": 0.0, "specific": 0.0}


class Signals:
    def __init__(
        self,
        question: Question,
        matches: Iterable[Match],
        named: Mapping[str, float],
        linked: Mapping[str, float],
        handicapped: Callable[[Candidate], bool],
    ) -> None:
        self._handicapped = handicapped
        self._question = question
        self._named = named
        self._linked = linked
        self._turns: dict[tuple[str | None, int | None], Match] = {}
        self._wholes: dict[str, float] = {}
        for match in sorted(matches, key=lambda match: match.strength):
            self._turns[match.passage.parent, match.passage.position] = match
            self._wholes[match.passage.whole] = match.strength
        # A name that is followed by a verb is talked about. One that is not is merely being addressed.
        names = "|".join(map(re.escape, question.names))
        self._names = [name.lower() for name in question.names]
        self._talked_about = re.compile(rf"\b(?i:{names})(?:['’]s| [a-z])") if names else None
        self._nearness = lru_cache(maxsize=None)(self._near_in_time)

    def of(self, match: Match) -> dict[str, float]:
        passage, question = match.passage, self._question
        signals = {
            "keyword": match.keyword,
            "vector": match.vector,
            "phrase": self._phrase(match),
            "name": self._named.get(passage.node_id, 0.0),
            "speaker": self._speaker(match),
            "date": self._date(passage) if question.periods else 0.0,
            "when": float(question.asks_when and not TIME_WORDS.isdisjoint(passage.terms.split(" "))),
            "whole": self._wholes[passage.whole],
            "linked": self._linked.get(passage.node_id, 0.0),
        }
        if passage.position is None:
            kept = _OF_PLENTY if self._handicapped(passage) else _OF_WRITING
            return signals | kept | {"nearby": match.keyword, "reply": match.strength / 2}
        return signals | _of_speech(match) | self._of_surroundings(match, passage.position)

    def is_singled_out(self, match: Match) -> bool:
        """Whether the question names the node, or the time of a turn, or a time and nothing else."""
        passage, question = match.passage, self._question
        dated = question.only_when or (bool(question.periods) and passage.position is not None)
        return passage.node_id in self._named or (dated and self._nearness(passage.seconds // 3600) > 0.5)

    def promise(self, match: Match) -> tuple[float, int]:
        """A cheap first order, to choose the passages whose surroundings are worth fetching."""
        passage = match.passage
        timely = self._nearness(passage.seconds // 3600) if self._question.periods else 0.0
        return match.strength + timely / 2 + self._named.get(passage.node_id, 0.0), passage.id

    def _phrase(self, match: Match) -> float:
        if not match.parts or len(match.parts) < len(self._question.weights):
            return 0.0
        text = " ".join(f"{match.passage.heading} {match.passage.text}".casefold().split())
        phrase, at = self._question.phrase, -1
        while (at := text.find(phrase, at + 1)) >= 0:  # a pattern would cost more to compile than all the looking
            if not _WORD.search(text[at - 1 : at] + text[at + len(phrase) : at + len(phrase) + 1]):
                return 1.0
        return 0.0

    def _speaker(self, match: Match) -> float:
        passage = match.passage
        if passage.author in self._question.speakers:
            return self._question.speakers[passage.author]
        text = f"{passage.heading} {passage.text}"
        if self._talked_about and any(map(text.lower().__contains__, self._names)) and self._talked_about.search(text):
            return 1.0 if passage.position is None else 0.6
        return 0.0

    def _date(self, passage: Candidate) -> float:
        """By when it was said, or by when a turn says that it happened."""
        hour = min(passage.seconds // 3600, _LAST_HOUR)
        told = relative_periods(passage.text, EPOCH + timedelta(hours=hour)) if passage.position is not None else {}
        if any(asked.meets(period) for period in told.values() for asked in self._question.periods):
            return 1.0
        return self._nearness(hour)

    def _near_in_time(self, hour: float) -> float:
        distances = (
            period.days_from(EPOCH + timedelta(hours=min(hour, _LAST_HOUR))) for period in self._question.periods
        )
        return max(math.exp(-days / _DAYS_AFTER if days >= 0 else days / _DAYS_BEFORE) for days in distances)

    def _of_surroundings(self, match: Match, position: int) -> dict[str, float]:
        parts = dict(match.parts)
        for step in REACH:
            if other := self._turns.get((match.passage.parent, position + step)):
                for term, score in other.parts.items():
                    if score > parts.get(term, 0.0):
                        parts[term] = score
        previous = self._turns.get((match.passage.parent, position - 1))
        reply = previous.strength if previous and asks(previous.passage.text) else 0.0
        return {"nearby": min(1.5, sum(parts.values())), "reply": reply}


def is_plenty(schema: Schema, passage: Candidate) -> bool:
    """Whether it is one of very many, as a symbol or a passage of a manual is."""
    return passage.kind in schema.plentiful or (passage.kind in schema.bulky and passage.size > _LONG)


def asks(text: str) -> bool:
    return "?" in text or "？" in text


def _of_speech(match: Match) -> dict[str, float]:
    passage = match.passage
    personal = list(filter(_PERSONAL.__contains__, passage.text.lower().replace("’", "'").split()))
    own = sum(map(FIRST_PERSON.__contains__, personal))
    return {
        "substance": min(1.0, math.log1p(passage.length) / _FULL_LENGTH),
        "firsthand": (own + 0.5) / (len(personal) + 1),
        "specific": min(1.0, len(_PROPER_NOUN.findall(passage.text)) / 2),
    }
