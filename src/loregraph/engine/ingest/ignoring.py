"""Decides which paths an ingest leaves out: by git's answer in a repository, and else by the files of rules."""

import os
import re
from collections.abc import Callable, Container, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from loregraph.language.decoding import clean, decode
from loregraph.model.errors import InvalidInput
from loregraph.store.layout import FOLDER
from loregraph.system.git_config import exclude_files
from loregraph.system.worktrees import worktree_at

RULE_FILES = (".gitignore", ".loregraphignore")
_DEEPEST = 100
_NEVER = {".git", FOLDER}
_NAMES_OF_TOOLS = {".hg", ".svn", "node_modules", "__pycache__"}
_MARKS_OF_TOOLS = ("pyvenv.cfg", "CACHEDIR.TAG")
_CLASSES = {"digit": "0-9", "lower": "a-z", "upper": "A-Z", "alpha": "a-zA-Z", "alnum": "a-zA-Z0-9"}
_CLASSES |= {"xdigit": "0-9a-fA-F", "blank": " \t", "space": " \t"}


class _Pattern(NamedTuple):
    regex: re.Pattern[str]
    ignores: bool
    only_folders: bool


Layers = tuple[tuple[str, list[_Pattern]], ...]
"""For each file of rules, the path of its folder and its patterns."""


@dataclass(frozen=True)
class Rules:
    """The rules in force in a folder. Paths count from the top, and that of a folder ends in a slash."""

    tracked: Container[str] = ()
    """Only a `.loregraphignore` leaves these out."""
    untracked: Container[str] | None = None
    """What git would add, if it has been asked. Its answer outranks `git_layers`."""
    git_layers: Layers = ()
    own_layers: Layers = ()
    only_tracked: bool = False
    """Whether the folder is ignored, and was entered only for its tracked files."""

    def at_top(self, top: Path) -> "Rules":
        layers = self.git_layers
        if worktree := worktree_at(top):
            for file in exclude_files(worktree, ask_git=self.untracked is None):
                layers += _layers_in(file, "")
        return replace(self, git_layers=layers).reading(top, "")

    def reading(self, folder: Path, path: str) -> "Rules":
        """With the rules that a folder's own files add."""
        return replace(
            self,
            git_layers=self.git_layers + _layers_in(folder / ".gitignore", path),
            own_layers=self.own_layers + _layers_in(folder / ".loregraphignore", path),
        )

    def entering(self, folder: Path, path: str) -> "Rules":
        """The rules inside a folder that is not ignored."""
        only_tracked = path in self.tracked and self._excludes(folder, path)
        return replace(self, only_tracked=only_tracked).reading(folder, path)

    def ignore(self, location: str | Path, path: str) -> bool:
        if _matches(self.own_layers, path) or (path.endswith("/") and os.path.basename(location) in _NEVER):
            return True
        return path not in self.tracked and self._excludes(location, path)

    def patterns(self, path: str) -> list[str]:
        """What the rules of the folders at and below a path say, in a form to compare."""
        return [
            f"{kind} {prefix} {pattern.regex.pattern} {pattern.ignores} {pattern.only_folders}"
            for kind, layers in (("git", self.git_layers), ("own", self.own_layers))
            for prefix, patterns in layers
            if prefix.startswith(path)
            for pattern in patterns
        ]

    def git_omits(self, path: str) -> bool:
        """Whether git has been asked, and neither has nor would add anything at the path."""
        return self.untracked is not None and path not in self.untracked and path not in self.tracked

    def only_as_tools(self, location: str | Path, path: str) -> bool:
        """Whether an ignored path is a tool's folder that git would add."""
        addable = self.untracked is not None and path in self.untracked and not self.only_tracked
        return addable and not replace(self, tracked=(path,)).ignore(location, path)

    def _excludes(self, location: str | Path, path: str) -> bool:
        is_folder = path.endswith("/")
        if self.only_tracked or (is_folder and is_tool_folder(Path(location))):
            return True
        if self.untracked is None:
            return _matches(self.git_layers, path)
        # Git also lists nothing of a folder that it cannot open. The walk goes in, and finds that out.
        return path not in self.untracked and (not is_folder or _matches(self.git_layers, path))


