"""Which of a search's passages are worth a reader's tokens."""

from collections import Counter
from collections.abc import Iterable, Sequence

from loregraph.engine.context.neighbours import SHORT_TURN
from loregraph.engine.search.matching import Match, Ranked
from loregraph.engine.search.question import Question
from loregraph.engine.search.signals import is_plenty
from loregraph.model.schema import Schema
from loregraph.store.values import Candidate

_RELEVANT, _NEARLY_RELEVANT = 0.36, 0.3  # the evidence that a passage needs
_MEANING_ALONE, _MEANING, _WORDS = 1.15, 0.6, 0.45  # what closeness and coverage count for as evidence
_CIRCUMSTANCE = 0.04  # and the score for being by the speaker who is asked about
_UNKNOWN_SUBJECT, _DOUBT = 0.4, 0.2  # past this share of unknown words, this much more evidence is needed
_ON_THE_DAY = 3.0  # the score for a date that is all but exact
_SHARE_OF_BEST, _SHARE_OF_PLENTY = 0.6, 0.5  # code and manuals score lower, and their best is less often the answer
_BESIDE_PLENTY = 0.4  # what the team has said against the manual seldom matches as well as the manual does
_OF_THE_SAME, _OF_ANY = 0.93, 0.98
_CLEARLY_NAMED, _MOST_OF_A_PROMPT, _MUCH_OF_A_PROMPT = 2.0, 0.8, 0.5


def relevant(schema: Schema, question: Question, passages: Sequence[Ranked], unasked: bool) -> list[Candidate]:
    """Scores only compare, so each passage, or one just before it, must also bear on the question by itself."""
    passages = [ranked for ranked in passages if not unasked or _is_worth_offering(schema, question, ranked)]
    own = {ranked.match.passage.id: ranked for ranked in passages if _bears(schema, question, ranked)}
    if not own:
        return []
    best_of_plenty = _best(ranked for ranked in own.values() if is_plenty(schema, ranked.match.passage))
    best_of_rest = _best(ranked for ranked in own.values() if not is_plenty(schema, ranked.match.passage))
    if best_of_plenty > best_of_rest and not unasked:
        own |= {ranked.match.passage.id: ranked for ranked in passages if _may_overrule(schema, ranked.match)}

    def lowest(passage: Candidate) -> float:
        share = _SHARE_OF_PLENTY if is_plenty(schema, passage) else _BESIDE_PLENTY
        return max(_SHARE_OF_BEST * best_of_rest, share * best_of_plenty)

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
        for (passage, *_), why, score, *_ in _thinned(schema, passages)
        if score - why.get("superseded", 0.0) >= lowest(passage)
        and (
            passage.id in own
            or (replaced and "supersedes" in why)
            or (
                (passage.parent, passage.position) in places
                and passage.length >= SHORT_TURN
                and passage.author != "user"
            )
        )
    ]


def _best(passages: Iterable[Ranked]) -> float:
    return max([0.0, *(ranked.score - ranked.why.get("superseded", 0.0) for ranked in passages)])


def _thinned(schema: Schema, passages: Sequence[Ranked]) -> Sequence[Ranked]:
    """Each further passage of manuals is worth less, and of the same one less still."""
    taken, thinned = Counter[str](), []
    for ranked in passages:
        if (passage := ranked.match.passage).kind in schema.bulky:
            ranked = ranked._replace(
                score=ranked.score * _OF_THE_SAME ** taken[passage.node_id] * _OF_ANY ** taken.total()
            )
            taken[passage.node_id] += 1
        thinned.append(ranked)
    return sorted(thinned, key=lambda ranked: -ranked.score) if taken else passages


def _is_worth_offering(schema: Schema, question: Question, ranked: Ranked) -> bool:
    """Some piece of the code or of a manual has a few words of any prompt, and an agent can look those up itself."""
    passage, parts, weights = ranked.match.passage, ranked.match.parts, question.weights
    kind = schema.kinds[passage.kind]
    if kind.general or kind.name not in schema.crowding or ranked.why.get("name", 0.0) > _CLEARLY_NAMED:
        return True
    share = _MOST_OF_A_PROMPT if is_plenty(schema, passage) else _MUCH_OF_A_PROMPT
    holds = len(parts) > 1 and sum(weights[term] for term in parts) >= share * sum(weights.values())
    return holds and not ranked.why.get("aside")


def _bears(schema: Schema, question: Question, ranked: Ranked) -> bool:
    why = ranked.why
    if why.get("name") or (question.only_when and why.get("date", 0.0) > _ON_THE_DAY):
        return True
    # What matches the rest of a question is no answer when the graph has never heard of its subject.
    strange = question.unknown > _UNKNOWN_SUBJECT and not question.speakers
    doubt = _DOUBT if strange and not schema.kinds[ranked.match.passage.kind].general else 0.0
    return _evidence(ranked.match) + _CIRCUMSTANCE * why.get("speaker", 0.0) >= _RELEVANT + doubt


def _may_overrule(schema: Schema, match: Match) -> bool:
    """A note beside the manual's answer costs few tokens, and may say that the team does otherwise."""
    written = match.passage.position is None and match.passage.kind not in schema.crowding
    return written and bool(match.parts) and _evidence(match) >= _NEARLY_RELEVANT


def _evidence(match: Match) -> float:
    if match.closeness is None:
        return match.coverage
    return max(_MEANING_ALONE * match.closeness, _MEANING * match.closeness + _WORDS * match.coverage)
