"""Finds the functions that a question means when it names none."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import combinations

from loregraph.areas.code.flows.calls import CALLABLE, CallGraph
from loregraph.areas.code.flows.subject import Subject, substance
from loregraph.engine.retrieval.features import terms_of
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.store.values import Candidate

_MOST_CANDIDATES = 30
# Of the subject: what must be in a function's name and path, and what in a name that has no other word.
_IN_PLACE, _IN_PLAIN_NAME = 0.85, 0.5
_SHORTEST_ENDING = 4  # letters


def anchors(graph: CallGraph, subject: Subject, hits: Sequence[Candidate]) -> list[str]:
    """Returns the functions whose names and paths say what the subject is, the best first.

    If there are none, the subject takes on the code's shorter words, as `icon` for "favicon".
    """
    found = _named_after(graph, subject, hits)
    shorter = {} if found else _shorter_words(subject, hits)
    for term, ending in shorter.items():
        subject.respell(term, ending)
    return _named_after(graph, subject, hits) if shorter else found


def _shorter_words(subject: Subject, hits: Sequence[Candidate]) -> dict[str, str]:
    """Returns for a term the ending of it that is in the name of a function which has the term in its text."""
    functions = [hit for hit in hits if hit.kind in CALLABLE]
    names = [set(index_terms(hit.heading.rpartition(".")[2])[0]) for hit in functions]
    found: dict[str, str] = {}
    for term in subject.weights:
        for hit, name in zip(functions, names, strict=True):
            endings = [word for word in name if len(word) >= _SHORTEST_ENDING and term[1:].endswith(word)]
            if endings and term in index_terms(hit.text)[0]:
                found.setdefault(term, max(endings, key=len))
    return found


def _named_after(graph: CallGraph, subject: Subject, hits: Sequence[Candidate]) -> list[str]:
    tx, scores = graph.tx, dict[str, float]()
    holding: set[int] = set()
    rarest = nlargest(3, subject.weights, key=subject.weights.__getitem__)
    for pair in combinations(rarest, min(2, len(rarest))):
        holding.update(tx.passages.matching(pair, Filter(kinds=CALLABLE), _MOST_CANDIDATES, "code", every=True))
    passages = [one for one in (*hits, *tx.passages.get(holding)) if one.kind in CALLABLE]
    titled = {one.node_id for one in passages if subject.share(one.heading.rpartition(".")[2])}
    for node in graph.read(graph.allowed(titled)):
        said = f"{node.title} {' '.join(node.props['path'].split('/')[-2:])}"
        name = node.title.rpartition(".")[2]
        aptness, is_phrase = subject.aptness(name), len(terms_of(name) & subject.weights.keys()) > 1
        if subject.share(said) >= _IN_PLACE or (is_phrase and aptness == subject.share(name) >= _IN_PLAIN_NAME):
            scores[node.id] = subject.share(said) + aptness + 3 * substance(node)
    overrides = tx.edges.of(scores, "out", relations=["overrides"]) if scores else []
    special = {edge.from_id for edge in overrides if edge.to_id in scores}
    return sorted((id for id in scores if id not in special), key=lambda id: -scores[id])
