"""Lists the files under a path."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from loregraph.engine.ingest.ignoring import Rules, is_tool_folder, rules_down_to
from loregraph.language.decoding import clean
from loregraph.model.errors import InvalidInput
from loregraph.model.results import Skipped
from loregraph.system.worktrees import worktree_at


class Found(NamedTuple):
    path: str
    """Inside the root, with `/`."""
    location: str
    named: bool = False
    """Whether a walk from the top would have ignored it."""


@dataclass
class Scan:
    files: list[Found] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    unlisted: list[str] = field(default_factory=list)
    """Folders that could not be listed. What is known of their files stays."""
    repositories: list[Path] = field(default_factory=list)
    """Repositories inside the folder, each of which is a root of its own."""


def inner_path(top: Path, location: Path) -> str:
    return "" if location == top else clean(location.relative_to(top).as_posix())


def scan(top: Path, target: Path) -> Scan:
    """The files at `target`, which lies in the root folder `top`. A file that is named is never ignored."""
    reached = rules_down_to(top, target)
    found = Scan()
    if not os.path.isdir(target):
        found.files.append(Found(inner_path(top, target), str(target), reached is None))
        return found
    start = "" if target == top else target.relative_to(top).as_posix() + "/"
    waiting = [(target, start, reached or Rules().entering(target, start))]
    while waiting:
        folder, prefix, rules = waiting.pop()
        try:
            rules = rules if folder == target else rules.entering(folder, prefix)
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except (OSError, InvalidInput) as error:
            found.skipped.append(Skipped(clean(prefix) or ".", getattr(error, "strerror", None) or str(error)))
            found.unlisted.append(clean(prefix))
            continue
        folders = [entry for entry in entries if _sort(entry, prefix + entry.name, rules, found)]
        waiting += [(Path(entry.path), f"{prefix}{entry.name}/", rules) for entry in reversed(folders)]
    found.files = [file._replace(named=reached is None) for file in found.files]
    return found


def _sort(entry: os.DirEntry[str], path: str, rules: Rules, found: Scan) -> bool:
    """Notes an entry where it belongs. Returns whether it is a folder to go into."""
    is_folder = entry.is_dir(follow_symlinks=False)
    if rules.ignore(path + "/" * is_folder) or (is_folder and is_tool_folder(Path(entry.path))):
        return False
    if entry.is_symlink():  # it could lead out of a cloned repository, or round in a loop
        found.skipped.append(Skipped(clean(path), "symbolic links are not followed", failed=False))
    elif not is_folder:
        found.files.append(Found(clean(path), entry.path))
    elif (worktree := worktree_at(Path(entry.path))) is None:
        return True
    elif worktree.main == worktree.folder:
        found.repositories.append(worktree.folder)
    else:
        found.skipped.append(Skipped(clean(path), "linked worktrees are read only when named", failed=False))
    return False
