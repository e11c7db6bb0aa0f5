"""How recorded work is found. Turns and commits say the same at more length, so it stands aside unless it failed."""

from collections.abc import Sequence
from functools import cached_property

from loregraph.engine.retrieval.matching import Match
from loregraph.engine.retrieval.retriever import Features, Retriever, Tied
from loregraph.model.schema import OUR_PAST
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_ASIDE_QUOTA = 0.25
_MOST_UNASKED = 2
_TRIED = r"tried|try|attempt(?:s|ed)?|approach(?:es)?|experiments?"
_IN_VAIN = (
    r"fail(?:ed|ures?)?|unsuccessful(?:ly)?|(?:did|does|has|have)(?:n.?t| not) (?:work(?:ed)?|help(?:ed)?|pan out)"
    r"|went wrong|without success|undone|undid|undo|abandon(?:ed)?|gave up|give up|dead ends?|backed out|in vain"
)
_ASKING = (
    r"^(?:(?:so|and|ok|okay|please|can you|could you),? )?"
    r"(?:what|which|any|anything|has|have|did|was|were|list|show|tell|remind|summari[sz]e)"
)
_FAILED_WORK = (
    r"dead ends?|(?:failed|unsuccessful|abandoned|undone|reverted) (?:attempts?|approach(?:es)?|experiments?|episodes?)"
    r"|(?:past|previous|earlier|recent) failures|(?:have|did) (?:we|i|you) (?:already )?(?:tried|try|attempt(?:ed)?)"
    r"|(?:was|been) (?:already )?(?:tried|attempted)|(?:did|have) we (?:had to )?(?:undo|undone|abandon(?:ed)?|give up)"
    r"|^(?:what|which commands?) (?:has |have )?(?:failed|went wrong|(?:did|has)(?:n.?t| not) work(?:ed)?)"
)
_RUNNING = (
    r"run|ran|runs|executed?|launch(?:ed)?|start(?:ed)?|invoked?|kick off|build|built|compiled?|test(?:ed)?|lint"
    r"|format|deploy(?:ed)?|install(?:ed)?|released?|publish|migrate|(?:re)?generated?|set up|serve|type-?check"
)
_HOW_TO_RUN = (
    rf"how (?:to|(?:(?:do|did|can|should|would|does) )?(?:we|i|you|one|people)) (?:\w+ly )?(?:{_RUNNING})"
    rf"|how (?:is|are|were|do|does) .{{1,60}} (?:run|executed|launched|started|built|invoked|deployed)"
    r"|what(?:.s| is| was) (?:the|our) (?:\w+ ){0,3}command(?!-)|^commands? (?:to|for)"
    r"|(?:what|which) command (?:(?:do|did|should) (?:we|i|you)|(?!does|has|is|was)\w+s|to|for|is used)"
    rf"|way to (?:{_RUNNING})"
    r"|what do (?:we|i) (?:run|type)"
)
_DONE_TO = (
    r"happen(?:ed|ing)|changed?|changes|done|did \w+ do|work(?:ed)? on|going on|touch(?:ed)?|edit(?:s|ed)?"
    r"|modified|history|activity"
)
_OF_THE_PAST = r"happened|changed|did|was|were|been|history|recent(?:ly)?|lately|last"
_CONDITION = r"(?<!^)(?:if|when|whenever|unless)"


class WorkRetriever(Retriever):
    name = "history"  # it has no weights of its own, and an episode is most like a commit
    repetition = 0.7

    def prepare(self, tx: Transaction) -> None:
        self.is_dated = bool(self.where.kinds)  # or a busy day's episodes would crowd out what was said on it
        self._answers: list[Candidate] = []
        self._additions: list[Tied] = []
        self._undone: set[str] = set()
        if "episode" in self.where.without_kinds or "episode" not in (self.where.kinds or ["episode"]):
            return
        if not self.question.is_unasked:
            from loregraph.areas.experience.lookups import all_episode_ids  # few prompts need these

            self._undone = set(all_episode_ids(tx, "undone"))
        if self.question.is_only_headline and not self.question.is_report:
            self._answer(tx)

    def _answer(self, tx: Transaction) -> None:
        asks = self.question.asks
        is_question = asks(_ASKING) and not asks(_CONDITION)
        wants_failures = asks(_FAILED_WORK) or (asks(_TRIED) and asks(_IN_VAIN))
        wants_failures = wants_failures and (is_question or asks(rf"^(?:{_FAILED_WORK})"))
        wants_file = (is_question or asks("^who|^when|^history|^recent")) and asks(_DONE_TO)
        wants_file = wants_file and (bool(self.question.periods) or asks(_OF_THE_PAST))
        if not (wants_failures or wants_file or asks(_HOW_TO_RUN)):
            return
        from loregraph.areas.experience.answers import Answers

        answers = Answers(tx, self.question, self.where)
        if wants_failures:
            found = answers.failed_attempts(f"{_TRIED}|{_IN_VAIN}")
        else:
            found = answers.commands() if asks(_HOW_TO_RUN) else answers.work_on_files()
        if self.question.is_unasked:  # to an agent, a bare "what went wrong?" is about its present work
            is_plain = answers.has_subject or self.question.periods or (asks(_TRIED) and asks(_IN_VAIN))
            found = found[:_MOST_UNASKED] if is_plain else []
        if wants_failures and not answers.has_subject:
            self._answers = [one.passage for one in found]
        else:
            self._additions = found

    def quota(self, lane: str) -> float:
        return 1.0 if self._is_wanted else _ASIDE_QUOTA

    def is_aside(self, match: Match) -> bool:
        if self._additions:
            return True
        return not (self._is_wanted or match.passage.status == "failed" or match.passage.node_id in self._undone)

    def whole(self, passage: Candidate) -> str:
        return passage.kind

    def features(self, tx: Transaction, matches: Sequence[Match]) -> list[Features]:
        """An episode is no part of a whole, so the other episodes say nothing for it."""
        return [dict.fromkeys(("whole", "whole.keyword", "whole.headline", "whole.vector"), 0.0) for _ in matches]

    def answers(self, tx: Transaction) -> list[Candidate]:
        return self._answers

    def additions(self, tx: Transaction) -> list[Tied]:
        return self._additions

    def cost(self, passage: Candidate) -> float:
        """Its quotation has its files and its reply too."""
        return 3.0

    def is_volunteered(self, match: Match, features: Features) -> bool:
        return False

    @cached_property
    def _is_wanted(self) -> bool:
        return bool(self.where.kinds) or self.question.requests(f"{OUR_PAST}|episodes?")
