"""Which of a ranking's passages are worth a reader's tokens."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from loregraph.engine.retrieval.adjustments import Ranked
from loregraph.engine.retrieval.question import Question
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


def admitted(question: Question, passages: Sequence[Ranked], *, unasked: bool) -> list[Candidate]:
    """Returns those that are likely enough to be relevant, and what must be read with them, the best first."""
    if unasked:
        passages = [one for one in passages if one.retriever.is_volunteered(one.match, one.features)]
    kept = _worth_quoting(question, sorted(passages, key=lambda ranked: -ranked.probability), unasked)
    nodes = {ranked.node_id for ranked in passages if ranked.match.passage.id in kept}
    for ranked in passages:
        if not nodes.isdisjoint(ranked.comes_with):
            kept.add(ranked.match.passage.id)
            nodes.add(ranked.node_id)
    chosen = [ranked for ranked in passages if ranked.match.passage.id in kept]
    scores = [ranked.score * discount for ranked, discount in zip(chosen, _discounts(chosen), strict=True)]
    return [chosen[at].match.passage for at in sorted(range(len(chosen)), key=lambda at: -scores[at])]


def _worth_quoting(question: Question, likeliest: Sequence[Ranked], unasked: bool) -> set[int]:
    """Without a passage that has enough evidence, none is. Beside one, a likely passage needs none."""
    is_long = question.is_report or not question.is_only_headline
    needed = _OF_A_REPORT if is_long and not unasked else 1.0
    relevant, likely = list[Ranked](), list[Ranked]()
    for ranked, worth in zip(likeliest, worths([Offer.of(ranked) for ranked in likeliest]), strict=True):
        thresholds = ranked.scorer.thresholds
        is_echo = is_long and "aside" in ranked.features  # such as the form that the report was written on
        if worth >= (thresholds.high_worth if unasked or is_echo else thresholds.worth) and _evidence(ranked) >= needed:
            relevant.append(ranked)
        elif ranked.match.is_related and (worth >= thresholds.high_worth or ranked is likeliest[0]):
            likely.append(ranked)
    if unasked:
        return {ranked.match.passage.id for ranked in relevant}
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
