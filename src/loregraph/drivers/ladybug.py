"""LadybugDB, in a file or in memory, and a mirror in it.

Rows go in as CSV, which it reads many times faster than parameters.
"""

import csv
import io
import os
import re
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loregraph.drivers.addresses import Remote
from loregraph.drivers.property_graph import EDGE, MARKER, NODE, Edges, Nodes, Type, Way
from loregraph.drivers.workers import Ended, Message, Worker
from loregraph.model.errors import InvalidInput, Unavailable, needs_extra, quoted
from loregraph.model.lazy import lazy
from loregraph.store.rows import Row

if TYPE_CHECKING:
    from loregraph.drivers import ladybug_worker

MEMORY = ":memory:"
_SECONDS_FOR_A_LOCK = 3
_PAGE = 50_000
_MOST_UNSENT = 100_000_000  # characters
_APART = "\x1f"  # between the texts of a list, none of which can hold it
_TYPES = {"texts": "STRING[]", "integer": "INT64", "number": "DOUBLE", "boolean": "BOOLEAN"}
_EDGE_PROPERTIES = dict(list(EDGE.items())[2:])


def file_of(remote: Remote) -> str:
    if "://" in remote.address or not os.path.isabs(path := os.path.expanduser(remote.address)):
        raise InvalidInput(f"{remote.variable} must be the absolute path of a LadybugDB file")
    return path


def named(name: str) -> str:
    """LadybugDB has no way to write a lone backtick in a name."""
    if not re.fullmatch("(?:[^`]|``)+", name):
        raise InvalidInput(f"{quoted(name)} cannot be a name in LadybugDB")
    return f"`{name}`"


class Ladybug:
    def __init__(self, path: str, *, read_only: bool = False) -> None:
        if not find_spec("ladybug"):
            raise needs_extra("LadybugDB", "mirrors")
        self.path, self.worker = path, Worker(lazy(lambda: ladybug_worker.start))
        self.macros: set[str] = set()
        """Those that its user has defined."""
        deadline = time.monotonic() + _SECONDS_FOR_A_LOCK
        while True:
            self.worker.send({"verb": "open", "path": path, "read_only": read_only})
            try:
                self.wait()
                return
            except Unavailable as error:
                if "lock" not in str(error) or time.monotonic() > deadline:
                    self.worker.close()
                    raise
            time.sleep(0.1)

    def send(self, statement: str, csv: str | None = None) -> None:
        """It runs while the caller goes on, and fails at the next `wait`."""
        self.worker.send({"verb": "run", "statement": statement, "csv": csv})

    def run(self, statement: str, rows: Iterable[Row] | None = None) -> list[list[Any]]:
        self.send(statement, None if rows is None else _csv(rows))
        found: list[list[Any]] = self.wait()[-1]["rows"]
        return found

    def paged(self, match: str, key: str, returned: str) -> Iterator[list[Any]]:
        """All rows, by ranges of the offset of the node `key`."""
        ((last,),) = self.run(f"{match} RETURN max(offset(id({key})))")
        for first in range(0, -1 if last is None else last + 1, _PAGE):
            within = f"offset(id({key})) >= {first} AND offset(id({key})) < {first + _PAGE}"
            yield from self.run(f"{match} WHERE {within} RETURN {returned}")

    def tables(self, type: str) -> list[str]:
        return [name for (name,) in self.run(f"CALL show_tables() WHERE type = '{type}' RETURN name ORDER BY name")]

    def about(self, function: str, table: str, returned: str) -> list[list[Any]]:
        literal = table.replace("\\", "\\\\").replace("'", "\\'")
        return self.run(f"CALL {function}('{literal}') RETURN {returned}")

    def ways(self) -> list[Way]:
        ends = "`source table name`, `destination table name`"
        return [(a, name, b) for name in self.tables("REL") for a, b in self.about("show_connection", name, ends)]

    def wait(self) -> list[Message]:
        try:
            answers = self.worker.answers()
        except Ended as error:
            answers = [{"error": str(error)}]
        if said := next((answer["error"] for answer in answers if "error" in answer), None):
            raise Unavailable(f"LadybugDB failed on {quoted(self.path)}: {said.splitlines()[0][:300]}")
        return answers

    def close(self) -> None:
        if self.path != MEMORY:
            self.worker.send({"verb": "close"})
            with suppress(Unavailable):  # its log is replayed at the next opening
                self.wait()
        self.worker.close()


