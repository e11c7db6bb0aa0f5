"""Adds Loregraph to the settings of agent hosts, and takes it out again. All else in them stays."""

import difflib
import json
import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Callable, MutableMapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from loregraph.engine.configuration import home
from loregraph.engine.project import local_path, place_of, project_folder
from loregraph.language.decoding import decode
from loregraph.language.secrets import mask
from loregraph.model.errors import InvalidInput, Unavailable, quoted
from loregraph.model.nodes import random_id
from loregraph.store.address import Address
from loregraph.system.worktrees import worktree_around

_NAME = "loregraph"
_TIMEOUTS = {"SessionStart": 10, "UserPromptSubmit": 10, "Stop": 10, "PreCompact": 30, "SessionEnd": 2}

Settings = MutableMapping[str, Any]
Edit = Callable[[Settings, list[str] | None, Sequence[str]], None]
"""Puts a command into some settings, or with None takes ours out. It also gets the toolsets that were named."""


@dataclass(frozen=True, slots=True)
class Change:
    path: str
    diff: str
    removed: bool


@dataclass(frozen=True, slots=True)
class Installation:
    changes: list[Change]
    dry_run: bool
    warnings: list[str]


def _table(settings: Settings, name: str, kind: type = dict) -> Any:
    if not isinstance(settings.setdefault(name, kind()), kind):
        raise InvalidInput(f"its {name} is not {'a list' if kind is list else 'an object'}")
    return settings[name]


def _server_in(name: str) -> Edit:
    def edit(settings: Settings, command: list[str] | None, toolsets: Sequence[str]) -> None:
        if command:
            server = _table(_table(settings, name), _NAME)
            args = list(server.get("args") or ["mcp", "--refresh", "--toolsets", "memory,code"])
            chosen = args[args.index("mcp") :] if "mcp" in args else ["mcp"]  # the person may have changed these
            if toolsets:
                at = chosen.index("--toolsets") if "--toolsets" in chosen else len(chosen)
                chosen[at : at + 2] = ["--toolsets", ",".join(toolsets)]
            server.update(command=command[0], args=[*command[1:], *chosen])
        elif _NAME in (settings.get(name) or ()):
            del _table(settings, name)[_NAME]
            if not settings[name]:
                del settings[name]

    return edit


def _is_ours(hook: object) -> bool:
    words = [hook.get("command"), *(hook.get("args") or ())] if isinstance(hook, dict) else []
    return (
        re.search(rf"(?:^|[/\\ ]){_NAME}(?:\.exe)?[\"']? (?:--graph .* )?hook$", " ".join(map(str, words))) is not None
    )


def _hooks(settings: Settings, command: list[str] | None, _: Sequence[str]) -> None:
    hooks = _table(settings, "hooks")
    ours: Any = command and {"type": "command", "command": command[0], "args": [*command[1:], "hook"]}
    for event, timeout in _TIMEOUTS.items():
        groups, wanted = _table(hooks, event, list), ours and {**ours, "timeout": timeout}
        sound = (group for group in groups if isinstance(group, dict) and isinstance(group.get("hooks"), list))
        holding = [group for group in sound if any(map(_is_ours, group["hooks"]))]
        if wanted and [hook for group in holding for hook in group["hooks"] if _is_ours(hook)] == [wanted]:
            continue
        for group in holding:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
        groups[:] = [group for group in groups if group not in holding or group["hooks"]]
        groups += [{"hooks": [wanted]}] if wanted else []
        if not groups:
            del hooks[event]
    if not hooks:
        del settings["hooks"]


class _File(NamedTuple):
    in_project: str
    for_user: str
    edit: Edit
    moved_by: str = ""
    """The variable that moves the user's file to another folder."""


HOSTS = {
    "claude-code": (
        _File(".claude/settings.json", "~/.claude/settings.json", _hooks, "CLAUDE_CONFIG_DIR"),
        _File(".mcp.json", "~/.claude.json", _server_in("mcpServers"), "CLAUDE_CONFIG_DIR"),
    ),
    "codex": (_File(".codex/config.toml", "~/.codex/config.toml", _server_in("mcp_servers"), "CODEX_HOME"),),
    "cursor": (_File(".cursor/mcp.json", "~/.cursor/mcp.json", _server_in("mcpServers")),),
}


