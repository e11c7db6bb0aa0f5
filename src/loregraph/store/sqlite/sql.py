"""What the queries share: lists, filters, counts and the change log."""

from collections.abc import Iterable, Mapping, Sized
from typing import Any

import apsw

from loregraph.model.filters import Filter
from loregraph.store.rows import as_json, from_source, listed, now_micros, to_micros
from loregraph.store.sqlite.sight import Sight

LISTED = "(SELECT value FROM json_each(?))"
"""Stands for a list of any length, bound with `listed`."""


def condition(sight: Sight, where: Filter, *, leading: bool = True) -> tuple[str, list[Any]]:
    """The filter as a condition on the nodes `n`, with its parameters. If it is not `leading`, it only tests them."""
    clauses: list[str] = [sight.sees("n")]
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
    probed = "EXISTS (SELECT 1 FROM labels WHERE node = n.key AND role = 'tag' AND label = ?)"
    leader = where.tags[-1] if where.tags and leading and where.ids is None else None
    root, path = from_source(where.source)
    for clause, value in (
        *((tagged if tag == leader else probed, tag.casefold()) for tag in where.tags),
        ("n.date > ?", to_micros(where.after)),
        ("n.date < ?", to_micros(where.before)),
        ("n.props -> ? IS NULL", where.without_prop and f"$.{as_json(where.without_prop)}"),
        ("n.updated_at < ?", to_micros(where.unedited_since)),
        ("n.permanent = ?", where.permanent),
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


def log(db: apsw.Connection, sight: Sight, operation: str, ids: Iterable[str]) -> None:
    db.execute(
        "INSERT INTO changes (hidden, at, operation, id) SELECT ?, ?, ?, value FROM json_each(?)",
        (sight.outside, now_micros(), operation, listed(ids)),
    )


def log_edges(db: apsw.Connection, sight: Sight, operation: str, starts: Mapping[str, str]) -> None:
    """`starts` has the node that each edge leaves, by the edge's id."""
    db.execute(
        "INSERT INTO changes (hidden, at, operation, id, start) SELECT ?, ?, ?, key, value FROM json_each(?)",
        (sight.outside, now_micros(), operation, as_json(starts)),
    )


def counted(db: apsw.Connection, name: str) -> int:
    return int(db.execute("SELECT value FROM counts WHERE name = ?", (name,)).get or 0)
