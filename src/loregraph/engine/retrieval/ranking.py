"""Runs a recipe: each lane gathers its candidates, the scorer rates their features, and adjustments follow."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from heapq import nlargest

from loregraph.engine.core import Engine
from loregraph.engine.meanings import Readiness
from loregraph.engine.retrieval import adjustments, gathering
from loregraph.engine.retrieval.adjustments import Ranked
from loregraph.engine.retrieval.features import SharedFeatures
from loregraph.engine.retrieval.lanes import SearchedLanes, lanes_within, passive_lanes
from loregraph.engine.retrieval.matching import Match, Matcher
from loregraph.engine.retrieval.promotion import with_promotions
from loregraph.engine.retrieval.question import Question, parse_question
from loregraph.engine.retrieval.request import Request
from loregraph.engine.retrieval.reranking import reranked
from loregraph.engine.retrieval.retriever import Features, Retriever
from loregraph.engine.retrieval.scorer import WITHOUT_VECTORS, Scorer
from loregraph.engine.retrieval.vectors import VectorArm
from loregraph.model.errors import ModelFailure, Unavailable, quoted
from loregraph.model.filters import Filter
from loregraph.model.frozen import frozen, replace
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_SURROUNDED = 12  # the best matches, whose neighbours are candidates too


@frozen
class Ranking:
    tx: Transaction
    """Still open, so that what is read next agrees with the ranking."""
    question: Question
    retrievers: Collection[Retriever]
    passages: list[Ranked]
    warnings: list[str]


@contextmanager
def ranking(engine: Engine, request: Request) -> Iterator[Ranking]:
    """The vector arm runs on another core while the keywords are looked up."""
    by_keyword, by_vector = (arm in request.recipe.arms and not request.newest for arm in ("keyword", "vector"))
    within = lanes_within(engine, request.where)
    ready = engine.embedding.ready(lanes=within) if by_vector else Readiness({})
    with engine.store.read() as tx:
        passed_over = [] if request.names_kinds else _passed_over(tx, engine.schema)
        sizes = tx.passages.lanes()
        wanted = {name: size[0] for name, size in sizes.items() if within is None or name in within}
        question = parse_question(tx, request.query, wanted, passive_lanes(engine, wanted))
        question = question._replace(unasked=request.unasked)
        lanes = SearchedLanes(engine, tx, request, question, sizes)
        vectors = VectorArm(engine, ready.spaces, question, request.where, lanes)
        for retriever in lanes.retrievers:
            retriever.prepare(tx)
        ids = gathering.by_recency(tx, question, request.where, request.limit) if request.newest else []
        for lane, quota in lanes.quotas.items() if by_keyword else ():
            ids += gathering.by_keyword(tx, question, lane, request.where, quota)
    try:
        ids += vectors.wait()
    except ModelFailure as error:
        ready = Readiness({}, str(error))
    if not vectors.is_ready and ready.problem and not by_keyword:
        raise Unavailable(f"this recipe needs vectors: {ready.problem}")
    with engine.store.read() as tx:
        search = _Search(tx, engine.schema, request, question, lanes, vectors)
        passages, warnings = search.hits(ids), ready.warnings + passed_over
        warnings += [warning for retriever in lanes.retrievers for warning in retriever.warnings]
        try:
            passages = reranked(engine, question, passages, vectors.static_lanes, request.reranked)
        except ModelFailure as error:
            if ready.problem != str(error):
                warnings.append(f"the best hits were not reranked: {error}")
        yield Ranking(tx, question, lanes.retrievers, search.adjusted(passages), warnings)


def _passed_over(tx: Transaction, schema: Schema) -> list[str]:
    if not schema.left_out or not tx.nodes.ids(Filter(kinds=schema.left_out), 1):
        return []
    return [f'the pack {quoted(schema.pack.name)} leaves some kinds out of this search; see "loregraph packs current"']


class _Search:
    def __init__(
        self,
        tx: Transaction,
        schema: Schema,
        request: Request,
        question: Question,
        lanes: SearchedLanes,
        vectors: VectorArm,
    ) -> None:
        self._tx = tx
        self._schema = schema
        self._request = request
        self._question = question
        self._lanes = lanes
        self._vectors = vectors
        self._by_words = "keyword" in request.recipe.arms and not request.newest
        self._titled = gathering.by_name(tx, request.query, request.where) if self._by_words else {}
        self._named = dict(self._titled)
        for retriever in lanes.retrievers if self._by_words else ():
            self._named |= retriever.named()
        self._shared = SharedFeatures(schema, question, self._titled, lanes.sizes, by_kind=not request.where.kinds)
        self._linked: dict[str, float] = {}
        self._scorers: dict[tuple[str, str], Scorer] = {}

    def hits(self, ids: list[int]) -> list[Ranked]:
        """Starts from what the keyword arm and the vector arm have found."""
        request = self._request
        first = self._tx.passages.get(set(ids)) if request.newest else self._gather(ids)
        active = (passage for passage in first if passage.lane not in self._lanes.passive)
        self._matcher = Matcher(self._question, active, self._lanes.average_lengths, self._vectors.ranges)
        matches = self._match(first)
        spreads = "graph" in request.recipe.arms and not request.newest
        if spreads:
            known = {match.passage.id for match in matches}
            matches += self._match(passage for passage in self._neighbours(matches) if passage.id not in known)
        return [ranked for ranked in self._score(matches) if self._is_hit(ranked, spreads)]

    def _gather(self, ids: list[int]) -> list[Candidate]:
        """Adds what the question singles out by a date, an author or a name, which the best matches may crowd out."""
        tx, question, where = self._tx, self._question, self._request.where
        half = max(self._lanes.quotas.values(), default=0) // 2
        if dated := gathering.in_period(question, where):
            undated = [name for name, kind in self._schema.kinds.items() if not self._lanes.is_dated(kind.lane)]
            dated = replace(dated, without_kinds=(*dated.without_kinds, *undated))
            ids += self._narrowed(dated) + tx.passages.newest(dated, half)
        if self._by_words and self._request.half_life:
            ids += gathering.by_recency(tx, question, where, 2 * half)
        passages = tx.passages.get(set(ids))
        theirs = sum(passage.author in question.authors for passage in passages)
        if question.authors and not where.authors and len(passages) >= 2 * half > 8 * theirs:
            passages += tx.passages.get(set(self._narrowed(replace(where, authors=tuple(question.authors)))) - set(ids))
        found = {passage.id: passage for passage in passages + tx.passages.opening(self._named, where)}
        return [found[id] for id in sorted(found)]

    def _narrowed(self, where: Filter) -> list[int]:
        ids = []
        for lane, quota in self._lanes.quotas.items():
            if self._by_words:
                ids += gathering.by_keyword(self._tx, self._question, lane, where, quota // 2)
            ids += self._vectors.nearest(self._tx, lane, where, quota // 2)
        return ids

    def _match(self, passages: Iterable[Candidate]) -> list[Match]:
        distinct = {passage.id: passage for passage in passages}.values()
        self._vectors.measure(self._tx, distinct)
        return [self._matcher.match(self._lanes.placed(one), self._vectors.closeness.get(one.id)) for one in distinct]

    def _neighbours(self, matches: Sequence[Match]) -> list[Candidate]:
        """What lies next to the best matches: in the area's own sense, or along an edge."""

        def rough_score(match: Match) -> float:
            named = self._named.get(match.passage.node_id, 0.0)
            return match.strength + self._shared.timeliness(match.passage) / 2 + named

        tx, found = self._tx, list[Candidate]()
        strengths: dict[str, float] = {}
        groups = self._grouped(matches)
        for retriever in self._lanes.retrievers:
            best = nlargest(_SURROUNDED, filter(self._matches_by_itself, groups.get(retriever, ())), key=rough_score)
            found += retriever.surroundings(tx, best, matches)
            strengths |= {match.passage.node_id: match.strength for match in reversed(best)}
        leading = dict(nlargest(_SURROUNDED, strengths.items(), key=lambda pair: pair[1]))
        self._linked = gathering.linked(tx, leading, self._schema.pack.boosts)
        absent = self._linked.keys() - {match.passage.node_id for match in matches}
        return found + tx.passages.opening(sorted(absent), self._request.where)

    def _grouped(self, matches: Iterable[Match]) -> dict[Retriever, list[Match]]:
        groups: dict[Retriever, list[Match]] = {}
        for match in matches:
            groups.setdefault(self._lanes.retriever_of(match.passage.lane), []).append(match)
        return groups

    def _score(self, matches: Sequence[Match]) -> list[Ranked]:
        groups = self._grouped(matches)
        asides = {match.passage.id for retriever, own in groups.items() for match in own if retriever.is_aside(match)}
        # A test stands aside for a real answer, so it stands aside less where there is none.
        rival = max((match.strength for match in matches if match.passage.id not in asides), default=0.0)
        ranked = []
        for retriever, own in groups.items():
            shared = self._shared.of(self._tx, retriever, own)
            for match, features, particular in zip(own, shared, retriever.features(self._tx, own), strict=True):
                features |= particular
                if match.passage.id in asides:
                    features["aside"] = min(1.0, 2 * rival)
                if match.passage.node_id in self._linked:
                    features["linked"] = self._linked[match.passage.node_id]
                if match.passage.kind in self._request.level_kinds:
                    features.pop("authority", None)
                ranked.append(self._rate(match, retriever, features))
        return ranked

    def _rate(self, match: Match, retriever: Retriever, features: Features) -> Ranked:
        key = WITHOUT_VECTORS if match.closeness is None else self._request.recipe.model, retriever.name
        if key not in self._scorers:
            self._scorers[key] = Scorer(*key, self._question.verbosity)
        probability = self._scorers[key].probability(features)
        ties = retriever.ties(match)
        return Ranked(match, retriever, self._scorers[key], features, probability, probability, ties=ties)

    def _matches_by_itself(self, match: Match) -> bool:
        if match.is_related or match.passage.node_id in self._named:
            return True
        is_dated = self._question.only_when and self._lanes.is_dated(match.passage.lane)
        return is_dated and self._shared.timeliness(match.passage) > 0.5

    def _is_hit(self, ranked: Ranked, spreads: bool) -> bool:
        if self._matches_by_itself(ranked.match):
            return True
        return spreads and ("linked" in ranked.features or ranked.retriever.is_found(ranked.match, ranked.features))

    def _fetch(self, node_ids: Collection[str], where: Filter) -> list[Ranked]:
        return self._score(self._match(self._tx.passages.opening(sorted(node_ids), where))) if node_ids else []

    def adjusted(self, passages: list[Ranked]) -> list[Ranked]:
        """Returns them in their final order."""
        tx, request, pack = self._tx, self._request, self._schema.pack
        passages = adjustments.best_first(passages)
        if request.newest:
            return adjustments.newest_first(
                adjustments.prefer_successors(tx, passages, request.limit, request.where, None)
            )
        passages = adjustments.best_first(adjustments.discount_repetition(passages))
        passages = with_promotions(passages, self._lanes.retrievers)
        if pack.backlinks == "global" or (pack.backlinks == "context_only" and request.for_context):
            passages = adjustments.best_first(adjustments.boost_backlinks(tx, self._schema, passages, request.limit))
        if request.recipe.follows:
            relations = self._schema.with_subrelations(request.recipe.follows)
            anything = Filter(without_kinds=self._schema.left_out)  # what bears on a hit is shown whatever the filters
            passages = adjustments.best_first(adjustments.follow_edges(tx, passages, relations, anything, self._fetch))
        passages = adjustments.prefer_successors(tx, passages, request.limit, request.where, self._fetch)
        if request.half_life is None:
            return adjustments.best_first(passages)
        return adjustments.by_half_life(passages, request.half_life)
