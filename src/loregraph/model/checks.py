"""Checks of arguments, made once for every surface. Each returns the value or raises `InvalidInput`."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeVar

from loregraph.model import limits
from loregraph.model.errors import InvalidInput, quoted

Word = TypeVar("Word", bound=str)


def text(name: str, value: object, longest: int, *, blank: bool = False) -> str:
    if not isinstance(value, str):
        raise InvalidInput(f"{name} must be text, not {type(value).__name__}")
    if len(value) > longest:
        raise InvalidInput(f"{name} has {len(value):,} characters; the limit is {longest:,}")
    if not blank and not value.strip():
        raise InvalidInput(f"{name} is blank")
    return value


def several(name: str, value: object) -> tuple[Any, ...]:
    """A list as a tuple. A lone value counts as a list of one, so that a word is not read as its letters."""
    if value is None:
        return ()
    items = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else (value,)
    if len(items) > limits.NAMES:
        raise InvalidInput(f"{name} has {len(items):,} entries; the limit is {limits.NAMES}")
    return items


def names(name: str, value: object, longest: int = limits.NAME_CHARACTERS) -> tuple[str, ...]:
    """Distinct short texts, each on one line."""
    if value == ():
        return ()
    checked = (" ".join(text(f"one of the {name}", item, longest).split()) for item in several(name, value))
    return tuple(dict.fromkeys(checked))


def whole(name: str, value: object, lowest: int, highest: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not lowest <= value <= highest:
        raise InvalidInput(f"{name} must be a whole number from {lowest} to {highest:,}, not {quoted(value)}")
    return value


def positive(name: str, value: object) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not value > 0:
        raise InvalidInput(f"{name} must be a number above 0, not {quoted(value)}")
    return value


def one_of(name: str, value: object, choices: Collection[Word]) -> Word:
    for choice in choices:
        if choice == value:
            return choice
    raise InvalidInput(f"{name} must be one of {', '.join(choices)}; not {quoted(value)}")


def nesting(name: str, value: object) -> None:
    level = [value]
    for _ in range(limits.NESTING + 1):
        containers = {id(item): item for item in level if isinstance(item, dict | list | tuple)}.values()
        if not containers:
            return
        level = [inner for item in containers for inner in (item.values() if isinstance(item, dict) else item)]
    raise InvalidInput(f"{name} is nested more than {limits.NESTING} levels deep")


def props(value: object) -> dict[str, Any]:
    """The props as they will read back: plain JSON."""
    if type(value) is not dict and not isinstance(value, Mapping):
        raise InvalidInput(f"props must be a mapping, not {type(value).__name__}")
    if _is_flat(value):
        return dict(value)
    nesting("props", dict(value))
    try:
        written = json.dumps(dict(value), allow_nan=False, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InvalidInput(f"props must be plain JSON: {error}") from None
    plain: dict[str, Any] = json.loads(text("props", written, limits.PROPS_CHARACTERS))
    return plain


def _is_flat(value: Mapping[Any, Any]) -> bool:
    """Whether it is a few short texts and numbers, as most props are."""
    for name, inner in value.items():
        short = len(inner) < 999 if type(inner) is str else type(inner) is int and -(2**53) < inner < 2**53
        if not short or type(name) is not str or len(name) > 99:
            return False
    return len(value) < 20


def confirmed(confirm: object) -> None:
    if confirm is not True:
        raise InvalidInput("a wipe cannot be undone, so it needs confirm=True")
