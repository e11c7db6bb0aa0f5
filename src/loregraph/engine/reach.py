"""Which files an agent's tools may read and write: those of the project, and those that the person has named."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from loregraph.engine.core import Engine
from loregraph.engine.ingest import folders, ledger, roots
from loregraph.engine.project import local_path, project_of
from loregraph.model.errors import Denied, quoted
from loregraph.store.layout import is_of_project
from loregraph.store.protocol import Transaction
from loregraph.system.worktrees import in_main_worktree, worktree_around, worktree_at


class Granted:
    """The folders that a server's command line names."""

    def __init__(self) -> None:
        self.folders: tuple[Path, ...] = ()


def reachable(engine: Engine, name: str, value: object) -> Path:
    """A caller's path with its links resolved. Only the person may name any path."""
    path = local_path(name, value)
    if not engine.by_person:
        with engine.store.read() as tx:
            if not _is_within(path, _places(engine, tx)):
                raise _outside(value)
    return path


@contextmanager
def without_widening(engine: Engine, tx: Transaction) -> Iterator[None]:
    """Refuses a write that gives an agent roots out of its reach, as an export could."""
    before = _places(engine, tx)
    yield
    if not engine.by_person:
        for place in _ingested(engine, tx):
            if os.path.exists(place) and not _is_within(local_path("a root", place), before):
                raise _outside(place)


def _outside(path: object) -> Denied:
    return Denied(
        f"{quoted(path)} lies outside the project; use the command line, or start the server with --files FOLDER"
    )


def _is_within(path: Path, places: list[Path]) -> bool:
    """A repository's linked worktrees count as its main one."""
    return any(spelling.is_relative_to(place) for spelling in {path, in_main_worktree(path)} for place in places)


def _places(engine: Engine, tx: Transaction) -> list[Path]:
    return [*engine.kept(Granted).folders, *_project_folders(engine), *_ingested(engine, tx)]


def _project_folders(engine: Engine) -> list[Path]:
    """A host may start a server in the home folder or above it, which is no project."""
    project = project_of(engine.path) if engine.path and is_of_project(engine.path) else None
    found = [project] if project else []
    with suppress(OSError):
        here = Path.cwd()
        worktree = worktree_around(here)
        if project is None or in_main_worktree(here).is_relative_to(project):
            found += [here, worktree.folder, worktree.main] if worktree else [here]
    home = Path(os.path.realpath(os.path.expanduser("~")))
    return [folder for folder in found if not home.is_relative_to(folder)]


def _ingested(engine: Engine, tx: Transaction) -> list[Path]:
    return [root.folder / inner for root in roots.registered(engine, tx) for inner in _parts_named(tx, root)]


def _parts_named(tx: Transaction, root: roots.Root) -> list[str]:
    """A root is a whole repository, or a file's whole folder, although the person may have named only a part."""
    if root.whole and (named := folders.named_in(tx, root.name)):
        return named
    if root.whole and not worktree_at(root.folder):
        return [""]
    files = [source.path for source in ledger.readings(tx, root.name)]
    if root.whole and files:  # a team's graph, and the library, do not note which folders were named
        return [posixpath.commonpath([posixpath.dirname(file) for file in files])]
    return files
