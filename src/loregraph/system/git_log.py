"""Reads commits from git, in one format whatever the repository's settings say, and without fetching anything."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loregraph.system.git import GitFailed, git
from loregraph.system.worktrees import worktree_at

_SECONDS = 300
_SETTINGS = {
    "core.useReplaceRefs": "false",
    "log.follow": "false",
    "log.showRoot": "true",
    "mailmap.blob": "",
    "mailmap.file": os.devnull,
}
_OPTIONS = (
    *("--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-notes", "--no-color", "--no-decorate"),
    *("--no-relative", "--encoding=UTF-8", "--ignore-submodules=all", "--diff-algorithm=myers", f"-O{os.devnull}"),
    "-l1000",
)
_STATUS = re.compile(rb"\n?([A-Z])\d*")


class FileChange(NamedTuple):
    status: str
    """Git's letter: `A` for added, `D` for deleted, `R` for renamed, and so on."""
    path: str
    old_path: str = ""


class Commit(NamedTuple):
    hash: str
    author: str
    seconds: int
    """The author date, in Unix time."""
    message: str
    changes: list[FileChange] | None
    """None if the clone lacks what it takes to tell."""


def head(top: Path) -> str:
    """The hash of the commit that is checked out, or nothing before the first."""
    return _git(top, "rev-list", "--ignore-missing", "-n1", "HEAD", "--").decode().strip()


def newest_commits(top: Path, tip: str, limit: int) -> list[str]:
    """The hashes that lead to `tip`, the newest first, without merges."""
    return _git(top, "rev-list", "--no-merges", f"-n{limit}", tip, "--").decode().split()


def shallow_boundary(top: Path) -> list[str]:
    """The commits whose parents a shallow clone lacks. Git shows each as if it had added every file."""
    worktree = worktree_at(top)
    if worktree and os.path.isfile(worktree.git / "shallow"):
        with suppress(OSError):
            return (worktree.git / "shallow").read_text("ascii", "replace").split()
    return []


def is_partial(top: Path) -> bool:
    """Whether the clone was made with a filter, and so may lack old files or folders."""
    worktree = worktree_at(top)
    return bool(worktree and any(worktree.git.glob("objects/pack/*.promisor")))


def read_commits(top: Path, hashes: Sequence[str]) -> list[Commit]:
    """In the given order. A clone that lacks old files shows only the renames that changed no line."""
    if not hashes:
        return []
    given = "\n".join([*hashes, ""]).encode()
    arguments = ("log", *_OPTIONS, "--no-walk=unsorted", "--stdin", "-z", "--format=%H%x00%aN%x00%at%x00%B")
    partial = is_partial(top)
    boundary = set(shallow_boundary(top))
    if not partial:
        with suppress(GitFailed):
            return list(_commits(_git(top, *arguments, "--name-status", "-M", given=given), boundary))
    try:
        return list(_commits(_git(top, *arguments, "--name-status", "-M100%", given=given), boundary))
    except GitFailed:
        if not partial:
            raise
    return list(_commits(_git(top, *arguments, given=given), set(hashes)))


def has_lost(top: Path, hashes: Collection[str]) -> bool:
    """Whether one of the commits is in no branch or tag any more, as after an amend or a force push."""
    given = "\n".join([*hashes, ""]).encode()
    kept = ("--not", "--branches", "--tags", "--remotes", "HEAD")
    with suppress(GitFailed):  # git has pruned one
        return bool(_git(top, "rev-list", "-n1", "--stdin", *kept, "--", given=given))
    return True


def _git(top: Path, *arguments: str, given: bytes = b"", seconds: int = _SECONDS) -> bytes:
    return git(top, *arguments, given=given, settings=_SETTINGS, as_worktree=True, seconds=seconds)


def _commits(output: bytes, without_changes: Collection[str]) -> Iterator[Commit]:
    fields, at = output.split(b"\0"), 0
    while at + 4 < len(fields):
        hash, author, seconds, message = map(_text, fields[at : at + 4])
        at += 4
        changes = []
        while status := _STATUS.fullmatch(fields[at]):
            paths = [os.fsdecode(path) for path in fields[at + 1 : at + (3 if status[1] == b"R" else 2)]]
            changes.append(FileChange(status[1].decode(), *reversed(paths)))
            at += 1 + len(paths)
        known = None if hash in without_changes else changes
        yield Commit(hash, author, int(seconds) if seconds.isdecimal() else 0, message, known)


def _text(data: bytes) -> str:
    """Git converts a message only if its commit names the encoding."""
    with suppress(UnicodeDecodeError):
        return data.decode()
    return data.decode("cp1252", "replace")
