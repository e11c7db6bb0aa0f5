"""Finds the lesson of an error that a question quotes."""

from collections.abc import Sequence
from functools import cached_property

from loregraph.engine.retrieval.matching import Match
from loregraph.engine.retrieval.retriever import Features, Retriever, Tied
from loregraph.language.errors import failure_in, is_about_code, is_specific, pattern_of
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_MOST_QUOTED = 2
_AROUND = " \"'`“”()[]:,.?!"


class LessonRetriever(Retriever):
    name = "history"  # under the weights of notes nothing stands aside, and lessons crowd out the rest
    repetition = 0.5

    def prepare(self, tx: Transaction) -> None:
        self._quoted: dict[str, Candidate] = {}

    def features(self, tx: Transaction, matches: Sequence[Match]) -> list[Features]:
        self._quoted |= {match.passage.node_id: match.passage for match in matches if self._is_quoted(match)}
        return [{"name": 1.0} if match.passage.node_id in self._quoted else {} for match in matches]

    def additions(self, tx: Transaction) -> list[Tied]:
        longest = sorted(self._quoted.values(), key=lambda passage: -len(_error_of(passage)))
        return [Tied(passage) for passage in longest[:_MOST_QUOTED]]

    def is_aside(self, match: Match) -> bool:
        """A test that was red once says little of the code that it names."""
        return is_about_code(match.passage.text) and not self._is_quoted(match)

    def whole(self, passage: Candidate) -> str:
        return passage.lane

    def is_volunteered(self, match: Match, features: Features) -> bool:
        return match.passage.node_id in self._quoted

    def _is_quoted(self, match: Match) -> bool:
        error = _error_of(match.passage)
        message = pattern_of(error).lstrip("/:#(,) ")  # the place may have been left out
        before, found, after = self._question_pattern.partition(message or "\n")
        if not found or f"{before[-1:]}{after[:1]}".strip(_AROUND) or not is_specific(error):
            return False
        if not self.question.is_unasked:
            return True
        # A prompt has no exit code, so the line must read as an error by itself. A pasted log says what to edit.
        return failure_in(error, None) is not None and not (self.question.is_report and is_about_code(error))

    @cached_property
    def _question_pattern(self) -> str:
        return pattern_of(self.question.text)


def _error_of(passage: Candidate) -> str:
    return passage.text.partition("\n")[0]
