"""Turns features into the probability that a passage is the answer, by logistic regression.

`weights.json` is written by `benchmarks/fit.py`. It has a model for each recipe. A model has, for each retriever and
feature, a weight for a short query and one for a long query; a query in between gets a blend.
"""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from loregraph.engine.retrieval.retriever import Features
from loregraph.model.frozen import frozen

WEIGHTS = Path(__file__).with_name("weights.json")
WITHOUT_VECTORS = "keyword"
"""The model for a passage that has no vector."""


@frozen
class Thresholds:
    """What `admission` asks of a context and its passages."""

    evidence: float
    """With this much, a passage bears on the question. If none does, the context is empty."""
    worth: float
    """The least worth of a passage that bears on the question."""
    high_worth: float
    """That of one which does not, or which goes with a prompt unasked."""


class Scorer:
    def __init__(self, model: str, retriever: str, verbosity: float) -> None:
        fitted = fitted_models()[model]
        self.thresholds = Thresholds(**fitted["thresholds"][retriever])
        self._weights = _blended(fitted["weights"][retriever], verbosity)
        self._evidence_weights = _blended(fitted["evidence"][retriever], verbosity)

    def probability(self, features: Features) -> float:
        return predict(self._weights, features)

    def evidence(self, features: Features) -> float:
        """The probability that it is about the question at all, from the features that no other passage affects."""
        return predict(self._evidence_weights, features)

    def explain(self, features: Features) -> dict[str, float]:
        """What each signal adds to the probability. The rise above the prior is shared out by the signals' terms."""
        terms: dict[str, float] = {}
        for name, value in features.items():
            signal = name.partition(".")[0]
            terms[signal] = terms.get(signal, 0.0) + self._weights.get(name, 0.0) * value
        start = terms.pop("prior", 0.0)
        prior, rise = _sigmoid(start), sum(terms.values())
        slope = (_sigmoid(start + rise) - prior) / rise if abs(rise) > 1e-9 else prior * (1 - prior)
        return {"prior": prior} | {signal: slope * term for signal, term in terms.items()}


@cache
def fitted_models() -> dict[str, Any]:
    models: dict[str, Any] = json.loads(WEIGHTS.read_bytes())
    return models


def _blended(weights: Mapping[str, list[float]], verbosity: float) -> dict[str, float]:
    return {name: short + verbosity * (long - short) for name, (short, long) in weights.items()}


def predict(weights: Mapping[str, float], features: Features) -> float:
    """Returns the probability that a logistic regression gives."""
    weight = weights.get
    return _sigmoid(sum([weight(name, 0.0) * value for name, value in features.items()]))


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-max(logit, -700)))
