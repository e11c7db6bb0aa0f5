"""A tool's result, as text and as structured content, kept small enough for an agent's window."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from mcp import types

from loregraph.areas.findings.results import News
from loregraph.areas.tools.results import Called
from loregraph.engine.refs import path_ref
from loregraph.model.errors import LoregraphError
from loregraph.model.nodes import Node
from loregraph.model.plain import plain
from loregraph.model.results import Context
from loregraph.surfaces.excerpts import from_cited_line
from loregraph.surfaces.failures import failure_of

_MOST_ITEMS = 100
_MOST_CHARACTERS = 20_000
_WHOLE_BODY = 60_000
_CITED_BODY = 8_000
_BRIEF_BODY = 300
_BRIEF_FIELDS = ("id", "kind", "title", "body", "tags", "props", "status", "author", "source", "revision")


def reply(result: Any, ref: str) -> types.CallToolResult:
    if isinstance(result, Context):  # as JSON, the text would overrun its budget
        lines = [result.text or "No passages.", *(f"warning: {text}" for text in result.warnings)]
        return _result(plain(result), "\n".join(lines))
    if isinstance(result, Called):  # the other server's own answer, pictures and all
        parts = [*result.content, *({"type": "text", "text": f"warning: {text}"} for text in result.warnings)]
        answer = {"content": parts, "structuredContent": result.structured, "isError": result.is_error}
        return types.CallToolResult.model_validate(answer)
    if isinstance(result, Node):
        if len(result.body) > _CITED_BODY and (rest := from_cited_line(result, ref)) is not None:
            note = "from the cited line; get path:line with a later line for more"
            return _result(plain(result) | {"body": rest[:_CITED_BODY], "shortened": note})
        return _result(_node(result, _WHOLE_BODY))
    if isinstance(result, Iterator):
        result = list(islice(result, _MOST_ITEMS + 1))
    elif (
        isinstance(result, list)
        and all(isinstance(part, Node) and part.origin != "extracted" for part in result)
        and len({getattr(part, "id", None) for part in result} - {None}) == 1
    ):  # revisions, which `get` cannot give
        result = [_node(node, _WHOLE_BODY // min(len(result), _MOST_ITEMS)) for node in result[-_MOST_ITEMS:]]
    fields = plain(result, lambda part: part)
    fields = fields if isinstance(fields, dict) else {"result": result}
    for most in (_MOST_ITEMS, _MOST_ITEMS // 2, _MOST_ITEMS // 4):
        cut = [name for name, part in fields.items() if isinstance(part, list) and len(part) > most]
        content = _brief(fields | {name: fields[name][:most] for name in cut})
        if len(json.dumps(content)) <= _MOST_CHARACTERS:
            break
    return _result(content | ({"shortened": f"only the first {most} of {', '.join(cut)}"} if cut else {}))


def with_news(answer: types.CallToolResult, news: News | None) -> types.CallToolResult:
    if news is None:
        return answer
    added = _result({"news": plain(news)})
    return types.CallToolResult(
        content=[*answer.content, *added.content], structured_content=answer.structured_content | {"news": plain(news)}
    )


def refusal(error: LoregraphError) -> types.CallToolResult:
    return _result({"error": failure_of(error).code, "message": str(error)}, f"error: {error}", is_error=True)


def _result(content: dict[str, Any], text: str = "", *, is_error: bool = False) -> types.CallToolResult:
    text = text or json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=content, is_error=is_error)


def _brief(value: Any) -> Any:
    """Nodes inside a result come with the start of their body; `get` has the rest."""
    if isinstance(value, Node) and value.origin == "extracted" and "end_line" in value.props:
        known = {name: value.props.get(name) for name in ("line", "signature", "summary")}
        return {"id": value.id, "kind": value.kind, "ref": path_ref(value)} | {k: v for k, v in known.items() if v}
    if isinstance(value, Node):
        whole = _node(value, _BRIEF_BODY)
        brief = {name: whole[name] for name in (*_BRIEF_FIELDS, "shortened") if whole.get(name)}
        return (
            brief
            | {"date": plain(value.date)}
            | ({} if value.lifecycle == "active" else {"lifecycle": value.lifecycle})
        )
    return round(value, 3) if isinstance(value, float) else plain(value, _brief)


def _node(node: Node, most: int) -> dict[str, Any]:
    fields: dict[str, Any] = plain(node)
    if len(node.body) > most:
        fields |= {
            "body": node.body[:most],
            "shortened": f"only the first {most} of the body's {len(node.body)} characters",
        }
    return fields
