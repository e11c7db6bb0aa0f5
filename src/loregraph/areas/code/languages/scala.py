"""Scala 2 and 3. A method with no parameters runs when it is named."""

import re
from collections.abc import Iterator, Sequence

import tree_sitter_scala
from tree_sitter import Node

from loregraph.areas.code import facts
from loregraph.areas.code.facts import ANY, BASES, CALL, CONSTRUCTOR, FILE, HERE, INSTANCE, MODULE, THIS, WRAP
from loregraph.areas.code.languages import Language
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import Chains, parts, text, then
from loregraph.areas.code.parsing.scopes import Definition, Scopes

_TYPE = "#"
"""After the name of a type, since its companion has the same one."""
_IMPLICIT = re.compile(r"\(\s*(?:implicit|using)\b")
_CONTAINERS = rules.generic(
    "type",
    sequences="List# Seq# IndexedSeq# Vector# Set# Array# Iterable# Iterator# Option#",
    mappings="Map#",
)


def _step(written: str) -> str:
    """An operator is spelled in digits, since a chain has its own use for such marks."""
    name = written.strip("`")
    return name if name.isidentifier() or not name else f"_{name.encode().hex()}"


def _name(_: Chains, node: Node) -> list[str]:
    name = _step(text(node))
    return [{"this": THIS, "super": f"{THIS} {facts.SUPER}"}.get(name, name)] if name else []


def _callees(chains: Chains, node: Node) -> list[str]:
    """`f(a)(b)` is one call."""
    if node.type == "infix_expression":
        is_reversed = text(node.child_by_field_name("operator")).endswith(":")
        return rules.member("right" if is_reversed else "left", "operator")(chains, node)
    if node.type == "instance_expression":
        return chains.each(parts(node)[:1])[:1]
    function = node.child_by_field_name("function")
    while function and function.type == "call_expression":
        function = function.child_by_field_name("function")
    return [chain for chain in chains(function) if chain != THIS]


def _call(chains: Chains, node: Node) -> list[str]:
    """To call an object gives what its `apply` does."""
    callees = _callees(chains, node)
    objects = [chain for chain in callees if chain.rpartition(" ")[2][:1].isupper() and not chain.endswith(_TYPE)]
    return then([*callees, *then(objects, "apply")], CALL)


def _instance(chains: Chains, node: Node) -> list[str]:
    anonymous = chains.opened(node)
    return anonymous or then(_callees(chains, node), CALL)


def _block(chains: Chains, node: Node) -> list[str]:
    return [chains.within(node, chain) for chain in chains.each(parts(node)[-1:])]


def _generic(chains: Chains, node: Node) -> list[str]:
    return [*chains.field(node, "type"), *_CONTAINERS(chains, node)]


def _field(chains: Chains, node: Node) -> list[str]:
    value, name = node.child_by_field_name("value"), _step(text(node.child_by_field_name("field")))
    owners = _placeholder(chains, node) if value and value.type == "wildcard" else chains(value)
    if name in ("head", "last", "get"):
        return [*then(owners, name), *then(owners, facts.EACH)]
    return then(owners, name) if name else []


def _placeholder(chains: Chains, node: Node) -> list[str]:
    """The `_` of `items.map(_.total)`."""
    while node.parent and node.parent.start_byte == node.start_byte:
        node = node.parent
    return _handed(chains, node)


def _handed(chains: Chains, argument: Node) -> list[str]:
    """What a call hands to the function that is its argument: an element, or what the callee declares."""
    call = argument.parent.parent if argument.parent else None
    if call is None or call.type != "call_expression" or call.start_byte == argument.start_byte:
        return []
    method = call.child_by_field_name("function")
    if method and text(method.child_by_field_name("field")) in rules.OVER_ELEMENTS:
        return then(chains.field(method, "value"), facts.EACH)
    return then(_callees(chains, call), facts.PARAMETER + facts.HANDED)


