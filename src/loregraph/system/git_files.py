"""Asks git which files a worktree has. No file's content is compared, so no filter of the repository's can run."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from loregraph.system.git import git
from loregraph.system.worktrees import Worktree

_SECONDS = 120  # git waits for ever on a file of rules that is a pipe


class PathSet:
    """Paths from a worktree's top, with the folders above them. They compare as the file system compares them."""

    def __init__(self, top: Path, paths: Iterable[str] = ()) -> None:
        self.paths = list(paths)
        self._ignores_case = os.path.exists(top / ".GIT")
        self._keys: set[str] = set()
        for path in self.paths:
            key = self._key(path)
            while key and key not in self._keys:
                self._keys.add(key)
                key = key.rpartition("/")[0]

    def __contains__(self, path: object) -> bool:
        return isinstance(path, str) and self._key(path) in self._keys

    def _key(self, path: str) -> str:
        path = path.removesuffix("/")
        return unicodedata.normalize("NFC", path).casefold() if self._ignores_case else path


class Listing(NamedTuple):
    tracked: PathSet
    """The index, whose files need not be on the disk."""
    untracked: PathSet
    """What `git add` would add."""


def list_files(top: Path, inner: str = "") -> Listing:
    """The files at a path inside the worktree. A submodule or a nested repository is one entry."""
    within = [f":(literal){inner}"] if inner else []
    entries = _entries(top, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", "--", *within)
    return Listing(
        PathSet(top, (entry[2:] for entry in entries if not entry.startswith("?"))),
        PathSet(top, (entry[2:] for entry in entries if entry.startswith("?"))),
    )


def tracked_files(top: Path) -> PathSet:
    return PathSet(top, _entries(top, "ls-files", "-z", "--cached"))


def is_excluded(top: Path, inner: str) -> bool:
    """Whether git's ignore rules match a path, even if it is tracked."""
    return bool(excluded(top, [inner]))


def excluded(top: Path, paths: Iterable[str]) -> set[str]:
    """Those of the paths that git's ignore rules match. They need not exist."""
    given = os.fsencode("".join(f"./{path}\0" for path in paths))
    arguments = ("check-ignore", "--no-index", "-z", "--stdin")
    found = git(top, *arguments, given=given, as_worktree=True, statuses=(0, 1), seconds=_SECONDS)
    return {path.removeprefix("./") for path in os.fsdecode(found).split("\0")[:-1]}


def attributes(top: Path, paths: Iterable[str], names: Iterable[str]) -> dict[str, dict[str, bool]]:
    """Returns, by path, those of the named attributes that `.gitattributes` turn on or off. No path need exist."""
    given = "".join(f"./{path}\0" for path in paths).encode(errors="surrogateescape")
    said = git(top, "check-attr", "-z", "--stdin", *names, given=given, as_worktree=True, seconds=_SECONDS)
    fields, found = iter(said.decode(errors="surrogateescape").split("\0")), dict[str, dict[str, bool]]()
    for path, name, value in zip(fields, fields, fields, strict=False):
        if value != "unspecified":
            found.setdefault(path.removeprefix("./"), {})[name] = value not in ("unset", "false")
    return found


def stored_versions(top: Path, path: str) -> Iterator[bytes]:
    """The contents that a file has in the index, and in the commits of every branch, tag and stash."""
    literal = f":(literal){path}"
    staged = [entry.split()[1] for entry in _entries(top, "ls-files", "-z", "--stage", "--", literal)]
    yield from _contents(top, staged)
    commits = git(top, "rev-list", "--all", "--full-history", "--", literal, as_worktree=True).decode().split()
    if commits and "\n" not in path:
        names = os.fsencode("".join(f"{commit}:{path}\n" for commit in commits))
        found = git(top, "cat-file", "--batch-check", given=names, as_worktree=True).decode(errors="replace")
        yield from _contents(top, re.findall(r"^([0-9a-f]+) blob ", found, re.MULTILINE))


def index_file(worktree: Worktree) -> Path:
    own = worktree.folder / ".git"
    if os.path.isfile(own):
        with suppress(OSError):
            own = worktree.folder / os.fsdecode(own.read_bytes()).removeprefix("gitdir:").strip()
    return own / "index"


def head_files(worktree: Worktree) -> list[Path]:
    """The files of which one changes when another commit is checked out."""
    own, branch = index_file(worktree).parent, ""
    with suppress(OSError):
        if os.path.isfile(own / "HEAD"):
            branch = os.fsdecode((own / "HEAD").read_bytes()).partition("ref:")[2].strip()
    tables = [folder / "reftable/tables.list" for folder in (own, worktree.git)]
    return [own / "HEAD", worktree.git / (branch or "HEAD"), worktree.git / "shallow", *tables]


def _entries(top: Path, *arguments: str) -> list[str]:
    return os.fsdecode(git(top, *arguments, as_worktree=True, seconds=_SECONDS)).split("\0")[:-1]


def _contents(top: Path, blobs: list[str]) -> Iterator[bytes]:
    for blob in dict.fromkeys(blobs):
        yield git(top, "cat-file", "blob", blob, as_worktree=True)
