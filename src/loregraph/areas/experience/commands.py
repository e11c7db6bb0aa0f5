"""Reads an agent's shell commands for what they are meant to do."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from loregraph.language.shell import Step, steps_of
from loregraph.model.work import Action

Words = tuple[str, ...]

_LOOKING_WITH_GIT = frozenset({"branch", "config", "diff-tree", "for-each-ref", "remote", "show-ref"})
_HOUSEKEEPING = frozenset({"git", "gh", "rm", "mv", "cp", "mkdir", "rmdir", "touch", "sed", "chmod"})
_DELIVERING = frozenset({"push", "pull", "clone", "commit", "merge", "rebase", "cherry-pick", "pr", "release"})


def git_arguments(step: Step) -> tuple[str, Words]:
    """Returns the folder that a git command is given with `-C`, and its words from the subcommand on."""
    folder, rest = "", step.words[1:] if step.program == "git" else ()
    while rest and rest[0].startswith("-"):
        if rest[0] == "-C":
            folder = "".join(rest[1:2])
        rest = rest[2:] if rest[0] in ("-C", "-c") else rest[1:]
    return folder, rest


def working_steps(action: Action) -> Sequence[Step]:
    """Returns the steps of a command that do more than look around."""
    if action.sort == "call":
        return [Step((action.subject,))]
    return _working_steps(action.subject) if action.sort == "command" else ()


@lru_cache(maxsize=2000)
def _working_steps(command: str) -> list[Step]:
    steps = [step for step in steps_of(command) if step.does_work and not step.only_reads]
    return [step for step in steps if _LOOKING_WITH_GIT.isdisjoint(git_arguments(step)[1][:1])]


def is_housekeeping(action: Action) -> bool:
    """Whether it only looks around, moves files or uses git, and so shows nothing about the code."""
    return all(step.program in _HOUSEKEEPING for step in working_steps(action))


def jobs_of(action: Action) -> set[Words]:
    """Returns each program with its first operand, as in `git push`, or the name of the tool that was called.

    It leaves out what only serves other work: moving files, most of git, and a script that is given in the command.
    """
    if action.sort == "call":
        return {(action.subject.partition("(")[0],)}
    jobs = set[Words]()
    for step in working_steps(action):
        words = git_arguments(step)[1] or step.words[1:]
        operands = [word for word in words if word not in ("run", "exec") and not word.startswith("-")]
        if step.program in _HOUSEKEEPING:
            jobs |= {(step.program, verb) for verb in operands[:1] if verb in _DELIVERING}
        elif step.program != "…" and "/dev/stdin" not in words and {"-c", "-e", "-"}.isdisjoint(words[:3]):
            jobs.add((step.program, *operands[:1]))
    return jobs


def stash_changes(command: str) -> list[tuple[str, int]]:
    """Returns each use of `git stash`, as its verb and the number of the entry that it names."""
    found = []
    for _, arguments in map(git_arguments, steps_of(command) if "stash" in command else ()):
        if arguments[:1] == ("stash",) and _stash_verb(arguments) not in ("list", "show"):
            entry = re.fullmatch(r"(?:stash@\{)?(\d{1,4})\}?", arguments[-1])
            found.append((_stash_verb(arguments), int(entry[1]) if entry else 0))
    return found


def _stash_verb(arguments: Words) -> str:
    verb = "".join(arguments[1:2])
    return "push" if verb in ("", "save") or verb.startswith("-") else verb


def discarded_paths(command: str) -> Iterator[tuple[str, str]]:
    """Yields the paths whose changes git is told to throw away or stash, each after the folder that has been entered.

    A folder ends in a slash, and `:/` stands for the whole worktree.
    """
    folder = "."
    for step in steps_of(command):
        if step.program == "cd":
            folder = _entered(folder, "".join(step.words[1:2]) or "~")
        given, arguments = git_arguments(step)
        for path in _discarded(arguments) if arguments else ():
            yield _entered(folder, given or "."), path


def _entered(folder: str, target: str) -> str:
    return target if re.match(r"[/~$]|\w:", target) else f"{folder}/{target}"


def _discarded(arguments: Words) -> list[str]:
    verb, flags = arguments[0], {word for word in arguments if word.startswith("-")}
    names = [word for word in arguments[1:] if not word.startswith("-")]
    if verb == "reset":
        return [":/"] if "--hard" in flags else []
    if verb == "stash" and _stash_verb(arguments) == "push" and not flags & {"-p", "--patch", "--staged"}:
        names = [word for before, word in pairwise(arguments) if word in names and before not in ("-m", "--message")]
        names = [] if "save" in arguments[1:2] else [name for name in names if name != "push"]
        return [path for name in names for path in (name, f"{name}/")] or [":/"]
    if verb not in ("checkout", "restore") or flags & {"-b", "-B", "-p", "--patch", "--ours", "--theirs", "--orphan"}:
        return []
    if flags & {"--staged", "-S"} and not flags & {"--worktree", "-W"}:
        return []
    if "--" in flags:
        names = list(arguments[arguments.index("--") + 1 :])
    elif verb == "checkout":  # a name may be a branch's, so only its spelling makes it a folder's
        return [f"{name}/" if name == "." else name for name in names]
    return [path for name in names for path in (name, f"{name}/")]


def reverted_commits(command: str) -> list[str]:
    """Returns the hashes of the commits that a command takes back, with `HEAD` for the latest."""
    found = []
    for _, arguments in map(git_arguments, steps_of(command) if "git" in command else ()):
        if arguments[:1] == ("revert",):
            found += [word for word in arguments if re.fullmatch(r"HEAD|[0-9a-f]{7,64}", word)]
        elif arguments[:1] == ("reset",) and "--hard" in arguments:
            found += ["HEAD" for word in arguments if re.fullmatch(r"HEAD[~^]1?", word)]
    return found