class Scala(Language):
    title = family = "scala"
    grammar = staticmethod(tree_sitter_scala.language)
    queries = ("scala",)
    rules = {
        **dict.fromkeys(("identifier", "operator_identifier"), _name),
        "type_identifier": lambda _, node: [_step(text(node)) + _TYPE],
        "field_expression": _field,
        **dict.fromkeys(("stable_identifier", "stable_type_identifier"), rules.member(0, -1)),
        **dict.fromkeys(("call_expression", "infix_expression"), _call),
        "instance_expression": _instance,
        "generic_function": rules.inner("function"),
        "ascription_expression": rules.inner("type", INSTANCE),
        "if_expression": rules.either("consequence", "alternative"),
        "tuple_expression": rules.positional,
        "string": rules.fixed(f"String{_TYPE} {INSTANCE}"),
        "generic_type": _generic,
        "compound_type": rules.either(),
        "function_type": rules.inner("return_type", WRAP + facts.FUNCTION),
        "repeated_parameter_type": rules.inner("type", WRAP + facts.SEQUENCE),
        **dict.fromkeys(("block", "indented_block"), _block),
        "parenthesized_expression": rules.inner(0),
        **dict.fromkeys(("applied_constructor_type", "lazy_parameter_type"), rules.inner(0)),
    }
    unpacking = ("tuple_pattern",)
    constructor = "apply"
    optional = b";"
    shares = "own"
    implicit_members = extends_libraries = reading_calls = True

    def name_of(self, node: Node) -> str:
        if node.type == "operator_identifier":
            return text(node)
        return "_".join(text(node).strip("`").split()) if node.type == "identifier" else super().name_of(node)

    def called_as(self, function: Node, names: tuple[str, ...]) -> tuple[str, ...]:
        return (*names, "__call__") if names[0] == "apply" else (_step(names[0]),)

    def is_getter(self, function: Node, decorators: Sequence[str]) -> bool:
        lists = [text(part) for part in parts(function) if part.type == "parameters"]
        return function.type.startswith("function") and all(map(_IMPLICIT.match, lists))

    def callees(self, chains: Chains, node: Node) -> list[str]:
        return _callees(chains, node)

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        """A path may start at the root or at any name in scope."""
        for name, steps in _selected(node.children[1:], []):
            for path in ([MODULE, *steps[1:]],) if steps[0] == "_root_" else ([MODULE, *steps], steps):
                yield name, " ".join(path)
                if name != ANY:
                    yield name + _TYPE, " ".join(path) + _TYPE

    def finish(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        self._enter_packages(scopes, [self.name_of(node) for node in nodes(found, "clause")])
        for definition in scopes.definitions:
            if definition.kind == "class" and not definition.node.type.endswith(("block", "argument")):
                _bind_type(scopes, bindings, definition)
        for node in nodes(found, "parameter_type"):
            bindings.bind(scopes.at(node.start_byte), text(node) + _TYPE, [])
        for node in nodes(found, "itself"):  # as in `self =>`
            bindings.bind(scopes.at(node.start_byte), text(node), [THIS])
        for node in nodes(found, "handed"):
            bindings.bind(scopes.at(node.start_byte), facts.HANDED, then(bindings.chains(node), INSTANCE))
        for node in nodes(found, "closure"):
            parameter, key = node.child_by_field_name("parameters"), scopes.opened.get(node.id)
            if key and parameter and parameter.type == "identifier":
                bindings.bind(key, text(parameter), _handed(bindings.chains, node), scopes.by_key[key].parent)
        for scope in scopes.by_key.values():  # the trait that is mixed in last comes first
            scope.names.get(BASES, []).reverse()

    def _enter_packages(self, scopes: Scopes, clauses: list[str]) -> None:
        """After `package a` and `package b`, the names of both are in scope."""
        names, steps = scopes.by_key[FILE].names, [HERE]
        names[facts.SPACE] = [clause.replace(".", "/") for clause in clauses if clause]
        outer = []
        for clause in reversed(clauses[1:]):
            steps += [facts.UP] * (clause.count(".") + 1)
            outer.append(" ".join(steps))
        names[ANY][1:1] = [*outer, MODULE]


def _selected(children: Sequence[Node], start: list[str]) -> Iterator[tuple[str, list[str]]]:
    """Each name that an import binds, or `*`, with its path."""
    path = list(start)
    for child in children:
        if child.type in ("identifier", "operator_identifier"):
            path.append(_step(text(child)))
            if not child.next_sibling or child.next_sibling.type != ".":
                yield path[-1], path
        elif child.type == ",":
            path = list(start)
        elif child.type == "namespace_selectors":
            yield from _selected(child.children, path)
        elif child.type == "namespace_wildcard" and path and text(child) != "given":
            yield ANY, path
        elif child.type.endswith("renamed_identifier") and text(alias := child.child_by_field_name("alias")) != "_":
            yield _step(text(alias)), [*path, _step(text(child.child_by_field_name("name")))]


def _bind_type(scopes: Scopes, bindings: Bindings, definition: Definition) -> None:
    """An object is a value and a class a type. A class is called by its name if it is a case or has no companion."""
    scope, name, chain = scopes.by_key[definition.key], _step(text(definition.name)), scopes.chain(definition.key)
    if definition.node.type in ("object_definition", "given_definition"):
        return
    bindings.bind(scope.parent, name + _TYPE, [chain])
    values = scopes.by_key[scope.parent].names.get(name, [])
    if definition.node.type == "class_definition":
        scope.names[CONSTRUCTOR] = []  # its `apply` is for its instances
    is_made_by_name = any(child.type == "case" for child in definition.node.children)
    if chain in values and values[1:] and not is_made_by_name and definition.node.type != "enum_definition":
        values.remove(chain)