def change_settings(
    host: str, graph: str | None, *, user: bool, dry_run: bool, remove: bool, toolsets: Sequence[str] = ()
) -> Installation:
    """Every file is read and checked before any is written."""
    command = None if remove else _command(host, graph)
    planned = {}
    for file in HOSTS[host]:
        path = _place(file, user)
        try:
            old = decode(path.read_bytes()) if path.exists() else ""
            planned[path] = (old, _edited(path, old, file.edit, command, toolsets))
        except (OSError, ValueError, TypeError, InvalidInput) as error:
            raise InvalidInput(f"cannot use {quoted(path)}, so nothing was changed: {error}") from None
    changes = []
    for path, (old, new) in planned.items():
        if new != old:
            lines = difflib.unified_diff(old.splitlines(), new.splitlines(), str(path), str(path), lineterm="", n=1)
            changes.append(Change(str(path), mask("\n".join(lines)), not new))
            if not dry_run:
                _write(path, new)
    local = changes and command and not user and command[0] != _NAME
    return Installation(
        changes, dry_run, ["these files name a path on this machine; keep them out of commits"] if local else []
    )


def _command(host: str, graph: str | None) -> list[str]:
    """The bare name if a host will find it; the full path if it lives in an environment that must be activated."""
    script = shutil.which(_NAME, path=sysconfig.get_path("scripts")) or shutil.which(_NAME)
    found = shutil.which(_NAME)
    anywhere = found and script and os.path.samefile(found, script) and not Path(found).is_relative_to(sys.prefix)
    if script is None:
        raise Unavailable("the loregraph command is not installed; install the package with pip")
    program = _NAME if anywhere else os.path.abspath(script)
    # Cursor starts a server in the home folder.
    command = [program, "--project", "${workspaceFolder}"] if host == "cursor" else [program]
    return [*command, "--graph", _without_secrets(graph)] if graph else command


def _without_secrets(location: str) -> str:
    if not isinstance(place := place_of(location), Address):
        return str(place or location)
    if place.has_password:
        raise InvalidInput(
            "a host's settings are no place for a password; put it in ~/.pgpass, or the URL in the setting graph"
        )
    return location


def _project() -> Path:
    here = local_path("the current folder", ".")
    worktree, holding = worktree_around(here), project_folder(here, home())
    return worktree.folder if worktree and not holding.is_relative_to(worktree.folder) else holding


def _place(file: _File, user: bool) -> Path:
    if user:
        moved = os.environ.get(file.moved_by)
        return local_path("the settings' path", Path(moved, Path(file.for_user).name) if moved else file.for_user)
    path = local_path("the settings' path", _project() / file.in_project)
    if not path.is_relative_to(_project()):
        raise InvalidInput(f"{file.in_project} is a link out of the project, to {quoted(path)}; nothing was changed")
    return path


def _edited(path: Path, old: str, edit: Edit, command: list[str] | None, toolsets: Sequence[str]) -> str:
    import tomlkit

    is_toml = path.suffix == ".toml"
    settings = tomlkit.parse(old) if is_toml else json.loads(old) if old.strip() else {}
    if not isinstance(settings, dict):
        raise InvalidInput("it is not a JSON object")
    before = deepcopy(settings)
    edit(settings, command, toolsets)
    if settings == before:
        return old
    if is_toml:
        return tomlkit.dumps(settings).rstrip() + "\n" if tomlkit.dumps(settings).strip() else ""
    indent = re.search(r"^[ \t]+", old, re.MULTILINE)
    return json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n" if settings else ""


def _write(path: Path, text: str) -> None:
    """The host never sees half a file. One that held nothing but our settings is removed."""
    partial = path.with_name(f".{random_id()}.partial")
    try:
        if not text:
            path.unlink(missing_ok=True)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(path.stat().st_mode & 0o777 if path.exists() else 0o644)
        partial.write_text(text, encoding="utf-8", errors="backslashreplace")
        partial.replace(path)
    except OSError as error:
        raise Unavailable(f"cannot write {quoted(path)}: {error.strerror}") from None
