"""Takes a graph from a repository's `.loregraph` folder into its git directory, unless a clone may have brought it."""

import os
from contextlib import suppress
from pathlib import Path

from loregraph.model.errors import Unavailable
from loregraph.store import move_file
from loregraph.store.layout import (
    FILE,
    FOLDER,
    files_of,
    graph_in_folder,
    graph_in_git,
    is_in_linked_worktree,
    make_folder,
    move_lock,
    note_project,
    repository_around,
)
from loregraph.system.privacy import private_opener, restrict
from loregraph.system.worktrees import Worktree, worktree_at

_INODES = "inodes"
"""A file beside a moved graph, with the inode that it has and the one that it had."""
HOOK_LOGS = ("hook.log", "hook.old")
_OF_THE_HOOKS = (*HOOK_LOGS, "*.installed", "*.ran")
_LONGEST_WAIT_SECONDS = 10


def is_planted(path: Path) -> bool:
    """Whether this part of a `.loregraph` folder may have come with a clone."""
    return is_tracked_or_linked(path) or was_committed(path)


def is_tracked_or_linked(path: Path) -> bool:
    project = path.parent.parent
    repository = repository_around(project)
    if repository is None:
        return False
    if os.path.islink(path.parent) or os.path.islink(path):
        return True
    if repository.folder == repository.git:
        return False
    return os.path.lexists(path.parent / ".git") or _is_tracked(repository, path)


def was_committed(path: Path) -> bool:
    """A stash does not count: `git stash -a` puts the person's own graph there."""
    repository = repository_around(path.parent.parent)
    if repository is None or repository.folder == repository.git or not os.path.lexists(path):
        return False
    from loregraph.system.git import git

    in_head = ("ls-files", "--with-tree=HEAD")  # a partial clone may have no other tree
    in_history = ("rev-list", "--max-count=1", "--full-history", "--exclude=refs/stash", "--all")
    for question in (in_head, in_history):
        with suppress(Unavailable):
            if git(path.parent.parent, *question, "--", _pathspec(path)):
                return True
    return False


def _pathspec(path: Path) -> str:
    return f":(icase){FOLDER}/{path.name}*"


def _is_tracked(repository: Worktree, path: Path) -> bool:
    from loregraph.system.git import git

    try:
        return bool(git(path.parent.parent, "ls-files", "--", _pathspec(path)))
    except Unavailable:  # git is missing, or refuses
        indexes = [*repository.git.glob("*index*"), *repository.git.glob("worktrees/*/*index*")]
        return any(_may_list(index, path.name) for index in indexes)


def _may_list(index: Path, name: str) -> bool:
    """Version 4 of git's index leaves out the start of a path where it is that of the one before."""
    try:
        content = index.read_bytes().lower()
    except OSError:
        return True
    is_compressed = content[4:8] == b"\0\0\0\4"
    return (name if is_compressed else f"{FOLDER}/{name}").encode() in content


def old_places(repository: Worktree) -> list[Path]:
    """Where a graph that all of its worktrees share may lie outside its git directory."""
    if is_in_linked_worktree(repository):
        return []
    tops = [repository.main]
    if repository.main == repository.git:  # it may be a bare one inside a folder that has a `.git` file for it
        holder = worktree_at(repository.main.parent)
        if holder and holder.git.resolve() == repository.git:
            tops.append(holder.folder)
    if is_main_unknown(repository):
        tops += _main_nearby(repository)
    return [graph_in_folder(top) for top in tops]


def is_main_unknown(repository: Worktree) -> bool:
    """A git directory made with `--separate-git-dir` does not say where its main worktree is."""
    return repository.main == repository.git and os.path.exists(repository.git / "index")


def _main_nearby(repository: Worktree) -> list[Path]:
    """Looks beside the git directory, and beside and above the linked worktree. Of several copies, none is chosen."""
    folders = set(repository.folder.parents)
    for parent in {repository.git.parent, repository.folder.parent}:
        with suppress(OSError):
            folders.update(parent.iterdir())
    found = filter(None, (worktree_at(folder) for folder in folders if os.path.isfile(folder / ".git")))
    mains = {one.folder.resolve() for one in found if one.folder == one.main and one.git.resolve() == repository.git}
    return list(mains) if len(mains) == 1 else []


def waiting_graph(repository: Worktree) -> Path | None:
    """The graph that is to be moved into the git directory."""
    return next((old for old in old_places(repository) if os.path.isfile(old) and not is_planted(old)), None)


def moved_graph(repository: Worktree, timeout: float) -> Path:
    """The repository's graph. One that cannot be moved now, as in a sandbox, is used where it is."""
    new = graph_in_git(repository)
    unfinished = os.path.exists(move_lock(new))
    if os.path.exists(new) and not unfinished:
        return new
    old = waiting_graph(repository)
    if old is None and unfinished:
        old = next((place for place in old_places(repository) if not is_planted(place)), None)
    if old is None:
        return new
    restrict(*files_of(old))
    with suppress(OSError):
        make_folder(new.parent)
    if os.access(new.parent, os.W_OK):
        move_file(old, new, min(timeout, _LONGEST_WAIT_SECONDS), lambda copy: _move_the_rest(old, copy))
    return old if os.path.exists(old) and not os.path.exists(new) else new


def _move_the_rest(old: Path, copy: Path) -> None:
    note_project(copy.with_name(FILE), old.parent.parent)
    copy.with_name(_INODES).write_text(f"{copy.stat().st_ino} {old.stat().st_ino}", encoding="ascii")
    for side in [file for pattern in _OF_THE_HOOKS for file in old.parent.glob(pattern)]:
        if os.path.isfile(side) and not is_planted(side):
            with suppress(OSError), open(copy.with_name(side.name), "ab", opener=private_opener) as file:
                file.write(side.read_bytes())
                file.flush()
                side.unlink()


def was_moved(graph_file: Path) -> bool:
    return os.path.exists(graph_file.with_name(_INODES))


def first_inode(graph_file: Path) -> int:
    """Tells a file from a copy of it. The move into the git directory does not change it."""
    inode = graph_file.stat().st_ino
    with suppress(OSError, ValueError):
        now, before = map(int, graph_file.with_name(_INODES).read_bytes().split())
        if now == inode:
            return before
    return inode
