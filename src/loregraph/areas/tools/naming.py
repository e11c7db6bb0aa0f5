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
_MARKED = r"(?i:\b{0}(?:'s)? (?:mcp|tool|server|agent|skill|plugin)\b|(?<!\S)@{0}\b|`{0}`)"
_PLACED = r"(?i:\b(?:on|in|from|via|using|use|through|with|ask) (?:my |our )?{0}\b)"
_ORDERED = r"(?i:\W*(?:(?:can|could|would) you )?(?:please )?{0} (?!is\b|was\b))"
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
        return [place for at in self._matches(name) if self._named[at].name == name for place in self._named[at].places]

    def in_request(self, request: str) -> tuple[list[Named], list[Named]]:
        """The names that are meant as such, and those that are there as mere words."""
        request = fold(request[:_MOST_READ])
        matches = self._matches(_plain(request))
        words = telling(request) if matches else set()
        meant = [at for at in matches if self._is_meant(at, request, words)]
        return [self._named[at] for at in meant], [self._named[at] for at in matches if at not in meant]

    def _matches(self, text: str) -> list[int]:
        return list(
            dict.fromkeys(at for at, _, _ in self._automaton.find_matches_as_indexes(f" {text} ", overlapping=True))
        )

    def _is_meant(self, at: int, request: str, words: set[str]) -> bool:
        """It is written as a name is, or the rest of the request is about what the named thing does."""
        named = self._named[at]
        own, pattern = telling(named.name), r"[\W_]+".join(map(re.escape, named.name.split()))
        written = re.findall(rf"(?i)\b{pattern}\b", request)
        if any(re.search(r"[_/]|[a-z][A-Z]", form) for form in written) or re.search(_MARKED.format(pattern), request):
            return True
        if not own:
            return False
        if named.name in self._verbs and re.match(_ORDERED.format(pattern), request):
            return True
        if at not in self._vocabularies:
            self._vocabularies[at] = {term for place in named.places for term in self._terms[place]}
        others = words - own - set(index_terms(named.name)[0])
        shared = len(others & self._vocabularies[at])
        if named.of_server and re.search(_PLACED.format(pattern), request):
            return bool(shared) or len(others) <= 1
        return (bool(shared) or len(own) > 1 or named.of_server) and 2 * (shared + len(own)) > len(others) + len(own)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", fold(text).casefold()))
