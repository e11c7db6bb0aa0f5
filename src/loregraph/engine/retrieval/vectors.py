"""The vector arm: the question in each lane's vector space, and how close passages are to it."""

import os
from collections.abc import Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING

from loregraph.engine.core import Engine
from loregraph.engine.meanings import Meaning
from loregraph.engine.retrieval.lanes import SearchedLanes
from loregraph.engine.retrieval.question import Question
from loregraph.model.filters import Filter
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from loregraph.engine.spaces import Space

_MOST_THREADS = 40  # as many as a server has requests under way
_FIELD = 40  # the passage at this place is as close as any on the general subject
_CLEARLY_CLOSE = 0.5


class VectorArm:
    """Starts on another thread as soon as it is made. Hold no transaction while you `wait` for it."""

    def __init__(
        self, engine: Engine, spaces: Mapping[str, "Space"], question: Question, where: Filter, lanes: SearchedLanes
    ) -> None:
        self.closeness: dict[int, float] = {}
        """By passage: its cosine, scaled so that unrelated text has 0."""
        self.ranges: dict[str, tuple[float, float]] = {}
        """By lane: the closeness of the field in its space, and that of the closest passage."""
        self._meanings: dict[str, Meaning] = {}
        self._started = None
        spaces = {lane: space for lane, space in spaces.items() if lane in lanes.quotas}
        if spaces:
            self._started = _threads(os.getpid()).submit(self._run, engine, spaces, question, where, lanes)

    @property
    def is_ready(self) -> bool:
        return bool(self._meanings)

    @property
    def static_lanes(self) -> set[str]:
        """Those whose passages are compared with the question by the static table."""
        return {lane for lane, meaning in self._meanings.items() if meaning.space.is_static}

    def wait(self) -> list[int]:
        """Returns the closest passages of each lane. Raises `ModelFailure` if the question cannot be embedded."""
        return self._started.result() if self._started else []

    def nearest(self, tx: Transaction, lane: str, where: Filter, limit: int) -> list[int]:
        if not (meaning := self._meanings.get(lane)):
            return []
        cosines = tx.vectors.nearest(meaning.space.id, meaning.vector, where, limit, lane)
        self._note(meaning.space, cosines)
        return list(cosines)

    def measure(self, tx: Transaction, passages: Iterable[Candidate]) -> None:
        """Notes the closeness of those that have a vector."""
        by_lane: dict[str, list[int]] = {}
        for passage in passages:
            if passage.id not in self.closeness and passage.lane in self._meanings:
                by_lane.setdefault(passage.lane, []).append(passage.id)
        for lane, ids in by_lane.items():
            meaning = self._meanings[lane]
            self._note(meaning.space, tx.vectors.similarity(meaning.space.id, meaning.vector, ids))

    def _run(
        self, engine: Engine, spaces: Mapping[str, "Space"], question: Question, where: Filter, lanes: SearchedLanes
    ) -> list[int]:
        distinct = {space.id: space for space in spaces.values()}
        meanings = {id: _meaning(engine, space, question) for id, space in distinct.items()}
        self._meanings = {lane: meaning for lane, space in spaces.items() if (meaning := meanings[space.id])}
        by_space: dict[str, list[int]] = {id: [] for id in distinct}
        found: list[int] = []
        with engine.store.read() as tx:
            for lane, space in spaces.items():
                nearest = self.nearest(tx, lane, where, lanes.quotas[lane])
                found += nearest
                if lane not in lanes.passive:
                    by_space[space.id] += nearest
        for lane, space in spaces.items():
            closest = sorted((self.closeness[id] for id in by_space[space.id]), reverse=True) or [0.0]
            if len(closest) >= _FIELD:
                self.ranges[lane] = max(0.0, closest[_FIELD - 1]), closest[0]
            else:  # the closest of a few need not be close
                self.ranges[lane] = 0.0, max(closest[0], _CLEARLY_CLOSE)
        return found

    def _note(self, space: "Space", cosines: Mapping[int, float]) -> None:
        self.closeness |= {id: (cosine - space.baseline) / (1 - space.baseline) for id, cosine in cosines.items()}


def _meaning(engine: Engine, space: "Space", question: Question) -> Meaning | None:
    """A long text's first line counts as much as all of it."""
    whole = engine.embedding.meaning(space, question.topic, known_words=bool(question.weights))
    if not whole or not question.verbosity or question.is_only_headline:
        return whole
    headline = engine.embedding.meaning(space, question.headline, known_words=True) or whole
    vector = whole.vector + headline.vector
    return Meaning(space, vector / max(float(vector @ vector) ** 0.5, 1e-12))


@cache
def _threads(process: int) -> "Executor":
    """By process, since a fork has none of its parent's threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(_MOST_THREADS, "loregraph-question")
