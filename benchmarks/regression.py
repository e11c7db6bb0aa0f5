"""Logistic regression that also learns to rank, with weights that are tied across retrievers and query lengths."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from examples import Example

Weights = dict[str, dict[str, list[float]]]
Anchors = Mapping[str, Mapping[str, float]]
"""By retriever, the weights for a short query that it is drawn towards."""


class Prior(NamedTuple):
    """What a weight is without data, how strongly it is held there, and its bounds."""

    mean: float = 0.0
    strength: float = 1.0
    least: float | None = 0.0
    most: float | None = None


class Penalties(NamedTuple):
    to_prior: float = 0.002
    between_retrievers: float = 0.004
    between_lengths: float = 0.004
    to_anchor: float = 0.03
    calibration: float = 0.3
    """The weight of the pointwise loss beside the ranking loss."""


class Problem:
    """The examples as arrays. Each group of examples weighs as `shares` says, however many questions it has."""

    def __init__(
        self, examples: Sequence[Example], retrievers: Sequence[str], names: Sequence[str], shares: Mapping[str, float]
    ) -> None:
        self.retrievers, self.names = retrievers, names
        candidates = [candidate for example in examples for candidate in example.candidates]
        sizes = [len(example.candidates) for example in examples]
        self.starts = np.cumsum([0, *sizes])
        self.size = len(candidates)
        verbosity = np.repeat([example.verbosity for example in examples], sizes)
        self.blocks = []
        for retriever in retrievers:
            rows = np.array([at for at, one in enumerate(candidates) if one.retriever == retriever], dtype=int)
            met = {name for at in rows for name in candidates[at].features}
            columns = [column for column, name in enumerate(names) if name in met]
            values = np.array([[candidates[at].features.get(names[column], 0.0) for column in columns] for at in rows])
            blend = np.stack([1 - verbosity[rows], verbosity[rows]], axis=1)
            self.blocks.append((rows, columns, values.reshape(len(rows), len(columns)), blend))
        counts = Counter(example.group for example in examples)
        worth = [shares[example.group] / counts[example.group] for example in examples]
        self.wrong = np.repeat(worth, sizes) * [candidate.is_wrong for candidate in candidates]
        targets = [
            (start, target, weight)
            for example, start, weight in zip(examples, self.starts, worth, strict=False)
            for target in example.targets
        ]
        self.right = _Groups([start + np.array(target.right) for start, target, _ in targets])
        self.field = _Groups([start + np.array(target.right + target.rivals) for start, target, _ in targets])
        self.ranking_weights = np.array([weight * target.weight for _, target, weight in targets])
        self.exact_weights = np.array([weight * target.is_exact for _, target, weight in targets])

    def logits(self, weights: np.ndarray) -> np.ndarray:
        logits = np.zeros(self.size)
        for (rows, columns, values, blend), own in zip(self.blocks, weights, strict=True):
            logits[rows] = ((values @ own[columns]) * blend).sum(axis=1)
        return logits

    def loss(self, weights: np.ndarray, calibration: float) -> tuple[float, np.ndarray]:
        """With its gradient. It is not known which of a target's candidates is the answer, so their odds add up."""
        logits = self.logits(weights)
        right, right_shares = self.right.softmax(logits)
        field, field_shares = self.field.softmax(logits)
        pointwise = self.wrong @ np.logaddexp(0, logits) + self.exact_weights @ np.logaddexp(0, -right)
        loss = self.ranking_weights @ (field - right) + calibration * pointwise
        of_right = -self.ranking_weights - calibration * self.exact_weights * expit(-right)
        slopes = calibration * self.wrong * expit(logits)
        slopes += self.right.spread(of_right, right_shares, self.size)
        slopes += self.field.spread(self.ranking_weights, field_shares, self.size)
        gradient = np.zeros_like(weights)
        for (rows, columns, values, blend), own in zip(self.blocks, gradient, strict=True):
            own[columns] = values.T @ (slopes[rows, None] * blend)
        return loss, gradient


class _Groups:
    def __init__(self, members: Sequence[np.ndarray]) -> None:
        self.rows = np.concatenate(members)
        self.group = np.repeat(np.arange(len(members)), [len(one) for one in members])

    def softmax(self, logits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The log of each group's summed odds, and each member's share of them."""
        odds = np.exp(logits[self.rows])
        sums = np.bincount(self.group, odds)
        return np.log(sums), odds / sums[self.group]

    def spread(self, slopes: np.ndarray, shares: np.ndarray, size: int) -> np.ndarray:
        return np.bincount(self.rows, slopes[self.group] * shares, size)


def fit(problem: Problem, priors: Sequence[Prior], penalties: Penalties, anchors: Anchors) -> np.ndarray:
    """Returns the weights by retriever, feature and length of query, to two decimals."""
    wanted = np.array(
        [[anchors.get(one, {}).get(name, np.nan) for name in problem.names] for one in problem.retrievers]
    )
    shape = (len(problem.retrievers), len(priors), 2)
    means, strengths = (np.array([prior[field] for prior in priors]) for field in (0, 1))
    to_prior, to_shared = penalties.to_prior * strengths, (penalties.between_retrievers * strengths)[:, None]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights, shared = flat[: -len(priors)].reshape(shape), flat[-len(priors) :]
        loss, gradient = problem.loss(weights, penalties.calibration)
        apart, longer = weights[..., :1] - shared[:, None], weights[..., 1] - weights[..., 0]
        loss += (to_prior * (shared - means) ** 2).sum() + (to_shared * apart**2).sum()
        loss += (penalties.between_lengths * strengths * longer**2).sum()
        gradient[..., :1] += 2 * to_shared * apart
        gradient += 2 * penalties.between_lengths * (strengths * longer)[..., None] * [-1, 1]
        drift = np.nan_to_num(weights[..., 0] - wanted)
        loss += penalties.to_anchor * (drift**2).sum()
        gradient[..., 0] += 2 * penalties.to_anchor * drift
        of_shared = 2 * to_prior * (shared - means) - (2 * to_shared * apart).sum(axis=(0, 2))
        return loss, np.concatenate([gradient.ravel(), of_shared])

    start = np.concatenate([np.broadcast_to(means[:, None], shape).ravel(), means])
    limits = [(prior.least, prior.most) for prior in priors]
    bounds = [limit for _ in problem.retrievers for limit in limits for _ in range(2)] + limits
    options = {"maxiter": 3000, "maxcor": 50, "ftol": 1e-10, "gtol": 1e-5}
    result = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return result.x[: -len(priors)].reshape(shape).round(2) + 0.0
