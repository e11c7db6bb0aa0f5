"""Compares methods by the types that they take, for Java's overloads and Go's interfaces."""

from collections.abc import Iterable

from loregraph.areas.code.facts import ANY, METHOD, PRIVATE, REST, STATIC


def are_alike(signature: str, other: str) -> bool:
    """Whether two lists of types, with commas between them, can be the same. `*` is any type."""
    ours, theirs = signature.split(","), other.split(",")
    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) and all(a == b or (ANY in (a, b) and a != "" != b) for a, b in pairs)


def accepts(signature: str, count: int) -> bool:
    """Whether a method can be called with so many arguments."""
    declared = signature.count(",") + 1 if signature else 0
    return count >= declared - 1 if signature.endswith(REST) else count == declared


def overloads(names: Iterable[str], method: str) -> list[str]:
    """The names of a method's overloads, such as `add()<int>`, or its plain name where they are not told apart."""
    found = [name for name in names if name.startswith(method)]
    return [name for name in found if name != method] or found


def hides(name: str, other: str) -> bool:
    """Whether two overloads of a method take the same."""
    ours, theirs = (one.partition(METHOD)[2].lstrip(PRIVATE + STATIC) for one in (name, other))
    return not ours or not theirs or are_alike(ours[1:-1], theirs[1:-1])


def overrides(name: str, other: str) -> bool:
    """Whether a call of a base's overload may run this one."""
    return is_virtual(name) and is_virtual(other) and hides(name, other)


def is_virtual(name: str) -> bool:
    return not name.partition(METHOD)[2].startswith((PRIVATE, STATIC))
