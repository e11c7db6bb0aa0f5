"""Finds the methods that satisfy an interface in a language where no type says so, as in Go."""

import posixpath
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

from loregraph.areas.code.facts import INTERFACE, TAKES, defined_key
from loregraph.areas.code.resolving.signatures import are_alike

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Place, Project

Overridden = tuple[str, str, str]
"""A name, with the file and the chain that it has in a base or an interface."""


class _Method(NamedTuple):
    holder: "Place"
    chain: str
    signature: str


def satisfied(
    project: "Project", members_of: Callable[["Place"], Mapping[str, "Place"]]
) -> dict["Place", list[Overridden]]:
    """The methods of interfaces that the methods of each scope stand in for."""
    interfaces: list[dict[str, _Method]] = []
    types: dict[str, list[dict[str, _Method]]] = {}
    for file in (file for file in project.files if project.language(file).structural):
        for key, scope in project.files[file].scopes.items():
            methods = _methods(project, members_of((file, key))) if scope.kind == "class" else {}
            if methods and INTERFACE in scope.names:
                interfaces.append(methods)
                continue
            for name in methods:
                types.setdefault(name, []).append(methods)
    found: dict[Place, list[Overridden]] = {}
    for wanted in interfaces:
        for methods in min((types.get(name, []) for name in wanted), key=len):
            if all(name in methods and _fits(name, methods[name], method) for name, method in wanted.items()):
                for name, method in wanted.items():
                    found.setdefault(methods[name].holder, []).append((name, method.holder[0], method.chain))
    return {
        place: sorted(set(names))
        for place, names in found.items()
        if INTERFACE not in project.files[place[0]].scopes[place[1]].names  # as one that a struct embeds
    }


def _methods(project: "Project", members: Mapping[str, "Place"]) -> dict[str, _Method]:
    found = {}
    for name, (file, holder) in members.items():
        scopes = project.files[file].scopes
        for chain in scopes[holder].names[name][:1]:
            key = defined_key(chain)
            if key in scopes and (takes := scopes[key].names.get(TAKES)):
                found[name] = _Method((file, holder), chain, takes[0][1:-1])
    return found


def _fits(name: str, method: _Method, wanted: _Method) -> bool:
    """A name in lower case belongs to its package."""
    is_seen = name[0].isupper() or posixpath.dirname(method.holder[0]) == posixpath.dirname(wanted.holder[0])
    return is_seen and are_alike(method.signature, wanted.signature)
