"""Go. A package is a folder, and go.mod says which import paths lead into the project."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import tree_sitter_go
from tree_sitter import Node

from loregraph.areas.code.facts import (
    ANY,
    CALL,
    INSTANCE,
    INTERFACE,
    ITEM,
    MAPPING,
    MODULE,
    SEQUENCE,
    TAKES,
    WRAP,
    word,
)
from loregraph.areas.code.languages import Language, shared_folders
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import Chains, parts, text
from loregraph.areas.code.parsing.scopes import Scopes

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Project

_NEW_OF_A_VALUE = re.compile(rb"\bnew\((?![*\[\]]*[A-Za-z_][\w.]*\))")


def _list(chains: Chains, node: Node) -> list[str]:
    return chains.each(parts(node)) if len(parts(node)) == 1 else rules.positional(chains, node)


def _call(chains: Chains, node: Node) -> list[str]:
    if text(node.child_by_field_name("function")) in ("new", "make"):
        return rules.then(chains.each(parts(node.child_by_field_name("arguments"))[:1]), INSTANCE)
    if text(node.child_by_field_name("function")) == "append":
        return chains.each(parts(node.child_by_field_name("arguments"))[:1])
    return rules.then(_callees(chains, node.child_by_field_name("function")), CALL)


def _callees(chains: Chains, node: Node | None) -> list[str]:
    """`F[T]()` looks like the call of an item."""
    if node and node.type == "index_expression":
        return [*chains(node), *chains.field(node, "operand")]
    return chains(node)


def _types(node: Node | None) -> list[str]:
    """Those of a list of parameters or results, without their packages. One with a type parameter is any."""
    if node is None or node.type != "parameter_list":
        written = re.sub(r"\w+\.|\s", "", text(node)).replace("interface{}", "any")
        plain = re.sub(r"(?<=func)\(.*|,", "", written)
        return [ANY if re.search(r"\b[A-Z]\b", plain) else plain] if node else []
    return [
        name
        for part in parts(node)
        for name in _types(part.child_by_field_name("type")) * (len(part.children_by_field_name("name")) or 1)
    ]


class Go(Language):
    title = family = "go"
    grammar = staticmethod(tree_sitter_go.language)
    queries = ("go",)
    rules = {
        **dict.fromkeys(("identifier", "field_identifier", "type_identifier", "package_identifier"), rules.name),
        "selector_expression": rules.member("operand", "field"),
        "qualified_type": rules.member("package", "name"),
        "call_expression": _call,
        "index_expression": rules.inner("operand", ITEM),
        "slice_expression": rules.inner("operand"),
        "type_conversion_expression": rules.inner("type", CALL),
        **dict.fromkeys(
            ("slice_type", "array_type", "implicit_length_array_type"), rules.inner("element", WRAP + SEQUENCE)
        ),
        "map_type": rules.inner("value", WRAP + MAPPING),
        "type_assertion_expression": lambda chains, node: [
            *(found := rules.then(chains.field(node, "type"), INSTANCE)),
            *rules.then(found, WRAP + "0"),
        ],
        "composite_literal": rules.inner("type", INSTANCE),
        **dict.fromkeys(("generic_type", "parameter_declaration"), rules.inner("type")),
        **dict.fromkeys(("pointer_type", "parenthesized_expression", "unary_expression"), rules.inner(0)),
        **dict.fromkeys(("expression_list", "parameter_list"), _list),
    }
    wrappers = ("type_declaration", "const_declaration")
    unpacking = ("expression_list",)
    constructor = "-"  # there are none
    shares = "own"
    imports_folders = structural = has_aliases = True

    def respelled(self, source: bytes) -> bytes:
        """Since Go 1.26, `new` also takes a value."""
        return _NEW_OF_A_VALUE.sub(b"   (", source)

    def implied(self, constants: Sequence[Node]) -> Mapping[int, str]:
        """One without a value repeats the last, and `iota` is its place in the group."""
        found = {}
        for group in {node.parent for node in constants}:
            value = ""
            for place, spec in enumerate(parts(group)):
                value = "".join(text(spec.child_by_field_name("value")).split()) or value
                found[spec.id] = f"{value} {place}" if "iota" in value else value
        return found

    def callees(self, chains: Chains, node: Node) -> list[str]:
        return _callees(chains, node)

    def finish(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        for node in nodes(found, "interface"):
            bindings.bind(scopes.at(node.start_byte), INTERFACE, [])
        for node in nodes(found, "embedded"):  # it is also a field, named as its type
            for chain in bindings.chains(node):
                bindings.bind(scopes.at(node.start_byte), chain.rpartition(" ")[2], [f"{chain} {INSTANCE}"])
        for method in (definition for definition in scopes.definitions if definition.kind == "method"):
            taken, given = (_types(method.node.child_by_field_name(part)) for part in ("parameters", "result"))
            bindings.bind(method.key, TAKES, [f"<{','.join([*taken, '', *given])}>"])

    def targets(self, chains: Chains, nodes: Sequence[Node]) -> Iterator[tuple[str, tuple[str, ...]]]:
        return super().targets(chains, [parts(node)[0] if len(parts(node)) == 1 else node for node in nodes])

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        path = text(node.child_by_field_name("path"))[1:-1]
        usual = re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2].removeprefix("go-")
        name = text(node.child_by_field_name("name")) or word(usual)
        yield {".": ANY, "_": ""}.get(name, name), MODULE + word(path)

    def space(self, file: str) -> str:
        return file.rpartition("/")[0]

    def module(self, project: "Project", file: str, spelled: str) -> str | None:
        modules = project.folders_by_name("go.mod")
        name = max((name for name in modules if f"{spelled}/".startswith(f"{name}/")), key=len, default=None)
        if not name:
            return None
        folder = max(modules[name], key=lambda folder: shared_folders(file, folder))
        return project.across_roots(folder + spelled[len(name) :])

    def submodule(self, project: "Project", module: str, name: str) -> str | None:
        return None
