"""Keeps a graph's passages embedded, and embeds questions in the same space.

A model is known by its name and by what it makes of a fixed sentence. So a folder or an endpoint that
comes to hold another model under the old name is noticed, and its vectors are kept apart.
"""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from loregraph.language import embeddings
from loregraph.language.embeddings import Embedder, Vectors
from loregraph.model.errors import Denied, ModelFailure, Unavailable
from loregraph.model.filters import Filter
from loregraph.model.nodes import digest_of, random_id
from loregraph.model.results import Progress
from loregraph.model.schema import Kind
from loregraph.model.settings import NO_MODEL, Settings
from loregraph.store.protocol import Store, Transaction
from loregraph.store.values import Candidate

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

_MODELS = "models"
_MOST_HELPERS = 40  # as many as a server has requests under way
_BATCH = 256
_CAUGHT_UP_BY_SEARCH = 64
_SAME_MODEL = 0.99
_UNRELATED_SENTENCES = (
    "The committee postponed the vote until the harbour had been dredged.",
    "My grandmother bakes rye bread on cold mornings.",
    "A null pointer crashed the compiler during linking.",
    "Which planet has the most moons?",
    "He scored twice in the second half.",
)

Report = Callable[[Progress], object]


class Space(NamedTuple):
    """The vectors of one model."""

    id: str
    baseline: float
    """The cosine that it gives to unrelated texts, which is near 0 for some models and 0.7 for others."""
    probe: list[float]


class Meaning(NamedTuple):
    space: Space
    vector: Vectors


