"""Which sentences of earlier turns are worth the attention of an agent that has not asked for them.

Turns share many words with any prompt of their project. So the words must stand together, in sentences that state
something: an order for other work, an agent's account of its steps and its verdict on another job do not.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from loregraph.areas.memory import LANE
from loregraph.areas.memory.cues.tasks import WORK
from loregraph.areas.memory.neighbours import AGENT_SIDE, SHORT_TURN
from loregraph.engine.retrieval.question import FEW_PASSAGES, Question
from loregraph.language import prompts
from loregraph.language.english import ASKS, GOINGS_ON, RECOUNTING
from loregraph.language.narration import is_about_own_steps
from loregraph.language.sentence_runs import TOGETHER, pieces, runs
from loregraph.language.terms import index_terms
from loregraph.store.values import Candidate

# Shares of the prompt's weight. "What did we say about X?" spends some on words that no answer has, and a person's
# answer may put one of three words otherwise. An agent says far more, and so must hold nearly all.
_OF_A_RECOLLECTION, _OF_A_RULE, _OF_AN_ANSWER, _MOST = 0.5, 0.4, 0.6, 0.8
_EVERYDAY = 0.4  # beside a name's 1, since a small graph's counts cannot tell them apart
_TYPED = 600  # bytes; most of a longer prompt is pasted as a rule
_VERDICT = (
    r"(?i)\W*(?:done|perfect|excellent|all set)\b"
    r"|.*(?:\b(?:tests?|checks?|lint\w*|builds?|ci|everything)\b[^.]{0,30}\b(?:pass(?:e[sd]|ing)?|green|clean)\b|[✅✓]"
    r"|\b(?:is|are|been)(?: now| already| all| \w+ly)* (?:implemented|completed?|done|finished|fixed|merged|ready)\b)"
)
_DEED = r"(?i)\W*(?:i(?:'ve| have)? )?(?:\w+ly )?(?:added|fixed|implemented|updated)\b"
_ORDER = (
    rf"(?ix)(?:\w+,\ |(?:now|then|and|also|ok|please|let'?s)\ )*"
    rf"(?:{WORK}|run|open|commit|push|check|look|read|show|explain|find|make|try|do|give|take|start|help|test)\b"
)
_RULE = (
    r"(?i)(?:^|[,:;] |\b(?:we|i|you|is|are|should|please|and|but) )(?:always|never)\b"
    r"|\b(?:must|instead|rather than|from now on|we (?:don'?t|do not)|prefer"
    r"|we (?:can'?t|cannot|only)|(?:i|we) (?:already )?tried|we(?:'ll| will)|decided|agreed"
    r"|(?:let'?s|we) (?:use|go with|keep|stick|store))\b"
    r"|^(?:use|make (?:\w+ ){1,3}use|keep|remember|don'?t|do not)\b"
)
_FORBIDDEN = r"(?i)\b(?:never|don'?t|do not|can'?t|cannot|must not) (?:use|add|touch|call|edit|run) (?:the |any )?(\S+)"
_HOW = r"how|why|which"
_CAUSE = r"(?i)\b(?:because|caused by|root cause|due to|turn(?:s|ed) out|only works)\b"


class Volunteer:
    """Judges turns for one prompt."""

    def __init__(self, question: Question) -> None:
        text = question.text
        self._counts = Counter(question.frequencies.get(LANE))
        cites_another_conversation = not question.is_follow_up and prompts.cites_earlier_talk(text)
        self.is_recollection = not question.is_report and (
            prompts.asks_about_the_past(text) or cites_another_conversation
        )
        """Whether the prompt asks what was said or done."""
        self._text, self._is_report = text, question.is_report
        self._is_question = question.is_plain_question
        self._asks_how = self._is_question and question.asks(_HOW)
        self._stands_alone, self._names_code = question.stands_alone, prompts.names_code(text)
        # In an order, "fix" and "test" say what to do. In a question they say what it is about.
        asks = self.is_recollection or self._is_question
        self._terms = set(index_terms(text)[0]) if asks else prompts.subject_terms(text)
        unknown = max(question.weights.values(), default=1.0)
        self._weights = {
            term: question.weights.get(term, unknown) * (1.0 if prompts.is_distinctive(term) else _EVERYDAY)
            for term in sorted(self._terms - GOINGS_ON - RECOUNTING)
            if not re.match(ASKS + "$", term)
        }

    def statement(self, turn: Candidate) -> str:
        """Returns the sentences of the turn that bear on the prompt, or nothing."""
        if turn.author in AGENT_SIDE and turn.author != "assistant" and not self.is_recollection:
            return ""
        if self._weights.keys().isdisjoint(turn.terms.split(" ")):
            return ""
        bearing = [text for text in runs(self._stated(turn)) if self._bears(text, turn)]
        return max(bearing, key=lambda text: self._share(self._shared(text)), default="")

    def is_same_question(self, turn: Candidate) -> bool:
        """Whether a person asked then what the prompt asks now, so that the answer serves again."""
        if turn.author in AGENT_SIDE or len(turn.text) > TOGETHER:
            return False
        shared = self._shared(turn.text)
        if self.is_recollection:
            return self._share(shared) >= _OF_A_RECOLLECTION
        own = prompts.subject_terms(turn.text)
        if self._share(shared) < _MOST or not prompts.is_question(turn.text) or prompts.points_back(turn.text):
            return False
        if self._is_question and len(shared) > 1 and 2 * len(shared) >= len(own):
            return True
        # A cause that was found or a choice that was made then also serves a report or an order.
        is_wanted = self._is_question or (
            self._stands_alone and re.search(r"(?i)\b(?:why|should)\b", turn.text) is not None
        )
        return is_wanted and len(shared) >= _OF_A_RULE * len(own) and self._singles_out(shared)

    def companions(self, turn: Candidate, neighbours: Sequence[Candidate]) -> list[Candidate]:
        """Returns what to quote of its neighbours. The reply to an order is a verdict on that job, and is left out."""
        wants_reply = self.is_recollection or self._asks_how or prompts.is_question(turn.text)
        found = []
        for other in neighbours:
            if (other.position or 0) < (turn.position or 0):
                if self.is_recollection or turn.length < SHORT_TURN:
                    found.append(other)
            elif other.author not in AGENT_SIDE:
                if other.author != "user" or self.is_recollection or re.search(rf"{_RULE}|^no\b", other.text):
                    found.append(other)
            elif wants_reply and (answer := self.statement(other) or next(runs(self._stated(other)), "")):
                found.append(other._replace(text=answer))
        return found

    def _stated(self, turn: Candidate) -> list[str]:
        """Returns its sentences, with a blank in place of each that is left out."""
        is_kept = self._is_informative if turn.author in AGENT_SIDE else self._is_statement
        return [sentence if is_kept(sentence) else "" for sentence in pieces(turn.text)]

    def _is_informative(self, sentence: str) -> bool:
        if is_about_own_steps(sentence):
            return False
        is_verdict = re.match(_VERDICT, sentence) or (re.match(_DEED, sentence) and not self._asks_how)
        return self.is_recollection or not is_verdict

    def _is_statement(self, sentence: str) -> bool:
        """An order tells what was wanted then, which may answer a question but is no news to one who repeats it."""
        if sentence.endswith(("?", "？")):
            return False
        if self.is_recollection or re.search(_RULE, sentence):
            return True
        return not re.match(r"(?i)(?:can|could) (?:you|we) ", sentence) and (
            self._is_question or not re.match(_ORDER, sentence)
        )

    def _bears(self, text: str, turn: Candidate) -> bool:
        shared = self._shared(text)
        share = self._share(shared)
        if self.is_recollection:
            return share >= _OF_A_RECOLLECTION
        own = index_terms(text)[0] if self._is_question else prompts.subject_terms(text)
        if self._terms.issuperset(own):  # an echo
            return False
        is_most, is_singled_out = share >= _MOST, self._singles_out(shared)
        is_typed = turn.size <= _TYPED
        if turn.author in AGENT_SIDE:
            # What it once said of the code is better read in the code, unless it is a reason.
            is_wanted = (self._is_question and not self._names_code) or re.search(_CAUSE, text) is not None
            is_short_answer = self._is_question and is_typed and share >= _OF_A_RECOLLECTION and len(shared) > 1
            return is_wanted and (is_most or is_short_answer) and is_singled_out and self._stands_alone
        is_plain_answer = is_most and len(shared) > 1 and turn.size <= TOGETHER
        if self._is_question and (is_plain_answer or (share >= _OF_AN_ANSWER and is_singled_out)):
            return True
        if is_typed and is_most and is_singled_out and len(shared) > 1 and self._stands_alone:
            return True
        if turn.size <= TOGETHER and self._states_a_fact_on_it(text, shared):
            return True
        return any(self._is_rule_on_it(sentence, is_typed) for sentence in pieces(text))

    def _states_a_fact_on_it(self, text: str, shared: Collection[str]) -> bool:
        """As "our staging server listens on 8443" does for "curl the staging server"."""
        if self._is_report or not self._stands_alone or prompts.points_back(text) or prompts.is_request(text):
            return False
        is_news = len(prompts.subject_terms(text) - self._terms) > 1
        return is_news and self._singles_out(shared) and prompts.shares_a_phrase(self._text, text)

    def _is_rule_on_it(self, sentence: str, is_typed: bool) -> bool:
        """A prompt may name the subject of a rule among much else, and a rule that of the prompt."""
        shared, own = self._shared(sentence), prompts.subject_terms(sentence)
        names = list(filter(prompts.is_distinctive, shared))
        signs = (self._share(shared) >= _OF_A_RULE, len(shared) >= _OF_A_RULE * len(own) and self._singles_out(names))
        forbidden = index_terms(" ".join(re.findall(_FORBIDDEN, sentence)))[0]
        is_about_it = (any(signs) or not set(names).isdisjoint(forbidden)) if is_typed else all(signs)
        return is_about_it and self._singles_out(shared) and re.search(_RULE, sentence) is not None

    def _singles_out(self, terms: Collection[str]) -> bool:
        """Whether few turns have one of them, which is a name unless there are several."""
        return any(self._counts[term] <= FEW_PASSAGES for term in terms) and (len(terms) > 1 or _has_name(terms))

    def _shared(self, text: str) -> set[str]:
        return self._weights.keys() & index_terms(text)[0]

    def _share(self, terms: Collection[str]) -> float:
        return sum(self._weights[term] for term in sorted(terms)) / (sum(self._weights.values()) or 1.0)


def _has_name(terms: Collection[str]) -> bool:
    return any(map(prompts.is_distinctive, terms))
