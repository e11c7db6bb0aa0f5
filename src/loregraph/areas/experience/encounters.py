"""Finds in a conversation's actions each time that an error was met, and what got past it."""

from collections.abc import Sequence
from itertools import islice, takewhile
from typing import Any, NamedTuple

from loregraph.language.errors import is_about_code, is_verdict, key_of
from loregraph.language.reruns import Rerun, may_mend, rerun_of
from loregraph.model.work import Action

_MOST_FILES, _MOST_SYMBOLS, _MOST_COMMANDS = 4, 3, 3
# How many commands after a failure another may still be its rerun. Later, too much has happened to say what worked.
_REACH: dict[Rerun, int] = {"other task": 3, "changed": 8, "same": 40}
_FARTHEST = max(_REACH.values())

Done = tuple[str, Action]
"""An action, after the id of its episode."""


class Changes(NamedTuple):
    """What was done about an error."""

    command: str
    """What was run in place of the command that had failed, if anything."""
    ran: Sequence[str]
    edited: Sequence[str]
    """Each path with its symbols. The last may only say how many more there were."""


class Encounter(NamedTuple):
    """An error, from its first failure in a conversation until it was got past."""

    conversation: str
    episodes: Sequence[str]
    """That of the failure, and that of the success if it is another."""
    time: str
    """That of the success, or else of the last failure."""
    branch: str
    command: str
    error: str
    failed: Sequence[str]
    """The commands that met it, in order."""
    in_vain: Sequence[str]
    """Those that were run in their place, and could not do the job either."""
    changes: Changes
    """What worked, or else what was tried."""
    is_past: bool

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> "Encounter":
        return cls(**row)._replace(changes=Changes(*row["changes"]))

    def to_json(self) -> dict[str, Any]:
        return self._asdict() | {"changes": [self.changes.command, [*self.changes.ran], [*self.changes.edited]]}

    @property
    def is_solved(self) -> bool:
        """A command that merely passed on a second try has taught nothing."""
        return self.is_past and any(self.changes)

    @property
    def is_vague(self) -> bool:
        """The same verdict has another cause each time, unless it is the command that is wrong."""
        return is_verdict(self.error) and not self.changes.command


def encounters_in(conversation: str, done: Sequence[Done]) -> dict[str, list[Encounter]]:
    """Returns them by the key of their error."""
    found: dict[str, list[Encounter]] = {}
    standing: dict[str, list[int]] = {}
    commands_before: dict[int, int] = {}
    for at, (_, action) in enumerate(done):
        if action.sort != "command":
            continue
        commands_before[at] = len(commands_before)
        if action.failed:
            standing.setdefault(key_of(action.error, action.subject), []).append(at)
            continue
        for key, failures in list(standing.items()):
            for failure in reversed(failures):
                distance = commands_before[at] - commands_before[failure]
                if distance > _FARTHEST:
                    break
                if rerun := _rerun(done[failure][1], action, distance):
                    found.setdefault(key, []).append(_got_past(conversation, done, failures, failure, at, rerun))
                    del standing[key]
                    break
    for key, failures in standing.items():
        found.setdefault(key, []).append(_still_failing(conversation, done, failures))
    # Where a pipe has cut the cause off, there is nothing to know the error by.
    telling = {key: [one for one in met if not (one.is_vague and " | " in one.command)] for key, met in found.items()}
    return {key: met for key, met in telling.items() if met}


def _rerun(failure: Action, later: Action, distance: int) -> Rerun | None:
    if failure.branch and later.branch and failure.branch != later.branch:
        return None
    rerun = rerun_of(failure.subject, failure.error, later.subject)
    return rerun if rerun and distance <= _REACH[rerun] else None


def _got_past(
    conversation: str, done: Sequence[Done], failures: Sequence[int], rerun_at: int, end: int, rerun: Rerun
) -> Encounter:
    """What was done before the command last failed did not suffice, so it is not what worked."""
    (episode, failure), (last_episode, success) = done[rerun_at], done[end]
    between = [action for _, action in done[rerun_at + 1 : end]]
    changes = _changes(failure, between)
    if rerun != "same" and not (changes.edited and is_about_code(failure.error)):
        # If the new command first met another error, what followed was about that.
        before = takewhile(lambda action: not (action.failed and _rerun(action, success, 0) == "same"), between)
        changes = _changes(failure, list(before))._replace(command=success.subject)
    met = _encounter(conversation, done[:end], failures, rerun_at, changes)
    episodes = list(dict.fromkeys([episode, last_episode]))
    return met._replace(episodes=episodes, time=success.time, is_past=True)


def _still_failing(conversation: str, done: Sequence[Done], failures: Sequence[int]) -> Encounter:
    """Only what came between two failures of one job is known not to have helped."""
    first = done[failures[0]][1]
    last = next((at for at in reversed(failures) if _rerun(first, done[at][1], 0)), failures[0])
    tried = _changes(first, [action for _, action in done[failures[0] + 1 : last]])
    return _encounter(conversation, done, failures, failures[0], tried)


def _encounter(
    conversation: str, done: Sequence[Done], failures: Sequence[int], quoted_at: int, changes: Changes
) -> Encounter:
    episode, failure = done[quoted_at]
    first = done[failures[0]][1]
    later = islice((action for _, action in done[failures[0] + 1 :] if action.sort == "command"), _REACH["changed"])
    variants = [action for action in later if action.failed and _rerun(first, action, 0) == "changed"]
    return Encounter(
        conversation,
        [episode],
        done[failures[-1]][1].time,
        failure.branch,
        failure.subject,
        failure.error,
        [done[at][1].subject for at in failures],
        list(dict.fromkeys(action.subject for action in variants if not is_about_code(action.error))),
        changes,
        is_past=False,
    )


def _changes(failure: Action, between: Sequence[Action]) -> Changes:
    symbols: dict[str, list[str]] = {}
    for action in between:
        if action.sort == "edit":
            symbols.setdefault(action.subject, []).extend(action.symbols)
    paths = sorted(symbols, key=lambda path: path.rpartition("/")[2] not in failure.error)
    edited = [_with_symbols(path, symbols[path]) for path in paths[:_MOST_FILES]]
    if len(paths) > _MOST_FILES:
        edited.append(f"{len(paths) - _MOST_FILES} more")
    succeeded = [action.subject for action in between if action.sort == "command" and not action.failed]
    ran = [command for command in succeeded if may_mend(command, failure.subject, surely=True)]
    if not ran and not edited:
        ran = [command for command in succeeded if may_mend(command, failure.subject, surely=False)]
    return Changes("", list(dict.fromkeys(ran))[-_MOST_COMMANDS:], edited)


def _with_symbols(path: str, symbols: Sequence[str]) -> str:
    return f"{path} ({', '.join(list(dict.fromkeys(symbols))[:_MOST_SYMBOLS])})" if symbols else path
