"""Passages and their full-text index."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from loregraph.model.filters import Filter
from loregraph.store import rows
from loregraph.store.postgres import sql
from loregraph.store.postgres.session import Session
from loregraph.store.postgres.sql import BY_INDEX, BY_KEY, NAMED, among, each, given, node_at, node_called, only
from loregraph.store.postgres.vectors import PostgresVectors
from loregraph.store.rows import CANDIDATE, Row, listed
from loregraph.store.values import Candidate, Entry

_INDEXED = "string_to_array(graph || ':' || replace(terms, ' ', ' ' || graph || ':'), ' ')"
_PASSAGES = each("passages", "p", f"{BY_INDEX} AND node = n.key")
_OPENING = each("passages", "p", f"{BY_INDEX} AND node = n.key AND ordinal = 0")
_FREQUENCIES = f"SELECT term, passages FROM terms WHERE {BY_KEY} AND term = {among('terms')}"
_MOST_RANKED = 5000
_SATURATION, _LENGTH_WEIGHT = 1.2, 0.75  # BM25's, as SQLite has them


class PostgresPassages:
    def __init__(self, db: Session) -> None:
        self._db = db

    def lanes(self) -> dict[str, tuple[int, int]]:
        return rows.to_lanes(dict(self._db.rows(f"SELECT name, value FROM counts WHERE {BY_KEY}")))

    def totals(self) -> tuple[int, int]:
        return rows.totals_of(self.lanes())

    def frequencies(self, terms: Sequence[str]) -> dict[str, int]:
        return dict.fromkeys(terms, 0) | dict(self._db.rows(_FREQUENCIES, terms=listed(terms)))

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
        condition, values = sql.condition(where)
        values["keys"] = listed(f"{self._db.graph}:{term}" for term in terms)
        matches = (
            f"SELECT id, node, length, terms FROM passages WHERE {BY_INDEX} AND {_INDEXED} {'@>' if every else '&&'} "
            "ARRAY(SELECT jsonb_array_elements_text(%(keys)s::jsonb))"
        )
        joined = f"{node_at('p.node')} WHERE {condition}"
        if newest:
            return self._best(f"({matches} OFFSET 0) p {joined} ORDER BY n.date DESC, p.id DESC", values, limit)[0]
        score, weights, most = self._bm25(terms, every)
        split = f"SELECT id, node, length, string_to_array(terms, ' ') AS words FROM ({matches} {{}}) m OFFSET 0"
        ranked = f"(SELECT id, node, {score} AS score FROM ({split}) s ORDER BY 3 DESC, 1 OFFSET 0) p {joined} "
        ranked += "ORDER BY p.score DESC, p.id"
        if most > _MOST_RANKED:  # to rank so many takes longer than it is worth: the latest have as good ones
            found, full = self._best(
                ranked.replace("{}", f"ORDER BY id DESC LIMIT {_MOST_RANKED}"), values | weights, limit
            )
            if full:
                return found
        return self._best(ranked.replace("{}", ""), values | weights, limit)[0]

    def _bm25(self, terms: Sequence[str], every: bool) -> tuple[str, dict[str, Any], int]:
        """The score of `words` and `length` with its parameters, and at most how many passages match."""
        counts = f"SELECT ' ' || name, value FROM counts WHERE {BY_KEY} UNION ALL {_FREQUENCIES}"  # no term has a space
        found = dict[str, int](self._db.rows(counts, terms=listed(terms)))
        passages, length = self.totals()
        frequencies = {term: found.get(term, 0) for term in terms}
        values: dict[str, Any] = {"damping": _SATURATION * _LENGTH_WEIGHT * passages / max(1, length)}
        damping, parts = f"({_SATURATION * (1 - _LENGTH_WEIGHT)}::float8 + %(damping)s * length)", []
        for at, (term, count) in enumerate(frequencies.items()):
            values |= {f"term{at}": term, f"weight{at}": math.log(1 + (passages - count + 0.5) / (count + 0.5))}
            parts.append(
                f"%(weight{at})s * (1 - {damping} / ({damping} + cardinality(array_positions(words, %(term{at})s))))"
            )
        return " + ".join(parts), values, (min if every else sum)(frequencies.values())

    def _best(self, ranked: str, values: dict[str, Any], limit: int) -> tuple[list[int], bool]:
        """A page of passages nearly always has enough nodes. If not, it takes them all."""
        query = f"SELECT p.id, p.node FROM {ranked} LIMIT %(limit)s"
        found, full = rows.best_of_nodes(page := self._db.rows(query, **values, limit=3 * limit), limit)
        if full or len(page) < 3 * limit:
            return found, full
        return rows.best_of_nodes(self._db.rows(query, **values, limit=None), limit)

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
        self._count([(row[8], row[4], row[6]) for row in passages], 1)

    def _remove(self, ids: Sequence[int]) -> None:
        if ids:
            PostgresVectors(self._db).delete(ids)
            doomed = f"DELETE FROM passages WHERE {BY_KEY} AND id = {among('ids', 'bigint')}"
            terms = self._count(self._db.rows(f"{doomed} RETURNING lane, length, terms", ids=listed(ids)), -1)
            unused = f"DELETE FROM terms WHERE {BY_KEY} AND term = {among('terms')} AND passages = 0"
            self._db.rows(unused, terms=listed(terms))

    def _count(self, passages: Sequence[Row], sign: int) -> Collection[str]:
        """Takes the lane, length and terms of each, and returns the terms."""
        held = Counter(term for _, _, terms in passages for term in set(terms.split(" ")) if term)
        if passages:
            sql.count(self._db, "counts", rows.lane_counts(passages, sign))
            sql.count(self._db, "terms", {term: sign * count for term, count in held.items()})
        return held

    def _candidates(self, joined: str, wanted: Collection[object], where: Filter) -> list[Candidate]:
        condition, values = sql.condition(where)
        query = f"SELECT {CANDIDATE} FROM {joined} WHERE {condition}"
        return list(map(Candidate._make, self._db.rows(query, wanted=listed(wanted), **values))) if wanted else []
