"""How commits are found. They stand aside unless the question asks why, when or who, or what has changed."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from heapq import nlargest
from typing import TYPE_CHECKING

from loregraph.areas.code import COMMIT, CONFIG, HISTORY
from loregraph.areas.code.history.intent import Intent, intent_of, without_cues
from loregraph.areas.code.history.similarity import paths_by_commit
from loregraph.areas.code.mentions import find_mentions
from loregraph.engine.retrieval.lane_search import LaneSearch
from loregraph.engine.retrieval.matching import Match
from loregraph.engine.retrieval.retriever import Features, Retriever, Tied
from loregraph.model.filters import Filter
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

if TYPE_CHECKING:
    from loregraph.areas.code.history.reasons import Reason, Subject

_DEEDS = (
    r"add(?:s|ed)?|introduced?|implement(?:ed)?|feat|support|initial|new|start(?:ed)?|created?|wrote|built",
    r"removed?|drop(?:s|ped)?|deleted?|stop(?:ped)?|replaced?|switch(?:ed)?|migrated?|moved?|instead|rid",
)
"""Words that may stand for each other in a question and in a commit's subject."""
_ASIDE_QUOTA = 0.25
_MOST_SUBJECTS, _MOST_SIMILAR, _MOST_FILES = 2, 20, 3
_LIKELY_SUBJECT = 0.4  # of the question, that unnamed code must hold for git to be asked about it
_UNNAMED = 0.95  # the most certain that a subject is which the question does not name
_FAIR = 0.45  # of the best commit's keyword score
_FULL_REASON = 300  # characters
_MOST_OF_A_LISTED = 240  # characters


