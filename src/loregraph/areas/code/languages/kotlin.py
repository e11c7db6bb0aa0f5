"""Kotlin. It is of Java's family, so that each finds the other's classes and methods."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import tree_sitter_kotlin
from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser

from loregraph.areas.code import facts
from loregraph.areas.code.facts import ANY, CALL, CONSTRUCTOR, FILE, INSTANCE, MODULE, THIS, WRAP
from loregraph.areas.code.languages import Language, nearest
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import Chains, parts, text, then
from loregraph.areas.code.parsing.scopes import Scopes

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Place, Project

_METHOD = "()"
"""After a function's name, as in Java."""
_RECEIVER = "<receiver>"
"""What `this` is in the lambda that a function takes last."""
_EXPECTED = "!"
"""After the name of what is declared with `expect`."""
_OPERATORS = {"+": "plus", "-": "minus", "*": "times", "/": "div"}
_BEFORE_CONSTRUCTOR = re.compile(rb"(\bclass \w+(?:<.*>)?)((?:\s+|//.*)++)(?=(?:@?\w+\s+)*constructor\()")
_ANNOTATIONS = re.compile(rb"(?m)^(?:@(?!file:)[\w.:]++(?:\((?:[^()]|\([^()]*+\))*+\))? *+)++(?P<alone>\r?$)?")
_ON_ONE_LINE = re.compile(rb"(?m)^([ \t]*+(?:\w++ )*?(?:class|object|interface)\b[^{\n]*+\{.*[^\s;{,]) (?=\}[ \t\r]*$)")
_DOLLAR_STRING = re.compile(rb'(?<![\w$"])\$\$++"(?:""(?s:.){0,10000}?""|(?:[^"\\\n]|\\.)*+)"')
_BEFORE_GETTER = re.compile(rb"@\w+(?:\([^()]*\))?(?=\s+get\(\))")
_SOFT_KEYWORD = re.compile(
    rb"(?m)(^[ \t]+)(?:(?:final|by|open|internal|inline|external|where)(?=[.\[]|\(| =)|get(?=\([^)]))"
)
_TYPE = rules.dotted(
    sequences="List MutableList ArrayList Set MutableSet HashSet Collection Iterable Sequence Array Flow",
    mappings="Map MutableMap HashMap LinkedHashMap",
)
# The functions of the standard library, by what they hand to their lambdas and what they return.
_AS_THIS = ("apply", "run", "with")
_AS_IT = ("let", "also", "use", "takeIf", "takeUnless")
_RETURNING_RECEIVER = ("apply", "also", "takeIf", "takeUnless")
_LIBRARY_MEMBERS = """add addAll append cancel clear close commit connect contains containsKey count delete disconnect
    dismiss equals execute exists filter find first flush forEach get hashCode hide indexOf insert isEmpty isNotEmpty
    last load map open pause play pop push put putAll read release remove removeAll removeAt replace reset resume
    reverse send set show shutdown size sort start stop toList toString update write"""


def _name(node: Node | None) -> str:
    """One in backticks may be a sentence."""
    return "_".join(re.findall(r"\w+", text(node)))


def _function_of(call: Node) -> Node | None:
    """`f(a) { … }` is parsed as two calls, and `f<T>(a)` as two comparisons."""
    function = next(iter(parts(call)), None)
    while function and function.type == "call_expression" and parts(call)[-1].type == "annotated_lambda":
        call, function = function, next(iter(parts(function)), None)
    if function and call.type == "binary_expression":
        function = function.child_by_field_name("left")
    while function and function.type == "unary_expression":
        function = function.child_by_field_name("argument")
    return function


def _receiver_and_name(call: Node) -> tuple[Node | None, str]:
    if call.type == "infix_expression":
        return parts(call)[0], _name(parts(call)[1])
    function = _function_of(call)
    if function and function.type == "navigation_expression" and parts(function)[1:]:
        return parts(function)[0], _name(parts(function)[-1])
    return None, _name(function) if function and function.type == "identifier" else ""


def _callees(chains: Chains, call: Node) -> list[str]:
    """A name with a capital may be that of a class."""
    receiver, name = _receiver_and_name(call)
    if not name:
        return []
    names = [name, name + _METHOD] if name[0].isupper() else [name + _METHOD]
    return [f"{owner} {name}" for owner in chains(receiver) for name in names] if receiver else names


def _call(chains: Chains, node: Node) -> list[str]:
    receiver, name = _receiver_and_name(node)
    if receiver and name in _RETURNING_RECEIVER:
        return chains(receiver)
    if name == "lazy":
        return chains.each(part for block in parts(parts(node)[-1]) for part in parts(block)[-1:])
    of_container = then(chains(receiver), name) if name in ("get", "first", "last", "find", "filter") else []
    return then([*_callees(chains, node), *of_container], CALL)


def _binary(chains: Chains, node: Node) -> list[str]:
    operator, left, right = map(node.child_by_field_name, ("operator", "left", "right"))
    if text(operator) == "?:":
        return [*chains(left), *chains(right)]
    if text(operator) in _OPERATORS:
        return then(chains(left), _OPERATORS[text(operator)] + _METHOD, CALL)
    is_call = left and right and text(operator) == ">" and text(left.child_by_field_name("operator")) == "<"
    return _call(chains, node) if is_call else []


