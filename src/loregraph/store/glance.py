"""Quick looks into a graph's file, for a hook that cannot afford to open the graph only to learn that it has no news.

They read the rows of every view, and so find more than any one worktree sees, but never less.
"""

import json
import os
from collections.abc import Collection
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import apsw

from loregraph.store.address import Place

_WAIT_MILLISECONDS = 500  # a reader waits only while another process opens or closes the file
_ON_A_FILE = """
WITH RECURSIVE roots (name) AS (
    SELECT '' UNION ALL
    SELECT (SELECT min(root) FROM nodes WHERE origin = 'extracted' AND root > name) FROM roots WHERE name NOT NULL
), found (key, tie) AS (
    SELECT n.key, 'anchored' FROM roots CROSS JOIN nodes part CROSS JOIN edges e CROSS JOIN nodes n
    WHERE part.origin = 'extracted' AND part.root = name AND part.path IN (SELECT value FROM json_each(:paths))
        AND e.to_node = part.key AND e.relation = 'about' AND e.valid_to IS NULL
        AND n.key = e.from_node AND +n.kind IN (SELECT value FROM json_each(:kinds))
    UNION SELECT key, 'naming' FROM nodes
    WHERE kind IN (SELECT value FROM json_each(:kinds)) AND origin = 'stated' AND lifecycle = 'active'
        AND (instr(title, :name) OR instr(body, :name))
    UNION SELECT node, 'listing' FROM labels WHERE role = 'name' AND label IN (
        SELECT :listing || iif(name = '', '', name || ':') || value FROM roots, json_each(:paths)
    )
    UNION SELECT e.from_node, 'succeeding' FROM found CROSS JOIN edges e
    WHERE e.to_node = found.key AND e.relation = 'supersedes' AND e.valid_to IS NULL
)
SELECT id, concat_ws(' ', tie, revision, lifecycle, status) FROM found CROSS JOIN nodes USING (key) ORDER BY 1, 2
"""
_RECORD = "SELECT value FROM records WHERE namespace = ? AND key = ?"


def at_file(
    place: Place, file: str, kinds: Collection[str], listing: str, record: tuple[str, str]
) -> tuple[list[tuple[str, str]], Any] | None:
    """Returns what may be known of a file and the value of one record, or None if only the open graph can tell.

    What may be known is each node of these kinds that is anchored to a path with which `file` ends, or holds its name;
    each node that has the key `listing` with such a path after it; and each successor of one. Each comes as its id and
    a text that changes whenever the node does.
    """
    if not isinstance(place, Path):
        return None
    parts = file.split(os.sep)
    paths = ["/".join(parts[start:]) for start in range(1, len(parts))]
    values = {"paths": json.dumps(paths), "kinds": json.dumps(list(kinds)), "listing": listing, "name": parts[-1]}
    with suppress(apsw.Error, ValueError), closing(_connect(place)) as db:  # to open it will say what is wrong
        found: list[Any] = db.execute(_ON_A_FILE, values).fetchall()
        stored = db.execute(_RECORD, record).fetchone() if found else None
        return found, stored and json.loads(str(stored[0]))
    return None


def value_of(place: Place, record: tuple[str, str], default: Any) -> Any:
    """Returns the value of one record or the default, or None if only the open graph can tell."""
    if isinstance(place, Path):
        with suppress(apsw.Error, ValueError), closing(_connect(place)) as db:
            stored = db.execute(_RECORD, record).fetchone()
            return json.loads(str(stored[0])) if stored else default
    return None


def _connect(file: Path) -> apsw.Connection:
    db = apsw.Connection(str(file), flags=apsw.SQLITE_OPEN_READONLY)
    db.set_busy_timeout(_WAIT_MILLISECONDS)
    db.config(apsw.SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0)  # the file may have come with a cloned repository
    return db
