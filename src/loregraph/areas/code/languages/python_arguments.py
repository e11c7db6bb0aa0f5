"""What a parameter may be, from the calls and decorations in its own file and from the method that it overrides."""

from collections.abc import Iterator

from tree_sitter import Node

from loregraph.areas.code.facts import (
    BASES,
    CONSTRUCTOR,
    HAS_MEMBERS,
    PARAMETER,
    RETURNS,
    SUPER,
    THIS,
    TYPE,
    defined_key,
)
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import parts, text
from loregraph.areas.code.parsing.scopes import Scopes

_PASSED = ("identifier", "attribute", "call", "lambda")


class Arguments:
    def __init__(self, scopes: Scopes, bindings: Bindings) -> None:
        self._scopes = scopes
        self._bindings = bindings
        self._functions = {d.key: d.node for d in scopes.definitions if d.kind != "class"}
        self._names = {d.name.text for d in scopes.definitions}
        self._listed: dict[str, list[str]] = {}

    def pass_on(self, found: Matches) -> None:
        scopes, bindings = self._scopes, self._bindings
        for callee in nodes(found, "call"):
            if (callee.text or b"").removeprefix(b"self.") not in self._names:
                continue
            here, listed = scopes.at(callee.start_byte), callee.next_named_sibling
            for key in self._called(here, text(callee)) if listed and listed.type == "argument_list" else ():
                for name, value in _paired(self._parameters(key), parts(listed)):
                    bindings.bind(key, name, bindings.chains(value), here)
        for decorator in nodes(found, "decorator"):
            if decorated := scopes.following(decorator):
                for key in self._decorating(scopes.at(decorator.start_byte), text(decorator)):
                    for name in self._parameters(key)[:1]:
                        bindings.bind(key, name, [scopes.chain(decorated.key)])

    def inherit(self) -> None:
        """An unannotated parameter has the type that it has in the overridden method."""
        for key, node in self._functions.items():
            scope = self._scopes.by_key[key]
            method = scope.symbol.rpartition(".")[2]
            if BASES in self._scopes.by_key[scope.parent].names and method != "__init__":
                for part in parts(node.child_by_field_name("parameters"))[1:]:
                    if part.type == "identifier" and not scope.names.get(name := text(part)):
                        self._bindings.bind(key, name, [f"{THIS} {SUPER} {method} {PARAMETER}{name}"])

    def _decorating(self, here: str, written: str) -> Iterator[str]:
        """A decorator with arguments is what its function returns."""
        name, bracket, _ = written.partition("(")
        for key in self._called(here, name):
            returned = self._scopes.by_key[key].names.get(RETURNS, ())
            yield from (inner for chain in returned for inner in self._called(key, chain)) if bracket else [key]

    def _called(self, here: str, callee: str) -> Iterator[str]:
        """The keys of the functions that a name, or `self.name`, is in this file."""
        scopes, name = self._scopes, callee.removeprefix("self.")
        holder = self._bindings.binding(here, name) if name == callee else scopes.around(here, HAS_MEMBERS)
        for chain in scopes.by_key[holder].names.get(name, ()) if holder is not None else ():
            if key := defined_key(chain):
                scope = scopes.by_key[key]
                own = scope.names.get(CONSTRUCTOR, ()) if scope.kind == "class" else [chain]
                yield from (other[2:] for other in own if other[2:] in self._functions)

    def _parameters(self, key: str) -> list[str]:
        """Those after `self`."""
        if key not in self._listed:
            listed = parts(self._functions[key].child_by_field_name("parameters"))
            names = [text(part).partition(":")[0].partition("=")[0].strip() for part in listed if part.text != b"/"]
            first = self._scopes.by_key[key].names.get(names[0]) if names else None
            self._listed[key] = names[1:] if first and first[0] in (THIS, f"{THIS} {TYPE}") else names
        return self._listed[key]


def _paired(parameters: list[str], arguments: list[Node]) -> Iterator[tuple[str, Node]]:
    positional = iter(parameters)
    for argument in arguments:
        if argument.type == "keyword_argument":
            name, value = text(argument.child_by_field_name("name")), argument.child_by_field_name("value")
        else:
            name, value = next(positional, ""), argument
            if argument.type == "list_splat" or name.startswith("*"):
                positional, name = iter(()), ""
        if value and value.type in _PASSED and name in parameters:
            yield name, value
