"""Results as JSON values, under the names that they have in Python."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any

from loregraph.model.masking import Written


class Sparse:
    """Marks a result whose JSON leaves out the fields that have their default, since a reader pays for each."""

    __slots__ = ()


def plain(value: Any, inner: Callable[[Any], Any] | None = None) -> Any:
    """The value as JSON holds it. `inner` converts its parts, for a caller that shortens them."""
    inner = inner or plain
    if is_dataclass(value):
        parts = ((field, getattr(value, field.name)) for field in fields(value))
        sparse = isinstance(value, Sparse)
        named = {field.name: inner(part) for field, part in parts if not (sparse and part == field.default)}
        if isinstance(value, Written) and not value.warnings:
            del named["warnings"]
        return named
    if isinstance(value, Mapping):
        return {name: inner(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [inner(part) for part in value]
    return value.isoformat() if isinstance(value, datetime) else value
