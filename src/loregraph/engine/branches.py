"""Warns of what was said or done on a branch that has not been merged."""

import math
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loregraph.engine.core import Engine
from loregraph.engine.lookups import stored_value
from loregraph.language.dates import now
from loregraph.model.errors import Denied, Unavailable
from loregraph.model.ids import digest_of
from loregraph.model.nodes import BRANCH, Node
from loregraph.store.layout import is_in_git, project_of
from loregraph.store.protocol import Transaction
from loregraph.system.worktrees import USUAL_TRUNKS, Worktree, current_branch, worktree_around, worktree_at

if TYPE_CHECKING:
    from loregraph.system.git_branches import Branches

STANDINGS = "branches"
"""The records of what git last said of each branch."""
_KEPT = timedelta(days=30)


def own_branch(engine: Engine) -> str:
    """Returns the asker's branch, or nothing."""
    return current_branch(_own_worktree(engine))


def _own_worktree(engine: Engine) -> Worktree | None:
    """Returns the asker's worktree, if the graph is its repository's."""
    if not engine.path or not is_in_git(engine.path):
        return None
    linked = engine.worktree
    if linked and linked.git.resolve() == engine.path.parent.parent.resolve():
        return linked
    return worktree_at(project_of(engine.path))


class BranchCautions:
    """Serves one answer. Git is run only for a node from a branch other than the asker's, `main` and `master`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._unsaved: dict[str, Any] = {}

    def of(self, tx: Transaction, node: Node) -> str:
        """Returns the caution, or nothing."""
        branch = node.props.get(BRANCH) if self._engine.schema.kinds[node.kind].has_branch else None
        if not isinstance(branch, str) or branch in ("", *USUAL_TRUNKS) or branch == self._current:
            return ""
        try:
            merged_until, is_known = self._standing(tx, branch)
        except Unavailable:
            return f"on branch {branch}"
        if merged_until is None or node.date.timestamp() < merged_until:
            return ""
        return f"on branch {branch}, {'not merged' if is_known else 'perhaps never merged'}"

    def save(self) -> None:
        """Keeps git's answers until a branch moves. It must be called outside any transaction."""
        if self._unsaved:
            with suppress(Denied, Unavailable), self._engine.store.write(wait=False) as tx:
                tx.records.put(STANDINGS, self._unsaved, now() + _KEPT)

    def _standing(self, tx: Transaction, branch: str) -> tuple[float | None, bool]:
        """As a `Standing`, but with None for a branch that is merged whole, since JSON has no infinity."""
        if self._branches is None:
            raise Unavailable("there is no repository to ask")
        key = digest_of(branch, self._branches.state(branch))
        known = self._unsaved.get(key) or stored_value(tx, STANDINGS, key)
        if not known:
            until, is_known = self._branches.standing(branch)
            known = self._unsaved[key] = [None if math.isinf(until) else until, is_known]
        return known[0], known[1]

    @cached_property
    def _worktree(self) -> Worktree | None:
        with suppress(OSError):  # the current folder may have been deleted
            return _own_worktree(self._engine) or worktree_around(Path.cwd())
        return None

    @cached_property
    def _current(self) -> str:
        return current_branch(self._worktree)

    @cached_property
    def _branches(self) -> "Branches | None":
        from loregraph.system.git_branches import Branches  # few answers need it, and a hook must start quickly

        return Branches(self._worktree) if self._worktree else None