def _navigation(chains: Chains, node: Node) -> list[str]:
    owner, *named = parts(node)
    name = _name(named[-1]) if named else ""
    if not name or name == "class":
        return chains(owner)
    is_reference = any(child.type == "::" for child in node.children)
    return then(chains(owner), name + _METHOD if is_reference else name)


def _reference(_: Chains, node: Node) -> list[str]:
    """`::name`, or `Type::name`."""
    path = re.findall(r"\w+", re.sub("<.*>", "", text(node)))
    return [" ".join(path), " ".join(path) + _METHOD] if path and path[-1] != "class" else [" ".join(path[:-1])]


def _this(_: Chains, node: Node) -> list[str]:
    label = _name(next(iter(parts(node)), None))
    return [f"{label} {INSTANCE}"] if label[:1].isupper() else [] if label else [THIS]


class Kotlin(Language):
    title = "kotlin"
    family = "java"
    grammar = staticmethod(tree_sitter_kotlin.language)
    queries = ("kotlin",)
    rules = {
        "identifier": lambda _, node: [name] if (name := _name(node)) else [],
        "this_expression": _this,
        "super_expression": rules.fixed(f"{THIS} {facts.SUPER}"),
        "navigation_expression": _navigation,
        "callable_reference": _reference,
        **dict.fromkeys(("call_expression", "infix_expression"), _call),
        "binary_expression": _binary,
        "unary_expression": rules.inner("argument"),
        "as_expression": rules.inner("right", INSTANCE),
        "index_expression": rules.inner(0, facts.ITEM),
        "if_expression": lambda chains, node: chains.each(parts(node)[1:]),
        "string_literal": rules.fixed(f"String {INSTANCE}"),
        "user_type": _TYPE,
        "function_type": rules.inner(-1, WRAP + facts.FUNCTION),
        **dict.fromkeys(("parenthesized_expression", "nullable_type", "property_delegate"), rules.inner(0)),
        **dict.fromkeys(("constructor_invocation", "explicit_delegation"), rules.inner(0)),
        **dict.fromkeys(("delegation_specifier", "type_projection"), rules.inner(-1)),
    }
    constructor = "constructor"
    optional = b";"
    shares = "own"
    implicit_members = extends_libraries = True
    library_members = frozenset(name + _METHOD for name in _LIBRARY_MEMBERS.split())
    facade = "Kt"

    def code(self, source: bytes) -> bytes:
        """The grammar may take `@Note(1) class A {}` for an expression, with no error. Then the notes are hidden."""
        if not _ANNOTATIONS.search(source):
            return source
        statements = Parser(Grammar(self.grammar())).parse(self.respelled(source)).root_node.children
        is_misread = any(node.type == "annotated_expression" for node in statements)
        return _ANNOTATIONS.sub(_hidden, source) if is_misread else source

    def respelled(self, source: bytes) -> bytes:
        """For a constructor on its own line, a class on one line, `$$"…"`, an annotated getter, and soft keywords."""
        source = _BEFORE_CONSTRUCTOR.sub(lambda found: found[1].ljust(len(found[0])), source)
        source = _ON_ONE_LINE.sub(rb"\1;", source)
        source = _DOLLAR_STRING.sub(lambda found: found[0].replace(b"$", b" "), source)
        source = _BEFORE_GETTER.sub(lambda found: b" " * len(found[0]), source)
        return _SOFT_KEYWORD.sub(lambda found: found[1].ljust(len(found[0]), b"_"), source)

    def name_of(self, node: Node) -> str:
        return _name(node) if node.type == "identifier" else super().name_of(node).rstrip("?")

    def called_as(self, function: Node, names: tuple[str, ...]) -> tuple[str, ...]:
        if function.type != "function_declaration":
            return names
        return (names[0] + _METHOD, "__call__") if names[0] == "invoke" else (names[0] + _METHOD,)

    def is_getter(self, function: Node, decorators: Sequence[str]) -> bool:
        return function.type == "property_declaration"

    def callees(self, chains: Chains, node: Node) -> list[str]:
        return chains(node)[:1] if node.type == "user_type" else _callees(chains, node)

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        if not (named := parts(node)):
            return
        steps = list(filter(None, map(_name, parts(named[0]))))
        chain = " ".join((MODULE, *steps))
        if node.children[-1].type == "*" or text(node).rstrip("; \r\n").endswith("*"):
            yield ANY, chain
        elif steps:
            name = _name(named[1]) if named[1:] else steps[-1]
            yield from ((name, chain), (name + _METHOD, chain + _METHOD))

    def prepare(self, scopes: Scopes) -> None:
        super().prepare(scopes)
        scopes.by_key[FILE].names[ANY].append(MODULE)  # for names that are written in full

    def finish(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        for node in nodes(found, "primary"):  # which is the class itself
            scopes.by_key[scopes.at(node.start_byte)].names[CONSTRUCTOR] = []
        for node in nodes(found, "companion"):  # whose members count as those of its class
            key = scopes.at(node.start_byte)
            bindings.bind(key, _name(node.child_by_field_name("name")) or "Companion", [scopes.chain(key)])
        for node in nodes(found, "singleton"):  # as Java names it
            bindings.bind(key := scopes.at(node.start_byte), "INSTANCE", [scopes.chain(key)])
        for node in nodes(found, "jvm_name"):
            bindings.bind(FILE, _name(node), [facts.HERE])
        for node in nodes(found, "trailing"):
            _bind_arguments(scopes, bindings, node)
        for node in nodes(found, "callback"):
            _bind_callback(scopes, bindings, node)
        for node in nodes(found, "platform"):
            _bind_platform(scopes, bindings, node)
        for scope in scopes.by_key.values():
            _add_other_spellings(scope)

    def visible(self, project: "Project", file: str, name: str, places: Sequence["Place"]) -> list["Place"]:
        """An `expect` stands for the `actual`s that are no nearer."""
        near, expected = nearest(file, places), name.removesuffix(_METHOD) + _EXPECTED
        return [(other, key) for other, key in near if expected in project.files[other].scopes[key].names] or near


def _hidden(annotations: re.Match[bytes]) -> bytes:
    """On a line of their own they become a comment, and so stay with their definition."""
    is_alone = annotations["alone"] is not None
    return (b"//" if is_alone else b"").ljust(len(annotations[0]))


def _bind_platform(scopes: Scopes, bindings: Bindings, modifier: Node) -> None:
    """An `actual` class counts as a subclass of the one that is expected."""
    scope = scopes.by_key[key := scopes.at(modifier.start_byte)]
    if key == FILE or scope.parent != FILE:
        return
    if text(modifier) == "expect":
        bindings.bind(FILE, scope.symbol + _EXPECTED, [scopes.chain(key)])
    elif scope.kind == "class":
        bindings.bind(key, facts.BASES, [f"{facts.HERE} {scope.symbol}{_EXPECTED}"], FILE)
        scope.names[facts.BASES].insert(0, scope.names[facts.BASES].pop())


def _bind_callback(scopes: Scopes, bindings: Bindings, signature: Node) -> None:
    key, (first, *_) = scopes.at(signature.start_byte), parts(signature)
    if first.type != "function_type_parameters":
        bindings.bind(key, _RECEIVER, then(bindings.chains(first), INSTANCE))
    for parameter in parts(first)[:1] if first.type == "function_type_parameters" else ():
        declared = parts(parameter)[-1] if parameter.type == "parameter" else parameter
        bindings.bind(key, facts.HANDED, then(bindings.chains(declared), INSTANCE))


def _bind_arguments(scopes: Scopes, bindings: Bindings, block: Node) -> None:
    """Gives a lambda the `this`, `it` or parameter that the function before it hands over."""
    key = scopes.opened.get(block.id)
    call = block.parent.parent if block.parent and block.parent.type == "annotated_lambda" else None
    if key is None:
        return
    receiver, name = _receiver_and_name(call) if call and call.type == "call_expression" else (None, "")
    if call and name == "with" and not receiver:
        arguments = [part for part in parts(parts(call)[0]) if part.type == "value_arguments"]
        receiver = next((value for part in arguments for one in parts(part) for value in parts(one)), None)
    outer = scopes.by_key[key].parent
    if name in _AS_THIS:
        for bound in (THIS, ANY) if receiver else ():
            bindings.bind(key, bound, bindings.chains(receiver), outer)
        return
    if name in _AS_IT or name in rules.OVER_ELEMENTS:
        given = bindings.chains(receiver) if name in _AS_IT else then(bindings.chains(receiver), facts.EACH)
    else:
        callees = _callees(bindings.chains, call)[-1:] if call and name else []
        given = then(callees, facts.PARAMETER + facts.HANDED)
        bindings.bind(key, ANY, then(callees, facts.PARAMETER + _RECEIVER), outer)
    parameters = [one for part in parts(block)[:1] if part.type == "lambda_parameters" for one in parts(part)]
    if len(parameters) < 2 and all(one.type == "variable_declaration" for one in parameters):
        bound = _name(parameters[0].child(0)) if parameters else "it"
        bindings.bind(key, bound, given, outer)


def _add_other_spellings(scope: facts.Scope) -> None:
    """A variable that holds a function hides one of its name, and Java reads a property by a getter."""
    for name, chains in list(scope.names.items()):
        if not name.isidentifier() or not chains:
            continue
        if any(f" {WRAP}{facts.FUNCTION} " in chain or chain.startswith(f"{facts.DEFINED}l") for chain in chains):
            scope.names.setdefault(name + _METHOD, list(chains))
        elif scope.kind == "class" and name[0].islower() and name != Kotlin.constructor:
            own = [chain for chain in chains if chain.startswith(f"{facts.DEFINED}g")]
            getter = f"get{name[0].upper()}{name[1:]}{_METHOD}"
            scope.names.setdefault(getter, [*own, f"{name} {WRAP}{facts.FUNCTION}"])
