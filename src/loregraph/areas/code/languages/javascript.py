"""JavaScript and TypeScript."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, ClassVar

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Node

from loregraph.areas.code import facts
from loregraph.areas.code.facts import ANY, CALL, FILE, HAS_MEMBERS, INSTANCE, MODULE, OUTER, THIS, WRAP, word
from loregraph.areas.code.languages import Language, javascript_modules, typescript_syntax
from loregraph.areas.code.languages.typescript_context import Context
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.generics import bind_generics, with_arguments
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import Chains, parts, text, then
from loregraph.areas.code.parsing.scopes import Scopes

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Project

_EXPORTS = "<exports>"
"""The name of what CommonJS exports as a whole."""
_NAMES = """
    identifier property_identifier private_property_identifier shorthand_property_identifier type_identifier
    shorthand_property_identifier_pattern
"""
# The functions of libraries whose result stands for their first argument, with the steps from that to it.
_WRAPPERS = {
    **dict.fromkeys(("memo", "forwardRef", "useCallback", "observer", "styled"), ()),
    **dict.fromkeys(
        ("debounce", "throttle", "memoize", "cache", "Object.freeze", "Object.assign", "Promise.resolve"), ()
    ),
    **dict.fromkeys(("lazy", "dynamic", "loadable"), (CALL, "default")),
    **dict.fromkeys(("reactive", "shallowReactive", "readonly", "markRaw", "toRefs", "storeToRefs"), ()),
    "useMemo": (CALL,),
}
_FUNCTIONS = ("arrow_function", "function_expression")
_HIGHER_ORDER = re.compile(r"with[A-Z]\w*|connect\(.*\)", re.DOTALL)
_CONTAINERS = rules.generic(
    "name",
    sequences="Array ReadonlyArray Set ReadonlySet Iterable IterableIterator AsyncIterable Generator",
    mappings="Map ReadonlyMap WeakMap Record",
    holders="Promise PromiseLike Readonly Partial Required NonNullable Awaited Pick Omit",
)


def _source(node: Node | None) -> list[str]:
    return [MODULE + word(text(node)[1:-1])] if node and node.type == "string" else []


def _loaded(call: Node) -> list[str]:
    return _source(next(iter(parts(call.child_by_field_name("arguments"))), None))


def _call(chains: Chains, node: Node) -> list[str]:
    function = node.child_by_field_name("function")
    if function and function.type != "member_expression" and text(function) in ("require", "import"):
        return [*_loaded(node), *then(_loaded(node), _EXPORTS)]
    if text(function) == "defineStore":
        return _store(chains, parts(node.child_by_field_name("arguments")))
    first = parts(node.child_by_field_name("arguments"))[:1]
    called = with_arguments(chains, chains(function), node.child_by_field_name("type_arguments"))
    if first and first[0].type == "object":
        called = then(called, *(facts.PASSED + chain[2:] for chain in chains.opened(first[0])))
    results = [chain.removesuffix(" bind") if chain.endswith(" bind") else f"{chain} {CALL}" for chain in called]
    return [*results, *_wrapped(chains, text(function), first)]


def _wrapped(chains: Chains, function: str, first: list[Node]) -> list[str]:
    """What `memo(Row)` or `lazy(() => import("./row"))` stands for."""
    steps = _WRAPPERS.get(function.removeprefix("React.").removeprefix("_."))
    if steps is None and first and text(first[0])[:1].isupper() and _HIGHER_ORDER.fullmatch(function):
        steps = ()
    return [] if steps is None else then(chains.each(first), *steps)


def _store(chains: Chains, arguments: list[Node]) -> list[str]:
    """Pinia makes a function that returns what a store's setup returns, or its actions and getters."""
    definition = next((node for node in arguments if node.type in ("object", *_FUNCTIONS)), None)
    if definition is None or definition.type in _FUNCTIONS:
        return chains(definition or next(reversed(arguments), None))
    groups = [pair for pair in parts(definition) if text(pair.child_by_field_name("key")) in ("actions", "getters")]
    return then([chain for pair in groups for chain in chains.field(pair, "value")], WRAP + facts.FUNCTION)


def _new(chains: Chains, node: Node) -> list[str]:
    """The second chain serves where a function stands in for a class."""
    made, arguments = node.child_by_field_name("constructor"), node.child_by_field_name("type_arguments")
    if arguments and text(made) in ("Map", "WeakMap", "Set", "Array"):
        holder = facts.MAPPING if text(made).endswith("Map") else facts.SEQUENCE
        return then(chains.each(parts(arguments)[-1:]), INSTANCE, WRAP + holder)
    return [f"{chain} {step}" for chain in with_arguments(chains, chains(made), arguments) for step in (CALL, INSTANCE)]


