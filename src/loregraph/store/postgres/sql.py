"""What the queries share: lists, joins, filters, counts and the change log."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.store.postgres.session import Session
from loregraph.store.rows import Row, as_json, from_source, listed, now_micros, to_micros

BY_KEY = "graph = $graph"
"""Picks the graph's rows, through the primary key."""
BY_INDEX = 'graph = $graph COLLATE "POSIX"'
"""The same rows, through one of the other indexes. `migrations` says why they are kept apart."""
LAST_CHANGE = f"SELECT coalesce((SELECT sequence FROM changes WHERE {BY_KEY} ORDER BY sequence DESC LIMIT 1), 0)"
_LONGEST_HEAD = 400
_LONG_LIST = 50


def among(name: str, type: str = "text") -> str:
    """Follows `=`, and stands for any value of a parameter that is bound with `listed`."""
    return f"ANY (ARRAY(SELECT jsonb_array_elements_text(%({name})s::jsonb))::{type}[])"


def given(*columns: str) -> str:
    """The table `g` of the parameter `rows`. A column is a name, and a type if it is not text."""
    named = (column.partition(" ") for column in columns)
    fields = ", ".join(f"(r ->> {at})::{type or 'text'} AS {name}" for at, (name, _, type) in enumerate(named))
    return f"(SELECT {fields} FROM jsonb_array_elements(%(rows)s::jsonb) r OFFSET 0) g"


def only(table: str, alias: str, condition: str) -> str:
    """The rows that meet a condition. OFFSET keeps the planner from mixing it with the query's others."""
    return f"(SELECT * FROM {table} WHERE {condition} OFFSET 0) {alias}"


def each(table: str, alias: str, condition: str) -> str:
    """A join that looks rows up for each row so far."""
    return f"CROSS JOIN LATERAL {only(table, alias, condition)}"


def node_at(key: str, alias: str = "n") -> str:
    return each("nodes", alias, f"{BY_INDEX} AND key = {key}")


def node_called(id: str, alias: str = "n") -> str:
    return each("nodes", alias, f"{BY_KEY} AND id = {id}")


NAMED = only("nodes", "n", f"{BY_KEY} AND id = {among('ids')}")
"""The nodes of the parameter `ids`."""
KEYS = f"ANY (ARRAY(SELECT key FROM {NAMED}))"


def head(text: str) -> str:
    """A short text itself, and a long one's start and hash."""
    return text if len(text) <= _LONGEST_HEAD else text[:_LONGEST_HEAD] + digest_of(text)


def starting(column: str, prefix: str) -> tuple[str, dict[str, str]]:
    """The condition that a text with a `head` starts so."""
    clause = f"head BETWEEN %(head)s AND %(head)s || chr(1114111) AND starts_with(coalesce({column}, head), %(prefix)s)"
    return clause, {"head": prefix[:_LONGEST_HEAD], "prefix": prefix}


def condition(where: Filter) -> tuple[str, dict[str, Any]]:
    """The filter as a condition on the nodes `n`, with its parameters."""
    clauses: list[str] = ["TRUE"]
    values: dict[str, Any] = {}
    lists = {
        "kinds": ("n.kind = {}", where.kinds),
        "authors": ("n.author_key = {}", where.authors and [author.casefold() for author in where.authors]),
        "without_kinds": ("NOT n.kind = {}", where.without_kinds or None),
        "without_statuses": ("NOT coalesce(n.status, '') = {}", where.without_statuses or None),
        "digests": ("n.digest = {}", where.digests),
        "parents": ("n.parent = {}", where.parents),
        "ids": ("n.id = {}", where.ids),
    }
    for at, (name, options) in enumerate(where.props):
        lists[f"options{at}"] = (f"(n.props::json -> %(prop{at})s::text)::text = {{}}", list(map(as_json, options)))
        values[f"prop{at}"] = name
    for name, (clause, allowed) in lists.items():
        if allowed is not None:
            clauses.append(clause.format(hashed(name) if len(allowed) > _LONG_LIST else among(name)))
            values[name] = listed(allowed)
    if where.lifecycles is not None:
        clauses.append(f"(n.lifecycle = {among('lives')} OR n.lifecycle = 'archived' AND n.kind = {among('kept')})")
        values |= {"lives": listed(where.lifecycles), "kept": listed(where.archived_kinds)}
    if where.outside:
        clauses.append("(n.parent IS DISTINCT FROM %(whole)s OR n.position < %(position)s)")
        values["whole"], values["position"] = where.outside
    tagged = f"EXISTS (SELECT FROM labels WHERE {BY_KEY} AND node = n.key AND role = 'tag' AND head = {{}} OFFSET 0)"
    root, path = from_source(where.source)
    for name, clause, value in (
        *((f"tag{at}", tagged, head(tag.casefold())) for at, tag in enumerate(where.tags)),
        ("after", "n.date > {}", to_micros(where.after)),
        ("before", "n.date < {}", to_micros(where.before)),
        ("lacking", "n.props::json -> {}::text IS NULL", where.without_prop),
        ("unedited", "n.updated_at < {}", to_micros(where.unedited_since)),
        ("permanent", "n.permanent = {}", None if where.permanent is None else int(where.permanent)),
        ("status", "n.status = {}", where.status),
        ("origin", "n.origin = {}", where.origin),
        ("root", "n.root = {}", root),
        ("path", "n.path = {}", path),
    ):
        if value is not None:
            clauses.append(clause.format(f"%({name})s"))
            values[name] = value
    return f"({' AND '.join(clauses)}) IS TRUE", values  # as one test, which picks no index