class LadybugMirror:
    """A table for each label. `COPY` serves only to load: after deletions, it crashes LadybugDB 0.22."""

    def __init__(self, path: str) -> None:
        self.db = Ladybug(path)
        self._tables, self._ways = set(self.db.tables("NODE")), set(self.db.ways())
        self._marker: str | None = None
        self._unsent: dict[Way, str] = {}

    def marker(self) -> str | None:
        if MARKER not in self._tables:
            return self._marker
        return next((str(marker) for (marker,) in self.db.run(f"MATCH (m:{MARKER}) RETURN m.marker")), "")

    def mark(self, marker: str) -> None:
        self._copy_edges()
        self.db.wait()
        self._marker = marker
        if self.db.path != MEMORY:  # where it would be among the answers to queries
            self.db.run(f"CREATE NODE TABLE IF NOT EXISTS {MARKER} (name STRING PRIMARY KEY, marker STRING)")
            self._tables.add(MARKER)
            setting = f"MERGE (m:{MARKER} {{name: 'marker'}}) SET m.marker = coalesce(c0, '')"
            self.db.run(f"{_loading(2)} {setting}", [(marker, "-")])

    def is_empty(self) -> bool:
        return not self._tables

    def clear(self) -> None:
        if self._tables:
            self.close()
            for ending in (".wal", ".shadow", "") * (self.db.path != MEMORY):
                Path(self.db.path + ending).unlink(missing_ok=True)
            self.db, self._tables, self._ways = Ladybug(self.db.path), set(), set()
        self.mark("")
        self.declare(["Note"], [("Note", "RELATED_TO", "Note")])  # without a table, no property is known

    def load(self, nodes: Nodes, edges: Edges) -> None:
        self.declare(nodes, edges)
        for label, rows in nodes.items():
            self.db.send(
                f"COPY {named(label)} FROM ({_loading(len(NODE))} RETURN {_listed(NODE)})", _csv(_joined(rows))
            )
        for way, rows in edges.items():
            self._unsent[way] = self._unsent.get(way, "") + _csv(rows)
        if sum(map(len, self._unsent.values())) > _MOST_UNSENT:
            self._copy_edges()

    def put_nodes(self, nodes: Nodes, deleted: Sequence[str]) -> None:
        self.declare(nodes, ())
        wanted = dict.fromkeys(deleted, "") | {row[0]: label for label, rows in nodes.items() for row in rows}
        if not wanted:
            return
        found = self.db.run(f"{_loading(1)} MATCH (n) WHERE n.id = c0 RETURN n.id, label(n)", zip(wanted))
        for label in {label for id, label in found if label != wanted[id]}:
            doomed = [(id,) for id, held in found if held == label != wanted[id]]
            self.db.run(f"{_loading(1)} MATCH (n:{named(label)} {{id: c0}}) DETACH DELETE n", doomed)
        kept = {id for id, label in found if label == wanted[id]}
        edits = ", ".join(f"n.{name} = {value}" for name, value in _values(NODE).items() if name != "id")
        for label, rows in nodes.items():
            if old := [row for row in rows if row[0] in kept]:
                self.db.run(f"{_loading(len(NODE))} MATCH (n:{named(label)} {{id: c0}}) SET {edits}", _joined(old))
            if new := [row for row in rows if row[0] not in kept]:
                self.db.run(f"{_loading(len(NODE))} CREATE (:{named(label)} {_map(NODE)})", _joined(new))

    def put_edges(self, starts: Mapping[str, Sequence[str]], edges: Edges) -> None:
        for label in starts.keys() & {way[0] for way in self._ways}:
            self.db.run(f"{_loading(1)} MATCH (:{named(label)} {{id: c0}})-[e]->() DELETE e", zip(starts[label]))
        self.declare((), edges)
        for (start, label, end), rows in edges.items():
            # In one MATCH, it would pair all starts with all ends.
            ends = f"MATCH (a:{named(start)} {{id: c0}}) WITH * MATCH (b:{named(end)} {{id: c1}})"
            self.db.run(f"{_loading(len(EDGE))} {ends} CREATE (a)-[:{named(label)} {_map(EDGE, 2)}]->(b)", rows)

    def declare(self, labels: Iterable[str], ways: Iterable[Way]) -> None:
        new = [way for way in ways if way not in self._ways]
        for label in {*labels, *(end for way in new for end in way[::2])} - self._tables:
            self.db.send(f"CREATE NODE TABLE {named(label)} ({_declared(NODE)}, PRIMARY KEY (id))")
            self._tables.add(label)
        for start, label, end in new:
            pair = f"FROM {named(start)} TO {named(end)}"
            created = f"CREATE REL TABLE {named(label)} ({pair}, {_declared(_EDGE_PROPERTIES)})"
            self.db.send(f"ALTER TABLE {named(label)} ADD {pair}" if self.has_relation(label) else created)
            self._ways.add((start, label, end))

    def has_relation(self, label: str) -> bool:
        return any(way[1] == label for way in self._ways)

    def nodes(self) -> Iterator[tuple[str, Row]]:
        columns = ", ".join(f"n.{name}" for name in NODE)
        for label in self._tables - {MARKER}:
            yield from ((label, tuple(row)) for row in self.db.paged(f"MATCH (n:{named(label)})", "n", columns))

    def edges(self) -> Iterator[tuple[str, Row]]:
        columns = ", ".join(["a.id", "b.id", *(f"e.{name}" for name in _EDGE_PROPERTIES)])
        for start, label, end in self._ways:
            match = f"MATCH (a:{named(start)})-[e:{named(label)}]->(b:{named(end)})"
            yield from ((label, tuple(row)) for row in self.db.paged(match, "a", columns))

    def close(self) -> None:
        self.db.close()

    def _copy_edges(self) -> None:
        """Each copy into a file rewrites its table, so there should be few."""
        source = f"({_loading(len(EDGE))} RETURN {_listed(EDGE)})"
        while self._unsent:
            (start, label, end), text = self._unsent.popitem()
            self.db.send(f"COPY {named(label)} FROM {source} (from='{start}', to='{end}')", text)


