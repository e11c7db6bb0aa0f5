"""Brings a root's commits in step with its checked-out branch, and with the files that the graph has.

Git is asked only for the commits that the log lacks. Which commits are stored, and their edges, follow from the log
and the living files alone, so the result does not depend on the order of ingests.
"""

import os
import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from loregraph.areas.code import COMMIT, FILE_KINDS, REVERTS, TOUCHES
from loregraph.areas.code.history import hiding, messages
from loregraph.areas.code.history.hiding import name_key_of
from loregraph.areas.code.history.log import (
    Link,
    Log,
    State,
    delete,
    distrust,
    entry_of,
    links_of,
    load_log,
    load_state,
    save,
)
from loregraph.areas.code.identity import commit_id, path_key
from loregraph.engine.core import Engine
from loregraph.engine.ingest.repositories import Repository
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.engine.write.wikilinks import inferred_edge
from loregraph.engine.write.writer import replace_derived
from loregraph.language import secrets
from loregraph.language.decoding import clean
from loregraph.model import limits
from loregraph.model.batches import batches
from loregraph.model.errors import InvalidInput, Unavailable
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.model.masking import noting, warning
from loregraph.model.nodes import LIVING
from loregraph.store.values import Label
from loregraph.system import git_log
from loregraph.system.git_log import Commit

_VERSION = 1
_COMMITS_PER_WRITE = 1000


def read(engine: Engine, repository: Repository) -> list[str]:
    """Returns warnings. While git cannot read the history, what is known of it stays."""
    root, top = repository.source.root, repository.top
    with engine.store.read() as tx:
        last = load_state(tx, root)
    if not (repository.folders or last.folders):  # only single files were named
        return []
    if not int(engine.settings.history_commits) or (top is None and not _files(engine, root)):
        if last.folders:
            _clear(engine, repository)
        return []
    if top is None:
        _distrust(repository, last)
        return []
    try:
        has_new_rules = not repository.folders.items() <= last.folders.items()
        folders = (dict.fromkeys(last.folders, "") if has_new_rules else last.folders) | repository.folders
        state = State(git_log.head(top), _inputs(engine, top), folders)
        anew = has_new_rules or state.inputs != last.inputs or repository.restore or repository.interrupted
        if anew or state != last or repository.has_other_files:
            with noting(pass_on=False) as masked:
                _Reading(engine, repository, top, state).run(anew=anew)
            if masked:
                return [warning(len(masked), ["commit messages"], "in")]
    except (Unavailable, InvalidInput) as error:
        _distrust(repository, last)
        return [f"the history of {root} was not read: {error}"]
    return []


def _distrust(repository: Repository, last: State) -> None:
    """Leaves to the next ingest the edges of the files that came or went while git could not be asked."""
    if last.inputs and repository.has_other_files:
        with repository.write() as tx:
            distrust(tx, repository.source.root)


