"""How turns are found: by who said them and when, and with the turns around them."""

import math
import re
import time
from collections.abc import Mapping, Sequence
from datetime import timedelta
from functools import cached_property

from loregraph.areas.memory.neighbours import AGENT_SIDE, SHORT_TURN, helpful_neighbours, is_mid_exchange, is_question
from loregraph.areas.memory.volunteering import TurnSelector
from loregraph.engine.retrieval.matching import Match, joint_keyword
from loregraph.engine.retrieval.retriever import Features, Rated, Retriever
from loregraph.language.dates import relative_periods
from loregraph.language.english import (
    ASKS_WHEN,
    FIRST_PERSON,
    GOINGS_ON,
    LAST_TALK,
    RECOUNTING,
    SECOND_PERSON,
    TIME_WORDS,
)
from loregraph.language.patterns import lazy_pattern
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import EPOCH
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_REACH = (-2, -1, 1, 2)
_LAST_SECOND = 250_000_000_000  # in the year 9892
_FULL_LENGTH = math.log1p(40)  # terms: an assistant's long turn gains nothing over a person's full one
_PROPER_NOUN = lazy_pattern(r'[A-Z](?:(?<=[a-z] .)|(?<=[a-z] ".))[a-z]')  # from the capital, which is quick to find
_PERSONAL = FIRST_PERSON | SECOND_PERSON
_SIDES = (
    (r"(?:did|had|have) you(?! (?:remember|recall|forg[eo]t|see|know|hear|notice|get))|the assistant", -1.0),
    (r"you (?:\w+ )?(?:(?!remembered)\w+ed|said|told|found|gave|wrote|made)|your (?:advice|answer|\w+tions?)", -1.0),
    (r"(?:did|didn't|had|have|was) i|i (?:\w+ )?(?:said|told|asked|mentioned|wanted|decided|chose|gave)", 1.0),
    (r"my", 0.5),
)
"""The words by which a question asks what the person said (1) or what the assistant did (-1). The first counts."""
_LAST_PROMPTS = 5
_ENDING = 200  # turns, of which an agent may have most
_READ_CLOSELY = 12  # of the best hits for a prompt
_GOING_ON = 1800  # seconds since a conversation's last turn

Turns = Mapping[tuple[str | None, int | None], Match]


