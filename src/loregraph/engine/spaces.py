"""The two ways from text to a vector, each with the space in which its vectors may be compared."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import combinations
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

from loregraph.engine.manifest import Lane
from loregraph.language import embeddings
from loregraph.language.embeddings import Embedder, Vectors
from loregraph.model.errors import ModelFailure
from loregraph.model.ids import digest_of, random_id
from loregraph.model.settings import Settings
from loregraph.store.protocol import Store, Transaction
from loregraph.store.values import Candidate

if TYPE_CHECKING:
    from loregraph.language.embeddings.static import Table

_MODELS = "models"
_TABLE, _REPLACED_TABLES = "table", "replaced tables"
_SAME_MODEL = 0.99
# The mean cosine of everyday sentences to the code of a project. Two such sentences give only half as much.
_TABLE_BASELINE = 0.11
_OPENING_WORDS = 32  # three times as many rank no better
_UNRELATED_SENTENCES = (
    "The committee postponed the vote until the harbour had been dredged.",
    "My grandmother bakes rye bread on cold mornings.",
    "A null pointer crashed the compiler during linking.",
    "Which planet has the most moons?",
    "He scored twice in the second half.",
)


class Space(NamedTuple):
    """The vectors of one model or table."""

    id: str
    baseline: float
    """The cosine that it gives to unrelated texts, which is near 0 for some models and 0.7 for others."""
    probe: list[float]
    """What a model makes of a fixed sentence. A table has none."""

    @property
    def is_static(self) -> bool:
        return not self.probe


class Encoder(ABC):
    """Its vectors have length 1, or 0 for a text that it cannot read. Whatever runs it may raise `ModelFailure`."""

    batch: int
    """How many passages are embedded for one write."""
    speed: int
    """About how many passages it embeds while a model does one."""
    verified = False

    @abstractmethod
    def verify(self) -> None:
        """Loads it, and notes which one it is."""

    @abstractmethod
    def recorded(self, tx: Transaction) -> Space | None:
        """Returns the space stored under its name, unless it has turned out to be another's."""

    @abstractmethod
    def record(self, store: Store, *, wait: bool) -> Space:
        """Returns its space, and stores it if it is new. A graph that cannot be written says so before any work."""

    @abstractmethod
    def of_passages(self, passages: Sequence[Candidate], space: Space) -> Vectors: ...

    @abstractmethod
    def of_question(self, text: str, space: Space) -> Vectors: ...

    @abstractmethod
    def can_read(self, text: str) -> bool: ...


class ModelEncoder(Encoder):
    """The configured model, which is known by its name and by what it makes of a fixed sentence.

    So a folder or an endpoint that comes to hold another model under the old name is noticed.
    """

    batch, speed = 256, 1

    def __init__(self, settings: Settings, lanes: Sequence[Lane]) -> None:
        self._settings = settings
        self._gists = {} if settings.embedding_url else {lane.name: lane.gist for lane in lanes}
        self._name = digest_of(settings.embedding_model, settings.embedding_url, settings.passage_prefix)
        self._embedder: Embedder | None = None
        self._probe: list[float] = []
        self._loading = threading.Lock()

    def verify(self) -> None:
        self._probe = self._embed(_UNRELATED_SENTENCES[:1])[0].tolist()
        self.verified = True

    def recorded(self, tx: Transaction) -> Space | None:
        space = _stored(tx, self._name)
        if space and self.verified:
            same = len(space.probe) == len(self._probe) and _dot(space.probe, self._probe) >= _SAME_MODEL
            return space if same else None
        return space

    def record(self, store: Store, *, wait: bool) -> Space:
        with store.write(wait=wait) as tx:
            if space := self.recorded(tx):
                return space
        cosines = [_dot(one, other) for one, other in combinations(self._embed(_UNRELATED_SENTENCES).tolist(), 2)]
        fresh = Space(random_id(), min(0.9, max(0.0, sum(cosines) / len(cosines))), self._probe)
        with store.write(wait=wait) as tx:
            space = self.recorded(tx) or fresh
            tx.records.put(_MODELS, {self._name: space._asdict()})
        return space

    def of_passages(self, passages: Sequence[Candidate], space: Space) -> Vectors:
        return self.of_texts([self._to_read(passage) for passage in passages], space)

    def of_texts(self, texts: Sequence[str], space: Space) -> Vectors:
        """Embeds them as passages."""
        return self._embed([self._settings.passage_prefix + text.strip() for text in texts], space)

    def of_question(self, text: str, space: Space) -> Vectors:
        vector: Vectors = self._embed([self._settings.query_prefix + text], space)[0]
        return vector

    def can_read(self, text: str) -> bool:
        return self._loaded().can_read(text)

    def compare(self, question: str, passages: Sequence[Candidate]) -> list[float]:
        texts = (self._to_read(one._replace(heading=f"{PurePath(one.path).stem} {one.heading}")) for one in passages)
        vectors = self._embed([question, *(" ".join(text.split()[:_OPENING_WORDS]) for text in texts)])
        cosines: list[float] = (vectors[1:] * vectors[0]).sum(axis=1).tolist()
        return cosines

    def _to_read(self, passage: Candidate) -> str:
        gist = self._gists.get(passage.lane)
        return gist(passage.heading, passage.text) if gist else f"{passage.heading}\n{passage.text}"

    def _embed(self, texts: Sequence[str], space: Space | None = None) -> Vectors:
        vectors = _units(self._loaded().embed(texts))
        if space and vectors.shape[1] != len(space.probe):
            self.verified = False
            raise ModelFailure("the embedding model changed while it was in use")
        return vectors

    def _loaded(self) -> Embedder:
        with self._loading:
            self._embedder = self._embedder or embeddings.load(self._settings)
            return self._embedder


