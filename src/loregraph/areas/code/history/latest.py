"""Lists the commits that answer "what changed lately in X?", "who knows X?" and "what was reverted?"."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta

from loregraph.areas.code import COMMIT, FILE_KINDS, HISTORY, TOUCHES
from loregraph.areas.code.history import changes
from loregraph.areas.code.mentions import Mentions
from loregraph.engine.core import Engine
from loregraph.engine.retrieval.features import terms_of
from loregraph.engine.retrieval.question import Question
from loregraph.language.dates import find_periods, now
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_MOST_LISTED = 10
_MOST_MATCHES = 500
_MOST_SYMBOLS = 3
_SPAN = r"\b(?:last|past) (\d{1,3}) (day|week|month)s?\b"
_DAYS = {"day": 1, "week": 7, "month": 30}
_ASKING = frozenset(
    index_terms(
        """change commit modify modification touch edit update land merge ship happen happening work go going done made
        lately recent recently latest last newest past since few new history git log revert roll back undo undone
        know wrote maintain list show tell give summarize summarise anything anyone code codebase file folder
        directory module package function method class area part repo repository project branch around side"""
    )[0]
)
"""The terms that only ask for a list, and name no subject."""


def latest_commits(
    engine: Engine, tx: Transaction, question: Question, mentions: Mentions, where: Filter, *, reverts: bool
) -> tuple[list[Candidate], list[str]]:
    """Returns the newest commits on the question's subject and in its time, and warnings. Or only the `reverts`."""
    ids, warnings = _on_subject(engine, tx, question, mentions)
    if reverts:
        ids = _reverts(tx) if ids is None else _reverts(tx).intersection(ids)
    where = replace(_in_time(question, where), kinds=(COMMIT,), ids=None if ids is None else tuple(ids))
    found = tx.passages.get(tx.passages.newest(where, _MOST_LISTED)) if ids is None or ids else []
    return sorted(found, key=lambda passage: (-passage.seconds, -passage.id)), warnings


def subject_terms(question: Question) -> set[str]:
    """What a question for a list is about, if anything."""
    undated = re.sub(_SPAN, " ", find_periods(question.text, now())[1], flags=re.IGNORECASE)
    return {term for term in index_terms(undated)[0] if term not in _ASKING and not _is_count(term)}


def _is_count(term: str) -> bool:
    return term.isdigit() and int(term) <= _MOST_LISTED


def _on_subject(
    engine: Engine, tx: Transaction, question: Question, mentions: Mentions
) -> tuple[Collection[str] | None, list[str]]:
    """The ids of the commits, or None if the question has no subject.

    A subject is a file, a symbol, words of a path, or else words of the messages.
    """
    if mentions.files:
        return _touching(tx, mentions.files), []
    if symbols := tx.nodes.get([id for ids in mentions.named for id in ids][:_MOST_SYMBOLS]):
        histories = [changes.of_symbol(engine, tx, symbol) for symbol in symbols.values()]
        ids = {change.commit.id for history in histories for change in history.changes}
        return ids, [warning for history in histories for warning in history.warnings]
    if not (terms := subject_terms(question)):
        return None, []
    folders = tuple(f"{word.strip('/')}/" for word in re.findall(r"[\w.-]*/[\w./-]*", question.text))
    paths = {
        label.id: label.source.path
        for label in tx.nodes.labels(Filter(kinds=FILE_KINDS, origin="extracted"))
        if label.source
    }
    files = [id for id, path in paths.items() if any(f"/{folder}" in f"/{path}" for folder in folders)]
    files = files or [id for id, path in paths.items() if terms <= terms_of(path.replace("/", " "))]
    return _touching(tx, files) if files else {passage.node_id for passage in _holding(tx, terms)}, []


def _touching(tx: Transaction, files: Collection[str]) -> set[str]:
    return {edge.from_id for edge in tx.edges.of(files, "in", relations=[TOUCHES])}


def _holding(tx: Transaction, terms: Collection[str]) -> list[Candidate]:
    return tx.passages.get(tx.passages.matching(sorted(terms), Filter(), _MOST_MATCHES, HISTORY, every=True))


def _reverts(tx: Transaction) -> set[str]:
    commits = tx.nodes.get({passage.node_id for passage in _holding(tx, index_terms("revert")[0])})
    return {id for id, commit in commits.items() if "reverts" in commit.props}


def _in_time(question: Question, where: Filter) -> Filter:
    today = now()
    if span := re.search(_SPAN, question.text.lower()):
        start, end = today - timedelta(days=int(span[1]) * _DAYS[span[2]]), None
    elif question.periods:
        period = question.periods[0]
        start = _last_time(period.start, today) if period.yearly else period.start
        end = None if question.asks("since") else start + (period.end - period.start)
    else:
        return where
    ends = [one for one in (end, where.before) if one]
    return replace(where, after=max(start, where.after or start), before=min(ends, default=None))


def _last_time(day: datetime, today: datetime) -> datetime:
    """When a day that was named without a year last came round."""
    year = today.year if (day.month, day.day) <= (today.month, today.day) else today.year - 1
    return day.replace(year=year, day=1) + timedelta(days=day.day - 1)
