"""Finds the files that may register a path, by the words in the index."""

import re

from loregraph.areas.code.routes.patterns import Segments, literals
from loregraph.areas.code.routes.statements import registers
from loregraph.language.terms import index_terms, word_terms
from loregraph.model.filters import Filter
from loregraph.model.nodes import Source
from loregraph.store.protocol import Transaction

MOST_FILES = 20
_MOST_PASSAGES = 150  # for each word of the path
_ROUTING_WORDS = ("route", "router", "handle", "mapping", "urlpatterns", "app")


def likely_sources(tx: Transaction, method: str, asked: Segments, lane: str) -> list[Source | None]:
    """Returns the files that seem to register a part of the path, those with most of it first."""
    words, ids = literals(asked), set[int]()
    for word in words or [method.lower() or "route"]:
        terms = [word_terms(part).partition(" ")[0] for part in re.findall(r"\w+", word)]
        matching = tx.passages.matching(terms, Filter(), _MOST_PASSAGES, lane, every=True)
        ids.update(matching)
        if len(matching) >= _MOST_PASSAGES:
            for more in index_terms(" ".join(_ROUTING_WORDS))[0]:
                ids.update(tx.passages.matching([*terms, more], Filter(), MOST_FILES, lane, every=True))
    written = re.compile(rf"""(?i)["'`/:^]({"|".join(map(re.escape, words)) or "/"})(?![\w-])""")
    held: dict[str, set[str]] = {}
    for passage in tx.passages.get(ids):
        if (found := written.findall(passage.text)) and registers(passage.text, words):
            held.setdefault(passage.node_id, set()).update(found)
    labels = tx.nodes.labels(Filter(ids=tuple(held))) if held else []
    labels.sort(key=lambda label: (-len(held[label.id]), str(label.source)))
    return list(dict.fromkeys(label.source for label in labels))[:MOST_FILES]
