"""Finds the files of ignore rules that git's settings name, also where git is missing or refuses the repository."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from loregraph.model.errors import Unavailable
from loregraph.system.git import git
from loregraph.system.git_files import index_file
from loregraph.system.worktrees import Worktree

_DEEPEST_INCLUDE = 10  # git's own limit
_SECONDS = 10
_LINE = re.compile(
    r'\s*(?:\[(?P<section>[\w.-]+)(?:\s+"(?P<subsection>(?:[^"\\]|\\.)*)")?\])?'
    r'\s*(?:(?P<key>[\w-]+)\s*=\s*(?P<value>(?:"(?:[^"\\]|\\.)*"|\\.|[^"\\#;])*))?'
)


def exclude_files(worktree: Worktree, *, ask_git: bool = False) -> list[Path]:
    """The files of ignore rules outside the worktree, the weakest first."""
    named = [value for name, value in _settings(worktree) if name == "core.excludesfile"]
    if ask_git:
        with suppress(Unavailable):  # reading settings runs nothing, whoever owns the repository
            question = (f"--git-dir={_own_directory(worktree)}", "config", "-z", "--path", "--get", "core.excludesFile")
            named = os.fsdecode(git(worktree.folder, *question, statuses=(0, 1), seconds=_SECONDS)).split("\0")[:-1]
    personal = worktree.folder / os.path.expanduser(named[-1]) if named else _config_home() / "git" / "ignore"
    return [personal, worktree.git / "info" / "exclude"]


def config_files(worktree: Worktree) -> list[Path]:
    """With those that they include."""
    return [*_main_files(worktree), *(Path(value) for name, value in _settings(worktree) if name == "include")]


def _main_files(worktree: Worktree) -> list[Path]:
    """The weakest first."""
    system = [] if os.environ.get("GIT_CONFIG_NOSYSTEM") else [Path(os.getenv("GIT_CONFIG_SYSTEM", "/etc/gitconfig"))]
    personal = [_config_home() / "git" / "config", Path(os.path.expanduser("~/.gitconfig"))]
    if named := os.environ.get("GIT_CONFIG_GLOBAL"):
        personal = [Path(named)]
    return [*system, *personal, worktree.git / "config", _own_directory(worktree) / "config.worktree"]


def _own_directory(worktree: Worktree) -> Path:
    return index_file(worktree).parent


def _config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))


def _settings(worktree: Worktree) -> Iterator[tuple[str, str]]:
    for file in _main_files(worktree):
        yield from _with_includes(worktree, [file])


def _with_includes(worktree: Worktree, chain: list[Path]) -> Iterator[tuple[str, str]]:
    """The settings of the chain's last file. One that it includes is given as "include", followed by its own."""
    file = chain[-1]
    for section, subsection, key, value in _entries(file):
        if key == "path" and (section == "include" or (section == "includeif" and _holds(subsection, file, worktree))):
            included = file.parent / os.path.expanduser(value)
            if included not in chain and len(chain) <= _DEEPEST_INCLUDE:
                yield "include", str(included)
                yield from _with_includes(worktree, [*chain, included])
        elif not subsection:
            yield f"{section}.{key}", value


def _entries(file: Path) -> Iterator[tuple[str, str, str, str]]:
    """Each setting's section, subsection, key and value."""
    section = subsection = ""
    for line in re.sub(r"\\\r?\n", "", _text_of(file)).splitlines():
        found = _LINE.match(line)
        if found and found["section"]:
            section, subsection = found["section"].lower(), found["subsection"] or ""
        if found and found["key"]:
            yield section, subsection, found["key"].lower(), re.sub(r'"|\\(.)', r"\1", found["value"].strip())


def _text_of(file: Path) -> str:
    with suppress(OSError):
        if os.path.isfile(file):
            return os.fsdecode(file.read_bytes().removeprefix(b"\xef\xbb\xbf").replace(b"\0", b""))
    return ""


def _holds(condition: str, file: Path, worktree: Worktree) -> bool:
    """For the conditions of `includeIf`, in git-config(1)."""
    kind, _, pattern = condition.partition(":")
    directory = _own_directory(worktree)
    if pattern.endswith("/"):
        pattern += "*"
    if kind == "onbranch":
        return fnmatchcase(_text_of(directory / "HEAD").strip(), f"ref: refs/heads/{pattern}")
    if kind == "hasconfig":
        urls = (value for *name, value in _entries(worktree.git / "config") if name[::2] == ["remote", "url"])
        return any(fnmatchcase(f"remote.*.url:{url}", pattern) for url in urls)
    if kind not in ("gitdir", "gitdir/i"):
        return False
    pattern = str(file.parent / pattern) if pattern.startswith("./") else os.path.expanduser(pattern)
    pattern = pattern if os.path.isabs(pattern) else f"*/{pattern}"
    fold = str.casefold if kind == "gitdir/i" else str
    return fnmatchcase(fold(os.path.realpath(directory)), fold(pattern.replace("**/", "*")))
