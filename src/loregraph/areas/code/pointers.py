"""Chooses the files that a first prompt is pointed to, by the chance that its conversation will open each.

That chance is a logistic regression on the prompt's words, similar commits and past work. `pointers.json` is written by
`benchmarks/fit_pointers.py`.
"""

import json
import math
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from heapq import nlargest
from pathlib import Path
from typing import NamedTuple

from loregraph.areas.code import CONFIG
from loregraph.areas.code.hints import folder_and_name
from loregraph.engine.retrieval.features import terms_of
from loregraph.engine.retrieval.question import Question
from loregraph.engine.retrieval.retriever import Features, Scored
from loregraph.engine.retrieval.scorer import predict
from loregraph.store.values import Candidate

WEIGHTS = Path(__file__).with_name("pointers.json")
_MOST_FILES, _FEW_FILES = 5, 2
_SAME_REQUEST = 0.7  # which only a request that edited one or two files can reach
_WORTH_A_LINE = 0.1  # the chance of one file
_WORTH_A_BLOCK, _WITH_A_CLOSE_MATCH = 0.7, 0.5  # the chance that any of them is opened
_HALF = 0.5
_LEAST_PROBABILITY = 0.001  # all below it are alike in having none of the prompt's words


class Pointer(NamedTuple):
    """The best place in a file."""

    passage: Candidate
    features: Features

    def chance(self, weights: Mapping[str, float]) -> float:
        return predict(weights, self.features)

    @property
    def is_on_subject(self) -> bool:
        """Whether it has two words of the prompt's subject, or its file's name has one. A chore has no such words."""
        return bool(self.features["words"] or self.features["words.name"])

    @property
    def is_close_match(self) -> bool:
        """Whether it has two words of the subject, and half of its file's name is such words. This needs no past."""
        return bool(self.features["words"]) and self.features["words.name"] >= _HALF


def candidates(
    question: Question, subject: Collection[str], hits: Sequence[Scored], signals: Mapping[str, Features]
) -> list[Pointer]:
    """`hits` has the likeliest first, and `signals` has those of past work by path."""
    found: dict[str, Pointer] = {}
    for match, shared, probability in hits:
        passage = match.passage
        if passage.path in found:
            continue
        name = terms_of(folder_and_name(passage.path)[1])
        features = {
            "prior": 1.0,
            "prior.test": float(passage.lane == "test"),
            "prior.config": float(passage.lane == CONFIG),
            "prior.verbosity": question.verbosity,
            "match": math.log(max(probability, _LEAST_PROBABILITY) / max(1 - probability, _LEAST_PROBABILITY)),
            "match.rank": 1 / (len(found) + 1),
            "words": float(len(match.terms.keys() & subject) > 1),
            "words.name": len(name.intersection(subject)) / max(1, len(name)),
            "named": shared.get("name.path", 0.0),
            "history": shared.get("history", 0.0),
        }
        found[passage.path] = Pointer(passage, features | signals.get(passage.path, {}))
    return list(found.values())


def likeliest(pointers: Sequence[Pointer], weights: Mapping[str, float]) -> list[Pointer]:
    """Returns those that are worth a line, the likeliest first."""
    best = nlargest(_MOST_FILES, pointers, key=lambda pointer: pointer.chance(weights))
    return [pointer for pointer in best if pointer.chance(weights) >= _WORTH_A_LINE]


def worth_a_block(pointers: Sequence[Pointer], prompt: str, weights: Mapping[str, float]) -> list[Pointer]:
    """Returns the likeliest if they are likely enough together, or else the few that something singles out.

    A file whose path is in the prompt is no news, and so no reason to speak.
    """
    best = likeliest(pointers, weights)
    news = [pointer for pointer in best if pointer.passage.path not in prompt]
    chance = 1 - math.prod(1 - pointer.chance(weights) for pointer in news)
    needed = _WITH_A_CLOSE_MATCH if any(pointer.is_close_match for pointer in news) else _WORTH_A_BLOCK
    if chance >= needed and any(pointer.is_on_subject for pointer in news):
        return best
    return [pointer for pointer in _singled_out(pointers) if pointer.passage.path not in prompt]


def _singled_out(pointers: Sequence[Pointer]) -> list[Pointer]:
    """Returns those that nearly the same request edited, the only ones on the subject, or a close best match.

    The weights underrate these, since they are fitted on one large project whose work was nearly all in source files.
    """
    if edited := [pointer for pointer in pointers if pointer.features.get("similar", 0.0) >= _SAME_REQUEST]:
        return edited[:_MOST_FILES]
    sources = [pointer for pointer in pointers if pointer.is_on_subject and pointer.passage.lane == "code"]
    if 0 < len(sources) <= _FEW_FILES and sources[0] is pointers[0]:
        return sources
    return [pointer for pointer in pointers[:1] if pointer.is_close_match]


@cache
def fitted_weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_bytes())
    return weights
