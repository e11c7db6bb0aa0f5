"""C and C++. A name leads to another file's definition when a header that the file includes declares it."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

import tree_sitter_c
import tree_sitter_cpp
from tree_sitter import Node

from loregraph.areas.code import facts
from loregraph.areas.code.facts import ANY, CALL, DECLARED, FILE, INSTANCE, MODULE, word
from loregraph.areas.code.languages import Language, nearest
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import Chains, parts, text, then
from loregraph.areas.code.parsing.scopes import Scopes

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Place, Project

_INCLUDES = "<includes>"
_STATIC = "!"
"""Before the name of a function that only its own file sees."""
_MAKING = ("make_unique", "make_shared", "static_cast", "dynamic_cast", "reinterpret_cast")
_TEST_MACROS = ("TEST", "TEST_F", "TEST_P")
_GENERIC = rules.generic(
    "name",
    sequences="vector list deque set array span",
    mappings="map unordered_map",
    options="unique_ptr shared_ptr optional",
    holders=" ".join(_MAKING),
)


def _qualified(chains: Chains, node: Node) -> list[str]:
    scope = node.child_by_field_name("scope")
    if scope is None or text(scope) == "std":  # of which only the containers are known
        name = node.child_by_field_name("name")
        return chains(name) if scope is None or (name and chains(name) != chains.field(name, "name") != []) else []
    return rules.member("scope", "name")(chains, node)


def _field(chains: Chains, node: Node) -> list[str]:
    arrow = [facts.UNWRAP] * (text(node.child_by_field_name("operator")) == "->")
    owners = then(chains.field(node, "argument"), *arrow)
    return [f"{owner} {name}" for name in chains.field(node, "field") for owner in owners]


def _call(chains: Chains, node: Node) -> list[str]:
    function = node.child_by_field_name("function")
    return then(chains(function), INSTANCE if text(function).removeprefix("std::").startswith(_MAKING) else CALL)


def _declarator(chains: Chains, node: Node) -> list[str]:
    """A prototype binds nothing, and a pointer to a function does."""
    inside = node.child_by_field_name("declarator") or next(reversed(parts(node)), None)
    return (
        []
        if node.type == "function_declarator" and inside and inside.type != "parenthesized_declarator"
        else chains(inside)
    )


class C(Language):
    title = family = "c"
    grammar: ClassVar[Callable[..., Any]] = staticmethod(tree_sitter_c.language)
    queries: ClassVar[tuple[str, ...]] = ("c",)
    rules = {
        **dict.fromkeys(("identifier", "field_identifier", "type_identifier", "namespace_identifier"), rules.name),
        **{
            f"{kind}_declarator": _declarator
            for kind in ("init", "pointer", "reference", "array", "function", "parenthesized")
        },
        **{f"{kind}_specifier": rules.inner("name") for kind in ("struct", "class", "union", "enum")},
        "this": rules.fixed(facts.THIS),
        "field_expression": _field,
        "pointer_expression": rules.inner(0, facts.UNWRAP),
        "qualified_identifier": _qualified,
        "call_expression": _call,
        "new_expression": rules.inner("type", CALL),
        "cast_expression": rules.inner("type", INSTANCE),
        "subscript_expression": rules.inner("argument", facts.ITEM),
        "type_descriptor": rules.inner("type"),
        **dict.fromkeys(("template_type", "template_function", "template_method"), _GENERIC),
        "parenthesized_expression": rules.inner(0),
    }
    wrappers = ("template_declaration", "type_definition")
    shares = "outer"
    implicit_members = has_macros = spans_roots = True
    reports_errors = False

    def name_of(self, node: Node) -> str:
        if text(node) in _TEST_MACROS:  # which the grammar takes for the name of every test
            return "_".join(re.findall(r"\w+", text(node.parent)))
        start, operator, rest = "".join(text(node).split()).partition("operator")
        name = super().name_of(node) if not operator or start[-1:] not in ("", ":") else operator + rest
        return name if node.parent and node.parent.type == "namespace_definition" else name.rpartition(".")[2]

    def owner_in(self, name: Node) -> list[str]:
        return re.sub(r"<[^:]*>|\s", "", text(name).partition("operator")[0]).split("::")[:-1]

    def callees(self, chains: Chains, node: Node) -> list[str]:
        return [] if "_cast<" in text(node) else chains(node)

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        if node.type == "preproc_include":
            yield _INCLUDES, MODULE + word(text(node.child_by_field_name("path"))[1:-1])
        elif steps := re.findall(r"\w+", text(next(reversed(parts(node)), None))):
            whole = any(child.type == "namespace" for child in node.children)
            yield text(node.child_by_field_name("name")) or (ANY if whole else steps[-1]), " ".join(steps)

    def finish(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        for node in nodes(found, "declared"):
            bindings.bind(FILE, DECLARED + text(node), ())
        for node in nodes(found, "internal"):
            bindings.bind(FILE, _STATIC + scopes.by_key[scopes.at(node.start_byte)].symbol, ())

    def space(self, file: str) -> str:
        return file.partition("/")[0]

    def module(self, project: "Project", file: str, spelled: str) -> str | None:
        path = spelled.replace("%20", " ")
        if beside := project.file_at(f"{posixpath.dirname(file)}/{path}"):
            return beside
        named = project.once(_by_name).get(posixpath.basename(path), ())
        found = nearest(file, [(other, FILE) for other in named if project.on_disk(other).endswith(f"/{path}")])
        return found[0][0] if len(found) == 1 else None

    def visible(self, project: "Project", file: str, name: str, places: Sequence["Place"]) -> list["Place"]:
        included = _included(project, file)
        if seen := [place for place in places if place[0] in included]:
            return seen
        headers = [other for other in included if DECLARED + name in project.files[other].scopes[FILE].names]
        linked = [p for p in places if headers and _STATIC + name not in project.files[p[0]].scopes[FILE].names]
        stems = {posixpath.basename(header).rpartition(".")[0] for header in headers}
        return nearest(file, [p for p in linked if posixpath.basename(p[0]).rpartition(".")[0] in stems] or linked)


class Cpp(C):
    title = "cpp"
    grammar = staticmethod(tree_sitter_cpp.language)
    queries = ("c", "cpp")


def _by_name(project: "Project") -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for file in project.files:
        if project.language(file).family == "c":
            found.setdefault(posixpath.basename(file), []).append(file)
    return found


def _closures(_: "Project") -> dict[str, set[str]]:
    return {}


def _included(project: "Project", file: str) -> set[str]:
    """With the file itself, and what its headers include."""
    known = project.once(_closures)
    if file not in known:
        found, waiting = known.setdefault(file, {file}), [file]
        while waiting:
            other = waiting.pop()
            chains = project.files[other].scopes[FILE].names.get(_INCLUDES, ())
            new = {project.answer(("module", other, chain[1:])) for chain in chains} - found - {None}
            found |= new
            waiting += new
    return known[file]
