"""Presents any result by its fields, a line for each field or entry of a list. Empty fields are left out."""

import json
from collections.abc import Mapping
from typing import Any

from loregraph.surfaces.text import Output

_REMARKS = ("shortened", "news", "cautions")
_AS_JSON = ("props", "schema", "inputSchema", "input_schema")  # a caller may have to give them back as they are


def show(output: Output, fields: Mapping[str, Any]) -> None:
    """The caller tells the warnings."""
    for name, value in _filled(fields).items():
        if name in _REMARKS:
            output.tell(f"{name}: {inline(value)}")
        elif name == "warnings":
            continue
        elif isinstance(value, list) and isinstance(value[0], dict | list):
            if name != "result":
                output.say(f"{name}:")
            for entry in value:
                output.say(f"- {inline(entry)}")
        else:
            output.say(inline(value) if name == "result" else _field(name, value, nested=False))


def inline(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(_field(name, part, nested=True) for name, part in _filled(value).items())
    if isinstance(value, list):
        return ", ".join(map(_enclosed, value))
    return value if isinstance(value, str) else json.dumps(value)


def _field(name: str, value: Any, *, nested: bool) -> str:
    if name in _AS_JSON:
        return f"{name}: {json.dumps(value, ensure_ascii=False, separators=(',', ':'))}"
    return f"{name}: {_enclosed(value) if nested and isinstance(value, dict) else inline(value)}"


def _enclosed(value: Any) -> str:
    return f"({inline(value)})" if isinstance(value, dict | list) else inline(value)


def _filled(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in (None, "", [], {})}
