"""Rust. A module's id is its file's path, and Cargo.toml gives a crate's name."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import tree_sitter_rust
from tree_sitter import Node

from loregraph.areas.code import facts
from loregraph.areas.code.facts import ANY, CALL, HERE, INSTANCE, MODULE, THIS, UP
from loregraph.areas.code.languages import Language, ancestors
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.rules import Chains, parts, text, then
from loregraph.areas.code.parsing.scopes import Scopes

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Project

_HEADS = {"crate": MODULE + "crate", "super": f"{HERE} {UP}", "self": HERE, "Self": f"{THIS} {facts.TYPE}"}
_HOLDERS = "Box Rc Arc RefCell Mutex RwLock Cow Pin Ref RefMut"
# Methods that give what they are called on, or what that holds.
_THROUGH = frozenset(["ok", "ok_or", "clone", "as_ref", "as_mut", "borrow", "borrow_mut", "lock", "map_err"])


def _written(path: str) -> list[str]:
    head, *steps = re.sub(r"(?:::)?<.*>|\s", "", path).removeprefix("::").split("::")
    names = [_HEADS.get(head, head), *(UP if step == "super" else step for step in steps)]
    return [" ".join(names)] if all(name.isidentifier() for name in (head, *steps)) else []


def _path(_: Chains, node: Node) -> list[str]:
    return _written(text(node))


def _call(chains: Chains, node: Node) -> list[str]:
    found = []
    for chain in chains.field(node, "function"):
        owner, _, name = chain.rpartition(" ")
        if chain in ("Some", "Ok") or (name == "new" and owner in _HOLDERS.split()):
            held = chains.each(parts(node.child_by_field_name("arguments"))[:1])
            return held if owner else then(held, facts.WRAP + facts.OPTION)
        if owner and name in ("unwrap", "expect", "unwrap_or_default"):
            found.append(f"{owner} {facts.UNWRAP}")
        else:
            found.append(owner if owner and name in _THROUGH else f"{chain} {CALL}")
    return found


class Rust(Language):
    title = family = "rust"
    grammar = staticmethod(tree_sitter_rust.language)
    queries = ("rust",)
    rules = {
        **dict.fromkeys(("identifier", "type_identifier", "scoped_identifier", "scoped_type_identifier"), _path),
        "field_identifier": rules.name,
        "self": rules.fixed(THIS),
        "field_expression": rules.member("value", "field"),
        "call_expression": _call,
        "generic_function": rules.inner("function"),
        "struct_expression": rules.inner("name", INSTANCE),
        "index_expression": rules.inner(0, facts.ITEM),
        "array_type": rules.inner("element", facts.WRAP + facts.SEQUENCE),
        "generic_type": rules.generic(
            "type",
            sequences="Vec VecDeque HashSet",
            mappings="HashMap BTreeMap",
            options="Option Result",
            holders=_HOLDERS,
        ),
        **dict.fromkeys(("tuple_type", "tuple_expression"), rules.positional),
        **dict.fromkeys(("reference_type", "reference_expression", "dynamic_type", "abstract_type"), rules.inner(-1)),
        **dict.fromkeys(("mut_pattern", "reference_pattern", "ref_pattern", "unary_expression"), rules.inner(-1)),
        "try_expression": rules.inner(0, facts.UNWRAP),
        **dict.fromkeys(("await_expression", "parenthesized_expression"), rules.inner(0)),
    }
    unpacking = ("tuple_pattern",)
    constructor = "-"  # there are none
    shares = "own"
    qualifies_namespaces = reexports = True

    def callees(self, chains: Chains, node: Node) -> list[str]:
        """A macro's arguments are bare tokens, from which a path or a chain of fields can still be read."""
        if node.type != "identifier" or not node.parent or node.parent.type != "token_tree":
            return chains(node)
        tokens = [node]
        while (joint := tokens[0].prev_sibling) and joint.type in ("::", ".") and joint.prev_sibling:
            tokens[:0] = joint.prev_sibling, joint
        start, *fields = "".join(map(text, tokens)).split(".")
        return (
            then([THIS] if start == "self" else _written(start), *fields) if all(map(str.isidentifier, fields)) else []
        )

    def targets(self, chains: Chains, nodes: Sequence[Node]) -> Iterator[tuple[str, tuple[str, ...]]]:
        for node in nodes:
            if node.type != "tuple_struct_pattern":
                yield from super().targets(chains, [node])
                continue
            steps = (
                (facts.UNWRAP,) if text(node.child_by_field_name("type")) in ("Some", "Ok") else (UP,)
            )  # else nothing is known
            yield from ((chain, (*steps, *more)) for chain, more in self.targets(chains, parts(node)[1:]))

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        if node.type == "mod_item":
            yield from (("", chain) for chain in then([HERE], text(node.child_by_field_name("name"))))
        waiting = [("", tree) for tree in node.children_by_field_name("argument")]
        for before, tree in waiting:  # the list grows as it is read
            if tree.type in ("scoped_use_list", "use_list"):
                start = before + text(tree.child_by_field_name("path")) + "::" * bool(tree.child_by_field_name("path"))
                waiting += [(start, part) for part in parts(tree.child_by_field_name("list") or tree)]
                continue
            written = (
                before + text(tree.child_by_field_name("path") if tree.type == "use_as_clause" else tree)
            ).strip()
            path = written.removesuffix("::self").removesuffix("::*")
            name = text(tree.child_by_field_name("alias")) or (ANY if written[-1:] == ANY else path.rpartition("::")[2])
            yield from (
                (name, f"{HERE} {chain}" if chain.startswith(f"{name} ") else chain) for chain in _written(path)
            )

    def prepare(self, scopes: Scopes) -> None:
        super().prepare(scopes)
        scopes.by_key[facts.FILE].names[ANY].append(MODULE)  # the crates

    def space(self, file: str) -> str:
        return re.sub(r"(?:/(?:mod|lib|main))?\.\w+$", "", file)

    def module(self, project: "Project", file: str, spelled: str) -> str | None:
        tops = (f for f in ancestors(file) if f"{f}/lib.rs" in project.files or f"{f}/main.rs" in project.files)
        return next(tops, self.space(file)) if spelled else ""

    def submodule(self, project: "Project", module: str, name: str) -> str | None:
        crates = project.folders_by_name("Cargo.toml").get(name, ())
        return f"{module}/{name}" if module else next((f"{folder}/src" for folder in crates), None)
