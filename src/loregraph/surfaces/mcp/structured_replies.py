"""A tool's result, as text and as structured content, kept small enough for an agent's window."""

import json
from collections.abc import Mapping
from typing import Any

from mcp import types

from loregraph.areas.tools.results import Called
from loregraph.engine.briefing import briefed
from loregraph.graph import Graph, engine_of
from loregraph.model.errors import LoregraphError
from loregraph.model.plain import plain
from loregraph.model.results import Context
from loregraph.surfaces.failures import failure_of


def for_operation(name: str, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    return arguments


def reply(graph: Graph, name: str, arguments: Mapping[str, Any], result: Any) -> types.CallToolResult:
    if isinstance(result, Context):  # as JSON, the text would overrun its budget
        lines = [result.text or "No passages.", *(f"warning: {text}" for text in result.warnings)]
        return _result(plain(result), "\n".join(lines))
    if isinstance(result, Called):  # the other server's own answer, pictures and all
        parts = [*result.content, *({"type": "text", "text": f"warning: {text}"} for text in result.warnings)]
        answer = {"content": parts, "structuredContent": result.structured, "isError": result.is_error}
        return types.CallToolResult.model_validate(answer)
    return _result(briefed(engine_of(graph), result, arguments.get("ref") or ""))


def with_more(answer: types.CallToolResult, name: str, more: object) -> types.CallToolResult:
    if more is None:
        return answer
    added = _result(fields := {name: plain(more)})
    return types.CallToolResult(
        content=[*answer.content, *added.content], structured_content=answer.structured_content | fields
    )


def refusal(error: LoregraphError) -> types.CallToolResult:
    return _result({"error": failure_of(error).code, "message": str(error)}, f"error: {error}", is_error=True)


def _result(content: dict[str, Any], text: str = "", *, is_error: bool = False) -> types.CallToolResult:
    text = text or json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=content, is_error=is_error)
