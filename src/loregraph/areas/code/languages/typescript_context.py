"""Gives a parameter without a type the one that its function's place implies, as TypeScript does."""

from typing import TYPE_CHECKING

from tree_sitter import Node

from loregraph.areas.code.facts import CALL, CONSTRUCTOR, EACH, FROM, INSTANCE, MOST_PLACES, PARAMETER, THIS, at_place
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.generics import with_arguments
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import parts, text, then
from loregraph.areas.code.parsing.scopes import Scopes

if TYPE_CHECKING:
    from loregraph.areas.code.languages import Language

_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")
_TRANSPARENT = ("parenthesized_expression", "ternary_expression", "binary_expression", "jsx_expression")
_DECLARING = ("variable_declarator", "public_field_definition", "required_parameter", "optional_parameter")
_DEEPEST = 12


class Context:
    def __init__(self, language: "Language", scopes: Scopes, bindings: Bindings) -> None:
        self._language = language
        self._scopes = scopes
        self._bindings = bindings

    def bind(self, found: Matches) -> None:
        """Notes the declared type of each parameter by its place, and looks up those that are not declared."""
        functions = {node.id: node for kind in ("function", "lambda") for node in nodes(found, kind)}
        for function in (node for id, node in functions.items() if id in self._scopes.opened):
            key, untyped = self._scopes.opened[function.id], []
            for place, (pattern, declared) in enumerate(_parameters(function)[:MOST_PLACES]):
                if declared is None:
                    untyped.append((pattern, at_place(place)))
                elif chains := self._declared(declared):
                    self._bindings.bind(key, at_place(place), chains)
            has_this = function.type != "arrow_function" and b"this" in (function.text or b"")
            if function.type in _FUNCTIONS and (untyped or has_this) and (expected := self._expected(function, 0)):
                self._bind_untyped(key, untyped, expected)
                if has_this:
                    self._bind_this(key, expected)

    def _bind_untyped(self, key: str, untyped: list[tuple[Node, str]], expected: list[str]) -> None:
        for pattern, place in untyped:
            for name, steps in self._language.targets(self._bindings.chains, [pattern]):
                self._bindings.bind(key, name, then(expected, PARAMETER + place, *steps))

    def _bind_this(self, key: str, expected: list[str]) -> None:
        holder = self._scopes.by_key[key].parent
        own = [self._scopes.chain(holder)] if self._scopes.by_key[holder].kind == "object" else []
        if self._scopes.by_key[holder].kind not in ("class", "extension"):
            self._bindings.bind(key, THIS, [*own, *then(expected, PARAMETER + THIS)])

    def _expected(self, node: Node, depth: int) -> list[str]:
        """The chains of what is declared to stand where this expression does."""
        parent = node.parent
        if parent is None or depth == _DEEPEST:
            return []
        if parent.type in _TRANSPARENT:
            return self._expected(parent, depth + 1)
        if parent.type in _DECLARING:
            return self._declared(parent.child_by_field_name("type"))
        match parent.type:
            case "as_expression" | "satisfies_expression":
                return self._declared(parts(parent)[-1]) or self._expected(parent, depth + 1)
            case "assignment_expression":
                return self._read(parent.child_by_field_name("left"))
            case "return_statement" | "arrow_function":
                return self._returned(parent, depth + 1)
            case "arguments" if parent.parent:
                return then(self._called(parent.parent), PARAMETER + at_place(parts(parent).index(node)))
            case "array":
                return then(self._expected(parent, depth + 1), EACH)
        return self._as_member(node, parent, depth + 1)

    def _as_member(self, node: Node, parent: Node, depth: int) -> list[str]:
        """For a property or method of an object, or an attribute of an element."""
        holder, name = (parent, node.child_by_field_name("name"))
        if parent.type in ("pair", "jsx_attribute") and parent.parent:
            holder, name = parent.parent, parts(parent)[0]
        if not text(name).isidentifier():
            return []
        if holder.type.startswith("jsx"):
            return then(self._read(holder.child_by_field_name("name")), PARAMETER + at_place(0), text(name))
        return then(self._expected(holder, depth), text(name)) if holder.type == "object" else []

    def _returned(self, inside: Node, depth: int) -> list[str]:
        function: Node | None = inside
        while function and function.type not in _FUNCTIONS:
            function = function.parent
        if function is None:
            return []
        declared = function.child_by_field_name("return_type")
        return self._declared(declared) if declared else then(self._expected(function, depth), CALL)

    def _called(self, call: Node) -> list[str]:
        made = call.child_by_field_name("constructor")
        own = self._read(made or call.child_by_field_name("function"), call.child_by_field_name("type_arguments"))
        return then(own, CONSTRUCTOR) if made else own

    def _declared(self, annotation: Node | None) -> list[str]:
        return then(self._read(annotation), INSTANCE)

    def _read(self, node: Node | None, arguments: Node | None = None) -> list[str]:
        """Its chains, which say in which scope they are read."""
        if node is None:
            return []
        key, chains = self._scopes.holding(*node.byte_range), self._bindings.chains
        return [f"{FROM}{key} {chain}" for chain in with_arguments(chains, chains(node), arguments)]


def _parameters(function: Node) -> list[tuple[Node, Node | None]]:
    """Each with its type. `this` takes no place, and nothing is known of the places from a rest parameter on."""
    if only := function.child_by_field_name("parameter"):
        return [(only, None)]
    found = []
    for parameter in parts(function.child_by_field_name("parameters")):
        pattern = parameter.child_by_field_name("pattern")
        if pattern and pattern.type not in ("this", "rest_pattern"):
            found.append((pattern, parameter.child_by_field_name("type")))
    return found
