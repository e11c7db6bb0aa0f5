"""Schema packs: which kinds and relations a graph concentrates on, and how links count in its ranking."""

import re
from collections.abc import Mapping
from typing import Any, Literal, get_args

from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, did_you_mean, quoted
from loregraph.model.frozen import field, frozen

Backlinks = Literal["global", "context_only", "off"]


@frozen
class Pack:
    name: str
    mode: Literal["additive", "exclusive"] = "additive"
    kinds: tuple[str, ...] = ()
    relations: tuple[str, ...] = ()
    """A name here or in `kinds` that the schema lacks is added to it."""
    boosts: Mapping[str, float] = field(default_factory=dict)
    """By relation: how much more of a match it passes on."""
    backlinks: Backlinks = "global"
    backlink_factor: float = 0.1


NO_PACK = Pack("none", backlinks="off")


def pack_from(fields: object) -> Pack:
    if not isinstance(fields, Mapping):
        raise InvalidInput("a pack must be a table of fields")
    known = Pack.__annotations__
    if unknown := next((str(name) for name in fields if name not in known), None):
        raise InvalidInput(f"a pack has no field {quoted(unknown)}{did_you_mean(unknown, known)}")
    if not str(fields.get("name") or "\n").isprintable():
        raise InvalidInput("a pack needs a name, on one line")
    boosts, factor = fields.get("boosts", {}), fields.get("backlink_factor", 0.1)
    if not isinstance(boosts, Mapping):
        raise InvalidInput("boosts must be a table of numbers by relation")
    return Pack(
        checks.text("a pack's name", fields.get("name"), limits.NAME_CHARACTERS),
        checks.one_of("mode", fields.get("mode", "additive"), ("additive", "exclusive")),
        kinds=_words("kinds", fields.get("kinds")),
        relations=_words("relations", fields.get("relations")),
        boosts={str(name): _factor(f"the boost of {quoted(name)}", boost) for name, boost in boosts.items()},
        backlinks=checks.one_of("backlinks", fields.get("backlinks", "global"), get_args(Backlinks)),
        backlink_factor=_factor("backlink_factor", factor),
    )


def _words(name: str, value: Any) -> tuple[str, ...]:
    words = checks.names(name, value)
    if wrong := next((word for word in words if not re.fullmatch("[a-z][a-z0-9_]*", word)), None):
        raise InvalidInput(f"{quoted(wrong)} in {name} must be lower case with underscores")
    return words


def _factor(name: str, value: object) -> float:
    if checks.positive(name, value) > 10:
        raise InvalidInput(f"{name} must be at most 10")
    return float(checks.positive(name, value))