class ConversationRetriever(Retriever):
    name = "conversation"
    most_volunteered = 2

    def whole(self, passage: Candidate) -> str:
        return passage.parent or passage.node_id

    def surroundings(self, tx: Transaction, best: Sequence[Match], known: Sequence[Match]) -> list[Candidate]:
        turns = [match.passage for match in best]
        places = {
            (t.parent, t.position + step) for t in turns if t.parent and t.position is not None for step in _REACH
        }
        return tx.passages.at(places - {(match.passage.parent, match.passage.position) for match in known}, self.where)

    def is_found(self, match: Match, features: Features) -> bool:
        return features.get("date", 0.0) > 0.5 or features["nearby"] + features["reply"] + features["nearby.before"] > 0

    def features(self, tx: Transaction, matches: Sequence[Match]) -> list[Features]:
        by_strength = sorted(matches, key=lambda match: match.strength)
        turns = {(match.passage.parent, match.passage.position): match for match in by_strength}
        named_assistants = set[str]()
        if self._side:
            ids = tuple({match.passage.node_id for match in matches})
            named_assistants.update(tx.nodes.ids(Filter(ids=ids, lifecycles=None, props=(("role", ("assistant",)),))))
        asks_when = re.search(ASKS_WHEN, self.question.text.lower()) is not None
        return [
            _of_speech(match.passage)
            | _of_surroundings(match, turns)
            | self._of_time(match.passage, asks_when)
            | self._of_role(match.passage.author in AGENT_SIDE or match.passage.node_id in named_assistants)
            for match in matches
        ]

    def answers(self, tx: Transaction) -> list[Candidate]:
        """The last prompts, the newest first, for a question such as "where did we leave off?".

        A conversation that may still be going on is followed by the one before it, since either may be meant.
        """
        if not self.question.is_only_headline or "turn" not in (self.where.kinds or ["turn"]):
            return []
        rest, cues = re.subn(LAST_TALK, " ", self.question.text.lower())
        if not cues or not (GOINGS_ON | RECOUNTING).issuperset(index_terms(rest)[0]):
            return []
        turns, found = replace(self.where, kinds=("turn",)), list[Candidate]()
        for _ in range(2):
            newest = next(iter(tx.passages.get(tx.passages.newest(turns, 1))), None)
            if not newest or not newest.parent or newest.position is None:
                break
            ending = tx.passages.at([(newest.parent, newest.position - back) for back in range(_ENDING)], turns)
            ending.sort(key=lambda turn: -(turn.position or 0))
            prompts = [t for t in ending if t.author not in AGENT_SIDE and not re.search(LAST_TALK, t.text.lower())]
            found += prompts[:_LAST_PROMPTS]
            if self.where.outside or (found and time.time() - newest.seconds > _GOING_ON):
                break
            turns = replace(turns, outside=(newest.parent, 0))
        return found

    def neighbours(self, tx: Transaction, passages: Sequence[Candidate]) -> Mapping[int, list[Candidate]]:
        found = helpful_neighbours(tx, passages, self.where)
        if not found or not self.question.is_unasked:
            return found
        turns, selector = {passage.id: passage for passage in passages}, TurnSelector(tx, self.question)
        return {id: selector.companions(turns[id], others) for id, others in found.items()}

    def volunteers(self, tx: Transaction, hits: Sequence[Rated]) -> list[Candidate]:
        """The sentences that state something on the prompt's subject, and the same question if it was answered."""
        if not hits:
            return []
        selector = TurnSelector(tx, self.question)
        chosen: dict[str, Candidate] = {}
        for turn in (hit.match.passage for hit in hits[:_READ_CLOSELY]):
            if len(chosen) == self.most_volunteered:
                break
            if text := selector.excerpt(turn):
                if selector.is_about_the_past or not is_mid_exchange(tx, turn):
                    chosen.setdefault(turn.node_id, turn._replace(text=text))
            elif selector.is_same_question(turn) and self.neighbours(tx, [turn]).get(turn.id):
                chosen.setdefault(turn.node_id, turn)
        return list(chosen.values())

    def _of_role(self, is_assistant: bool) -> Features:
        """An assistant says more than the person does on every subject, and is "you" in a question."""
        return {"prior.assistant": float(is_assistant), "speaker.role": self._side * (-0.5 if is_assistant else 0.5)}

    @cached_property
    def _side(self) -> float:
        return next((side for pattern, side in _SIDES if self.question.requests(pattern)), 0.0)

    def _of_time(self, turn: Candidate, asks_when: bool) -> Features:
        features = {}
        if asks_when and not TIME_WORDS.isdisjoint(turn.terms.split(" ")):
            features["when"] = 1.0
        if periods := self.question.periods:  # "yesterday" in a turn dates what it tells
            told = relative_periods(turn.text, EPOCH + timedelta(seconds=min(turn.seconds, _LAST_SECOND)))
            if any(asked.meets(period) for period in told.values() for asked in periods):
                features["date.alone" if self.question.only_when else "date"] = features["date.told"] = 1.0
        return features


def _of_speech(turn: Candidate) -> Features:
    personal = list(filter(_PERSONAL.__contains__, turn.text.lower().replace("’", "'").split()))
    own = sum(map(FIRST_PERSON.__contains__, personal))
    return {
        "substance": min(1.0, math.log1p(turn.length) / _FULL_LENGTH),
        "substance.question": float(turn.text.endswith("?")),
        "firsthand": (own + 0.5) / (len(personal) + 1),
        "specific": min(1.0, len(_PROPER_NOUN.findall(turn.text)) / 2),
    }


def _of_surroundings(match: Match, turns: Turns) -> Features:
    parent, position = match.passage.parent, match.passage.position or 0
    around = {step: other for step in _REACH if (other := turns.get((parent, position + step)))}
    strengths = {step: other.strength for step, other in around.items() if other.is_related}
    previous = around.get(-1)
    goes_on = match.passage.length >= SHORT_TURN and match.passage.author != "user"  # a prompt starts something new
    lent = max((around[step].coverage for step in (-1, -2) if step in around and goes_on), default=0.0)
    return {
        "nearby": min(1.5, joint_keyword([match, *around.values()])) - match.keyword,
        "nearby.before": max(strengths.get(-1, 0.0), strengths.get(-2, 0.0)),
        "nearby.coverage": max(0.0, lent - match.coverage),
        "nearby.after": max(strengths.get(1, 0.0), strengths.get(2, 0.0)),
        "reply": strengths.get(-1, 0.0) if previous and is_question(previous.passage.text) else 0.0,
    }
