"""What an area knows about finding its own passages. The base class serves notes, and whatever has no other."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.retrieval.matching import Match
from loregraph.engine.retrieval.question import FEW_PASSAGES, Question
from loregraph.language.english import ASKS
from loregraph.language.prompts import is_subject, shares_a_phrase, subject_terms
from loregraph.language.sentence_runs import pieces, runs
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.frozen import frozen
from loregraph.model.nodes import Node
from loregraph.model.schema import DEFAULT_LANE
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_MOST_OF_A_PROMPT = 0.8
_FEW_SENTENCES = 300  # characters
_LONG_TEXT = 2000  # bytes

Features = dict[str, float]
"""By name. What comes before a dot in the name is the signal under which a hit's `why` reports it."""


@frozen
class Tied:
    passage: Candidate
    tie: str = ""
    """How it bears on what the question names, as in `calls rate`."""


class Scored(NamedTuple):
    """The best passage of a node that is a hit."""

    match: Match
    features: Features
    probability: float


class Rated(NamedTuple):
    """A hit that might go with a prompt unasked."""

    match: Match
    is_relevant: bool
    """Whether it `is_volunteered`, holds enough of the prompt, and is likely enough beside the other hits."""


class Step(NamedTuple):
    """One of a sequence of places that answers a question, such as a call on the way from one function to another."""

    node: Node
    line: int
    text: str
    remark: str = ""


