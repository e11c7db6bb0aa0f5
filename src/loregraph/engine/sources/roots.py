"""Roots: the registered folders that sources are named from."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.sources import ledger
from loregraph.engine.sources.coverage import ROOTS, in_locale
from loregraph.language.decoding import clean
from loregraph.model.nodes import Source
from loregraph.store.layout import project_of
from loregraph.store.protocol import Transaction
from loregraph.system.worktrees import in_main_worktree, repository_of, worktree_around

_SAMPLE = 20
_MOST_CLONES = 100


class Root(NamedTuple):
    name: str
    folder: Path
    whole: bool
    """False when only single files in it were ever named, so that it has no claim on its subfolders."""
    repository: str = ""
    clones: tuple[str, ...] = ()
    """In a team's graph, the other folders that it has been ingested from, on whatever machine."""


class Placement(NamedTuple):
    root: Root
    top: Path
    """The root's folder for this ingest: a linked worktree stands in for the main one."""
    absorbed: list[Root]
    """Earlier roots inside it, whose files it takes over."""


def registered(engine: Engine, tx: Transaction) -> list[Root]:
    """Each at the folder that this machine has, if it has any."""
    found = []
    for name, value, _ in tx.records.all(ROOTS).values():
        folders = [str(from_stored(engine, folder)) for folder in (value["folder"], *value["clones"])]
        here, *clones = sorted(folders, key=lambda folder: not os.path.isdir(folder))
        found.append(Root(name, Path(here), value["whole"], value["repository"], tuple(clones)))
    return found


def register(engine: Engine, tx: Transaction, roots: Sequence[Root]) -> None:
    for root in roots:
        first, clones = to_stored(engine, root.folder), list(map(_portable, root.clones))
        value = {"folder": first, "whole": root.whole, "repository": root.repository, "clones": clones}
        tx.records.put(ROOTS, {root.name: value})


def unregister(engine: Engine, roots: Sequence[Root]) -> None:
    if roots:
        with engine.store.write() as tx:
            tx.records.delete(ROOTS, [root.name for root in roots])


def keep_only(engine: Engine, tx: Transaction, names: Collection[str]) -> None:
    tx.records.delete(ROOTS, [root.name for root in registered(engine, tx) if root.name not in names])


def place(engine: Engine, target: Path) -> Placement:
    """Finds or registers the root of a file or folder."""
    with engine.store.read() as tx:
        known = registered(engine, tx)
    top, folder = _top(target, known)
    whole = os.path.isdir(target)
    repository = repository_of(worktree_around(top))
    moved = None if _same(engine, known, folder, repository) else _moved_here(engine, known, top)
    with engine.store.write() as tx:
        known = registered(engine, tx)
        same = _same(engine, known, folder, repository) or moved
        root = Root(
            same.name if same else _free_name(folder, known), folder, whole or bool(same and same.whole), repository
        )
        if same and engine.shared:
            clones = (path for path in (str(same.folder), *same.clones) if path != str(folder))
            root = root._replace(clones=tuple(clones)[:_MOST_CLONES])
        if root != same:
            register(engine, tx, [root])
    inner = [
        other
        for other in known
        if other.folder != folder and other.name != root.name and other.folder.is_relative_to(target)
    ]
    return Placement(root, top, [other for other in inner if worktree_around(other.folder) == worktree_around(top)])


def source_of(engine: Engine, tx: Transaction, file: Path) -> Source | None:
    """Returns what a file of any worktree is called in the graph, or None if it lies in no root."""
    known, in_main = registered(engine, tx), in_main_worktree(file)
    top, folder = _top(file, known)
    if root := _same(engine, known, folder, repository_of(worktree_around(top))):
        return Source(root.name, file.relative_to(top).as_posix())
    around = [root for root in known if root.whole and in_main.is_relative_to(root.folder)]
    root = max(around, key=lambda root: root.folder, default=None)
    return root and Source(root.name, in_main.relative_to(root.folder).as_posix())


def _same(engine: Engine, known: list[Root], folder: Path, repository: str) -> Root | None:
    """A team's machines have one repository at many paths, and many at one, so there a path alone says little."""
    if engine.shared and repository:
        known = [root for root in known if root.repository in (repository, "")]
        if cloned := next((root for root in known if root.repository), None):
            return cloned
    return next((root for root in known if root.folder == folder), None)


def _top(target: Path, known: list[Root]) -> tuple[Path, Path]:
    """The folder that paths count from, and the folder that the root is registered under."""
    folder = target if os.path.isdir(target) else target.parent
    worktree = worktree_around(folder)
    if worktree:
        return worktree.folder, in_main_worktree(worktree.folder)
    top = min((root.folder for root in known if root.whole and folder.is_relative_to(root.folder)), default=folder)
    return top, top


def _moved_here(engine: Engine, known: list[Root], top: Path) -> Root | None:
    """The root whose folder has vanished, and whose files lie here."""
    for root in known:
        if os.path.exists(root.folder) or (engine.shared and root.repository):
            continue
        with engine.store.read() as tx:
            if holds_its_files(tx, root, top):
                return root
    return None


def holds_its_files(tx: Transaction, root: Root, top: Path) -> bool:
    """Whether at least half of a sample of them lie unchanged in that folder."""
    sample, same = list(ledger.readings(tx, root.name).items())[:_SAMPLE], 0
    for source, reading in sample:
        with suppress(OSError):
            file = top / source.path
            same += file.is_file() and ledger.digest_of_file(file) == reading.digest != ""
    return same > 0 and same >= len(sample) / 2


def _free_name(folder: Path, known: list[Root]) -> str:
    name = clean(folder.name).replace(":", "-") or "root"
    taken = {root.name for root in known}
    return next(free for n in count(1) if (free := name if n == 1 else f"{name}-{n}") not in taken)


def to_stored(engine: Engine, folder: Path) -> str:
    """A folder in the project is named from the graph's place, so that the two can move together."""
    moves_with_graph = engine.path is not None and folder.is_relative_to(base(engine))
    return _portable(str(folder.relative_to(base(engine)) if moves_with_graph else folder))


def from_stored(engine: Engine, stored: str) -> Path:
    return base(engine) / in_locale(stored)


def _portable(path: str) -> str:
    return os.fsencode(path).decode(errors="surrogateescape")


def base(engine: Engine) -> Path:
    if engine.path is None:
        return Path("/")
    return project_of(engine.path)
