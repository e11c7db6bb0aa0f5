"""Calls an operation by its name, for someone who may or may not."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from loregraph.engine.project import local_path
from loregraph.engine.reach import reachable
from loregraph.graph import Graph, engine_of
from loregraph.model.errors import Denied, quoted
from loregraph.model.operations import ROLES, Role
from loregraph.surfaces.catalogue import OPERATIONS


@dataclass(frozen=True)
class LocalCaller:
    """An agent that the person at this machine has started."""

    graph: Graph
    on_write: Callable[[], None]

    def may(self, name: str) -> bool:
        return not self._refusal(name)

    def call(self, name: str, given: Mapping[str, Any]) -> Any:
        if refusal := self._refusal(name):
            raise Denied(refusal)
        offered = OPERATIONS[name]
        result = offered.on(self.graph)(**self.checked(name, given))
        if offered.operation.effect != "reads":
            self.on_write()
        return result

    def _refusal(self, name: str) -> str:
        return ""

    def checked(self, name: str, given: Mapping[str, Any]) -> dict[str, Any]:
        arguments = OPERATIONS[name].signature.checked(given)
        if argument := OPERATIONS[name].operation.files:
            arguments[argument] = self._path(argument, arguments[argument])
        return arguments

    def _path(self, argument: str, given: str) -> Path:
        return reachable(engine_of(self.graph), argument, given)


@dataclass(frozen=True)
class RemoteCaller(LocalCaller):
    name: str
    role: Role
    folders: Sequence[Path]
    """Where operations may read and write files."""
    go_on: Callable[[object], None]
    """Told of an operation's progress. It raises when the server is stopping."""
    personal: bool
    """Whether they have proved to be the person at this machine."""

    def require(self, role: Role) -> None:
        if refusal := self._lacking(role):
            raise Denied(refusal)

    def _lacking(self, role: Role) -> str:
        enough = ROLES.index(self.role) >= ROLES.index(role)
        return "" if enough else f"this needs the role {role}, and {quoted(self.name)} has {self.role}"

    def _refusal(self, name: str) -> str:
        operation = OPERATIONS[name].operation
        if operation.personal and not self.personal:
            return "a person's profile is never served over the network"
        if operation.files and not self.folders:
            return "this server reaches no files; start it with --files FOLDER"
        return self._lacking(operation.role)

    def checked(self, name: str, given: Mapping[str, Any]) -> dict[str, Any]:
        arguments = super().checked(name, given)
        if any(arguments.get(guarded) for guarded in OPERATIONS[name].operation.for_admins):
            self.require("admin")
        if "progress" in OPERATIONS[name].method.__annotations__:
            arguments["progress"] = self.go_on
        return arguments

    def _path(self, argument: str, given: str) -> Path:
        path = local_path(argument, self.folders[0] / given)
        if not any(path.is_relative_to(folder) for folder in self.folders):
            raise Denied(f"{quoted(given)} lies outside the folders that this server was given")
        return path
