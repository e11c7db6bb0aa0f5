"""Passages and their full-text index."""

import math
from collections.abc import Collection, Generator, Mapping, Sequence
from contextlib import closing
from itertools import groupby

import apsw

from loregraph.model.filters import Filter
from loregraph.store import postings, rows
from loregraph.store.postings import KEYS, MOST_RANKED
from loregraph.store.rows import CANDIDATE, Row, listed
from loregraph.store.sqlite import sql
from loregraph.store.sqlite.sight import MAIN_SIGHT, Sight
from loregraph.store.sqlite.sql import LISTED
from loregraph.store.sqlite.vectors import SqliteVectors
from loregraph.store.values import Candidate, Entry

INDEX = f"INSERT INTO words (rowid, terms) SELECT id, {KEYS} FROM passages"
"""Fills the index. Its own command "rebuild" would not do, as that reads the terms without their lanes."""
_UNINDEX = f"INSERT INTO words (words, rowid, terms) SELECT 'delete', id, {KEYS} FROM passages"
_MATCHES = "SELECT rowid AS id FROM words WHERE words MATCH ?"
_SUMS = (
    "SELECT words.rowid AS id, sum(rank * j.value) AS score FROM json_each(?) j CROSS JOIN words ON words MATCH j.key "
    "GROUP BY 1 ORDER BY 2, 1 LIMIT -1"
)
_MOST_POSTINGS = 20_000  # about 30 ms; for an issue on Django, the first 100 then hold nearly all of the true best 20
_COMMON, _DRIFT = 2000, 0.01
_OPENING = "CROSS JOIN passages p ON p.node = n.key AND p.ordinal = 0"

Counts = dict[str, tuple[int, tuple[int, ...]]]
"""For each common key, how many passages held it, and how far the graph had come then."""

_Rows = Generator[Row, None, None]


