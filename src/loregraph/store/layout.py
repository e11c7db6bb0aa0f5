"""Where a project's graph file lies: in its repository's git directory, or outside git in a folder of its own."""

import os
from pathlib import Path

from loregraph.system.worktrees import Worktree, worktree_around

FOLDER = ".loregraph"
GIT_FOLDER = "loregraph"
FILE = "graph.db"


def graph_in_folder(project: Path) -> Path:
    return project / FOLDER / FILE


def graph_in_git(repository: Worktree) -> Path:
    return repository.git.resolve() / GIT_FOLDER / FILE


def is_git_directory(folder: Path) -> bool:
    return folder.name == ".git" or (os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects"))


def is_in_git(file: Path) -> bool:
    return file.parent.name == GIT_FOLDER and is_git_directory(file.parent.parent)


def is_of_project(file: Path) -> bool:
    """Whether the file lies in a project's own place, and not in one that somebody chose."""
    return file.parent.name == FOLDER or is_in_git(file)


def repository_around(folder: Path) -> Worktree | None:
    """The worktree that holds the folder, or else the bare repository. None if its git directory is missing."""
    worktree = worktree_around(folder)
    if worktree:
        return worktree if os.path.isdir(worktree.git) else None
    bare = next(filter(is_git_directory, (folder, *folder.parents)), None)
    return Worktree(bare, bare, bare) if bare else None


def after_move(file: Path) -> Path:
    """The repository's graph for a `.loregraph/graph.db` that is gone. Any other path is returned as it is."""
    if file != graph_in_folder(file.parent.parent) or os.path.lexists(file):
        return file
    repository = repository_around(file.parent.parent)
    return graph_in_git(repository) if repository else file
