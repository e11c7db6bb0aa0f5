"""Adds Loregraph to the settings of agent hosts, and takes it out again. All else in them stays."""

import difflib
import os
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from loregraph.engine.configuration import home
from loregraph.engine.project import local_path, place_of, project_folder
from loregraph.hosts.registry import HOSTS
from loregraph.hosts.settings import NAME, Rewrite, SettingsFile, Wiring
from loregraph.language.decoding import decode
from loregraph.language.secrets import mask
from loregraph.model.errors import InvalidInput, Unavailable, quoted
from loregraph.model.nodes import random_id
from loregraph.store.address import Address
from loregraph.system.worktrees import worktree_around, worktree_at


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


def change_settings(
    host: str, graph: str | None, *, user: bool, dry_run: bool, remove: bool, toolsets: Sequence[str] = ()
) -> Installation:
    """Every file is read and checked before any is written."""
    command = None if remove else _command(graph)
    planned = {}
    for path, rewrite in _rewrites(host, user).items():
        try:
            old = decode(path.read_bytes()) if path.exists() else ""
            planned[path] = (old, rewrite(old, Wiring(command, toolsets) if command else None))
        except (OSError, ValueError, TypeError, InvalidInput) as error:
            raise InvalidInput(f"cannot use {quoted(path)}, so nothing was changed: {error}") from None
    changes = []
    for path, (old, new) in planned.items():
        if new != old:
            lines = difflib.unified_diff(old.splitlines(), new.splitlines(), str(path), str(path), lineterm="", n=1)
            changes.append(Change(str(path), mask("\n".join(lines)), not new))
            if not dry_run:
                _write(path, new)
    local = changes and command and not user and command[0] != NAME
    return Installation(
        changes, dry_run, ["these files name a path on this machine; keep them out of commits"] if local else []
    )


def _command(graph: str | None) -> list[str]:
    """The bare name if a host will find it; the full path if it lives in an environment that must be activated."""
    script = shutil.which(NAME, path=sysconfig.get_path("scripts")) or shutil.which(NAME)
    found = shutil.which(NAME)
    anywhere = found and script and os.path.samefile(found, script) and not Path(found).is_relative_to(sys.prefix)
    if script is None:
        raise Unavailable("the loregraph command is not installed; install the package with pip")
    program = NAME if anywhere else os.path.abspath(script)
    command = [program]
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


def _main_worktree() -> Path | None:
    """Returns None unless the project is a whole repository that has one."""
    worktree = worktree_at(_project())
    return worktree.main if worktree and worktree.main != worktree.git and worktree.main.is_dir() else None


def _rewrites(host: str, user: bool) -> dict[Path, Rewrite]:
    rewrites = {path: file.rewrite for file in HOSTS[host].settings_files() if (path := _place(file, user))}
    for file in HOSTS[host].settings_files():
        if file.shared and not user and (path := _place(file, user=True)):
            rewrites[path] = file.shared(str(project_folder(_project(), home())))
    if not user and (main := _main_worktree()):
        own = HOSTS[host].repository_settings(_project(), main)
        rewrites |= {local_path("the settings' path", path): rewrite for path, rewrite in own.items()}
    return rewrites


def _place(file: SettingsFile, user: bool) -> Path | None:
    if user:
        return file.for_user and local_path("the settings' path", file.for_user)
    if file.in_project is None:
        return None
    project = (file.in_main_worktree and _main_worktree()) or _project()
    path = local_path("the settings' path", project / file.in_project)
    if not path.is_relative_to(project):
        raise InvalidInput(f"{file.in_project} is a link out of the project, to {quoted(path)}; nothing was changed")
    return path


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
