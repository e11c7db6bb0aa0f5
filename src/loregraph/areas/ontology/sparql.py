"""Read-only SPARQL, over a copy of the graph that a worker holds until the graph changes."""

import re
import threading
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import chain
from typing import TYPE_CHECKING, Any

from loregraph.areas.ontology import triples
from loregraph.areas.ontology.vocabulary import PREFIXES, Vocabulary
from loregraph.drivers.workers import Ended, Message, Worker, checked_query, in_turn
from loregraph.engine.core import Engine
from loregraph.model.batches import batches
from loregraph.model.errors import Denied, InvalidInput, LoregraphError, Unavailable, needs_extra
from loregraph.model.lazy import lazy
from loregraph.model.results import Table

if TYPE_CHECKING:
    import loregraph.areas.ontology.worker

_NOT_KEYWORDS = re.compile(r"""(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|<[^\s<>]*>|#[^\n]*|[?$]\w+|[\w-]*:[\w-]*""")
_REFUSED = re.compile(r"(?i)\b(?:service|insert|delete|load|clear|drop|create|copy|move|add)\b")


def table(engine: Engine, query: str, limit: int, timeout: float) -> Table:
    return Table(**ask(engine, query, limit, timeout))


def ask(engine: Engine, query: str, limit: int, timeout: float, accept: Sequence[str] = ()) -> dict[str, Any]:
    """With media types to `accept`, a whole answer comes as `text` of a `type`."""
    text = checked_query(query, limit, timeout)
    if not find_spec("pyoxigraph"):
        raise needs_extra("SPARQL", "ontology")
    asked = {"query": text, "limit": limit, "accept": accept, "prefixes": PREFIXES}
    answer = engine.kept(_Copy).answer(engine, asked, timeout)
    if "error" in answer:
        raise _failure(text, answer["error"])
    return answer


def _failure(query: str, said: str) -> LoregraphError:
    """This only words the error. It is the worker's parser that refuses."""
    if word := _REFUSED.search(_NOT_KEYWORDS.sub(" ", query)):
        return Denied(f"{word[0].upper()} is refused: a query may only read this graph")
    if not (place := re.match(r"(?s)error at (\d+):(\d+): (.*)", said)):
        return InvalidInput(f"the query cannot be answered: {' '.join(said.split())[:300]}")
    cause = " ".join(place[3].split())
    if "Prefix not found" in cause:
        cause = "a prefix is not declared"
    elif len(cause) >= 100:
        cause = "this is not valid here"
    return InvalidInput(f"the query is malformed at line {place[1]}, column {place[2]}: {cause}")


class _Copy:
    """Queries take turns."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._worker: Worker | None = None
        self._holds: object = None

    def answer(self, engine: Engine, asked: Message, timeout: float) -> Message:
        with in_turn(self._lock, timeout):
            return self._current(engine).query(asked, timeout)

    def close(self) -> None:
        worker, self._worker, self._holds = self._worker, None, None
        if worker:
            worker.close()

    def _current(self, engine: Engine) -> Worker:
        words = Vocabulary(engine.current_schema(at_once=True))
        with engine.store.read() as tx:
            state = (tx.last_change(), ontology := triples.of_ontology(tx, words))
            if self._worker and self._holds == state and self._worker.is_alive:
                return self._worker
            self.close()
            worker = self._worker = Worker(lazy(lambda: loregraph.areas.ontology.worker.start))
            for lines in batches(chain(ontology, triples.of_graph(tx, words, "query", conclusions=True)), 50_000):
                worker.send({"triples": "".join(lines)})
        try:
            worker.answers()
        except Ended:
            raise Unavailable("the process that answers SPARQL could not take in the graph") from None
        self._holds = state
        return worker
