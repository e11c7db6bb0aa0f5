"""Gives some views their own copy of a node that they have shared with others, before they change it."""

from collections.abc import Collection

import apsw

from loregraph.store.rows import PASSAGE, WRITTEN, listed
from loregraph.store.sqlite.passages import SqlitePassages
from loregraph.store.sqlite.sight import MAIN_BIT, Sight
from loregraph.store.sqlite.sql import LISTED
from loregraph.store.sqlite.vectors import SqliteVectors

_PAIRS = "(SELECT value ->> 0 AS old, value ->> 1 AS new FROM json_each(?)) CROSS JOIN"
_EDGE_REST = "id, origin, author, root, path, confidence, valid_from, valid_to, props"


def split(db: apsw.Connection, sight: Sight, ids: Collection[str]) -> None:
    """The main view keeps the original, and with it the node's place in the order of creation."""
    if not sight.outside:
        return
    shared = f"id IN {LISTED} AND {sight.sees('nodes')} AND hidden & {sight.outside} != {sight.outside}"
    keys = [key for (key,) in db.execute(f"SELECT key FROM nodes WHERE {shared} ORDER BY key", (listed(ids),))]
    if not keys:
        return
    staying, leaving = (sight.inside, sight.outside) if sight.inside & MAIN_BIT else (sight.outside, sight.inside)
    columns = ", ".join(WRITTEN)
    copy = f"INSERT INTO nodes (hidden, {columns}) SELECT hidden | {staying}, {columns} FROM nodes WHERE key = ?"
    copies = {key: db.execute(f"{copy} RETURNING key", (key,)).get for key in keys}
    db.execute(f"UPDATE nodes SET hidden = hidden | {leaving} WHERE key IN {LISTED}", (listed(keys),))
    pairs = (listed(copies.items()),)
    db.execute(f"INSERT INTO labels SELECT new, role, label FROM {_PAIRS} labels ON node = old", pairs)
    db.execute(f"INSERT INTO revisions SELECT new, revision, state FROM {_PAIRS} revisions ON node = old", pairs)
    _copy_passages(db, pairs)
    for end, ends in (("from_node", "new, relation, to_node"), ("to_node", "from_node, relation, new")):
        db.execute(
            f"INSERT INTO edges SELECT {ends}, {_EDGE_REST}, hidden | {staying} FROM {_PAIRS} edges ON {end} = old "
            f"WHERE hidden & {leaving} != {leaving}",
            pairs,
        )
        for statement in Sight(inside=leaving, outside=staying).withdrawal("edges", f"{end} IN {LISTED}"):
            db.execute(statement, (listed(keys),))


def _copy_passages(db: apsw.Connection, pairs: tuple[str]) -> None:
    SqlitePassages(db).add(
        db.execute(f"SELECT new, {PASSAGE} FROM {_PAIRS} passages p ON node = old", pairs).fetchall()
    )
    twins = (
        f"SELECT original.id, copy.id FROM {_PAIRS} passages original ON original.node = old "
        "CROSS JOIN passages copy ON copy.node = new AND copy.ordinal = original.ordinal"
    )
    SqliteVectors(db, {}).copy(db.execute(twins, pairs).fetchall())
