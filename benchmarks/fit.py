"""Fits the scorer's weights and its thresholds on the scoreboard's fit part, and writes them into the package.

The same graphs give the same file. docs/benchmarks.md has the method.
"""

import json
import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from question_sets import argument_parser, corpora
from regression import Anchors, Penalties, Prior, Problem, Weights, fit
from scipy.special import expit

from examples import Candidate, Example, collect
from loregraph.engine.retrieval.admission import Offer, worths
from loregraph.engine.retrieval.scorer import WEIGHTS, fitted_models

RETRIEVERS = ("code", "conversation", "documents", "history", "notes")
SHARES = {
    "issues": 1.0,
    "short": 1.0,
    "projects": 1.0,
    "behaviour": 0.3,
    "mixed": 1.0,
    "busy": 1.0,
    "knowledge": 0.5,
    "repositories": 0.6,
    "commits": 0.4,
    "prompts": 0.25,  # many say nothing of the files that they lead to
    "history": 0.7,
    "foreign history": 0.3,
    "locomo": 1.0,
    "assistant": 0.5,
    "off topic": 0.5,
    "pasted": 0.4,
    "foreign issue": 0.3,
    "generic": 0.05,
}
"""How much each group of questions counts."""
BY_MEANING = ("prior", "vector", "aside", "authority")
ROUNDS = (
    ("keyword", False, {"keyword": None}),
    ("hybrid", False, {"hybrid": None}),
    ("hybrid", True, {"hybrid": None, "semantic": (*BY_MEANING, "keyword"), "vector": BY_MEANING}),
)
"""Each has a recipe, whether it reranks, and the models to fit on its candidates, with their signals if not all.

The weights choose what is reranked. So that the old ones leave no trace, the second round makes new ones first.
"""

FIRM, FIXED = 10.0, 1000.0
PRIORS = {
    "prior": Prior(-8.0, 0.05, None),
    "prior.crowd": Prior(-1.0, 1.0, None, -1.0),
    "prior.speaker": Prior(-2.4, 0.3, None),
    "prior.assistant": Prior(0.0, 0.3, None),
    "keyword": Prior(1.5, least=1.0),
    "keyword.coverage": Prior(2.0, least=1.0),
    "vector": Prior(2.0, FIRM / 2, least=1.2),
    "vector.closeness": Prior(3.0, 0.3),
    "vector.model": Prior(2.0, FIRM / 3),
    "path.covered": Prior(1.4, FIRM),  # the part to fit is indifferent from 0 to 1.5, and the part to report is not
    "aside": Prior(-7.0, FIRM, None, 0.0),
    "substance": Prior(0.0, 1.0, None),
    "substance.question": Prior(0.0, FIRM, None, 0.0),
    "keyword.unknown": Prior(-4.0, 1.0, None, 0.0),
    # The data has few cases of these or none, so they are set by what the manual promises.
    "name": Prior(7.0, FIXED),
    "name.file": Prior(5.0, FIXED),
    "name.version": Prior(5.0, FIXED),
    "name.listed": Prior(14.0, FIXED),
    "changed.named": Prior(4.0, FIRM),
    "when.symbol": Prior(2.0, FIRM / 3),
    "name.asked": Prior(3.0, FIXED),
    "name.exact": Prior(4.0, least=2.0),
    "phrase": Prior(1.5, FIRM),
    "kind": Prior(2.1, least=2.1),
    "name.trace": Prior(12.0, FIXED),
    "kind.role": Prior(5.0, FIXED),
    "date": Prior(3.5),
    "date.told": Prior(1.0, FIRM),
    "date.alone": Prior(9.0, FIXED),
    "speaker": Prior(2.4),
    "speaker.role": Prior(1.0, most=2.0),  # labels name one side, where the reply often answers as well
    "speaker.mentioned": Prior(2.0, FIRM),
    "trust": Prior(1.5, FIXED),
    "authority": Prior(1.0, FIXED),
    "linked": Prior(1.0, FIRM),
    # These help more in LoCoMo's orderly interviews than in real chat, so they get less than it would give them.
    "nearby": Prior(1.0, FIRM / 3),
    "nearby.before": Prior(0.0, FIRM / 3),
    "nearby.coverage": Prior(0.0, FIRM / 3),
    "nearby.after": Prior(0.0, FIRM / 3),
    "reply": Prior(1.0, FIRM / 3),
    "firsthand": Prior(0.5, FIRM / 3),
}
ANCHORS = {
    "conversation": {
        "keyword": 2.2,
        "keyword.headline": 0.3,
        "vector": 1.6,
        "vector.closeness": 2.3,
        "speaker": 2.4,
        "date": 3.0,
        "when": 1.3,
        "substance": 2.2,
        "firsthand": 0.9,
        "specific": 0.7,
        "nearby": 1.6,
        "nearby.before": 0.0,
        "nearby.after": 0.0,
        "reply": 1.3,
        "whole": 1.4,
        "whole.headline": 0.0,
        "whole.keyword": 0.0,
        "whole.vector": 0.0,
    }
}
"""Three conversations are too few to fit on alone. These weights were chosen by hand on all five."""
RARE = (
    "name",
    "name.listed",
    "name.version",
    "kind.role",
    "date",
    "date.alone",
    "prior.speaker",
    "speaker",
    "speaker.mentioned",
    "trust",
    "authority",
    "linked",
    "keyword.unknown",
)
"""The features that any retriever may meet, although its examples may have none."""
SIGNED = Prior(least=None)

