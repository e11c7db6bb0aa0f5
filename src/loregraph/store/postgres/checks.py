"""Checks that a graph's rows agree with each other. The pages and indexes under them are the database's concern."""

from loregraph.store.postgres.session import Session
from loregraph.store.postgres.sql import BY_KEY
from loregraph.store.postings import KEYS

# The counts that are kept, and what they should be.
_TRUE = {
    "counts": (
        f"SELECT 'passages ' || lane, count(*) FROM passages WHERE {BY_KEY} GROUP BY lane "
        f"UNION ALL SELECT 'length ' || lane, sum(length) FROM passages WHERE {BY_KEY} GROUP BY lane "
        f"UNION ALL SELECT 'vectors ' || lane || ' ' || model, count(*) "
        f"FROM vectors WHERE {BY_KEY} GROUP BY model, lane"
    ),
    "terms": (
        f"SELECT term, count(*) FROM passages, LATERAL (SELECT DISTINCT unnest(string_to_array({KEYS}, ' '))) t (term) "
        f"WHERE {BY_KEY} AND term != '' GROUP BY term"
    ),
}
_REFERENCES = (
    *((table, "node", "nodes", "key") for table in ("labels", "revisions", "passages")),
    *(("edges", end, "nodes", "key") for end in ("from_node", "to_node")),
    ("vectors", "passage", "passages", "id"),
)


def damage(db: Session) -> list[str]:
    found = [
        f"a row of {table} has lost its node or passage"
        for table, column, other, key in _REFERENCES
        if db.rows(
            f"SELECT {column} FROM {table} WHERE {BY_KEY} EXCEPT SELECT {key} FROM {other} WHERE {BY_KEY} LIMIT 1"
        )
    ]
    for table, true in _TRUE.items():
        both = f"SELECT name, value FROM {table} t (graph, name, value) WHERE {BY_KEY} UNION ALL "
        both += f"SELECT name, -value FROM ({true}) t (name, value)"
        if db.rows(f"SELECT name FROM ({both}) t GROUP BY name HAVING sum(value) != 0 LIMIT 1"):
            found.append(f"the counts of {'terms' if table == 'terms' else 'passages and vectors'} are wrong")
    return list(dict.fromkeys(found))


def recount(db: Session) -> None:
    for table, true in _TRUE.items():
        db.rows(f"DELETE FROM {table} WHERE {BY_KEY}")
        db.rows(f"INSERT INTO {table} SELECT $graph, * FROM ({true}) t")
