"""Has the model read the few best passages of a lane that only the static table has embedded.

The table knows which words are alike, but not what a sentence says. The model would take minutes to read all of a
project's code, and takes under a tenth of a second for the passages that are in the running.
"""

import math
from collections.abc import Collection, Sequence
from heapq import nlargest

from loregraph.engine.core import Engine
from loregraph.engine.retrieval.adjustments import Ranked
from loregraph.engine.retrieval.question import Question

_IN_THE_RUNNING = math.exp(-3.5)  # of the best passage's probability; the model seldom lifts one from further behind
_SCALE = 4  # brings the differences between cosines to about the range of the other features


def reranked(
    engine: Engine, question: Question, passages: Sequence[Ranked], lanes: Collection[str], most: int
) -> list[Ranked]:
    """Returns the passages, with new scores for up to `most` of those in `lanes`. Raises `ModelFailure`.

    A report and a bare name gain nothing by it, and are not kept waiting.
    """
    if question.is_report or " " not in question.text:
        return list(passages)
    least = _IN_THE_RUNNING * max((one.probability for one in passages), default=0.0)
    rivals = (one for one in passages if one.probability >= least and one.match.passage.lane in lanes)
    chosen = nlargest(most, rivals, key=lambda one: one.probability)
    if len(chosen) < 2:
        return list(passages)
    cosines = engine.embedding.compare(question.topic, [one.match.passage for one in chosen])
    mean, changed = sum(cosines) / len(cosines), {}
    for one, cosine in zip(chosen, cosines, strict=True):
        features = one.features | {"vector.model": _SCALE * (cosine - mean)}
        probability = one.scorer.probability(features)
        changed[one.match.passage.id] = one._replace(features=features, probability=probability, score=probability)
    return [changed.get(one.match.passage.id, one) for one in passages]
