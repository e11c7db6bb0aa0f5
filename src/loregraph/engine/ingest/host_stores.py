"""An agent host keeps the conversations of all projects in one place. Only this project's are read from there."""

import os
from collections.abc import Sequence
from pathlib import Path

from loregraph.engine.core import Engine
from loregraph.engine.ingest.scanning import Found
from loregraph.engine.project import local_path, project_folder
from loregraph.hosts.registry import HOSTS
from loregraph.system.worktrees import linked_folders, worktree_around


def project_folders(engine: Engine, project: object) -> list[Path]:
    """The top of a project, and then its other worktrees."""
    here = local_path("the project's folder", "." if project is None else project)
    top = project_folder(here, engine.settings.home) if project is None else here
    worktree = worktree_around(here)
    if worktree is None or top not in (worktree.folder, worktree.main):
        return [top]
    return list(dict.fromkeys([top, worktree.main, *linked_folders(worktree.git).values()]))


def is_in_a_store(folder: Path) -> bool:
    """Whether a host keeps conversations there. It makes and removes such folders as it likes."""
    return any(folder.is_relative_to(os.path.realpath(store)) for host in HOSTS.values() for store in host.stores)


def of_other_projects(engine: Engine, files: Sequence[Found]) -> set[Found]:
    """Returns the files that lie in a host's store, and that the host does not tie to the current project."""
    others = set()
    for host in HOSTS.values():
        stores = tuple(os.path.realpath(store) + os.sep for store in host.stores)
        stored = [file for file in files if (file.location + os.sep).startswith(stores)]
        if stored:
            folders = project_folders(engine, None)
            ours = {os.path.realpath(file) for file in (*host.transcripts(folders), *host.memory_files(folders))}
            others |= {file for file in stored if file.location not in ours}
    return others
