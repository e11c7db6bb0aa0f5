"""Runs a recipe: gathers passages, weighs their signals, and puts them in order."""

import math
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from heapq import nlargest
from typing import Any, NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.embedding import Meaning
from loregraph.engine.retrieval.quoter import quoter_for
from loregraph.engine.search import arms, following, succession
from loregraph.engine.search.matching import Match, Matcher, Ranked
from loregraph.engine.search.question import Question, understand
from loregraph.engine.search.request import Request
from loregraph.engine.search.signals import Signals, is_plenty
from loregraph.engine.write.anchors import cautions_of
from loregraph.model.errors import ModelFailure, Unavailable, quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import Passage
from loregraph.model.results import Hit, SearchResult
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_POOL = 40
_SURROUNDED = 12
_FOLLOWED = 10
_ENOUGH_OF_A_KIND = 5
_OPENING = 300  # characters, in which a question says what it is after
_RELATED = 0.22  # the closeness below which a passage needs some other reason to be a hit
_UNEMBEDDED = 0.6  # the share of the vector signal that a passage without one may earn by its words


class Ranking(NamedTuple):
    tx: Transaction
    """Still open, so that what is read next agrees with the ranking."""
    question: Question
    passages: list[Ranked]
    warnings: list[str]


def search(engine: Engine, request: Request) -> SearchResult:
    with ranking(engine, request) as (tx, _, passages, warnings):
        best: dict[str, Ranked] = {}
        for ranked in passages:
            if len(best) < request.limit:
                best.setdefault(ranked.match.passage.node_id, ranked)
        nodes = tx.nodes.get(best)
        cautions = cautions_of(tx, engine.schema, nodes.values())
        hits = []
        for id, (match, why, score, ties, _) in best.items():
            passage = Passage(match.passage.text, match.passage.heading, match.passage.line)
            reasons = {name: part for name, part in sorted(why.items(), key=lambda pair: -pair[1]) if part}
            ref = quoter_for(engine.schema, nodes[id]).ref(tx, nodes[id], passage.line)
            hits.append(Hit(ref, nodes[id], passage, score, reasons, cautions[id], ties))
        return SearchResult(hits, warnings)


@contextmanager
def ranking(engine: Engine, request: Request) -> Iterator[Ranking]:
    """The vector arm runs on another core while the keywords are looked up."""
    by_keyword, by_vector = (arm in request.recipe.arms and not request.newest for arm in ("keyword", "vector"))
    spaces, warnings = engine.embedding.ready() if by_vector else ({}, [])
    if not (named := request.where.kinds) and request.recipe.kinds:
        kinds = tuple(
            kind for kind in engine.schema.with_subkinds(request.recipe.kinds) if kind not in engine.schema.left_out
        )
        request = request._replace(where=replace(request.where, kinds=kinds, without_kinds=()))
    with engine.store.read() as tx:
        passed_over = [] if named else _passed_over(tx, engine.schema)
        question = understand(tx, request.query)
        pool, known = max(_POOL, request.limit), bool(question.weights)
        coming = spaces and engine.embedding.nearest(spaces, question.text, request.where, pool, known_words=known)
        worded = arms.by_keyword(tx, question, request.where, pool) if by_keyword else []
    try:
        by_lane = coming.result() if coming else {}
    except ModelFailure as error:
        by_lane, warnings = {}, [f"keyword search only: {error}"]
    meaning = {lane: found[0] for lane, found in by_lane.items()}
    nearest = {lane: found[1] for lane, found in by_lane.items()}
    if not meaning and warnings and not by_keyword:
        raise Unavailable(f"this recipe needs vectors: {warnings[0].partition(': ')[2]}")
    with engine.store.read() as tx:
        passages = _Search(tx, request, question, meaning, engine.schema).run(worded, nearest)
        yield Ranking(tx, question, _ordered(passages, request), warnings + passed_over)


def _passed_over(tx: Transaction, schema: Schema) -> list[str]:
    if not schema.left_out or not tx.nodes.ids(Filter(kinds=schema.left_out), 1):
        return []
    return [f'the pack {quoted(schema.pack.name)} leaves some kinds out of this search; see "loregraph packs current"']


