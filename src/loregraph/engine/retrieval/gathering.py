"""The arms of a search. Each gathers passages or nodes that pass the filter; none ranks them."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from loregraph.engine.retrieval.question import Question
from loregraph.language.dates import find_periods, now
from loregraph.language.names import exact_key, name_key
from loregraph.model import limits
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.store.protocol import Transaction

_POSTINGS = 2000  # that one query of the index may rank
_POSTINGS_PER_CANDIDATE = 80  # the further ones for a long query
_MOST_TOGETHER = 6
_MOST_NAMED = 50
_MOST_EDGES = 200
_SPAN = r"\b(?:last|past) (\d{1,3}) (day|week|month)s?\b"
_DAYS = {"day": 1, "week": 7, "month": 30}
_TAG = 0.6  # a tag names a node less surely than its title does


def by_keyword(tx: Transaction, question: Question, lane: str, where: Filter, limit: int) -> list[int]:
    """A long query is looked for twice: by all of its terms, and by those of its first line."""
    counts = question.frequencies[lane]
    terms = [term for term in question.weights if counts[term]]
    budget = _POSTINGS + question.verbosity * limit * _POSTINGS_PER_CANDIDATE
    found = _rarest_first(tx, terms, counts, budget, lane, where, limit)
    if question.verbosity and len(headline := [t for t in terms if t in question.headline_terms]) < len(terms):
        found += _rarest_first(tx, headline, counts, _POSTINGS, lane, where, limit // 2)
    return found


def _rarest_first(
    tx: Transaction,
    terms: Sequence[str],
    counts: Mapping[str, int],
    budget: float,
    lane: str,
    where: Filter,
    limit: int,
) -> list[int]:
    """A common term is left to the scoring, unless the rare ones find too little."""
    found: list[int] = []
    while terms and len(found) < limit:
        postings, taken = counts[terms[0]], 1
        while taken < len(terms) and postings + counts[terms[taken]] <= budget:
            postings, taken = postings + counts[terms[taken]], taken + 1
        if taken < min(len(terms), _MOST_TOGETHER) and not found:  # what holds several may rank low on the first alone
            for together in dict.fromkeys([tuple(terms[:_MOST_TOGETHER]), tuple(terms[taken - 1 : taken + 1])]):
                rarest = min(counts[term] for term in together)
                found += tx.passages.matching(together, where, limit // 2, lane, every=True, at_most=rarest)
        if len(found) >= limit // 2 and postings > budget:
            break
        found += tx.passages.matching(terms[:taken], where, limit, lane, at_most=postings)
        terms = terms[taken:]
    return found


def by_recency(tx: Transaction, question: Question, where: Filter, limit: int) -> list[int]:
    """The newest passages of each lane that hold every term, or else any."""
    terms = list(question.weights)
    for every in (True, False) if terms else ():
        found = [
            id
            for lane in question.frequencies
            for id in tx.passages.matching(terms, where, limit, lane, every=every, newest=True)
        ]
        if found:
            return found
    return []


def by_name(tx: Transaction, query: str, where: Filter) -> dict[str, float]:
    """The ids of the nodes whose title, alias, path or tag the query is, each with how surely that names it."""
    if len(query) > limits.TITLE_CHARACTERS:
        return {}
    named = tx.nodes.named([name_key(query), exact_key(query)]).values()
    ids = tuple(label.id for labels in named for label in labels)
    tagged = tx.nodes.ids(replace(where, tags=(*where.tags, query)), _MOST_NAMED)
    titled = tx.nodes.ids(replace(where, ids=ids), _MOST_NAMED) if ids else []
    return dict.fromkeys(tagged, _TAG) | dict.fromkeys(titled, 1.0)


def in_period(question: Question, where: Filter) -> Filter | None:
    """The filter narrowed to around the dates that the question names. Things are told some days after they happen."""
    periods = [period for period in question.periods if not period.yearly]
    if not periods:
        return None
    after = min(period.start for period in periods) - timedelta(days=1)
    before = max(period.end for period in periods) + timedelta(days=7)
    return replace(where, after=max(after, where.after or after), before=min(before, where.before or before))


def without_times(text: str) -> str:
    return re.sub(_SPAN, " ", find_periods(text, now())[1], flags=re.IGNORECASE)


def in_named_time(question: Question, where: Filter) -> Filter:
    """Returns the filter narrowed to just the time that the question names, such as "since Monday"."""
    today = now()
    if span := re.search(_SPAN, question.text.lower()):
        start, end = today - timedelta(days=int(span[1]) * _DAYS[span[2]]), None
    elif question.periods:
        period = question.periods[0]
        start = _last_time(period.start, today) if period.yearly else period.start
        if question.asks("before"):
            return replace(where, before=min(start, where.before or start))
        end = None if question.asks("since") else start + (period.end - period.start)
    else:
        return where
    ends = [one for one in (end, where.before) if one]
    return replace(where, after=max(start, where.after or start), before=min(ends, default=None))


def _last_time(day: datetime, today: datetime) -> datetime:
    """When a day that was named without a year last came round."""
    year = today.year if (day.month, day.day) <= (today.month, today.day) else today.year - 1
    return day.replace(year=year, day=1) + timedelta(days=day.day - 1)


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
