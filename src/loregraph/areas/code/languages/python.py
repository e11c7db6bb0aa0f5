"""Python."""

import re
import sys
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import tree_sitter_python
from tree_sitter import Node

from loregraph.areas.code import facts
from loregraph.areas.code.facts import ANY, CALL, EACH, FILE, MODULE, SEQUENCE, THIS, TYPE, WRAP
from loregraph.areas.code.languages import Language, ancestors, shared_folders
from loregraph.areas.code.languages.python_arguments import Arguments
from loregraph.areas.code.languages.python_types import annotation, is_generic
from loregraph.areas.code.parsing import rules
from loregraph.areas.code.parsing.bindings import Bindings
from loregraph.areas.code.parsing.matching import Matches
from loregraph.areas.code.parsing.rules import Chains, parts, text, then
from loregraph.areas.code.parsing.scopes import Scopes

if TYPE_CHECKING:
    from loregraph.areas.code.resolving.project import Project

# What the standard library's functions give, as steps from their first argument.
_BUILT_INS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(
        ("list", "tuple", "set", "frozenset", "sorted", "reversed", "iter", "deque"), (EACH, WRAP + SEQUENCE)
    ),
    **dict.fromkeys(("copy.copy", "copy.deepcopy", "copy", "deepcopy", "dict", "partial", "functools.partial"), ()),
    **dict.fromkeys(("update_wrapper", "functools.update_wrapper", "dataclasses.replace", "staticmethod"), ()),
    **dict.fromkeys(("next", "min", "max"), (EACH,)),
    "enumerate": (EACH, WRAP + "1", WRAP + SEQUENCE),
    "type": (TYPE,),
    "object.__new__": (facts.INSTANCE,),
    "property": (CALL,),
}
_GETTERS = ("property", "getter", "setter", "deleter")
_OF_THE_CLASS = ("__new__", "__init_subclass__", "__class_getitem__")
_FIRST_PARAMETER = re.compile(r"\((?:\s|#.*\n)*+(\w+)")
_BRACKETS = re.compile(
    rb"""#.*|(?s:\"\"\".*?(?:\"\"\"|\Z)|\'\'\'.*?(?:\'\'\'|\Z))|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?"""
    rb"|(?P<opening>[(\[{])|(?P<closing>[)\]}])|(?P<definition>^[ \t]*+(?:async def|def|class) |\Z)",
    re.MULTILINE,
)
_NAME_START = re.compile(r"""f?["'](\w+)(?:(["'])$|\{|%s|["'] *\+)""")


def _attribute(chains: Chains, node: Node) -> list[str]:
    if (written := text(node)).replace(".", "_").isidentifier() and "__class__" not in written:
        return [written.replace(".", " ")]
    name = text(node.child_by_field_name("attribute"))
    return then(chains.field(node, "object"), TYPE if name == "__class__" else name) if name else []


def _call(chains: Chains, node: Node) -> list[str]:
    function = node.child_by_field_name("function")
    name = text(function)
    if name == "super":
        return [f"{THIS} {facts.SUPER}"]
    last = name.rpartition(".")[2]
    if name not in _BUILT_INS and name not in ("getattr", "zip") and last not in ("cast", "TypeVar"):
        return then(chains(function), CALL)
    listed = node.child_by_field_name("arguments")
    arguments = parts(listed) if listed and listed.type == "argument_list" else [listed] if listed else []
    return [*then(chains(function), CALL), *_built_in(chains, name, last, arguments)] if arguments else []


def _built_in(chains: Chains, name: str, last: str, arguments: list[Node]) -> list[str]:
    if last == "cast":
        return [*then(annotation(text(arguments[0])), facts.INSTANCE), *chains.each(arguments[1:2])]
    if last == "TypeVar":
        bounds = (text(argument).removeprefix("bound").lstrip(" =") for argument in arguments[1:])
        return [chain for bound in bounds for chain in annotation(bound)]
    if name == "zip":
        each = enumerate(arguments[:10])
        return [c for place, a in each for c in then(chains(a), EACH, f"{WRAP}{place}", WRAP + SEQUENCE)]
    if name == "getattr":
        start = _NAME_START.match(text(arguments[1])) if len(arguments) > 1 else None
        named = then(chains(arguments[0]), start[1] + ANY * (not start[2])) if start else []
        return [*named, *chains.each(arguments[2:3])]
    return then(chains(arguments[0]), *_BUILT_INS[name])