def _generic(chains: Chains, node: Node) -> list[str]:
    own, arguments = chains.field(node, "name"), node.child_by_field_name("type_arguments")
    if own in (["ReturnType"], ["InstanceType"]):
        return then(chains.each(parts(arguments)[:1]), INSTANCE, CALL)
    held = _CONTAINERS(chains, node)
    return with_arguments(chains, own, arguments) if held == own else held


def _cast(chains: Chains, node: Node) -> list[str]:
    """Where a member of `(request as Request)` is read, it is that of the type."""
    value, *declared = parts(node)
    typed = then(chains.each(declared), INSTANCE)
    outer = node.parent and node.parent.parent
    if typed and value.type == "identifier" and outer and outer.type == "member_expression":
        return typed
    return [*chains(value), *typed]


def _base(chains: Chains, node: Node) -> list[str]:
    return with_arguments(chains, chains.field(node, "value"), node.child_by_field_name("type_arguments"))


def _indexed(chains: Chains, node: Node) -> list[str]:
    """`Shop["cart"]` or `Carts[number]`."""
    name = text(parts(node)[-1]).strip("\"'")
    step = name if parts(node)[-1].type == "literal_type" and name.isidentifier() else facts.ITEM
    return then(chains.each(parts(node)[:1]), INSTANCE, step)


def _member(chains: Chains, node: Node) -> list[str]:
    owners, name = chains.field(node, "object"), text(node.child_by_field_name("property"))
    return then(owners, INSTANCE if name == "prototype" else name) if name else []


def _choice(chains: Chains, node: Node) -> list[str]:
    chooses = text(node.child_by_field_name("operator")) in ("||", "??", "&&")
    return rules.either("left", "right")(chains, node) if chooses else []


