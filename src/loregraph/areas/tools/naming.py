"""Finds the tools and servers that a request names. A name that is also a word counts only where it is used as one."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick

from loregraph.areas.tools.structure import telling
from loregraph.language.names import spaced
from loregraph.language.terms import fold, index_terms
from loregraph.model.nodes import Node

_SHORTEST = 3
_WORD = re.compile(r"[^\W_]+")
_CODED = re.compile(r"[_/]|[a-z][A-Z]")
# What stands before a name, and after it.
_MARKED_BEFORE = re.compile(r"(?:(?<!\S)@|`)$")
_MARKED_AFTER = re.compile(r"(?i)(?:'s)? (?:mcp|tool|server|agent|skill|plugin)\b")
_PLACED = re.compile(r"(?i)\b(?:on|in|from|via|using|use|through|with|ask) (?:my |our )?$")
_OPENING = re.compile(r"(?i)\W*(?:(?:can|could|would) you )?(?:please )?")
_OBJECT = re.compile(r"(?i) (?!is\b|was\b)")
_AROUND = 30  # characters
_MOST_READ = 4000  # characters


class Named(NamedTuple):
    name: str
    places: list[int]
    of_server: bool


class Names:
    def __init__(self, nodes: Sequence[Node], terms: Sequence[Collection[str]]) -> None:
        found: dict[tuple[str, bool], list[int]] = {}
        for place, node in enumerate(nodes):
            own = {(_plain(form), False) for name in (node.title, *node.aliases) for form in (name, spaced(name))}
            for key in own | {(_plain(str(name)), True) for name in node.props.get("synonyms", ())}:
                found.setdefault(key, []).append(place)
        self._named = [
            Named(name, places, of_server) for (name, of_server), places in found.items() if len(name) >= _SHORTEST
        ]
        self._automaton = AhoCorasick([f" {named.name} " for named in self._named])
        self._terms = terms
        # A name that opens its own description, as `search` does "Search the web", is a verb.
        self._verbs = {name for node in nodes if _plain(node.body[:40]).startswith(f"{(name := _plain(node.title))} ")}
        self._vocabularies: dict[int, set[str]] = {}

    def called(self, command: str) -> list[int]:
        """The places of what has just this name."""
        name = _plain(command)
        found = (self._named[at] for at, _, _ in self._automaton.find_matches_as_indexes(f" {name} ", overlapping=True))
        return [place for named in found if named.name == name for place in named.places]

    def in_request(self, request: str) -> tuple[list[Named], list[Named]]:
        """The names that are meant as such, and those that are there as mere words."""
        request = fold(request[:_MOST_READ])
        spans = list(_WORD.finditer(request))
        text = f" {' '.join(word[0].casefold() for word in spans)} "
        matches = self._automaton.find_matches_as_indexes(text, overlapping=True)
        words, meant = telling(request) if matches else set(), dict[int, bool]()
        for at, first, last in matches:
            start, end = spans[text.count(" ", 0, first)].start(), spans[text.count(" ", 0, last) - 2].end()
            meant[at] = meant.get(at) or self._is_meant(at, request[:start], request[start:end], request[end:], words)
        return [self._named[at] for at in meant if meant[at]], [self._named[at] for at in meant if not meant[at]]

    def _is_meant(self, at: int, before: str, written: str, after: str, words: set[str]) -> bool:
        """It is written as a name is, or the rest of the request is about what the named thing does."""
        named = self._named[at]
        if _CODED.search(written) or _MARKED_BEFORE.search(before[-2:]) or _MARKED_AFTER.match(after):
            return True
        if not (own := telling(named.name)):
            return False
        if named.name in self._verbs and _OPENING.fullmatch(before) and _OBJECT.match(after):
            return True
        if at not in self._vocabularies:
            self._vocabularies[at] = {term for place in named.places for term in self._terms[place]}
        others = words - own - set(index_terms(named.name)[0])
        shared = len(others & self._vocabularies[at])
        if named.of_server and _PLACED.search(before[-_AROUND:]):
            return bool(shared) or len(others) <= 1
        is_relevant = bool(shared) or len(own) > 1 or (named.of_server and "?" in after)
        return is_relevant and 2 * (shared + len(own)) > len(others) + len(own)


def _plain(text: str) -> str:
    return " ".join(word.casefold() for word in _WORD.findall(fold(text)))
