"""The stored format. A released migration never changes: a new format is one more entry in `MIGRATIONS`."""

import apsw

from loregraph.model.errors import Unavailable, quoted

APPLICATION_ID = 0x4C4F5245  # "LORE"
RETIRED = 1_000_000
"""Added to the format of a file that has been copied to its new place, so that no release writes to it."""

# Times are microseconds since 1970. Rows join by `key`, which is small and grows in step with the file;
# `id` is the name that callers know. Long columns come last, so that filters do not read them.
_FORMAT_1 = """
CREATE TABLE nodes (
    key INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
    lifecycle TEXT NOT NULL, origin TEXT NOT NULL, date INTEGER NOT NULL, author TEXT, author_key TEXT,
    root TEXT, path TEXT, parent TEXT, position INTEGER, status TEXT, occurred_at INTEGER,
    created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL, updated_by TEXT, revision INTEGER NOT NULL,
    permanent INTEGER NOT NULL, digest TEXT NOT NULL, title TEXT NOT NULL, tags TEXT NOT NULL,
    aliases TEXT NOT NULL, props TEXT NOT NULL, body TEXT NOT NULL
) STRICT;
CREATE INDEX nodes_by_kind ON nodes (kind);
CREATE INDEX nodes_by_date ON nodes (date);
CREATE INDEX nodes_by_author ON nodes (author_key);
CREATE INDEX nodes_by_speaker ON nodes (author) WHERE parent IS NOT NULL;
CREATE INDEX nodes_by_place ON nodes (parent, position) WHERE parent IS NOT NULL;
CREATE INDEX nodes_by_source ON nodes (root, path) WHERE origin = 'extracted';
CREATE INDEX nodes_by_digest ON nodes (digest) WHERE origin = 'extracted';

CREATE TABLE revisions (
    node INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE, revision INTEGER NOT NULL, state TEXT NOT NULL,
    PRIMARY KEY (node, revision)
) STRICT;

CREATE TABLE labels (
    node INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE,
    role TEXT NOT NULL CHECK (role IN ('name', 'reference', 'tag')), label TEXT NOT NULL,
    PRIMARY KEY (node, role, label)
) STRICT, WITHOUT ROWID;
CREATE INDEX labels_by_label ON labels (role, label);

CREATE TABLE edges (
    from_node INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE, relation TEXT NOT NULL,
    to_node INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE, id TEXT NOT NULL, origin TEXT NOT NULL,
    author TEXT, root TEXT, path TEXT, confidence REAL NOT NULL, valid_from INTEGER, valid_to INTEGER,
    props TEXT NOT NULL,
    PRIMARY KEY (from_node, relation, to_node, id)
) STRICT, WITHOUT ROWID;
CREATE INDEX edges_by_target ON edges (to_node, relation);
CREATE INDEX stated_edges ON edges (relation) WHERE origin = 'stated';

-- `text` is NULL when it is the node's whole body. Ids are never reused: vectors are computed outside
-- any transaction, and must not land on another passage.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, node INTEGER NOT NULL REFERENCES nodes,
    ordinal INTEGER NOT NULL, line INTEGER NOT NULL, length INTEGER NOT NULL, digest TEXT NOT NULL,
    terms TEXT NOT NULL, heading TEXT NOT NULL, text TEXT
) STRICT;
CREATE INDEX passages_by_node ON passages (node, ordinal);

-- Terms arrive prepared, so the tokenizer splits at spaces and nowhere else.
CREATE VIRTUAL TABLE words USING fts5 (
    terms, content = passages, content_rowid = id,
    tokenize = "ascii tokenchars '!""#$%&''()*+,-./:;<=>?@[\\]^_`{|}~'"
);

-- `sequence` grows with each write of vectors, so that a cache of sketches can ask for what is new.
CREATE TABLE vectors (
    passage INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE, sequence INTEGER NOT NULL,
    model TEXT NOT NULL, sketch BLOB NOT NULL, vector BLOB NOT NULL
) STRICT;
CREATE INDEX vector_sketches ON vectors (model, sequence, sketch);

-- Counts that every search needs and that would cost a scan.
CREATE TABLE counts (name TEXT PRIMARY KEY, value INTEGER NOT NULL) STRICT, WITHOUT ROWID;
CREATE TRIGGER vector_added AFTER INSERT ON vectors BEGIN
    INSERT INTO counts VALUES ('vectors ' || new.model, 1) ON CONFLICT DO UPDATE SET value = value + 1;
END;
CREATE TRIGGER vector_removed AFTER DELETE ON vectors BEGIN
    UPDATE counts SET value = value - 1 WHERE name = 'vectors ' || old.model;
END;

CREATE TABLE records (
    namespace TEXT NOT NULL, key TEXT NOT NULL, version INTEGER NOT NULL, expires_at INTEGER,
    value TEXT NOT NULL,
    PRIMARY KEY (namespace, key)
) STRICT;
CREATE INDEX records_by_expiry ON records (expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE changes (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT, at INTEGER NOT NULL, operation TEXT NOT NULL, id TEXT NOT NULL,
    start TEXT
) STRICT;
"""

