"""Derives a tool from each operation."""

from collections.abc import Sequence

from mcp import types

from loregraph.model import checks
from loregraph.surfaces.catalogue import OPERATIONS

_ALWAYS, _NOT_ALWAYS = "core", "no-core"


def tools_for(toolsets: Sequence[str], *, read_only: bool) -> dict[str, types.Tool]:
    known = dict.fromkeys([*(offered.operation.toolset for offered in OPERATIONS.values()), "all", _NOT_ALWAYS])
    chosen = {checks.one_of("a toolset", name, known) for name in toolsets}
    chosen |= set() if _NOT_ALWAYS in chosen else {_ALWAYS}
    return {
        name: _tool(name)
        for name, offered in OPERATIONS.items()
        if chosen & {offered.operation.toolset, "all"} and (offered.operation.effect == "reads" or not read_only)
    }


def _tool(name: str) -> types.Tool:
    operation, signature = OPERATIONS[name].operation, OPERATIONS[name].signature
    return types.Tool(
        name=name,
        description=signature.description,
        input_schema=signature.schema,
        annotations=types.ToolAnnotations(
            read_only_hint=operation.effect == "reads",
            destructive_hint=operation.effect == "destroys" or operation.open_world,
            idempotent_hint=operation.idempotent,
            open_world_hint=bool(operation.files) or operation.open_world,
        ),
    )
