"""Keeps a graph's passages embedded, each lane in its own space, and embeds questions in those spaces."""

import os
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from loregraph.engine.manifest import Lane
from loregraph.engine.spaces import Encoder, ModelEncoder, Space, TableEncoder
from loregraph.language import embeddings
from loregraph.language.embeddings import Vectors
from loregraph.model.errors import Denied, ModelFailure, Unavailable
from loregraph.model.filters import Filter
from loregraph.model.results import Progress
from loregraph.model.settings import NO_MODEL, Settings
from loregraph.store.protocol import Store, Transaction

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_MOST_HELPERS = 40  # as many as a server has requests under way
_CAUGHT_UP_BY_SEARCH = 64

Report = Callable[[Progress], object]


class Meaning(NamedTuple):
    space: Space
    vector: Vectors


class _Coverage(NamedTuple):
    """How far a lane is embedded. While its vectors are replaced, it answers from the space that has more of them."""

    encoder: Encoder
    space: Space | None
    pending: int
    """How many of its passages have no vector in that space."""
    due: int
    """How many have none of the encoder that the lane should use."""


class Embedding:
    def __init__(self, store: Store, settings: Settings, lanes: Sequence[Lane], *, shared: bool) -> None:
        self._store = store
        self._settings = settings
        self._model = ModelEncoder(settings, lanes)
        self._table = TableEncoder(settings, shared=shared)
        self._static = {lane.name for lane in lanes if lane.static and embeddings.has_table(settings)}
        self._encoders: list[Encoder] = [self._table, self._model] if self._static else [self._model]
        self._working = threading.Lock()
        self.enabled = settings.embedding_model.lower() != NO_MODEL

    def pending(self) -> int:
        """How many passages have no vector that a search can use."""
        return sum(coverage.pending for coverage in self._survey().values())

    def due(self) -> int:
        """How many vectors `embed` would make: the pending ones, and those that it would replace."""
        return self._due(self._survey(), self._encoders)

    def verify(self) -> None:
        """Runs the model, and notes which one it is."""
        for encoder in self._encoders:
            encoder.verify()

    def embed(self, report: Report | None = None, *, fill: bool = True) -> int:
        """Downloads the model if need be, and with `fill` gives every passage a vector. Returns how many it gave."""
        if not self.enabled:
            return 0
        with self._working:
            if embeddings.needs_download(self._settings):
                if report:
                    report(Progress("downloading", 0, 0))
                embeddings.download(self._settings)
            needed = set(map(self._encoder_of, self._survey())) or {self._model}
            done, failures = 0, list[ModelFailure]()
            for encoder in filter(needed.__contains__, self._encoders):
                try:
                    encoder.verify()
                    done = self._fill(encoder, report, done, wait=True) if fill else 0
                except ModelFailure as error:  # the other's lanes still get their vectors
                    failures.append(error)
            if failures:
                raise failures[0]
            return done

    def ready(
        self, most: int = _CAUGHT_UP_BY_SEARCH, lanes: Collection[str] | None = None
    ) -> tuple[dict[str, Space], list[str]]:
        """Returns the space of each lane that has vectors, and warnings. Call it outside any transaction.

        First it embeds recent writes, if that takes no longer than `most` passages take a model. With `lanes`, it
        looks at no others and loads nothing that they do not need.
        """
        if not self.enabled:
            return {}, [f'keyword search only: the setting embedding_model is "{NO_MODEL}"']
        if not any(encoder.verified for encoder in self._encoders) and embeddings.needs_download(self._settings):
            return {}, [f"keyword search only: {embeddings.NOT_DOWNLOADED}"]
        survey, failures = self._survey(lanes), dict[Encoder, str]()
        for encoder in self._encoders:
            try:
                survey = self._caught_up(encoder, survey, most * encoder.speed)
            except ModelFailure as error:
                failures[encoder] = str(error)
        spaces = {lane: its.space for lane, its in survey.items() if its.space and its.encoder not in failures}
        pending = sum(coverage.pending for coverage in survey.values())
        problems = list(failures.values())
        if pending:
            problems.append(f'{pending:,} passages have no vector yet; run "loregraph embed"')
        degraded = "some results rest on keywords only" if spaces else "keyword search only"
        return spaces, [f"{degraded}: {problem}" for problem in problems[:1]]

    def meaning(self, space: Space, question: str, *, known_words: bool) -> Meaning | None:
        """Embeds a question in a space from `ready`. None for one that neither the graph nor the model can read."""
        encoder = self._model if space.probe else self._table
        if not known_words and not encoder.can_read(question):
            return None
        return Meaning(space, encoder.of_question(question, space))

    def nearest(
        self, spaces: Mapping[str, Space], question: str, where: Filter, limit: int, *, known_words: bool
    ) -> "Future[dict[str, tuple[Meaning, dict[int, float]]]]":
        """For each lane, a question's meaning and its closest passages, from another thread.

        Hold no transaction while waiting.
        """

        def read() -> dict[str, tuple[Meaning, dict[int, float]]]:
            distinct = {space.id: space for space in spaces.values()}
            meanings = {id: self.meaning(space, question, known_words=known_words) for id, space in distinct.items()}
            with self._store.read() as tx:
                return {
                    lane: (meaning, tx.vectors.nearest(space.id, meaning.vector, where, limit, lane))
                    for lane, space in spaces.items()
                    if (meaning := meanings[space.id])
                }

        return _helpers(os.getpid()).submit(read)

    def space(self, tx: Transaction) -> Space | None:
        """That of the configured model, which embeds every lane that is not static, if it has made any vector here."""
        return self._model.recorded(tx) if self.enabled else None

    def of_passages(self, texts: Sequence[str], space: Space) -> Vectors:
        """Embeds texts with the configured model."""
        return self._model.of_texts(texts, space)

    def _encoder_of(self, lane: str) -> Encoder:
        return self._table if lane in self._static else self._model

    def _survey(self, lanes: Collection[str] | None = None) -> dict[str, _Coverage]:
        """Covers the lanes that have passages."""
        with self._store.read() as tx:
            sizes, counts = tx.passages.lanes(), tx.vectors.counts()
            spaces = {encoder: encoder.recorded(tx) for encoder in self._encoders}
        survey = {}
        for lane, (size, _) in sizes.items():
            if lanes is None or lane in lanes:
                own = self._encoder_of(lane)
                made = {encoder: counts.get((space.id, lane), 0) if space else 0 for encoder, space in spaces.items()}
                best = max([own, *made], key=made.__getitem__)
                survey[lane] = _Coverage(
                    best, spaces[best] if made[best] else None, size - made[best], size - made[own]
                )
        return survey

    def _due(self, survey: Mapping[str, _Coverage], encoders: Collection[Encoder]) -> int:
        return sum(coverage.due for lane, coverage in survey.items() if self._encoder_of(lane) in encoders)

    def _caught_up(self, encoder: Encoder, survey: dict[str, _Coverage], most: int) -> dict[str, _Coverage]:
        """Verifies an encoder in use, and embeds up to `most` unless that means waiting. Returns a new survey."""
        in_use = any(coverage.space and coverage.encoder is encoder for coverage in survey.values())
        if not encoder.verified and (in_use or 0 < self._due(survey, [encoder]) <= most):
            encoder.verify()
            survey = self._survey(survey)
        if 0 < self._due(survey, [encoder]) <= most:
            with suppress(Denied, Unavailable):  # the caller reports what is still pending
                self._fill(encoder, None, 0, wait=False, lanes=survey)
            survey = self._survey(survey)
        return survey

    def _fill(
        self, encoder: Encoder, report: Report | None, done: int, *, wait: bool, lanes: Collection[str] | None = None
    ) -> int:
        """Embeds the encoder's lanes, newest first, and returns `done` with those added.

        When another process turns out to be at the same passages, it leaps ahead of that one.
        """
        before, space, leapt = None, None, False
        while True:
            survey = self._survey(lanes)
            missing = self._due(survey, [encoder])
            if not missing:
                return done
            if report:
                report(Progress("embedding", done, done + self._due(survey, self._encoders)))
            space = space or encoder.record(self._store, wait=wait)
            own = [lane for lane in survey if self._encoder_of(lane) is encoder]
            with self._store.read() as tx:
                passages = tx.passages.get(tx.vectors.pending(space.id, own, before, min(missing, encoder.batch)))
            passages.sort(key=lambda passage: -passage.id)
            if not (ids := [passage.id for passage in passages]):
                if not leapt:
                    return done
                before, leapt = None, False
                continue
            vectors = encoder.of_passages(passages, space)
            with self._store.write(wait=wait) as tx:
                overtaken = bool(tx.vectors.similarity(space.id, vectors[0], ids[:1]))
                tx.vectors.put(space.id, ids, vectors)
            done, before = done + len(ids), ids[-1]
            if overtaken:
                before, leapt = max(1, before - (missing - len(ids)) // 2), True


@cache
def _helpers(process: int) -> "Executor":
    """By process, since a fork has none of its parent's threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(_MOST_HELPERS, "loregraph-question")
