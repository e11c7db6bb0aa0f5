"""How a tool is indexed. Its name has a passage of its own, the last: one vector for both routes worse."""

from loregraph.language import passages
from loregraph.language.names import exact_key, name_key, spaced
from loregraph.language.terms import index_terms
from loregraph.model.nodes import Node, Passage
from loregraph.store.values import Entry, IndexedPassage


def entry(node: Node, lane: str) -> Entry:
    ref, products = node.props["ref"], node.props.get("synonyms", ())[-1:]
    indexed = []
    for passage in (*passages.split(node.body), Passage(spaced(node.title))):
        words, rest = index_terms(" ".join([passage.text, node.title, *products]))
        indexed.append(IndexedPassage(passage, " ".join([*words, *rest]), len(words), lane))
    return Entry(node, indexed, list(filter(None, (exact_key(ref), name_key(ref), name_key(node.title)))))