class Retriever:
    """One is made for each search, and serves all the lanes that name its class."""

    name = "notes"
    """Under which its weights are fitted."""
    repetition = 1.0
    """What each better hit of the same `whole` leaves of a score."""
    is_dated = True
    """Whether a passage's date says when it was written, and not merely when it was read."""
    cues = ""
    """A pattern for the words that only ask for its kind of thing, and say nothing of the subject."""
    most_volunteered = 3
    """How many of its passages may go with a prompt unasked."""

    def __init__(self, engine: Engine, question: Question, where: Filter) -> None:
        self.engine = engine
        self.schema = engine.schema
        self.question = question
        self.where = where
        self.warnings: list[str] = []

    def prepare(self, tx: Transaction) -> None:
        """Looks up what the other methods need. Only `quota` is called before it."""

    def quota(self, lane: str) -> float:
        """How many candidates the lane gathers, as a share of the usual number."""
        return 1.0

    def is_aside(self, match: Match) -> bool:
        """Whether it only echoes the real answer, as a test or a changelog does, and was not asked for."""
        return False

    def whole(self, passage: Candidate) -> str:
        """The key of the document, file or conversation that it is a part of."""
        return passage.node_id

    def named(self) -> Mapping[str, float]:
        """The nodes that the question names in the area's own ways, each with how surely, from 0 to 1."""
        return {}

    def named_lines(self, match: Match) -> list[int]:
        """The lines of its file to show, if the question says which. One before the node stands for its start."""
        return []

    def surroundings(self, tx: Transaction, best: Sequence[Match], known: Sequence[Match]) -> list[Candidate]:
        """Further candidates, which lie next to its `best` ones, or to others. `known` has those of every lane."""
        return []

    def is_found(self, match: Match, features: Features) -> bool:
        """Whether it is a hit although it has neither the question's words nor its meaning."""
        return False

    def features(self, tx: Transaction, matches: Sequence[Match]) -> list[Features]:
        """Those of its own, for each match. They may replace shared ones."""
        return [{} for _ in matches]

    def promoted(self, hits: Sequence[Scored]) -> list[str]:
        """The ids of the nodes to put before its other hits, in order. `hits` has the likeliest first."""
        return []

    def ties(self, match: Match) -> tuple[str, ...]:
        """How it bears on what the question names, if its own text may not say."""
        return ()

    def answers(self, tx: Transaction) -> list[Candidate]:
        """What a context gives instead of hits, if the question asks for that and nothing else."""
        return []

    def additions(self, tx: Transaction) -> list[Tied]:
        """What a context gives right after its first hit."""
        return []

    def steps(self, tx: Transaction, hits: Sequence[Candidate]) -> list[Step]:
        """The path that a context gives before its hits, if the question asks for one."""
        return []

    def subjects(self, tx: Transaction, leading: Sequence[Candidate]) -> Mapping[str, int]:
        """The nodes whose notes belong in a context, each with the index of the passage that they follow."""
        return {}

    def neighbours(self, tx: Transaction, passages: Sequence[Candidate]) -> Mapping[int, list[Candidate]]:
        """What must be quoted with each passage, by its id."""
        return {}

    def cost(self, passage: Candidate) -> float:
        """What it takes to quote it, as a multiple of a few sentences."""
        return max(1.0, len(passage.text) / _FEW_SENTENCES)

    def is_volunteered(self, match: Match, features: Features) -> bool:
        """Whether it may go with a prompt that did not ask for it.

        A long text has a few words of any prompt, and an agent that is under way can open the project's files itself.
        """
        is_at_hand = bool(match.passage.path) and self.question.is_follow_up and not features.get("kind")
        if match.passage.size <= _LONG_TEXT and not is_at_hand:
            return True
        return bool(features.get("name")) or self.holds_most(match)

    def volunteers(self, tx: Transaction, hits: Sequence[Rated]) -> list[Candidate]:
        """Those of its hits that go with a prompt unasked. It gets the best first, and may cut their texts."""
        best: dict[str, Candidate] = {}
        for hit in hits:
            if hit.is_relevant or self._is_note_on_subject(hit.match):
                best.setdefault(hit.match.passage.node_id, hit.match.passage)
        return list(best.values())[: self.most_volunteered]

    def _is_note_on_subject(self, match: Match) -> bool:
        """A note was written down to be found. A name that few notes have will do, or a prompt's phrase or subject."""
        question, passage = self.question, match.passage
        if passage.lane != DEFAULT_LANE or passage.size > _FEW_SENTENCES or question.is_report:
            return False
        counts = question.frequencies[passage.lane]
        shared = self.prompt_subject.keys() & match.terms
        if any(counts[name] <= self.most_volunteered for name in filter(is_subject, shared)):
            return True
        if shared and shared == subject_terms(question.text):
            return True
        return question.stands_alone and shares_a_phrase(question.text, passage.text)

    def holds_most(self, match: Match, leeway: float = 0.0) -> bool:
        """Whether its heading holds most of a prompt's subject, and it does not stand aside.

        A few sentences count too, for a question, and of a short text for a first prompt. The subject must have a rare
        word, unless a short text answers a question. A follow-up that wants a yes or a no is about the work at hand.
        """
        question, subject, passage = self.question, self.prompt_subject, match.passage

        def is_most(terms: Collection[str]) -> bool:
            held = [weight for term, weight in subject.items() if term in terms]
            has_rarest = len(held) > 1 and max(held) == max(subject.values())
            return has_rarest and sum(held) >= (_MOST_OF_A_PROMPT - leeway) * sum(subject.values())

        if not is_most(match.terms) or not question.stands_alone or self.is_aside(match):
            return False
        is_short = passage.size <= _LONG_TEXT
        is_rare = any(sum(lane[term] for lane in question.frequencies.values()) <= FEW_PASSAGES for term in subject)
        is_asked = question.is_plain_question and (question.asks(ASKS) or not question.is_follow_up)
        if not is_rare and not (is_short and is_asked):
            return False
        is_read = is_asked or (is_short and not question.is_follow_up)
        texts = ["", *runs(pieces(passage.text))] if is_read else [""]
        return any(is_most(index_terms(f"{passage.heading} {text}")[0]) for text in texts)

    def subject_share(self, terms: Iterable[str]) -> float:
        """How much of the question's weight the terms hold, leaving out its `cues`."""
        subject = self._subject
        return sum(subject.get(term, 0.0) for term in terms) / sum(subject.values()) if subject else 1.0

    @cached_property
    def prompt_subject(self) -> dict[str, float]:
        """The question's weights, without the terms that any prompt may have."""
        terms = subject_terms(self.question.text)
        return {term: weight for term, weight in self.question.weights.items() if term in terms}

    @cached_property
    def _subject(self) -> dict[str, float]:
        asking = index_terms(" ".join(re.findall(rf"\b(?:{self.cues})\b", self.question.headline.lower())))[0]
        return {term: weight for term, weight in self.question.weights.items() if term not in asking}
