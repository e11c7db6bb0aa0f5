"""Tells from its actions how an episode ended."""

from collections.abc import Sequence

from loregraph.areas.experience.commands import jobs_of, working_steps
from loregraph.model.work import Action

_MOST_OF_A_DETAIL = 0.2  # of an episode's edits; if fewer are undone, what was asked for still stands


def status_of(actions: Sequence[Action]) -> str:
    """It has failed if all of its edits were undone, or if its last failure was not got past."""
    edits = [action for action in actions if action.sort == "edit" and not action.undoes]
    is_undone = bool(edits) and all(edit.undone_by for edit in edits)
    return "failed" if is_undone or standing_failure(actions) else "succeeded"


def undone_paths(actions: Sequence[Action]) -> list[str]:
    """Returns the files on which an attempt was undone. An import that is added and dropped on the way is none."""
    paths = dict.fromkeys(action.subject for action in actions if action.undone_by)
    by_path = {path: [one for one in actions if one.subject == path or one.sort == "command"] for path in paths}
    given_up = [path for path, own in by_path.items() if _was_given_up(own) and not _was_a_slip(own, path)]
    edits = [action for action in actions if action.sort == "edit"]
    if _MOST_OF_A_DETAIL * len(edits) > sum(bool(edit.undone_by) for edit in edits):
        return [path for path in given_up if standing_failure(while_tried(actions, path))]
    return given_up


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


def _was_a_slip(actions: Sequence[Action], path: str) -> bool:
    """Whether the agent took an edit back before it had run anything, and made another that stands."""
    stands = any(action.sort == "edit" and not (action.undoes or action.undone_by) for action in actions)
    is_own = any(action.undoes for action in actions)
    return stands and is_own and not any(map(working_steps, while_tried(actions, path)))


def while_tried(actions: Sequence[Action], path: str) -> Sequence[Action]:
    """Returns the actions from the first edit of a file that was undone, until the episode last took one back."""
    own = [at for at, action in enumerate(actions) if path in (action.subject, action.renamed_to)]
    start = next((at for at in own if actions[at].undone_by), len(actions))
    ends = [at for at in range(start, len(actions)) if actions[at].discards or (at in own and actions[at].undoes)]
    return actions[start : max(ends, default=None)]


def failures_in(actions: Sequence[Action]) -> list[Action]:
    """Returns the commands that failed. A search that finds nothing is no failure."""
    return [action for action in actions if action.failed and working_steps(action)]


def standing_failure(actions: Sequence[Action]) -> Action | None:
    """Returns the last command that failed and was not got past."""
    work = [action for action in actions if action.sort == "edit" or working_steps(action)]
    for at in reversed(range(len(work))):
        if work[at].failed and not _was_got_past(work[at], work[at + 1 :]):
            return work[at]
    return None


def _was_got_past(failure: Action, later: Sequence[Action]) -> bool:
    is_edited = False
    for action in later:
        if action.sort == "edit":
            is_edited = True
        elif not action.failed and _gets_past(failure, action, is_edited):
            return True
    return False


def _gets_past(failure: Action, later: Action, is_edited: bool) -> bool:
    """Whether a command that passed bears on the failure, as a linter does not on tests, nor tests on a push.

    A lesson needs proof, and asks only `rerun_of`. Here less will do, or good work would be marked as failed.
    """
    from loregraph.language.errors import is_about_code  # only an episode with a failure needs these
    from loregraph.language.reruns import purposes_of, rerun_of

    jobs = jobs_of(failure)
    if "call" in (failure.sort, later.sort):  # a host's agent mostly calls a tool to look something up
        return later.sort == "command" or bool(jobs & jobs_of(later))
    if not jobs or (is_edited and later.commit) or rerun_of(failure.subject, failure.error, later.subject):
        return True
    wanted, shown = purposes_of(failure.subject), purposes_of(later.subject)
    if shown:  # tests and linters need code that compiles
        shown.add("build")
    if not wanted and jobs & jobs_of(later):
        return True
    if is_about_code(failure.error.partition("\n")[0]):
        return is_edited and bool((wanted or {"test"}) & shown) and not _are_apart(failure, later)
    return bool(wanted & shown)


def _are_apart(failure: Action, later: Action) -> bool:
    """Whether both name paths, and none of the one's is in or around any of the other's."""
    first, second = _paths_in(failure), _paths_in(later)
    return bool(first and second) and not any(a.startswith(b) or b.startswith(a) for a in first for b in second)


def _paths_in(command: Action) -> list[str]:
    return [word.strip("./") for step in working_steps(command) for word in step.words[1:] if "/" in word]
