"""Lists the files under a path."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from loregraph.engine.ingest.ignoring import Rules, rules_down_to
from loregraph.language.decoding import clean
from loregraph.model.errors import InvalidInput, Unavailable
from loregraph.model.results import Skipped
from loregraph.system.git_files import PathSet, is_excluded, list_files
from loregraph.system.worktrees import worktree_around, worktree_at


class Found(NamedTuple):
    path: str
    """Inside the root, with `/`."""
    location: str
    named: bool = False
    """Whether a walk from the top would have ignored it."""
    tracked: bool = False
    waiver: str = ""
    """Why it is to be read even if it is of a sort that is left out."""
    waived: bool = False
    """Whether its path would have left it out."""
    declined: str = ""
    """Why the fallback does not read it, which is the reason to give if no other reader does."""


@dataclass
class Scan:
    files: list[Found] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)
    """Folders that could not be listed. What is known of their files stays."""
    repositories: list[Path] = field(default_factory=list)
    """Repositories inside the folder, each of which is a root of its own."""
    ignored: set[str] = field(default_factory=set)
    """The files and folders that are there, and were passed over."""
    rules: list[str] = field(default_factory=list)
    """The ignore rules that the walk met."""
    has_git: bool = False
    """Whether git said which files there are."""
    warnings: list[str] = field(default_factory=list)


def scan(top: Path, target: Path, once_tracked: Iterable[str] = ()) -> Scan:
    """The files at `target`, which lies in the root folder `top`. A path that is named is never ignored.

    `once_tracked` stands in for git's index if git cannot be asked.
    """
    found = Scan()
    inner = "" if target == top else target.relative_to(top).as_posix()
    try:
        known, reached = _rules_by_git(top, target, inner)
        found.has_git = known.untracked is not None
    except Unavailable as error:
        found.warnings.append(f"ignore files alone decide what is read in {clean(str(top))}: {error}")
        known = Rules(PathSet(top, once_tracked))
        reached = rules_down_to(top, target, known)
    if not os.path.isdir(target):
        found.files.append(Found(clean(inner), str(target), reached is None, inner in known.tracked))
        return found
    start = f"{inner}/" if inner else ""
    if reached and not reached.only_tracked:
        _walk(target, start, reached, found)
    else:
        _walk(target, start, Rules(known.tracked).reading(target, start), found)
        found.files = [file._replace(named=not _is_reached(top, file, known)) for file in found.files]
    return found


def is_ignored(top: Path, target: Path) -> bool:
    """Whether a walk from `top` would pass over the path, or over a repository on the way to it."""
    if target == top:
        return False
    holder = worktree_around(target.parent)
    if holder and holder.folder != top and holder.folder.is_relative_to(top):
        return is_ignored(top, holder.folder) or is_ignored(holder.folder, target)
    try:
        reached = _rules_by_git(top, target, target.relative_to(top).as_posix())[1]
    except Unavailable:
        reached = rules_down_to(top, target, Rules())
    return reached is None or (os.path.isdir(target) and reached.only_tracked)


def _rules_by_git(top: Path, target: Path, inner: str) -> tuple[Rules, Rules | None]:
    """What git knows of the target, and the rules in force there unless it is ignored."""
    known = Rules(*list_files(top, inner)) if worktree_at(top) else Rules()
    reached = rules_down_to(top, target, known)
    if reached and inner and known.untracked is not None and os.path.isdir(target) and is_excluded(top, inner):
        reached = None
    return known, reached


def _is_reached(top: Path, file: Found, known: Rules) -> bool:
    """For a file in an ignored folder."""
    return file.tracked and rules_down_to(top, Path(file.location), known) is not None


def _walk(target: Path, start: str, rules: Rules, found: Scan) -> None:
    waiting = [(target, start, rules)]
    while waiting:
        folder, prefix, rules = waiting.pop()
        try:
            rules = rules if folder == target else rules.entering(folder, prefix)
            found.rules += rules.patterns("" if folder == target else prefix)
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except (OSError, InvalidInput) as error:
            found.skipped.append(Skipped(clean(prefix) or ".", getattr(error, "strerror", None) or str(error)))
            found.unlisted.append(clean(prefix))
            continue
        folders = [entry for entry in entries if _sort(entry, prefix + entry.name, rules, found)]
        waiting += [(Path(entry.path), f"{prefix}{entry.name}/", rules) for entry in reversed(folders)]


def _sort(entry: os.DirEntry[str], path: str, rules: Rules, found: Scan) -> bool:
    """Notes an entry where it belongs. Returns whether it is a folder to go into."""
    is_folder = entry.is_dir(follow_symlinks=False)
    matched = f"{path}/" if is_folder else path
    if rules.ignore(entry.path, matched):
        found.ignored.add(clean(path))
        if is_folder and rules.only_as_tools(entry.path, matched):
            reason = "a tool's folder is read only when it is tracked or named"
            found.skipped.append(Skipped(clean(path), reason, failed=False))
    elif entry.is_symlink():  # it could lead out of a cloned repository, or round in a loop
        found.skipped.append(Skipped(clean(path), "symbolic links are not followed", failed=False))
    elif not is_folder:
        found.files.append(Found(clean(path), entry.path, tracked=path in rules.tracked))
    elif (worktree := worktree_at(Path(entry.path))) is None:
        return True
    elif rules.git_omits(path):
        found.ignored.add(clean(path))
    elif worktree.main == worktree.folder:
        found.repositories.append(worktree.folder)
    else:
        found.skipped.append(Skipped(clean(path), "linked worktrees are read only when named", failed=False))
    return False
