"""How code is found and quoted."""

import string
from collections.abc import Mapping
from functools import lru_cache

from loregraph.areas.code.folds import folded_names, hidden_lines, without_counts
from loregraph.engine.symbols import symbol_key
from loregraph.engine.write.entries import file_names
from loregraph.language import passages
from loregraph.language.terms import humps, word_terms
from loregraph.model.nodes import Node, Passage
from loregraph.store.values import Candidate, Entry, IndexedPassage

_MARKS = string.punctuation.replace("_", "").encode()
_SPACED = bytes.maketrans(_MARKS, b" " * len(_MARKS))
_MOST_QUOTED = 3
_MOST_NAMES = 30
_LONGEST_LINE = 160
_SHORT_FUNCTION = 600  # characters
_SYNTAX = """self this cls def function func fn const let var return if elif else for in is not and or none null nil
undefined true false new import from as await async public private protected static final void pub mut str int"""
_UNTELLING = frozenset(_SYNTAX.split())


def entry(node: Node) -> Entry:
    found, hidden = list[IndexedPassage](), 0
    for passage in passages.split(node.body, node.title, node.props.get("first_line", 1)):
        line = passage.line + hidden if found else node.props.get("line", 1)
        hidden += hidden_lines(passage.text)
        text = without_counts(passage.text)  # so that an edit of a method leaves its class's vector alone
        terms = _terms(f"{node.title} {text}")
        found.append(IndexedPassage(Passage(text, node.title, line), terms, terms.count(" ") + 1))
    return Entry(node, found, file_names(node) if node.parent is None else [symbol_key(node.title)])


def gist(heading: str, text: str) -> str:
    """Each word once, without the syntax. A small model finds that as well as the code, and in a third of the time."""
    name = _words(heading)
    return f"{' '.join(name)}: {' '.join(w for w in dict.fromkeys(_words(text)) if w not in _UNTELLING)}"


def quotation(node: Node, passage: Candidate, weights: Mapping[str, float], leads: bool) -> tuple[int, str]:
    """The signature and summary, and the lines that hold more of the question.

    What leads is given whole if it is a short function, and else with the names that it defines.
    """
    if leads and node.kind in ("function", "method", "constant") and len(node.body) <= _SHORT_FUNCTION:
        return node.props["line"], node.body

    def held(text: str) -> set[str]:
        return weights.keys() & _terms(text).split(" ")

    head = [text for name in ("signature", "summary") if (text := node.props.get(name))]
    if leads and (names := folded_names(node.body)):
        head.append(f"defines {', '.join(names[:_MOST_NAMES])}{', …' * (len(names) > _MOST_NAMES)}")
    known, lines = held(" ".join([node.title, *head])), [line.strip() for line in passage.text.split("\n")]
    lines = [line for line in lines if not line.startswith("⋯")] or lines
    chosen: dict[int, str] = {}
    while len(chosen) < _MOST_QUOTED:
        best = max(range(len(lines)), key=lambda at: sum(weights[term] for term in held(lines[at]) - known))
        if not held(lines[best]) - known:
            break
        known |= held(lines[best])
        chosen[best] = f"… {lines[best][:_LONGEST_LINE]}"
    text = "\n".join([*head, *(chosen[at] for at in sorted(chosen))]) or lines[0][:_LONGEST_LINE]
    return node.props.get("line", 1) if node.parent else passage.line, text


def _words(code: str) -> list[str]:
    return [hump.lower() for name in code.encode().translate(_SPACED).decode().split() for hump in humps(name)]


def _terms(code: str) -> str:
    """Of each word once, without the marks. How often code repeats a variable says nothing."""
    return " ".join(filter(None, map(_of_word, dict.fromkeys(code.encode().translate(_SPACED).split()))))


@lru_cache(maxsize=50_000)
def _of_word(word: bytes) -> str:
    return " ".join(map(word_terms, word.decode().split()))
