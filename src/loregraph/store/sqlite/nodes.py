"""Nodes, with their names, references and revisions."""

from collections.abc import Collection, Sequence

import apsw

from loregraph.model.filters import Filter
from loregraph.model.nodes import Lifecycle, Node
from loregraph.store import rows
from loregraph.store.rows import LABEL, NODE, WRITTEN, Row, listed
from loregraph.store.sqlite import sql
from loregraph.store.sqlite.passages import SqlitePassages
from loregraph.store.sqlite.sight import Sight
from loregraph.store.sqlite.splitting import split
from loregraph.store.sqlite.sql import LISTED
from loregraph.store.values import Entry, Label

_UPDATE = f"UPDATE nodes SET {', '.join(f'{column} = ?' for column in WRITTEN[1:])} WHERE key = ?"
_LABELLED = "labels l JOIN nodes n ON n.key = l.node"


def insert(sight: Sight) -> str:
    return f"INSERT INTO nodes ({', '.join(WRITTEN)}, hidden) VALUES ({'?, ' * len(WRITTEN)}{sight.outside})"


class SqliteNodes:
    def __init__(self, db: apsw.Connection, passages: SqlitePassages, sight: Sight) -> None:
        self._db = db
        self._sight = sight
        self._seen = sight.sees("n")
        self._passages = passages

    def get(self, ids: Collection[str]) -> dict[str, Node]:
        query = f"SELECT {NODE} FROM nodes n WHERE id IN {LISTED} AND {self._seen}"
        found = self._db.execute(query, (listed(ids),)) if ids else ()
        return {row[0]: rows.to_node(row) for row in found}

    def page(self, where: Filter, after: int, limit: int) -> dict[int, Node]:
        condition, values = sql.condition(self._sight, where)
        keys = f"SELECT key FROM nodes n WHERE key > ? AND {condition} ORDER BY key LIMIT ?"
        found = self._db.execute(
            f"SELECT key, {NODE} FROM nodes n WHERE key IN ({keys}) ORDER BY key", (after, *values, limit)
        )
        return {row[0]: rows.to_node(row[1:]) for row in found}

    def ids(self, where: Filter, limit: int | None = None) -> list[str]:
        return [id for (id,) in self._latest("id", where, limit)]

    def labels(self, where: Filter, limit: int | None = None) -> list[Label]:
        return list(map(rows.to_label, self._latest(LABEL, where, limit)))

    def tags(self, where: Filter) -> dict[str, int]:
        condition, values = sql.condition(self._sight, where)
        counts = f"SELECT label, count(*) FROM {_LABELLED} WHERE role = 'tag' AND {condition} GROUP BY label"
        return dict(self._db.execute(f"{counts} ORDER BY 2 DESC, 1", values))

    def last_position(self, parent: str) -> int | None:
        last: int | None = self._db.execute("SELECT max(position) FROM nodes WHERE parent = ?", (parent,)).get
        return last

    def authors_of_parts(self) -> list[str]:
        following = "SELECT min(author) FROM nodes WHERE parent IS NOT NULL AND author > name"
        hops = self._db.execute(  # one step in the index for each name, where DISTINCT would read it all
            f"WITH authors (name) AS (SELECT '' UNION ALL SELECT ({following}) FROM authors WHERE name NOT NULL) "
            "SELECT name FROM authors WHERE name > ''"
        )
        return [name for (name,) in hops]

    def starting_with(self, prefix: str, limit: int) -> list[Label]:
        query = f"SELECT {LABEL} FROM nodes n WHERE id >= ?1 AND id < ?1 || char(1114111) AND {self._seen} LIMIT ?2"
        return [rows.to_label(row) for row in self._db.execute(query, (prefix, limit))]

    def named(self, keys: Collection[str]) -> dict[str, list[Label]]:
        found: dict[str, list[Label]] = {}
        query = f"SELECT label, {LABEL} FROM {_LABELLED} WHERE role = 'name' AND label IN {LISTED}"
        for row in self._db.execute(f"{query} AND {self._seen} ORDER BY n.key", (listed(keys),)):
            found.setdefault(row[0], []).append(rows.to_label(row[1:]))
        return found

    def keys_from(self, prefix: str, limit: int) -> list[str]:
        query = (
            f"SELECT DISTINCT label FROM {_LABELLED} WHERE role = 'name' AND label BETWEEN ?1 AND ?1 || char(1114111)"
        )
        return [key for (key,) in self._db.execute(f"{query} AND {self._seen} LIMIT ?2", (prefix, limit))]

    def names(self, ids: Collection[str]) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for key, id, *_ in self._labels_of(ids, "name"):
            found.setdefault(id, set()).add(key)
        return found

    def referrers(self, keys: Collection[str]) -> set[str]:
        query = f"SELECT n.id FROM {_LABELLED} WHERE role = 'reference' AND label IN {LISTED} AND {self._seen}"
        return {id for (id,) in self._db.execute(query, (listed(keys),))}

    def references(self, ids: Collection[str]) -> dict[Label, list[str]]:
        found: dict[Label, list[str]] = {}
        for row in self._labels_of(ids, "reference"):
            found.setdefault(rows.to_label(row[1:]), []).append(row[0])
        return found

    def revisions(self, id: str) -> list[Node]:
        query = f"SELECT state FROM revisions WHERE node = {self._sight.key()} ORDER BY revision"
        return [rows.to_revision(state) for (state,) in self._db.execute(query, (id,))]

    def put(self, entries: Sequence[Entry]) -> None:
        ids = [entry.node.id for entry in entries]
        split(self._db, self._sight, ids)
        keys, written = self._keys(ids), [rows.node_row(entry.node) for entry in entries]
        replaced = list(keys.values())
        self._db.executemany(_UPDATE, ((*row[1:], keys[row[0]]) for row in written if row[0] in keys))
        self._db.executemany(insert(self._sight), (row for row in written if row[0] not in keys))
        keys = self._keys(ids)
        self._db.execute(f"DELETE FROM labels WHERE node IN {LISTED}", (listed(replaced),))
        self._db.executemany(
            "INSERT INTO labels VALUES (?, ?, ?)",
            ((keys[entry.node.id], *label) for entry in entries for label in rows.label_rows(entry)),
        )
        self._passages.replace(replaced, {keys[entry.node.id]: entry for entry in entries})
        sql.log(self._db, self._sight, "put_node", ids)

    def set_lifecycle(self, ids: Collection[str], lifecycle: Lifecycle) -> None:
        split(self._db, self._sight, ids)
        moving = f"UPDATE nodes AS n SET lifecycle = ? WHERE id IN {LISTED} AND {self._seen}"
        self._db.execute(moving, (lifecycle, listed(ids)))
        sql.log(self._db, self._sight, "put_node", ids)

    def move_to_lane(self, ids: Collection[str], lane: str) -> None:
        split(self._db, self._sight, ids)
        self._passages.move(self._keys(ids).values(), lane)

    def add_prop(self, ids: Collection[str], name: str, value: str) -> None:
        ids = self.ids(Filter(ids=tuple(ids), lifecycles=None, without_prop=name))
        split(self._db, self._sight, ids)
        update = f"UPDATE nodes AS n SET props = {rows.with_props('?1')} WHERE id IN {LISTED} AND {self._seen}"
        self._db.execute(update, (rows.as_json({name: value}), listed(ids)))
        sql.log(self._db, self._sight, "put_node", ids)

    def keep_revisions(self, nodes: Sequence[Node]) -> None:
        split(self._db, self._sight, [node.id for node in nodes])
        self._db.executemany(f"INSERT INTO revisions VALUES ({self._sight.key()}, ?, ?)", map(rows.revision_row, nodes))

    def replace_revisions(self, id: str, nodes: Sequence[Node]) -> None:
        split(self._db, self._sight, [id])
        self._db.execute(f"DELETE FROM revisions WHERE node = {self._sight.key()}", (id,))
        self.keep_revisions(nodes)

    def delete(self, ids: Collection[str]) -> None:
        split(self._db, self._sight, ids)
        keys = self._keys(ids)
        doomed = listed(keys.values())
        edges = "SELECT e.id, (SELECT id FROM nodes WHERE key = from_node) FROM edges e"
        found = self._db.execute(f"{edges} WHERE from_node IN {LISTED} OR to_node IN {LISTED}", (doomed, doomed))
        sql.log_edges(self._db, self._sight, "delete_edge", dict(found))
        self._passages.replace(list(keys.values()), {})
        self._db.execute(f"DELETE FROM nodes WHERE key IN {LISTED}", (doomed,))
        sql.log(self._db, self._sight, "delete_node", keys)

    def _latest(self, columns: str, where: Filter, limit: int | None) -> list[Row]:
        condition, values = sql.condition(self._sight, where)
        query = f"SELECT {columns} FROM nodes n WHERE {condition} ORDER BY key DESC LIMIT ?"
        return self._db.execute(query, (*values, limit or -1)).fetchall()

    def _keys(self, ids: Collection[str]) -> dict[str, int]:
        query = f"SELECT id, key FROM nodes n WHERE id IN {LISTED} AND {self._seen}"
        return dict(self._db.execute(query, (listed(ids),)))

    def _labels_of(self, ids: Collection[str], role: str) -> list[Row]:
        query = f"SELECT label, {LABEL} FROM nodes n CROSS JOIN labels ON node = key WHERE id IN {LISTED} AND role = ?"
        return self._db.execute(f"{query} AND {self._seen}", (listed(ids), role)).fetchall()
