"""Reads an agent's shell commands for what they are meant to do."""

import re
from collections.abc import Iterator
from functools import lru_cache

from loregraph.model.work import Action

Words = tuple[str, ...]

_HERE_DOCUMENT = re.compile(r"(?s)<<-?\s*(['\"]?)(\w+)\1([^\n]*)\n.*?(?:\n\s*\2\b|\Z)")
_TOKEN = re.compile(r"""\d*[<>]+(?:&[\d-]|\s*[^\s;&|()]*)|#[^\n]*|[;&|()\n]|(?:"[^"]*"?|'[^']*'?|[^\s;&|()<>'"])+""")
_LEAD_IN = re.compile(r"\w+=.*|sudo|time|timeout|\d+[sm]?|env|command|do|then|else|if|!|\{|\\", re.DOTALL)
_LOOKING = """[ [[ ack ag awk basename cat cd cmp cut date df diff dir dirname done du echo exit export fd fi file find
findstr for get-childitem get-content grep head hexdump jq less ls lsof nl od pgrep printenv printf ps pwd read readlink
realpath rg sed select-string set sleep sort stat strings tail tee test tr tree true type uniq wc whereis which while
whoami xargs xxd yq }"""
_LOOKING_PROGRAMS = frozenset(_LOOKING.split())
_LOOKING_WITH_GIT = re.compile(
    r"blame|branch|cat-file|check-ignore|config|describe|diff(-.*)?|for-each-ref|grep|log|ls-.*|merge-base|reflog|remote"
    r"|rev-.*|shortlog|show(-.*)?|status"
)
_HOUSEKEEPING = frozenset({"git", "gh", "rm", "mv", "cp", "mkdir", "rmdir", "touch"})
_PURPOSES = {
    "test": r"(?<!la)tests?\b|\btest|spec\b|\bjest|mocha|phpunit|\btox\b|\bbats\b",
    "lint": r"lint|\bruff\b|mypy|pyright|clippy|rubocop|\bvet\b|typecheck|flake8",
    "format": r"fmt\b|\bformat\b|prettier|\bblack\b",
    "build": r"\bbuild\b|\bcompile\b|\btsc\b",
}


@lru_cache(maxsize=2000)
def simple_commands(command: str) -> tuple[Words, ...]:
    """Returns the words of each command in a list or a pipeline, without quotes, redirections and variables."""
    found: list[list[str]] = [[]]
    for token in _TOKEN.findall(_HERE_DOCUMENT.sub(r"\3", command).replace("\\\n", " ")):
        if token in ";&|()\n":
            found.append([])
        elif not re.match(r"#|\d*[<>]", token) and (found[-1] or not _LEAD_IN.fullmatch(token)):
            found[-1].append(re.sub(r"""(["'])(.*?)\1""", r"\2", token, flags=re.DOTALL))
    return tuple(tuple(words) for words in found if words)


def program_of(words: Words) -> str:
    return re.split(r"[/\\]", words[0])[-1].lower().removesuffix(".exe")


def git_arguments(words: Words) -> tuple[str, Words]:
    """Returns the folder that a git command is given with `-C`, and its words from the subcommand on."""
    folder, rest = "", words[1:] if program_of(words) == "git" else ()
    while rest and rest[0].startswith("-"):
        if rest[0] == "-C":
            folder = "".join(rest[1:2])
        rest = rest[2:] if rest[0] in ("-C", "-c") else rest[1:]
    return folder, rest


def working_commands(action: Action) -> list[Words]:
    """Returns those of its simple commands that do more than look around."""
    if action.sort == "call":
        return [(action.subject,)]
    commands = simple_commands(action.subject) if action.sort == "command" else ()
    return [words for words in commands if not _only_looks(words)]


def _only_looks(words: Words) -> bool:
    subcommand = "".join(git_arguments(words)[1][:1])
    return program_of(words) in _LOOKING_PROGRAMS or bool(_LOOKING_WITH_GIT.fullmatch(subcommand))


def is_housekeeping(action: Action) -> bool:
    """Whether it only looks around, moves files or uses git, and so shows nothing about the code."""
    return all(program_of(words) in _HOUSEKEEPING for words in working_commands(action))


def purposes_of(action: Action) -> set[str]:
    """Returns which of testing, linting, formatting and building its words speak of."""
    text = " ".join(word for words in working_commands(action) if words[0] not in _HOUSEKEEPING for word in words)
    return {purpose for purpose, pattern in _PURPOSES.items() if re.search(pattern, text)}


def discarded_paths(command: str) -> Iterator[tuple[str, str]]:
    """Yields the paths whose changes git is told to throw away, each after the folder that the command has entered.

    A folder ends in a slash, and `:/` stands for the whole worktree.
    """
    folder = "."
    for words in simple_commands(command):
        if words[0] == "cd":
            folder = _entered(folder, "".join(words[1:2]) or "~")
        given, arguments = git_arguments(words)
        for path in _discarded(arguments) if arguments else ():
            yield _entered(folder, given or "."), path


def _entered(folder: str, target: str) -> str:
    return target if re.match(r"[/~$]|\w:", target) else f"{folder}/{target}"


def _discarded(arguments: Words) -> list[str]:
    verb, flags = arguments[0], {word for word in arguments if word.startswith("-")}
    names = [word for word in arguments[1:] if not word.startswith("-")]
    if verb == "reset":
        return [":/"] if "--hard" in flags else []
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
    for _, arguments in map(git_arguments, simple_commands(command)):
        if arguments[:1] == ("revert",):
            found += [word for word in arguments if re.fullmatch(r"HEAD|[0-9a-f]{7,64}", word)]
        elif arguments[:1] == ("reset",) and "--hard" in arguments:
            found += ["HEAD" for word in arguments if re.fullmatch(r"HEAD[~^]1?", word)]
    return found