class Embedding:
    def __init__(self, store: Store, settings: Settings, kinds: Iterable[Kind]) -> None:
        self._store = store
        self._settings = settings
        self._gists = {kind.name: kind.gist for kind in kinds if kind.gist and not settings.embedding_url}
        self._name = digest_of(settings.embedding_model, settings.embedding_url, settings.passage_prefix)
        self._embedder: Embedder | None = None
        self._probe: list[float] = []
        self._complete: Space | None = None  # the last space seen, which holds while it has every passage's vector
        self._loading = threading.Lock()
        self._working = threading.Lock()
        self.enabled = settings.embedding_model.lower() != NO_MODEL

    def pending(self) -> int:
        """How many passages have no vector of the configured model."""
        with self._store.read() as tx:
            space = self._recorded(tx)
            return tx.passages.totals()[0] - (tx.vectors.count(space.id) if space else 0)

    def verify(self) -> None:
        """Runs the model, and notes which one it is."""
        self._probe = self._embed(_UNRELATED_SENTENCES[:1])[0].tolist()
        self._complete = None

    def embed(self, report: Report | None = None, *, fill: bool = True) -> int:
        """Downloads the model if need be, and with `fill` gives every passage a vector. Returns how many it gave."""
        if not self.enabled:
            return 0
        with self._working:
            if embeddings.needs_download(self._settings):
                if report:
                    report(Progress("downloading", 0, 0))
                embeddings.download(self._settings)
            self.verify()
            return self._fill(report, wait=True) if fill else 0

    def ready(self, most: int = _CAUGHT_UP_BY_SEARCH) -> tuple[Space | None, list[str]]:
        """The vectors that a question can be compared with, and what is amiss. First it embeds up to `most`."""
        if not self.enabled:
            return None, [f'keyword search only: the setting embedding_model is "{NO_MODEL}"']
        try:
            space, pending = self._caught_up(most)
        except ModelFailure as error:
            return None, [f"keyword search only: {error}"]
        degraded = "some results rest on keywords only" if space else "keyword search only"
        return space, [f'{degraded}: {pending:,} passages have no vector yet; run "loregraph embed"'] * bool(pending)

    def meaning(self, space: Space, question: str, *, known_words: bool) -> Meaning | None:
        """None for a question that neither the graph nor the model can read."""
        if not known_words and not self._loaded().can_read(question):
            return None
        return Meaning(space, self._embed([self._settings.query_prefix + question], space)[0])

    def nearest(
        self, space: Space, question: str, where: Filter, limit: int, *, known_words: bool
    ) -> "Future[tuple[Meaning | None, dict[int, float]]]":
        """A question's meaning and its closest passages, from another thread. Hold no transaction while waiting."""

        def read() -> tuple[Meaning | None, dict[int, float]]:
            if not (meaning := self.meaning(space, question, known_words=known_words)):
                return None, {}
            with self._store.read() as tx:
                return meaning, tx.vectors.nearest(space.id, meaning.vector, where, limit)

        return _helpers(os.getpid()).submit(read)

    def space(self, tx: Transaction) -> Space | None:
        """That of the configured model, if it has made any vector here."""
        return self._recorded(tx) if self.enabled else None

    def of_passages(self, texts: Sequence[str], space: Space) -> Vectors:
        return self._embed([self._settings.passage_prefix + text.strip() for text in texts], space)

    def _caught_up(self, most: int) -> tuple[Space | None, int]:
        """Embeds a few recent writes, unless that means waiting. Returns the space if it has any vectors."""
        if not self._embedder and embeddings.needs_download(self._settings):
            raise ModelFailure(embeddings.NOT_DOWNLOADED)
        with self._store.read() as tx:
            passages = tx.passages.totals()[0]
            if self._probe and (known := self._complete) and 0 < passages == tx.vectors.count(known.id):
                return known, 0
            recorded = self._recorded(tx)
        if not self._probe and (recorded or 0 < passages <= most):
            self.verify()
        if 0 < self.pending() <= most:
            with suppress(Denied, Unavailable):  # the caller reports what is still pending
                self._fill(None, wait=False)
        with self._store.read() as tx:
            space = self._recorded(tx)
            embedded = tx.vectors.count(space.id) if space else 0
            self._complete = space if self._probe else None
            return space if embedded else None, tx.passages.totals()[0] - embedded

    def _fill(self, report: Report | None, *, wait: bool) -> int:
        """Newest first. When another process turns out to be at the same passages, it leaps ahead of that one."""
        done, before, space, leapt = 0, None, None, False
        while missing := self.pending():
            if report:
                report(Progress("embedding", done, done + missing))
            space = space or self._space(wait)
            with self._store.read() as tx:
                passages = tx.passages.get(tx.vectors.pending(space.id, before, min(missing, _BATCH)))
            passages.sort(key=lambda passage: -passage.id)
            if not (ids := [passage.id for passage in passages]):
                if not leapt:
                    break
                before, leapt = None, False
                continue
            vectors = self.of_passages(list(map(self._to_read, passages)), space)
            with self._store.write(wait=wait) as tx:
                overtaken = bool(tx.vectors.similarity(space.id, vectors[0], ids[:1]))
                tx.vectors.put(space.id, ids, vectors)
            done, before = done + len(ids), ids[-1]
            if overtaken:
                before, leapt = max(1, before - (missing - len(ids)) // 2), True
        return done

    def _to_read(self, passage: Candidate) -> str:
        gist = self._gists.get(passage.kind)
        return gist(passage.heading, passage.text) if gist else f"{passage.heading}\n{passage.text}"

    def _recorded(self, tx: Transaction) -> Space | None:
        """The space stored under the model's name, unless the model has turned out to be another."""
        record = tx.records.get(_MODELS, [self._name]).get(self._name)
        space = Space(**record.value) if record else None
        if space and self._probe:
            same = len(space.probe) == len(self._probe) and _dot(space.probe, self._probe) >= _SAME_MODEL
            return space if same else None
        return space

    def _space(self, wait: bool) -> Space:
        with self._store.write(wait=wait) as tx:  # a graph that cannot be written says so before any work
            if space := self._recorded(tx):
                return space
        vectors = self._embed(_UNRELATED_SENTENCES).tolist()
        cosines = [_dot(one, other) for one, other in combinations(vectors, 2)]
        fresh = Space(random_id(), min(0.9, max(0.0, sum(cosines) / len(cosines))), self._probe)
        with self._store.write(wait=wait) as tx:
            space = self._recorded(tx) or fresh
            tx.records.put(_MODELS, {self._name: space._asdict()})
        return space

    def _embed(self, texts: Sequence[str], space: Space | None = None) -> Vectors:
        vectors = self._loaded().embed(texts)
        lengths = (vectors * vectors).sum(axis=1, keepdims=True) ** 0.5
        if not (lengths < float("inf")).all():
            raise ModelFailure("the embedding model gave a vector that is not finite")
        if space and vectors.shape[1] != len(space.probe):
            self._probe = []
            raise ModelFailure("the embedding model changed while it was in use")
        units: Vectors = vectors / lengths.clip(min=1e-12)
        return units

    def _loaded(self) -> Embedder:
        with self._loading:
            self._embedder = self._embedder or embeddings.load(self._settings)
            return self._embedder


def _dot(one: Sequence[float], other: Sequence[float]) -> float:
    return sum(a * b for a, b in zip(one, other, strict=True))


@cache
def _helpers(process: int) -> "Executor":
    """By process, since a fork has none of its parent's threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(_MOST_HELPERS, "loregraph-question")
