"""Parses a query, once, into its terms and the authors and times that it names."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from heapq import nlargest
from typing import NamedTuple

from loregraph.language import headlines
from loregraph.language.dates import Period, find_periods, now
from loregraph.language.english import ASKS, GOINGS_ON, NOT_NAMES, ROLES, STOP_WORDS
from loregraph.language.prompts import is_question, points_back
from loregraph.language.terms import fold, index_terms, query_terms
from loregraph.store.protocol import Transaction

FEW_PASSAGES = 20
"""About what one conversation or page says of a thing. A word in more of them is the project's common vocabulary."""
_MOST_TERMS = 500
_MOST_CLAUSES = 24
_ENOUGH_TERMS = 4  # a passage that holds this many of the rarest terms covers a query
_PRIOR_PASSAGES = 20  # keeps a term's weight sane in a graph of three notes
_ENOUGH_PASSAGES = 100  # from here on, it means something that a term is in none of them
_OFF_TOPIC = 0.25  # authors and dates have features of their own, and count little as terms
_PASTED = 0.5  # for a term that is only in pasted code, a log or a list of versions
_SHORT, _LONG = 12, 48  # terms
_REPORT = 0.5  # the verbosity from which a query is a report and not a question


class Clause(NamedTuple):
    terms: frozenset[str]
    enough: float
    """The weight of terms that covers it."""


class Unasked(NamedTuple):
    """What is known of a prompt that is no question to the graph."""

    is_follow_up: bool = False
    files_held: Collection[str] = ()
    """The paths of those that the agent has already opened."""


class Question(NamedTuple):
    text: str
    headline: str
    """The line that says what it is after, which is mostly the first."""
    topic: str
    """The text without the authors' names, which would outweigh all else in its vector."""
    verbosity: float
    """From 0 for a sentence to 1 for an issue or a stack trace."""
    weights: dict[str, float]
    """The terms that some passage holds, the heaviest first."""
    full_weight: float
    """That of its few heaviest terms, which is the scale for other weights."""
    headline_terms: frozenset[str]
    frequencies: Mapping[str, Mapping[str, int]]
    """How many passages hold each term, by lane."""
    clauses: list[Clause]
    """The whole query, and then each thing that it asks."""
    unknown: float
    """The share of the query's weight that lies in words which no lane has, but for a passive one."""
    authors: dict[str, float]
    """Those whom it names. The first is usually whom it is about, and counts most."""
    author_words: list[str]
    periods: list[Period]
    only_when: bool
    """Whether it asks about a time and nothing else, as "what happened yesterday?" does."""
    unasked: Unasked | None = None

    @property
    def is_unasked(self) -> bool:
        """Whether it is a prompt that is no question to the graph, and must not wait for a slow lookup."""
        return self.unasked is not None

    @property
    def is_follow_up(self) -> bool:
        return self.unasked is not None and self.unasked.is_follow_up

    @property
    def stands_alone(self) -> bool:
        """Whether it can be understood without its conversation."""
        return not (self.is_follow_up and points_back(self.text))

    @property
    def is_plain_question(self) -> bool:
        """Whether it is short, stands alone and asks to be told something."""
        return not self.is_report and self.stands_alone and is_question(self.text)

    @property
    def is_report(self) -> bool:
        """Whether it is a long text, such as an issue or a stack trace."""
        return self.verbosity >= _REPORT

    @property
    def is_only_headline(self) -> bool:
        return self.text == self.headline

    def asks(self, pattern: str) -> bool:
        """Whether the headline has these whole words, in any case."""
        return bool(pattern) and re.search(rf"\b(?:{pattern})\b", self.headline.lower()) is not None

    def requests(self, pattern: str) -> bool:
        """As `asks`, but never for a long text, whose title tells of a thing without asking for it."""
        return not self.is_report and self.asks(pattern)


