"""The stored format. A released migration never changes: a new format is one more entry in `MIGRATIONS`."""

from typing import Any

import psycopg

from loregraph.model.errors import Unavailable
from loregraph.store.postgres.failures import cause_of, is_passing
from loregraph.store.postgres.pool import Connection

_LOCK = 0x4C4F5245  # "LORE"
_OLDEST_PGVECTOR = (0, 8)

# The columns mean what they do in SQLite. Every key starts with the graph, and no row refers to another graph's.
#
# Statistics mislead where graphs share tables: a new graph seems to have no rows, so that any index which starts with
# the graph seems as good as the right one. So each query is left one choice. An index that is not the primary key is
# partial, which rules it out unless its second column is asked about, and has the graph in another collation, by which
# a query rules out the primary key (see `sql.BY_INDEX`).
_FORMAT_1 = """
-- A writer locks its graph's row, and so writers commit in the order of their changes.
CREATE TABLE graphs (graph STRING PRIMARY KEY, version bigint NOT NULL) WITH (fillfactor = 20);

-- The recent commits, for a writer that has lost its connection to learn whether its own is among them.
CREATE TABLE commits (graph STRING, version bigint, token STRING NOT NULL, at timestamptz NOT NULL,
    PRIMARY KEY (graph, version));

CREATE TABLE nodes (
    graph STRING, key bigint GENERATED ALWAYS AS IDENTITY, id STRING, kind STRING NOT NULL,
    lifecycle STRING NOT NULL, origin STRING NOT NULL, date bigint NOT NULL, author STRING, author_key STRING,
    root STRING, path STRING, parent STRING, position bigint, status STRING, occurred_at bigint,
    created_at bigint NOT NULL, updated_at bigint NOT NULL, updated_by STRING, revision bigint NOT NULL,
    permanent smallint NOT NULL, digest STRING NOT NULL, title STRING NOT NULL, tags STRING NOT NULL,
    aliases STRING NOT NULL, props STRING NOT NULL, body STRING NOT NULL,
    PRIMARY KEY (graph, id)
);
CREATE UNIQUE INDEX nodes_by_key ON nodes (graph COLLATE "POSIX", key) WHERE key IS NOT NULL;
CREATE INDEX nodes_by_kind ON nodes (graph, kind, key) WHERE kind IS NOT NULL;
CREATE INDEX nodes_by_date ON nodes (graph COLLATE "POSIX", date, key) WHERE date IS NOT NULL;
CREATE INDEX nodes_by_author ON nodes (graph COLLATE "POSIX", author_key) WHERE author_key IS NOT NULL;
CREATE INDEX nodes_by_speaker ON nodes (graph COLLATE "POSIX", author) WHERE length(parent) > 0;
CREATE INDEX nodes_by_place ON nodes (graph COLLATE "POSIX", parent, position) WHERE parent IS NOT NULL;
CREATE INDEX nodes_by_source ON nodes (graph COLLATE "POSIX", left(path, 300))
    WHERE left(path, 300) IS NOT NULL AND origin = 'extracted';
CREATE INDEX nodes_by_digest ON nodes (graph COLLATE "POSIX", digest) WHERE digest IS NOT NULL AND origin = 'extracted';

CREATE TABLE revisions (graph STRING, node bigint, revision bigint, state STRING NOT NULL,
    PRIMARY KEY (graph, node, revision));

-- An index takes no long text, so `head` stands for a label or a record's key: see `sql.head`.
CREATE TABLE labels (graph STRING, node bigint, role STRING, head STRING, label STRING,
    PRIMARY KEY (graph, node, role, head));
CREATE INDEX labels_by_head ON labels (graph COLLATE "POSIX", role, head, node) WHERE head IS NOT NULL;

CREATE TABLE edges (
    graph STRING, from_node bigint, relation STRING, to_node bigint, id STRING, origin STRING NOT NULL,
    author STRING, root STRING, path STRING, confidence double precision NOT NULL, valid_from bigint, valid_to bigint,
    props STRING NOT NULL,
    PRIMARY KEY (graph, from_node, relation, to_node, id)
);
CREATE INDEX edges_by_target ON edges (graph COLLATE "POSIX", to_node, relation, from_node) WHERE to_node IS NOT NULL;

CREATE TABLE passages (
    graph STRING, id bigint GENERATED ALWAYS AS IDENTITY, node bigint NOT NULL, ordinal integer NOT NULL,
    line bigint NOT NULL, length integer NOT NULL, digest STRING NOT NULL, terms STRING NOT NULL,
    heading STRING NOT NULL, text STRING,
    PRIMARY KEY (graph, id)
);
CREATE INDEX passages_by_node ON passages (graph COLLATE "POSIX", node, ordinal) WHERE node IS NOT NULL;
CREATE INDEX passages_by_term ON passages
    USING gin (string_to_array(graph || ':' || replace(terms, ' ', ' ' || graph || ':'), ' '))
    WITH (gin_pending_list_limit = 256);

-- How many passages hold each term.
CREATE TABLE terms (graph STRING, term STRING, passages bigint NOT NULL, PRIMARY KEY (graph, term))
    WITH (fillfactor = 70);

-- A graph's vectors of one model get an HNSW index of their own once they are many.
CREATE TABLE vectors (graph STRING, passage bigint, model STRING NOT NULL, vector halfvec NOT NULL,
    PRIMARY KEY (graph, passage));

CREATE TABLE counts (graph STRING, name STRING, value bigint NOT NULL, PRIMARY KEY (graph, name))
    WITH (fillfactor = 20);

CREATE TABLE records (
    graph STRING, namespace STRING, head STRING, key STRING NOT NULL, version bigint NOT NULL, expires_at bigint,
    value STRING NOT NULL,
    PRIMARY KEY (graph, namespace, head)
);
CREATE INDEX records_by_expiry ON records (graph COLLATE "POSIX", expires_at) WHERE expires_at IS NOT NULL;

CREATE TABLE changes (graph STRING, sequence bigint, at bigint NOT NULL, operation STRING NOT NULL, id STRING NOT NULL,
    start STRING, PRIMARY KEY (graph, sequence));
"""