EVIDENCE = {
    "prior": Prior(-6.0, 0.05, None),
    "keyword.coverage": Prior(6.0, 0.1),
    "keyword.unknown": Prior(-3.0, 1.0, None, 0.0),
    "vector.closeness": Prior(10.0, 0.1),
    "nearby.coverage": Prior(3.0),
    "speaker": Prior(1.0),
    "name": Prior(12.0, FIXED),
    "name.symbol": Prior(8.0, FIXED),
    "name.file": Prior(12.0, FIXED),
    "name.frame": Prior(12.0, FIXED),
    "name.listed": Prior(12.0, FIXED),
    "date.alone": Prior(9.0, FIXED),
    "changed.named": Prior(6.0, FIRM),
    "changed.words": Prior(3.0),
}
"""The features that say whether a passage is about a question at all."""

QUIET = 0.92
"""The share of off-topic questions for which a retriever must find no evidence."""
LEAST_EVIDENCE, LEAST_WITHOUT_VECTORS = 0.08, 0.25
"""Below these precisions, a passage that shares one word with a question would answer it."""
PRECISIONS = {"worth": 0.007, "high_worth": 0.1}
"""How often the passages of least worth that are still admitted must be a labelled answer."""


def prior_of(name: str) -> Prior:
    return PRIORS.get(name) or (SIGNED if name.startswith("prior.") else Prior())


def fit_model(examples: Sequence[Example], signals: Collection[str] | None) -> dict[str, object]:
    met = {name for example in examples for candidate in example.candidates for name in candidate.features}
    usable = met | {name for name in PRIORS if "vector" in met or not name.startswith("vector")}
    names = sorted(name for name in usable if signals is None or name.partition(".")[0] in signals)
    weights, probabilities = regress(examples, {name: prior_of(name) for name in names}, {} if signals else ANCHORS)
    contrasts = [as_contrast(example) for example in examples if example.group not in ("generic", "busy", "prompts")]
    evidence, evidences = regress(contrasts, {name: EVIDENCE[name] for name in names if name in EVIDENCE}, {})
    floor = LEAST_EVIDENCE if "vector" in met else LEAST_WITHOUT_VECTORS
    worth = least_worths(examples, probabilities)
    thresholds = {
        retriever: {
            name: float(f"{value:.2g}")
            for name, value in (
                {"evidence": max(floor, least_evidence(contrasts, evidences, retriever))} | worth
            ).items()
        }
        for retriever in RETRIEVERS
    }
    return {"thresholds": thresholds, "weights": weights, "evidence": evidence}