class _Search:
    def __init__(
        self, tx: Transaction, request: Request, question: Question, meaning: Mapping[str, Meaning], schema: Schema
    ) -> None:
        self._schema, self._plentiful = schema, schema.plentiful
        self._tx = tx
        self._request = request
        self._question = question
        self._meaning = meaning
        self._pool = max(_POOL, request.limit)
        self._closeness: dict[int, float] = {}
        self._field = 0.0
        self._named: dict[str, float] = {}
        self._matches: dict[int, Match] = {}
        cues = () if request.where.kinds or "kind" not in request.recipe.weights else schema.kinds.values()
        start = request.query[:_OPENING].lower()
        self._asked_for = {
            kind.name for kind in cues if kind.asked_for and re.search(rf"\b(?:{kind.asked_for})\b", start)
        }
        self._asides = {
            kind.name: re.compile(kind.aside[0])
            for kind in schema.kinds.values()
            if kind.aside and not re.search(kind.aside[1], start)
        }

    def run(self, worded: list[int], nearest: Mapping[str, Mapping[int, float]]) -> list[Ranked]:
        """Starts from what the keyword arm and the vector arm have found."""
        tx, request = self._tx, self._request
        first = self._gather([*worded, *self._closest(nearest, self._pool)])
        self._measure(first)
        matcher = Matcher(self._question, first, self._closeness, self._field)
        self._admit(matcher, first)
        handicapped = self._handicapped(first)
        signals = Signals(self._question, self._matches.values(), self._named, {}, handicapped)
        found = {id for id, match in self._matches.items() if self._is_found(match, signals)}
        spreads = "graph" in request.recipe.arms and not request.newest
        if spreads:
            best = nlargest(_SURROUNDED, map(self._matches.__getitem__, found), key=signals.promise)
            linked = arms.linked(
                tx,
                {match.passage.node_id: match.strength for match in reversed(best[:_FOLLOWED])},
                self._schema.pack.boosts,
            )
            more = arms.around(tx, (match.passage for match in best), first, request.where)
            more += tx.passages.opening(linked.keys() - {passage.node_id for passage in first}, request.where)
            if more or linked:
                self._measure(more)
                self._admit(matcher, more)
                signals = Signals(self._question, self._matches.values(), self._named, linked, handicapped)
        described = ((match, signals.of(match)) for match in self._matches.values())
        trust = self._trust()
        ranked = [
            self._weigh(match, values, trust.get(match.passage.node_id, 0.0))
            for match, values in described
            if match.passage.id in found or (spreads and values["linked"] + values["nearby"] > 0)
        ]
        ranked = ranked if request.newest else self._by_edges(ranked, matcher)
        successors = succession.successors(tx, ranked, request.limit)
        absent = set(successors.values()) - {entry.match.passage.node_id for entry in ranked}
        if absent and not request.newest:
            ranked += [Ranked(matcher.match(p, None), {}, 0.0) for p in tx.passages.opening(absent, request.where)]
        return succession.applied(ranked, successors)

    def _handicapped(self, found: list[Candidate]) -> Callable[[Candidate], bool]:
        """What must match better to lead: code, and beside code a manual, whose prose would else always win."""
        beside_code = any(passage.kind in self._plentiful for passage in found)
        kinds = self._plentiful | (self._schema.bulky - self._asked_for if beside_code else frozenset())
        return lambda passage: passage.kind in kinds and is_plenty(self._schema, passage)

    def _by_edges(self, ranked: list[Ranked], matcher: Matcher) -> list[Ranked]:
        tx, request, pack = self._tx, self._request, self._schema.pack
        if pack.backlinks == "global" or (pack.backlinks == "context_only" and request.for_context):
            ranked = following.with_backlinks(tx, ranked, pack.backlink_factor, request.limit)
        if not request.recipe.follows:
            return ranked
        relations = self._schema.with_subrelations(request.recipe.follows)
        anything = Filter(without_kinds=self._schema.left_out)  # what bears on a hit is shown whatever the filters
        return following.followed(tx, ranked, relations, anything, lambda passage: matcher.match(passage, None))

    def _trust(self) -> dict[str, float]:
        by_hook: dict[Any, set[str]] = {}
        trust: dict[str, float] = {}
        for passage in (match.passage for match in self._matches.values()):
            kind = self._schema.kinds[passage.kind]
            if passage.status in kind.retired:
                trust[passage.node_id] = -1.0
            elif kind.trust:
                by_hook.setdefault(kind.trust, set()).add(passage.node_id)
        return trust | {id: value for rate, ids in by_hook.items() for id, value in rate(self._tx, ids).items()}

    def _gather(self, ids: list[int]) -> list[Candidate]:
        tx, request, question = self._tx, self._request, self._question
        if request.newest:
            return tx.passages.get(arms.by_recency(tx, question, request.where, request.limit))
        if len(self._closeness) >= self._pool:
            self._field = max(0.0, min(self._closeness.values()))
        if dated := arms.in_period(question, request.where):
            ids += self._run_arms(dated, self._pool // 2) + tx.passages.newest(dated, self._pool // 2)
        if "keyword" in request.recipe.arms:
            for arm in (arms.by_path, arms.by_symbol, arms.by_name):
                self._named |= arm(tx, request.query, request.where)
            ids += arms.by_recency(tx, question, request.where, self._pool) if request.half_life else []
        passages = tx.passages.get(set(ids))
        passages += self._crowded_out(passages)
        theirs = arms.by_speaker(question, request.where)
        if theirs and len(passages) >= self._pool > 8 * sum(p.author in question.speakers for p in passages):
            passages += tx.passages.get(set(self._run_arms(theirs, self._pool // 2)).difference(ids))
        return passages + tx.passages.opening(self._named, request.where)

    def _crowded_out(self, found: list[Candidate]) -> list[Candidate]:
        """The best of the kinds that code and manuals have left no room for, and of those that are asked for."""
        where, more = self._request.where, list[Candidate]()
        if where.kinds:
            return more

        def look(narrowed: Filter, limit: int) -> None:
            if self._tx.nodes.ids(narrowed, 1):
                known = {passage.id for passage in (*found, *more)}
                more.extend(self._tx.passages.get(set(self._run_arms(narrowed, limit)) - known))

        for many, limit in (
            (self._plentiful, self._pool // 2),
            (self._schema.crowding, self._pool // 4),
        ):
            kinds = [passage.kind for passage in (more or found)]
            if 2 * sum(kind in many for kind in kinds) > len(kinds) and len(found) >= self._pool:
                look(replace(where, without_kinds=(*where.without_kinds, *many)), limit)
        asked = self._asked_for.difference(where.without_kinds)
        for wanted in (asked - self._plentiful, asked & self._plentiful):
            counts = Counter(passage.kind for passage in (*found, *more))
            if scarce := tuple(kind for kind in wanted if counts[kind] < _ENOUGH_OF_A_KIND):
                look(replace(where, kinds=scarce), self._pool // 4)
        return more

    def _run_arms(self, where: Filter, limit: int) -> list[int]:
        ids = arms.by_keyword(self._tx, self._question, where, limit) if "keyword" in self._request.recipe.arms else []
        return ids + self._by_vector(where, limit)

    def _by_vector(self, where: Filter, limit: int) -> list[int]:
        nearest = {
            lane: self._tx.vectors.nearest(space.id, vector, where, limit, lane)
            for lane, (space, vector) in self._meaning.items()
        }
        return self._closest(nearest, limit)

    def _closest(self, nearest: Mapping[str, Mapping[int, float]], limit: int) -> list[int]:
        found = {id: value for lane, cosines in nearest.items() for id, value in self._scaled(lane, cosines).items()}
        best = nlargest(limit, found, key=found.__getitem__)
        self._closeness |= {id: found[id] for id in best}
        return best

    def _measure(self, passages: list[Candidate]) -> None:
        for lane, (space, vector) in self._meaning.items():
            ids = [passage.id for passage in passages if passage.lane == lane and passage.id not in self._closeness]
            self._closeness |= self._scaled(lane, self._tx.vectors.similarity(space.id, vector, ids))

    def _scaled(self, lane: str, cosines: Mapping[int, float]) -> dict[int, float]:
        baseline = self._meaning[lane].space.baseline
        return {id: (cosine - baseline) / (1 - baseline) for id, cosine in cosines.items()}

    def _admit(self, matcher: Matcher, passages: Iterable[Candidate]) -> None:
        self._matches |= {p.id: matcher.match(p, self._closeness.get(p.id)) for p in passages}

    def _is_found(self, match: Match, signals: Signals) -> bool:
        return bool(match.parts) or (match.closeness or 0.0) >= _RELATED or signals.is_singled_out(match)

    def _weigh(self, match: Match, values: dict[str, float], trust: float) -> Ranked:
        weights, values["trust"] = self._request.recipe.weights, trust
        kind = self._schema.kinds[match.passage.kind]
        values["authority"] = 0.0 if kind.name in self._request.level_kinds else kind.authority
        values["kind"] = match.strength * (kind.name in self._asked_for)
        aside = self._asides.get(kind.name)
        echoes = aside and (aside.search(match.passage.heading) or aside.search(match.passage.path))
        values["aside"] = -match.strength if echoes else 0.0
        why = {name: weight * values[name] for name, weight in weights.items()}
        if match.closeness is None and "keyword" in why:  # or a new note would lose to every embedded one
            why["keyword"] += weights["vector"] * (_UNEMBEDDED if self._meaning else _UNEMBEDDED / 6) * match.keyword
        return Ranked(match, why, sum(why.values()))


def _ordered(passages: Sequence[Ranked], request: Request) -> list[Ranked]:
    """The best first, and among equals the newest."""
    newest = sorted(
        passages,
        key=lambda r: (r.match.passage.seconds, r.match.passage.position or 0, r.score, -r.match.passage.id),
        reverse=True,
    )
    if request.newest:
        return newest
    if request.half_life is None:
        return sorted(newest, key=lambda ranked: -ranked.score)
    today, seconds = time.time(), request.half_life * 86_400
    aged = [(max(0.0, today - ranked.match.passage.seconds) / seconds, ranked) for ranked in newest]
    aged.sort(key=lambda pair: pair[0] - math.log2(max(pair[1].score, 1e-9)))  # logarithms, as old scores round to 0
    return [ranked.adjusted("age", ranked.score * 0.5**halvings) for halvings, ranked in aged]
