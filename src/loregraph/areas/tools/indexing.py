"""How a tool is indexed and quoted. Its name has a passage of its own, the last: one vector for both routes worse."""

from collections.abc import Mapping

from loregraph.language import passages
from loregraph.language.names import exact_key, name_key, spaced
from loregraph.language.terms import index_terms
from loregraph.model.nodes import Node, Passage
from loregraph.store.values import Candidate, Entry, IndexedPassage

_MOST_QUOTED = 300


def entry(node: Node) -> Entry:
    ref, products = node.props["ref"], node.props.get("synonyms", ())[-1:]
    indexed = []
    for passage in (*passages.split(node.body), Passage(spaced(node.title))):
        words, rest = index_terms(" ".join([passage.text, node.title, *products]))
        indexed.append(IndexedPassage(passage, " ".join([*words, *rest]), len(words)))
    return Entry(node, indexed, list(filter(None, (exact_key(ref), name_key(ref), name_key(node.title)))))


def quotation(node: Node, passage: Candidate, weights: Mapping[str, float], leads: bool) -> tuple[int, str]:
    """Its name and arguments, and the start of its description."""
    schema = node.props.get("schema", {})
    arguments, required = (schema.get(name) for name in ("properties", "required"))
    names = [name + "?" * (name not in (required or ())) for name in arguments] if isinstance(arguments, dict) else []
    about = " ".join(node.body.split())
    about = about if len(about) <= _MOST_QUOTED else about[:_MOST_QUOTED].rsplit(" ", 1)[0] + "…"
    return 1, f"{node.kind} {node.title}({', '.join(names)}){': ' * bool(about)}{about}"
