"""Finds the edits that were taken back: by an edit that reverses them, or with git."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from loregraph.areas.experience.action_logs import Log, logs_of
from loregraph.areas.experience.commands import reverted_commits, stash_changes
from loregraph.areas.experience.lookups import SHORT_HASH, episode_ids
from loregraph.engine.lookups import latest_ids
from loregraph.model.errors import Unavailable
from loregraph.model.filters import Filter
from loregraph.model.work import Action
from loregraph.store.protocol import Transaction

_MOST_EPISODES = 12  # that are looked at for each file, and before a command
_LONGEST_RUN = 8  # of edits that one edit may take back
_UNCOMMITTED = timedelta(days=4)  # an older edit has more likely been committed by hand than left lying


@dataclass(eq=False)
class _Step:
    episode: str
    place: int
    action: Action
    commands_before: int = 0


class _Stash:
    """Follows git's stash through the steps. What is dropped without having been applied is undone."""

    def __init__(self, steps: Sequence[_Step]) -> None:
        self._steps = steps
        self._entries: list[list[_Step]] = []
        """The edits that only each entry has, the latest entry first."""

    def holds(self, edit: _Step) -> bool:
        return any(edit in entry for entry in self._entries)

    def follow(self, at: int) -> list[_Step]:
        """Returns the stashed edits that the command at this place throws away."""
        command, lost = self._steps[at], list[_Step]()
        for verb, number in stash_changes(command.action.subject):
            entry = self._entries[number] if number < len(self._entries) else []
            if verb == "push":
                edits = _discarded(command, self._steps[:at])
                self._entries.insert(0, [edit for edit in edits if not self.holds(edit)])
            elif verb == "clear":
                lost += [edit for entry in self._entries for edit in entry]
                self._entries = []
            elif verb in ("apply", "pop", "branch"):
                entry.clear()
            if verb in ("drop", "pop") and not command.action.failed:  # an entry that conflicts is kept
                lost += entry
                del self._entries[number : number + 1]
        return lost


def with_undone_marked(tx: Transaction, ids: Collection[str], top: Path | None) -> dict[str, Log]:
    """Returns the logs that change by what these episodes did. `top` is the project's repository."""
    logs = logs_of(tx, ids)
    actions = [one.action for log in logs.values() for one in log]
    paths = {action.subject for action in actions if action.sort == "edit"}
    logs |= logs_of(tx, _earlier_episodes(tx, actions, paths) - logs.keys())
    steps = [_Step(id, at, one.action) for id, log in logs.items() for at, one in enumerate(log)]
    steps = sorted((step for step in steps if step.action.sort != "read"), key=lambda step: step.action.time)
    edits: dict[str, list[_Step]] = {path: [] for path in paths}
    commands, start = 0, min((action.time for action in actions), default="")
    stash = _Stash(steps)
    for at, step in enumerate(steps):
        step.commands_before = commands
        if step.action.sort != "edit":
            commands += 1
            lost = stash.follow(at)
            if step.episode in ids and _uses_git_to_undo(step.action):
                if not stash_changes(step.action.subject):
                    lost = [one for one in _discarded(step, steps[:at]) if not stash.holds(one)]
                lost = [one for one in lost if one.episode == step.episode or not _was_committed(top, one, step)]
                _mark([*lost, *_reverted(step, steps[:at])], step.episode)
        elif step.action.subject in edits:
            if step.action.time >= start:
                _follow_edit(step, edits[step.action.subject])
            edits[step.action.subject].append(step)
    changed: dict[str, Log] = {}
    for step in steps:
        logged = logs[step.episode][step.place]
        if step.action != logged.action:
            changed.setdefault(step.episode, list(logs[step.episode]))[step.place] = logged._replace(action=step.action)
    return changed


def _uses_git_to_undo(action: Action) -> bool:
    if action.sort != "command":
        return False
    if changes := stash_changes(action.subject):
        return any(verb in ("drop", "clear") for verb, _ in changes)
    return bool(action.discards or (not action.failed and reverted_commits(action.subject)))


def _earlier_episodes(tx: Transaction, actions: Iterable[Action], paths: Collection[str]) -> set[str]:
    found = set(episode_ids(tx, "edited", paths, _MOST_EPISODES))
    for action in filter(_uses_git_to_undo, actions):
        committing = episode_ids(tx, "commits", reverted_commits(action.subject))
        found.update(committing, episode_ids(tx, "edited", action.discards, _MOST_EPISODES))
        for time in [datetime.fromisoformat(action.time), *(node.date for node in tx.nodes.get(committing).values())]:
            before = Filter(kinds=("episode",), before=time, lifecycles=("active", "archived"))
            found.update(latest_ids(tx, before, _MOST_EPISODES))
    return found


