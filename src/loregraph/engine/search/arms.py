"""The arms of a search. Each gathers passages that pass the filter; none ranks them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from loregraph.engine.search.question import Question
from loregraph.engine.symbols import named_in, paths_in, symbols_named, whole_names
from loregraph.language.names import exact_key, name_key
from loregraph.model import limits
from loregraph.model.filters import Filter
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_MOST_POSTINGS = 2000
_MOST_TOGETHER = 6
_MOST_NAMED = 50
_MOST_EDGES = 200
_TAG = 0.6
_PLAIN_WORD = 0.2
_CODED = re.compile(r"[\w.:/]*(?:\w[_.]\w|::|[a-z][A-Z]|\w(?=\())[\w.:/]*(?<![.:])")
_CAPITALS = re.compile(r"\b[A-Z]{3,}\b")
REACH = (-2, -1, 1, 2)
"""The turns around a turn, by their distance from it."""


def by_keyword(tx: Transaction, question: Question, where: Filter, limit: int) -> list[int]:
    """Looks for the rarest terms first. A common one is left to the scoring, unless the rare ones find too little."""
    found: list[int] = []
    terms = list(question.weights)
    while terms and len(found) < limit:
        postings, count = question.frequencies[terms[0]], 1
        while count < len(terms) and (postings := postings + question.frequencies[terms[count]]) <= _MOST_POSTINGS:
            count += 1
        if len(terms) > count and not found:  # what holds several of the terms may rank low on the first alone
            for together in dict.fromkeys([tuple(terms[:_MOST_TOGETHER]), tuple(terms[count - 1 : count + 1])]):
                rarest = min(map(question.frequencies.__getitem__, together))
                found += _matching(tx, together, where, limit // 2, every=True, at_most=rarest)
        if len(found) < limit // 2 or question.frequencies[terms[0]] <= _MOST_POSTINGS:
            held = sum(map(question.frequencies.__getitem__, terms[:count]))
            found += _matching(tx, terms[:count], where, limit, at_most=held)
        else:
            break
        terms = terms[count:]
    return found


def by_recency(tx: Transaction, question: Question, where: Filter, limit: int) -> list[int]:
    """The newest passages that hold every term, or else any."""
    terms = list(question.weights)
    if not terms:
        return []
    found = _matching(tx, terms, where, limit, every=True, newest=True)
    return found or _matching(tx, terms, where, limit, newest=True)


def _matching(tx: Transaction, terms: Sequence[str], where: Filter, limit: int, **how: Any) -> list[int]:
    return [id for lane in tx.passages.lanes() for id in tx.passages.matching(terms, where, limit, lane, **how)]


def by_name(tx: Transaction, query: str, where: Filter) -> dict[str, float]:
    """The ids of the nodes whose title, alias or path the query is, and less strongly whose tag."""
    if len(query) > limits.TITLE_CHARACTERS:
        return {}
    named = tx.nodes.named([name_key(query), exact_key(query)]).values()
    ids = tuple(label.id for labels in named for label in labels)
    tagged = tx.nodes.ids(replace(where, tags=(*where.tags, query)), _MOST_NAMED)
    return dict.fromkeys(tagged, _TAG) | dict.fromkeys(
        tx.nodes.ids(replace(where, ids=ids), _MOST_NAMED) if ids else (), 1.0
    )


def by_symbol(tx: Transaction, query: str, where: Filter) -> dict[str, float]:
    """The ids of the symbols that the query is, or names by a word that only code would have."""
    words = query.split()
    coded = [*named_in(query), *(found[0] for word in words if (found := _CODED.search(word)))][:_MOST_TOGETHER]
    strengths: dict[str, float] = {}
    plain = _CAPITALS.findall(query)[:_MOST_TOGETHER]  # a constant, or else an abbreviation
    for name in dict.fromkeys(words if len(words) == 1 else [*plain, *coded]):
        named = whole_names(symbols_named(tx, name), name) if len(name) <= limits.TITLE_CHARACTERS else []
        strength = 1.0 if len(words) == 1 and coded else _TAG if name in coded else _PLAIN_WORD
        strengths |= {label.id: strength / len(named) ** 0.25 for label in named}
    return _passing(tx, strengths, where)


def by_path(tx: Transaction, query: str, where: Filter) -> dict[str, float]:
    """The ids of the files that the query names among its words."""
    keys = [key for path in paths_in(query)[:_MOST_TOGETHER] for key in (exact_key(path), name_key(path))]
    named = (
        [[one.id for one in labels if one.origin == "extracted"] for labels in tx.nodes.named(keys).values()]
        if keys
        else []
    )
    strengths = {id: _TAG / len(ids) ** 0.25 for ids in sorted(named, key=len, reverse=True) for id in ids}
    return _passing(tx, strengths, where)


def _passing(tx: Transaction, strengths: dict[str, float], where: Filter) -> dict[str, float]:
    ids = tx.nodes.ids(replace(where, ids=tuple(strengths)), _MOST_NAMED) if strengths else []
    return {id: strengths[id] for id in ids}


def in_period(question: Question, where: Filter) -> Filter | None:
    """The filter narrowed to around the dates that the question names. Things are told some days after they happen."""
    periods = [period for period in question.periods if not period.yearly]
    if not periods:
        return None
    after = min(period.start for period in periods) - timedelta(days=1)
    before = max(period.end for period in periods) + timedelta(days=7)
    return replace(where, after=max(after, where.after or after), before=min(before, where.before or before))


def by_speaker(question: Question, where: Filter) -> Filter | None:
    return replace(where, authors=tuple(question.speakers)) if question.speakers and not where.authors else None


def around(tx: Transaction, best: Iterable[Candidate], known: Iterable[Candidate], where: Filter) -> list[Candidate]:
    """The turns before and after the best ones."""
    places = {(c.parent, c.position + step) for c in best if c.parent and c.position is not None for step in REACH}
    return tx.passages.at(places - {(c.parent, c.position) for c in known}, where) if places else []


def linked(tx: Transaction, strengths: dict[str, float], boosts: Mapping[str, float]) -> dict[str, float]:
    """What the best nodes pass on along their edges, by node id. A node with many edges passes less along each."""
    edges = tx.edges.of(strengths, origin="stated", limit=_MOST_EDGES)
    edges += tx.edges.of(strengths, relations=list({"links_to", *boosts}), origin="inferred", limit=_MOST_EDGES)
    others: dict[str, dict[str, float]] = {}
    for edge in edges:
        weight = edge.confidence * boosts.get(edge.relation, 1.0)
        others.setdefault(edge.from_id, {})[edge.to_id] = others.setdefault(edge.to_id, {})[edge.from_id] = weight
    passed: dict[str, float] = {}
    for id, strength in strengths.items():
        for other, confidence in others.get(id, {}).items():
            passed[other] = max(passed.get(other, 0.0), strength * confidence / len(others[id]) ** 0.5)
    return passed
