"""Which sentences of earlier turns are worth the attention of an agent that has not asked for them.

Turns share many words with any prompt of their project, so shared words are not enough. There must be a reason:

- The prompt asks about the past, and the sentences are on its subject.
- The prompt is a question, and they answer it.
- They are a person's rule, decision or plain fact about something that the prompt names.
- They are the cause that an agent found for what the prompt tells of.

An agent's account of its steps and its verdicts are never quoted. A follow-up is mostly about the work at hand, so
it gets only what was meant to outlast its own job.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from loregraph.areas.memory import LANE
from loregraph.areas.memory.cues import statements
from loregraph.areas.memory.neighbours import AGENT_SIDE, SHORT_TURN
from loregraph.areas.memory.turns import episodes_of
from loregraph.engine.retrieval.question import FEW_PASSAGES, Question
from loregraph.language import prompts
from loregraph.language.english import ASKS, GOINGS_ON, LAST_TALK, RECOUNTING
from loregraph.language.narration import announces, is_about_own_steps
from loregraph.language.sentence_runs import TOGETHER, pieces, runs
from loregraph.language.terms import index_terms
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

# Shares of a text's subject. "What did we say about X?" spends some on words that no answer has, and an answer may put
# one of three words otherwise.
_PART, _HALF, _TWO_OF_THREE, _MOST = 0.4, 0.5, 0.6, 0.8
_EVERYDAY = 0.4  # a word's weight beside a name's 1, since a small graph's counts cannot tell them apart
_TYPED = 600  # bytes; most of a longer prompt is pasted as a rule
_LONGEST_RULE = 200  # characters; a longer sentence is the specification of one job


class TurnSelector:
    """Judges turns for one prompt."""

    def __init__(self, tx: Transaction, question: Question) -> None:
        text = question.text
        self._tx, self._question = tx, question
        self._counts = Counter(question.frequencies.get(LANE))
        cites_another_conversation = not question.is_follow_up and prompts.cites_earlier_talk(text)
        looks_back = prompts.asks_about_the_past(text) or cites_another_conversation
        is_about_this_job = not question.stands_alone and not question.asks(f"{ASKS}|remind|remember|{LAST_TALK}")
        self.is_about_the_past = looks_back and not question.is_report and not is_about_this_job
        self._is_question = question.is_plain_question
        self._asks_how = self._is_question and question.asks("how|why|which")
        self._takes_orders = self._is_question and bool(prompts.subject_terms(text))
        # In an order, "fix" and "test" say what to do. In a question they say what it is about.
        asks = self.is_about_the_past or self._is_question
        self._terms = set(index_terms(prompts.without_links(text))[0]) if asks else prompts.subject_terms(text)
        unknown = max(question.weights.values(), default=1.0)
        self._weights = {
            term: question.weights.get(term, unknown) * (1.0 if prompts.is_subject(term) else _EVERYDAY)
            for term in sorted(self._terms - GOINGS_ON - RECOUNTING)
            if not re.match(ASKS + "$", term)
        }

    def excerpt(self, turn: Candidate) -> str:
        """Returns the sentences of the turn that there is a reason to quote, or nothing."""
        if self._weights.keys().isdisjoint(turn.terms.split(" ")):
            return ""
        wanted = [text for text in runs(self._quotable(turn)) if self._is_wanted(text, turn)]
        return max(wanted, key=lambda text: self._share(self._shared(text)), default="")

    def is_same_question(self, turn: Candidate) -> bool:
        """Whether a person asked then what the prompt asks now, so that the answer serves again."""
        if turn.author in AGENT_SIDE or len(turn.text) > TOGETHER:
            return False
        shared = self._shared(turn.text)
        if self.is_about_the_past:
            return self._share(shared) >= _HALF
        own = prompts.subject_terms(turn.text)
        if self._share(shared) < _MOST or not prompts.is_question(turn.text) or prompts.points_back(turn.text):
            return False
        if self._is_question and len(shared) > 1 and len(shared) >= _HALF * len(own):
            return True
        # A cause that was found or a choice that was made then also serves a report or an order.
        serves = self._is_question or (self._question.stands_alone and statements.asks_for_a_reason(turn.text))
        return serves and len(shared) >= _PART * len(own) and self._is_rare(shared)

    def companions(self, turn: Candidate, neighbours: Sequence[Candidate]) -> list[Candidate]:
        """Returns what to quote of its neighbours. The reply to an order is a verdict on that job, and is left out."""
        wants_reply = self.is_about_the_past or self._asks_how or prompts.is_question(turn.text)
        found = []
        for other in neighbours:
            if (other.position or 0) < (turn.position or 0):
                if self.is_about_the_past or turn.length < SHORT_TURN:
                    found += self._lead_in(other)
            elif other.author not in AGENT_SIDE:
                is_open = turn.author in AGENT_SIDE or prompts.is_question(turn.text)
                settles_it = statements.is_refusal(other.text) or (is_open and statements.is_rule(other.text))
                if other.author != "user" or self.is_about_the_past or settles_it:
                    found.append(other)
            elif wants_reply and (answer := self.excerpt(other) or next(runs(self._quotable(other)), "")):
                found.append(other._replace(text=answer))
        return found

    def _lead_in(self, turn: Candidate) -> list[Candidate]:
        """Of an agent's turn, the next one answers only the end."""
        if turn.author not in AGENT_SIDE:
            return [turn]
        endings = [text for text in runs(self._quotable(turn)) if turn.text.rstrip().endswith(pieces(text)[-1])]
        return [turn._replace(text=text) for text in endings[:1]]

    def _quotable(self, turn: Candidate) -> list[str]:
        """Returns its sentences, with a blank in place of each that is left out."""
        is_kept = self._is_finding if turn.author in AGENT_SIDE else self._is_statement
        return [sentence if is_kept(sentence) else "" for sentence in pieces(turn.text)]

    def _is_finding(self, sentence: str) -> bool:
        """What an agent did, and why a job came out as it did, is kept only for a prompt that asks for it."""
        if is_about_own_steps(sentence) or announces(sentence):
            return False
        if statements.is_verdict(sentence):
            is_this_job = self.is_about_the_past and self._share(self._shared(sentence)) >= _HALF
            return is_this_job and statements.explains_its_verdict(sentence)
        return self.is_about_the_past or self._asks_how or not statements.is_deed(sentence)

    def _is_statement(self, sentence: str) -> bool:
        """An order tells what was wanted then, which may answer a question but is no news to one who repeats it."""
        if sentence.endswith(("?", "？")):
            return False
        if self.is_about_the_past or statements.is_rule(sentence):
            return True
        return not statements.asks_a_favour(sentence) and (self._takes_orders or not statements.is_order(sentence))

    def _is_wanted(self, text: str, turn: Candidate) -> bool:
        if self.is_about_the_past:
            return self._share(self._shared(text)) >= _HALF
        if self._is_echo(text):
            return False
        if self._question.is_follow_up and not self._outlasts_its_job(text, turn):
            return False
        if turn.author in AGENT_SIDE:
            return turn.author == "assistant" and self._is_agents_answer(text, turn)
        if turn.size > _TYPED and not self._is_question:
            return any(self._is_rule_on_it(one) and self._share(self._shared(one)) >= _PART for one in pieces(text))
        return (
            self._is_persons_answer(text, turn)
            or self._is_fact_on_it(text, turn)
            or (turn.size <= _TYPED and any(map(self._is_rule_on_it, pieces(text))))
        )

    def _outlasts_its_job(self, text: str, turn: Candidate) -> bool:
        """Whether it is a cause for something that the prompt names, a rule, or a fact that the prompt asks for.

        Any other prompt that set the agent to work was an order, however it was worded.
        """
        if turn.author in AGENT_SIDE:
            return statements.gives_a_cause(text) and any(map(prompts.is_subject, self._shared(text)))
        if any(len(one) <= _LONGEST_RULE and statements.is_rule(one) and self._shared(one) for one in pieces(text)):
            return True
        is_asked_for = self._is_question and self._question.asks(ASKS) and statements.is_plain_fact(text)
        return turn.size <= _TYPED and (is_asked_for or not episodes_of(self._tx, [turn.node_id]))

    def _is_echo(self, text: str) -> bool:
        """Whether it adds nothing to the prompt. "We use pnpm" has no new word, yet answers "npm or pnpm?"."""
        if not self._is_question:
            return self._terms.issuperset(prompts.subject_terms(text))
        asks = prompts.is_question(text) or (statements.is_order(text) and not statements.is_rule(text))
        return asks and self._terms.issuperset(index_terms(text)[0])

    def _is_agents_answer(self, text: str, turn: Candidate) -> bool:
        """What it once said of the code is better read in the code, unless it is a cause."""
        shared = self._shared(text)
        is_asked = self._is_question and not prompts.names_code(self._question.text)
        if not (is_asked or statements.gives_a_cause(text)) or not self._question.stands_alone:
            return False
        # A long reply has a few words of any prompt.
        needed = _HALF if self._is_question and turn.size <= _TYPED and len(shared) > 1 else _MOST
        return self._share(shared) >= needed and self._is_rare(shared)

    def _is_persons_answer(self, text: str, turn: Candidate) -> bool:
        """A pasted review or log names much code, and answers no question about it."""
        if not self._is_question or (turn.size > TOGETHER and prompts.names_code(self._question.text)):
            return False
        shared = self._shared(text)
        if self._is_rare(shared):
            is_loose = len(shared) > 1 or self._question.asks(ASKS)  # "do you have X?" is not about X alone
            return self._share(shared) >= (_TWO_OF_THREE if is_loose else _MOST)
        return self._share(shared) >= _MOST and len(shared) > 1 and turn.size <= TOGETHER

    def _is_fact_on_it(self, text: str, turn: Candidate) -> bool:
        """As "our staging server listens on 8443" is for "curl the staging server"."""
        if self._question.is_report or not self._question.stands_alone or turn.size > TOGETHER:
            return False
        shared = self._shared(text)
        is_news = len(prompts.subject_terms(text) - self._terms) > 1
        is_named = self._share(shared) >= _MOST or prompts.shares_a_phrase(self._question.text, text)
        if not (is_news and is_named and self._is_rare(shared) and statements.is_plain_fact(text)):
            return False
        return not _led_to_edits(self._tx, turn)

    def _is_rule_on_it(self, sentence: str) -> bool:
        """A prompt may name the subject of a rule among much else, and a rule that of the prompt.

        One that leans on its conversation says too little of its subject for either alone to be enough.
        """
        shared = self._shared(sentence)
        if not self._is_rare(shared) or not statements.is_rule(sentence):
            return False
        names = set(filter(prompts.is_subject, shared))
        if not names.isdisjoint(statements.forbidden_terms(sentence)):
            return True
        is_its_subject = len(shared) >= _PART * len(prompts.subject_terms(sentence)) and self._is_rare(names)
        signs = (is_its_subject, self._share(shared) >= _PART)
        return any(signs) if self._question.stands_alone else all(signs)

    def _is_rare(self, terms: Collection[str]) -> bool:
        """Whether few turns have one of them. A lone term must also be more than an everyday word."""
        is_telling = len(terms) > 1 or any(map(prompts.is_subject, terms))
        return is_telling and any(self._counts[term] <= FEW_PASSAGES for term in terms)

    def _shared(self, text: str) -> set[str]:
        return self._weights.keys() & index_terms(text)[0]

    def _share(self, terms: Collection[str]) -> float:
        """Returns how much of the prompt's subject the terms are, from 0 to 1."""
        return sum(self._weights[term] for term in sorted(terms)) / (sum(self._weights.values()) or 1.0)


def _led_to_edits(tx: Transaction, turn: Candidate) -> bool:
    """Such a prompt was a report or an order however it was worded, and what it says has been dealt with."""
    return any(episode.props.get("edited") for episode in episodes_of(tx, [turn.node_id]))
