"""Packs the passages that bear on a question into a token budget, each with its citation."""

import re
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from loregraph.engine.anchors import flags_of
from loregraph.engine.core import Engine
from loregraph.engine.refs import cite
from loregraph.engine.search.matching import Match, Ranked
from loregraph.engine.search.question import Question
from loregraph.engine.search.ranking import ranking
from loregraph.engine.search.request import request_for
from loregraph.engine.search.signals import asks
from loregraph.language.quoting import CLOSING, NOTICE, OPENING, defuse, quote
from loregraph.language.terms import index_terms
from loregraph.language.tokens import count_tokens
from loregraph.model import checks, limits
from loregraph.model.filters import Filter
from loregraph.model.results import Context
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_RELEVANT = 0.36
_UNKNOWN_SUBJECT, _DOUBT = 0.4, 0.2
_CIRCUMSTANCE = 0.04
_ON_THE_DAY = 3.0
_SHARE_OF_BEST = 0.6
_TYPICAL_TOKENS = 40
_ROOM_FOR_NOTICE = 120
_SHORT_TURN = 8  # terms
_ENDING = 80  # characters
_MOST_MISSES = 10


def context(
    engine: Engine, query: str, budget: int, where: Filter, recipe: str = "hybrid", given: Collection[str] = ()
) -> Context:
    """`given` has the ids of nodes that the caller holds already. Nothing weaker takes their place."""
    checks.whole("budget", budget, 1, limits.BUDGET)
    request = request_for(query, where, min(limits.HITS, max(10, budget // _TYPICAL_TOKENS)), recipe)
    with ranking(engine, request) as (tx, question, passages, warnings):
        relevant = [passage for passage in _relevant(question, passages) if passage.node_id not in given]
        block = _Block(tx, question, budget)
        misses = 0
        for passage in relevant:
            if block.repeats(passage):
                continue
            if not block.add(passage):
                misses += 1
                if misses == _MOST_MISSES:
                    break
                continue
            for neighbour in _helpful_neighbours(tx, passage, where):
                if neighbour.node_id not in given:
                    block.add(neighbour)
    text = block.text()
    if relevant and not text:
        warnings = [*warnings, f"a budget of {budget} tokens has no room for a passage and its citation"]
    return Context(text, count_tokens(text), list(block.sources), warnings)


def _relevant(question: Question, passages: Sequence[Ranked]) -> list[Candidate]:
    """Scores only compare, so each passage, or one just before it, must also bear on the question by itself."""
    own = {ranked.match.passage.id: ranked for ranked in passages if _bears(question, ranked)}
    if not own:
        return []
    lowest = _SHARE_OF_BEST * max(ranked.score - ranked.why.get("superseded", 0.0) for ranked in own.values())
    bearing = [ranked.match.passage for ranked in own.values()]
    places = {
        (passage.parent, (passage.position or 0) + step) for passage in bearing if passage.parent for step in (1, 2)
    }
    replaced = any("superseded" in ranked.why for ranked in own.values())
    return [
        passage
        for (passage, *_), why, score in passages
        if score - why.get("superseded", 0.0) >= lowest
        and (
            passage.id in own
            or (replaced and "supersedes" in why)
            or (
                (passage.parent, passage.position) in places
                and passage.length >= _SHORT_TURN
                and passage.author != "user"
            )
        )
    ]


def _bears(question: Question, ranked: Ranked) -> bool:
    why = ranked.why
    if why.get("name") or (question.only_when and why.get("date", 0.0) > _ON_THE_DAY):
        return True
    # What matches the rest of a question is no answer when the graph has never heard of its subject.
    doubt = _DOUBT if question.unknown > _UNKNOWN_SUBJECT and not question.speakers else 0.0
    return _evidence(ranked.match) + _CIRCUMSTANCE * why.get("speaker", 0.0) >= _RELEVANT + doubt


def _evidence(match: Match) -> float:
    if match.closeness is None:
        return match.coverage
    return max(match.closeness * 1.15, match.closeness * 0.6 + match.coverage * 0.45)


def _helpful_neighbours(tx: Transaction, passage: Candidate, where: Filter) -> list[Candidate]:
    """The answer to a question or prompt; and what a turn replies to, if that asks or the turn is too short."""
    if passage.parent is None or passage.position is None:
        return []
    before, after = (tx.passages.at([(passage.parent, passage.position + step)], where) for step in (-1, 1))
    asking = asks(passage.text[-_ENDING:])
    prompting = passage.author == "user"  # a prompt starts something new, and the reply belongs to it
    leaning = not asking and not prompting and passage.length < _SHORT_TURN
    replies = [other for other in after if asking or (prompting and other.author == "assistant")]
    return [other for other in before if leaning or asks(other.text[-_ENDING:])] + replies


@dataclass
class _Block:
    """Quotations, grouped by conversation or document. All keep their rank, but turns their own order."""

    tx: Transaction
    question: Question
    budget: int
    sources: dict[str, None] = field(default_factory=dict)
    _groups: dict[str, dict[tuple[int, int], str]] = field(default_factory=dict)
    _texts: set[tuple[str | None, str, str]] = field(default_factory=set)
    _quoted: set[int] = field(default_factory=set)
    _citations: dict[str, tuple[str, bool, str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._head = f"{OPENING}\n{NOTICE}\n" if self.budget >= _ROOM_FOR_NOTICE else OPENING
        self._left = self.budget - count_tokens(f"{self._head}\n{CLOSING}")

    def repeats(self, passage: Candidate) -> bool:
        """A copy of a hit adds nothing. A neighbour is not checked: each "Yes" answers its own question."""
        return passage.id not in self._quoted and (passage.author, passage.heading, passage.text) in self._texts

    def add(self, passage: Candidate) -> bool:
        """Whether the passage is in the block now. The first is shortened to fit; a later one is whole or absent."""
        if passage.id in self._quoted:
            return True
        citation = self._citation(passage)
        outdated = "superseded by" in citation  # it stands after its successor, not before
        group = passage.node_id if outdated else passage.parent or passage.node_id
        room = self._left - count_tokens(citation) - 2 - (group not in self._groups and bool(self._groups))
        quotation = quote(textwrap.dedent(passage.text))
        if count_tokens(quotation) > room:
            quotation = "" if self._groups else _shortened(passage.text, self.question, room)
        if not quotation:
            return False
        self._left = room - count_tokens(quotation)
        place = (0, len(self._quoted)) if passage.position is None else (passage.position, passage.id)
        self._groups.setdefault(group, {})[place] = f"{citation}\n{quotation}"
        self._quoted.add(passage.id)
        self._texts.add((passage.author, passage.heading, passage.text))
        self.sources[passage.node_id] = None
        return True

    def text(self) -> str:
        groups = ["\n".join(parts[place] for place in sorted(parts)) for parts in self._groups.values()]
        return "\n".join([self._head, "\n\n".join(groups), CLOSING]) if groups else ""

    def _citation(self, passage: Candidate) -> str:
        id = passage.node_id
        if id not in self._citations:
            node = self.tx.nodes.get([id])[id]
            who = str(node.author) if node.parent else f"{node.kind} by {node.author}" if node.author else ""
            flags = "".join(f" (caution: {flag})" for flag in flags_of(self.tx, [id])[id])
            if node.parent and isinstance(dates := node.props.get("dates"), dict):
                who += "".join(f" ({words} = {day})" for words, day in dates.items())
            self._citations[id] = (
                cite(self.tx, node),
                node.origin == "extracted",
                f"{node.date.date()} {who}".strip() + flags,
            )
        ref, has_lines, facts = self._citations[id]
        heading = f" · {passage.heading}" if passage.heading and self.budget >= _ROOM_FOR_NOTICE else ""
        return " ".join(defuse(f"[{ref}{f':{passage.line}' * has_lines}] {facts}{heading}").split())


def _shortened(text: str, question: Question, room: int) -> str:
    """The longest quotation that fits, from the sentence that holds most of the question, or from its best word."""

    def worth(piece: str) -> float:
        return sum(question.weights.get(term, 0.0) for term in set(index_terms(piece)[0]))

    def excerpt(start: int, end: int) -> str:
        return quote("…" * (start > 0) + text[start:end].strip() + "…" * (end < len(text)))

    sentence = max(re.finditer(r".+?(?:[.!?](?!\S)|[。！？\n]|$)", text), key=lambda found: worth(found[0]))
    word = max(
        re.compile(r"\S{1,30}").finditer(text, *sentence.span()),
        key=lambda found: worth(found[0]),
        default=sentence,
    )
    start = sentence.start() if count_tokens(excerpt(sentence.start(), word.end())) <= room else word.start()
    fitting = ""
    for end in (found.end() for found in re.compile(r"[!-~]{1,30}|\S").finditer(text, start)):
        if count_tokens(excerpt(start, end)) > room:
            break
        fitting = excerpt(start, end)
    return fitting