class SqlitePassages:
    def __init__(self, db: apsw.Connection, counts: Counts | None = None, sight: Sight = MAIN_SIGHT) -> None:
        self._db = db
        self._sight = sight
        self._counts = {} if counts is None else counts

    def lanes(self) -> dict[str, tuple[int, int]]:
        return rows.to_lanes(dict(self._db.execute("SELECT name, value FROM counts")))

    def count(self) -> int:
        return sum(passages for passages, _ in self.lanes().values())

    def frequencies(self, terms: Sequence[str], lanes: Collection[str]) -> dict[str, dict[str, int]]:
        """To count a common term takes long, so its count is kept until the graph has changed by a hundredth of it."""
        lasts = "SELECT coalesce(max(id), 0), (SELECT coalesce(max(sequence), 0) FROM changes) FROM passages"
        now = (*self._db.execute(lasts).get, self.count())
        found: dict[str, int] = {}
        ranges = []
        for term in terms:
            keys = sorted(_token(term, lane) for lane in lanes)
            for key in self._counts.keys() & keys:
                count, then = self._counts[key]
                if sum(abs(a - b) for a, b in zip(now, then, strict=True)) < _DRIFT * count:
                    found[key] = count
            runs = (list(run) for known, run in groupby(keys, found.__contains__) if not known)
            ranges += [(run[0], run[-1]) for run in runs]
        query = "SELECT term, doc FROM json_each(?) CROSS JOIN vocabulary ON term BETWEEN value ->> 0 AND value ->> 1"
        for key, count in self._db.execute(query, (listed(ranges),)):
            found[key] = count
            if count > _COMMON:
                self._counts[key] = count, now
        return {lane: {term: found.get(_token(term, lane), 0) for term in terms} for lane in lanes}

    def matching(
        self,
        terms: Sequence[str],
        where: Filter,
        limit: int,
        lane: str,
        *,
        every: bool = False,
        newest: bool = False,
        at_most: int | None = None,
    ) -> list[int]:
        if not terms:
            return []
        query = (" AND " if every else " OR ").join(_literal(term, lane) for term in terms)
        if newest:
            ranked = self._passing(f"({_MATCHES})", (query,), where, "n.date DESC, p.id DESC")
        elif every or len(terms) == 1:
            ranked = self._latest_first(query, where, at_most)
        else:
            ranked = self._rarest_first(terms, where, lane)
        with closing(ranked):
            return postings.best_of_nodes(ranked, limit)

    def _rarest_first(self, terms: Sequence[str], where: Filter, lane: str) -> _Rows:
        """Adds up each term's own score. One query of many terms would visit every term for each match."""
        lanes = self.lanes()
        if lane not in lanes:
            return
        passages = self.count()
        for group in postings.rarest_first(self.frequencies(terms, [lane])[lane], _MOST_POSTINGS):
            weights = {  # the index weighs a term by its rarity in all lanes together
                _literal(term, lane): postings.idf(lanes[lane][0], count) / _index_idf(passages, count)
                for term, count in group.items()
            }
            if len(group) == 1:
                yield from self._latest_first(next(iter(weights)), where, sum(group.values()))
            else:
                yield from self._passing(f"({_SUMS})", (rows.as_json(weights),), where, "score, m.id")

    def _latest_first(self, query: str, where: Filter, at_most: int | None) -> _Rows:
        start = 0
        if at_most is None or at_most > MOST_RANKED:
            start = self._db.execute(f"{_MATCHES} ORDER BY rowid DESC LIMIT 1 OFFSET ?", (query, MOST_RANKED)).get or 0
        scored = "(SELECT rowid AS id, rank AS score FROM words WHERE words MATCH ? AND rowid {} ?)"
        yield from self._passing(scored.format(">"), (query, start), where, "score")
        if start:
            yield from self._passing(scored.format("<="), (query, start), where, "score")

    def _passing(self, matches: str, parameters: Row, where: Filter, order: str) -> _Rows:
        """Ordered by score, the matches are sorted first, and the joins run only as far as the caller reads."""
        condition, values = sql.condition(self._sight, where, leading=False)
        cursor = self._db.execute(
            f"SELECT p.id, n.key FROM {matches} m CROSS JOIN passages p ON p.id = m.id "
            f"CROSS JOIN nodes n ON n.key = p.node WHERE {condition} ORDER BY {order}",
            (*parameters, *values),
        )
        with closing(cursor):
            yield from cursor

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
        self._db.execute(f"{INDEX} WHERE id > ?", (last,))
        self._tally([(row[8], row[4]) for row in passages], 1)

    def move(self, nodes: Collection[int], lane: str) -> None:
        query = f"SELECT lane, length, id FROM passages WHERE node IN {LISTED} AND lane != ?"
        moved: list[Row] = self._db.execute(query, (listed(nodes), lane)).fetchall()
        ids = listed(id for _, _, id in moved)
        self._db.execute(f"{_UNINDEX} WHERE id IN {LISTED}", (ids,))
        self._db.execute(f"UPDATE passages SET lane = ? WHERE id IN {LISTED}", (lane, ids))
        self._db.execute(f"{INDEX} WHERE id IN {LISTED}", (ids,))
        SqliteVectors(self._db, {}).move([row[2] for row in moved], lane)
        self._tally(moved, -1)
        self._tally([(lane, length) for _, length, _ in moved], 1)

    def _remove(self, ids: Sequence[int]) -> None:
        doomed, values = f"WHERE id IN {LISTED}", (listed(ids),)
        self._db.execute(f"{_UNINDEX} {doomed}", values)
        self._tally(self._db.execute(f"DELETE FROM passages {doomed} RETURNING lane, length", values).fetchall(), -1)

    def _tally(self, passages: Sequence[Row], sign: int) -> None:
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


def _index_idf(passages: int, holding: int) -> float:
    """As https://sqlite.org/fts5.html#the_bm25_function has it."""
    return max(1e-6, math.log((max(0, passages - holding) + 0.5) / (holding + 0.5)))


def _token(term: str, lane: str) -> str:
    """The tokenizer lowers ASCII letters only."""
    return postings.key(term, lane).encode().lower().decode()


def _literal(term: str, lane: str) -> str:
    return '"' + postings.key(term, lane).replace('"', '""') + '"'
