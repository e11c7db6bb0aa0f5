"""Follows the files of recorded episodes when git says that they were renamed."""

import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from loregraph.areas.experience.action_logs import Log
from loregraph.areas.experience.lookups import episode_ids
from loregraph.engine.core import Engine
from loregraph.engine.sources import roots
from loregraph.model.errors import Unavailable
from loregraph.model.filters import Filter
from loregraph.model.nodes import Source
from loregraph.store.protocol import Transaction
from loregraph.system.worktrees import in_main_worktree

_RENAMES = ("-M", "--diff-filter=R", "--name-status", "-z")
_SECONDS = 10


def new_paths(engine: Engine, sources: Collection[Source]) -> dict[str, str]:
    """Returns the present path of each of these files that episodes have used, if it has been moved."""
    with engine.store.read() as tx:
        registered = roots.registered(engine, tx)
    moves, linked = dict[str, str](), engine.worktree
    for root in registered:
        top = linked.folder if linked and in_main_worktree(linked.folder) == root.folder else root.folder
        gone = [one.path for one in sources if one.root == root.name and not os.path.exists(top / one.path)]
        with engine.store.read() as tx:
            episodes = tx.nodes.get([*episode_ids(tx, "edited", gone), *episode_ids(tx, "read", gone)]).values()
        places = {path: path for path in gone}
        for old, new in _renames(top, min(one.date for one in episodes)) if episodes else ():
            places |= {path: new for path, place in places.items() if place == old}
        with engine.store.read() as tx:  # the graph lacks a path that is ignored or forgotten
            moves |= {old: new for old, new in places.items() if new != old and _has(tx, Source(root.name, new))}
    return moves


def _has(tx: Transaction, file: Source) -> bool:
    return bool(tx.nodes.ids(Filter(origin="extracted", source=file), 1))


def _renames(top: Path, since: datetime) -> list[tuple[str, str]]:
    """Returns each old path with its new one, in order: those of the commits, and then those that are staged."""
    from loregraph.system.git import git

    output, period = b"", f"--max-age={int(since.timestamp())}"
    with suppress(Unavailable):  # then there is no sign of a rename
        output += git(top, "log", "--reverse", "--format=", period, *_RENAMES, seconds=_SECONDS)
        output += git(top, "diff", "--cached", *_RENAMES, seconds=_SECONDS)
    return re.findall(r"R\d+\0([^\0]+)\0([^\0]+)\0", output.decode(errors="replace"))


def with_new_paths(log: Log, moves: Mapping[str, str]) -> Log:
    """An action keeps its old path too, which other branches may still have."""
    result = list(log)
    for at, (action, _) in enumerate(log):
        new = moves.get(action.renamed_to or action.subject)
        if new and action.sort in ("read", "edit"):
            result[at] = log[at]._replace(action=action._replace(renamed_to="" if new == action.subject else new))
    return result
