"""The ways to start an ingest, and the turns that ingests take."""

import math
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from loregraph.engine.change_log import trimming
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.ingest import folders, worktree_cleanup
from loregraph.engine.ingest.syncing import Run
from loregraph.engine.jobs.leases import INGEST, LeaseLost, leased
from loregraph.engine.project import local_path
from loregraph.engine.upgrading import upgrade
from loregraph.engine.worktrees import registry
from loregraph.model.errors import NotFound, quoted
from loregraph.model.results import IngestResult, Progress
from loregraph.system.garbage_collection import seldom_collecting


def ingest(
    engine: Engine,
    path: object,
    *,
    embed: bool,
    restore: bool,
    report: Report | None,
    asked: bool = True,
    keep: bool = False,
    own: bool = False,
) -> IngestResult:
    """`asked` is false when nobody asked for this ingest, which then does not undo a wipe.

    With `keep`, a folder becomes one of those that may be read again unasked. With `own`, its chats are the person's.
    """
    target = local_path("the path to ingest", path)
    if not os.path.exists(target):
        raise NotFound(f"no file or folder {quoted(path)}")

    upgrade(engine, before_ingest=True)
    asker = engine
    if asked:
        engine = registry.engine_for(engine, target)

    def work(run: Run) -> None:
        placement = run.take(target, "")
        run.warnings += registry.read_elsewhere(engine, asker, placement.root.name)
        if keep and os.path.isdir(target):
            folders.note(engine, placement, target)
        is_noted = keep and not engine.shared and target == placement.top
        if asked and engine.caller.by_person and os.path.isdir(target) and not is_noted:
            folders.note_named(engine, placement, target)
        if placement.root.name in run.entered:  # or the rest would stay as another worktree has it
            with engine.store.read() as tx:
                known = [folder for folder in folders.ingested(engine, tx) if folder.root == placement.root.name]
            run.take_again([folder for folder in known if not folder.location.is_relative_to(target)])

    start = partial(Run, engine, restore=restore, asked=asked, own=own, report=report)
    if asked:
        run = in_turn(engine, start, work, report=report)
    else:  # a host's transcript only grows, so its hook need not wait for the ingest of a repository
        work(run := start())
        run.settle()
    result = run.result(embed=embed)
    if asked and result.embedded:  # the vectors came after the trim
        engine.store.compact()
    return result


def ingest_again(engine: Engine, known: Sequence[folders.Folder], patience: float) -> IngestResult:
    """Without vectors. The files of a folder that has gone are dropped."""
    start = partial(Run, engine, asked=False)
    return in_turn(engine, start, lambda run: run.take_again(known), patience).result(embed=False)


def in_turn(
    engine: Engine,
    start: Callable[..., Run],
    work: Callable[[Run], None],
    patience: float = math.inf,
    report: Report | None = None,
) -> Run:
    """Does and settles a run while no other is under way, so that none acts on a ledger that has changed since.

    Whoever has waited finds the work done. A run that stood still until it lost its turn begins again.
    """
    waiting = partial(report or (lambda _: None), Progress("waiting", 0, 0))
    while True:
        with suppress(LeaseLost), leased(engine, INGEST, patience, waiting) as lease, seldom_collecting():
            with worktree_cleanup.around_ingest(engine, lease), trimming(engine):
                work(run := start(guard=lease))
                run.settle(inherited=True)
            return run
