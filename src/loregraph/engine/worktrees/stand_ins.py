"""The worktrees whose files answer for others, and what their askers are told.

A repository whose main worktree has never been read, or which has none, has a stand-in: the first linked worktree that
was read fills the main view, until the main one takes over.
"""

from loregraph.engine.core import Engine
from loregraph.store.protocol import Transaction
from loregraph.system.worktrees import worktree_at

STAND_INS = "worktrees"
"""The records of the name of each root's stand-in."""


def stand_ins_of(tx: Transaction) -> dict[str, str]:
    return {root: record.value for root, record in tx.records.all(STAND_INS).items() if record.value}


def caution(engine: Engine) -> str:
    """What to tell an asker who is answered from another worktree's files, or nothing."""
    if engine.shared:
        return ""
    with engine.store.read() as tx:
        stand_ins, views = stand_ins_of(tx), tx.views.all() if tx.views else {}
        if not (engine.worktree or stand_ins) or engine.view in (*views, *stand_ins.values()):
            return ""
        from loregraph.engine.sources import roots  # most askers end above, and a hook must start quickly

        known = {root.folder: root.name for root in roots.registered(engine, tx)}
    home = engine.worktree.main if engine.worktree else roots.base(engine)
    if home not in known:
        return ""
    if engine.worktree:
        other = "another" if known[home] in stand_ins else "the main"
        return f'this worktree has not been read, so answers are about {other} worktree; run "loregraph ingest ."'
    if known[home] in stand_ins and worktree_at(home):
        return 'the main worktree has not been read, so answers are about a linked one; run "loregraph ingest ." there'
    return ""