def _mark(steps: Iterable[_Step], undone_by: str) -> None:
    for step in steps:
        step.action = step.action._replace(undone_by=undone_by)


def _follow_edit(step: _Step, earlier: Sequence[_Step]) -> None:
    """An edit that is made again stands after all, as when it was taken out only to see a test fail."""
    if not (step.action.removed or step.action.added):
        return
    repeated = [one for one in earlier if one.action.undone_by and _net([one]) == _net([step])]
    if repeated:
        _mark(repeated, "")
        return
    standing = [one for one in earlier if not one.action.undoes and (one.action.removed or one.action.added)]
    changed = {*step.action.removed, *step.action.added}
    runs = [[one] for one in reversed(standing)] + [standing[-length:] for length in range(2, _LONGEST_RUN + 1)]
    for run in (run for run in runs if run and not changed.isdisjoint([*run[0].action.removed, *run[0].action.added])):
        if _net([*run, step]) == (set(), set()) and not _may_be_a_move(run[0], step):
            _mark([one for one in run if not one.action.undone_by], step.episode)
            step.action = step.action._replace(undoes=True)
            return


def _net(steps: Iterable[_Step]) -> tuple[set[str], set[str]]:
    """Returns the lines that the edits have removed and added in all."""
    removed, added = set[str](), set[str]()
    for step in steps:
        out, back = set(step.action.removed), set(step.action.added)
        removed, added = (removed - back) | (out - added), (added - out) | (back - removed)
    return removed, added


def _may_be_a_move(first: _Step, last: _Step) -> bool:
    """Lines that are only removed and only added may have changed places, unless the lines around them agree."""
    if last.action.removed and last.action.added:
        return False
    if first.action.unchanged and last.action.unchanged:
        return set(first.action.unchanged).isdisjoint(last.action.unchanged)
    return (first.episode, first.commands_before) == (last.episode, last.commands_before)


def _uncommitted(command: _Step, earlier: Sequence[_Step]) -> list[_Step]:
    """Returns the edits on a command's branch since the last commit that an agent made there, the latest first."""
    found, since = [], datetime.fromisoformat(command.action.time) - _UNCOMMITTED
    for step in reversed(earlier):
        if step.episode != command.episode and step.action.branch != command.action.branch:
            continue
        if step.action.commit or datetime.fromisoformat(step.action.time) < since:
            break
        if step.action.sort == "edit" and not step.action.undoes:
            found.append(step)
    return found


def _discarded(command: _Step, earlier: Sequence[_Step]) -> list[_Step]:
    """Of each file, only the latest episode's edits are sure to be lost: the person may have committed the rest."""
    names = command.action.discards
    folders = tuple(name.removeprefix("/") for name in names if name.endswith("/"))
    latest: dict[str, str] = {}
    return [
        step
        for step in _uncommitted(command, earlier)
        if step.action.subject in names or step.action.subject.startswith(folders)
        if latest.setdefault(step.action.subject, step.episode) == step.episode and not step.action.undone_by
    ]


def _reverted(command: _Step, earlier: Sequence[_Step]) -> list[_Step]:
    """Returns the edits that went into the commits which a command takes back."""
    commits = [(at, step) for at, step in enumerate(earlier) if step.action.commit]
    found = []
    for name in reverted_commits(command.action.subject):
        if name == "HEAD":
            named = [(at, step) for at, step in commits if step.action.branch == command.action.branch]
        else:
            named = [(at, step) for at, step in commits if step.action.commit[:SHORT_HASH] == name[:SHORT_HASH]]
        for at, commit in named[-1:]:
            edits = _uncommitted(commit, earlier[:at])
            found += [step for step in edits if step.episode == edits[0].episode and not step.action.undone_by]
    return found


def _was_committed(top: Path | None, edit: _Step, command: _Step) -> bool:
    """Asks git whether someone has committed the file between the two."""
    from loregraph.system.git import git

    start, end = (int(datetime.fromisoformat(step.action.time).timestamp()) for step in (edit, command))
    period, path = (f"--max-age={start + 1}", f"--min-age={end}"), f":(literal){edit.action.subject}"
    with suppress(Unavailable):  # then there is no sign of a commit
        return top is not None and bool(git(top, "rev-list", "--all", "-1", *period, "--", path, seconds=2))
    return False
