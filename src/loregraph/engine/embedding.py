"""Keeps a graph's passages embedded, each lane in its own space, and embeds questions in those spaces."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import nullcontext, suppress
from typing import NamedTuple

from loregraph.engine.backlog import fill_lanes
from loregraph.engine.manifest import Lane
from loregraph.engine.meanings import Meaning, Readiness
from loregraph.engine.spaces import Encoder, ModelEncoder, Space, TableEncoder
from loregraph.language import embeddings
from loregraph.language.embeddings import Vectors
from loregraph.model.errors import Denied, ModelFailure, Unavailable
from loregraph.model.results import Progress
from loregraph.model.settings import NO_MODEL, Settings
from loregraph.store.protocol import Store, Transaction
from loregraph.store.values import Candidate

_FEW = 64  # passages, which a model embeds within a second
_REPLACED_AT_ONCE = 16_384

Report = Callable[[Progress], object]


class _Coverage(NamedTuple):
    """How far a lane is embedded. While its vectors are replaced, it answers from the space that has more of them."""

    passages: int
    vectors: Mapping[Encoder, int]
    answering: Encoder
    space: Space | None
    """That of the answering encoder, if the lane has any vector."""

    def missing(self, encoder: Encoder) -> int:
        return self.passages - self.vectors[encoder]


_Survey = Mapping[str, _Coverage]


class Embedding:
    def __init__(self, store: Store, settings: Settings, lanes: Sequence[Lane], shared: bool) -> None:
        self._store = store
        self._settings = settings
        self._model = ModelEncoder(settings, lanes)
        self._table = TableEncoder(settings, shared=shared)
        has_table = embeddings.has_table(settings)
        self._encoders: list[Encoder] = [self._table, self._model] if has_table else [self._model]
        self._static = {lane.name for lane in lanes if lane.static and has_table}
        self._provisional = {lane.name for lane in lanes if lane.provisional and has_table}
        self._working = threading.Lock()
        self.enabled = settings.embedding_model.lower() != NO_MODEL
        self.follow_up: Callable[[], object] | None = None
        """Starts `embed` in the background. Where a server or a command has set it, an ingest hurries."""

    def pending(self) -> int:
        """How many passages have no vector that a search can use."""
        return sum(coverage.missing(coverage.answering) for coverage in self._survey().values())

    def due(self) -> int:
        """How many vectors `embed` would make: the pending ones, and those that it would replace."""
        return sum(coverage.missing(self._encoder_of(lane)) for lane, coverage in self._survey().items())

    def verify(self) -> None:
        """Runs the model, and notes which one it is."""
        for encoder in self._encoders:
            encoder.verify()

    def embed(self, report: Report | None = None, *, fill: bool = True, hurry: bool = False) -> int:
        """Downloads the model if need be, and with `fill` gives every passage a vector. Returns how many it gave.

        With `hurry`, it does not run the model on a provisional lane's backlog.
        """
        if not self.enabled:
            return 0
        lock = nullcontext() if hurry and self._provisional else self._working  # the background may hold it for long
        with lock:
            if embeddings.needs_download(self._settings):
                if report:
                    report(Progress("downloading", 0, 0))
                embeddings.download(self._settings)
            done, failures = 0, list[ModelFailure]()
            for encoder in self._encoders:
                survey = self._survey()
                try:
                    if self._lanes_for(encoder, survey, hurry=hurry) or not survey:
                        encoder.verify()
                    if fill:
                        lanes = self._lanes_for(encoder, self._survey(), hurry=hurry)
                        done += self._fill(encoder, lanes, report, wait=True)
                except ModelFailure as error:  # the other's lanes still get their vectors
                    failures.append(error)
            if failures:
                raise failures[0]
            return done

    def ready(self, most: int = _FEW, lanes: Collection[str] | None = None) -> Readiness:
        """Says which lanes can be searched by vectors. Call it outside any transaction.

        First it embeds recent writes, if that takes no longer than `most` passages take a model. With `lanes`, it
        looks at no others and loads nothing that they do not need.
        """
        if not self.enabled:
            return Readiness({}, f'the setting embedding_model is "{NO_MODEL}"')
        if not any(encoder.verified for encoder in self._encoders) and embeddings.needs_download(self._settings):
            return Readiness({}, embeddings.NOT_DOWNLOADED)
        survey, failures = self._survey(lanes), dict[Encoder, str]()
        for encoder in self._encoders:
            try:
                survey = self._caught_up(encoder, survey, most * encoder.speed)
            except ModelFailure as error:
                failures[encoder] = str(error)
        spaces = {lane: its.space for lane, its in survey.items() if its.space and its.answering not in failures}
        pending = sum(coverage.missing(coverage.answering) for coverage in survey.values())
        backlog = f'{pending:,} passages have no vector yet; run "loregraph embed"' if pending else ""
        return Readiness(spaces, next(iter(failures.values()), backlog))

    def meaning(self, space: Space, question: str, *, known_words: bool) -> Meaning | None:
        """Embeds a question in a space from `ready`. None for one that neither the graph nor the model can read."""
        encoder = self._table if space.is_static else self._model
        if not known_words and not encoder.can_read(question):
            return None
        vector = encoder.of_question(question, space)
        return Meaning(space, vector) if vector.any() else None

    def compare(self, question: str, passages: Sequence[Candidate]) -> list[float]:
        """Returns the model's cosine of the question with the start of each passage. Nothing is stored."""
        return self._model.compare(question, passages)

    def space(self, tx: Transaction) -> Space | None:
        """That of the configured model, which embeds every lane that is not static, if it has made any vector here."""
        return self._model.recorded(tx) if self.enabled else None

    def of_passages(self, texts: Sequence[str], space: Space) -> Vectors:
        """Embeds texts with the configured model."""
        return self._model.of_texts(texts, space)

    def _encoder_of(self, lane: str) -> Encoder:
        return self._table if lane in self._static else self._model

    def _lanes_for(self, encoder: Encoder, survey: _Survey, *, hurry: bool) -> list[str]:
        """Returns those that it should embed now. The table stands in only where that undoes little of the model's."""

        def chosen(lane: str, coverage: _Coverage) -> Encoder | None:
            if hurry and lane in self._provisional and coverage.missing(self._model) > _FEW:
                return self._table if coverage.vectors[self._model] <= _FEW else None
            return self._encoder_of(lane)

        return [lane for lane, coverage in survey.items() if chosen(lane, coverage) is encoder]

    def _survey(self, lanes: Collection[str] | None = None) -> _Survey:
        """Covers the lanes that have passages."""
        with self._store.read() as tx:
            sizes, counts = tx.passages.lanes(), tx.vectors.counts()
            spaces = {encoder: encoder.recorded(tx) for encoder in self._encoders}
        survey = {}
        for lane, (size, _) in sizes.items():
            if lanes is None or lane in lanes:
                made = {encoder: counts.get((space.id, lane), 0) if space else 0 for encoder, space in spaces.items()}
                best = max([self._encoder_of(lane), *made], key=made.__getitem__)
                survey[lane] = _Coverage(size, made, best, spaces[best] if made[best] else None)
        return survey

    def _caught_up(self, encoder: Encoder, survey: _Survey, most: int) -> _Survey:
        """Verifies an encoder in use, and embeds lanes that lack up to `most`, unless that means waiting."""

        def behind() -> list[str]:
            lanes = self._lanes_for(encoder, survey, hurry=True)
            return [lane for lane in lanes if 0 < survey[lane].missing(encoder) <= most]

        in_use = any(coverage.space and coverage.answering is encoder for coverage in survey.values())
        if not encoder.verified and (in_use or behind()):
            encoder.verify()
            survey = self._survey(survey)
        if behind():
            with suppress(Denied, Unavailable):  # the caller reports what is still pending
                self._fill(encoder, behind(), None, wait=False)
            survey = self._survey(survey)
        return survey

    def _fill(self, encoder: Encoder, lanes: Collection[str], report: Report | None, *, wait: bool) -> int:
        """Returns how many vectors it made.

        Lanes that answer from the other space come last, and change over in large writes. So they keep all their
        vectors while the new ones are computed.
        """
        survey = self._survey(lanes)
        replaced = [lane for lane, coverage in survey.items() if coverage.answering is not encoder and coverage.space]
        done, total = 0, sum(coverage.missing(encoder) for coverage in survey.values())

        def advance(count: int) -> None:
            nonlocal done
            done += count
            if report:  # the table is too quick for a count to be of use
                report(Progress("embedding", *((done, max(done, total)) if encoder is self._model else (0, 0))))

        if total:
            advance(0)
            space = encoder.record(self._store, wait=wait)
            for group, per_write in ((survey.keys() - replaced, encoder.batch), (replaced, _REPLACED_AT_ONCE)):
                fill_lanes(self._store, encoder, space, group, per_write, advance, wait=wait)
        return done
