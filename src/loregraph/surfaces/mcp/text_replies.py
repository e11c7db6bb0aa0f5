"""A tool's result as text alone, for a model. Given structured content as well, a host would show it the JSON."""

import json
from collections.abc import Mapping
from typing import Any

from mcp import types

from loregraph.areas.findings.results import Saved
from loregraph.areas.tools.results import Called
from loregraph.graph import Graph
from loregraph.model import checks
from loregraph.model.errors import LoregraphError
from loregraph.model.nodes import Edge, Node
from loregraph.model.plain import plain
from loregraph.model.results import Context
from loregraph.surfaces.catalogue import OPERATIONS
from loregraph.surfaces.mcp.page import Page, remark
from loregraph.surfaces.mcp.presenters import present
from loregraph.surfaces.text import fields


def for_operation(name: str, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
    return {key: value for key, value in arguments.items() if (name, key) != ("get", "offset")}


def reply(graph: Graph, name: str, arguments: Mapping[str, Any], result: Any) -> types.CallToolResult:
    warnings = [remark(f"warning: {text}") for text in getattr(result, "warnings", ())]
    if isinstance(result, Called):  # the other server's own answer, pictures and all
        parts = result.content or [{"type": "text", "text": json.dumps(result.structured, ensure_ascii=False)}]
        parts = [*parts, *({"type": "text", "text": text} for text in warnings)]
        return types.CallToolResult.model_validate({"content": parts, "isError": result.is_error})
    if isinstance(result, Context):
        return _result(result.text or "nothing relevant", *warnings)
    offset = checks.whole("offset", arguments.get("offset") or 0, 0, 2**31) if name == "get" else None
    page = Page(offset)
    present(page, graph, name, arguments.get("ref") or "", result)
    is_only_ids = OPERATIONS[name].operation.effect != "reads" and isinstance(result, Node | Edge | Saved)
    return _result(page.text(is_quoted=not is_only_ids), *warnings)


def with_more(answer: types.CallToolResult, name: str, more: object) -> types.CallToolResult:
    if more is None:
        return answer
    texts = [part.text for part in answer.content if isinstance(part, types.TextContent)]
    return _result(*texts, remark(f"{name}: {fields.inline(plain(more))}"))


def refusal(error: LoregraphError) -> types.CallToolResult:
    return _result(remark(f"error: {error}"), is_error=True)


def _result(*lines: str, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text="\n".join(lines))], is_error=is_error)
