"""All rows of the file, for copying."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import apsw

from loregraph.store.protocol import Table
from loregraph.store.rows import EDGE, WRITTEN, Row
from loregraph.store.sqlite import edges, nodes
from loregraph.store.sqlite.passages import SqlitePassages
from loregraph.store.sqlite.sql import KEY
from loregraph.store.sqlite.vectors import SqliteVectors

_OF_NODE = "CROSS JOIN nodes n ON n.key = node"
_SELECTS: dict[Table, str] = {
    "nodes": f"{', '.join(WRITTEN)} FROM nodes ORDER BY key",
    "labels": f"n.id, role, label FROM labels {_OF_NODE} ORDER BY node, role, label",
    "revisions": f"n.id, r.revision, state FROM revisions r {_OF_NODE} ORDER BY node, r.revision",
    "edges": f"{EDGE} FROM {edges.WITH_ENDS} ORDER BY from_node, relation, to_node, e.id",
    "passages": f"n.id, ordinal, line, text, length, p.digest, terms, heading FROM passages p {_OF_NODE} ORDER BY p.id",
    "vectors": f"n.id, ordinal, model, vector FROM vectors CROSS JOIN passages p ON p.id = passage {_OF_NODE} "
    "ORDER BY passage",
    "records": "* FROM records ORDER BY namespace, key",
    "changes": "* FROM changes ORDER BY sequence",
}
_INSERTS: dict[Table, str] = {
    "nodes": nodes.UPSERT,
    "labels": f"INSERT INTO labels VALUES ({KEY}, ?, ?)",
    "revisions": nodes.KEEP_REVISION,
    "edges": edges.UPSERT,
    "records": "INSERT INTO records VALUES (?, ?, ?, ?, ?)",
    "changes": "INSERT INTO changes VALUES (?, ?, ?, ?, ?)",
}


class SqliteArchive:
    def __init__(self, db: apsw.Connection) -> None:
        self._db = db

    def rows(self, table: Table) -> Iterator[Row]:
        yield from self._db.execute(f"SELECT {_SELECTS[table]}")

    def add(self, table: Table, rows: Sequence[Row]) -> None:
        if table == "passages":
            SqlitePassages(self._db).add([(self._db.execute(f"SELECT {KEY}", row[:1]).get, *row[1:]) for row in rows])
        elif table == "vectors":
            self._add_vectors(rows)
        else:
            self._db.executemany(_INSERTS[table], rows)

    def clear(self) -> None:
        self._db.execute(
            "DELETE FROM passages; INSERT INTO words (words) VALUES ('delete-all'); DELETE FROM nodes;"
            "DELETE FROM records; DELETE FROM changes; DELETE FROM counts WHERE name != 'sequence'"
        )

    def _add_vectors(self, rows: Sequence[Row]) -> None:
        import numpy as np

        passage = f"SELECT id FROM passages WHERE node = {KEY} AND ordinal = ?"
        for model, group in groupby(rows, key=lambda row: row[2]):
            found = {self._db.execute(passage, row[:2]).get: np.frombuffer(row[3], np.int8) for row in group}
            SqliteVectors(self._db, {}).put(model, list(found), np.array(list(found.values()), np.float32))
