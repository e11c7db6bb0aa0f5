"""Java. A package is what its files declare, wherever they lie."""

from collections.abc import Iterator

import tree_sitter_java
from tree_sitter import Node

from loregraph.areas.code import facts
from loregraph.areas.code.facts import ANY, CALL, INSTANCE, MODULE, THIS
from loregraph.areas.code.languages import Language
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.rules import Chains, parts, text, then
from loregraph.areas.code.parsing.scopes import Scopes

_METHOD = "()"
"""After a method's name, since a field or a variable may have the same one."""


def _method(chains: Chains, node: Node) -> list[str]:
    name, owner = text(node.child_by_field_name("name")), node.child_by_field_name("object")
    if owner is None:
        return [name + _METHOD]
    return [*then(found := chains(owner), name + _METHOD), *then(found if name in ("get", "values") else (), name)]


def _reference(chains: Chains, node: Node) -> list[str]:
    owner, *named = parts(node)
    return then(chains(owner), *(text(name) + _METHOD for name in named[-1:]))


class Java(Language):
    title = family = "java"
    grammar = staticmethod(tree_sitter_java.language)
    queries = ("java",)
    rules = {
        **dict.fromkeys(("identifier", "type_identifier"), rules.name),
        "this": rules.fixed(THIS),
        "super": rules.fixed(f"{THIS} {facts.SUPER}"),
        "field_access": rules.member("object", "field"),
        **dict.fromkeys(("scoped_type_identifier", "scoped_identifier"), rules.member(0, -1)),
        "method_invocation": lambda chains, node: then(_method(chains, node), CALL),
        "method_reference": _reference,
        "object_creation_expression": rules.inner("type", CALL),
        "cast_expression": rules.inner("type", INSTANCE),
        "array_access": rules.inner("array", facts.ITEM),
        "array_type": rules.inner("element", facts.WRAP + facts.SEQUENCE),
        "parenthesized_expression": rules.inner(0),
        "ternary_expression": rules.either("consequence", "alternative"),
        "catch_type": rules.either(),
        "generic_type": rules.generic(
            0, sequences="List ArrayList Set HashSet Collection Iterable Optional", mappings="Map HashMap"
        ),
    }
    shares = "own"
    facade = "Kt"
    sees_extensions = False
    implicit_members = True

    def bound_as(self, method: str, prefix: str) -> tuple[str, ...]:
        return tuple(name if name == facts.CONSTRUCTOR else name + _METHOD for name in super().bound_as(method, prefix))

    def callees(self, chains: Chains, node: Node) -> list[str]:
        if node.type == "this":
            return [f"{THIS} {facts.CONSTRUCTOR}"]
        if node.type == "method_invocation":
            return [chain for chain in _method(chains, node) if chain.endswith(_METHOD)]
        return chains(node)

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        named = [part for part in parts(node) if part.type != "asterisk"]
        for steps in (text(part).replace(".", " ").split() for part in named):
            chain = " ".join((MODULE, *steps))
            yield ANY if len(named) < len(parts(node)) else steps[-1], chain
            if len(named) == len(parts(node)) and any(child.type == "static" for child in node.children):
                yield steps[-1] + _METHOD, chain + _METHOD

    def prepare(self, scopes: Scopes) -> None:
        super().prepare(scopes)
        scopes.by_key[facts.FILE].names[ANY].append(MODULE)  # for names that are written in full
