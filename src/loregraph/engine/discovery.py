"""Finds the graph of the project that a folder lies in."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from loregraph.engine.relocation import is_planted, waiting_graph
from loregraph.model.errors import LoregraphError, Unavailable
from loregraph.model.frozen import frozen
from loregraph.store import open_store
from loregraph.store.layout import (
    FOLDER,
    graph_in_folder,
    graph_in_git,
    is_in_linked_worktree,
    make_folder,
    note_project,
    project_of,
    repository_around,
    superproject_of,
)
from loregraph.system.worktrees import Worktree, in_main_worktree, worktree_around, worktree_at

APART = "apart"
"""A file beside a graph that was started in place of one in the home folder."""


@frozen
class Project:
    graph: Path
    """Where its graph is, or will be once it has been made or moved."""
    repository: Worktree | None = None
    """The one in whose git directory that is."""
    is_apart: bool = False
    """Whether it is a new project, for which a graph in the home folder was passed over."""

    @property
    def folder(self) -> Path:
        return self.repository.main if self.repository else project_of(self.graph)

    def make_folder(self) -> None:
        """The graph's folder is also what turns the hooks on."""
        make_folder(self.graph.parent)
        if self.repository and not os.path.exists(self.graph):
            note_project(self.graph, self.repository.main)
        if self.is_apart:
            self.graph.with_name(APART).touch(0o600)


def find_project(start: Path, home: Path) -> Project:
    """A repository has a graph of its own, unless it has none yet and a graph above has ingested it."""
    repository = repository_around(start)
    if repository is None:
        return _outside_git(start, home)
    if start != repository.folder and holds_home(repository.folder) and not _belongs_to(repository, start):
        return _in_plain_folder(start, home)
    return _of_repository(repository, home)


def _of_repository(repository: Worktree, home: Path) -> Project:
    own = Project(graph_in_git(repository), repository)
    outer = superproject_of(repository)
    if outer and is_in_linked_worktree(repository):  # its git directory is deleted with that worktree
        in_main = worktree_at(in_main_worktree(repository.main))
        return _of_repository(in_main if in_main and _graph_of(in_main) else outer, home)
    if _graph_of(repository):
        return own
    if outer:
        shared = _of_repository(outer, home)
        if os.path.exists(shared.graph) or (shared.repository and _graph_of(shared.repository)):
            return shared
    above = graphs_above(repository.main, home, repository)
    return next((project for project, file in above if _has_ingested(file, repository)), own)


def _outside_git(start: Path, home: Path) -> Project:
    if orphan := worktree_around(start):  # its git directory is missing, as in a container
        return Project(graph_in_folder(orphan.folder))
    return _in_plain_folder(start, home)


def _in_plain_folder(start: Path, home: Path) -> Project:
    """The folders in the home folder have nothing to do with each other, so they do not share its graph unasked."""
    for folder in (start, *start.parents):
        if folder != start and holds_home(folder):
            break
        if _has_our_folder(folder, home) and not is_planted(graph_in_folder(folder)):
            return Project(graph_in_folder(folder))
    above = list(graphs_above(start, home))
    own = Project(graph_in_folder(start), is_apart=bool(above))
    return next((project for project, file in above if _has_read(file, start)), own)


def holds_home(folder: Path) -> bool:
    """Whether it is the person's home folder, or one above that."""
    return Path(os.path.realpath(os.path.expanduser("~"))).is_relative_to(folder)


def _belongs_to(repository: Worktree, folder: Path) -> bool:
    """A repository at the home folder, as for dotfiles, has only the folders in which it tracks files."""
    from loregraph.system.git import git

    with suppress(Unavailable):
        return bool(git(folder, "ls-files", "--", "."))
    return repository.folder == repository.git


def _has_our_folder(folder: Path, home: Path) -> bool:
    return os.path.isdir(folder / FOLDER) and folder / FOLDER != home


def _graph_of(repository: Worktree) -> Path | None:
    new = graph_in_git(repository)
    if os.path.exists(new):
        return new
    return waiting_graph(repository) or (new if os.path.exists(new) else None)  # it may have been moved just now


def graphs_above(top: Path, home: Path, repository: Worktree | None = None) -> Iterator[tuple[Project, Path]]:
    """The other projects around a folder that have a graph, the nearest first, each with the file that it is in now."""
    own = repository and repository.git.resolve()
    for folder in top.parents:
        outer, file = worktree_at(folder), graph_in_folder(folder)
        if outer:
            if outer.git.resolve() != own and (found := _graph_of(outer)):
                yield Project(graph_in_git(outer), outer), found
        elif _has_our_folder(folder, home) and os.path.isfile(file) and not is_planted(file):
            yield Project(file), file


def _has_ingested(graph_file: Path, repository: Worktree) -> bool:
    from loregraph.engine.sources.coverage import whole_folders

    folders = {repository.main, in_main_worktree(repository.main)}
    with suppress(LoregraphError), closing(open_store(graph_file, read_only=True)) as store, store.read() as tx:
        return not folders.isdisjoint(whole_folders(tx, project_of(graph_file)))
    return False


def _has_read(graph_file: Path, folder: Path) -> bool:
    from loregraph.engine.sources.coverage import has_read

    with suppress(LoregraphError), closing(open_store(graph_file, read_only=True)) as store, store.read() as tx:
        return has_read(tx, project_of(graph_file), folder)
    return False


def are_hooks_on(project: Project, start: Path, home: Path) -> bool:
    """They are under a folder of ours, be it in a git directory or not."""
    if os.path.isdir(project.graph.parent):
        return True
    in_main = in_main_worktree(start)
    for folder in dict.fromkeys((start, *start.parents, in_main, *in_main.parents)):
        worktree = worktree_at(folder)
        if _has_our_folder(folder, home) or (worktree and os.path.isdir(graph_in_git(worktree).parent)):
            return True
    return False


def keep_hooks_on(start: Path, home: Path) -> None:
    """`git clean` removes a `.loregraph` folder, which is all that a project with its graph elsewhere may have."""
    repository = repository_around(start)
    if repository and any(_has_our_folder(top, home) for top in (repository.folder, repository.main)):
        with suppress(OSError):
            _of_repository(repository, home).make_folder()
