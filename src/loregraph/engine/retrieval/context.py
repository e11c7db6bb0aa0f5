"""Packs the passages that bear on a question into a token budget, each with its citation."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from loregraph.engine.branches import BranchCautions
from loregraph.engine.core import Engine
from loregraph.engine.retrieval import companions
from loregraph.engine.retrieval.adjustments import tie_of
from loregraph.engine.retrieval.admission import admitted, volunteered
from loregraph.engine.retrieval.question import Unasked
from loregraph.engine.retrieval.ranking import Ranking, ranking
from loregraph.engine.retrieval.request import request_for
from loregraph.engine.retrieval.retriever import Step
from loregraph.language.tokens import count_tokens
from loregraph.model import checks, limits
from loregraph.model.batches import batches
from loregraph.model.filters import Filter
from loregraph.model.results import Context
from loregraph.model.schema import Schema
from loregraph.store.values import Candidate

if TYPE_CHECKING:
    from loregraph.engine.retrieval.block import Block

_TYPICAL_TOKENS = 40
_MOST_MISSES = 10
_READ_AHEAD = 20
_MOST_LEADING, _NEAR_THE_BEST = 3, 0.25  # the hits that bring the notes about them


def context(
    engine: Engine,
    query: str,
    budget: int,
    where: Filter,
    recipe: str = "hybrid",
    given: Collection[str] = (),
    *,
    unasked: Unasked | None = None,
) -> Context:
    """`given` has the ids of nodes that the caller holds already. Nothing weaker takes their place.

    An `unasked` context goes with a prompt that is no question to the graph.
    """
    checks.whole("budget", budget, 1, limits.BUDGET)
    request = request_for(engine, query, where, min(limits.HITS, max(10, budget // _TYPICAL_TOKENS)), recipe)
    branches = BranchCautions(engine)
    with ranking(engine, request._replace(for_context=True, unasked=unasked)) as found:
        ties = {ranked.node_id: ranked.ties for ranked in found.passages if ranked.ties}
        offered = _offered(found, engine.schema, where)
        if request.recipe.is_general:
            offered[1:1] = companions.in_every_context(found.tx, engine.schema, where)
        additions = [one for retriever in found.retrievers for one in retriever.additions(found.tx)]
        work = [one.passage for one in additions if engine.schema.kinds[one.passage.kind].recorded]
        offered[1:1] = [one.passage for one in additions if one.passage not in work]
        offered[:0] = work  # which is added only if the question asks for it
        ties |= {one.passage.node_id: (one.tie,) for one in additions if one.tie}
        steps, ends = _path(found, offered, where)
        offered[1:1] = ends
        offered = _outside_held_files(offered, unasked)
        if not offered and not steps:
            return Context("", 0, [], found.warnings)
        # Most prompts end above, and a hook must start quickly.
        from loregraph.engine.retrieval.block import Block
        from loregraph.engine.retrieval.later import LaterStatements

        block = Block(found, engine.schema, budget, ties, branches, terse=found.question.is_unasked)
        if any(step.node.id not in given for step in steps):
            block.add_path(steps)
        with_later = LaterStatements(found, engine.schema, where, block, ties, given)
        misses = 0
        for passage, neighbours in _read_ahead(found, block, offered):
            if block.repeats(passage):
                continue
            attached = companions.attached(found.tx, engine.schema, passage)
            for other, edge in attached:
                if other.kind != passage.kind:
                    ties.setdefault(edge.from_id, (tie_of(edge),))
            if not with_later.add(passage):
                misses += passage.node_id not in given
                if misses == _MOST_MISSES:
                    break
                continue
            for neighbour in (*neighbours, *(other for other, _ in attached)):
                with_later.add(neighbour)
        text, sources, warnings = block.text(), block.sources, found.warnings
    engine.uses.note(sources)
    branches.save()
    if not text and any(not with_later.is_withheld(passage) for passage in offered):
        warnings = [*warnings, f"a budget of {budget} tokens has no room for a passage and its citation"]
    return Context(text, count_tokens(text), sources, warnings)


def _offered(found: Ranking, schema: Schema, where: Filter) -> list[Candidate]:
    """What answers the question, and after each passage what is known about its subject."""
    passages = companions.listed(found.tx, schema, found.question, where)
    passages = passages or [one for retriever in found.retrievers for one in retriever.answers(found.tx)]
    passages = passages or (volunteered(found) if found.question.is_unasked else admitted(found))
    scores = {ranked.match.passage.id: ranked.score for ranked in found.passages}
    first = [scores.get(passage.id, 0.0) for passage in passages[:_MOST_LEADING]]
    leading = sum(score >= _NEAR_THE_BEST * first[0] for score in first)
    return companions.with_notes(found.tx, schema, found.retrievers, passages, leading, where)


def _outside_held_files(passages: list[Candidate], unasked: Unasked | None) -> list[Candidate]:
    return [passage for passage in passages if not unasked or passage.path not in unasked.files_held]


def _path(found: Ranking, hits: list[Candidate], where: Filter) -> tuple[list[Step], list[Candidate]]:
    """Returns the steps that the question asks for, if all pass the filter, and the passage at which they end."""
    for retriever in found.retrievers:
        if steps := retriever.steps(found.tx, hits):
            ids = {step.node.id for step in steps}
            passages = found.tx.passages.opening(ids, where)
            if len(passages) == len(ids) and _outside_held_files(passages, found.question.unasked):
                ends = [one for one in passages if one.node_id == steps[-1].node.id]
                return steps, [] if found.question.is_unasked else ends
    return [], []


def _read_ahead(
    found: Ranking, block: "Block", passages: Sequence[Candidate]
) -> Iterator[tuple[Candidate, list[Candidate]]]:
    """Each with its neighbours. They are read a batch at a time, since a store may be a round trip away."""
    for batch in batches(passages, _READ_AHEAD):
        neighbours: dict[int, list[Candidate]] = {}
        for retriever in found.retrievers:
            neighbours |= retriever.neighbours(found.tx, batch)
        block.prepare([*batch, *chain.from_iterable(neighbours.values())])
        yield from ((passage, neighbours.get(passage.id, [])) for passage in batch)
