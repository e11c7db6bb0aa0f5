"""Keeps ignored and forgotten paths out of the history. Between ingests a path is kept only as its key, a hash."""

import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from posixpath import basename

from loregraph.areas.code.identity import path_key
from loregraph.engine.core import Engine
from loregraph.engine.ingest.ignoring import ignored_among
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.language.decoding import clean
from loregraph.model.nodes import Source
from loregraph.store.protocol import Transaction
from loregraph.system.git_log import Commit

_STAND_IN = "[ignored]"
_WORD = re.compile(r"[\w.@+/-]*[\w/]")
_PATH = re.compile(r"(?<![\w.@+/:-])(?:\./)?((?:[\w.@+-]+/)+(?:[\w.@+-]*\.\w+)?)(?![\w/])")


def name_key_of(root: str, path: str) -> str:
    """Stands for a file's name in any folder."""
    return path_key(root, f"/{basename(path)}")


def keys_to_hide(
    engine: Engine, root: str, top: Path, commits: Sequence[Commit], living: Collection[str]
) -> tuple[set[str], set[str]]:
    """The keys of the ignored or forgotten paths that the commits change, and of those that their messages name.

    The commits come newest first. The earlier names of a hidden file are hidden too, unless it is among the `living`.
    """
    changes = [change for commit in commits for change in commit.changes or ()]
    changed = {path for change in changes for path in (change.path, change.old_path) if path}
    named = {path for commit in commits if "/" in commit.message for path in _PATH.findall(commit.message)}
    hidden = ignored_among(top, changed | named)
    with engine.store.read() as tx:
        hidden |= _forgotten(engine, tx, root, changed | named)
    for change in changes:
        if change.old_path and change.path in hidden and path_key(root, change.path) not in living:
            hidden.add(change.old_path)
    names = {name_key_of(root, path) for path in hidden & changed if "." in basename(path)}
    return {path_key(root, path) for path in hidden & changed} | names, {
        path_key(root, path) for path in hidden & named
    }


def without_paths(root: str, hidden: Collection[str], message: str, changed: Collection[str]) -> str:
    """Replaces each path whose key is `hidden`, also one with spaces or with folders before it.

    A bare word, as the name of a program is, counts as a path only in backticks or if the commit has `changed` it.
    """
    if not hidden:
        return message
    spans: list[tuple[int, int]] = []
    words = list(_WORD.finditer(message))
    for at, word in enumerate(words):
        if not ("." in word[0] or "/" in word[0] or word[0] in changed or message[word.start() - 1] == "`"):
            continue
        starts = [earlier.start() for earlier in words[max(0, at - 4) : at]] if "." in word[0] else []
        for start in (*starts, word.start()):
            if _is_hidden(root, hidden, message[start : word.end()]):
                spans.append((max(start, spans[-1][1] if spans else 0), word.end()))
                break
    for start, end in reversed(spans):
        message = message[:start] + _STAND_IN + message[end:]
    return message


def _is_hidden(root: str, hidden: Collection[str], path: str) -> bool:
    if path_key(root, path.removeprefix("./")) in hidden:
        return True
    return "." in path and not re.search(r"\s", path.rpartition("/")[0]) and name_key_of(root, path) in hidden


def _forgotten(engine: Engine, tx: Transaction, root: str, paths: Iterable[str]) -> set[str]:
    if not (barred := tx.records.all(FORGOTTEN).keys()):
        return set()
    return {path for path in paths if not barred.isdisjoint(engine.file_ids(Source(root, clean(path))))}
