"""Shell scripts. A name leads to another file when one script sources both, or one sources the other."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import tree_sitter_bash
from tree_sitter import Node

from loregraph.areas.code.facts import MODULE, word
from loregraph.areas.code.languages import Language, ancestors, nearest
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.rules import Chains, parts, text

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Place, Project

_SOURCES = "<sources>"
_SOURCING = ("source", ".", "\\.", "load")
_RUNNERS = ("bash", "sh", "zsh", "exec", "sudo", "run")
_COMPUTED = "$"
"""In a path, for what is known only when the script runs."""
_FUNCTION = re.compile(r"\w[\w:.+-]*")
_FOR_ARGUMENTS = re.compile(rb"(\bfor +\w+) (?= *do\b)")
_BATS_TEST = re.compile(rb"""^([ \t]*)@test +(["'])(.+)\2(?= *\{)""", re.MULTILINE)


def _command(_: Chains, node: Node) -> list[str]:
    """Its first word, also within quotes, as `trap` has it."""
    written = text(node).strip("\"'").replace(";", " ").partition(" ")[0]
    return [written.replace("::", ".")] if _FUNCTION.fullmatch(written) else []


def _path(node: Node) -> str:
    if node.type in ("command_name", "concatenation", "string"):
        return "".join(map(_path, parts(node)))
    return text(node).strip("'") if node.type in ("word", "string_content", "raw_string", "number") else _COMPUTED


class Shell(Language):
    title = family = "shell"
    grammar = staticmethod(tree_sitter_bash.language)
    queries = ("shell",)
    rules = {"variable_name": rules.name, **dict.fromkeys(("command_name", "word", "string", "raw_string"), _command)}
    optional = b";"
    shares = "own"
    spans_roots = True
    reports_errors = False

    def respelled(self, source: bytes) -> bytes:
        """The grammar needs a semicolon in `for file do`."""
        return _FOR_ARGUMENTS.sub(rb"\1;", source)

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        """A script that is run is imported too, but its functions are not seen."""
        name = node.child_by_field_name("name")
        verb = text(name)
        if verb in _SOURCING or verb in _RUNNERS:
            name = next((part for part in node.children_by_field_name("argument") if text(part)[:1] != "-"), None)
        elif "/" not in verb:
            return
        path = _path(name).rpartition(_COMPUTED) if name else ("", "", "")
        if path[2] and (not path[1] or path[2].startswith("/")):
            yield _SOURCES if verb in _SOURCING else "", MODULE + word(path[1] + path[2])

    def space(self, file: str) -> str:
        return file.partition("/")[0]

    def module(self, project: "Project", file: str, spelled: str) -> str | None:
        """A computed folder is taken for the script's own or one above it, or else for the only one that fits."""
        if spelled.startswith(("/", "~")):
            return None
        path, scripts = spelled.replace("%20", " ").removeprefix(f"{_COMPUTED}/"), project.once(_scripts)
        beside = (project.file_at(f"{folder}/{path}{end}") for folder in ancestors(file) for end in ("", ".bash"))
        if found := next((other for other in beside if other in scripts and other != file), None):
            return found
        fitting = [other for other in scripts if other.endswith(f"/{path}")] if spelled[0] == _COMPUTED else []
        return fitting[0] if len(fitting) == 1 and self.space(fitting[0]) == self.space(file) else None

    def visible(self, project: "Project", file: str, name: str, places: Sequence["Place"]) -> list["Place"]:
        if not places:
            return []
        sourced = project.once(_sourced)
        if seen := [place for place in places if place[0] in sourced[file]]:
            return seen
        together = {other for files in sourced.values() if file in files for other in files}
        return nearest(file, [place for place in places if place[0] in together])


class Zsh(Shell):
    has_macros = True  # the grammar is that of Bash


class Bats(Shell):
    def code(self, source: bytes) -> bytes:
        """`@test "adds tax"` becomes the function `test_adds_tax()`."""
        return _BATS_TEST.sub(_as_function, source)


def _as_function(test: re.Match[bytes]) -> bytes:
    return (test[1] + b"test_" + re.sub(rb"[^\w\x80-\xff]+", b"_", test[3]).strip(b"_") + b"()").ljust(len(test[0]))


def _scripts(project: "Project") -> set[str]:
    return {file for file in project.files if project.language(file).family == "shell"}


def _sourced(project: "Project") -> dict[str, set[str]]:
    """Each script, with itself and all that it sources, directly or not."""
    direct = {
        file: {
            project.answer(("module", file, chain[1:]))
            for scope in project.files[file].scopes.values()
            for chain in scope.names.get(_SOURCES, ())
        }
        for file in project.once(_scripts)
    }
    found = {}
    for file in direct:
        reached = [file]
        for other in reached:  # the list grows as it is read
            reached += direct[other].difference(reached, [None])
        found[file] = set(reached)
    return found
