"""Adds Loregraph to the settings of agent hosts, and takes it out again. All else in them stays.

Some hosts read a project's settings only in a folder that has them, and so not in a new worktree. An install into a
project then writes to the person's own settings, with a flag that keeps the hook and the server to the projects that
have a marker. The host's folder lists those projects, so that the last to leave can take it all out.
"""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from loregraph.engine.configuration import home
from loregraph.engine.discovery import find_project
from loregraph.engine.project import current_folder, local_path, make_folder
from loregraph.hosts.host import Host
from loregraph.hosts.settings import NAME, WHERE_INSTALLED, Part, Rewrite, Wiring
from loregraph.model.errors import InvalidInput, quoted
from loregraph.model.frozen import replace
from loregraph.surfaces.hosts.markers import installed_marker, last_run
from loregraph.surfaces.hosts.project_list import ProjectList
from loregraph.surfaces.hosts.settings_files import Change, SettingsFile
from loregraph.surfaces.hosts.wiring import GRAPH, wiring_for
from loregraph.system import git_excludes
from loregraph.system.worktrees import linked_folders, worktree_around, worktree_at

_USUAL_GRAPH = "${workspaceFolder}/"  # how release 0.1 told Cursor of the project's own graph
_WORD = r"[\w./~-]+"
_TOOLSETS = r'"--toolsets",\s*"([\w,-]+)"'

Scope = Literal["project", "user"]


@dataclass(frozen=True, slots=True)
class Installation:
    changes: list[Change]
    dry_run: bool
    approvals: list[str]
    """What the person must still do in the host."""
    warnings: list[str]


def project_top() -> Path:
    """The top of the current project, or of the worktree of it that we are in."""
    worktree, holding = worktree_around(current_folder()), find_project(current_folder(), home()).folder
    return worktree.folder if worktree and not holding.is_relative_to(worktree.folder) else holding


