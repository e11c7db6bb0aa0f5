"""Ruby. Constants and top-level methods are shared by a whole root."""

import posixpath
from collections.abc import Iterator
from typing import TYPE_CHECKING

import tree_sitter_ruby
from tree_sitter import Node

from loregraph.areas.code.facts import CALL, MODULE, SUPER, THIS, TYPE, word
from loregraph.areas.code.languages import Language, ancestors
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.rules import Chains, parts, text, then

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Project


def _call(chains: Chains, node: Node) -> list[str]:
    """A method is a getter here, so to name it is to call it."""
    receiver, method = node.child_by_field_name("receiver"), node.child_by_field_name("method")
    if text(method) == "new":
        return then(chains(receiver) if receiver else [f"{THIS} {TYPE}"], CALL)
    if receiver is None:
        return chains(method)
    return then(chains(receiver), TYPE if text(method) == "class" else word(text(method))) if method else []


def _super(_: Chains, node: Node) -> list[str]:
    method = node.parent
    while method and method.type not in ("method", "singleton_method"):
        method = method.parent
    return [f"{THIS} {SUPER} {word(text(method.child_by_field_name('name')))}"] if method else []


class Ruby(Language):
    title = family = "ruby"
    grammar = staticmethod(tree_sitter_ruby.language)
    queries = ("ruby",)
    rules = {
        "constant": rules.name,
        "identifier": lambda _, node: [f"{THIS} {TYPE} {CALL}" if node.text == b"new" else text(node)],
        "self": rules.fixed(THIS),
        "super": _super,
        "instance_variable": lambda _, node: [f"{THIS} {text(node)}"],
        "scope_resolution": lambda chains, node: (rules.member(0, 1) if parts(node)[1:] else rules.inner(0))(
            chains, node
        ),
        "call": _call,
        "parenthesized_statements": rules.inner(-1),
        **dict.fromkeys(("assignment", "operator_assignment"), rules.inner("right")),
    }
    unpacking = ("left_assignment_list",)
    constructor = "initialize"
    shares = "own"
    implicit_members = open_classes = reading_calls = True

    def name_of(self, node: Node) -> str:
        return "".join(text(node).split()).rpartition("::")[2]

    def owner_in(self, name: Node) -> list[str]:
        return list(filter(None, "".join(text(name).split()).split("::")[:-1]))

    def callees(self, chains: Chains, node: Node) -> list[str]:
        return [chain.removesuffix(f" {CALL}") for chain in chains(node) if not chain.endswith(TYPE)]

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        relative = text(node.child_by_field_name("method")) == "require_relative"
        for argument in parts(node.child_by_field_name("arguments"))[:1]:
            if argument.type == "string":
                yield "", MODULE + "./" * relative + word(text(argument)[1:-1])

    def space(self, file: str) -> str:
        return file.partition("/")[0]

    def module(self, project: "Project", file: str, spelled: str) -> str | None:
        folders = (
            [posixpath.dirname(file)]
            if spelled[:1] == "."
            else [f + lib for f in ancestors(file) for lib in ("/lib", "")]
        )
        paths = (project.file_at(f"{folder}/{spelled.removesuffix('.rb')}.rb") for folder in folders)
        return next(filter(None, paths), None)