# A node, edge or record may have a row for each view: see sight.py. To change a key, SQLite must copy the table.
_FORMAT_2 = """
CREATE TABLE views (name TEXT PRIMARY KEY, bit INTEGER NOT NULL UNIQUE, value TEXT NOT NULL) STRICT;

CREATE TABLE new_nodes (
    key INTEGER PRIMARY KEY AUTOINCREMENT, hidden INTEGER NOT NULL, id TEXT NOT NULL, kind TEXT NOT NULL,
    lifecycle TEXT NOT NULL, origin TEXT NOT NULL, date INTEGER NOT NULL, author TEXT, author_key TEXT,
    root TEXT, path TEXT, parent TEXT, position INTEGER, status TEXT, occurred_at INTEGER,
    created_at INTEGER NOT NULL, updated_at INTEGER NOT NULL, updated_by TEXT, revision INTEGER NOT NULL,
    permanent INTEGER NOT NULL, digest TEXT NOT NULL, title TEXT NOT NULL, tags TEXT NOT NULL,
    aliases TEXT NOT NULL, props TEXT NOT NULL, body TEXT NOT NULL
) STRICT;
INSERT INTO new_nodes SELECT
    key, 0, id, kind, lifecycle, origin, date, author, author_key, root, path, parent, position, status, occurred_at,
    created_at, updated_at, updated_by, revision, permanent, digest, title, tags, aliases, props, body
FROM nodes;
DROP TABLE nodes;
ALTER TABLE new_nodes RENAME TO nodes;
CREATE UNIQUE INDEX nodes_by_id ON nodes (id, hidden);
CREATE INDEX nodes_by_kind ON nodes (kind);
CREATE INDEX nodes_by_date ON nodes (date);
CREATE INDEX nodes_by_author ON nodes (author_key);
CREATE INDEX nodes_by_speaker ON nodes (author) WHERE parent IS NOT NULL;
CREATE INDEX nodes_by_place ON nodes (parent, position) WHERE parent IS NOT NULL;
CREATE INDEX nodes_by_source ON nodes (root, path) WHERE origin = 'extracted';
CREATE INDEX nodes_by_digest ON nodes (digest) WHERE origin = 'extracted';

CREATE TABLE new_edges (
    from_node INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE, relation TEXT NOT NULL,
    to_node INTEGER NOT NULL REFERENCES nodes ON DELETE CASCADE, id TEXT NOT NULL, origin TEXT NOT NULL,
    author TEXT, root TEXT, path TEXT, confidence REAL NOT NULL, valid_from INTEGER, valid_to INTEGER,
    props TEXT NOT NULL, hidden INTEGER NOT NULL,
    PRIMARY KEY (from_node, relation, to_node, id, hidden)
) STRICT, WITHOUT ROWID;
INSERT INTO new_edges SELECT *, 0 FROM edges;
DROP TABLE edges;
ALTER TABLE new_edges RENAME TO edges;
CREATE INDEX edges_by_target ON edges (to_node, relation);
CREATE INDEX stated_edges ON edges (relation) WHERE origin = 'stated';

CREATE TABLE new_records (
    namespace TEXT NOT NULL, key TEXT NOT NULL, hidden INTEGER NOT NULL, version INTEGER NOT NULL,
    expires_at INTEGER, value TEXT NOT NULL,
    PRIMARY KEY (namespace, key, hidden)
) STRICT;
INSERT INTO new_records SELECT namespace, key, 0, version, expires_at, value FROM records;
DROP TABLE records;
ALTER TABLE new_records RENAME TO records;
CREATE INDEX records_by_expiry ON records (expires_at) WHERE expires_at IS NOT NULL;

ALTER TABLE changes ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0;

-- Every passage starts in the default lane. The engine's upgrade then moves each to its own.
ALTER TABLE passages ADD COLUMN lane TEXT NOT NULL DEFAULT 'notes';
UPDATE counts SET name = name || ' notes' WHERE name IN ('passages', 'length');
-- From here on, `words` is given each term with its lane: see postings.py.
CREATE VIRTUAL TABLE vocabulary USING fts5vocab (words, row);

-- A vector repeats its passage's lane, so that each lane is counted and searched on its own.
ALTER TABLE vectors ADD COLUMN lane TEXT NOT NULL DEFAULT 'notes';
UPDATE counts SET name = 'vectors notes ' || substr(name, 9) WHERE name GLOB 'vectors *';
DROP INDEX vector_sketches;
CREATE INDEX vector_sketches ON vectors (model, lane, sequence, sketch);
DROP TRIGGER vector_added;
CREATE TRIGGER vector_added AFTER INSERT ON vectors BEGIN
    INSERT INTO counts VALUES ('vectors ' || new.lane || ' ' || new.model, 1)
    ON CONFLICT DO UPDATE SET value = value + 1;
END;
DROP TRIGGER vector_removed;
CREATE TRIGGER vector_removed AFTER DELETE ON vectors BEGIN
    UPDATE counts SET value = value - 1 WHERE name = 'vectors ' || old.lane || ' ' || old.model;
END;
"""

MIGRATIONS = [_FORMAT_1, _FORMAT_2]


def stored_format(db: apsw.Connection) -> int:
    """The file's format, 0 for an empty file. Another program's database or a newer format is refused."""
    application, version, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_application_id, pragma_user_version"
    ).get
    if application != APPLICATION_ID and (application or version or tables):
        raise Unavailable(f"{quoted(db.filename)} is another program's database, not a graph")
    if version >= RETIRED:
        raise Unavailable(f"{quoted(db.filename)} is being moved into the git directory; try again")
    if version > len(MIGRATIONS):
        raise Unavailable(
            f"{quoted(db.filename)} has format {version}, written by a newer release; "
            f"this one reads up to format {len(MIGRATIONS)}, so upgrade loregraph"
        )
    return int(version)


def migrate(db: apsw.Connection) -> None:
    """Runs the missing migrations. The caller holds the write lock, so they commit together or not at all.

    Foreign keys must be off, or a table that is copied and dropped would take its dependants with it.
    """
    for script in MIGRATIONS[stored_format(db) :]:
        db.execute(script).fetchall()
    db.pragma("application_id", APPLICATION_ID)
    db.pragma("user_version", len(MIGRATIONS))
