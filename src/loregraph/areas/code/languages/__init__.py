"""The languages. Each is a query file, which says what is what in its syntax, and a small class."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from tree_sitter import Node

from loregraph.areas.code.facts import ANY, CONSTRUCTOR, EACH, HERE, PICK, SPACE, UP
from loregraph.areas.code.parsing.rules import Chains, Rule, parts, text
from loregraph.model.lazy import lazy

if TYPE_CHECKING:
    from loregraph.areas.code.languages import (
        c,
        components,
        csharp,
        go,
        java,
        javascript,
        kotlin,
        php,
        python,
        ruby,
        rust,
        scala,
        shell,
        swift,
    )
    from loregraph.areas.code.parsing.bindings import Bindings
    from loregraph.areas.code.parsing.matching import Matches
    from loregraph.areas.code.parsing.scopes import Scopes
    from loregraph.areas.code.resolving.project import Place, Project

_CLASSES: dict[str, Callable[[], "Language"]] = {
    "Python": lazy(lambda: python.Python),
    "JavaScript": lazy(lambda: javascript.JavaScript),
    "TypeScript": lazy(lambda: javascript.TypeScript),
    "Tsx": lazy(lambda: javascript.Tsx),
    "Go": lazy(lambda: go.Go),
    "Rust": lazy(lambda: rust.Rust),
    "Java": lazy(lambda: java.Java),
    "C": lazy(lambda: c.C),
    "Cpp": lazy(lambda: c.Cpp),
    "CSharp": lazy(lambda: csharp.CSharp),
    "Ruby": lazy(lambda: ruby.Ruby),
    "Shell": lazy(lambda: shell.Shell),
    "Zsh": lazy(lambda: shell.Zsh),
    "Bats": lazy(lambda: shell.Bats),
    "Kotlin": lazy(lambda: kotlin.Kotlin),
    "Php": lazy(lambda: php.Php),
    "Swift": lazy(lambda: swift.Swift),
    "Scala": lazy(lambda: scala.Scala),
    "Vue": lazy(lambda: components.Vue),
    "Svelte": lazy(lambda: components.Svelte),
}


@cache
def language_named(name: str) -> "Language":
    """Facts that were stored in format 1 have a prefix before the name, as in `python:Python`."""
    return _CLASSES[name.rpartition(":")[2]]()


class Language:
    title: ClassVar[str]
    family: ClassVar[str]
    """Languages of one family can import each other."""
    grammar: ClassVar[Callable[..., Any]]
    queries: ClassVar[tuple[str, ...]]
    rules: ClassVar[Mapping[str, Rule]]
    wrappers: ClassVar[tuple[str, ...]] = ()
    """The types of node that belong to a definition inside them."""
    unpacking: ClassVar[tuple[str, ...]] = ()
    """The types of target that take a tuple apart."""
    constructor: ClassVar[str] = ""
    """By default a constructor has the name of its class."""
    plain_decorators: ClassVar[frozenset[str]] = frozenset()
    """Those that are known not to call or register what they decorate."""
    optional: ClassVar[bytes] = b""
    """Marks that are a matter of style."""
    qualifies_namespaces: ClassVar[bool] = False
    """Whether a namespace is part of the qualified names inside it."""
    shares: ClassVar[str] = ""
    """`own` if code sees all of its namespace, in whichever file, and `outer` if it sees those around it too."""
    implicit_members: ClassVar[bool] = False
    """Whether a method sees the members of its class by their bare names."""
    open_classes: ClassVar[bool] = False
    """Whether classes of one name in one namespace are one class, whatever their files."""
    sees_extensions: ClassVar[bool] = True
    """Whether what an extension adds to a class is called as a member of it."""
    extends_libraries: ClassVar[bool] = False
    """Whether code can add members to a type that the project does not define."""
    has_generics: ClassVar[bool] = False
    """Whether type arguments are followed."""
    has_aliases: ClassVar[bool] = False
    """Whether a type may stand for others, and an object copy the members of others."""
    has_overloads: ClassVar[bool] = False
    """Whether the methods of one name are told apart by what they take."""
    structural: ClassVar[bool] = False
    """Whether a type satisfies an interface by its methods alone, overrides nothing else, and converts when called."""
    separates_namesakes: ClassVar[bool] = False
    """Whether definitions with one qualified name in different scopes are different symbols."""
    reexports: ClassVar[bool] = False
    """Whether what a module imports can be imported from it."""
    names_exports: ClassVar[bool] = False
    """Whether a module can offer something under another name than it has inside."""
    private: ClassVar[tuple[str, ...]] = ()
    """How the names start that a wildcard does not import."""
    universal: ClassVar[tuple[str, ...]] = ()
    """The methods that every object has. On a type that does not declare one, it is not taken for a subclass's."""
    library_members: ClassVar[frozenset[str]] = frozenset()
    """Methods that many types of libraries have. A lambda whose `this` is of an unknown type is taken to have them."""
    facade: ClassVar[str] = ""
    """How a name ends that stands for the functions of its package, as `TaxKt` does for those in `Tax.kt`."""
    imports_folders: ClassVar[bool] = False
    """Whether to import a module is to depend on each of its files."""
    class_bodies_run: ClassVar[bool] = False
    """Whether the statements of a class's body see its members by their bare names."""
    has_macros: ClassVar[bool] = False
    """Whether good code often has what the grammar takes for errors, and then is still read well."""
    reports_errors: ClassVar[bool] = True
    """Whether an error to the grammar is most likely one to the compiler too."""
    spans_roots: ClassVar[bool] = False
    """Whether `visible` also chooses among the definitions in a submodule, or in the repository around one."""
    reading_calls: ClassVar[bool] = False
    """Whether to name a method is to call it."""

    @property
    def name(self) -> str:
        return type(self).__name__

    def code(self, source: bytes) -> bytes:
        """The text as the grammar is to see it. No byte may move."""
        return source

    def respelled(self, source: bytes) -> bytes:
        """The text with valid forms that the grammar rejects written as ones that it knows. No byte may move."""
        return source

    def mended(self, source: bytes) -> bytes:
        """A text with errors, changed so that they reach less far. No byte may move."""
        return source

    def name_of(self, node: Node) -> str:
        """A definition's name, as it goes into a qualified name."""
        name = text(node)
        return name if name.isidentifier() else re.sub(r"<.*>|\[.*\]|[\s*&]", "", name).replace("::", ".")

    def owner_in(self, name: Node) -> list[str]:
        """The path of the class that a definition's name says it belongs to, as in `Cart::total`."""
        return []

    def bound_as(self, method: str, prefix: str) -> tuple[str, ...]:
        if not self.constructor and f".{prefix}".endswith(f".{method}."):
            return (CONSTRUCTOR,)
        return (method, CONSTRUCTOR) if method == self.constructor else (method,)

    def called_as(self, function: Node, names: tuple[str, ...]) -> tuple[str, ...]:
        """The names that a function or method is bound under, where a call spells more than its name."""
        return names

    def decorators(self, whole: Node) -> list[str]:
        return []

    def implied(self, constants: Sequence[Node]) -> Mapping[int, str]:
        """What the value of a constant rests on beside its own code, by the id of its node."""
        return {}

    def is_getter(self, function: Node, decorators: Sequence[str]) -> bool:
        return self.reading_calls

    def types(self, chains: Chains, node: Node) -> list[str]:
        return chains(node)

    def callees(self, chains: Chains, node: Node) -> list[str]:
        return chains(node)

    def targets(self, chains: Chains, nodes: Sequence[Node]) -> Iterator[tuple[str, tuple[str, ...]]]:
        """The chain of each thing that is assigned to, and the steps from the assigned value to its share."""
        for node in nodes:
            if node.type not in self.unpacking:
                yield from ((chain, ()) for chain in chains(node))
                continue
            for place, part in enumerate(parts(node)[:50]):
                step = f"{PICK}{place}" if place < 10 else EACH
                yield from ((chain, (step, *steps)) for chain, steps in self.targets(chains, [part]))

    def imports(self, node: Node) -> Iterator[tuple[str, str]]:
        """The name that each import of a statement binds, if it binds one, and its chain."""
        return iter(())

    def prepare(self, scopes: "Scopes") -> None:
        """Adds what the definitions imply, before any other name is bound."""
        for scope in scopes.by_key.values() if self.shares else ():
            if scope.kind in ("file", "namespace"):
                levels = sum(path.count("/") + 1 for path in scope.names.get(SPACE, ())) * (self.shares == "outer")
                scope.names[ANY] = [" ".join((HERE, *[UP] * up)) for up in range(levels + 1)]

    def finish(self, scopes: "Scopes", bindings: "Bindings", found: "Matches") -> None:
        """Adds what the language implies, after every name is bound."""

    def space(self, file: str) -> str:
        """The id of the module that a file is, or adds to. One inside it has a longer id, joined by `/`."""
        return ""

    def library(self, file: str) -> str | None:
        """The id by which a file is imported along with others, where that is not its `space`."""
        return None

    def module(self, project: "Project", file: str, spelled: str) -> str | None:
        """The id of the module that an import in a file names, or the file that it names."""
        return spelled

    def submodule(self, project: "Project", module: str, name: str) -> str | None:
        return module if self.facade and name.endswith(self.facade) else f"{module}/{name}"

    def visible(self, project: "Project", file: str, name: str, places: Sequence["Place"]) -> list["Place"]:
        """Of the places in a shared namespace that define a name, those that a file means by it."""
        return nearest(file, places)


def nearest(file: str, places: Sequence["Place"]) -> list["Place"]:
    """Those whose paths have most in common with the file's."""
    shared = [shared_folders(file, other) for other, _ in places]
    most = max(shared, default=0)
    return [place for place, count in zip(places, shared, strict=True) if count == most]


def shared_folders(path: str, other: str) -> int:
    pairs = zip(path.split("/"), other.split("/"), strict=False)
    return next((count for count, (mine, theirs) in enumerate(pairs) if mine != theirs), path.count("/") + 1)


def ancestors(path: str) -> Iterator[str]:
    """The folders above a path, the nearest first. The last is the root's name."""
    while "/" in path:
        yield (path := path.rpartition("/")[0])