def _matches(layers: Layers, path: str) -> bool:
    """The last pattern that matches the path itself decides. The walk has asked about the folders above it."""
    is_folder = path.endswith("/")
    for prefix, patterns in reversed(layers):
        inner = clean(path[len(prefix) :]).removesuffix("/")
        for pattern in reversed(patterns):
            if (is_folder or not pattern.only_folders) and pattern.regex.fullmatch(inner):
                return pattern.ignores
    return False


def _layers_in(file: Path, prefix: str) -> Layers:
    if not os.path.isfile(file):
        return ()
    try:
        text = _with_ranges(decode(file.read_bytes()))
    except (OSError, InvalidInput) as error:  # to go on would read what was meant to stay out
        raise InvalidInput(f"cannot read the ignore rules in {file}: {getattr(error, 'strerror', error)}") from None
    return ((prefix, [pattern for pattern in map(_pattern, text.split("\n")) if pattern]),)


def _with_ranges(rules: str) -> str:
    """Git knows classes such as `[[:digit:]]`, and pathspec does not."""
    return re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], found[0]), rules)


@lru_cache(maxsize=2000)
def _pattern(line: str) -> _Pattern | None:
    """None for a comment, and for a malformed line, which git passes over too."""
    line = re.sub(r"(?<!\\) +$", "", line)
    # For a last part of stars alone, pathspec's expression matches only the start of a path.
    glob = re.sub(r"(?<=/)\*\*$", "**/*", line.removesuffix("/"))
    glob = re.sub(r"(^!?|/)\*+$", r"\1?*", glob)
    with suppress(ValueError, re.error):
        for compiled in GitIgnoreSpec.from_lines([glob], backend="simple").patterns:
            if compiled.regex and compiled.include is not None:
                return _Pattern(compiled.regex, compiled.include, line.endswith("/"))
    return None


def is_tool_folder(folder: Path) -> bool:
    """Whether the folder is a tool's own: a repository's data, a virtual environment or a cache."""
    if folder.name == "tool-results" and re.fullmatch(r"[0-9a-f-]{36}", folder.parent.name):  # beside a transcript
        return True
    named = folder.name in _NAMES_OF_TOOLS or folder.suffix == ".egg-info"
    return named or any(os.path.exists(folder / mark) for mark in _MARKS_OF_TOOLS)


def ignored_among(top: Path, paths: Iterable[str]) -> set[str]:
    """Those of the paths that the files of rules ignore, whether they exist or not. A folder's ends in a slash."""
    return set(filter(ignore_test(top), paths))


def ignore_test(top: Path, *, by_git: bool = True) -> Callable[[str], bool]:
    """Returns the test of `ignored_among`, which reads each file once. Without `by_git`, only our own rules count."""
    inside: dict[str, Rules | None] = {"": Rules(untracked=()).at_top(top)}

    def is_ignored(path: str) -> bool:
        folder = path[: path.removesuffix("/").rfind("/") + 1]
        if folder not in inside:
            outer = folder[: folder[:-1].rfind("/") + 1]
            around = None if is_ignored(folder) else inside[outer]
            inside[folder] = around and around.reading(top / folder, folder)
        rules = inside[folder]
        return rules is None or _matches(rules.own_layers, path) or (by_git and _matches(rules.git_layers, path))

    return lambda path: path.count("/") < _DEEPEST and ".." not in path.split("/") and is_ignored(path)


def rules_down_to(top: Path, target: Path, rules: Rules) -> Rules | None:
    """The rules in force at `target`, or None when a walk from `top` would not reach it."""
    rules, folder, path = rules.at_top(top), top, ""
    for part in target.relative_to(top).parts:
        folder /= part
        is_folder = os.path.isdir(folder)
        path += f"{part}/" if is_folder else part
        if rules.ignore(folder, path):
            return None
        if is_folder:
            rules = rules.entering(folder, path)
    return rules
