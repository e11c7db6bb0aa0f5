"""Nodes, with their names, references and revisions."""

import json
from collections.abc import Collection, Sequence
from typing import Any

import apsw

from loregraph.model.filters import Filter
from loregraph.model.nodes import Lifecycle, Node, copy_with
from loregraph.store.sqlite import rows
from loregraph.store.sqlite.passages import SqlitePassages
from loregraph.store.sqlite.rows import LISTED, Row, as_json, listed
from loregraph.store.values import Entry, Label

_FIELDS = (
    *("id", "kind", "title", "body", "tags", "aliases", "props", "status", "lifecycle", "origin", "author"),
    *("root", "path", "parent", "position", "occurred_at", "created_at", "updated_at", "updated_by"),
    *("revision", "permanent", "digest"),
)
_COLUMNS = ", ".join(_FIELDS)
_WRITTEN = (*_FIELDS, "date", "author_key")
_UPSERT = (
    f"INSERT INTO nodes ({', '.join(_WRITTEN)}) VALUES ({', '.join('?' * len(_WRITTEN))}) "
    f"ON CONFLICT (id) DO UPDATE SET {', '.join(f'{column} = excluded.{column}' for column in _WRITTEN[1:])}"
)
_BLANK = Node("", "")
_LABEL = "n.id, n.kind, n.title, n.lifecycle, n.origin, n.root, n.path, n.parent"
_LABELLED = "labels l JOIN nodes n ON n.key = l.node"


class SqliteNodes:
    def __init__(self, db: apsw.Connection, passages: SqlitePassages) -> None:
        self._db = db
        self._passages = passages

    def get(self, ids: Collection[str]) -> dict[str, Node]:
        found = self._db.execute(f"SELECT {_COLUMNS} FROM nodes WHERE id IN {LISTED}", (listed(ids),)) if ids else ()
        return {row[0]: _node(row) for row in found}

    def page(self, where: Filter, after: int, limit: int) -> dict[int, Node]:
        condition, values = rows.condition(where)
        keys = f"SELECT key FROM nodes n WHERE key > ? AND {condition} ORDER BY key LIMIT ?"
        found = self._db.execute(
            f"SELECT key, {_COLUMNS} FROM nodes WHERE key IN ({keys}) ORDER BY key", (after, *values, limit)
        )
        return {row[0]: _node(row[1:]) for row in found}

    def ids(self, where: Filter, limit: int | None = None) -> list[str]:
        return [id for (id,) in self._latest("id", where, limit)]

    def labels(self, where: Filter, limit: int | None = None) -> list[Label]:
        return list(map(_label, self._latest(_LABEL, where, limit)))

    def tags(self, where: Filter) -> dict[str, int]:
        condition, values = rows.condition(where)
        counts = f"SELECT label, count(*) FROM {_LABELLED} WHERE role = 'tag' AND {condition} GROUP BY label"
        return dict(self._db.execute(f"{counts} ORDER BY 2 DESC, 1", values))

    def last_position(self, parent: str) -> int | None:
        last: int | None = self._db.execute("SELECT max(position) FROM nodes WHERE parent = ?", (parent,)).get
        return last

    def speakers(self) -> list[str]:
        following = "SELECT min(author) FROM nodes WHERE parent IS NOT NULL AND author > name"
        hops = self._db.execute(  # one step in the index for each name, where DISTINCT would read it all
            f"WITH speakers (name) AS (SELECT '' UNION ALL SELECT ({following}) FROM speakers WHERE name NOT NULL) "
            "SELECT name FROM speakers WHERE name > ''"
        )
        return [name for (name,) in hops]

    def starting_with(self, prefix: str, limit: int) -> list[Label]:
        query = f"SELECT {_LABEL} FROM nodes n WHERE id >= ?1 AND id < ?1 || char(1114111) LIMIT ?2"
        return [_label(row) for row in self._db.execute(query, (prefix, limit))]

    def named(self, keys: Collection[str]) -> dict[str, list[Label]]:
        found: dict[str, list[Label]] = {}
        query = f"SELECT label, {_LABEL} FROM {_LABELLED} WHERE role = 'name' AND label IN {LISTED} ORDER BY n.key"
        for row in self._db.execute(query, (listed(keys),)):
            found.setdefault(row[0], []).append(_label(row[1:]))
        return found

    def keys_from(self, prefix: str, limit: int) -> list[str]:
        query = "SELECT DISTINCT label FROM labels WHERE role = 'name' AND label BETWEEN ?1 AND ?1 || char(1114111)"
        return [key for (key,) in self._db.execute(f"{query} LIMIT ?2", (prefix, limit))]

    def names(self, ids: Collection[str]) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for key, id, *_ in self._labels_of(ids, "name"):
            found.setdefault(id, set()).add(key)
        return found

    def referrers(self, keys: Collection[str]) -> set[str]:
        query = f"SELECT n.id FROM {_LABELLED} WHERE role = 'reference' AND label IN {LISTED}"
        return {id for (id,) in self._db.execute(query, (listed(keys),))}

    def references(self, ids: Collection[str]) -> dict[Label, list[str]]:
        found: dict[Label, list[str]] = {}
        for row in self._labels_of(ids, "reference"):
            found.setdefault(_label(row[1:]), []).append(row[0])
        return found

    def revisions(self, id: str) -> list[Node]:
        query = "SELECT state FROM revisions r JOIN nodes n ON n.key = r.node WHERE n.id = ? ORDER BY r.revision"
        states = [json.loads(state) for (state,) in self._db.execute(query, (id,))]
        return [_node(tuple(state.get(field) for field in _FIELDS)) for state in states]

    def put(self, entries: Sequence[Entry]) -> None:
        ids = [entry.node.id for entry in entries]
        replaced = list(self._keys(ids).values())
        self._db.executemany(_UPSERT, (_written(entry.node) for entry in entries))
        keys = self._keys(ids)
        self._db.execute(f"DELETE FROM labels WHERE node IN {LISTED}", (listed(replaced),))
        self._db.executemany(
            "INSERT OR IGNORE INTO labels VALUES (?, ?, ?)",
            (
                (keys[node.id], role, label)
                for node, _, names, references, *_ in entries
                for role, labels in (
                    ("name", names),
                    ("reference", references),
                    ("tag", map(str.casefold, node.tags)),
                )
                for label in labels
            ),
        )
        self._passages.replace(replaced, {keys[entry.node.id]: entry for entry in entries})
        rows.log(self._db, "put_node", ids)

    def set_lifecycle(self, ids: Collection[str], lifecycle: Lifecycle) -> None:
        self._db.execute(f"UPDATE nodes SET lifecycle = ? WHERE id IN {LISTED}", (lifecycle, listed(ids)))
        rows.log(self._db, "put_node", ids)

    def keep_revisions(self, nodes: Sequence[Node]) -> None:
        self._db.executemany(
            "INSERT INTO revisions SELECT key, ?, ? FROM nodes WHERE id = ?",
            ((node.revision, as_json(dict(zip(_FIELDS, _row(node), strict=True))), node.id) for node in nodes),
        )

    def delete(self, ids: Collection[str]) -> None:
        keys = self._keys(ids)
        doomed = listed(keys.values())
        edges = f"SELECT id FROM edges WHERE from_node IN {LISTED} OR to_node IN {LISTED}"
        rows.log(self._db, "delete_edge", [id for (id,) in self._db.execute(edges, (doomed, doomed))])
        self._passages.replace(list(keys.values()), {})
        self._db.execute(f"DELETE FROM nodes WHERE key IN {LISTED}", (doomed,))
        rows.log(self._db, "delete_node", keys)

    def _latest(self, columns: str, where: Filter, limit: int | None) -> list[Row]:
        condition, values = rows.condition(where)
        query = f"SELECT {columns} FROM nodes n WHERE {condition} ORDER BY key DESC LIMIT ?"
        return self._db.execute(query, (*values, limit or -1)).fetchall()

    def _keys(self, ids: Collection[str]) -> dict[str, int]:
        return dict(self._db.execute(f"SELECT id, key FROM nodes WHERE id IN {LISTED}", (listed(ids),)))

    def _labels_of(self, ids: Collection[str], role: str) -> list[Row]:
        query = f"SELECT label, {_LABEL} FROM nodes n CROSS JOIN labels ON node = key WHERE id IN {LISTED} AND role = ?"
        return self._db.execute(query, (listed(ids), role)).fetchall()


