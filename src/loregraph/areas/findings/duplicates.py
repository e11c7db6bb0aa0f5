"""Proposes the open findings that a new one may repeat. No threshold tells for sure, so nothing is merged."""

from loregraph.areas.findings import GOVERNED, NATIVE, ROLLUP
from loregraph.engine.core import Engine
from loregraph.engine.retrieval.ranking import ranking
from loregraph.engine.retrieval.request import request_for
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node

_CONSIDERED = 10
_MOST = 5
_SHARED_WORDS = 0.6  # of all the words in two summaries
_SAME_MEANING = 0.8
_CLOSE_MEANING, _SOME_WORDS = 0.65, 0.3


def near(engine: Engine, summary: str) -> list[Node]:
    request = request_for(engine, summary, Filter(kinds=(NATIVE, GOVERNED), status="open"), _CONSIDERED)
    request = request._replace(recipe=replace(request.recipe, arms=request.recipe.arms - {"graph"}))
    with ranking(engine, request) as found:
        closeness: dict[str, float] = {}
        for match in (ranked.match for ranked in found.passages[:_CONSIDERED]):
            closeness[match.passage.node_id] = max(closeness.get(match.passage.node_id, 0.0), match.closeness or 0.0)
        nodes = found.tx.nodes.get(closeness)
    words = _words(summary)
    return [
        node
        for node in map(nodes.__getitem__, closeness)
        if node.props["type"] != ROLLUP and _alike(words, _words(node.title), closeness[node.id])
    ][:_MOST]


def _words(summary: str) -> set[str]:
    return set(index_terms(summary)[0]) or {summary}


def _alike(words: set[str], others: set[str], closeness: float) -> bool:
    shared = len(words & others) / len(words | others)
    return shared >= _SHARED_WORDS or closeness >= (_CLOSE_MEANING if shared >= _SOME_WORDS else _SAME_MEANING)
