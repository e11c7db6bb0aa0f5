"""The ways of answering a question that the scoreboard compares."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

from bm25 import PlainBM25
from grading import PASSAGE_CHARACTERS, Question

import loregraph

BUDGET = 2000


class Found(NamedTuple):
    """A hit or a quotation, as the arguments of `Question.grade`."""

    node: loregraph.Node
    line: int | None
    text: str


@dataclass
class Search:
    """Loregraph's own search and context."""

    graph: loregraph.Graph
    recipe: str

    def hits(self, question: Question, limit: int) -> list[Found]:
        result = self.graph.search(question.text, limit=limit, recipe=self.recipe, **question.options)
        return [Found(hit.node, hit.passage.line, hit.passage.text) for hit in result.hits]

    def context(self, question: Question) -> list[Found]:
        """Each node that is cited, with all the quoted text."""
        context = self.graph.context(question.text, BUDGET, recipe=self.recipe)
        text = re.sub(r"(?m)^> ?", "", context.text)
        return [Found(self.graph.get(id), None, text) for id in context.sources]


@dataclass
class Baseline:
    """Plain BM25. Except among turns alone, names are split into words, in the texts and in the question."""

    graph: loregraph.Graph

    def hits(self, question: Question, limit: int) -> list[Found]:
        if question.options.get("kinds") == ["turn"]:
            return self._turns.top(question.text, limit)
        if question.answers and question.answers[0].commit:  # it is told that a commit is wanted
            return self._commits.top(_split_names(question.text), limit)
        return self._passages.top(_split_names(question.text), limit)

    def context(self, question: Question) -> None:
        """It has none."""

    @cached_property
    def _turns(self) -> PlainBM25[Found]:
        return PlainBM25({Found(node, None, node.body): node.body for node in self.graph.nodes(["turn"])})

    @cached_property
    def _commits(self) -> PlainBM25[Found]:
        return self._index(["commit"])

    @cached_property
    def _passages(self) -> PlainBM25[Found]:
        return self._index(["code", "article", "note", "finding", "skill", "tool", "turn"])

    def _index(self, kinds: list[str]) -> PlainBM25[Found]:
        passages = (passage for node in self.graph.nodes(kinds) for passage in _passages_of(node))
        return PlainBM25({passage: _split_names(f"{passage.node.title} {passage.text}") for passage in passages})


Ranker = Search | Baseline
RANKERS: dict[str, Callable[[loregraph.Graph], Ranker]] = {
    "bm25": Baseline,
    "keywords": partial(Search, recipe="keyword"),
    "vectors": partial(Search, recipe="hybrid"),
}


def _split_names(text: str) -> str:
    return re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", text)


def _passages_of(node: loregraph.Node) -> Iterator[Found]:
    """A symbol is whole, and anything else is cut between paragraphs."""
    line, text = node.props.get("line", 1), ""
    for paragraph in node.body.split("\n\n"):
        if len(text) > PASSAGE_CHARACTERS and "qualname" not in node.props:
            yield Found(node, line, text)
            line, text = line + text.count("\n"), ""
        text += f"{paragraph}\n\n"
    yield Found(node, line, text)
