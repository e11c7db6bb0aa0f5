"""All rows of one view, for copying."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import apsw

from loregraph.store.protocol import Table
from loregraph.store.rows import EDGE, PASSAGE, WRITTEN, Row
from loregraph.store.sqlite import edges, nodes
from loregraph.store.sqlite.passages import SqlitePassages
from loregraph.store.sqlite.sight import MAIN_SIGHT, Sight
from loregraph.store.sqlite.vectors import SqliteVectors
from loregraph.store.values import ELSEWHERE

_KEY = MAIN_SIGHT.key()
_OF_NODE = "CROSS JOIN nodes n ON n.key = node"
# What to select, the table whose rows a view may not see, and the order.
_SELECTS: dict[Table, tuple[str, str, str]] = {
    "nodes": (f"{', '.join(WRITTEN)} FROM nodes n", "n", "key"),
    "labels": (f"n.id, role, label FROM labels {_OF_NODE}", "n", "node, role, label"),
    "revisions": (f"n.id, r.revision, state FROM revisions r {_OF_NODE}", "n", "node, r.revision"),
    "edges": (f"{EDGE} FROM {edges.WITH_ENDS}", "e", "from_node, relation, to_node, e.id"),
    "passages": (f"n.id, {PASSAGE} FROM passages p {_OF_NODE}", "n", "p.id"),
    "vectors": (
        f"n.id, ordinal, model, vector FROM vectors CROSS JOIN passages p ON p.id = passage {_OF_NODE}",
        "n",
        "passage",
    ),
    "records": ("namespace, key, version, expires_at, value FROM records r", "r", "namespace, key"),
    "changes": (
        f"sequence, at, iif({{seen}}, operation, '{ELSEWHERE}'), id, iif({{seen}}, start, id) FROM changes c",
        "",
        "sequence",
    ),
}
_INSERTS: dict[Table, str] = {
    "nodes": nodes.insert(MAIN_SIGHT),
    "labels": f"INSERT INTO labels VALUES ({_KEY}, ?, ?)",
    "revisions": f"INSERT INTO revisions VALUES ({_KEY}, ?, ?)",
    "edges": edges.upsert(MAIN_SIGHT),
    "records": "INSERT INTO records VALUES (?, ?, 0, ?, ?, ?)",
    "changes": "INSERT INTO changes VALUES (?, ?, ?, ?, ?, 0)",
}


class SqliteArchive:
    def __init__(self, db: apsw.Connection, sight: Sight) -> None:
        self._db = db
        self._sight = sight

    def rows(self, table: Table) -> Iterator[Row]:
        selection, hiding, order = _SELECTS[table]
        seen = self._sight.sees(hiding) if hiding else "TRUE"
        selection = selection.format(seen=self._sight.sees("c"))
        yield from self._db.execute(f"SELECT {selection} WHERE {seen} ORDER BY {order}")

    def add(self, table: Table, rows: Sequence[Row]) -> None:
        if table == "passages":
            SqlitePassages(self._db).add([(self._db.execute(f"SELECT {_KEY}", row[:1]).get, *row[1:]) for row in rows])
        elif table == "vectors":
            self._add_vectors(rows)
        else:
            self._db.executemany(_INSERTS[table], rows)

    def clear(self) -> None:
        self._db.execute(
            "DELETE FROM passages; INSERT INTO words (words) VALUES ('delete-all'); DELETE FROM nodes;"
            "DELETE FROM views; DELETE FROM records; DELETE FROM changes; DELETE FROM counts WHERE name != 'sequence'"
        )

    def _add_vectors(self, rows: Sequence[Row]) -> None:
        import numpy as np

        passage = f"SELECT id FROM passages WHERE node = {_KEY} AND ordinal = ?"
        for model, group in groupby(rows, key=lambda row: row[2]):
            found = {self._db.execute(passage, row[:2]).get: np.frombuffer(row[3], np.int8) for row in group}
            SqliteVectors(self._db, {}).put(model, list(found), np.array(list(found.values()), np.float32))
