"""Which worktrees have been read, and whose files an asker is answered from.

A repository whose main worktree has never been read, or which has none, has a stand-in: the first linked worktree that
was read fills the main view, until the main one takes over.
"""

import os
import time
from collections.abc import Callable
from pathlib import Path

from loregraph.engine.core import Engine
from loregraph.engine.ingest import ledger, roots
from loregraph.engine.ingest.roots import Placement, Root
from loregraph.store.protocol import MOST_VIEWS, Transaction, Views
from loregraph.system.worktrees import (
    Worktree,
    linked_names,
    linked_worktree_around,
    name_of,
    outermost_worktree,
    worktree_around,
    worktree_at,
)

_STAND_INS = "worktrees"
"""The name of each root's stand-in."""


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
        views, stand_in = _views(tx), _stand_ins(tx).get(root.name)
        living = linked_names(repository.git) if stand_in else set()
        if not linked:
            if stand_in and stand_in in living:
                _own(engine, views, stand_in, root, repository)
            if stand_in:
                tx.records.delete(_STAND_INS, [root.name])
            return bool(stand_in)
        if stand_in == engine.view:
            return False
        owned = _owned(views, engine.view)
        if not owned and stand_in not in living and (stand_in or not ledger.readings(tx, root.name)):
            tx.records.put(_STAND_INS, {root.name: engine.view})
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
    read_here = is_own(engine, tx, root.name) or _stand_ins(tx).get(root.name) == engine.view
    return (folder_in_worktree(engine, root) if read_here else None) or root.folder


def caution(engine: Engine) -> str:
    """What to tell an asker who is answered from another worktree's files, or nothing."""
    if engine.shared:
        return ""
    with engine.store.read() as tx:
        stand_ins = _stand_ins(tx)
        if not (engine.worktree or stand_ins) or engine.view in (*_views(tx).all(), *stand_ins.values()):
            return ""
        known = roots.registered(engine, tx)
    if engine.worktree and any(root.folder == engine.worktree.main for root in known):
        return 'this worktree has not been read, so answers are about the main worktree; run "loregraph ingest ."'
    for root in known:
        if root.name in stand_ins and worktree_at(root.folder):
            return f"the main worktree of {root.name} has not been read, so answers are about a linked worktree"
    return ""


def has_removed(engine: Engine) -> bool:
    with engine.store.read() as tx:
        return bool(tx.views and _removed(engine, tx.views))


def drop_removed(engine: Engine, go_on: Callable[[], None] = lambda: None) -> str:
    """Erases the views of the worktrees that are gone, and the roots that only they had."""
    if not has_removed(engine):
        return "no worktree has been removed"
    with engine.seen_from(None).store.write() as tx:
        views = _views(tx)
        removed = _removed(engine, views)
        unused = {root for name in removed for root in _owned(views, name)}
        for name in removed:
            views.delete(name)
        unused -= {root for name in views.all() for root in _owned(views, name)}
        tx.records.delete(roots.ROOTS, [root for root in unused if not ledger.readings(tx, root)])
    engine.store.erase()
    return f"erased the files of {len(removed):,} removed worktrees"


def _removed(engine: Engine, views: Views) -> list[str]:
    removed = []
    for name, value in views.all().items():
        folder, git = roots.from_stored(engine, value["folder"]), roots.from_stored(engine, value["git"])
        in_place = worktree_at(folder)  # git loses track of one that was moved by hand, which works all the same
        if not (in_place and name_of(in_place) == name) and name not in linked_names(git):
            removed.append(name)
    return removed


def _own(engine: Engine, views: Views, name: str, root: Root, worktree: Worktree) -> None:
    """When there is no room, the worktree that was read longest ago counts as unread again."""
    values = views.all()
    if name not in values and len(values) == MOST_VIEWS:
        views.delete(min(values, key=lambda other: values[other]["read_at"]))
    owned = sorted({*_owned(views, name), root.name})
    git, folder = roots.to_stored(engine, worktree.git), roots.to_stored(engine, worktree.folder)
    views.put(name, {"git": git, "folder": folder, "roots": owned, "read_at": time.time()})


def _owned(views: Views, name: str) -> list[str]:
    owned: list[str] = views.all().get(name, {}).get("roots", [])
    return owned


def _stand_ins(tx: Transaction) -> dict[str, str]:
    return {root: record.value for root, record in tx.records.all(_STAND_INS).items() if record.value}


def _views(tx: Transaction) -> Views:
    assert tx.views, "only a team's graph has none"
    return tx.views
