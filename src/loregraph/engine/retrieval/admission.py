"""Which of a ranking's passages are worth a reader's tokens."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from loregraph.engine.retrieval.adjustments import Ranked
from loregraph.engine.retrieval.question import Question
from loregraph.engine.retrieval.ranking import Ranking
from loregraph.engine.retrieval.retriever import Rated
from loregraph.store.values import Candidate

_FURTHER_PASSAGE = 0.5  # what each better passage of the same node leaves of one's worth
_OF_A_REPORT = 0.25  # of the usual evidence: who asks with a whole report would rather have a guess than nothing
_SUREST = 0.9  # a question may have a second answer, however good the first


class Offer(NamedTuple):
    """What admission reads of a passage."""

    probability: float
    retriever: str
    node_id: str
    cost: float

    @classmethod
    def of(cls, ranked: Ranked) -> "Offer":
        return cls(
            ranked.probability, ranked.retriever.name, ranked.node_id, ranked.retriever.cost(ranked.match.passage)
        )


def admitted(found: Ranking) -> list[Candidate]:
    """Returns those that are likely enough to be relevant, and what must be read with them, the best first."""
    kept = _worth_quoting(found.question, sorted(found.passages, key=lambda ranked: -ranked.probability))
    return [ranked.match.passage for ranked in _with_companions(found.passages, kept)]


def volunteered(found: Ranking) -> list[Candidate]:
    """Returns the few that may go with a prompt unasked, as their retrievers have cut them, the best first."""
    eligible = [one for one in found.passages if one.retriever.is_volunteered(one.match, one.features)]
    likeliest = sorted(eligible, key=lambda ranked: -ranked.probability)
    relevant = {
        ranked.match.passage.id
        for ranked, worth in zip(likeliest, worths([Offer.of(ranked) for ranked in likeliest]), strict=True)
        if worth >= ranked.scorer.thresholds.high_worth and _evidence(ranked) >= 1
    }
    chosen: dict[int, Candidate] = {}
    for retriever in found.retrievers:
        matches = (one.match for one in found.passages if one.retriever is retriever)
        own = [Rated(match, match.passage.id in relevant) for match in matches]
        chosen |= {passage.id: passage for passage in retriever.volunteers(found.tx, own)}
    passages = (ranked.match.passage for ranked in _with_companions(found.passages, set(chosen)))
    return [chosen.get(passage.id, passage) for passage in passages]


def _with_companions(passages: Sequence[Ranked], kept: set[int]) -> list[Ranked]:
    """Returns the passages with these ids and those that must be read with them, the best first."""
    nodes = {ranked.node_id for ranked in passages if ranked.match.passage.id in kept}
    chosen = []
    for ranked in passages:
        if ranked.match.passage.id in kept or not nodes.isdisjoint(ranked.comes_with):
            chosen.append(ranked)
            nodes.add(ranked.node_id)
    scores = [ranked.score * discount for ranked, discount in zip(chosen, _discounts(chosen), strict=True)]
    return [chosen[at] for at in sorted(range(len(chosen)), key=lambda at: -scores[at])]


def _worth_quoting(question: Question, likeliest: Sequence[Ranked]) -> set[int]:
    """Without a passage that has enough evidence, none is. Beside one, a likely passage needs none."""
    is_long = question.is_report or not question.is_only_headline
    needed = _OF_A_REPORT if is_long else 1.0
    relevant, likely = list[Ranked](), list[Ranked]()
    for ranked, worth in zip(likeliest, worths([Offer.of(ranked) for ranked in likeliest]), strict=True):
        thresholds = ranked.scorer.thresholds
        is_echo = is_long and "aside" in ranked.features  # such as the form that the report was written on
        if worth >= (thresholds.high_worth if is_echo else thresholds.worth) and _evidence(ranked) >= needed:
            relevant.append(ranked)
        elif ranked.match.is_related and (worth >= thresholds.high_worth or ranked is likeliest[0]):
            likely.append(ranked)
    # What holds all that was asked is given however unlikely it is.
    complete = [ranked for ranked in likeliest if ranked.match.coverage == 1]
    if relevant or complete:
        relevant += likely + [ranked for ranked in complete if not ranked.features.get("aside")][:1]
    return {ranked.match.passage.id for ranked in relevant}


def _evidence(ranked: Ranked) -> float:
    """As a multiple of what is enough."""
    evidence = 1.0 if ranked.match.coverage == 1 else ranked.scorer.evidence(ranked.features)
    return evidence / ranked.scorer.thresholds.evidence


def worths(likeliest: Sequence[Offer]) -> list[float]:
    """Returns each one's chance to be the answer if the best is not, over what it costs to quote.

    The best of each retriever keeps its whole chance: a team's note may overrule what the manual says.
    """
    seen, found = set[str](), []
    doubt = 1 - min(_SUREST, likeliest[0].probability) if likeliest else 1.0
    for offer, discount in zip(likeliest, _discounts(likeliest), strict=True):
        found.append(offer.probability * (discount * doubt / offer.cost if offer.retriever in seen else 1.0))
        seen.add(offer.retriever)
    return found


def _discounts(passages: Iterable[Ranked | Offer]) -> list[float]:
    earlier, discounts = Counter[str](), []
    for passage in passages:
        discounts.append(_FURTHER_PASSAGE ** earlier[passage.node_id])
        earlier[passage.node_id] += 1
    return discounts
