"""A whole graph as JSON Lines, and back: a line for each of its rows."""

import base64
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple, get_args

from loregraph.areas.exchange import lines
from loregraph.areas.exchange.lines import Line
from loregraph.areas.exchange.results import Exported
from loregraph.engine import copies
from loregraph.engine.branches import STANDINGS
from loregraph.engine.core import Engine
from loregraph.engine.jobs.leases import LEASES
from loregraph.engine.jobs.runner import JOBS
from loregraph.engine.project import new_file
from loregraph.engine.reach import without_widening
from loregraph.engine.sources import roots
from loregraph.engine.upgrading import upgrade
from loregraph.engine.worktrees import without_views
from loregraph.engine.write import scrubbing
from loregraph.language.dates import parse_time
from loregraph.language.decoding import clean
from loregraph.model.batches import batches
from loregraph.model.errors import Conflict, InvalidInput, NotFound, quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import EPOCH, Lifecycle, Origin
from loregraph.model.schema import DEFAULT_LANE
from loregraph.store.protocol import Table, Transaction
from loregraph.store.rows import Row, as_json, record_json, to_micros, to_revision

_EXPORT = "export"


class _Form(NamedTuple):
    """How a stored value is written, what type that has, and how it is read again."""

    types: tuple[type, ...]
    write: Callable[[Any], Any] = lambda value: value
    read: Callable[[Any], Any] = lambda value: value
    default: Any = None
    """For a line that may leave it out, and does."""


def _among(words: tuple[str, ...]) -> _Form:
    return _Form((str,), read=lambda word: words[words.index(word)])


def _whole(number: int) -> int:
    if abs(number) >= 2**63:
        raise OverflowError
    return number


def _lane(name: str) -> str:
    if not (name.isascii() and name.isalpha() and name.islower()):
        raise ValueError
    return name


def _state(fields: dict[str, Any]) -> str:
    to_revision(state := as_json(fields))  # or it would fail only when a history is read
    return state


_FORMS = {
    "text": _Form((str,)),
    "whole": _Form((int,), read=_whole),
    "number": _Form((int, float), read=float),
    "flag": _Form((bool,), bool, int),
    "list": _Form((list,), json.loads, as_json),
    "object": _Form((dict,), json.loads, as_json),
    "state": _Form((dict,), json.loads, _state),
    "value": _Form((dict, list, str, int, float, bool, type(None)), json.loads, record_json),
    "bytes": _Form((str,), lambda data: base64.b64encode(data).decode(), base64.b64decode),
    "time": _Form(
        (str,),
        lambda micros: (EPOCH + timedelta(microseconds=micros)).isoformat(),
        lambda text: to_micros(parse_time(text)),
    ),
    "lane": _Form((str,), read=_lane, default=DEFAULT_LANE),
    "role": _among(("name", "reference", "tag")),
    "origin": _among(get_args(Origin)),
    "lifecycle": _among(get_args(Lifecycle)),
}
# The type of each table's lines, and its columns. One with a question mark is left out when it is null.
_TABLES: dict[Table, tuple[str, str]] = {
    "nodes": (
        "node",
        "id kind title body tags:list aliases:list props:object status? lifecycle:lifecycle origin:origin author? "
        "root? path? parent? position?:whole occurred_at?:time created_at:time updated_at:time updated_by? "
        "revision:whole permanent:flag digest date:time author_key?",
    ),
    "labels": ("label", "node role:role label"),
    "revisions": ("revision", "node revision:whole state:state"),
    "edges": (
        "edge",
        "from_id relation to_id id origin:origin author? root? path? confidence:number valid_from?:time "
        "valid_to?:time props:object",
    ),
    "passages": ("passage", "node ordinal:whole line:whole text? length:whole digest terms heading lane?:lane"),
    "vectors": ("vector", "node ordinal:whole model vector:bytes"),
    "records": ("record", "namespace key version:whole expires_at?:time value:value"),
    "changes": ("change", "sequence:whole at:time operation id start?"),
}
_COLUMNS = {
    type: [
        (name.rstrip("?"), name.endswith("?"), _FORMS[form or "text"])
        for name, _, form in (column.partition(":") for column in columns.split())
    ]
    for type, columns in _TABLES.values()
}
_TABLE_OF = {type: table for table, (type, _) in _TABLES.items()}


