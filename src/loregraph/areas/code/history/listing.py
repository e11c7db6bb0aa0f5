"""The history of a file, folder or symbol: its commits, who knows it, and what changes with it."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from loregraph.areas.code import FILE_KINDS
from loregraph.areas.code.history import changes, cochange, lookups
from loregraph.areas.code.history.log import load_log
from loregraph.areas.code.results import Author, History
from loregraph.engine.core import Engine
from loregraph.engine.sources.roots import registered
from loregraph.engine.worktrees.registry import folder_in_worktree
from loregraph.engine.write.refs import cite, path_ref, resolve
from loregraph.language.decoding import clean
from loregraph.language.names import exact_key
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, NotFound, quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Node, Ref
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label

_MOST_AUTHORS = 5
_HALF_LIFE_DAYS = 365
_SECONDS = 30  # someone who asks for a history will wait longer than a context may


def history(engine: Engine, tx: Transaction, ref: Ref, limit: int) -> History:
    name = ref.id if isinstance(ref, Node) else clean(checks.text("ref", ref, limits.REF_CHARACTERS)).strip()
    lines = None
    folder = _within_root(engine, tx, name)
    if files := _in_folder(tx, folder):
        name = f"{posixpath.normpath(folder)}/"
    else:
        span = re.fullmatch(r"(.+):(\d{1,9})-(\d{1,9})", name)
        node = _file_or_symbol(tx, span[1] if span else name)
        assert node.source
        files = tx.nodes.labels(Filter(kinds=FILE_KINDS, origin="extracted", source=node.source, lifecycles=LIVING))
        if not (span or node.parent):  # one line outside any symbol
            span = re.fullmatch(r"(.+):((\d{1,9}))", name)
        if span:
            first = checks.whole("the first line", int(span[2]), 1, limits.BODY_CHARACTERS)
            last = checks.whole("the last line", int(span[3]), first, limits.BODY_CHARACTERS)
            lines = changes.of_lines(engine, tx, node.source, first, last, _SECONDS)
        else:
            name, lines = path_ref(node), changes.of_symbol(engine, tx, node, _SECONDS) if node.parent else None
    ids = {file.id for file in files}
    commits = [change.commit for change in lines.changes] if lines else lookups.commits_of(tx, ids)
    warnings = lines.warnings if lines else []
    if not commits:
        warnings = _why_none(engine, tx, {file.source.root for file in files if file.source})
    partners = cochange.changing_with(tx, {name: cochange.telling(commits)}, ids, cochange.OFTEN)
    return History(name, commits[:limit], len(commits), _authors(commits), partners, warnings)


def _why_none(engine: Engine, tx: Transaction, roots: set[str]) -> list[str]:
    logs = [load_log(tx, root).entries for root in roots]
    read = max(map(len, logs), default=0)
    if not read:
        return ["no history has been read: ingest a folder of a git repository, with history_commits above 0"]
    if any(entry.has_unknown_files for entries in logs for entry in entries.values()):
        return ["the clone is shallow or partial, so some commits or their files are unknown; ingest a full one"]
    if read >= int(engine.settings.history_commits):
        return [f"only the latest {read:,} commits have been read; raise the setting history_commits for more"]
    return []


def _within_root(engine: Engine, tx: Transaction, name: str) -> str:
    """An absolute path as it is known in the graph: with its root's name only if there are several."""
    known = registered(engine, tx) if Path(name).is_absolute() else []
    for root in sorted(known, key=lambda root: len(root.folder.parts), reverse=True):
        top = folder_in_worktree(engine, root) or root.folder
        if Path(name).is_relative_to(top):
            inner = Path(name).relative_to(top).as_posix()
            return inner if len(known) == 1 else f"{root.name}:{inner}"
    return name


def _in_folder(tx: Transaction, name: str) -> list[Label]:
    folder = posixpath.normpath(name)
    if folder != "." and not tx.nodes.keys_from(exact_key(f"{folder}/"), 1):
        return []
    return [
        label
        for label in tx.nodes.labels(Filter(kinds=FILE_KINDS, origin="extracted", lifecycles=LIVING))
        if label.source
        and (folder == "." or any(path.startswith(f"{folder}/") for path in (label.source.path, str(label.source))))
    ]


def _file_or_symbol(tx: Transaction, name: str) -> Node:
    node = resolve(tx, name, symbols_first=True)
    if node.lifecycle == "gone":
        raise NotFound(f"{cite(tx, node)} is gone")
    if node.origin != "extracted" or not (node.kind in FILE_KINDS or "qualname" in node.props):
        raise InvalidInput(f"{quoted(node.title or node.id)} is no file, folder or symbol; its kind is {node.kind}")
    return node


def _authors(commits: Sequence[Node]) -> list[Author]:
    """By their commits, each of which counts half as much as one that is a year newer."""
    by_author: dict[str, list[Node]] = {}
    for commit in commits:
        if commit.author:
            by_author.setdefault(commit.author, []).append(commit)
    latest = max((commit.date for commit in commits), default=None)

    def knowledge(name: str) -> float:
        return sum(0.5 ** ((latest - commit.date).days / _HALF_LIFE_DAYS) for commit in by_author[name] if latest)

    names = sorted(by_author, key=knowledge, reverse=True)[:_MOST_AUTHORS]
    return [Author(name, len(by_author[name]), max(commit.date for commit in by_author[name])) for name in names]