def _csv(rows: Iterable[Row]) -> str:
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def _loading(columns: int) -> str:
    names = ", ".join(f"c{at} STRING" for at in range(columns))
    return f"""LOAD WITH HEADERS ({names}) FROM $file (header=false, parallel=false, auto_detect=false, escape='"')"""


def _values(columns: Mapping[str, Type]) -> dict[str, str]:
    """How each column is read from the CSV, where an empty field is null."""
    values = {}
    for at, (name, type) in enumerate(columns.items()):
        if type == "texts":
            values[name] = f"list_filter(string_split(coalesce(c{at}, ''), '{_APART}'), one -> one <> '')"
        elif type in _TYPES:
            values[name] = f"CAST(c{at} AS {_TYPES[type]})"
        else:
            values[name] = f"coalesce(c{at}, '')" if name in ("title", "body") else f"c{at}"
    return values


def _listed(columns: Mapping[str, Type]) -> str:
    return ", ".join(_values(columns).values())


def _map(columns: Mapping[str, Type], first: int = 0) -> str:
    return "{" + ", ".join(f"{name}: {value}" for name, value in list(_values(columns).items())[first:]) + "}"


def _declared(columns: Mapping[str, Type]) -> str:
    return ", ".join(f"{name} {_TYPES.get(type, 'STRING')}" for name, type in columns.items())


def _joined(nodes: Iterable[Row]) -> Iterator[Row]:
    return ((*row[:4], _APART.join(row[4]), _APART.join(row[5]), *row[6:]) for row in nodes)
