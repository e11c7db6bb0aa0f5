"""Swift. A function is bound by its name and first labels, as in `add(item:to:)`, which tell most overloads apart."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import tree_sitter_swift
from tree_sitter import Node

from loregraph.areas.code import facts
from loregraph.areas.code.facts import CALL, FILE, INSTANCE, MODULE, THIS, WRAP
from loregraph.areas.code.languages import Language, nearest
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import Chains, parts, text, then
from loregraph.areas.code.parsing.scopes import Scopes

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Place, Project

_IMPORTS = "<imports>"
_ANY_LABEL = "(?)"
"""After a function's name where no call gives its labels, as in `#selector(save)`."""
_TARGET = re.compile(r".*/(?:Sources|Tests)/([^/]+)(?=/)")
_CLOSURE = "{}"
"""In place of the label of a trailing closure."""
_LABELS = 2
_MOST_SPELLINGS = 120
_CLOSURE_TYPE = re.compile(r"->|@escaping|(?:Handler|Block|Closure|Callback|Modifier|Action)\??$")
_CHAINED = ("call_expression", "navigation_expression")
_OPERATIONS = (
    *("try_", "await_", "prefix_", "additive_", "multiplicative_", "comparison_", "equality_", "range_"),
    *("bitwise_", "infix_", "nil_coalescing_"),
)


def _name(_: Chains, node: Node) -> list[str]:
    name = text(node).strip("`")
    return [{"Self": f"{THIS} {facts.TYPE}", "self": THIS}.get(name, name)] if name else []


def _operand(node: Node) -> Node:
    """The grammar takes `a + b.f()` for `(a + b.f)()`, and `!b.f()` for `(!b.f)()`."""
    while parts(node) and node.type.startswith(_OPERATIONS) and node.children[0].type != ".":
        node = parts(node)[-1]
    return node


def _implicit_member(chains: Chains, node: Node) -> list[str]:
    """`.name` is a member of the type that its parameter or variable is declared with."""
    name, whole = text(node).removeprefix("."), node
    while whole.parent and whole.parent.start_byte == node.start_byte and whole.parent.type in _CHAINED:
        whole = whole.parent
    holder, before = whole.parent, whole.prev_named_sibling
    if not holder or not name.isidentifier() or node.children[0].type != ".":
        return []
    if before and before.type == "type_annotation":
        return then(chains(before), name)
    call = holder.parent.parent.parent if holder.parent and holder.parent.parent else None
    if holder.type != "value_argument" or not call or (not before and holder.prev_named_sibling):
        return []
    return then(_callees(chains, call)[-1:], f"{facts.PARAMETER}<{_label(holder)}>", facts.TYPE, name)


def _label(argument: Node) -> str:
    return f"{text(argument.child_by_field_name('name')).strip('`') or '_'}:"


def _navigation(chains: Chains, node: Node) -> list[str]:
    target, suffix = node.child_by_field_name("target"), node.child_by_field_name("suffix")
    owners, name = chains(_operand(target) if target else None), text(suffix).lstrip(".").strip("` \n")
    if name == "self":
        return owners
    if name in ("first", "last"):
        return [*then(owners, name), *then(owners, facts.ITEM)]
    return then(owners, name) if name else []


def _arguments(call: Node) -> Node | None:
    return next((part for part in parts(parts(call)[-1]) if part.type == "value_arguments"), None)


def _callees(chains: Chains, call: Node) -> list[str]:
    """A name with a capital is taken for a type, which is called along with its initialiser."""
    if len(parts(call)) < 2:
        return []
    function, arguments = _operand(parts(call)[0]), _arguments(call)
    if function.type == "call_expression" or text(arguments)[:1] == "[":
        return []
    given = list(map(_label, parts(arguments)[:_LABELS]))
    is_followed = call.parent and call.parent.type == "call_expression" and not _arguments(call.parent)
    if is_followed or parts(parts(call)[-1])[-1:] != [arguments]:
        given.append(_CLOSURE)
    labels = f"({''.join(given[:_LABELS])})"
    found = []
    for chain in chains(function):
        name = chain.rpartition(" ")[2]
        if name == facts.TYPE or name.lstrip("_")[:1].isupper():
            found += [chain, f"{chain} init{labels}"]
        elif name.isidentifier():
            found.append(chain + labels)
    return found


