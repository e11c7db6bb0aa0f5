"""What an expression may be, and how the containers of the standard libraries hold it."""

from typing import Literal, NamedTuple

from loregraph.areas.code.facts import CALL, CLASS_OF, EACH, ENTER, FUNCTION, ITEM, MAPPING, PICK, SEQUENCE

# How sure an edge is, by the weakest step on the way to its target.
NAMED = 1.0
TYPED = 0.9
ONE_OF_SEVERAL = 0.7
COMPUTED = 0.5

EXACT, OPEN, SELF = "", "open", "self"
ValueKind = Literal["module", "function", "getter", "lambda", "class", "instance", "super", "constant", "variable"]


class Given(NamedTuple):
    """Type arguments. Each part is a file and the key of a scope in it."""

    owner: tuple[str, str]
    """What has the type parameters."""
    arguments: tuple[str, str]


class Value(NamedTuple):
    kind: ValueKind
    file: str
    """For a module, its language's family."""
    key: str
    """For a module, its id. For a type variable, its place and the key of its owner."""
    reach: str = EXACT
    """Whether a subclass may take the place of the class, or an override that of the function.

    It is `SELF` for the instance or class that the running method belongs to.
    """
    wraps: str = ""
    """What holds it, the outermost last."""
    given: tuple[Given, ...] = ()
    """The type arguments that hold for its members, the innermost first."""


Values = dict[Value, float]
"""With the confidence in each."""

# For the outermost holder and a step, what holds the value afterwards.
_UNWRAPPING: dict[tuple[str, str], str] = {
    **{(SEQUENCE, step): "" for step in (ITEM, EACH, ENTER)},
    **{(SEQUENCE, name): FUNCTION for name in ("pop", "popleft", "shift", "find", "at", "get", "first", "last")},
    **{(SEQUENCE, name): SEQUENCE + FUNCTION for name in ("copy", "filter", "slice", "iter", "iter_mut", "values")},
    **{(SEQUENCE, name): SEQUENCE + FUNCTION for name in ("stream", "iterator", "sort", "reverse", "toSorted")},
    (MAPPING, ITEM): "",
    **{(MAPPING, name): FUNCTION for name in ("get", "pop", "setdefault", "getValue")},
    (MAPPING, "values"): SEQUENCE + FUNCTION,
    (MAPPING, "copy"): MAPPING + FUNCTION,
    **{(MAPPING, name): "1" + SEQUENCE + FUNCTION for name in ("items", "entries")},
    (FUNCTION, CALL): "",
}


def unwrapped(value: Value, step: str) -> Value | None:
    """A step on a container."""
    outer = value.wraps[-1]
    if outer == CLASS_OF:
        return None
    if step[0] == PICK and len(step) == 2:
        after = "" if outer in (step[1], SEQUENCE, MAPPING) else None
    else:
        after = _UNWRAPPING.get((SEQUENCE if outer.isdigit() else outer, step))
    return None if after is None else value._replace(wraps=value.wraps[:-1] + after)


def joined(values: Values, more: Values, most: float = NAMED) -> Values:
    """Both, the latter with at most this confidence. No `Values` is ever changed, so the result may be one of them."""
    if not more:
        return values
    if most != NAMED:
        more = {value: confidence if confidence < most else most for value, confidence in more.items()}
    if not values:
        return more
    return values | {value: confidence for value, confidence in more.items() if confidence > values.get(value, 0.0)}
