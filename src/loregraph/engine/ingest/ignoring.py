"""Git's ignore rules, applied inside a repository or outside one."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pathspec import GitIgnoreSpec

from loregraph.engine.project import FOLDER
from loregraph.language.decoding import decode
from loregraph.model.errors import InvalidInput
from loregraph.system.worktrees import worktree_at

RULE_FILES = (".gitignore", ".loregraphignore")
_NEVER = {".git", ".hg", ".svn", FOLDER, "node_modules", "__pycache__"}
_MARKS_OF_TOOLS = ("pyvenv.cfg", "CACHEDIR.TAG")
_CLASSES = {"digit": "0-9", "lower": "a-z", "upper": "A-Z", "alpha": "a-zA-Z", "alnum": "a-zA-Z0-9"}
_CLASSES |= {"xdigit": "0-9a-fA-F", "blank": " \t", "space": " \t"}


@dataclass(frozen=True)
class Rules:
    """The rules in force in a folder: for each file of rules, the path of its folder and its patterns."""

    layers: tuple[tuple[str, GitIgnoreSpec], ...] = ()

    @staticmethod
    def at_top(folder: Path) -> "Rules":
        rules = Rules()
        if worktree := worktree_at(folder):
            config = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))
            rules = rules._with("", config / "git" / "ignore")._with("", worktree.git / "info" / "exclude")
        return rules.entering(folder, "")

    def entering(self, folder: Path, prefix: str) -> "Rules":
        """With the rules of a folder added, whose path from the top is `prefix`, ending in a slash."""
        rules = self
        for name in RULE_FILES:
            rules = rules._with(prefix, folder / name)
        return rules

    def ignore(self, path: str) -> bool:
        """Whether a path from the top is ignored. That of a folder ends in a slash."""
        for prefix, patterns in reversed(self.layers):
            verdict = patterns.check_file(path[len(prefix) :]).include
            if verdict is not None:
                return verdict
        return False

    def _with(self, prefix: str, file: Path) -> "Rules":
        if not os.path.isfile(file):
            return self
        try:
            lines = _with_ranges(decode(file.read_bytes())).split("\n")
        except (OSError, InvalidInput) as error:  # to go on would read what was meant to stay out
            raise InvalidInput(f"cannot read the ignore rules in {file}: {getattr(error, 'strerror', error)}") from None
        return Rules((*self.layers, (prefix, GitIgnoreSpec.from_lines(filter(_is_pattern, lines), backend="simple"))))


def _with_ranges(rules: str) -> str:
    """Git knows classes such as `[[:digit:]]`, and pathspec does not."""
    return re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], found[0]), rules)


def _is_pattern(line: str) -> bool:
    """Git passes over a malformed line."""
    with suppress(ValueError, re.error):
        GitIgnoreSpec.from_lines([line], backend="simple")
        return True
    return False


def is_tool_folder(folder: Path) -> bool:
    """Whether the folder is a tool's own: a repository's data, a virtual environment or a cache."""
    if folder.name == "tool-results" and re.fullmatch(r"[0-9a-f-]{36}", folder.parent.name):  # beside a transcript
        return True
    named = folder.name in _NEVER or folder.suffix == ".egg-info"
    return named or any(os.path.exists(folder / mark) for mark in _MARKS_OF_TOOLS)


def rules_down_to(top: Path, target: Path) -> Rules | None:
    """The rules in force at `target`, or None when a walk from `top` would not reach it."""
    rules, folder, path = Rules.at_top(top), top, ""
    for part in target.relative_to(top).parts:
        folder /= part
        is_folder = os.path.isdir(folder)
        path += part + "/" * is_folder
        if rules.ignore(path) or (is_folder and is_tool_folder(folder)):
            return None
        if is_folder:
            rules = rules.entering(folder, path)
    return rules
