"""Asks git whether a branch has been merged: by a merge, a rebase or a squash, and also after it was deleted."""

import math
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from loregraph.system.git import GitFailed, git
from loregraph.system.worktrees import USUAL_TRUNKS, Worktree

_SECONDS = 2
_MOST_COMMITS, _MOST_PATHS = 2000, 200
# Without lines of context, a patch keeps its id when the lines around it have changed.
_PATCH = ("-U0", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-color")
_LOG = ("log", "--no-show-signature", f"-{_MOST_COMMITS}")
_MERGE = r"Merge(?: (?:remote-tracking )?branch '| pull request #\d+ (?:in \S+ )?from |d in )(?:[^/\s']+/)?"


class Standing(NamedTuple):
    merged_until: float
    """What was done on the branch before this Unix time has been merged."""
    is_known: bool = True
    """False if git has lost the branch, so that a squash would not show."""


class _Move(NamedTuple):
    """An entry of a reflog."""

    old: str
    new: str
    time: int
    message: str


class Branches:
    """Merged means into the default branch or into what the worktree has checked out. Failures are `Unavailable`."""

    def __init__(self, worktree: Worktree) -> None:
        self._worktree = worktree
        listed = self._git("for-each-ref", "--format=%(refname) %(objectname) %(symref)", "refs/heads", "refs/remotes")
        rows = [line.split(" ") for line in listed.splitlines()]
        self._tips = {ref: commit for ref, commit, _ in rows}
        defaults = [target.split("/", 3)[-1] for ref, _, target in rows if target and ref == "refs/remotes/origin/HEAD"]
        self._trunks = {*USUAL_TRUNKS, *defaults}
        trunks = [tip for name in self._trunks for tip in self._tips_of(name)]
        self._targets = sorted({*trunks, *self._git("rev-parse", "--verify", "-q", "HEAD").split()})

    def state(self, branch: str) -> str:
        """Returns a text that stays the same for as long as the branch's `standing` does."""
        return " ".join([*self._tips_of(branch), "into", *self._targets])

    def standing(self, branch: str) -> Standing:
        if branch in self._trunks:
            return Standing(math.inf)
        if not self._targets:
            return Standing(0, is_known=False)
        left = [move.old for move in self._moves if move.message.startswith(f"checkout: moving from {branch} to ")]
        tip = next(iter(self._tips_of(branch) or left[-1:]), None)
        if tip and tip != self._start_of(branch):
            try:
                if self._is_merged(tip):
                    return Standing(math.inf)
            except GitFailed:  # its commits have been pruned, or share no history with the others
                tip = None
        return Standing(self._last_merge(branch), is_known=tip is not None)

    def _tips_of(self, branch: str) -> list[str]:
        """The local one first."""
        pattern = re.compile(rf"refs/(?:heads|remotes/[^/]+)/{re.escape(branch)}")
        return [commit for ref, commit in self._tips.items() if pattern.fullmatch(ref)]

    def _start_of(self, branch: str) -> str | None:
        """Returns the commit at which it was begun here. A branch that is still there has nothing to merge."""
        if f"refs/heads/{branch}" in self._tips:
            first = next(iter(_reflog(self._worktree.git / "logs/refs/heads" / branch)), None)
            is_new = first and first.message.startswith("branch: Created") and not first.message.endswith(f"/{branch}")
        else:
            first = next((move for move in self._moves if move.message.endswith(f" to {branch}")), None)
            is_new = first and first.old == first.new
        return first.new if first and is_new else None

    def _is_merged(self, tip: str) -> bool:
        own = (tip, "--not", *self._targets, "--")
        subjects = self._git(*_LOG, "--no-merges", "--format=* %s", *own).splitlines()
        if not subjects:
            return True
        base = self._git("merge-base", tip, *self._targets).strip()
        if not base:
            return False
        paths = self._git("diff", *_PATCH[1:], "--name-only", "-z", base, tip, "--").split("\0")[:-1]
        within = [f":(literal){path}" for path in paths[:_MOST_PATHS]]
        later = (*self._targets, f"^{base}", "--", *within)
        # A squash lists its commits: git by their hashes, and GitHub by their subjects.
        messages = set(self._git(*_LOG, "--format=%B", *later).splitlines())
        if f"commit {tip}" in messages or (len(set(subjects)) > 1 and messages.issuperset(subjects)):
            return True
        each = (*_LOG, "--no-merges", "--format=commit %H", *_PATCH)
        applied = self._patch_ids(*each, *later) if messages else set()
        ways = (("diff", *_PATCH, base, tip, "--", *within), (*each, *own, *within))  # squashed, or rebased
        return bool(applied) and any(set() < self._patch_ids(*way) <= applied for way in ways)

    def _last_merge(self, branch: str) -> float:
        """Returns when it was last merged by name, or 0. Work on it may have gone on since."""
        name = re.escape(branch)
        times = [move.time for move in self._moves if re.match(rf"merge (?:[^/\s]+/)?{name}: ", move.message)]
        times += [time for time, subject in self._merges if re.match(rf"{_MERGE}{name}(?![^\s'])", subject)]
        return max(times, default=-1) + 1  # git counts whole seconds

    @cached_property
    def _merges(self) -> list[tuple[int, str]]:
        lines = self._git(*_LOG, "--merges", "--format=%ct %s", *self._targets, "--").split("\n")
        return [(int(time), subject) for time, _, subject in (line.partition(" ") for line in lines if line)]

    @cached_property
    def _moves(self) -> list[_Move]:
        """Those of every worktree's HEAD, the oldest first."""
        logs = [self._worktree.git / "logs/HEAD", *self._worktree.git.glob("worktrees/*/logs/HEAD")]
        return sorted((move for log in logs for move in _reflog(log)), key=lambda move: move.time)

    def _patch_ids(self, *arguments: str) -> set[str]:
        patches = git(self._worktree.folder, *arguments, seconds=_SECONDS)
        return set(self._git("patch-id", "--stable", given=patches).split()[::2])

    def _git(self, *arguments: str, given: bytes = b"") -> str:
        said = git(self._worktree.folder, *arguments, given=given, statuses=(0, 1), seconds=_SECONDS)
        return said.decode(errors="surrogateescape")


def _reflog(file: Path) -> list[_Move]:
    with suppress(OSError):
        entries = re.findall(r"(?m)^([0-9a-f]+) ([0-9a-f]+) .*> (\d+) \S+\t(.*)", file.read_text("utf-8", "replace"))
        return [_Move(old, new, int(time), message) for old, new, time, message in entries]
    return []
