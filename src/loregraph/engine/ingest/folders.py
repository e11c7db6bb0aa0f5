"""The folders that someone has ingested, and that may therefore be read again unasked.

A team's graph has none: what lies in one person's clone is not the team's until they say so.
"""

import os
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.sources import ledger, roots
from loregraph.engine.sources.coverage import FOLDERS, inner_path, named_in
from loregraph.engine.sources.roots import Placement
from loregraph.engine.worktrees.registry import folder_in_worktree
from loregraph.model.nodes import Source
from loregraph.store.layout import is_of_project
from loregraph.store.protocol import Transaction

_NAMED = "named folders"
"""For each root, the full paths of the folders in it that a person has named. They are not read again for that."""


class Folder(NamedTuple):
    root: str
    top: Path
    """The root's folder, or its place in the asker's linked worktree."""
    inner: str

    @property
    def location(self) -> Path:
        return self.top / self.inner


def note(engine: Engine, placement: Placement, location: Path) -> None:
    if engine.shared:
        return
    name, new = placement.root.name, inner_path(placement.top, location)
    with engine.store.write() as tx:
        known = named_in(tx, name)
        if not any(map(PurePosixPath(new).is_relative_to, known)):
            kept = [inner for inner in known if not PurePosixPath(inner).is_relative_to(new)]
            tx.records.put(FOLDERS, {name: [*kept, new]})
        tx.records.delete(FOLDERS, [root.name for root in placement.absorbed])


def note_named(engine: Engine, placement: Placement, location: Path) -> None:
    name = placement.root.name
    folder = str(placement.root.folder / location.relative_to(placement.top))
    with engine.store.write() as tx:
        known = [path for record in tx.records.get(_NAMED, [name]).values() for path in record.value]
        if folder not in known:
            tx.records.put(_NAMED, {name: [*known, folder]})


def named_by_person(tx: Transaction, root: roots.Root) -> list[Path]:
    """Also those of a knowledge base, and of a team's graph, but not those in another clone."""
    paths = (Path(path) for record in tx.records.get(_NAMED, [root.name]).values() for path in record.value)
    return [path for path in paths if path.is_relative_to(root.folder)]


def ingested(engine: Engine, tx: Transaction) -> list[Folder]:
    """A project's graph may have come with a clone, so it cannot name a folder outside the project."""
    if engine.shared or not (records := tx.records.all(FOLDERS)):
        return []
    in_project = engine.path is not None and is_of_project(engine.path)
    found = []
    for root in (root for root in roots.registered(engine, tx) if root.name in records):
        top = folder_in_worktree(engine, root)
        for inner in records[root.name].value:
            allowed = not in_project or (root.folder / inner).is_relative_to(roots.base(engine))
            if allowed and top and os.path.isdir(top) and os.path.realpath(top / inner) == str(top / inner):
                found.append(Folder(root.name, top, inner))
    return found


def is_behind(tx: Transaction, folder: Folder, source: Source) -> bool:
    """Whether a file lies in the folder, and has changed or gone since it was read."""
    file = folder.top / source.path
    if source.root != folder.root or not file.is_relative_to(folder.location):
        return False
    reading = ledger.readings(tx, source.root, source.path).get(source)
    with suppress(OSError):
        return bool(reading and (not file.is_file() or ledger.digest_of_file(file) != reading.digest))
    return False
