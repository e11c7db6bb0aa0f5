"""Reads commits from git, in one format whatever the repository's settings say, and without fetching anything."""

import math
import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loregraph.model.batches import batches
from loregraph.system.git import GitFailed, git
from loregraph.system.worktrees import worktree_at

_SECONDS = 300
_COMMITS_PER_CALL = 250
_SETTINGS = {
    "core.quotePath": "false",
    "diff.suppressBlankEmpty": "false",
    "core.useReplaceRefs": "false",
    "log.follow": "false",
    "log.showRoot": "true",
    "mailmap.blob": "",
    "mailmap.file": os.devnull,
}
_OPTIONS = (
    *("--no-ext-diff", "--no-textconv", "--no-show-signature", "--no-notes", "--no-color", "--no-decorate"),
    *("--no-relative", "--encoding=UTF-8", "--ignore-submodules=all", "--diff-algorithm=myers", f"-O{os.devnull}"),
    *("-l1000", "--src-prefix=a/", "--dst-prefix=b/", "--inter-hunk-context=0"),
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


class Span(NamedTuple):
    path: str
    first: int
    last: int


class LineEdit(NamedTuple):
    """What a commit made of some lines."""

    commit: str
    old_path: str
    before: list[str]
    after: list[str]


def head(top: Path) -> str:
    """The hash of the commit that is checked out, or nothing before the first."""
    return _git(top, "rev-list", "--ignore-missing", "-n1", "HEAD", "--").decode().strip()


def newest_commits(top: Path, tip: str, limit: int) -> list[str]:
    """The hashes that lead to `tip`, the newest first, without merges."""
    return _git(top, "rev-list", "--no-merges", f"-n{limit}", tip, "--").decode().split()


def commits_on_top(top: Path, tip: str, base: str, limit: int) -> list[str] | None:
    """The hashes that lead from `base` to `tip`, the newest first. None unless they form a line with no merge."""
    if tip == base:
        return []
    with suppress(GitFailed):  # git has pruned the base
        output = _git(top, "rev-list", "--parents", f"-n{limit}", "--end-of-options", tip, f"^{base}", "--")
        rows = [row.split() for row in output.decode().splitlines()]
        if rows and all(len(row) == 2 for row in rows) and rows[-1][1] == base:
            return [row[0] for row in rows]
    return None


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
    """In the given order. Where the clone lacks old files, only the renames that changed no line are seen."""
    if not hashes:
        return []
    boundary = set(shallow_boundary(top))

    def read(some: Sequence[str], *options: str) -> list[Commit]:
        arguments = ("log", *_OPTIONS, "--no-walk=unsorted", "--stdin", "-z", "--format=%H%x00%aN%x00%at%x00%B")
        output = _git(top, *arguments, *options, given="\n".join([*some, ""]).encode())
        return list(_commits(output, boundary if options else set(some)))

    if is_partial(top):
        with suppress(GitFailed):
            return read(hashes, "--name-status", "-M100%")
        return read(hashes)
    commits = []
    for some in batches(hashes, _COMMITS_PER_CALL):
        try:
            commits += read(some, "--name-status", "-M")
        except GitFailed:
            commits += read(some, "--name-status", "-M100%")
    return commits


def has_lost(top: Path, hashes: Collection[str]) -> bool:
    """Whether one of the commits is in no branch or tag any more, as after an amend or a force push."""
    given = "\n".join([*hashes, ""]).encode()
    kept = ("--not", "--branches", "--tags", "--remotes", "HEAD")
    with suppress(GitFailed):  # git has pruned one
        return bool(_git(top, "rev-list", "-n1", "--stdin", *kept, "--", given=given))
    return True


def content_at(top: Path, commit: str, path: str) -> bytes | None:
    """None if the commit has no such file."""
    entry = _git(top, "ls-tree", "-z", "--end-of-options", commit, f":(literal){path}").split()
    return _git(top, "cat-file", "blob", entry[2].decode()) if entry[1:2] == [b"blob"] else None


def line_edits(top: Path, tip: str, span: Span, oldest: str, seconds: float) -> list[LineEdit]:
    """The edits that made the lines what they are at `tip`, the newest first and back to `oldest`, across renames."""
    lines = f"-L{span.first},{span.last}:{span.path}"
    revisions = ("--end-of-options", tip, f"^{oldest}^@")
    output = _git(top, "log", *_OPTIONS, "-M", "--format=%x00%H", lines, *revisions, seconds=seconds)
    edits = []
    for entry in output.decode(errors="replace").split("\0")[1:]:
        header, _, hunks = entry.partition("\n@@ ")
        rows = [row.removesuffix("\r") for row in hunks.split("\n")[1:]]
        before, after = ([row[1:] for row in rows if row.startswith((" ", sign))] for sign in "-+")
        if hunks:  # a merge has none
            edits.append(LineEdit(header.split()[0], _old_path(header), before, after))
    return edits


def removed_lines(top: Path, commit: str, seconds: float) -> Iterator[tuple[Span, list[str]]]:
    """Each run of lines that the commit removed, with the place that it had before."""
    arguments = ("log", *_OPTIONS, "-n1", "--format=", "-p", "-U0", "-M", "--diff-filter=DMR")
    output = _git(top, *arguments, "--no-walk", "--end-of-options", commit, "--", seconds=seconds)
    for file in output.decode(errors="replace").split("\ndiff --git "):
        header, *hunks = file.split("\n@@ -")
        for hunk in hunks:
            first = int(re.split(r"\D", hunk, maxsplit=1)[0])
            lines = [row[1:].removesuffix("\r") for row in hunk.split("\n")[1:] if row.startswith("-")]
            yield Span(_old_path(header), first, first + len(lines) - 1), lines


def _old_path(header: str) -> str:
    found = re.search(r'^--- "?a/(.*?)"?\t?$', header, re.MULTILINE)
    return found[1] if found else ""


def _git(top: Path, *arguments: str, given: bytes = b"", seconds: float = _SECONDS) -> bytes:
    return git(top, *arguments, given=given, settings=_SETTINGS, as_worktree=True, seconds=max(1, math.ceil(seconds)))


def _commits(output: bytes, without_changes: Collection[str]) -> Iterator[Commit]:
    fields, at = output.split(b"\0"), 0
    while at + 4 < len(fields):
        hash, author, seconds, message = (field.decode(errors="replace") for field in fields[at : at + 4])
        at += 4
        changes = []
        while status := _STATUS.fullmatch(fields[at]):
            paths = [os.fsdecode(path) for path in fields[at + 1 : at + (3 if status[1] == b"R" else 2)]]
            changes.append(FileChange(status[1].decode(), *reversed(paths)))
            at += 1 + len(paths)
        known = None if hash in without_changes else changes
        yield Commit(hash, author, int(seconds) if seconds.isdecimal() else 0, message, known)
