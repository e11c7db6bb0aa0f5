"""Values into SQL and back: times, lists, filters, and the change log."""

import json
import time
from collections.abc import Iterable, Sized
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any

import apsw

from loregraph.model.filters import Filter
from loregraph.model.nodes import EPOCH, Source

Row = tuple[Any, ...]

LISTED = "(SELECT value FROM json_each(?))"
"""Stands for a list of any length, bound with `listed`."""

_MICROSECOND = timedelta(microseconds=1)
as_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
_decode = json.JSONDecoder().raw_decode


def from_json(stored: str) -> Any:
    """`json.loads` at half its cost, for text that `as_json` wrote."""
    return _decode(stored)[0]


def listed(values: Iterable[object]) -> str:
    return as_json(list(values))


def to_micros(moment: datetime | None) -> int | None:
    return None if moment is None else (moment - EPOCH) // _MICROSECOND


def from_micros(micros: int) -> datetime:
    return EPOCH + micros * _MICROSECOND


def optional_time(micros: int | None) -> datetime | None:
    return None if micros is None else from_micros(micros)


def now_micros() -> int:
    return time.time_ns() // 1000


@lru_cache(maxsize=4096)
def to_source(root: str | None, path: str) -> Source | None:
    return None if root is None else Source(root, path)


def from_source(source: Source | None) -> tuple[str | None, str | None]:
    return (source.root, source.path) if source else (None, None)


def condition(where: Filter) -> tuple[str, list[Any]]:
    """The filter as a condition on the nodes `n`, with its parameters."""
    clauses: list[str] = ["TRUE"]
    values: list[Any] = []
    authors = where.authors and [author.casefold() for author in where.authors]
    # SQLite takes a kind for rare, and would rather read all turns than use a date's index. The plus forbids that.
    narrower = authors or where.tags or where.ids or where.parents or where.after or where.before or where.digests
    kind = "+n.kind" if narrower else "n.kind"
    for column, allowed in ((kind, where.kinds), ("n.author_key", authors)):
        if allowed is not None:
            clauses.append(f"{column} IN ({_marks(allowed)})")
            values += allowed
    if where.lifecycles is not None:
        also = f"n.lifecycle = 'archived' AND +n.kind IN ({_marks(where.archived_kinds)})"
        clauses.append(f"(n.lifecycle IN ({_marks(where.lifecycles)}) OR {also})")
        values += (*where.lifecycles, *where.archived_kinds)
    if where.without_kinds:
        clauses.append(f"n.kind NOT IN ({_marks(where.without_kinds)})")
        values += where.without_kinds
    if where.without_statuses:
        clauses.append(f"coalesce(n.status, '') NOT IN ({_marks(where.without_statuses)})")
        values += where.without_statuses
    for name, options in where.props:
        clauses.append(f"n.props ->> ? IN ({_marks(options)})")
        values += (f"$.{as_json(name)}", *options)
    if where.outside:
        clauses.append("(n.parent IS NOT ? OR n.position < ?)")
        values += where.outside
    if where.origin:  # written out, for the sake of the partial indexes
        clauses.append(f"n.origin = {apsw.format_sql_value(where.origin)}")
    tagged = "n.key IN (SELECT node FROM labels WHERE role = 'tag' AND label = ?)"
    root, path = from_source(where.source)
    for clause, value in (
        *((tagged, tag.casefold()) for tag in where.tags),
        ("n.date > ?", to_micros(where.after)),
        ("n.date < ?", to_micros(where.before)),
        ("n.props -> ? IS NULL", where.without_prop and f"$.{as_json(where.without_prop)}"),
        ("n.status = ?", where.status),
        ("n.root = ?", root),
        ("n.path = ?", path),
        (f"n.digest IN {LISTED}", None if where.digests is None else listed(where.digests)),
        (f"n.parent IN {LISTED}", None if where.parents is None else listed(where.parents)),
        (f"n.id IN {LISTED}", None if where.ids is None else listed(where.ids)),
    ):
        if value is not None:
            clauses.append(clause)
            values.append(value)
    return " AND ".join(clauses), values


def _marks(values: Sized) -> str:
    return ", ".join("?" * len(values))


def log(db: apsw.Connection, operation: str, ids: Iterable[str]) -> None:
    db.execute(
        "INSERT INTO changes (at, operation, id) SELECT ?, ?, value FROM json_each(?)",
        (now_micros(), operation, listed(ids)),
    )


def counted(db: apsw.Connection, name: str) -> int:
    return int(db.execute("SELECT value FROM counts WHERE name = ?", (name,)).get or 0)
