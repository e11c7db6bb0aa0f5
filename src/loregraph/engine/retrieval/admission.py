"""Which of a ranking's passages are worth a reader's tokens."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from loregraph.engine.retrieval.adjustments import Ranked
from loregraph.store.values import Candidate

_FURTHER_PASSAGE = 0.5  # what each better passage of the same node leaves of one's worth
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


def admitted(passages: Sequence[Ranked], *, unasked: bool) -> list[Candidate]:
    """Returns those that are likely enough to be relevant, and what must be read with them, the best first."""
    if unasked:
        passages = [one for one in passages if one.retriever.is_volunteered(one.match, one.features)]
    kept = _worth_quoting(sorted(passages, key=lambda ranked: -ranked.probability), unasked)
    nodes = {ranked.node_id for ranked in passages if ranked.match.passage.id in kept}
    for ranked in passages:
        if not nodes.isdisjoint(ranked.comes_with):
            kept.add(ranked.match.passage.id)
            nodes.add(ranked.node_id)
    chosen = [ranked for ranked in passages if ranked.match.passage.id in kept]
    scores = [ranked.score * discount for ranked, discount in zip(chosen, _discounts(chosen), strict=True)]
    return [chosen[at].match.passage for at in sorted(range(len(chosen)), key=lambda at: -scores[at])]


def _worth_quoting(likeliest: Sequence[Ranked], unasked: bool) -> set[int]:
    """Without one that bears on the question, none is. Beside it, a likely passage needs less evidence."""
    relevant, beside = set[int](), set[int]()
    for ranked, worth in zip(likeliest, worths([Offer.of(ranked) for ranked in likeliest]), strict=True):
        match, thresholds = ranked.match, ranked.scorer.thresholds
        least = thresholds.high_worth if unasked else thresholds.worth
        if match.coverage == 1:  # the first that holds all that was asked is given, however unlikely it is
            is_relevant = worth >= least or not (relevant or unasked)
        else:
            is_relevant = worth >= least and ranked.scorer.evidence(ranked.features) >= thresholds.evidence
        if is_relevant:
            relevant.add(match.passage.id)
        elif worth >= thresholds.high_worth and match.is_related and not unasked:
            beside.add(match.passage.id)
    return relevant | beside if relevant else set()


def worths(likeliest: Sequence[Offer]) -> list[float]:
    """Returns each one's chance to be the answer if the best is not, over what it costs to quote.

    The best of each retriever keeps its whole chance: a team's note may overrule what the manual says.
    """
    seen, found = set[str](), []
    for offer, discount in zip(likeliest, _discounts(likeliest), strict=True):
        doubt = 1 - min(_SUREST, likeliest[0].probability)
        found.append(offer.probability * (discount * doubt / offer.cost if offer.retriever in seen else 1.0))
        seen.add(offer.retriever)
    return found


def _discounts(passages: Iterable[Ranked | Offer]) -> list[float]:
    earlier, discounts = Counter[str](), []
    for passage in passages:
        discounts.append(_FURTHER_PASSAGE ** earlier[passage.node_id])
        earlier[passage.node_id] += 1
    return discounts