def _call(chains: Chains, node: Node) -> list[str]:
    if parts(node) and text(_arguments(node))[:1] == "[":
        return then(chains(_operand(parts(node)[0])), facts.ITEM)
    if parts(node) and parts(node)[0].type == "call_expression" and not _arguments(node):  # a closure follows it
        return chains(parts(node)[0])
    return [re.sub(r" init\([^ ]*\)$", "", chain) + f" {CALL}" for chain in _callees(chains, node)]


def _spellings(function: Node) -> list[str]:
    """The first labels of each call of it, which may leave out what has a default and end with a closure."""
    parameters = [part for part in parts(function) if part.type == "parameter"]
    calls: list[tuple[str, ...]] = [()]
    for parameter in parameters:
        label, after = f"{text(parameter.child(0)).strip('`')}:", parameter.next_sibling
        ways: list[tuple[str, ...]] = [(label,)]
        if text(parameter).endswith("..."):
            ways += [(), (label, "_:")]
        if after and after.type == "=":
            ways.append(())
        if _CLOSURE_TYPE.search(text(parameter)):
            ways.append((_CLOSURE,))
        longer = (call if _CLOSURE in call else (*call, *way)[:_LABELS] for call in calls for way in ways)
        calls = list(dict.fromkeys(longer))[:_MOST_SPELLINGS]
    return [f"({''.join(call)})" for call in calls]


