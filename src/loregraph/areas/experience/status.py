"""Tells from its actions how an episode ended."""

from collections.abc import Sequence

from loregraph.areas.experience.commands import is_housekeeping, purposes_of, working_commands
from loregraph.model.work import Action


def status_of(actions: Sequence[Action]) -> str:
    """It has failed if all of its edits were undone, or if its last failure was not got past."""
    edits = [action for action in actions if action.sort == "edit" and not action.undoes]
    is_undone = bool(edits) and all(edit.undone_by for edit in edits)
    return "failed" if is_undone or standing_failure(actions) else "succeeded"


def standing_failure(actions: Sequence[Action]) -> Action | None:
    """Returns the last command that failed and was not got past. A search that finds nothing is no failure."""
    commands = [action for action in actions if working_commands(action)]
    for at in reversed(range(len(commands))):
        if commands[at].failed and not any(_gets_past(commands[at], later) for later in commands[at + 1 :]):
            return commands[at]
    return None


def _gets_past(failure: Action, later: Action) -> bool:
    """Tests that have failed are not mended by a linter that passes, nor by `git checkout`."""
    if later.failed:
        return False
    if later.commit or is_housekeeping(failure):
        return True
    wanted, shown = purposes_of(failure), purposes_of(later)
    return not is_housekeeping(later) and (not wanted or not shown or bool(wanted & shown))
