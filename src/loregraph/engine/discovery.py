"""Finds the graph of the project that a folder lies in."""

import os
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from loregraph.engine.relocation import is_planted, waiting_graph
from loregraph.model.errors import LoregraphError
from loregraph.store import open_store
from loregraph.store.layout import (
    FOLDER,
    graph_in_folder,
    graph_in_git,
    make_folder,
    note_project,
    project_of,
    repository_around,
)
from loregraph.system.worktrees import Worktree, in_main_worktree, worktree_around, worktree_at


class Project(NamedTuple):
    graph: Path
    """Where its graph is, or will be once it has been made or moved."""
    repository: Worktree | None = None
    """The one in whose git directory that is."""

    @property
    def folder(self) -> Path:
        return self.repository.main if self.repository else project_of(self.graph)

    def make_folder(self) -> None:
        """The graph's folder is also what turns the hooks on."""
        make_folder(self.graph.parent)
        if self.repository and not os.path.exists(self.graph):
            note_project(self.graph, self.repository.main)


def find_project(start: Path, home: Path) -> Project:
    """A repository has a graph of its own, unless it has none yet and a graph above has ingested it."""
    repository = repository_around(start)
    if repository is None:
        return _outside_git(start, home)
    if _graph_of(repository) is None:
        for project, file in graphs_above(repository, home):
            if _has_ingested(file, repository):
                return project
    return Project(graph_in_git(repository), repository)


def _outside_git(start: Path, home: Path) -> Project:
    if orphan := worktree_around(start):  # its git directory is missing, as in a container
        return Project(graph_in_folder(orphan.folder))
    marked = (folder for folder in (start, *start.parents) if _has_our_folder(folder, home))
    return Project(graph_in_folder(next(marked, start)))


def _has_our_folder(folder: Path, home: Path) -> bool:
    return os.path.isdir(folder / FOLDER) and folder / FOLDER != home


def _graph_of(repository: Worktree) -> Path | None:
    new = graph_in_git(repository)
    if os.path.exists(new):
        return new
    return waiting_graph(repository) or (new if os.path.exists(new) else None)  # it may have been moved just now


def graphs_above(repository: Worktree, home: Path) -> Iterator[tuple[Project, Path]]:
    """The projects around a repository that have a graph, the nearest first, each with the file that it is in now."""
    for folder in repository.main.parents:
        outer, file = worktree_at(folder), graph_in_folder(folder)
        if outer:
            if outer.git.resolve() != repository.git.resolve() and (found := _graph_of(outer)):
                yield Project(graph_in_git(outer), outer), found
        elif _has_our_folder(folder, home) and os.path.isfile(file) and not is_planted(file):
            yield Project(file), file


def _has_ingested(graph_file: Path, repository: Worktree) -> bool:
    from loregraph.engine.ingest.roots import whole_folders

    folders = {repository.main, in_main_worktree(repository.main)}
    with suppress(LoregraphError), closing(open_store(graph_file, read_only=True)) as store, store.read() as tx:
        return not folders.isdisjoint(whole_folders(tx, project_of(graph_file)))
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
            Project(graph_in_git(repository), repository).make_folder()
