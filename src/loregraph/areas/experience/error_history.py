"""Puts into words how an error has gone, from all the times that it was met."""

from collections import Counter
from collections.abc import Sequence

from loregraph.areas.experience.encounters import Changes, Encounter
from loregraph.language.errors import is_about_code
from loregraph.language.names import one_line
from loregraph.system.worktrees import USUAL_TRUNKS

_RECURRING = 3  # conversations
_MOST_FIXES = 2
_LONGEST_COMMAND, _LONGEST_IN_BRIEF = 200, 80


class History:
    """The times that one error was met, of which there must be one."""

    def __init__(self, encounters: Sequence[Encounter]) -> None:
        self.is_vague = all(one.is_vague for one in encounters)
        encounters = [one for one in encounters if self.is_vague or not one.is_vague]
        self.encounters = sorted(encounters, key=lambda one: one.time, reverse=True)
        self.latest = self.encounters[0]
        self.times = sum(len(one.failed) for one in encounters)
        self.conversations = len({one.conversation for one in encounters})

    @property
    def is_lesson(self) -> bool:
        return not self.is_vague and (self.is_recurring or any(one.is_solved for one in self.encounters))

    @property
    def is_recurring(self) -> bool:
        """Whether several conversations have made the very same mistake. Code is expected to fail now and then."""
        needs_no_edit = any(not one.changes.edited for one in self._fixes()[:1])
        if is_about_code(self.latest.error) and not needs_no_edit:
            return False
        said = {(one.conversation, text) for one in self.encounters for text in (*one.failed, _first_line(one.error))}
        return max(Counter(text for _, text in said if text).values(), default=0) >= _RECURRING

    @property
    def count(self) -> str:
        times = "once" if self.times == 1 else f"{self.times} times"
        conversations = f" in {self.conversations} conversations" if self.conversations > 1 else ""
        return f"{times}{conversations}"

    def lines(self) -> list[str]:
        """Returns what worked, the latest first, and before it any later time when nothing did."""
        fixes = self._fixes()
        told = fixes[:_MOST_FIXES]
        if not fixes or (fixes[0].time < self.latest.time and self._has_stopped_working(fixes[0])):
            told = [self.latest, *told][:_MOST_FIXES]
        return [f"{one.time[:10]}: {_code(one.command)} failed. {self._outcome(one)}" for one in told]

    def in_brief(self) -> str:
        command = Counter(one.command for one in self.encounters).most_common(1)[0][0]
        error = one_line(_first_line(self.latest.error), _LONGEST_IN_BRIEF)
        failure = f"{_code(command, _LONGEST_IN_BRIEF)} failed in {self.conversations} conversations"
        fix = next((one for one in self._fixes() if not self._has_stopped_working(one)), None)
        advice = f"What worked: {_described(fix.changes, _LONGEST_IN_BRIEF)}" if fix else "No fix is known"
        return f"{failure} ({error}). {advice}" if error else f"{failure}. {advice}"

    def _fixes(self) -> list[Encounter]:
        """Returns the latest time of each way that worked."""
        fixes: dict[str, Encounter] = {}
        for one in self.encounters:
            if one.is_solved:
                fixes.setdefault(_described(one.changes), one)
        return list(fixes.values())

    def _has_stopped_working(self, fix: Encounter) -> bool:
        for later in (one for one in self.encounters if one.time > fix.time):
            if fix.changes.command in (*later.failed, *later.in_vain):
                return True
            if not later.is_past and fix.changes.ran and set(fix.changes.ran) <= set(later.changes.ran):
                return True
        return False

    def _outcome(self, one: Encounter) -> str:
        if one.is_solved:
            caution = " That has failed since." if self._has_stopped_working(one) else ""
            return f"What worked: {_described(one.changes, branch=one.branch)}.{caution}"
        if one.is_past:
            return "It passed later, with no change on record."
        tried = _described(one.changes._replace(ran=[*one.changes.ran, *one.in_vain[-1:]]))
        return f"Tried in vain: {tried}." if tried else "No fix is on record."


def _described(changes: Changes, longest: int = _LONGEST_COMMAND, branch: str = "") -> str:
    where = "" if branch in ("", *USUAL_TRUNKS) else f" on the branch {branch}"
    parts = [f"editing {', '.join(changes.edited)}{where}"] if changes.edited else []
    parts += [_code(command, longest) for command in (*changes.ran, changes.command) if command]
    return ", then ".join(parts)


def _first_line(error: str) -> str:
    return error.partition("\n")[0]


def _code(command: str, longest: int = _LONGEST_COMMAND) -> str:
    return "`" + one_line(command.replace("\\\n", " "), longest) + "`"
