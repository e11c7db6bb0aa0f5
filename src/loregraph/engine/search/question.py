"""What a query asks for: its words, and the speakers and times that it names."""

import math
import re
from collections.abc import Iterable
from heapq import nlargest
from typing import NamedTuple

from loregraph.language.dates import Period, find_periods, now
from loregraph.language.english import ASKS, ASKS_WHEN, GOINGS_ON, NOT_NAMES, ROLES, STOP_WORDS
from loregraph.language.terms import fold, index_terms, query_terms
from loregraph.store.protocol import Transaction

_MOST_TERMS = 24
_MOST_LOOKED_UP = 500
_ENOUGH_TERMS = 4
_PRIOR_PASSAGES = 20  # keeps a word's weight sane in a graph of three notes
_ENOUGH_PASSAGES = 100  # from here on, it means something that a word is in none of them
_ASIDE = 0.25


class Question(NamedTuple):
    text: str
    """The query without the speakers' names, which would outweigh all else in its vector."""
    phrase: str
    """The query as it might stand in a text."""
    weights: dict[str, float]
    """The terms that some passage holds, the rarest first, each with its weight."""
    frequencies: dict[str, int]
    clauses: list[tuple[frozenset[str], float]]
    """The terms of the whole query, then of each thing that it asks; each with the weight that covers it."""
    unknown: float
    """The share of the query's weight that lies in words which the graph has never seen."""
    only_when: bool
    """Whether it asks about a time and nothing else, as "what happened yesterday?" does."""
    average_length: float
    speakers: dict[str, float]
    """The authors that it names. The first is usually whom it is about, and counts most."""
    names: list[str]
    periods: list[Period]
    asks_when: bool


def understand(tx: Transaction, query: str) -> Question:
    periods, undated = find_periods(query, now())
    speakers, names = _named(fold(query), tx.nodes.speakers())
    unnamed = _without(names, query)
    # Words that name a speaker or a date have signals of their own, and count little as words.
    terms = query_terms(query)[:_MOST_LOOKED_UP]
    subject = set(index_terms(_without(names, undated))[0])
    topical = subject or set(terms)
    by_lane = tx.passages.frequencies(terms, tx.passages.lanes()).values()
    frequencies = {term: sum(counts[term] for counts in by_lane) for term in terms}
    passages, length = tx.passages.totals()
    weights = {
        term: math.log(1 + (passages + _PRIOR_PASSAGES - count) / (max(count, 1) + 0.5))
        * (1 if term in topical else _ASIDE)
        for term, count in frequencies.items()
    }
    held = sorted((term for term in weights if frequencies[term]), key=lambda term: -weights[term])[:_MOST_TERMS]
    asked = [frozenset(terms), *_clauses(undated)]
    clauses = [(part, sum(nlargest(_ENOUGH_TERMS, (weights.get(term, 0.0) for term in part)))) for part in asked]
    unknown = sum(weight for term, weight in weights.items() if not frequencies[term] and len(terms) <= _ENOUGH_TERMS)
    return Question(
        text=unnamed if index_terms(unnamed)[0] else query,
        phrase=" ".join(query.casefold().split()).rstrip("?") or query,
        weights={term: weights[term] for term in held},
        frequencies=frequencies,
        clauses=clauses,
        unknown=min(1.0, unknown / (clauses[0][1] or 1)) if passages > _ENOUGH_PASSAGES else 0.0,
        only_when=bool(periods) and subject <= GOINGS_ON,
        average_length=max(1.0, length / max(1, passages)),
        speakers=speakers,
        names=names,
        periods=periods,
        asks_when=re.search(ASKS_WHEN, query.lower()) is not None,
    )


def _clauses(query: str) -> list[frozenset[str]]:
    """The terms of each sentence or question in a query that has several."""
    parts = re.split(rf"[.?!;:]\s|\n|(?:,| and) (?={ASKS})", query)[:_MOST_TERMS]
    termed = [(part, frozenset(index_terms(part)[0])) for part in parts] if len(parts) > 1 else []
    return [terms for part, terms in termed if len(terms) > 2 or (terms and re.match(rf"(?i)\s*{ASKS}", part))]


def _named(query: str, authors: Iterable[str]) -> tuple[dict[str, float], list[str]]:
    """The authors whose name, or a part of it, is a word of the query; and those words."""
    words = re.findall(r"[^\W_]+", query)
    places: dict[str, int] = {}
    for place, word in enumerate(words):
        ordinary = word.lower() in STOP_WORDS or word.lower() in NOT_NAMES
        if len(word) > 1 and (not ordinary or (place > 0 and word.istitle())):
            places.setdefault(word.lower(), place)
    found: dict[str, list[int]] = {}
    for author in authors:
        parts = re.findall(r"[^\W_]+", fold(author).lower())
        matched = [places[part] for part in parts if part in places]
        # Part of a name counts for people ("Ana" for "Ana Silva"), not for handles ("deploy" for "deploy-bot").
        if (
            matched
            and author.lower() not in ROLES
            and (len(matched) == len(parts) or (" " in author and author.istitle() and parts[0] in places))
        ):
            found[author] = matched
    first = min(map(min, found.values()), default=0)
    names = [words[place] for matched in found.values() for place in matched]
    return {author: 1.0 if min(matched) == first else 0.6 for author, matched in found.items()}, names


def _without(names: list[str], text: str) -> str:
    return re.sub(rf"\b(?:{'|'.join(map(re.escape, names))})\b(?:'s)?", "", fold(text)) if names else text
