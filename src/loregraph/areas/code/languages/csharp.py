"""C#."""

import re
from collections.abc import Iterator, Sequence

import tree_sitter_c_sharp
from tree_sitter import Node

from loregraph.areas.code import facts
from loregraph.areas.code.facts import ANY, CALL, INSTANCE, MODULE, THIS
from loregraph.areas.code.languages import Language
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.rules import Chains, parts, text, then

_SUPER = f"{THIS} {facts.SUPER}"


def _access(chains: Chains, node: Node) -> list[str]:
    """`a.b`, `a.b<T>`, and the `.b` of `a?.b`, whose owner stands further out."""
    name, outer = text(node.child_by_field_name("name")).partition("<")[0].strip(), node
    if node.type == "member_binding_expression":
        while outer.parent and (outer.type != "conditional_access_expression" or outer.start_byte == node.start_byte):
            outer = outer.parent
    return then(chains(outer.child(0)), name) if name else []


def _initializer(_: Chains, node: Node) -> list[str]:
    return [_SUPER if any(child.type == "base" for child in node.children) else f"{THIS} {facts.CONSTRUCTOR}"]


class CSharp(Language):
    title = family = "csharp"
    grammar = staticmethod(tree_sitter_c_sharp.language)
    queries = ("csharp",)
    rules = {
        **dict.fromkeys(("identifier", "implicit_parameter"), rules.name),
        "this": rules.fixed(THIS),
        "base": rules.fixed(_SUPER),
        **dict.fromkeys(("member_access_expression", "member_binding_expression", "qualified_name"), _access),
        "conditional_access_expression": rules.inner(-1),
        "invocation_expression": rules.inner("function", CALL),
        "object_creation_expression": rules.inner("type", CALL),
        "constructor_initializer": _initializer,
        "cast_expression": rules.inner("type", INSTANCE),
        "as_expression": rules.inner("right", INSTANCE),
        "element_access_expression": rules.inner("expression", facts.ITEM),
        "array_type": rules.inner("type", facts.WRAP + facts.SEQUENCE),
        "conditional_expression": rules.either("consequence", "alternative"),
        "generic_name": rules.generic(
            0,
            sequences="List IList IEnumerable ICollection IReadOnlyList IReadOnlyCollection HashSet",
            mappings="Dictionary IDictionary IReadOnlyDictionary",
            holders="Task ValueTask Nullable",
        ),
        **dict.fromkeys(("parenthesized_expression", "await_expression", "postfix_unary_expression"), rules.inner(0)),
        **dict.fromkeys(("nullable_type", "primary_constructor_base_type"), rules.inner(0)),
    }
    shares = "outer"
    implicit_members = open_classes = has_macros = True
    reports_errors = False

    def is_getter(self, function: Node, decorators: Sequence[str]) -> bool:
        return function.type == "property_declaration"

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        for part in parts(node)[-1:]:
            steps = re.findall(r"\w+", text(part).removeprefix("global::").partition("<")[0])
            yield text(node.child_by_field_name("name")) or ANY, " ".join((MODULE, *steps))
