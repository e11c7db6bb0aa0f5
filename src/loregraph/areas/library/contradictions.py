"""Suspects two claims of contradicting each other when they are the same but for a "not" or a number."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from loregraph.language.terms import index_terms

_NEGATION = re.compile(r"(?i)\b(?:not|no|never|cannot|neither)\b|n['’]t\b")
_NUMBER = re.compile(r"(?<![\w.-])\d+(?:[.,]\d+)*(?!\w)")
_ASIDE = re.compile(r"\([^()]*\)")
_NO_SUBJECT = frozenset(index_terms("never always however therefore thus recommended")[0])
_FEWEST_TERMS = 3
_MOST_ALIKE = 12


class _Stance(NamedTuple):
    id: str
    denies: bool
    numbers: frozenset[str]


def suspected(claims: Mapping[str, str], places: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Takes their texts and places by id. Those that differ in a number are a list if many, or in one place."""
    alike: dict[tuple[str, ...], list[_Stance]] = {}
    for id, text in sorted(claims.items()):
        text = _ASIDE.sub("", text)
        terms = tuple(term for term in index_terms(_NUMBER.sub("", text))[0] if term not in _NO_SUBJECT)
        if len(terms) >= _FEWEST_TERMS:
            stance = _Stance(id, len(_NEGATION.findall(text)) % 2 == 1, frozenset(_NUMBER.findall(text)))
            alike.setdefault(terms, []).append(stance)
    for stances in (stances for stances in alike.values() if len(stances) <= _MOST_ALIKE):
        for one, other in combinations(stances, 2):
            same_numbers = one.numbers == other.numbers
            one_differs = len(one.numbers - other.numbers) == len(other.numbers - one.numbers) == 1
            one_differs &= places[one.id] != places[other.id]
            if (same_numbers and one.denies != other.denies) or (one_differs and not one.denies and not other.denies):
                yield one.id, other.id