class Swift(Language):
    title = family = "swift"
    grammar = staticmethod(tree_sitter_swift.language)
    queries = ("swift",)
    rules = {
        **dict.fromkeys(("simple_identifier", "type_identifier"), _name),
        "self_expression": rules.fixed(THIS),
        "super_expression": rules.fixed(f"{THIS} {facts.SUPER}"),
        "navigation_expression": _navigation,
        "prefix_expression": _implicit_member,
        **dict.fromkeys(("call_expression", "constructor_expression"), _call),
        "selector_expression": lambda chains, node: [chain + _ANY_LABEL for chain in chains.each(parts(node))],
        "as_expression": rules.inner(-1, INSTANCE),
        "nil_coalescing_expression": rules.either(),
        "ternary_expression": rules.either("if_true", "if_false"),
        "tuple_expression": lambda chains, node: chains.each(parts(node)) if len(parts(node)) == 1 else [],
        "array_literal": rules.sequence,
        "line_string_literal": rules.fixed(f"String {INSTANCE}"),
        "user_type": rules.dotted(sequences="Array Set", mappings="Dictionary"),
        "array_type": lambda chains, node: ["Array", *rules.inner(0, WRAP + facts.SEQUENCE)(chains, node)],
        "dictionary_type": rules.inner(-1, WRAP + facts.MAPPING),
        "function_type": rules.inner(-1, WRAP + facts.FUNCTION),
        "tuple_type": lambda chains, node: chains.each(parts(node)) if len(parts(node)) == 1 else [],
        "protocol_composition_type": rules.either(),
        **dict.fromkeys(("postfix_expression", "optional_type", "opaque_type", "existential_type"), rules.inner(0)),
        **dict.fromkeys(("try_expression", "await_expression", "type_annotation", "tuple_type_item"), rules.inner(-1)),
    }
    constructor = "init"
    optional = b";"
    shares = "own"
    implicit_members = extends_libraries = imports_folders = True

    def respelled(self, source: bytes) -> bytes:
        """The grammar takes the empty tuple for an error."""
        return re.sub(rb"(?:(?<=\()|(?<=[:,] ))\(\)(?=[,)])", b"__", source)

    def name_of(self, node: Node) -> str:
        return super().name_of(node).strip("`") if node.is_named and node.type != "custom_operator" else text(node)

    def called_as(self, function: Node, names: tuple[str, ...]) -> tuple[str, ...]:
        if function.type == "property_declaration":
            return names[:1]
        is_selector = any(re.search("@objc|@IBAction", text(modifiers)) for modifiers in parts(function)[:1])
        spellings = [*_spellings(function), _ANY_LABEL] if is_selector else _spellings(function)
        return tuple(names[0] + labels for labels in spellings)

    def is_getter(self, function: Node, decorators: Sequence[str]) -> bool:
        return function.type == "property_declaration"

    def callees(self, chains: Chains, node: Node) -> list[str]:
        return _callees(chains, node)

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        for part in parts(node)[-1:]:
            yield from ((_IMPORTS, MODULE + name) for name in re.findall(r"\w+", text(part))[:1])

    def finish(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        for node in nodes(found, "unwrapped"):
            _bind_unwrapped(scopes, bindings, node)
        for node in nodes(found, "declared"):
            _bind_parameter(scopes, bindings, node)
        for node in nodes(found, "closure"):
            _bind_first_parameter(scopes, bindings, node)
        for scope in scopes.by_key.values():  # a variable that may hold a closure hides a function of its name
            for name in [name for name in scope.names if name.isidentifier()] if scope.kind in facts.LOCAL else ():
                if any(f" {WRAP}{facts.FUNCTION} " in f"{chain} " for chain in scope.names[name]):
                    scope.names.update({name + labels: scope.names[name] for labels in ("()", "(_:)", "(_:_:)")})

    def space(self, file: str) -> str:
        return file.partition("/")[0]

    def library(self, file: str) -> str | None:
        target = _TARGET.match(file)
        return f"{self.space(file)}/<{target[1]}>" if target else None

    def module(self, project: "Project", file: str, spelled: str) -> str | None:
        return f"{self.space(file)}/<{spelled}>"

    def visible(self, project: "Project", file: str, name: str, places: Sequence["Place"]) -> list["Place"]:
        """A folder in `Sources` is a module if any file imports it, and then only those that do see into it."""
        hidden = project.once(_imported) - _imports_of(project, file) - {self.library(file)} if places else set()
        return nearest(file, [place for place in places if self.library(place[0]) not in hidden])


def _imports_of(project: "Project", file: str) -> set[str | None]:
    chains = project.files[file].scopes[FILE].names.get(_IMPORTS, ())
    return {project.language(file).module(project, file, chain[1:]) for chain in chains}


def _imported(project: "Project") -> set[str | None]:
    files = (file for file in project.files if project.language(file).family == Swift.family)
    return {module for file in files for module in _imports_of(project, file)}


def _bind_parameter(scopes: Scopes, bindings: Bindings, parameter: Node) -> None:
    """Tells callers its type by its label, or for a closure what that gets first."""
    key, declared = scopes.at(parameter.start_byte), parts(parameter)[-1]
    if declared.type == "function_type":
        first = bindings.chains.each(parts(declared.child_by_field_name("params"))[:1])
        bindings.bind(key, facts.HANDED, then(first, INSTANCE))
    elif (label := f"<{text(parameter.child(0)).strip('`')}:>") not in scopes.by_key[key].names:
        bindings.bind(key, label, then(bindings.chains(declared), INSTANCE))


def _bind_unwrapped(scopes: Scopes, bindings: Bindings, name: Node) -> None:
    """`if let tax = value`. With no value, or with its own name for one, the name means what it did."""
    after, key = name.next_sibling, scopes.at(name.start_byte)
    if after and after.type == "type_annotation":
        bindings.bind(key, text(name), then(bindings.chains(after), INSTANCE))
    elif after and after.type == "=" and text(value := after.next_named_sibling) != text(name):
        chains = bindings.chains(value)
        is_own = [chain.partition(" ")[0] == text(name) for chain in chains]
        bindings.bind(key, text(name), chains, scopes.by_key[key].parent if any(is_own) else key)


def _bind_first_parameter(scopes: Scopes, bindings: Bindings, closure: Node) -> None:
    """A trailing closure gets an element, or what the function before it declares."""
    key, call = scopes.opened.get(closure.id), closure.parent and closure.parent.parent
    if key is None:
        return
    signature = closure.child_by_field_name("type")
    name = "".join(re.findall(r"\w+", text(signature))[:1]) if signature else "$0"
    given = []
    if call and call.type == "call_expression":
        for callee in _callees(bindings.chains, call):
            owner, _, method = callee.rpartition(" ")
            over_elements = owner and method.partition("(")[0] in rules.OVER_ELEMENTS
            given.append(f"{owner} {facts.EACH}" if over_elements else f"{callee} {facts.PARAMETER}{facts.HANDED}")
    if name == "$0" or name in scopes.by_key[key].names:
        bindings.bind(key, name, given, scopes.by_key[key].parent)