def export(engine: Engine, path: Path) -> Exported:
    engine = engine.seen_from(None)
    with new_file(path, "export") as partial, partial.open("wb") as file, engine.store.read() as tx:
        folders = {root.name: str(root.folder) for root in roots.registered(engine, tx)}
        file.writelines(lines.written(_EXPORT, {"roots": folders}, _lines(engine, tx)))
        return _counted(path, tx)


def load(engine: Engine, path: Path) -> Exported:
    """It is one transaction, which holds up nobody, since the graph is empty."""
    try:
        with path.open("rb") as file, engine.store.write() as tx, without_widening(engine, tx):
            _, header = next(found := lines.read(_EXPORT, file))
            if tx.nodes.ids(Filter(lifecycles=None), 1):
                raise Conflict(
                    "an export is loaded into an empty graph, and this one has nodes; name a new one with --graph"
                )
            tx, local = without_views(tx), _local(engine)
            lasting = local.union(*(area.lasting_records for area in engine.manifests))
            kept = [row for row in tx.archive.rows("records") if row[0] in lasting]
            tx.archive.clear()
            for table, group in groupby(_rows(found, local), key=lambda pair: pair[0]):
                for rows in batches((row for _, row in group), 1000):
                    tx.archive.add(table, rows)
            if kept := [row for row in kept if not tx.records.get(row[0], [row[1]])]:
                tx.archive.add("records", kept)
            _place_roots(engine, tx, header.get("roots", {}))
            loaded = _counted(path, tx)
    except OSError as error:
        fault = NotFound if isinstance(error, FileNotFoundError) else InvalidInput
        raise fault(f"cannot read {quoted(path)}: {error.strerror}") from None
    upgrade(engine)
    return loaded


def _place_roots(engine: Engine, tx: Transaction, folders: dict[str, str]) -> None:
    """A root that was named from the graph's place stays so if it is there, as in another clone of the project."""
    known = roots.registered(engine, tx)
    elsewhere = [root for root in known if root.name in folders and not roots.holds_its_files(tx, root, root.folder)]
    roots.register(engine, tx, [root._replace(folder=Path(folders[root.name])) for root in elsewhere])


def _lines(engine: Engine, tx: Transaction) -> Iterator[Line]:
    local = _local(engine)
    for table, (type, _) in _TABLES.items():
        for row in tx.archive.rows(table):
            if table != "records" or row[0] not in local:
                values = zip(_COLUMNS[type], row, strict=True)
                yield {"type": type} | {
                    name: form.write(value) for (name, _, form), value in values if value is not None
                }


def _rows(found: Iterable[tuple[int, Line]], local: set[str]) -> Iterator[tuple[Table, Row]]:
    nodes = set[str]()
    for number, line in found:
        try:
            if (type := str(line.get("type"))) not in _COLUMNS:
                raise ValueError(f"there is no type {quoted(type)}")
            row = tuple(_value(line, *column) for column in _COLUMNS[type])
            if unknown := [
                line[name] for name in ("node", "from_id", "to_id") if name in line and line[name] not in nodes
            ]:
                raise ValueError(f"no earlier line has the node {quoted(unknown[0])}")
        except ValueError as error:
            raise lines.damaged(_EXPORT, number, error) from None
        if type == "node":
            nodes.add(row[0])
        if type != "record" or row[0] not in local:
            yield _TABLE_OF[type], row


def _value(line: Line, name: str, optional: bool, form: _Form) -> Any:
    if optional and line.get(name) is None:
        return form.default
    with suppress(KeyError, OverflowError, ValueError, TypeError, InvalidInput):
        if type(line[name]) in form.types:
            value = form.read(line[name])
            return clean(value) if isinstance(value, str) else value
    raise ValueError(f"its {name} is missing or malformed")


def _local(engine: Engine) -> set[str]:
    of_areas = [namespace for area in engine.manifests for namespace in area.local_records]
    return {JOBS, LEASES, STANDINGS, scrubbing.OWED, *copies.NAMESPACES.values(), *of_areas}


def _counted(path: Path, tx: Transaction) -> Exported:
    totals = tx.totals()
    return Exported(str(path), sum(totals.kinds.values()), sum(totals.relations.values()))
