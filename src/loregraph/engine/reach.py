"""Which files an agent's tools may read and write: those of the project, and those that the person has named."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from loregraph.engine.core import Engine
from loregraph.engine.discovery import holds_home
from loregraph.engine.ingest import folders
from loregraph.engine.ingest.scanning import is_ignored
from loregraph.engine.project import local_path
from loregraph.engine.sources import coverage, ledger, roots
from loregraph.engine.sources.coverage import inner_path
from loregraph.model.errors import Denied, quoted
from loregraph.store.layout import is_of_project, project_of
from loregraph.store.protocol import Transaction
from loregraph.system.worktrees import in_main_worktree, linked_worktree_around, worktree_around


class Granted:
    """The folders that a server's command line names."""

    def __init__(self) -> None:
        self.folders: tuple[Path, ...] = ()


def reachable(engine: Engine, name: str, value: object) -> Path:
    """A caller's path with its links resolved. Only the person may name any path."""
    path = local_path(name, value)
    if not engine.caller.by_person and not _is_within(path, set(_given(engine))):
        with engine.store.read() as tx:
            if not _is_within(path, _places(engine, tx)):
                raise _outside(value)
    return path


def refuse_ignored(engine: Engine, path: object) -> None:
    """An agent may name only what an ingest of the project, or of something that the person has named, would read."""
    target = local_path("the path to ingest", path)
    if engine.caller.by_person or not os.path.exists(target):
        return
    in_main = in_main_worktree(target)
    given, ingested = set(_given(engine)), set[Path]()
    with engine.store.read() as tx:
        for root in roots.registered(engine, tx):
            if not in_main.is_relative_to(root.folder):
                continue
            if not os.path.isdir(target) and _was_read_despite_rules(tx, root, in_main):
                return
            named = [folder for folder in folders.named_by_person(tx, root) if in_main.is_relative_to(folder)]
            given.update(folder for folder in named if _was_read_despite_rules(tx, root, folder))
            ingested.update(named, (root.folder / inner for inner in coverage.named_in(tx, root.name)))
    starts = dict.fromkeys(_around(target, ingested), False) | dict.fromkeys(_around(target, given), True)
    outermost = min(starts, default=target if os.path.isdir(target) else target.parent)
    for start, is_named in (starts or {outermost: False}).items():
        worktree = worktree_around(start)
        top = worktree.folder if worktree else outermost
        if not is_ignored(top, target) or (is_named and is_ignored(top, start) and not is_ignored(start, target)):
            return
    raise Denied(f"{quoted(target)} is ignored, so only the person may have it read, by naming it on the command line")


def _was_read_despite_rules(tx: Transaction, root: roots.Root, path: Path) -> bool:
    return any(reading.named for reading in ledger.readings(tx, root.name, inner_path(root.folder, path)).values())


def _around(target: Path, places: set[Path]) -> list[Path]:
    """Those that hold the target, each as its place in the target's worktree."""
    if linked := linked_worktree_around(target):
        inside = (place.relative_to(linked.main) for place in places if place.is_relative_to(linked.main))
        places = places | {linked.folder / place for place in inside}
    return [place for place in places if target.is_relative_to(place)]


@contextmanager
def without_widening(engine: Engine, tx: Transaction) -> Iterator[None]:
    """Refuses a write that gives an agent roots out of its reach, as an export could."""
    before = _places(engine, tx)
    yield
    if not engine.caller.by_person:
        for place in _ingested(engine, tx):
            if os.path.exists(place) and not _is_within(local_path("a root", place), before):
                raise _outside(place)


def _outside(path: object) -> Denied:
    return Denied(
        f"{quoted(path)} lies outside the project; use the command line, or start the server with --files FOLDER"
    )


def _is_within(path: Path, places: set[Path]) -> bool:
    """A repository's linked worktrees count as its main one."""
    return any(not places.isdisjoint([spelling, *spelling.parents]) for spelling in {path, in_main_worktree(path)})


def _places(engine: Engine, tx: Transaction) -> set[Path]:
    return {*_given(engine), *_ingested(engine, tx)}


def _given(engine: Engine) -> list[Path]:
    return [*engine.kept(Granted).folders, *_project_folders(engine)]


def _project_folders(engine: Engine) -> list[Path]:
    """A host may start a server in the home folder or above it, which is no project."""
    project = project_of(engine.path) if engine.path and is_of_project(engine.path) else None
    found = [project] if project else []
    with suppress(OSError):
        here = Path.cwd()
        worktree = worktree_around(here)
        if project is None or in_main_worktree(here).is_relative_to(project):
            found += [here, worktree.folder, worktree.main] if worktree else [here]
    return [folder for folder in found if not holds_home(folder)]


def _ingested(engine: Engine, tx: Transaction) -> Iterator[Path]:
    """What was named or read. A root itself may be far more: a whole repository, or a file's whole folder."""
    for root in roots.registered(engine, tx):
        yield from folders.named_by_person(tx, root)
        yield from (root.folder / inner for inner in coverage.named_in(tx, root.name))
        yield from (root.folder / source.path for source in ledger.readings(tx, root.name))
