"""Tells from its actions how an episode ended."""

from collections.abc import Sequence

from loregraph.areas.experience.commands import is_housekeeping, purposes_of, working_steps
from loregraph.model.work import Action


def status_of(actions: Sequence[Action]) -> str:
    """It has failed if all of its edits were undone, or if its last failure was not got past."""
    edits = [action for action in actions if action.sort == "edit" and not action.undoes]
    is_undone = bool(edits) and all(edit.undone_by for edit in edits)
    return "failed" if is_undone or standing_failure(actions) else "succeeded"


def undone_paths(actions: Sequence[Action]) -> list[str]:
    """Returns the files on which an attempt was undone. An import that is added and dropped on the way is none."""
    paths = dict.fromkeys(action.subject for action in actions if action.undone_by)
    return [path for path in paths if _was_given_up([a for a in actions if a.subject == path or a.sort == "command"])]


def _was_given_up(actions: Sequence[Action]) -> bool:
    """Whether at some point most of what had been done to a file was taken back."""
    tried = undone = 0
    for action in actions:
        if (action.undoes or action.discards) and 2 * undone >= tried > 0:
            return True
        if action.sort == "edit" and not action.undoes:
            size = max(1, len(action.removed) + len(action.added))
            tried, undone = tried + size, undone + (size if action.undone_by else 0)
    return 2 * undone >= tried


def failures_in(actions: Sequence[Action]) -> list[Action]:
    """Returns the commands that failed. A search that finds nothing is no failure."""
    return [action for action in actions if action.failed and working_steps(action)]


def standing_failure(actions: Sequence[Action]) -> Action | None:
    """Returns the last command that failed and was not got past."""
    commands = [action for action in actions if working_steps(action)]
    for at in reversed(range(len(commands))):
        if commands[at].failed and not any(_gets_past(commands[at], later) for later in commands[at + 1 :]):
            return commands[at]
    return None


def _gets_past(failure: Action, later: Action) -> bool:
    """Tests that have failed are not mended by a linter that passes, nor by `git checkout`.

    In doubt it says yes, or good work would be marked as failed. A lesson needs proof, and so asks `rerun_of` instead.
    """
    if later.failed:
        return False
    if later.commit or is_housekeeping(failure):
        return True
    wanted, shown = purposes_of(failure), purposes_of(later)
    if shown & {"test", "lint"}:  # which need code that compiles
        shown.add("build")
    return not is_housekeeping(later) and (not wanted or not shown or bool(wanted & shown))
