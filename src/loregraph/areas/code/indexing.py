"""How code is found."""

import string

from loregraph.areas.code import FORMAT
from loregraph.areas.code.folds import hidden_lines, without_counts
from loregraph.areas.code.texts.indexing import passages_of
from loregraph.engine.symbols import symbol_key
from loregraph.engine.write.entries import file_names
from loregraph.language import passages
from loregraph.language.terms import WordCache, humps, word_terms
from loregraph.model.nodes import Node, Passage
from loregraph.store.values import Entry, IndexedPassage

_MARKS = string.punctuation.replace("_", "").encode()
_SPACED = bytes.maketrans(_MARKS, b" " * len(_MARKS))
_SYNTAX = """self this cls def function func fn const let var return if elif else for in is not and or none null nil
undefined true false new import from as await async public private protected static final void pub mut str int"""
_UNTELLING = frozenset(_SYNTAX.split())


def entry(node: Node, lane: str) -> Entry:
    if FORMAT in node.props:
        return _of_text_file(node, lane)
    found, hidden = list[IndexedPassage](), 0
    for passage in passages.split(node.body, node.title, node.props.get("first_line", 1)):
        line = passage.line + hidden if found else node.props.get("line", 1)
        hidden += hidden_lines(passage.text)
        text = without_counts(passage.text)  # so that an edit of a method leaves its class's vector alone
        terms = _terms(f"{node.title} {text}")
        found.append(IndexedPassage(Passage(text, node.title, line), terms, terms.count(" ") + 1, lane))
    return Entry(node, found, file_names(node) if node.parent is None else [symbol_key(node.title)])


def _of_text_file(node: Node, lane: str) -> Entry:
    found = []
    for passage, words in passages_of(node):
        terms = _terms(f"{passage.heading} {words} {passage.text}")
        found.append(IndexedPassage(passage, terms, terms.count(" ") + 1, lane))
    return Entry(node, found, file_names(node))


def gist(heading: str, text: str) -> str:
    """Each word once, without the syntax. A small model finds that as well as the code, and in a third of the time."""
    name = _words(heading)
    return f"{' '.join(name)}: {' '.join(w for w in dict.fromkeys(_words(text)) if w not in _UNTELLING)}"


def _words(code: str) -> list[str]:
    return [hump.lower() for name in code.encode().translate(_SPACED).decode().split() for hump in humps(name)]


def _terms(code: str) -> str:
    """Of each word once, without the marks. How often code repeats a variable says nothing."""
    return " ".join(filter(None, map(_of_word, dict.fromkeys(code.encode().translate(_SPACED).split()))))


_of_word = WordCache[bytes, str](lambda word: " ".join(map(word_terms, word.decode().split()))).__getitem__