def parse_question(tx: Transaction, query: str, sizes: Mapping[str, int], passive: Collection[str] = ()) -> Question:
    """`sizes` has the number of passages in each lane that is searched. The `passive` ones affect no term's weight."""
    terms = query_terms(query)[:_MOST_TERMS]
    verbosity = min(1.0, math.log(max(len(terms), _SHORT) / _SHORT, _LONG / _SHORT))
    periods, undated = find_periods(query, now()) if verbosity < 1 else ([], query)  # a log's dates ask for nothing
    authors, author_words = _authors_named(fold(query), tx.nodes.authors_of_parts())
    topic = _without(author_words, query)
    subject = Counter(index_terms(_without(author_words, undated))[0])
    frequencies = tx.passages.frequencies(terms, sizes)
    active = [lane for lane in frequencies if lane not in passive]
    passages = sum(sizes[lane] for lane in active)
    counts = {term: sum(frequencies[lane][term] for lane in active) for term in terms}
    known = {term for term in terms if any(in_lane[term] for in_lane in frequencies.values())}
    headline = headlines.headline(query)
    told = set(index_terms(f"{headline} {headlines.prose(query)}")[0] if "\n" in query else terms)
    weights = {
        term: _idf(count, passages) * _emphasis(subject, term) * (1.0 if term in told else _PASTED)
        for term, count in counts.items()
    }
    clauses = [Clause(frozenset(terms), _heaviest(weights, terms, round(_ENOUGH_TERMS * (1 + 2 * verbosity))))]
    clauses += [Clause(part, _heaviest(weights, part, _ENOUGH_TERMS)) for part in _clauses(undated, verbosity)]
    unknown = 0.0
    if passages > _ENOUGH_PASSAGES and terms:
        unknown = sum(weights[term] for term in terms if not counts[term]) / sum(weights.values())
    return Question(
        text=query,
        headline=headline,
        topic=topic if index_terms(topic)[0] else query,
        verbosity=verbosity,
        weights={term: weights[term] for term in sorted(terms, key=lambda term: -weights[term]) if term in known},
        headline_terms=frozenset(known.intersection(query_terms(headline))) or frozenset(terms),
        full_weight=_heaviest(weights, terms, _ENOUGH_TERMS) or 1.0,
        frequencies=frequencies,
        clauses=clauses,
        unknown=unknown,
        authors=authors,
        author_words=author_words,
        periods=periods,
        only_when=bool(periods) and subject.keys() <= GOINGS_ON,
    )


def _idf(count: int, passages: int) -> float:
    return math.log(1 + max(1, passages + _PRIOR_PASSAGES - count) / (max(count, 1) + 0.5))


def _emphasis(subject: Mapping[str, int], term: str) -> float:
    """A term that the query repeats counts up to twice."""
    if term in subject:
        return 2 * subject[term] / (subject[term] + 1)
    return _OFF_TOPIC if subject else 1.0


def _heaviest(weights: Mapping[str, float], terms: Iterable[str], count: int) -> float:
    return sum(nlargest(count, (weights.get(term, 0.0) for term in terms)))


def _clauses(query: str, verbosity: float) -> list[frozenset[str]]:
    """The terms of each sentence of a query that has several. A report counts only its ends and its questions."""
    parts = [part for part in re.split(rf"(?<=[.?!;:])\s|\n|(?:,| and) (?={ASKS})", query) if part.strip()]
    clauses = []
    for at, part in enumerate(parts if len(parts) > 1 else ()):
        is_asking = part.endswith("?") or re.match(rf"(?i)\s*{ASKS}", part) is not None
        if is_asking or verbosity < _REPORT or at in (0, len(parts) - 1):
            terms = frozenset(index_terms(part)[0])
            if len(terms) > 2 or (terms and is_asking and verbosity < _REPORT):
                clauses.append(terms)
    return clauses[:_MOST_CLAUSES]


def _authors_named(query: str, authors: Iterable[str]) -> tuple[dict[str, float], list[str]]:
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
