"""Java. A package is what its files declare, wherever they lie."""

import re
from collections.abc import Iterator

import tree_sitter_java
from tree_sitter import Node

from loregraph.areas.code import facts
from loregraph.areas.code.facts import ANY, BASES, CALL, INSTANCE, METHOD, MODULE, THIS
from loregraph.areas.code.languages import Language
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.generics import bind_generics, with_arguments
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import Chains, parts, text, then
from loregraph.areas.code.parsing.scopes import Scopes

_DEEPEST = 12
_OF_CONTAINERS = ("get", "values", "getValue", "stream", "iterator", "filter")
_HAS_GETTERS = re.compile(r"@(?:lombok\.)?(?:Getter|Data|Value)\b(?!\(\")")
_GENERIC = rules.generic(
    0,
    sequences="List ArrayList LinkedList Set HashSet Collection Iterable Optional Stream Queue Deque",
    mappings="Map HashMap LinkedHashMap TreeMap ConcurrentMap ConcurrentHashMap Entry",
)


def _method(chains: Chains, node: Node) -> list[str]:
    name, owner = text(node.child_by_field_name("name")), node.child_by_field_name("object")
    count = f"{facts.COUNT}{len(parts(node.child_by_field_name('arguments')))}"
    if owner is None:
        return [f"{name}{METHOD} {count}"]
    owners = chains(owner)
    return [*then(owners, name + METHOD, count), *then(owners if name in _OF_CONTAINERS else (), name)]


def _field(chains: Chains, node: Node) -> list[str]:
    if text(node.child_by_field_name("field")) == "this":  # as in `Outer.this`
        return then(chains.field(node, "object"), INSTANCE)
    return rules.member("object", "field")(chains, node)


def _generic(chains: Chains, node: Node) -> list[str]:
    found = _GENERIC(chains, node)
    return with_arguments(chains, found, parts(node)[-1]) if found == chains(parts(node)[0]) else found


def _takes(method: Node) -> str:
    """Its parameters' types as `TAKES` has them, without their packages and arguments."""
    declared = [method]
    while len(declared) < _DEEPEST and (parent := declared[-1].parent):
        declared.append(parent)
    lists = (parts(node.child_by_field_name("type_parameters")) for node in declared)
    variables = {text(name) for found in lists for one in found for name in parts(one)}
    types = []
    for parameter in parts(method.child_by_field_name("parameters")):
        written = next((text(part) for part in parts(parameter) if part.type != "modifiers"), "")
        name = re.sub(r"(?s)<.*>|\w+\.|\s", "", written)
        types.append(
            (ANY if name in variables else name) + (facts.REST if parameter.type == "spread_parameter" else "")
        )
    return f"<{','.join(types)}>"


def _modifiers(node: Node | None) -> list[Node]:
    return [word for part in parts(node) if part.type == "modifiers" for word in part.children]


def _has_getters(node: Node | None) -> bool:
    """Whether Lombok writes them for a class or a field."""
    return any(_HAS_GETTERS.match(text(word)) for word in _modifiers(node))


def _reference(chains: Chains, node: Node) -> list[str]:
    owner, *named = parts(node)
    return then(chains(owner), *(text(name) + METHOD for name in named[-1:]))


class Java(Language):
    title = family = "java"
    grammar = staticmethod(tree_sitter_java.language)
    queries = ("java",)
    rules = {
        **dict.fromkeys(("identifier", "type_identifier"), rules.name),
        "this": rules.fixed(THIS),
        "super": rules.fixed(f"{THIS} {facts.SUPER}"),
        "field_access": _field,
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
        "generic_type": _generic,
        "wildcard": rules.inner(-1),
    }
    shares = "own"
    facade = "Kt"
    universal = ("toString()", "equals()", "hashCode()")
    sees_extensions = False
    implicit_members = has_generics = has_overloads = separates_namesakes = True

    def bound_as(self, method: str, prefix: str) -> tuple[str, ...]:
        return tuple(name if name == facts.CONSTRUCTOR else name + METHOD for name in super().bound_as(method, prefix))

    def called_as(self, function: Node, names: tuple[str, ...]) -> tuple[str, ...]:
        words = [word.type for word in _modifiers(function)]
        mark = facts.PRIVATE if "private" in words else facts.STATIC if "static" in words else ""
        overload = mark + _takes(function)
        return (*names, *(name + overload for name in names if name.endswith(METHOD)))

    def finish(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        bind_generics(scopes, bindings, found, as_members=True)
        for method in (definition for definition in scopes.definitions if definition.kind == "method"):
            bindings.bind(method.key, facts.TAKES, [_takes(method.node)])
        for body in (node for node in nodes(found, "object") if node.id in scopes.opened and node.parent):
            key, made = scopes.opened[body.id], body.parent and body.parent.child_by_field_name("type")
            outer = scopes.by_key[key].parent
            bindings.bind(key, BASES, bindings.chains(made) if made else [scopes.chain(outer)], outer)
        for constant in nodes(found, "enumerator"):
            key = scopes.at(constant.start_byte)
            bindings.bind(key, text(constant), [f"{scopes.chain(key)} {INSTANCE}"])
        self._bind_lambdas(scopes, bindings, found)
        for match in found["property"]:
            name, holder = text(match["property"][0]), match["_holder"][0]
            if holder.type == "record_declaration":
                self._bind_getter(scopes, bindings, name, match["_type"][0])
            elif _has_getters(holder) or _has_getters(match["_field"][0]):
                self._bind_getter(scopes, bindings, f"get{name[:1].upper()}{name[1:]}", match["_type"][0])

    def _bind_lambdas(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        """The parameter of a lambda that is passed for a `Consumer<Cart>` is a cart."""
        for match in found["handed"]:
            parameter = match["_parameter"][0]
            place = facts.at_place(parts(parameter.parent).index(parameter))
            bindings.bind(scopes.at(parameter.start_byte), place, then(bindings.chains(match["handed"][0]), INSTANCE))
        for match in found["receiving"]:
            name, passed = match["receiving"][0], match["_lambda"][0]
            place, key = facts.at_place(parts(passed.parent).index(passed)), scopes.at(name.start_byte)
            handed = then(self.callees(bindings.chains, match["_call"][0]), facts.PARAMETER + place)
            bindings.bind(key, text(name), handed, scopes.by_key[key].parent)

    def _bind_getter(self, scopes: Scopes, bindings: Bindings, name: str, declared: Node) -> None:
        """One that is not in the source is no symbol, but what it returns is known."""
        key = scopes.at(declared.start_byte)
        if name + METHOD not in scopes.by_key[key].names:
            bindings.bind(key, name + METHOD, then(bindings.chains(declared), INSTANCE, facts.WRAP + facts.FUNCTION))

    def callees(self, chains: Chains, node: Node) -> list[str]:
        if node.type == "this":
            return [f"{THIS} {facts.CONSTRUCTOR}"]
        if node.type == "method_invocation":
            return [chain for chain in _method(chains, node) if facts.COUNT in chain]
        return chains(node)

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        named = [part for part in parts(node) if part.type != "asterisk"]
        for steps in (text(part).replace(".", " ").split() for part in named):
            chain = " ".join((MODULE, *steps))
            yield ANY if len(named) < len(parts(node)) else steps[-1], chain
            if len(named) == len(parts(node)) and any(child.type == "static" for child in node.children):
                yield steps[-1] + METHOD, chain + METHOD

    def prepare(self, scopes: Scopes) -> None:
        super().prepare(scopes)
        scopes.by_key[facts.FILE].names[ANY].append(MODULE)  # for names that are written in full