def hashed(name: str) -> str:
    """Like `among`, which would read a long list anew for each row."""
    return f"ANY (SELECT jsonb_array_elements_text(%({name})s::jsonb))"


def narrowed(where: Filter) -> str:
    """Some nodes `n`, found by an index, among which are all that pass; or nothing if the filter has no such part."""
    extracted, dates = where.origin == "extracted", {"date > %(after)s": where.after, "date < %(before)s": where.before}
    if where.ids is not None:
        return NAMED
    if where.tags and where.parents is None:
        tagged = only(
            "labels", "l", f"{BY_INDEX} AND role = 'tag' AND head = %(tag{len(where.tags) - 1})s ORDER BY node DESC"
        )
        return f"{tagged} {node_at('l.node')}"
    for applies, clause in (
        (where.parents is not None, f"parent = {among('parents')}"),
        (extracted and where.digests is not None, f"origin = 'extracted' AND digest = {among('digests')}"),
        (extracted and where.source, "origin = 'extracted' AND left(path, 300) = left(%(path)s, 300)"),
        (where.after or where.before, " AND ".join(clause for clause, bound in dates.items() if bound)),
        (where.authors is not None, f"author_key = {among('authors')}"),
    ):
        if applies:
            return only("nodes", "n", f"{BY_INDEX} AND {clause}")
    return ""


def passing(where: Filter) -> str:
    """Like `narrowed`, but for any filter."""
    kinds = "" if where.kinds is None else f" AND kind = {among('kinds')}"
    return narrowed(where) or only("nodes", "n", BY_KEY + kinds)


def in_order(db: Session, columns: str, where: Filter, limit: int | None, after: int | None = None) -> list[Row]:
    """The nodes that pass: the newest first, or else from after a key onward. It reads no more of them than it must."""
    clause, values = condition(where)
    clause, way = f"{clause} AND n.key > %(from)s", "DESC" if after is None else "ASC"
    ending = f"ORDER BY n.key {way} LIMIT %(limit)s"
    # An author or a period may have most of the nodes, and so is no way to the first few.
    if source := narrowed(replace(where, authors=None, after=None, before=None) if limit else where):
        ending = ending.replace("n.key", "l.node") if "l.node" in source else ending
    elif where.kinds is not None:
        of_kind = f"SELECT * FROM nodes n WHERE {BY_KEY} AND kind = k.value AND {clause} {ending}"
        source = f"(SELECT DISTINCT jsonb_array_elements_text(%(kinds)s::jsonb)) k (value), LATERAL ({of_kind}) n"
        clause = "TRUE"
    else:
        source, clause = "nodes n", f"{BY_INDEX} AND {clause}"
    values |= {"from": after or 0, "limit": limit}
    return db.rows(f"SELECT {columns} FROM {source} WHERE {clause} {ending}", **values)


def log(db: Session, operation: str, ids: Collection[str], starts: Iterable[str] = ()) -> None:
    """`starts` has the node that each edge leaves."""
    if ids:
        both = ", ".join(f"jsonb_array_elements_text(%({name})s::jsonb)" for name in ("ids", "starts"))
        db.rows(
            f"INSERT INTO changes SELECT $graph, ({LAST_CHANGE}) + place, %(at)s, %(operation)s, id, start "
            f"FROM ROWS FROM ({both}) WITH ORDINALITY g (id, start, place)",
            at=now_micros(),
            operation=operation,
            ids=listed(ids),
            starts=listed(starts),
        )


def counted(db: Session, *names: str) -> list[int]:
    found = dict[str, int](
        db.rows(f"SELECT name, value FROM counts WHERE {BY_KEY} AND name = {among('of')}", of=listed(names))
    )
    return [found.get(name, 0) for name in names]


def count(db: Session, table: str, shifts: Mapping[str, int]) -> None:
    """Adds to the `counts` or the `terms`."""
    name, value = ("term", "passages") if table == "terms" else ("name", "value")
    if shifts:
        db.rows(
            f"INSERT INTO {table} SELECT $graph, * FROM {given('name', 'shift bigint')} "
            f"ON CONFLICT (graph, {name}) DO UPDATE SET {value} = {table}.{value} + excluded.{value}",
            rows=listed(shifts.items()),
        )
