"""Results as JSON values, under the names that they have in Python."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any


def plain(value: Any, inner: Callable[[Any], Any] | None = None) -> Any:
    """The value as JSON holds it. `inner` converts its parts, for a caller that shortens them."""
    inner = inner or plain
    if is_dataclass(value):
        return {field.name: inner(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {name: inner(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [inner(part) for part in value]
    return value.isoformat() if isinstance(value, datetime) else value
