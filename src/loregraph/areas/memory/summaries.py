"""An extractive summary: the sentences of some turns that say the most between them."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from loregraph.areas.memory.turns import CANCELLED
from loregraph.language.names import title_from
from loregraph.language.narration import announces
from loregraph.language.sentences import sentences
from loregraph.language.terms import index_terms
from loregraph.model.nodes import Node

_MOST_SENTENCES = 6
_OPENING_SENTENCES = 8
_BY_INTENT = {
    "decision": 2.0,
    "correction": 1.6,
    "request": 1.4,
    "problem": 1.4,
    "question": 0.7,
    "pleasantry": 0.0,
    "confirmation": 0.0,
}


class _Sentence(NamedTuple):
    order: int
    line: str
    terms: frozenset[str]
    weight: float


def _is_report(sentence: str) -> bool:
    """An agent's is none if it announces a step, leads into a list or is a heading or the row of a table."""
    return not announces(sentence) and not sentence.endswith((":", "|")) and not sentence.startswith("#")


def key_sentences(turns: Sequence[Node]) -> list[str]:
    """Each with its speaker, in the order in which they were said. A sentence is worth the words that it adds."""
    turns = [turn for turn in turns if CANCELLED not in turn.props]
    if not turns:
        return ["Only prompts that were cancelled."]
    said = [(turn, at, text) for turn in turns for at, text in enumerate(sentences(turn.body)[:_OPENING_SENTENCES])]
    said = [(turn, at, text) for turn, at, text in said if turn.author != "assistant" or _is_report(text)]
    waiting = [
        _Sentence(
            order,
            f"{turn.author}: {text}",
            frozenset(index_terms(text)[0]),
            _BY_INTENT.get(turn.props.get("intent", ""), 1.0) / (1 + at / 4),
        )
        for order, (turn, at, text) in enumerate(said)
    ]
    worth = {term: 1 + math.log(count) for term, count in Counter(t for s in waiting for t in s.terms).items()}

    def gain(sentence: _Sentence) -> float:
        return sentence.weight * sum(map(worth.__getitem__, sentence.terms)) / math.sqrt(len(sentence.terms) + 4)

    chosen: list[_Sentence] = []
    while waiting and len(chosen) < _MOST_SENTENCES and gain(best := max(waiting, key=gain)) > 0:
        chosen.append(best)
        worth |= dict.fromkeys(best.terms, 0.0)
    return [sentence.line for sentence in sorted(chosen)] or [f"{turns[0].author}: {title_from(turns[0].body)}"]