_FORMAT_2 = """
-- Every passage starts in the default lane. The engine's upgrade then moves each to its own.
ALTER TABLE passages ADD COLUMN lane STRING NOT NULL DEFAULT 'notes';
UPDATE counts SET name = name || ' notes' WHERE name IN ('passages', 'length');

-- From here on, this index and `terms` have each term with its lane: see postings.py.
DROP INDEX passages_by_term;
CREATE INDEX passages_by_term ON passages USING gin (string_to_array(graph || ':' || replace(
    CASE WHEN lane = 'notes' THEN terms ELSE replace(terms, ' ', '!' || lane || ' ') || '!' || lane END,
    ' ', ' ' || graph || ':'
), ' ')) WITH (gin_pending_list_limit = 256);

-- A vector repeats its passage's lane, and each lane gets its own HNSW index in place of the model's.
ALTER TABLE vectors ADD COLUMN lane STRING NOT NULL DEFAULT 'notes';
UPDATE counts SET name = 'vectors notes ' || substring(name FROM 9) WHERE name ^@ 'vectors ';
DO $$ DECLARE old regclass; BEGIN
    FOR old IN SELECT indexrelid FROM pg_index WHERE indrelid = 'vectors'::regclass AND indpred IS NOT NULL LOOP
        EXECUTE 'DROP INDEX ' || old;
    END LOOP;
END $$;
CREATE INDEX vectors_by_lane ON vectors (graph COLLATE "POSIX", model, lane) WHERE passage > 0;
"""

AS_FORMAT_2 = """WITH passages AS NOT MATERIALIZED (SELECT *, 'notes' COLLATE "C" AS lane FROM passages),
vectors AS NOT MATERIALIZED (SELECT *, 'notes' COLLATE "C" AS lane FROM vectors),
counts (graph, name, value) AS NOT MATERIALIZED (
    SELECT graph, CASE WHEN name IN ('passages', 'length') THEN name || ' notes'
    ELSE regexp_replace(name, '^vectors ', 'vectors notes ') END, value FROM counts
) """
"""Put before a query, it shows the tables of format 1 as the migration would leave them."""

MIGRATIONS = [script.replace(" STRING", ' text COLLATE "C"') for script in (_FORMAT_1, _FORMAT_2)]


def stored_format(db: Connection, name: str) -> int:
    """0 for a database without our tables. A newer format is refused."""
    # Not to_regclass, whose cache would miss what another process has made while this one waited for the lock.
    if not _value(db, "SELECT true FROM pg_tables WHERE schemaname = 'loregraph' AND tablename = 'format'"):
        return 0
    return checked(_value(db, "SELECT version FROM loregraph.format"), name)


def checked(version: int, name: str) -> int:
    if version > len(MIGRATIONS):
        raise Unavailable(
            f"the graph {name} has format {version}, written by a newer release; "
            f"this one reads up to format {len(MIGRATIONS)}, so upgrade loregraph"
        )
    return version


def search_path(db: Connection) -> str:
    """Ours, and the schema that the extension is in."""
    theirs = _value(db, "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'")
    return f"loregraph, {theirs}"


def migrate(db: Connection, name: str) -> None:
    """Runs the missing migrations, which commit together or not at all. Of several processes, one does."""
    with db.transaction():
        db.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        db.execute("SELECT pg_advisory_xact_lock(%s)", [_LOCK])
        if (version := stored_format(db, name)) == len(MIGRATIONS):
            return
        if (encoding := _value(db, "SHOW server_encoding")) != "UTF8":
            raise Unavailable(f"the database of the graph {name} has the encoding {encoding}; it needs UTF8")
        _add_extension(db, name)
        if not _value(db, "SELECT true FROM pg_namespace WHERE nspname = 'loregraph'"):
            db.execute("CREATE SCHEMA loregraph")  # IF NOT EXISTS would need the right to, even when it is there
        db.execute(f"SET LOCAL search_path = {search_path(db)}")
        db.execute("LOCK graphs" if version else "CREATE TABLE format (version integer PRIMARY KEY)")
        for script in MIGRATIONS[version:]:
            db.execute(script)
        db.execute(f"DELETE FROM format; INSERT INTO format VALUES ({len(MIGRATIONS)})")


def _add_extension(db: Connection, name: str) -> None:
    try:
        db.execute("CREATE EXTENSION IF NOT EXISTS vector")
    except psycopg.Error as error:
        if is_passing(error):
            raise
        raise Unavailable(
            f"the graph {name} needs the extension pgvector ({cause_of(error)}); "
            'install it on the server, and have a superuser run "CREATE EXTENSION vector" in this database'
        ) from None
    version = _value(db, "SELECT extversion FROM pg_extension WHERE extname = 'vector'")
    if tuple(map(int, version.split(".")[:2])) < _OLDEST_PGVECTOR:
        raise Unavailable(f"the graph {name} needs pgvector 0.8 or later, and its database has {version}")


def _value(db: Connection, query: str) -> Any:
    return next((row[0] for row in db.execute(query, prepare=False)), None)
