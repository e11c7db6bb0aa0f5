"""Python's annotations as chains. Their text is read by `ast`, since one may be a string, or hold strings."""

import ast
from functools import lru_cache

from loregraph.areas.code.facts import CLASS_OF, FUNCTION, MAPPING, SEQUENCE, THIS, TYPE, WRAP
from loregraph.areas.code.parsing.rules import then

_SEQUENCES = """
    list set frozenset deque sequence mutablesequence iterable iterator collection generator abstractset mutableset
    asynciterable asynciterator asyncgenerator contextmanager abstractcontextmanager asynccontextmanager weakset
    reversible valuesview keysview queue
"""
_MAPPINGS = "dict mapping mutablemapping defaultdict ordereddict chainmap weakkeydictionary weakvaluedictionary"
# For each generic, the argument that counts and what holds it.
_GENERICS: dict[str, tuple[int, tuple[str, ...]]] = {
    **dict.fromkeys(_SEQUENCES.split(), (0, (WRAP + SEQUENCE,))),
    **dict.fromkeys(_MAPPINGS.split(), (-1, (WRAP + MAPPING,))),
    **dict.fromkeys(("optional", "classvar", "final", "annotated", "awaitable", "required", "notrequired"), (0, ())),
    "coroutine": (-1, ()),
    "callable": (-1, (WRAP + FUNCTION,)),
    "type": (0, (WRAP + CLASS_OF,)),
}
_BUILT_IN = {"str", "int", "bool", "float", "bytes", "object", "Any", "dict", "list", "tuple", "set"}
_LONGEST = 2000


def is_generic(name: str) -> bool:
    """Whether a subscript of this name, where a value is expected, is sure to be a type."""
    return name in ("Union", "Tuple", "list", "dict", "tuple", "type") or (name.lower() in _GENERICS and name.istitle())


@lru_cache(maxsize=10_000)
def annotation(written: str) -> tuple[str, ...]:
    if len(written) > _LONGEST or "\\" in written:  # an odd escape would print a warning
        return ()
    try:
        return tuple(dict.fromkeys(_chains(ast.parse(f"({written}\n)", mode="eval").body)))
    except (SyntaxError, ValueError, RecursionError):
        return ()


def _chains(node: ast.expr) -> list[str]:
    match node:
        case ast.Name("Self") | ast.Attribute(_, "Self"):
            return [f"{THIS} {TYPE}"]
        case ast.Name(name) if name not in _BUILT_IN:
            return [name]
        case ast.Attribute(owner, name) if name != "Any":
            return then(_chains(owner), name)
        case ast.Constant(str(written)):
            return list(annotation(written))
        case ast.BinOp(left, ast.BitOr(), right):
            return _chains(left) + _chains(right)
        case ast.Tuple(members):
            return [chain for member in members for chain in _chains(member)]
        case ast.Subscript(generic, inside):
            return _generic(generic, inside.elts if isinstance(inside, ast.Tuple) else [inside])
    return []


def _generic(generic: ast.expr, arguments: list[ast.expr]) -> list[str]:
    name = getattr(generic, "id", None) or getattr(generic, "attr", "")
    if not arguments or name == "Literal":
        return []
    if name == "Union":
        return [chain for argument in arguments for chain in _chains(argument)]
    if name.lower() == "tuple":
        if isinstance(arguments[-1], ast.Constant) and arguments[-1].value is ...:
            return then(_chains(arguments[0]), WRAP + SEQUENCE)
        return [f"{chain} {WRAP}{place}" for place, part in enumerate(arguments[:10]) for chain in _chains(part)]
    if known := _GENERICS.get(name.lower()):
        return then(_chains(arguments[known[0]]), *known[1])
    return _chains(generic)
