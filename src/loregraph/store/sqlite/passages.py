"""Passages and their full-text index."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import closing

import apsw

from loregraph.model.filters import Filter
from loregraph.store import rows
from loregraph.store.rows import CANDIDATE, Row, listed
from loregraph.store.sqlite import sql
from loregraph.store.sqlite.sight import MAIN_SIGHT, Sight
from loregraph.store.sqlite.sql import LISTED
from loregraph.store.values import Candidate, Entry

_MOST_RANKED = 5000
_COMMON, _DRIFT = 2000, 0.01
_OPENING = "CROSS JOIN passages p ON p.node = n.key AND p.ordinal = 0"

Counts = dict[str, tuple[int, tuple[int, ...]]]
"""For each common term, how many passages held it, and how far the graph had come then."""


class SqlitePassages:
    def __init__(self, db: apsw.Connection, counts: Counts | None = None, sight: Sight = MAIN_SIGHT) -> None:
        self._db = db
        self._sight = sight
        self._counts = {} if counts is None else counts

    def lanes(self) -> dict[str, tuple[int, int]]:
        return rows.to_lanes(dict(self._db.execute("SELECT name, value FROM counts")))

    def totals(self) -> tuple[int, int]:
        return rows.totals_of(self.lanes())

    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        """To count a common term takes long, so its count is kept until the graph has changed by a hundredth of it."""
        lasts = "SELECT coalesce(max(id), 0), (SELECT coalesce(max(sequence), 0) FROM changes) FROM passages"
        now = (*self._db.execute(lasts).get, self.totals()[0])
        found = {}
        for term in terms:
            count, then = self._counts.get(term, (0, now))
            if sum(abs(a - b) for a, b in zip(now, then, strict=True)) >= _DRIFT * count:
                count = self._db.execute("SELECT count(*) FROM words WHERE words MATCH ?", (_literal(term),)).get
                if count > _COMMON:
                    self._counts[term] = count, now
            found[term] = count
        return found

    def matching(
        self,
        terms: Sequence[str],
        where: Filter,
        limit: int,
        *,
        every: bool = False,
        newest: bool = False,
        at_most: int | None = None,
    ) -> list[int]:
        query = (" AND " if every else " OR ").join(map(_literal, terms))
        if newest:
            return self._matching(query, where, limit, "n.date DESC, p.id DESC", 0)[0]
        # To rank tens of thousands of matches takes longer than it is worth: the latest have as good ones.
        latest = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT 1 OFFSET ?"
        few = at_most is not None and at_most <= _MOST_RANKED
        start = 0 if few else self._db.execute(latest, (query, _MOST_RANKED)).get or 0
        found, full = self._matching(query, where, limit, "rank", start)
        return found if full or not start else self._matching(query, where, limit, "rank", 0)[0]

    def _matching(self, query: str, where: Filter, limit: int, order: str, after: int) -> tuple[list[int], bool]:
        condition, values = sql.condition(self._sight, where, leading=False)
        # Ordered by rank, the index sorts first, and the joins run only until the limit is reached.
        cursor = self._db.execute(
            "SELECT p.id, n.key FROM words CROSS JOIN passages p ON p.id = words.rowid "
            f"CROSS JOIN nodes n ON n.key = p.node WHERE words MATCH ? AND words.rowid > ? AND {condition} "
            f"ORDER BY {order}",
            (query, after, *values),
        )
        with closing(cursor):
            return rows.best_of_nodes(cursor, limit)

    def newest(self, where: Filter, limit: int) -> list[int]:
        condition, values = sql.condition(self._sight, where)
        joined = f"nodes n INDEXED BY nodes_by_date {_OPENING}"
        query = f"SELECT p.id FROM {joined} WHERE {condition} ORDER BY n.date DESC, n.key DESC LIMIT ?"
        return [id for (id,) in self._db.execute(query, (*values, limit))]

    def get(self, ids: Collection[int]) -> list[Candidate]:
        return self._candidates(f"passages p CROSS JOIN nodes n ON n.key = p.node WHERE p.id IN {LISTED}", ids)

    def opening(self, node_ids: Collection[str], where: Filter) -> list[Candidate]:
        joined = f"json_each(?) j CROSS JOIN nodes n ON n.id = j.value {_OPENING} WHERE TRUE"
        return self._candidates(joined, node_ids, where)

    def at(self, places: Collection[tuple[str, int]], where: Filter) -> list[Candidate]:
        joined = (
            "json_each(?) j CROSS JOIN nodes n INDEXED BY nodes_by_place "
            f"ON n.parent = j.value ->> 0 AND n.position = j.value ->> 1 {_OPENING} WHERE TRUE"
        )
        return self._candidates(joined, places, where)

    def replace(self, old_nodes: Sequence[int], entries: Mapping[int, Entry]) -> None:
        """Gives the nodes under these keys their entry's passages, or none when they have no entry."""
        query = f"SELECT node, lane, digest, id FROM passages WHERE node IN {LISTED}"
        stored = self._db.execute(query, (listed(old_nodes),))
        removed, kept, added = rows.passage_changes(stored, entries)
        self._remove(removed)
        self._db.executemany("UPDATE passages SET ordinal = ?, line = ?, text = ? WHERE id = ?", kept)
        self.add(added)

    def add(self, passages: Sequence[Row]) -> None:
        last = self._db.execute("SELECT coalesce(max(id), 0) FROM passages").get
        columns = "node, ordinal, line, text, length, digest, terms, heading, lane"
        self._db.executemany(f"INSERT INTO passages ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", passages)
        self._db.execute("INSERT INTO words (rowid, terms) SELECT id, terms FROM passages WHERE id > ?", (last,))
        self._count([(row[8], row[4]) for row in passages], 1)

    def _remove(self, ids: Sequence[int]) -> None:
        doomed, values = f"FROM passages WHERE id IN {LISTED}", (listed(ids),)
        self._db.execute(f"INSERT INTO words (words, rowid, terms) SELECT 'delete', id, terms {doomed}", values)
        self._count(self._db.execute(f"DELETE {doomed} RETURNING lane, length", values).fetchall(), -1)

    def _count(self, passages: Sequence[Row], sign: int) -> None:
        self._db.executemany(
            "INSERT INTO counts VALUES (?, ?) ON CONFLICT DO UPDATE SET value = value + excluded.value",
            rows.lane_counts(passages, sign).items(),
        )

    def _candidates(self, joined: str, keys: Collection[object], where: Filter | None = None) -> list[Candidate]:
        if not keys:
            return []
        condition, values = sql.condition(self._sight, where, leading=False) if where else ("TRUE", [])
        found = self._db.execute(f"SELECT {CANDIDATE} FROM {joined} AND {condition}", (listed(keys), *values))
        return list(map(Candidate._make, found))


def _literal(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'