def least_evidence(examples: Sequence[Example], evidences: Sequence[np.ndarray], retriever: str) -> float:
    """The least that keeps the retriever quiet on most off-topic questions."""
    most = []
    for example, own in zip(examples, evidences, strict=True):
        its = [value for value, one in zip(own, example.candidates, strict=True) if one.retriever == retriever]
        if its and example.group in ("off topic", "foreign history"):
            most.append(max(its))
    return np.quantile(most, QUIET)


def as_contrast(example: Example) -> Example:
    """Sets answers against what is surely beside the point: any hit of an off-topic question, or another's note.

    Other code and manuals are often about the question, although no label says so.
    """

    def is_unrelated(candidate: Candidate) -> bool:
        is_teams = example.question.set == "mixed" and candidate.retriever in ("notes", "conversation")
        return not example.question.answers or (is_teams and candidate.is_wrong)

    candidates = [candidate._replace(is_wrong=is_unrelated(candidate)) for candidate in example.candidates]
    return example._replace(candidates=candidates, targets=[target._replace(rivals=[]) for target in example.targets])


def regress(
    examples: Sequence[Example], priors: Mapping[str, Prior], anchors: Anchors
) -> tuple[Weights, list[np.ndarray]]:
    """Returns the weights that a retriever can use, and each example's probabilities."""
    usable = {retriever: set(RARE) for retriever in RETRIEVERS}
    for candidate in (candidate for example in examples for candidate in example.candidates):
        usable[candidate.retriever].update(candidate.features)
    problem = Problem(examples, RETRIEVERS, list(priors), SHARES)
    fitted = fit(problem, list(priors.values()), Penalties(), anchors)
    weights = {
        retriever: {
            name: pair
            for name, pair in zip(priors, own.tolist(), strict=True)
            if any(pair) and name in usable[retriever]
        }
        for retriever, own in zip(RETRIEVERS, fitted, strict=True)
    }
    return weights, np.split(expit(problem.logits(fitted)), problem.starts[1:-1])


def least_worths(examples: Sequence[Example], probabilities: Sequence[np.ndarray]) -> dict[str, float]:
    judged = []
    for example, own in zip(examples, probabilities, strict=True):
        if example.group in ("mixed", "busy", "knowledge", "locomo", "assistant"):
            order = np.argsort(-own, kind="stable")
            candidates = [example.candidates[at] for at in order]
            offers = [Offer(p, c.retriever, c.node, c.cost) for p, c in zip(own[order], candidates, strict=True)]
            right = {at for target in example.targets if target.is_exact for at in target.right}
            judged += zip(worths(offers), (at in right for at in order), strict=True)
    return {name: lowest_with_precision(judged, precision) for name, precision in PRECISIONS.items()}


def lowest_with_precision(judged: Sequence[tuple[float, bool]], precision: float) -> float:
    """The lowest probability from which each band, up to twice its start, is right that often."""
    probabilities, right = np.array(judged).T
    lowest = 0.5
    while (band := (probabilities >= lowest / 1.1) & (probabilities < 2 * lowest / 1.1)).any():
        if right[band].mean() < precision:
            break
        lowest /= 1.1
    return lowest


def write(models: dict[str, object]) -> None:
    text = re.sub(r"\[\s+(\S+)\s+(\S+)\s+\]", r"[\1 \2]", json.dumps(models, indent=1))
    WEIGHTS.write_text(text + "\n", encoding="utf-8")
    fitted_models.cache_clear()


def main() -> None:
    given = argument_parser(__doc__).parse_args()
    chosen = corpora(given.data, given.work, given.repositories, given.sets, "fit")
    for corpus in chosen:
        corpus.build(refresh=given.refresh, rebuild=given.rebuild)
    models = json.loads(WEIGHTS.read_bytes())
    for recipe, rerank, fitted in ROUNDS:
        examples = list(collect(chosen, recipe, rerank=rerank))
        for name, signals in fitted.items():
            models[name] = fit_model(examples, signals)
            print(f"fitted {name}", flush=True)
        write(models)


if __name__ == "__main__":
    main()