def _subscript(chains: Chains, node: Node) -> list[str]:
    value, index = node.child_by_field_name("value"), node.child_by_field_name("subscript")
    if is_generic(text(value).rpartition(".")[2]):
        return list(annotation(text(node)))
    if index and index.type == "slice":
        return chains(value)
    return then(chains(value), facts.PICK + text(index) if re.fullmatch("[0-9]", text(index)) else facts.ITEM)


def _comprehension(chains: Chains, node: Node) -> list[str]:
    body, wrap = node.child_by_field_name("body"), SEQUENCE
    if body and body.type == "pair":
        body, wrap = body.child_by_field_name("value"), facts.MAPPING
    return [chains.within(node, chain) for chain in then(chains(body), WRAP + wrap)]


class Python(Language):
    title = family = "python"
    grammar = staticmethod(tree_sitter_python.language)
    queries = ("python",)
    rules = {
        "identifier": rules.name,
        "dotted_name": lambda _, node: [" ".join(map(text, parts(node)))],
        "attribute": _attribute,
        "call": _call,
        "subscript": _subscript,
        "pair": rules.inner("value"),
        "dictionary": rules.mapping,
        "conditional_expression": lambda chains, node: chains.each(parts(node)[::2]),
        "boolean_operator": rules.either("left", "right"),
        "assignment": rules.inner("right"),
        "named_expression": rules.inner("value"),
        "list_splat": rules.inner(0, EACH),
        **dict.fromkeys(("parenthesized_expression", "await", "type"), rules.inner(0)),
        **dict.fromkeys(("list", "set"), rules.sequence),
        **dict.fromkeys(("tuple", "expression_list"), rules.positional),
        **dict.fromkeys(
            ("list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression"),
            _comprehension,
        ),
    }
    wrappers = ("decorated_definition",)
    unpacking = ("pattern_list", "tuple_pattern", "list_pattern", "tuple")
    constructor = "__init__"
    plain_decorators = frozenset(
        (*_GETTERS, "cached_property", "staticmethod", "classmethod", "abstractmethod", "overload", "override")
    ) | {"final", "dataclass", "contextmanager"}
    reexports = class_bodies_run = True
    private = ("_",)

    def mended(self, source: bytes) -> bytes:
        """An open bracket would swallow every later definition, so one that is open at the next is taken out."""
        mended, opened = bytearray(source), list[int]()
        for token in _BRACKETS.finditer(source):
            if token["opening"]:
                opened.append(token.start())
            elif token["closing"]:
                del opened[-1:]
            elif token["definition"] is not None:
                while opened:
                    mended[opened.pop()] = ord(" ")
        return bytes(mended)

    def callees(self, chains: Chains, node: Node) -> list[str]:
        if node.type != "with_item":
            return chains(node)
        value = parts(node)[0]
        entered = chains(parts(value)[0] if value.type == "as_pattern" else value)
        return [*then(entered, "__enter__"), *then(entered, "__exit__")]

    def decorators(self, whole: Node) -> list[str]:
        if whole.type != "decorated_definition":
            return []
        written = (text(part.named_child(0)) for part in whole.named_children if part.type == "decorator")
        return [name.partition("(")[0].strip()[:100] for name in written]

    def is_getter(self, function: Node, decorators: Sequence[str]) -> bool:
        return any(decorator.endswith(_GETTERS) for decorator in decorators)

    def types(self, chains: Chains, node: Node) -> list[str]:
        return list(annotation(text(node)))

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        origin = "".join(text(node.child_by_field_name("module_name")).split())
        for imported in node.children_by_field_name("name"):
            alias = text(imported.child_by_field_name("alias"))
            name = "".join(text(imported.child_by_field_name("name") if alias else imported).split())
            if origin:
                yield alias or name, f"{MODULE}{origin} {name}"
            else:
                yield alias, MODULE + name
                if not alias:
                    yield (top := name.partition(".")[0]), MODULE + top
        if any(part.type == "wildcard_import" for part in node.named_children):
            yield ANY, MODULE + origin

    def prepare(self, scopes: Scopes) -> None:
        for key, kind, node, _, name, _, written in scopes.definitions:
            decorators = [decorator.rpartition(".")[2] for decorator in written]
            scope = scopes.by_key[key]
            if kind == "class" and "dataclass" in decorators:  # it runs no inherited constructor
                scope.names.setdefault(facts.CONSTRUCTOR, [])
            if kind != "method" or "staticmethod" in decorators:
                continue
            if first := _FIRST_PARAMETER.match(text(node.child_by_field_name("parameters"))):
                of_class = "classmethod" in decorators or text(name) in _OF_THE_CLASS
                scope.names[first[1]] = [f"{THIS} {TYPE}" if of_class else THIS]

    def finish(self, scopes: Scopes, bindings: Bindings, found: Matches) -> None:
        self._choose_later(scopes, bindings.imports)
        arguments = Arguments(scopes, bindings)
        arguments.pass_on(found)
        if found["annotation"]:  # in code without annotations, the overridden method has none either
            arguments.inherit()

    def _choose_later(self, scopes: Scopes, imports: Sequence[tuple[Node, str]]) -> None:
        """Of an import and a definition of one name at the top of a file, the later one holds."""
        names = scopes.by_key[FILE].names
        for key, _, _, whole, name, *_ in scopes.definitions:
            bound = names.get(text(name), ())
            if len(bound) < 2 or scopes.chain(key) not in bound:
                continue
            rivals = [(node, chain) for node, chain in imports if chain in bound and scopes.at(node.start_byte) == FILE]
            last, chain = max([*rivals, (whole, scopes.chain(key))], key=lambda rival: rival[0].start_byte)
            if rivals and last.parent and last.parent.type == "module":
                names[text(name)] = [other for other in bound if other[0] == chain[0]]

    def space(self, file: str) -> str:
        return file.rpartition(".")[0].removesuffix("/__init__")

    def module(self, project: "Project", file: str, spelled: str) -> str | None:
        path = spelled.lstrip(".").replace(".", "/")
        folders = list(ancestors(file))
        if dots := len(spelled) - len(spelled.lstrip(".")):
            start = folders[dots - 1] if dots <= len(folders) else folders[-1] + "/.." * (dots - len(folders))
            return project.across_roots(f"{start}/{path}".rstrip("/"))
        top, modules = path.partition("/")[0], project.modules(self.family)
        # A script sees its own folder, and the tools that run tests add those above it that are no package.
        near = [folder for folder in (*folders, f"{folders[-1]}/src") if not _is_package(project, folder)]
        if top in sys.stdlib_module_names:
            return next((f"{folder}/{path}" for folder in near if modules.get(f"{folder}/{top}")), None)
        packages = sorted(project.once(_top_packages).get(top, ()), key=lambda found: -shared_folders(file, found))
        found = [*(f"{folder}/{path}" for folder in near), *(package + path[len(top) :] for package in packages)]
        # A folder without `__init__.py` counts only when nothing else has the name.
        real = (module for module in found if modules.get(module[: len(module) - len(path) + len(top)]))
        return next((module for module in map(project.across_roots, (*real, *found)) if module in modules), None)

    def submodule(self, project: "Project", module: str, name: str) -> str | None:
        return project.across_roots(f"{module}/{name}")


def _is_package(project: "Project", folder: str) -> bool:
    return f"{folder}/__init__.py" in project.files and "/" in folder and not folder.endswith("/src")


def _top_packages(project: "Project") -> dict[str, list[str]]:
    """The folders of the packages that lie in no other, by name, in every root."""
    found: dict[str, list[str]] = {}
    for file in project.files:
        folder, _, name = file.rpartition("/")
        if name == "__init__.py" and not any(_is_package(project, above) for above in ancestors(folder)):
            found.setdefault(folder.rpartition("/")[2], []).append(folder)
    return found
