"""Read-only Cypher, over a mirror in a worker's memory that is brought up to date before each query."""

import json
import re
import threading
from collections.abc import Mapping
from typing import Any

from loregraph.areas.mirrors.feeding import Diverged, backfill, feed
from loregraph.areas.mirrors.wording import MACROS, Worded, Wording
from loregraph.drivers.ladybug import MEMORY, LadybugMirror
from loregraph.drivers.property_graph import EDGE, GONE, NODE, Labels
from loregraph.drivers.workers import Message, checked_query, in_turn, too_much
from loregraph.engine.core import Engine
from loregraph.model import checks
from loregraph.model.errors import InvalidInput, LoregraphError, Unavailable, quoted
from loregraph.model.results import CypherSchema, Table

_MOST_FOLLOWED = 20_000  # changes; past that, loading it all is quicker
_TYPES = {
    "text": "string",
    "texts": "list of strings",
    "json": "string of JSON",
    "time": "string of an ISO time",
    "integer": "integer",
    "number": "float",
    "boolean": "boolean",
}


def table(engine: Engine, query: str, parameters: Mapping[str, Any] | None, limit: int, timeout: float) -> Table:
    text, schema = checked_query(query, limit, timeout), engine.current_schema(at_once=True)
    labels = Labels(schema)
    wider = {label: list(map(labels.of_node, schema.with_subkinds([kind]))) for kind, label in labels.kinds.items()}
    asked = Wording(text, wider | {GONE: [GONE]}, labels.relations.values()).worded(_parameters(parameters), limit)
    answer = engine.kept(_Projection).answer(engine, asked, limit, timeout)
    if "error" in answer:
        raise _failure(answer["error"])
    return Table(answer["columns"], _readable(answer["rows"]), answer["truncated"])


def schema_of(engine: Engine) -> CypherSchema:
    labels = Labels(engine.current_schema(at_once=True))
    with engine.store.read() as tx:
        totals = tx.totals()
    return CypherSchema(
        {label: totals.kinds.get(kind, 0) for kind, label in sorted(labels.kinds.items())},
        {label: totals.relations.get(relation, 0) for relation, label in sorted(labels.relations.items())},
        {name: _TYPES[type] for name, type in NODE.items()},
        {name: _TYPES[type] for name, type in list(EDGE.items())[2:]},
    )


class _Projection:
    """Queries take turns."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._mirror: LadybugMirror | None = None

    def answer(self, engine: Engine, asked: Worded, limit: int, timeout: float) -> Message:
        with in_turn(self._lock, timeout):
            try:
                mirror = self._current(engine)
                unused = [("Note", label, "Note") for label in asked.relations if not mirror.has_relation(label)]
                mirror.declare(asked.labels, unused)
                for name in (name for name in MACROS if f"our_{name}" in asked.query and name not in mirror.db.macros):
                    mirror.db.send(f"CREATE MACRO our_{name}{MACROS[name]}")
                    mirror.db.macros.add(name)
                mirror.db.wait()
            except BaseException:
                self.close()
                raise
            question = {"verb": "ask", "query": asked.query, "parameters": asked.parameters, "limit": limit}
            return mirror.db.worker.query(question, timeout)

    def close(self) -> None:
        mirror, self._mirror = self._mirror, None
        if mirror:
            mirror.close()

    def _current(self, engine: Engine) -> LadybugMirror:
        if self._mirror and self._mirror.db.worker.is_alive:
            try:
                feed(engine, self._mirror, lambda _: None, _MOST_FOLLOWED)
                return self._mirror
            except (Diverged, Unavailable):  # if the cause is the graph, it shows again below
                pass
        self.close()
        self._mirror = LadybugMirror(MEMORY)
        backfill(engine, self._mirror, lambda _: None)
        return self._mirror


def _parameters(given: Mapping[str, Any] | None) -> Message:
    try:
        return checks.props({} if given is None else given)
    except InvalidInput as error:
        raise InvalidInput(str(error).replace("props", "parameters")) from None


def _failure(said: str) -> LoregraphError:
    if re.search(r"Buffer manager|bad_alloc|MemoryError|Cannot allocate", said):
        return too_much("needs too much memory")
    if said.startswith("Parser") and (place := re.search(r"\(line: (\d+), offset: \d+\)", said)):
        near = re.search(r"(?s)Invalid input <(.*)>: expected", said)
        ending = f", at the end of {quoted(re.sub(r' LIMIT$', '', near[1]).replace('`', '')[-40:])}" if near else ""
        return InvalidInput(f"the query is malformed in line {place[1]}{ending}; a keyword as a name needs backticks")
    return InvalidInput(
        f"the query cannot be answered: {' '.join(said.split()).partition(' exception: ')[2][:300] or said}"
    )


def _readable(value: Any) -> Any:
    """A node or edge is a mapping of its properties and `label`, and a path has `nodes` and `edges`."""
    if isinstance(value, list):
        return list(map(_readable, value))
    if not isinstance(value, dict):
        return value
    if "_NODES" in value:
        return {"nodes": _readable(value["_NODES"]), "edges": _readable(value.get("_RELS"))}
    if "_LABEL" not in value:
        return {name: _readable(inner) for name, inner in value.items()}
    own = {name: inner for name, inner in value.items() if not name.startswith("_") and inner is not None}
    return {"label": value["_LABEL"], **own, "props": json.loads(own.get("props", "{}"))}
