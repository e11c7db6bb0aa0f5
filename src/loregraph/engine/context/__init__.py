"""Packs the passages that bear on a question into a token budget, each with its citation."""

from collections.abc import Collection, Iterator
from itertools import chain

from loregraph.engine.context.companions import brought, joined, last_said, listed, standing, with_what_is_known
from loregraph.engine.context.neighbours import helpful_neighbours
from loregraph.engine.context.relevance import relevant
from loregraph.engine.core import Engine
from loregraph.engine.retrieval.block import Block
from loregraph.engine.search.following import tie_of
from loregraph.engine.search.ranking import ranking
from loregraph.engine.search.request import request_for
from loregraph.language.tokens import count_tokens
from loregraph.model import checks, limits
from loregraph.model.batches import batches
from loregraph.model.filters import Filter
from loregraph.model.results import Context
from loregraph.store.values import Candidate

_TYPICAL_TOKENS = 40
_MOST_MISSES = 10
_READ_AHEAD = 20
_LEADING_SYMBOLS = 5
_TOKENS_PER_SYMBOL = 200


def context(
    engine: Engine,
    query: str,
    budget: int,
    where: Filter,
    recipe: str = "hybrid",
    given: Collection[str] = (),
    *,
    unasked: bool = False,
) -> Context:
    """`given` has the ids of nodes that the caller holds already. Nothing weaker takes their place.

    An `unasked` context goes with a prompt that is no question to the graph.
    """
    checks.whole("budget", budget, 1, limits.BUDGET)
    request = request_for(query, where, min(limits.HITS, max(10, budget // _TYPICAL_TOKENS)), recipe)
    with ranking(engine, request._replace(for_context=True)) as (tx, question, passages, warnings):
        ties = {ranked.match.passage.node_id: ranked.ties for ranked in passages if ranked.ties}
        bearing = (
            listed(tx, engine.schema, request.query, where)
            or last_said(tx, request.query, where)
            or relevant(engine.schema, question, passages, unasked)
        )
        bearing = with_what_is_known(tx, engine.schema, request.query, bearing, where)
        bearing[1:1] = standing(tx, engine.schema, where) if recipe in ("hybrid", "keyword") else []
        offered = _in_proportion(bearing, engine.schema.plentiful, budget, bool(where.kinds))
        for passage, tie in reversed(joined(tx, engine.schema, request.query, where)):
            offered.insert(1, passage)
            ties[passage.node_id] = (tie,)
        wanted = [passage for passage in offered if passage.node_id not in given]
        block = Block(tx, engine.schema, question.weights, budget, ties, terse=unasked)
        misses = 0
        for passage, neighbours in _read_ahead(block, wanted, where):
            if block.repeats(passage):
                continue
            companions = brought(tx, engine.schema, passage)
            ties |= {
                edge.from_id: (tie_of(edge),)
                for other, edge in companions
                if other.kind != passage.kind and edge.from_id not in ties
            }
            if not block.add(passage):
                misses += 1
                if misses == _MOST_MISSES:
                    break
                continue
            for neighbour in (*neighbours, *(other for other, _ in companions)):
                if neighbour.node_id not in given:
                    block.add(neighbour)
        text, sources = block.text(), block.sources
    engine.uses.note(sources)
    if wanted and not text:
        warnings = [*warnings, f"a budget of {budget} tokens has no room for a passage and its citation"]
    return Context(text, count_tokens(text), sources, warnings)


def _read_ahead(block: Block, passages: list[Candidate], where: Filter) -> Iterator[tuple[Candidate, list[Candidate]]]:
    """Each with its neighbours. They are read a batch at a time, since a store may be a round trip away."""
    for batch in batches(passages, _READ_AHEAD):
        neighbours = helpful_neighbours(block.tx, batch, where)
        block.prepare([*batch, *chain.from_iterable(neighbours.values())])
        yield from ((passage, neighbours.get(passage.id, [])) for passage in batch)


def _in_proportion(passages: list[Candidate], plentiful: frozenset[str], budget: int, asked: bool) -> list[Candidate]:
    """Past the best few, symbols wait for all else, and take about half of the budget unless they were asked for."""
    symbols = list(dict.fromkeys(passage.node_id for passage in passages if passage.kind in plentiful))
    if asked or len(symbols) <= _LEADING_SYMBOLS:
        return passages
    waiting, dropped = (
        set(symbols[_LEADING_SYMBOLS:]),
        set(symbols[max(_LEADING_SYMBOLS, budget // _TOKENS_PER_SYMBOL) :]),
    )
    return sorted((p for p in passages if p.node_id not in dropped), key=lambda passage: passage.node_id in waiting)
