"""Which worktrees have been read, and whose files an asker is answered from."""

import os
import time
from collections.abc import Collection, Mapping
from pathlib import Path

from loregraph.engine.core import Engine
from loregraph.engine.sources import coverage, ledger, roots
from loregraph.engine.sources.roots import Placement, Root
from loregraph.engine.worktrees.stand_ins import STAND_INS, stand_ins_of
from loregraph.model.errors import quoted
from loregraph.store.protocol import MOST_VIEWS, Transaction, Views
from loregraph.system.worktrees import (
    Worktree,
    find_again,
    linked_folders,
    linked_worktree_around,
    outermost_worktree,
    worktree_around,
    worktree_at,
)

_PLACES = "places of stand-ins"


def engine_for(engine: Engine, target: Path) -> Engine:
    """The graph as the worktree that holds a file or folder sees it."""
    folder = target if os.path.isdir(target) else target.parent
    return engine.seen_from(linked_worktree_around(folder)) if worktree_around(folder) else engine


def enter(engine: Engine, placement: Placement) -> bool:
    """Gives a root's files their view before they are read. Returns whether that has another worktree's files."""
    root, linked = placement.root, placement.top != placement.root.folder
    repository = engine.worktree if linked else outermost_worktree(root.folder)
    if engine.shared or repository is None:
        return False
    with engine.store.write() as tx:
        views, stand_in = _views(tx), stand_ins_of(tx).get(root.name)
        living = linked_folders(repository.git) if stand_in else {}
        if not linked:
            if stand_in and stand_in in living:
                _own(engine, views, stand_in, root, repository)
            if stand_in:
                tx.records.delete(STAND_INS, [root.name])
                tx.records.delete(_PLACES, [root.name])
            return bool(stand_in)
        if stand_in == engine.view:
            return False
        owned = _owned(views, engine.view)
        if not owned and stand_in not in living and (stand_in or not ledger.readings(tx, root.name)):
            tx.records.put(STAND_INS, {root.name: engine.view})
            tx.records.put(_PLACES, {root.name: _place_of(engine, repository)})
        else:
            _own(engine, views, engine.view, root, repository)
        return root.name not in owned


def is_own(engine: Engine, tx: Transaction, root: str) -> bool:
    """Whether the asker sees a root otherwise than the main worktree does."""
    return bool(engine.view and tx.views and root in _owned(tx.views, engine.view))


def folder_in_worktree(engine: Engine, root: Root) -> Path | None:
    """Where the asker has a root's files. None for a submodule that only other worktrees have checked out."""
    worktree = engine.worktree
    if worktree is None or not root.folder.is_relative_to(worktree.main):
        return root.folder
    folder = worktree.folder / root.folder.relative_to(worktree.main)
    return folder if worktree_at(folder) and linked_worktree_around(folder) == worktree else None


def folder_as_read(engine: Engine, tx: Transaction, root: Root) -> Path:
    """Where the files are that the asker is answered from."""
    read_here = is_own(engine, tx, root.name) or stand_ins_of(tx).get(root.name) == engine.view
    return (folder_in_worktree(engine, root) if read_here else None) or root.folder


def read_elsewhere(reader: Engine, asker: Engine, root: str) -> list[str]:
    """The warning for an asker who will not see what their ingest has read into another view."""
    if reader.view == asker.view:
        return []
    with reader.store.read() as tx:
        if not (is_own(reader, tx, root) or is_own(asker, tx, root)):
            return []
    where = f"the worktree {quoted(reader.worktree.folder)}" if reader.worktree else "the main worktree"
    return [f"these files are in {where}; only a command or server that starts there is answered about them"]


def removed_views(engine: Engine, tx: Transaction) -> list[str]:
    views = tx.views.all() if tx.views else {}
    return [name for name, place in views.items() if _is_removed(engine, name, place)]


def drop_views(tx: Transaction, names: Collection[str]) -> None:
    """With the roots that only they had."""
    views = _views(tx)
    unused = {root for name in names for root in _owned(views, name)}
    for name in names:
        views.delete(name)
    unused -= {root for name in views.all() for root in _owned(views, name)}
    tx.records.delete(coverage.ROOTS, [root for root in unused if not ledger.readings(tx, root)])


def roots_of_removed_stand_ins(engine: Engine, tx: Transaction) -> list[str]:
    stand_ins = stand_ins_of(tx) if tx.views else {}
    places = tx.records.get(_PLACES, stand_ins) if stand_ins else {}
    return [root for root, place in places.items() if _is_removed(engine, stand_ins[root], place.value)]


def vacate(tx: Transaction, root: str) -> None:
    """Notes that the main view has no worktree's files of a root. The next worktree that is read stands in."""
    tx.records.delete(_PLACES, [root])


def _is_removed(engine: Engine, name: str, place: Mapping[str, str]) -> bool:
    folder, git = roots.from_stored(engine, place["folder"]), roots.from_stored(engine, place["git"])
    return find_again(Worktree(folder, folder, git), name) is None


def _place_of(engine: Engine, worktree: Worktree) -> dict[str, str]:
    return {"git": roots.to_stored(engine, worktree.git), "folder": roots.to_stored(engine, worktree.folder)}


def _own(engine: Engine, views: Views, name: str, root: Root, worktree: Worktree) -> None:
    """When there is no room, the worktree that was read longest ago counts as unread again."""
    values = views.all()
    if name not in values and len(values) == MOST_VIEWS:
        views.delete(min(values, key=lambda other: values[other]["read_at"]))
    owned = sorted({*_owned(views, name), root.name})
    views.put(name, {**_place_of(engine, worktree), "roots": owned, "read_at": time.time()})


def _owned(views: Views, name: str) -> list[str]:
    owned: list[str] = views.all().get(name, {}).get("roots", [])
    return owned


def _views(tx: Transaction) -> Views:
    assert tx.views, "only a team's graph has none"
    return tx.views
