"""Derives a tool from each operation: its name, arguments and description are the method's own."""

import inspect
import re
from collections.abc import Mapping, Sequence
from functools import reduce
from operator import or_
from types import NoneType, UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

from mcp import types
from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from loregraph.graph import Graph
from loregraph.model import checks
from loregraph.model.errors import InvalidInput
from loregraph.surfaces.catalogue import OPERATIONS, Offered

_ALWAYS = "core"


class Tool(NamedTuple):
    definition: types.Tool
    offered: Offered
    arguments: type[BaseModel]

    def call(self, graph: Graph, given: Mapping[str, Any]) -> Any:
        try:  # some hosts send null for every argument that the agent left out
            valid = self.arguments.model_validate({name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()[:3])
            raise InvalidInput("; ".join(problems)) from None
        return self.offered.on(graph)(**{name: getattr(valid, name) for name in valid.model_fields_set})


def tools_for(toolsets: Sequence[str], *, read_only: bool) -> dict[str, Tool]:
    known = dict.fromkeys([*(offered.operation.toolset for offered in OPERATIONS.values()), "all"])
    chosen = {_ALWAYS, *(checks.one_of("a toolset", name, known) for name in toolsets)}
    return {
        name: _tool(name, offered)
        for name, offered in OPERATIONS.items()
        if chosen & {offered.operation.toolset, "all"} and (offered.operation.effect == "reads" or not read_only)
    }


def _tool(name: str, offered: Offered) -> Tool:
    _, method, operation = offered
    summary, _, described = inspect.cleandoc(method.__doc__ or "").partition("\n\nArgs:\n")
    descriptions = dict(re.findall(r"^ {4}(\w+): (.+)$", described, re.MULTILINE))
    fields: dict[str, Any] = {
        parameter.name: (
            annotation,
            Field(
                ... if parameter.default is parameter.empty else parameter.default,
                description=descriptions.get(parameter.name),
            ),
        )
        for parameter in inspect.signature(method).parameters.values()
        if (annotation := _in_json(parameter.annotation))
    }
    arguments = create_model(name, __config__=ConfigDict(extra="forbid"), **fields)
    definition = types.Tool(
        name=name,
        description=" ".join(summary.split()),
        input_schema=_lean(arguments.model_json_schema()),
        annotations=types.ToolAnnotations(
            read_only_hint=operation.effect == "reads",
            destructive_hint=operation.effect == "destroys",
            idempotent_hint=operation.idempotent,
            open_world_hint=operation.files,
        ),
    )
    return Tool(definition, offered, arguments)


def _in_json(annotation: Any) -> Any:
    """The part of a type that JSON can carry, or None: `str` of `str | Node`, nothing of a callback."""
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType):
        members = [kept for member in inner if member is not NoneType and (kept := _in_json(member))]
        return reduce(or_, members) if members else None
    if origin is Sequence:
        return list[_in_json(inner[0])]  # type: ignore[misc]
    if origin is Mapping:
        return dict[str, Any]
    return annotation if origin is Literal or annotation in (str, int, float, bool) else None


def _lean(schema: dict[str, Any]) -> dict[str, Any]:
    """The schema without what tells an agent nothing, since it pays for every token of it."""
    del schema["title"]
    for field in schema["properties"].values():
        del field["title"]
        if field.get("default") in (None, [], False):
            field.pop("default", None)
    return schema