class _Reading:
    def __init__(self, engine: Engine, repository: Repository, top: Path, state: State) -> None:
        self._engine, self._repository, self._top, self._state = engine, repository, top, state
        self._root = repository.source.root
        files = _files(engine, self._root)
        self._paths = [label.source.path for label in files if label.source]
        self._living = {path_key(self._root, label.source.path): label.id for label in files if label.source}
        self._commits: dict[str, Commit] = {}
        """Those that git has been asked for."""

    def run(self, *, anew: bool) -> None:
        state, root = self._state, self._root
        if not self._living:
            _clear(self._engine, self._repository)
            return
        with self._engine.store.read() as tx:
            last = Log() if anew else load_log(tx, root)
            last_head = load_state(tx, root).head
        hashes = self._hashes(last_head, list(last.entries))
        log, hides_others = self._extended(last, hashes)
        if hides_others and last.entries:  # messages that were stored earlier may name them
            last = Log()
            log = self._extended(last, hashes)[0]
        hides_nothing = "" in state.folders and not os.path.exists(self._top / ".loregraphignore")
        links = links_of(log.entries, self._living, {*log.ignored, *log.outside}, with_unknown=hides_nothing)
        added = self._store(log, links, anew=not last.entries)
        log.linked = {hash: digest_of(*(self._living.get(end, end) for _, end in ends)) for hash, ends in links.items()}
        relinked = {hash for hash in links if hash in added or log.linked[hash] != last.linked.get(hash)}
        relinked |= {hash for hash, ends in links.items() if ends and ends[-1][0] == REVERTS and ends[-1][1] in added}
        self._link({hash: links[hash] for hash in links if hash in relinked})
        with self._repository.write() as tx:
            save(tx, root, state, log)

    def _hashes(self, last_head: str, known: list[str]) -> list[str]:
        """Those to keep, the newest first. `known` has those of the last head."""
        head, limit = self._state.head, int(self._engine.settings.history_commits)
        if not head:
            return []
        new = git_log.commits_on_top(self._top, head, last_head, limit) if known else None
        return git_log.newest_commits(self._top, head, limit) if new is None else [*new, *known][:limit]

    def _read(self, hashes: Sequence[str]) -> list[Commit]:
        unread = [hash for hash in hashes if hash not in self._commits]
        self._commits |= {commit.hash: commit for commit in git_log.read_commits(self._top, unread)}
        return [self._commits[hash] for hash in hashes]

    def _extended(self, last: Log, hashes: Sequence[str]) -> tuple[Log, bool]:
        """The log of these commits, and whether it hides other paths than the last."""
        root, commits = self._root, self._read([hash for hash in hashes if hash not in last.entries])
        passed_over = _ignored_revisions(self._top)
        entries = last.entries | {
            commit.hash: entry_of(root, commit, is_noise=commit.hash in passed_over or messages.is_noise(commit))
            for commit in commits
        }
        changed, named = hiding.keys_to_hide(self._engine, root, self._top, commits, self._living)
        ignored = {*last.ignored, *changed, *named}
        hidden = ignored - self._living.keys()
        if hidden:
            hidden -= {name_key_of(root, path) for path in self._paths}
        folders = tuple(f"{folder}/" if folder else "" for folder in self._state.folders)
        paths = {clean(change.path) for commit in commits for change in commit.changes or ()}
        outside = {*last.outside, *(path_key(root, path) for path in paths if not path.startswith(folders))}
        log = Log({hash: entries[hash] for hash in hashes}, sorted(ignored), sorted(hidden), sorted(outside))
        return log, hidden & {*last.ignored, *changed} != set(last.hidden)

    def _store(self, log: Log, wanted: Collection[str], *, anew: bool) -> set[str]:
        """Returns the hashes of the commits that it has stored."""
        repository, ids = self._repository, {hash: commit_id(self._root, hash) for hash in wanted}
        with self._engine.store.read() as tx:
            present = set(tx.nodes.ids(Filter(kinds=(COMMIT,), source=repository.source, lifecycles=LIVING)))
            absent = [id for id in ids.values() if id not in present]
            forgotten = {} if repository.restore else tx.records.get(FORGOTTEN, absent)
            going = tx.nodes.get(present - set(ids.values())).values()
        unread = [hash for hash, id in ids.items() if id not in forgotten and (anew or id not in present)]
        hidden = set(log.hidden)
        nodes = [messages.as_node(commit, repository.source, hidden) for commit in self._read(unread)]
        left_out = [node.id for node in going if node.props["commit"] in log.entries]
        departed = [node.props["commit"] for node in going if node.id not in left_out]
        if left_out or (anew and present and log.hidden) or (departed and git_log.has_lost(self._top, departed)):
            repository.erase(left_out)
        if nodes or going:
            repository.store(reversed(nodes), ids.values())
        repository.added += sum(node.id not in present for node in nodes)
        return set(unread)

    def _link(self, links: Mapping[str, list[Link]]) -> None:
        for hashes in batches(links, _COMMITS_PER_WRITE):
            starts = {hash: commit_id(self._root, hash) for hash in hashes}
            edges = [
                inferred_edge(id, relation, self._living[end] if relation == TOUCHES else commit_id(self._root, end))
                for hash, id in starts.items()
                for relation, end in links[hash]
            ]
            with self._repository.write() as tx:
                ends = {*starts.values(), *(edge.to_id for edge in edges)}
                there = set(tx.nodes.ids(Filter(ids=tuple(ends), lifecycles=LIVING)))  # some may be forgotten
                old = tx.edges.of(starts.values(), "out", relations=[TOUCHES, REVERTS], origin="inferred")
                replace_derived(tx, old, [edge for edge in edges if edge.from_id in there and edge.to_id in there])


def _files(engine: Engine, root: str) -> list[Label]:
    with engine.store.read() as tx:
        labels = tx.nodes.labels(Filter(kinds=FILE_KINDS, lifecycles=LIVING))  # by origin, SQLite reads every symbol
    return [label for label in labels if label.origin == "extracted" and label.source and label.source.root == root]


def _clear(engine: Engine, repository: Repository) -> None:
    root = repository.source.root
    with engine.store.read() as tx:
        ids = tx.nodes.ids(Filter(origin="extracted", source=repository.source, lifecycles=LIVING))
    if ids:
        repository.erase(ids)
    with repository.write() as tx:
        delete(tx, root)


def _inputs(engine: Engine, top: Path) -> str:
    versions = f"{_VERSION} {secrets.VERSION} {engine.settings.history_commits}"
    return digest_of(
        versions, _text(top / ".mailmap"), *sorted(_ignored_revisions(top)), *git_log.shallow_boundary(top)
    )


def _ignored_revisions(top: Path) -> set[str]:
    return set(re.findall(r"(?m)^\s*([0-9a-f]{40,64})\b", _text(top / ".git-blame-ignore-revs")))


def _text(file: Path) -> str:
    with suppress(OSError):
        if file.is_file() and not file.is_symlink():
            with file.open("rb") as opened:
                return opened.read(limits.CODE_BYTES).decode(errors="replace")
    return ""
