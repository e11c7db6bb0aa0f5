"""PHP. A namespace is what its files declare, as an autoloader finds them."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import tree_sitter_php
from tree_sitter import Node

from loregraph.areas.code import facts
from loregraph.areas.code.facts import ANY, BASES, CALL, FILE, INSTANCE, MODULE, OUTER, THIS, WRAP, word
from loregraph.areas.code.languages import Language, ancestors, nearest
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import Chains, parts, text, then
from loregraph.areas.code.parsing.scopes import Scopes

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Place, Project

_CLASSES = ("class_declaration", "interface_declaration", "trait_declaration", "enum_declaration", "anonymous_class")
_RUNNING_CLASS = f"{THIS} {facts.TYPE}"
_TAG = re.compile(r"@(var|param|return)[ \t]+((?:[\w\\|?$\[\]]|<[^<>\n]*>)+)(?:[ \t]+(\$\w+))?")
_ELEMENTS = re.compile(r"([\w\\]+)\[\]|(?:array|list|iterable)<(?:[\w|-]+, ?)?([\w\\]+)>")


def _named(written: str, node: Node) -> list[str]:
    """The chain of a class or function as it is written at the node."""
    if written in ("static", "$this"):
        return [_RUNNING_CLASS]
    if written == "parent":
        return [f"{THIS} {facts.SUPER}"]
    if written == "self":
        holder = node.parent
        while holder and holder.type not in _CLASSES:
            holder = holder.parent
        return [text(holder and holder.child_by_field_name("name")) or _RUNNING_CLASS]
    steps = re.findall(r"\w+", written)
    if written.startswith("namespace\\"):
        return [" ".join((facts.HERE, *steps[1:]))]
    return [" ".join((MODULE, *steps) if written.startswith("\\") else steps)] if steps else []


def _member(chains: Chains, node: Node) -> list[str]:
    """A property has `$` before its name, as it is declared, since a method may have the same one."""
    owner, name = next(iter(parts(node)), None), node.child_by_field_name("name") or parts(node)[-1]
    if node.type == "scoped_property_access_expression":
        owners = chains(owner)
        return then([THIS] if text(owner) in ("self", "static") else owners, text(name))
    if name.type != "name" or not text(name):
        return []
    if text(name) == "class" and node.type == "class_constant_access_expression":
        return chains(owner)
    return then(chains(owner), f"${text(name)}" if "member_access" in node.type else text(name))


def _array(chains: Chains, node: Node) -> list[str]:
    """`[$this, 'save']` and `[Cart::class, 'save']` name a method."""
    items = [part for item in parts(node) for part in parts(item)]
    if len(items) == len(parts(node)) == 2 and items[1].type == "string" and text(items[1])[1:-1].isidentifier():
        return then(chains(items[0]), text(items[1])[1:-1])
    return rules.sequence(chains, node)


def _documented(written: str, comment: Node) -> list[str]:
    """The instances of a type as a doc comment spells it."""
    found = []
    for one in re.findall(r"(?:[^|<]|<[^>]*>)+", written.lstrip("?")):
        if elements := _ELEMENTS.fullmatch(one):
            found += then(_named(elements[1] or elements[2], comment), INSTANCE, WRAP + facts.SEQUENCE)
        elif re.match(r"\\|[A-Z]|(?:static|self|\$this)$", one):
            found += then(_named(one.partition("<")[0], comment), INSTANCE)
    return found


class Php(Language):
    title = family = "php"
    grammar = staticmethod(tree_sitter_php.language_php)
    queries = ("php",)
    rules = {
        **dict.fromkeys(
            ("name", "qualified_name", "relative_name", "relative_scope"), lambda _, node: _named(text(node), node)
        ),
        "variable_name": lambda _, node: [THIS if node.text == b"$this" else text(node)],
        **dict.fromkeys(("member_access_expression", "nullsafe_member_access_expression"), _member),
        **dict.fromkeys(("class_constant_access_expression", "scoped_property_access_expression"), _member),
        **dict.fromkeys(
            ("member_call_expression", "nullsafe_member_call_expression", "scoped_call_expression"),
            lambda chains, node: then(_member(chains, node), CALL),
        ),
        "function_call_expression": rules.inner("function", CALL),
        "object_creation_expression": lambda chains, node: [
            chain if chain.startswith(f"{facts.DEFINED}o") else f"{chain} {CALL}"
            for chain in chains.each(parts(node)[:1])
        ],
        "subscript_expression": rules.inner(0, facts.ITEM),
        "array_creation_expression": _array,
        "array_element_initializer": rules.inner(-1),
        "conditional_expression": lambda chains, node: chains.each(parts(node)[-2:]),
        "binary_expression": lambda chains, node: (
            chains.each(parts(node)) if text(node.child_by_field_name("operator")) == "??" else []
        ),
        "assignment_expression": rules.inner("right"),
        **dict.fromkeys(("union_type", "intersection_type", "type_list"), rules.either()),
        **dict.fromkeys(
            ("named_type", "optional_type", "parenthesized_expression", "clone_expression"), rules.inner(0)
        ),
    }
    wrappers = ("expression_statement",)
    unpacking = ("list_literal",)
    constructor = "__construct"
    shares = "own"

    def name_of(self, node: Node) -> str:
        return ".".join(re.findall(r"\w+", text(node)))

    def called_as(self, function: Node, names: tuple[str, ...]) -> tuple[str, ...]:
        return (*names, "__call__") if names[0] == "__invoke" else names

    def callees(self, chains: Chains, node: Node) -> list[str]:
        is_method_call = node.type.endswith(("member_call_expression", "scoped_call_expression"))
        return _member(chains, node) if is_method_call else chains(node)

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        if node.type != "namespace_use_declaration":
            yield from (("", MODULE + word(path)) for path in _required(text(next(iter(parts(node)), None))))
            return
        group = node.child_by_field_name("body")
        start = re.findall(r"\w+", text(parts(node)[0])) if group else []
        for clause in parts(group or node):
            if steps := re.findall(r"\w+", text(next(iter(parts(clause)), None))):
                yield text(clause.child_by_field_name("alias")) or steps[-1], " ".join((MODULE, *start, *steps))

    def prepare(self, scopes: Scopes) -> None:
        super().prepare(scopes)
        scopes.by_key[FILE].names[ANY].append(MODULE)  # a function or constant may be a global one

    def finish(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        for node in nodes(found, "promoted"):
            key = scopes.at(node.start_byte)
            bindings.bind(scopes.by_key[key].parent, OUTER + text(node), [text(node)], key)
        for node in nodes(found, "comment"):
            _bind_documented_types(scopes, bindings, node)
        for scope in scopes.by_key.values():  # a trait, which is named inside the class, comes before the parent
            scope.names.get(BASES, []).sort(key=lambda chain: chain[0] == facts.FROM)

    def module(self, project: "Project", file: str, spelled: str) -> str | None:
        """A path that is not the file's own neighbour may start at any folder above it."""
        if not spelled:
            return spelled
        paths = (project.file_at(f"{folder}/{spelled.replace('%20', ' ')}") for folder in ancestors(file))
        return next(filter(None, paths), None)

    def visible(self, project: "Project", file: str, name: str, places: Sequence["Place"]) -> list["Place"]:
        return [] if name.startswith("$") else nearest(file, places)


def _required(expression: str) -> list[str]:
    """The path in `__DIR__ . '/a.php'`, if its end is written out."""
    found = re.search(r"""(['"])([^'"${}]+)\1[\s)]*$""", expression)
    if not found or (found[2].startswith("/") and "." not in expression[: found.start()]):
        return []
    levels = expression.count("dirname(") - expression.count("__FILE__")
    return ["../" * levels + found[2].lstrip("/")]


def _bind_documented_types(scopes: Scopes, bindings: Bindings, comment: Node) -> None:
    here, after = scopes.at(comment.start_byte), comment.next_named_sibling
    function = scopes.opened.get(after.id) if after else None
    for tag, written, variable in _TAG.findall(text(comment)):
        chains = _documented(written, comment)
        if tag == "var":
            declared = [text(part.child(0)) for part in parts(after) if part.type == "property_element"]
            for name in filter(None, declared or [variable]):
                bindings.bind(here, name, chains)
        elif function and (variable or tag == "return"):
            bindings.bind(function, facts.RETURNS if tag == "return" else variable, chains)
