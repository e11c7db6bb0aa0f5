"""How a commit is indexed. It is known by its hash alone: a subject such as "Tests" must not be taken for a name."""

from loregraph.language import passages
from loregraph.language.names import exact_key
from loregraph.language.terms import index_terms
from loregraph.model.nodes import Node, Passage
from loregraph.store.values import Entry, IndexedPassage


def entry(node: Node, lane: str) -> Entry:
    indexed = []
    for passage in list(passages.split(node.body, node.title)) or [Passage(node.title)]:
        words, rest = index_terms(f"{passage.heading} {passage.text}")
        indexed.append(IndexedPassage(passage, " ".join([*words, *rest]), len(words), lane))
    return Entry(node, indexed, [exact_key(node.props["commit"])] if "commit" in node.props else [])
