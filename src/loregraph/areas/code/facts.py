"""What parsing keeps of a file for resolution: its scopes, what their names stand for, and what it uses.

An expression is kept as a *chain*: a head and the steps that follow it, joined by spaces. `shop.cart().total`
is `shop cart () total`. An expression with alternatives is several chains. A change to any of this raises the
reader's version, since facts are stored.
"""

from typing import Any, Literal, NamedTuple

# A head is a name, or starts with one of these marks, or is one of the two words.
DEFINED = "="
"""Before the first letter of the kind of a scope in the same file, and its key. See `definition`."""
RUNNING = "=s"
"""Before the key of a class in the same file, for the instance that its method runs on."""
MODULE = "@"
"""Before a module as an import spells it."""
CONSTANT = "=k"
"""Before the qualified name of a constant in the same file, for that symbol and not its value."""
VARIABLE = "=v"
"""Before the place of a type parameter, as a digit, and the key of the scope that declares it."""
FROM = "^"
"""Before the key of the scope that the rest of the chain is read in."""
THIS = "<this>"
HERE = "<here>"
"""The module or namespace that the code stands in."""

# A step is the name of a member, or one of these.
CALL = "()"
ITEM = "[]"
EACH = "<each>"
ENTER = "<enter>"
INSTANCE = "<instance>"
TYPE = "<type>"
SUPER = "<super>"
UP = "<up>"
UNWRAP = "<unwrap>"
"""Takes the value out of an option or a smart pointer, if it is in one."""
WRAP = "+"
"""Before what holds the value: one of the letters below, or a digit for its place in a tuple."""
PICK = "-"
"""Before a place in a tuple."""
PARAMETER = ":"
"""Before the name of one of a function's parameters."""
GIVEN = "<given>"
"""Before the key of the scope that binds a list of type arguments by their places."""
PASSED = "<passed>"
"""Before the key of an object that is a call's first argument, which may then be its first type argument."""
COUNT = "<count>"
"""Before the number of a call's arguments. It leaves the overloads that take so many."""
ANY = "*"
"""After the start of a computed name. Alone, it is the name under which wildcard imports are bound."""
SEQUENCE, MAPPING, OPTION, FUNCTION, CLASS_OF = "s", "m", "o", "f", "t"

# Names that a scope binds beside those in the code.
RETURNS = "<returns>"
BASES = "<bases>"
CONSTRUCTOR = "<constructor>"
EXTENDS = "<extends>"
HANDED = "<handed>"
"""What a function passes first to the lambda that it takes last."""
ALIAS = "<alias>"
"""What else a value of a type is: the type that an alias names, or a signature by which it can be called."""
SPREAD = "<spread>"
"""The objects whose members an object copies."""
INTERFACE = "<interface>"
"""Marks a type that any other satisfies by having its methods."""
TAKES = "<takes>"
"""A method's types, as in `<int,String>`. One that stands for any number ends with `REST`."""
REST = "..."
METHOD = "()"
"""After the name of one of Java's methods, since a field may have the same. An overload's name adds its `TAKES`."""
PRIVATE, STATIC = "-", "+"
"""Before the types in an overload's name. Neither takes part in overriding, and a private one is not inherited."""
SPACE = "<space>"
"""A namespace's own path, with `/`."""
OUTER = "."
"""Before a name that is seen only from outside: an instance's attribute, or an export."""
DECLARED = "?"
"""Before the name of a function that is declared here and defined elsewhere."""

MOST_PLACES = 10
"""Of the parameters and type arguments that are bound by their places."""

FILE = ""
"""The key and the symbol of a file's own scope."""

ScopeKind = Literal["file", "namespace", "class", "extension", "object", "function", "getter", "lambda", "block"]
"""An extension adds members to a class from outside its definition. A getter runs when it is read."""
HAS_MEMBERS: tuple[ScopeKind, ...] = ("class", "extension", "object")
CALLABLE: tuple[ScopeKind, ...] = ("function", "getter", "lambda")
LOCAL = (*CALLABLE, "block")

Role = Literal["call", "read", "import", "deferred", "made"]
"""A deferred import is for types alone, or runs only when a function does. A constant is made by what it calls."""


class Scope(NamedTuple):
    kind: ScopeKind
    parent: str
    symbol: str
    """The qualified name of the symbol that it is, or lies in."""
    names: dict[str, list[str]]
    """The chains that each name may stand for. A name with none is bound to something unknown."""


class Facts(NamedTuple):
    language: str
    scopes: dict[str, Scope]
    uses: str
    """A line for each use, with tabs between its symbol, its line numbers, its role, a scope and a chain.

    It is one text because most runs read the uses of few files.
    """
    digest: str
    """Of the text that they were made from."""


def as_stored(facts: Facts) -> list[Any]:
    return [facts.language, {name: tuple(scope) for name, scope in facts.scopes.items()}, *facts[2:]]


def facts_from(stored: list[Any]) -> Facts:
    language, scopes, uses, digest = stored
    return Facts(language, dict(zip(scopes, map(Scope._make, scopes.values()), strict=True)), uses, digest)


def word(text: str) -> str:
    """A name or a module as one step of a chain."""
    return text if text.isidentifier() else "%20".join(text.split())


def at_place(place: int) -> str:
    """The name under which a function binds the type of a parameter, and a list of type arguments one of them."""
    return f"<{place}>"


def type_parameter(name: str) -> str:
    """The name under which a class binds a type parameter, apart from its members."""
    return f"<:{name}>"


def definition(kind: ScopeKind, key: str) -> str:
    """The chain of what opens a scope. It says all that most readers need, so that they need not see the scope."""
    return f"{DEFINED}{kind[0]}{key}"


def defined_key(chain: str) -> str | None:
    """The key, if the chain is a definition and no more."""
    return (
        chain[2:]
        if chain[0] == DEFINED and " " not in chain and not chain.startswith((RUNNING, CONSTANT, VARIABLE))
        else None
    )


def symbol_at(key: str) -> str:
    """The qualified name of the symbol whose scope this is, or nothing if it is no symbol's."""
    stem = key.rpartition("~~")[0] or key
    return "" if stem.endswith("~") else stem