class TableEncoder(Encoder):
    """The default model's static table, which is known by a hash of what it holds.

    In a shared graph, a table whose vectors were replaced does not take them back: two machines whose tables differ
    would else embed each other's work for ever.
    """

    batch, speed = 1024, 32

    def __init__(self, settings: Settings, *, shared: bool) -> None:
        self._settings = settings
        self._shared = shared
        self._table: Table | None = None
        self._loading = threading.Lock()

    def verify(self) -> None:
        self._loaded()
        self.verified = True

    def recorded(self, tx: Transaction) -> Space | None:
        space = _stored(tx, _TABLE)
        if not space or (self._table and space.id != self._table.id):
            return None
        return space._replace(baseline=_TABLE_BASELINE)

    def record(self, store: Store, *, wait: bool) -> Space:
        space = Space(self._loaded().id, _TABLE_BASELINE, [])
        with store.write(wait=wait) as tx:
            current = _stored(tx, _TABLE)
            if current and current.id == space.id:
                return space
            if current and self._shared:
                record = tx.records.get(_MODELS, [_REPLACED_TABLES]).get(_REPLACED_TABLES)
                replaced = record.value if record else []
                if space.id in replaced:
                    raise ModelFailure(
                        "another machine has embedded this graph's code with a different version of Loregraph or of "
                        'the embedding model; use the same, or run "loregraph doctor --repair" to replace its vectors'
                    )
                tx.records.put(_MODELS, {_REPLACED_TABLES: [*replaced, current.id]})
            tx.records.put(_MODELS, {_TABLE: space._asdict()})
        return space

    def of_passages(self, passages: Sequence[Candidate], space: Space) -> Vectors:
        return _units(self._loaded().embed_passages((p.path, p.heading, p.text) for p in passages))

    def of_question(self, text: str, space: Space) -> Vectors:
        vector: Vectors = _units(self._loaded().embed([text]))[0]
        return vector

    def can_read(self, text: str) -> bool:
        return self._loaded().can_read(text)

    def _loaded(self) -> "Table":
        with self._loading:
            self._table = self._table or embeddings.load_table(self._settings)
            return self._table


def readmit_tables(store: Store) -> None:
    """Lets any table replace the vectors of a shared graph once more."""
    with store.write() as tx:
        tx.records.delete(_MODELS, [_REPLACED_TABLES])


def _stored(tx: Transaction, name: str) -> Space | None:
    record = tx.records.get(_MODELS, [name]).get(name)
    return Space(**record.value) if record else None


def _units(vectors: Vectors) -> Vectors:
    lengths = (vectors * vectors).sum(axis=1, keepdims=True) ** 0.5
    if not (lengths < float("inf")).all():
        raise ModelFailure("the embedding model gave a vector that is not finite")
    units: Vectors = vectors / lengths.clip(min=1e-12)
    return units


def _dot(one: Sequence[float], other: Sequence[float]) -> float:
    return sum(a * b for a, b in zip(one, other, strict=True))
