"""Where a project's graph file lies: in its repository's git directory, or outside git in a folder of its own."""

import os
from contextlib import suppress
from pathlib import Path

from loregraph.model.errors import quoted
from loregraph.model.ids import digest_of
from loregraph.store.address import Address, Place
from loregraph.system.privacy import restrict_folder
from loregraph.system.worktrees import (
    FOLDER_NOTE,
    Worktree,
    in_main_worktree,
    is_repository,
    noted_folder,
    outermost_worktree,
    worktree_around,
    worktree_at,
)

FOLDER = ".loregraph"
GIT_FOLDER = "loregraph"
FILE = "graph.db"


def graph_in_folder(project: Path) -> Path:
    return project / FOLDER / FILE


def graph_in_git(repository: Worktree) -> Path:
    return repository.git.resolve() / GIT_FOLDER / FILE


def is_git_directory(folder: Path) -> bool:
    return folder.name == ".git" or is_repository(folder)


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
    bare = next(filter(is_repository, (folder, *folder.parents)), None)
    return Worktree(bare, bare, bare) if bare else None


def superproject_of(repository: Worktree) -> Worktree | None:
    """The worktree that has the repository as a submodule."""
    outermost = outermost_worktree(repository.main) if worktree_at(repository.main) else None
    return worktree_around(repository.main.parent) if outermost and outermost.folder != repository.main else None


def is_in_linked_worktree(repository: Worktree) -> bool:
    """Whether it is a submodule of one. Its git directory is then no place for a graph."""
    return in_main_worktree(repository.main) != repository.main and superproject_of(repository) is not None


def project_of(graph_file: Path) -> Path:
    """The folder of the project that a graph belongs to. For a file that somebody chose, the folder that holds it."""
    folder = graph_file.parent
    if folder.name == FOLDER:
        return folder.parent
    if not is_in_git(graph_file):
        return folder
    git = folder.parent
    return noted_folder(git) or (git.parent if git.name == ".git" else git)


def note_project(graph_file: Path, project: Path) -> None:
    """Makes `project_of` give this folder for a graph in a git directory."""
    if project_of(graph_file) != project:
        git = graph_file.parent.parent
        partial = git / f"{FOLDER_NOTE}.{os.urandom(4).hex()}"
        partial.write_bytes(os.fsencode(os.path.relpath(project, git)))
        partial.replace(git / FOLDER_NOTE)


def follow_checkout(repository: Worktree) -> None:
    """A checkout can be moved without its separate git directory, and the other way round."""
    graph, git = graph_in_git(repository), repository.git.resolve()
    noted = project_of(graph)
    if noted not in (repository.main, git) and repository.main != git:
        there = worktree_at(noted)
        if there is None or there.git.resolve() != git:
            with suppress(OSError):
                note_project(graph, repository.main)


def make_folder(folder: Path) -> None:
    """One that is wholly ours is private."""
    is_ours = is_of_project(folder / FILE)
    folder.mkdir(0o700 if is_ours else 0o777, parents=True, exist_ok=True)
    if is_ours:
        restrict_folder(folder)
    if folder.name == FOLDER and not os.path.lexists(folder / ".gitignore"):
        (folder / ".gitignore").write_text("*\n", encoding="utf-8")


def read_only_advice(graph_file: Path) -> str:
    """The end of an error about a graph whose folder cannot be written, or nothing."""
    folder = graph_file.parent if os.path.isdir(graph_file.parent) else graph_file.parent.parent
    if os.access(folder, os.W_OK):
        return ""
    if not is_in_git(graph_file):
        return f"; allow writes to {quoted(folder)}"
    return (
        f"; it lies in the git directory, which this process may not write, as in an agent's sandbox; "
        f"allow writes to {quoted(folder)}, or write through the MCP tools or from outside the sandbox"
    )


def files_of(graph_file: Path) -> list[Path]:
    """The file, and those that SQLite keeps beside it."""
    return [Path(f"{graph_file}{ending}") for ending in ("", "-wal", "-shm", "-journal")]


def move_lock(graph_file: Path) -> Path:
    """It exists from the start of a move to this place until its end."""
    return graph_file.with_name("move.lock")


def repository_of_old_place(file: Path) -> Worktree | None:
    """The repository at whose top the file is `.loregraph/graph.db`."""
    top = file.parent.parent
    repository = repository_around(top) if file == graph_in_folder(top) else None
    return repository if repository and repository.folder == top else None


def after_move(file: Path) -> Path:
    """Where the file is now, if it has been moved into its repository's git directory. Otherwise its own path."""
    repository = None if os.path.lexists(file) else repository_of_old_place(file)
    return graph_in_git(repository) if repository and os.path.exists(graph_in_git(repository)) else file


def spool_of(place: Place, home: Path) -> Path | None:
    """The folder where turns wait for a graph."""
    if isinstance(place, Address):
        return home / "spools" / digest_of(place.name)
    return place and place.with_name(f"{place.stem}.spool")