class JavaScript(Language):
    title = family = "javascript"
    grammar = staticmethod(tree_sitter_javascript.language)
    queries: ClassVar[tuple[str, ...]] = ("ecmascript", "javascript", "jsx")
    rules = {
        **dict.fromkeys(_NAMES.split(), rules.name),
        "this": rules.fixed(THIS),
        "this_type": rules.fixed(f"{THIS} {facts.TYPE}"),
        "super": rules.fixed(f"{THIS} {facts.SUPER}"),
        "member_expression": _member,
        "nested_type_identifier": rules.member("module", "name"),
        "call_expression": _call,
        "new_expression": _new,
        "subscript_expression": rules.inner("object", facts.ITEM),
        "spread_element": rules.inner(0, facts.EACH),
        "array": rules.sequence,
        "array_type": rules.inner(0, WRAP + facts.SEQUENCE),
        "tuple_type": rules.positional,
        "binary_expression": _choice,
        "ternary_expression": rules.either("consequence", "alternative"),
        "assignment_expression": rules.inner("right"),
        "as_expression": _cast,
        "type_query": rules.inner(0, WRAP + facts.CLASS_OF),
        "generic_type": _generic,
        "extends_clause": _base,
        "lookup_type": _indexed,
        "conditional_type": rules.either("consequence", "alternative"),
        **dict.fromkeys(("union_type", "intersection_type"), rules.either()),
        **dict.fromkeys(("parenthesized_expression", "await_expression", "non_null_expression"), rules.inner(0)),
        **dict.fromkeys(("satisfies_expression", "parenthesized_type", "readonly_type"), rules.inner(0)),
        **dict.fromkeys(("type_annotation", "constraint", "instantiation_expression"), rules.inner(0)),
    }
    wrappers = (
        *("variable_declarator", "lexical_declaration", "variable_declaration", "export_statement", "pair"),
        *("assignment_expression", "expression_statement", "field_definition", "public_field_definition"),
        *("parenthesized_expression", "as_expression", "satisfies_expression"),
    )
    unpacking = ("array_pattern",)
    constructor = "constructor"
    optional = b";"
    universal = ("toString", "valueOf")
    reexports = names_exports = has_aliases = has_generics = separates_namesakes = True

    def name_of(self, node: Node) -> str:
        return "".join(text(node).split()) if node.type == "computed_property_name" else super().name_of(node)

    def is_getter(self, function: Node, decorators: Sequence[str]) -> bool:
        return function.type.startswith("method") and any(child.type in ("get", "set") for child in function.children)

    def targets(self, chains: Chains, nodes: Sequence[Node]) -> Iterator[tuple[str, tuple[str, ...]]]:
        for node in nodes:
            if node.type == "object_pattern":
                for part in parts(node):
                    key = text(part.child_by_field_name("key") or part.child_by_field_name("left") or part)
                    inside = self.targets(chains, [part.child_by_field_name("value") or part])
                    yield from ((chain, (key if key.isidentifier() else facts.ITEM, *steps)) for chain, steps in inside)
            elif node.type in ("assignment_pattern", "object_assignment_pattern", "rest_pattern", "required_parameter"):
                yield from self.targets(chains, parts(node)[:1])
            else:
                for chain, steps in super().targets(chains, [node]):
                    yield from ((exported, steps) for exported in _as_exports(chain))

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        statement = next((part for part in parts(node) if part.type == "import_require_clause"), node)
        for module in _source(statement.child_by_field_name("source")) or _loaded(node):
            yield "", module
            inside = [] if node.type == "call_expression" else parts(statement)
            for part in inside:  # the list grows as it is read
                inside += parts(part) if part.type in ("import_clause", "named_imports", "export_clause") else ()
                yield from _imported(part, module)
            if node.type == "export_statement" and any(child.type == "*" for child in node.children):
                yield OUTER + ANY, module

    def finish(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        for node in nodes(found, "export"):
            if alias := node.child_by_field_name("alias"):
                bindings.bind(FILE, OUTER + word(text(alias)), bindings.chains.field(node, "name"))
        for node in nodes(found, "default"):
            bindings.bind(FILE, OUTER + "default", bindings.chains(node))
        for key, owner in scopes.extensions:  # what is added to an unknown object can be found on it
            known = scopes.by_key[FILE].names.get(text(owner))
            if known is not None and not any(map(facts.defined_key, known)):
                known.append(facts.definition("object", key))
        for node in nodes(found, "member"):  # a constructor's parameter that is a property as well
            key = scopes.at(node.start_byte)
            bindings.bind(scopes.by_key[key].parent, OUTER + text(node), [text(node)], key)
        for node in nodes(found, "spread"):
            key = scopes.holding(*node.byte_range)
            bindings.bind(key, facts.SPREAD, bindings.chains(node), scopes.by_key[key].parent)
        self._bind_this(scopes, bindings, found)

    def _bind_this(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        for node in nodes(found, "function"):  # an arrow function's `this` is not the object that holds it
            if node.type == "arrow_function" and node.id in scopes.opened:
                holder = scopes.by_key[scopes.by_key[key := scopes.opened[node.id]].parent]
                if holder.kind == "object":
                    bindings.bind(key, THIS, [THIS], holder.parent)
        for node in nodes(found, "own_this"):  # a plain function's `this` is an instance of it, if anything
            scope = scopes.by_key[key := scopes.at(node.start_byte)]
            if scopes.by_key[scope.parent].kind not in HAS_MEMBERS:
                bindings.bind(key, THIS, [f"{scopes.chain(key)} {INSTANCE}"])

    def space(self, file: str) -> str:
        return file

    def module(self, project: "Project", file: str, spelled: str) -> str | None:
        return javascript_modules.find(project, file, spelled.replace("%20", " "))

    def submodule(self, project: "Project", module: str, name: str) -> str | None:
        return None


class TypeScript(JavaScript):
    title = "typescript"
    grammar = staticmethod(tree_sitter_typescript.language_typescript)
    queries: ClassVar[tuple[str, ...]] = ("ecmascript", "typescript")

    def respelled(self, source: bytes) -> bytes:
        return typescript_syntax.respelled(source)

    def finish(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        super().finish(scopes, bindings, found)
        bind_generics(scopes, bindings, found, as_members=False)
        Context(self, scopes, bindings).bind(found)


class Tsx(TypeScript):
    grammar = staticmethod(tree_sitter_typescript.language_tsx)
    queries = ("ecmascript", "typescript", "jsx")


def _as_exports(target: str) -> list[str]:
    match target.split(" "):
        case ["module", "exports"]:
            return [OUTER + _EXPORTS, OUTER + ANY]
        case ["module", "exports", name] | ["exports", name]:
            return [OUTER + name]
    return [target]


def _imported(part: Node, module: str) -> Iterator[tuple[str, str]]:
    name = word(text(part.child_by_field_name("name")))
    match part.type:
        case "identifier":
            yield from ((text(part), f"{module} {whole}") for whole in ("default", _EXPORTS))
            if part.parent and part.parent.type == "import_require_clause":
                yield text(part), module
        case "namespace_import" | "namespace_export":
            for alias in parts(part):
                yield OUTER * (part.type == "namespace_export") + word(text(alias)), module
        case "import_specifier" | "export_specifier" if name:
            alias_or_name = word(text(part.child_by_field_name("alias"))) or name
            yield OUTER * (part.type == "export_specifier") + alias_or_name, f"{module} {name}"