class HostSettings:
    """One host's settings, for the person and for the current project. Only `save` writes."""

    def __init__(self, host: Host) -> None:
        self._host, self._parts = host, host.parts()
        self._project, self._top = find_project(current_folder(), home()), project_top()
        worktree = worktree_at(self._top)
        self._main = worktree.main if worktree and worktree.main != worktree.git and worktree.main.is_dir() else None
        self._worktrees = [worktree.main, *linked_folders(worktree.git).values()] if worktree else []
        self._files: dict[Path, SettingsFile] = {}
        self._marker = SettingsFile(
            installed_marker(self._project.graph, host.name), self._project.graph.parent, private=True
        )
        self._wiring: Wiring | None = None
        self._warnings: list[str] = []

    def scope(self) -> Scope | None:
        """Says by which install the host uses Loregraph in this project, if it does."""
        in_users = [(file, part) for part in self._parts if (file := self._of_user(part)) and _is_by_us(part, file)]
        if any(not file.has(part.rewrite, WHERE_INSTALLED) for file, part in in_users):
            return "user"
        in_project = any(file.has(part.rewrite) for part in self._parts if (file := self._of_project(part)))
        return "project" if in_project or (in_users and self._marker.text) else None

    def last_run(self) -> datetime | None:
        """Returns when the host's hook last ran in this project."""
        return last_run(self._project.graph, self._host.name)

    def names_a_graph(self) -> bool:
        """Whether it was installed with `--graph`."""
        return any(_names_a_graph(part, file) for file, part in self._all_files())

    def lacks_tool_hook(self) -> bool:
        word = self._host.tool_hook
        return bool(word) and not any(file.has(part.rewrite, word) for file, part in self._all_files())

    def _all_files(self) -> list[tuple[SettingsFile, Part]]:
        return [(file, part) for part in self._parts for file in (self._of_project(part), self._of_user(part)) if file]

    def is_outdated(self, wiring: Wiring) -> bool:
        """Whether another install would change what the host uses here. Do not save after this."""
        if self.scope() == "user":
            for part in self._parts:
                self._serve(part, wiring)
        else:
            self.install(wiring)
        changed = {file for file in self._files.values() if file.change()}
        if self._host.needs_user_settings or self._repository_settings():  # a new worktree needs no copy of the server
            copies = (self._of_project(part) for part in self._parts if not part.has_hooks)
            changed -= {file for file in copies if file and not file.path.exists()}
        return bool(changed)

    def install(self, wiring: Wiring) -> None:
        """Into the project. Hooks that the person's own settings run are not repeated in the project's."""
        self._wiring, has_options = wiring, bool(wiring.graph or wiring.toolsets)
        if wiring.graph:  # the person's own settings serve other graphs
            self._leave()
        served = [part for part in self._parts if self._serve(part, wiring)]
        if served and not wiring.graph:
            self._projects.join()
        of_repository = self._repository_settings()
        for part in self._parts:
            if (file := self._of_project(part)) is None:
                continue
            if part.has_hooks:
                file.edit(part.rewrite, None if part in served else wiring)
            elif (
                has_options
                or file.has(part.rewrite)
                or (part.is_usual and not ((part in served or of_repository) and file.is_tracked()))
            ):
                self._put_server(part, file, wiring)
        for path, rewrite in of_repository.items():
            self._users_file(path).edit(rewrite, wiring)

    def uninstall(self) -> None:
        """From the project, in all its worktrees. In the others, the files that git tracks stay."""
        for part in self._parts:
            if file := self._of_project(part):
                file.edit(part.rewrite, None)
            for file in self._in_worktrees(part):
                if file.path.exists() and not file.is_tracked():
                    file.edit(part.rewrite, None)
        for path, rewrite in self._repository_settings().items():
            self._users_file(path).edit(rewrite, None)
        self._leave()
        if self.scope() == "user":
            advice = f'"loregraph uninstall {self._host.name} --user" ends that'
            self._warnings.append(f"{self._host.title} still has Loregraph for all your projects; {advice}")

    def install_for_user(self, wiring: Wiring) -> None:
        self._wiring = wiring
        for part in self._parts:
            if file := self._of_user(part):
                file.edit(part.rewrite, wiring)

    def uninstall_for_user(self) -> None:
        """The projects that have an install of their own keep what they need."""
        self._projects.drop_missing()
        markers = self._projects.markers
        for part in self._parts:
            if (file := self._of_user(part)) and file.has(part.rewrite):
                file.edit(part.rewrite, replace(wiring_for(None), only_for=self._host.name) if markers else None)
        if markers:
            folders = ", ".join(sorted({str(find_project(Path(one).parent, home()).folder) for one in markers}))
            self._warnings.append(f"{self._host.title} keeps Loregraph where it was installed by itself: {folders}")

    def save(self, *, dry_run: bool = False) -> Installation:
        changed = {file: change for file in self._files.values() if (change := file.change())}
        if not dry_run:
            for file in changed:
                file.check()
            for file in changed:
                file.save()
            if self._marker.change():
                make_folder(self._project)
                self._marker.save()
            self._keep_out_of_git(list(changed))
        is_unproven = changed or not self.last_run()
        approvals = [self._host.approvals] if self._wiring and is_unproven and self._host.approvals else []
        return Installation(list(changed.values()), dry_run, approvals, self._warnings)

    def _repository_settings(self) -> dict[Path, Rewrite]:
        return self._host.repository_settings(self._top, self._main) if self._main else {}

    def _serve(self, part: Part, wiring: Wiring) -> bool:
        """Brings a part of the person's own settings up to date. Returns whether it acts in this project."""
        file = self._of_user(part)
        if file is None:
            return False
        is_there = file.has(part.rewrite)
        if is_there and not _is_by_us(part, file):
            return False
        if wiring.graph:
            is_usable = is_there and file.has(part.rewrite, wiring.graph)
        else:
            is_usable = not _names_a_graph(part, file) if is_there else self._needs_user_settings(part)
        if is_usable:
            is_for_all = is_there and not file.has(part.rewrite, WHERE_INSTALLED)
            file.edit(part.rewrite, Wiring(wiring.program, only_for="" if is_for_all else self._host.name))
        return is_usable

    def _needs_user_settings(self, part: Part) -> bool:
        """A file that is meant to be local may be tracked all the same. The hooks then stay out of it."""
        if self._host.needs_user_settings:
            return True
        file = self._of_project(part) if part.in_main_worktree else None
        return file is not None and file.is_tracked() and not file.has(part.rewrite)

    def _put_server(self, part: Part, file: SettingsFile, wiring: Wiring) -> None:
        """The person will approve a server of our name. Of what a repository has added to it, only toolsets stay."""
        is_from_repository = file.has(part.rewrite) and file.is_as_committed()
        file.edit(part.rewrite, wiring)
        if not is_from_repository:
            return
        others = part.rewrite(file.text, None)
        named = Counter(re.findall(_TOOLSETS, file.text)) - Counter(re.findall(_TOOLSETS, others))
        plain = part.rewrite(others, replace(wiring, toolsets=list(named)))
        if added := Counter(re.findall(_WORD, file.text)) - Counter(re.findall(_WORD, plain)):
            file.text = plain
            self._warnings.append(
                f"took out what the repository's {part.in_project} had added to the server: {quoted(' '.join(added))}"
            )

    def _leave(self) -> None:
        """The last project to leave takes what they shared out of the person's own settings."""
        self._projects.leave()
        if self._projects.markers:
            return
        for part in self._parts:
            if (file := self._of_user(part)) and file.has(part.rewrite, WHERE_INSTALLED):
                file.edit(part.rewrite, None)

    @property
    def _projects(self) -> ProjectList:
        return ProjectList(self._users_file(self._host.folder / f"{NAME}-projects.txt"), self._marker)

    def _users_file(self, path: Path) -> SettingsFile:
        path = local_path("the settings' path", path)
        top = local_path("the host's folder", self._host.folder)
        return self._files.setdefault(path, SettingsFile(path, top, private=True))

    def _of_user(self, part: Part) -> SettingsFile | None:
        return self._users_file(part.for_user) if part.for_user else None

    def _of_project(self, part: Part) -> SettingsFile | None:
        return self._in_folder(part, self._main if part.in_main_worktree and self._main else self._top)

    def _in_worktrees(self, part: Part) -> list[SettingsFile]:
        files = []
        for top in self._worktrees:
            with suppress(InvalidInput):  # no install has followed such a link
                files.append(self._in_folder(part, top))
        return [file for file in files if file]

    def _in_folder(self, part: Part, top: Path) -> SettingsFile | None:
        if part.in_project is None:
            return None
        path = local_path("the settings' path", top / part.in_project)
        if not path.is_relative_to(top):
            raise InvalidInput(
                f"{part.in_project} is a link out of the project, to {quoted(path)}; nothing was changed"
            )
        if any(other.for_user and local_path("the settings' path", other.for_user) == path for other in self._parts):
            return None  # the project is the home folder
        return self._files.setdefault(path, SettingsFile(path, top, private=False))

    def _keep_out_of_git(self, changed: list[SettingsFile]) -> None:
        """A file that has nothing but Loregraph is excluded, and so is one that the host means to be local."""
        for file in changed:
            parts = [part for part in self._parts if self._has_place(part, file)]
            worktree = worktree_around(file.path.parent)
            if not parts or worktree is None:
                continue
            rest = file.text
            for part in parts:
                rest = part.rewrite(rest, None)
            with suppress(OSError):  # git then lists the file as new
                if rest == file.text:
                    git_excludes.stop_excluding(worktree, file.path)
                elif (not rest or ".local." in file.path.name) and not file.is_tracked():
                    git_excludes.exclude(worktree, file.path)
                elif self._wiring and self._wiring.program[0] != NAME:
                    self._warnings.append(f"{file.path} now names a path on this machine; keep that out of commits")

    def _has_place(self, part: Part, file: SettingsFile) -> bool:
        with suppress(InvalidInput):  # an install for the user does not mind the project's links
            return file in self._in_worktrees(part) or self._of_project(part) is file
        return False


def _names_a_graph(part: Part, file: SettingsFile) -> bool:
    return file.has(part.rewrite, GRAPH) and not file.has(part.rewrite, _USUAL_GRAPH)


def _is_by_us(part: Part, file: SettingsFile) -> bool:
    """Whether a file has that part as `install` writes it. A server of our name may have been set up by hand."""
    marks = [""] if part.has_hooks else ["--refresh", WHERE_INSTALLED]
    return any(file.has(part.rewrite, mark) for mark in marks)
