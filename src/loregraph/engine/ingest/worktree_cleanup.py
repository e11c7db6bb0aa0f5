"""Erases what removed worktrees have left, and joins the roots that were doubled for a worktree's submodule."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from loregraph.engine.core import Engine
from loregraph.engine.ingest.merging import Merger
from loregraph.engine.ingest.settling import settle
from loregraph.engine.jobs.leases import INGEST, leased
from loregraph.engine.manifest import Write
from loregraph.engine.sources import ledger, roots
from loregraph.engine.sources.roots import Root
from loregraph.engine.worktrees import registry
from loregraph.engine.write import tombstones
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Source
from loregraph.system.worktrees import in_main_worktree, linked_worktree_around, worktree_at


@contextmanager
def around_ingest(engine: Engine, guard: Write) -> Iterator[None]:
    """A removed stand-in's files go last, since the ingest may put its own worktree in that place."""
    if engine.shared:
        yield
        return
    main = engine.seen_from(None)
    dropped = _drop_views(main, guard)
    _join_doubled_roots(main, guard)
    yield
    with main.store.read() as tx:
        vacated = registry.roots_of_removed_stand_ins(main, tx)
    for root in vacated:
        merger = _drop_files(main, guard, root)
        settle(main, merger.markers, merger.started)
        with main.store.write() as tx:
            registry.vacate(tx, root)
    if dropped or vacated:
        main.store.erase()
        main.store.compact()


def is_due(engine: Engine) -> bool:
    with engine.store.read() as tx:
        return bool(registry.removed_views(engine, tx) or registry.roots_of_removed_stand_ins(engine, tx))


def clean_up(engine: Engine, go_on: Callable[[], None]) -> str:
    with leased(engine, INGEST, math.inf, go_on) as lease, around_ingest(engine, lease):
        return "erased the files of removed worktrees"


def _drop_views(engine: Engine, guard: Write) -> bool:
    with engine.store.read() as tx:
        removed = registry.removed_views(engine, tx)
    if removed:
        with engine.store.write() as tx:
            guard(tx)
            registry.drop_views(tx, registry.removed_views(engine, tx))
    return bool(removed)


def _drop_files(engine: Engine, guard: Write, root: str) -> Merger:
    """The caller settles what it leaves."""
    with engine.store.read() as tx:
        sources = ledger.readings(tx, root)
    merger = Merger(engine, restore=False, guard=guard)
    for source in (*sources, Source(root, ledger.REPOSITORY)):
        merger.finish(source, None, changed=True)
    merger.flush()
    return merger


def _join_doubled_roots(engine: Engine, guard: Write) -> None:
    """Format 1 has a root for a submodule in each worktree that was read."""
    with engine.store.read() as tx:
        known = roots.registered(engine, tx)
    by_folder = {root.folder: root for root in known}
    for root in known:
        if not (worktree_at(root.folder) and linked_worktree_around(root.folder)):
            continue
        folder = in_main_worktree(root.folder)
        if folder in by_folder:
            merger = _drop_files(engine, guard, root.name)
            _hand_over(engine, root, by_folder[folder])
            settle(engine, merger.markers, merger.started)
            roots.unregister(engine, [root])
        else:
            by_folder[folder] = root._replace(folder=folder)
            with engine.store.write() as tx:
                roots.register(engine, tx, [by_folder[folder]])


def _hand_over(engine: Engine, double: Root, kept: Root) -> None:
    """Gives what was stated about each file and symbol to the one with its path and name."""
    with engine.store.write() as tx:
        for old in tx.nodes.get(tx.nodes.ids(Filter(origin="extracted", lifecycles=("gone",)))).values():
            if old.source and old.source.root == double.name:
                there = Filter(origin="extracted", source=Source(kept.name, old.source.path), lifecycles=LIVING)
                twins = [new for new in tx.nodes.get(tx.nodes.ids(there)).values() if new.title == old.title]
                if twins:
                    tombstones.hand_over(tx, old, twins[0], renamed=False)
