"""Derives a tool from each operation."""

from collections.abc import Sequence

from mcp import types

from loregraph.model import checks
from loregraph.surfaces.arguments import signature_of
from loregraph.surfaces.catalogue import OPERATIONS

_ALWAYS = "core"


def tools_for(toolsets: Sequence[str], *, read_only: bool) -> dict[str, types.Tool]:
    known = dict.fromkeys([*(offered.operation.toolset for offered in OPERATIONS.values()), "all"])
    chosen = {_ALWAYS, *(checks.one_of("a toolset", name, known) for name in toolsets)}
    return {
        name: _tool(name)
        for name, offered in OPERATIONS.items()
        if chosen & {offered.operation.toolset, "all"} and (offered.operation.effect == "reads" or not read_only)
    }


def _tool(name: str) -> types.Tool:
    operation, signature = OPERATIONS[name].operation, signature_of(name)
    return types.Tool(
        name=name,
        description=signature.description,
        input_schema=signature.schema(),
        annotations=types.ToolAnnotations(
            read_only_hint=operation.effect == "reads",
            destructive_hint=operation.effect == "destroys",
            idempotent_hint=operation.idempotent,
            open_world_hint=bool(operation.files),
        ),
    )
