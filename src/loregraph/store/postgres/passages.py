"""Passages and their full-text index."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from loregraph.model.filters import Filter
from loregraph.store import postings, rows
from loregraph.store.postgres import sql
from loregraph.store.postgres.session import Session
from loregraph.store.postgres.sql import BY_INDEX, BY_KEY, NAMED, among, each, given, node_at, node_called, only
from loregraph.store.postgres.vectors import PostgresVectors
from loregraph.store.postings import MOST_RANKED
from loregraph.store.rows import CANDIDATE, Row, listed
from loregraph.store.values import Candidate, Entry

_INDEXED = f"string_to_array(graph || ':' || replace({postings.KEYS}, ' ', ' ' || graph || ':'), ' ')"
_PASSAGES = each("passages", "p", f"{BY_INDEX} AND node = n.key")
_OPENING = each("passages", "p", f"{BY_INDEX} AND node = n.key AND ordinal = 0")
_FREQUENCIES = f"SELECT term, passages FROM terms WHERE {BY_KEY} AND term = {among('keys')}"
_MOST_POSTINGS = 10_000
_K1, _B = 1.2, 0.75  # BM25's, as SQLite has them
_FEW_TERMS = 4


class PostgresPassages:
    def __init__(self, db: Session) -> None:
        self._db = db

    def lanes(self) -> dict[str, tuple[int, int]]:
        return rows.to_lanes(dict(self._db.rows(f"SELECT name, value FROM counts WHERE {BY_KEY}")))

    def count(self) -> int:
        return sum(passages for passages, _ in self.lanes().values())

    def frequencies(self, terms: Sequence[str], lanes: Collection[str]) -> dict[str, dict[str, int]]:
        keys = listed(postings.key(term, lane) for lane in lanes for term in terms)
        found = dict[str, int](self._db.rows(_FREQUENCIES, keys=keys))
        return {lane: {term: found.get(postings.key(term, lane), 0) for term in terms} for lane in lanes}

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
        if newest:
            matches, values = self._matches(terms, lane, every)
            ranked = self._passing(f"{matches} OFFSET 0", values, where, "n.date DESC, p.id DESC", limit)
        else:
            ranked = self._by_bm25(terms, where, limit, lane, every)
        return postings.best_of_nodes(ranked, limit)

    def _matches(self, terms: Iterable[str], lane: str, every: bool) -> tuple[str, dict[str, Any]]:
        query = (
            f"SELECT id, node, length, terms FROM passages WHERE {BY_INDEX} AND {_INDEXED} {'@>' if every else '&&'} "
            "ARRAY(SELECT jsonb_array_elements_text(%(keys)s::jsonb))"
        )
        return query, {"keys": listed(f"{self._db.graph}:{postings.key(term, lane)}" for term in terms)}

    def _by_bm25(self, terms: Sequence[str], where: Filter, limit: int, lane: str, every: bool) -> Iterator[Row]:
        frequencies = self.frequencies(terms, [lane])[lane]
        if not (all if every else any)(frequencies.values()):
            return
        passages, length = self.lanes().get(lane, (0, 0))
        for group in [frequencies] if every else postings.rarest_first(frequencies, _MOST_POSTINGS):
            matches, values = self._matches(group, lane, every)
            weights = {term: postings.idf(passages, count) for term, count in group.items()}
            score, parameters = _bm25(weights, max(1, length) / max(1, passages))
            is_common = min(group.values()) > MOST_RANKED and (every or len(group) == 1)
            for some in (f"{matches} ORDER BY id DESC LIMIT {MOST_RANKED}", matches) if is_common else (matches,):
                split = f"SELECT id, node, length, string_to_array(terms, ' ') AS words FROM ({some}) m OFFSET 0"
                scored = f"SELECT id, node, {score} AS score FROM ({split}) s ORDER BY 3 DESC, 1 OFFSET 0"
                yield from self._passing(scored, values | parameters, where, "p.score DESC, p.id", limit)

    def _passing(self, matches: str, values: dict[str, Any], where: Filter, order: str, limit: int) -> Iterator[Row]:
        """A page of passages nearly always has enough nodes. If the caller reads on, it fetches them all."""
        condition, filtering = sql.condition(where)
        query = f"SELECT p.id, p.node FROM ({matches}) p {node_at('p.node')} WHERE {condition} ORDER BY {order}"
        page = self._db.rows(f"{query} LIMIT %(limit)s", **values, **filtering, limit=3 * limit)
        yield from page
        if len(page) == 3 * limit:
            yield from self._db.rows(query, **values, **filtering)

    def newest(self, where: Filter, limit: int) -> list[int]:
        condition, values = sql.condition(where)
        values = {"after": -(2**63), "before": 2**63 - 1} | values
        dated = f"{BY_INDEX} AND date > %(after)s AND date < %(before)s AND {condition}"
        opening = f"SELECT id FROM passages WHERE {BY_INDEX} AND node = n.key AND ordinal = 0"
        latest = f"nodes n, LATERAL ({opening} OFFSET 0) p WHERE {dated} ORDER BY date DESC, key DESC"
        query = f"SELECT p.id FROM {latest} LIMIT %(limit)s"
        return [id for (id,) in self._db.rows(query, **values, limit=limit)]

    def get(self, ids: Collection[int]) -> list[Candidate]:
        passages = only("passages", "p", f"{BY_KEY} AND id = {among('wanted', 'bigint')}")
        return self._candidates(f"{passages} {node_at('p.node')}", ids, Filter(lifecycles=None))

    def opening(self, node_ids: Collection[str], where: Filter) -> list[Candidate]:
        wanted = "jsonb_array_elements_text(%(wanted)s::jsonb) g (id)"
        return self._candidates(f"{wanted} {node_called('g.id')} {_OPENING}", node_ids, where)

    def at(self, places: Collection[tuple[str, int]], where: Filter) -> list[Candidate]:
        nodes = each("nodes", "n", f"{BY_INDEX} AND parent = g ->> 0 AND position = (g ->> 1)::bigint")
        return self._candidates(f"jsonb_array_elements(%(wanted)s::jsonb) g {nodes} {_OPENING}", places, where)

    def replace(self, old_nodes: Sequence[str], entries: Mapping[str, Entry]) -> None:
        """Gives these nodes their entry's passages, or none when they have no entry."""
        query = f"SELECT n.id, p.lane, p.digest, p.id FROM {NAMED} {_PASSAGES}"
        stored = self._db.rows(query, ids=listed(old_nodes)) if old_nodes else []
        removed, kept, added = rows.passage_changes(stored, entries)
        self._remove(removed)
        if kept:
            self._db.rows(
                "UPDATE passages p SET (ordinal, line, text) = (SELECT (r ->> 0)::int, (r ->> 1)::bigint, r ->> 2 "
                "FROM (SELECT %(places)s::jsonb -> p.id::text) g (r)) "
                f"WHERE {BY_KEY} AND id = {among('ids', 'bigint')}",
                places=rows.as_json({row[3]: row[:3] for row in kept}),
                ids=listed(row[3] for row in kept),
            )
        self.add(added)

    def add(self, passages: Sequence[Row]) -> None:
        columns = given("id", "ordinal int", "line bigint", "text", "length int", "digest", "terms", "heading", "lane")
        self._db.write(
            "INSERT INTO passages (graph, node, ordinal, line, text, length, digest, terms, heading, lane) "
            f"SELECT $graph, n.key, ordinal, line, text, length, g.digest, terms, heading, lane "
            f"FROM {columns} {node_called('g.id')}",
            passages,
        )
        self._tally([(row[8], row[4], row[6]) for row in passages], 1)

    def move(self, node_ids: Collection[str], lane: str) -> None:
        query = f"SELECT p.lane, p.length, p.terms, p.id FROM {NAMED} {_PASSAGES} WHERE p.lane != %(lane)s"
        moved = self._db.rows(query, ids=listed(node_ids), lane=lane)
        update = f"UPDATE passages SET lane = %(lane)s WHERE {BY_KEY} AND id = {among('ids', 'bigint')}"
        self._db.rows(update, lane=lane, ids=listed(row[3] for row in moved))
        PostgresVectors(self._db).move([row[3] for row in moved], lane)
        self._tally(moved, -1)
        self._tally([(lane, *row[1:]) for row in moved], 1)

    def _remove(self, ids: Sequence[int]) -> None:
        if ids:
            PostgresVectors(self._db).delete(ids)
            doomed = f"DELETE FROM passages WHERE {BY_KEY} AND id = {among('ids', 'bigint')}"
            self._tally(self._db.rows(f"{doomed} RETURNING lane, length, terms", ids=listed(ids)), -1)

    def _tally(self, passages: Sequence[Row], sign: int) -> None:
        """Each row starts with a lane, a length and terms. A key that no passage has any more is removed."""
        held = Counter(postings.key(term, row[0]) for row in passages for term in set(row[2].split(" ")))
        del held[""]
        sql.count(self._db, "counts", rows.lane_counts(passages, sign))
        sql.count(self._db, "terms", {key: sign * count for key, count in held.items()})
        if sign < 0:
            unused = f"DELETE FROM terms WHERE {BY_KEY} AND term = {among('keys')} AND passages = 0"
            self._db.rows(unused, keys=listed(held))

    def _candidates(self, joined: str, wanted: Collection[object], where: Filter) -> list[Candidate]:
        condition, values = sql.condition(where)
        query = f"SELECT {CANDIDATE} FROM {joined} WHERE {condition}"
        return list(map(Candidate._make, self._db.rows(query, wanted=listed(wanted), **values))) if wanted else []


def _bm25(weights: Mapping[str, float], average_length: float) -> tuple[str, dict[str, Any]]:
    """Returns the score of a passage's `words` and `length`, and its parameters.

    A few terms are each looked for in the passage. With more, it is cheaper to look up each of the passage's words.
    """
    values: dict[str, Any] = {"damping": _K1 * _B / average_length}
    damping = f"({_K1 * (1 - _B)}::float8 + %(damping)s * length)"
    if len(weights) > _FEW_TERMS:
        share = f"(%(weights)s::jsonb ->> word)::float8 / ({damping} + cardinality(array_positions(words, word)))"
        score = f"(SELECT sum({share}) FROM (SELECT unnest(words)) w (word) WHERE %(weights)s::jsonb ? word)"
        return score, values | {"weights": rows.as_json(weights)}
    parts = []
    for at, (term, weight) in enumerate(weights.items()):
        values |= {f"term{at}": term, f"weight{at}": weight}
        times = f"cardinality(array_positions(words, %(term{at})s))"
        parts.append(f"%(weight{at})s * (1 - {damping} / ({damping} + {times}))")
    return " + ".join(parts), values