class HistoryRetriever(Retriever):
    name = "history"
    repetition = 0.7
    most_volunteered = 1
    is_dated = False  # or the commits of a busy day would crowd out what was said on it

    def prepare(self, tx: Transaction) -> None:
        self._listed: list[Candidate] = []
        self._reasons: dict[str, Reason] = {}
        self._code: dict[str, float] = {}
        self._first_commits: dict[str, float] = {}
        self._search: LaneSearch | None = None
        self._is_list_alone = False
        intent = self._intent
        if self._is_searched and (intent.latest or intent.changes or intent.activity):
            from loregraph.areas.code.history.latest import latest_commits  # few prompts need it, or git

            self._listed, self.warnings, is_certain = latest_commits(self.engine, tx, self.question, intent, self.where)
            self._is_list_alone = is_certain and (intent.latest or intent.changes) and not intent.is_personal

    def quota(self, lane: str) -> float:
        return 1.0 if self._is_wanted else _ASIDE_QUOTA

    def is_aside(self, match: Match) -> bool:
        return not self._is_wanted and match.passage.node_id not in self._places

    def whole(self, passage: Candidate) -> str:
        return self.name

    def named(self) -> Mapping[str, float]:
        return dict.fromkeys(self._places, 1.0)

    def surroundings(self, tx: Transaction, best: Sequence[Match], known: Sequence[Match]) -> list[Candidate]:
        """The commits that changed the code which the question is about, and the best by their own words."""
        if not self._is_searched or not self._is_wanted or self._listed:
            return []
        from loregraph.areas.code.history.reasons import first_commits, reasons

        code = [match for match in known if match.passage.lane in ("code", CONFIG)]
        self._code = {match.passage.path: match.strength for match in sorted(code, key=lambda match: match.strength)}
        subjects = self._subjects(tx, code)
        self._reasons, warnings = reasons(self.engine, tx, self.question, subjects)
        self.warnings = warnings if any(subject.certainty == 1 for subject in subjects) else []
        if self._intent.when:
            self._first_commits = first_commits(
                tx, dict(nlargest(_MOST_FILES, self._code.items(), key=lambda pair: pair[1]))
            )
        similar = [match.passage.node_id for match in self._commit_search(tx).best(tx, _MOST_SIMILAR)]
        return tx.passages.opening(sorted({*self._reasons, *self._first_commits, *similar}), self.where)

    def is_found(self, match: Match, features: Features) -> bool:
        return match.passage.node_id in self._reasons or match.passage.node_id in self._first_commits

    def features(self, tx: Transaction, matches: Sequence[Match]) -> list[Features]:
        rematched = self._commit_search(tx).matches([match.passage for match in matches])
        paths = paths_by_commit(tx, {match.passage.node_id for match in matches}) if self._code else {}
        fair = sorted(match.passage.seconds for match in rematched if match.keyword > _FAIR)
        return [self._of_match(match, paths.get(match.passage.node_id, []), fair) for match in rematched]

    def ties(self, match: Match) -> tuple[str, ...]:
        reason = self._reasons.get(match.passage.node_id)
        return (reason.tie,) if reason else ()

    def answers(self, tx: Transaction) -> list[Candidate]:
        return [_shortened(passage) for passage in self._listed] if self._is_list_alone else []

    def additions(self, tx: Transaction) -> list[Tied]:
        """The list, or else the commit that wrote the named code, if no word of the question chooses another."""
        if self._listed:
            return [] if self._is_list_alone else [Tied(_shortened(passage)) for passage in self._listed]
        named = {id: reason.features for id, reason in self._reasons.items() if reason.features["changed.named"]}
        if not named or any(features["changed.words"] for features in named.values()):
            return []
        best = max(named, key=lambda id: self._reasons[id].origin if self._intent.when else named[id]["changed.lines"])
        return [Tied(passage, self._reasons[best].tie) for passage in tx.passages.opening([best], self.where)]

    def cost(self, passage: Candidate) -> float:
        """One commit mostly answers, so each further one must be likely."""
        return 10 * super().cost(passage)

    def is_volunteered(self, match: Match, features: Features) -> bool:
        return bool(features.get("changed.named")) or self.holds_most(match)

    def _commit_search(self, tx: Transaction) -> LaneSearch:
        """It is made once, and only if there are commits to match."""
        if self._search is None:
            text = self.question.text
            self._search = LaneSearch(tx, without_cues(text) if self._is_wanted else text, HISTORY, COMMIT)
        return self._search

    def _subjects(self, tx: Transaction, code: Sequence[Match]) -> list["Subject"]:
        """The lines or symbols that the question names, or else the code that matches it best."""
        from loregraph.areas.code.history.reasons import Subject

        mentions = find_mentions(tx, self.question)
        if at_lines := tx.passages.opening(sorted(mentions.lines)[:_MOST_SUBJECTS], Filter()):
            return [Subject(passage, 1.0, mentions.lines[passage.node_id][0]) for passage in at_lines]
        named = {id for ids in mentions.named for id in ids}
        placed = [match for match in code if match.passage.parent or match.passage.lane == CONFIG]
        best = {match.passage.node_id: match for match in sorted(placed, key=lambda match: match.strength)}
        if sure := [match for id, match in best.items() if id in named]:
            return [Subject(one.passage, 1.0) for one in nlargest(_MOST_SUBJECTS, sure, key=lambda one: one.strength)]
        likely = (
            match for match in best.values() if match.coverage >= _LIKELY_SUBJECT and not self.question.is_unasked
        )
        return [
            Subject(match.passage, _UNNAMED * match.strength * match.coverage)
            for match in nlargest(_MOST_SUBJECTS, likely, key=lambda match: match.strength)
        ]

    def _of_match(self, match: Match, paths: Sequence[str], fair: Sequence[float]) -> Features:
        """`fair` has the dates of the commits that match fairly well, the oldest first."""
        passage = match.passage
        features = {
            "keyword": match.keyword,
            "keyword.headline": match.headline,
            "keyword.coverage": match.coverage,
            "keyword.unknown": 0.0,
            **dict.fromkeys(("whole", "whole.keyword", "whole.headline", "whole.vector"), 0.0),
            "linked.code": max((self._code.get(path, 0.0) for path in paths), default=0.0),
            "prior.files": math.log1p(len(paths)) / 3,
        }
        if passage.node_id in self._places:
            features["name.listed"] = 1 - self._places[passage.node_id] / (2 * len(self._places))
        if reason := self._reasons.get(passage.node_id):
            features |= reason.features
        if self._intent.why:
            features["substance.reason"] = min(1.0, len(passage.text) / _FULL_REASON) if passage.heading else 0.0
        elif self._is_wanted:
            features["prior.when"] = 1.0
            features["when.early"] = 1 / (1 + fair.index(passage.seconds)) if passage.seconds in fair else 0.0
            features["when.file"] = self._first_commits.get(passage.node_id, 0.0)
            features["when.symbol"] = reason.origin if reason else 0.0
        subject = (passage.heading or passage.text).lower()
        features["kind.deed"] = float(any(re.search(rf"\b(?:{words})\b", subject) for words in self._deeds))
        return features

    @cached_property
    def _deeds(self) -> list[str]:
        return [words for words in _DEEDS if self._is_wanted and self.question.asks(words)]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {passage.node_id: place for place, passage in enumerate(self._listed)}

    @cached_property
    def _is_searched(self) -> bool:
        return self.name in self.question.frequencies and COMMIT not in self.where.without_kinds

    @cached_property
    def _is_wanted(self) -> bool:
        return COMMIT in (self.where.kinds or ()) or self._intent.wants_commits

    @cached_property
    def _intent(self) -> Intent:
        return intent_of(self.question)


def _shortened(passage: Candidate) -> Candidate:
    """A list has room for the start of each message."""
    text = passage.text.partition("\n\n")[0]
    if len(text) > _MOST_OF_A_LISTED:
        text = f"{text[:_MOST_OF_A_LISTED].rsplit(' ', 1)[0]} …"
    return passage._replace(text=text)