def _row(node: Node) -> Row:
    return (
        *(
            node.id,
            node.kind,
            node.title,
            node.body,
            _json(node.tags),
            _json(node.aliases),
            as_json(node.props),
        ),
        *(node.status, node.lifecycle, node.origin, node.author, *rows.from_source(node.source)),
        *(
            node.parent,
            node.position,
            *map(rows.to_micros, (node.occurred_at, node.created_at, node.updated_at)),
        ),
        *(node.updated_by, node.revision, node.permanent, node.digest),
    )


def _written(node: Node) -> Row:
    return (*_row(node), rows.to_micros(node.date), node.author and node.author.casefold())


def _json(values: Sequence[Any]) -> str:
    return as_json(values) if values else "[]"


def _node(row: Row) -> Node:
    id, kind, title, body, tags, aliases, props, status, lifecycle, origin, author, root, path = row[:13]
    parent, position, occurred_at, created_at, updated_at, updated_by, revision, permanent, digest = row[13:]
    return copy_with(
        _BLANK,
        id=id,
        kind=kind,
        title=title,
        body=body,
        tags=() if tags == "[]" else tuple(json.loads(tags)),
        aliases=() if aliases == "[]" else tuple(json.loads(aliases)),
        props=rows.from_json(props),
        status=status,
        lifecycle=lifecycle,
        origin=origin,
        author=author,
        source=rows.to_source(root, path),
        parent=parent,
        position=position,
        occurred_at=rows.optional_time(occurred_at),
        created_at=rows.from_micros(created_at),
        updated_at=rows.from_micros(updated_at),
        updated_by=updated_by,
        revision=revision,
        permanent=bool(permanent),
        digest=digest,
    )


def _label(row: Row) -> Label:
    return Label(row[0], row[1], row[2], row[3], row[4], rows.to_source(row[5], row[6]), row[7])
