"""Which of a search's passages are worth a reader's tokens, and which turns around them."""

from collections.abc import Sequence

from loregraph.engine.search.matching import Match, Ranked
from loregraph.engine.search.question import Question
from loregraph.engine.search.signals import asks
from loregraph.model.filters import Filter
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_RELEVANT = 0.36  # the evidence that a passage needs
_MEANING_ALONE, _MEANING, _WORDS = 1.15, 0.6, 0.45  # what closeness and coverage count for as evidence
_CIRCUMSTANCE = 0.04  # and the score for being by the speaker who is asked about
_UNKNOWN_SUBJECT, _DOUBT = 0.4, 0.2  # past this share of unknown words, this much more evidence is needed
_ON_THE_DAY = 3.0  # the score for a date that is all but exact
_SHARE_OF_BEST = 0.6
_SHORT_TURN = 8  # terms
_ENDING = 80  # characters


def relevant(schema: Schema, question: Question, passages: Sequence[Ranked]) -> list[Candidate]:
    """Scores only compare, so each passage, or one just before it, must also bear on the question by itself."""
    own = {ranked.match.passage.id: ranked for ranked in passages if _bears(schema, question, ranked)}
    if not own:
        return []
    lowest = _SHARE_OF_BEST * max(ranked.score - ranked.why.get("superseded", 0.0) for ranked in own.values())
    bearing = [ranked.match.passage for ranked in own.values()]
    places = {
        (passage.parent, (passage.position or 0) + step)
        for passage in bearing
        if passage.position is not None
        for step in (1, 2)
    }
    replaced = any("superseded" in ranked.why for ranked in own.values())
    found = {passage.node_id for passage in bearing}
    for ranked in passages:  # what a view brings comes behind what has brought it
        if ranked.brought_by in found or any(tie.rpartition(" ")[2] in found for tie in ranked.ties):
            own[ranked.match.passage.id] = ranked
            found.add(ranked.match.passage.node_id)
    return [
        passage
        for (passage, *_), why, score, *_ in passages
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


def _bears(schema: Schema, question: Question, ranked: Ranked) -> bool:
    why = ranked.why
    if why.get("name") or (question.only_when and why.get("date", 0.0) > _ON_THE_DAY):
        return True
    # What matches the rest of a question is no answer when the graph has never heard of its subject.
    strange = question.unknown > _UNKNOWN_SUBJECT and not question.speakers
    doubt = _DOUBT if strange and not schema.kinds[ranked.match.passage.kind].general else 0.0
    return _evidence(ranked.match) + _CIRCUMSTANCE * why.get("speaker", 0.0) >= _RELEVANT + doubt


def _evidence(match: Match) -> float:
    if match.closeness is None:
        return match.coverage
    return max(_MEANING_ALONE * match.closeness, _MEANING * match.closeness + _WORDS * match.coverage)


def helpful_neighbours(tx: Transaction, passages: Sequence[Candidate], where: Filter) -> dict[int, list[Candidate]]:
    """For each turn: the answer to a question or prompt; and what it replies to, if that asks or it is too short."""
    places = {
        p.id: [(p.parent, p.position + step) for step in (-1, 1)]
        for p in passages
        if p.parent and p.position is not None
    }
    found: dict[tuple[str | None, int | None], list[Candidate]] = {}
    for other in tx.passages.at({place for pair in places.values() for place in pair}, where):
        found.setdefault((other.parent, other.position), []).append(other)
    return {p.id: _helpful(p, *(found.get(place, []) for place in places[p.id])) for p in passages if p.id in places}


def _helpful(passage: Candidate, before: list[Candidate], after: list[Candidate]) -> list[Candidate]:
    asking = asks(passage.text[-_ENDING:])
    prompting = passage.author == "user"  # a prompt starts something new, and the reply belongs to it
    leaning = not asking and not prompting and passage.length < _SHORT_TURN
    replies = [other for other in after if asking or (prompting and other.author == "assistant")]
    return [other for other in before if leaning or asks(other.text[-_ENDING:])] + replies
