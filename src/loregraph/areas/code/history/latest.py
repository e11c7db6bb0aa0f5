"""Lists the commits that answer "what changed lately in X?", "who knows X?" and "what was reverted?"."""

import re
from collections.abc import Collection
from typing import NamedTuple

from loregraph.areas.code import COMMIT, CONFIG, FILE_KINDS, HISTORY
from loregraph.areas.code.history import changes
from loregraph.areas.code.history.intent import Intent
from loregraph.areas.code.history.lookups import commit_ids_of
from loregraph.areas.code.mentions import find_mentions
from loregraph.engine.core import Engine
from loregraph.engine.retrieval.features import terms_of
from loregraph.engine.retrieval.gathering import in_named_time, without_times
from loregraph.engine.retrieval.question import Question
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_USUALLY_LISTED, _MOST_LISTED = 10, 50
_MOST_MATCHES = 500
_MOST_SYMBOLS = 3
_MOST_FOR_AUTHORS = 5000  # commits
_COUNT = r"\b(\d{1,3}) (?=(?:most recent |latest |last |newest )?(?:commit|change|fix|revert|pr|pull request)e?s\b)"
_AUTHOR = r"\b(?:by|did|has|from) ([^\W\d][\w.-]*)(?: ([^\W\d][\w.-]*))?"
_ASKING = frozenset(
    index_terms(
        """change commit modify modification touch edit update land merge ship happen happening work go going done made
        lately recent recently latest last newest past since few new history git log revert roll back undo undone
        know wrote maintain list show tell give summarize summarise anything anyone code codebase file folder
        directory module package function method class area part repo repository project branch around side
        logic activity fix pr prs pull got get time evolve before"""
    )[0]
)
"""The terms that only ask for a list, and name no subject."""


class Listing(NamedTuple):
    commits: list[Candidate]
    warnings: list[str]
    is_certain: bool
    """False if only words of the messages are its subject, which the question may have meant otherwise."""


class _Subject(NamedTuple):
    commits: Collection[str] | None
    """None if the question has no subject."""
    is_code: bool = True
    warnings: Collection[str] = ()


def latest_commits(engine: Engine, tx: Transaction, question: Question, intent: Intent, where: Filter) -> Listing:
    """Returns the newest commits on the question's subject, by its author and in its time."""
    text = re.sub(_COUNT, " ", without_times(question.text), flags=re.IGNORECASE)
    authors, text = _authors_named(tx, text, where)
    ids, is_code, warnings = _subject(engine, tx, question, text)
    if not is_code and not intent.latest:
        return Listing([], [], False)
    if intent.reverts:
        ids = _reverts(tx) if ids is None else _reverts(tx).intersection(ids)
    if ids is None and question.is_unasked and not (authors or question.periods):
        return Listing([], [], False)  # to an agent, "the latest changes" are mostly its own
    where = replace(in_named_time(question, where), kinds=(COMMIT,), ids=None if ids is None else tuple(ids))
    where = replace(where, authors=authors or where.authors)
    count = re.search(_COUNT, question.text.lower())
    limit = min(int(count[1]), _MOST_LISTED) if count else _USUALLY_LISTED
    found = tx.passages.get(tx.passages.newest(where, limit)) if limit and (ids is None or ids) else []
    newest = sorted(found, key=lambda passage: (-passage.seconds, -passage.id))
    return Listing(newest, list(warnings), is_code or intent.names_commits)


def _authors_named(tx: Transaction, text: str, where: Filter) -> tuple[tuple[str, ...], str]:
    """Returns the authors that "by Grace" or "did Grace Hopper" names, and the text without the name."""
    found = re.search(_AUTHOR, text)
    if not found or not _subject_terms(found[1]):
        return (), text
    commits = tx.passages.get(tx.passages.newest(Filter(kinds=(COMMIT,), authors=where.authors), _MOST_FOR_AUTHORS))
    known = sorted({commit.author for commit in commits if commit.author})
    for last in (2, 1) if found[2] else (1,):
        words = set(text[found.start(1) : found.end(last)].lower().rstrip(".").split())
        if authors := tuple(author for author in known if words <= set(author.lower().split())):
            return authors, text[: found.start(1)] + text[found.end(last) :]
    return (), text


def _subject_terms(text: str) -> set[str]:
    return set(index_terms(text)[0]) - _ASKING


def _subject(engine: Engine, tx: Transaction, question: Question, text: str) -> _Subject:
    """Returns the commits of a file, a symbol, a folder or words of a path; or else those whose messages match."""
    mentions = find_mentions(tx, question)
    if mentions.files:
        return _Subject(commit_ids_of(tx, mentions.files))
    if symbols := tx.nodes.get([id for ids in mentions.named for id in ids][:_MOST_SYMBOLS]):
        histories = [changes.of_symbol(engine, tx, symbol) for symbol in symbols.values()]
        ids = {change.commit.id for history in histories for change in history.changes}
        return _Subject(ids, warnings=[warning for history in histories for warning in history.warnings])
    if not (terms := _subject_terms(text)):
        return _Subject(None)
    folders = tuple(f"{word.strip('/')}/" for word in re.findall(r"[\w.-]*/[\w./-]*", text))
    paths = {
        label.id: label.source.path
        for label in tx.nodes.labels(Filter(kinds=FILE_KINDS, origin="extracted"))
        if label.source
    }
    if files := [id for id, path in paths.items() if any(f"/{folder}" in f"/{path}" for folder in folders)]:
        return _Subject(commit_ids_of(tx, files))
    matching = _holding(tx, terms)
    if files := [id for id, path in paths.items() if terms <= terms_of(path.replace("/", " "))]:
        titled = {commit.node_id for commit in matching if terms <= terms_of(commit.heading or commit.text)}
        return _Subject(commit_ids_of(tx, files if "test" in terms else _without_tests(tx, files)) | titled)
    return _Subject({commit.node_id for commit in matching}, is_code=False)


def _without_tests(tx: Transaction, files: list[str]) -> list[str]:
    """Words that name a test name a feature. Its tests and manuals also change with much else, so only code is kept."""
    lanes = {passage.node_id: passage.lane for passage in tx.passages.opening(files, Filter())}
    return [id for id in files if lanes.get(id) in ("code", CONFIG)] if "test" in lanes.values() else files


def _holding(tx: Transaction, terms: Collection[str]) -> list[Candidate]:
    return tx.passages.get(tx.passages.matching(sorted(terms), Filter(), _MOST_MATCHES, HISTORY, every=True))


def _reverts(tx: Transaction) -> set[str]:
    commits = tx.nodes.get({passage.node_id for passage in _holding(tx, index_terms("revert")[0])})
    return {
        id for id, commit in commits.items() if "reverts" in commit.props or re.match(r"(?i)revert\b", commit.title)
    }
