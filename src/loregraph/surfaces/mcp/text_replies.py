"""A tool's result as text alone, for a model. Given structured content as well, a host would show it the JSON."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import count, islice
from typing import Any

from mcp import types

from loregraph.areas.tools.results import Called
from loregraph.engine.briefing import briefed
from loregraph.engine.write.entries import safe_value
from loregraph.graph import Graph, engine_of
from loregraph.model import checks, limits
from loregraph.model.errors import LoregraphError
from loregraph.model.nodes import Edge, Node
from loregraph.model.plain import plain
from loregraph.model.results import Anchor, Context, SearchResult
from loregraph.surfaces.catalogue import OPERATIONS
from loregraph.surfaces.mcp.page import Page, remark
from loregraph.surfaces.text import Output, code, edges, fields, memory, nodes

_MOST_LISTED = 100


def _anchors(page: Output, found: list[Anchor]) -> None:
    edges.anchors(page, found)
    edges.diffs(page, found)


def _confirmed(page: Output, found: list[Anchor]) -> None:
    edges.anchors(page, found)
    edges.dropped(page, found)


def _listing(page: Output, found: Iterator[Node]) -> None:
    nodes.listing(page, islice(found, _MOST_LISTED))
    if next(found, None):
        page.tell(f"shortened: only the first {_MOST_LISTED}")


_PRESENTERS: dict[str, Callable[[Output, Any], None]] = {
    "link": edges.edge,
    "unlink": edges.edge,
    "related": edges.related,
    "anchors": _anchors,
    "confirm": _confirmed,
    "stale": edges.stale,
    "nodes": _listing,
    "code_find": code.symbols,
    "code_outline": code.symbols,
    "code_callers": code.callers,
    "code_callees": code.callees,
    "code_hierarchy": code.hierarchy,
    "code_history": code.history,
    "code_impact": code.impact,
    "code_map": code.overview,
    "memory_conversations": memory.conversations,
    "memory_turns": memory.turns,
    "memory_topics": memory.topics,
    "memory_tasks": memory.tasks,
}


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
    _present(page, graph, name, arguments.get("ref") or "", result)
    is_only_ids = OPERATIONS[name].operation.effect != "reads" and isinstance(result, Node | Edge)
    return _result(page.text(is_quoted=not is_only_ids), *warnings)


def _present(page: Page, graph: Graph, name: str, ref: str, result: Any) -> None:
    engine = engine_of(graph)
    if name in _PRESENTERS:
        _PRESENTERS[name](page, result)
        if getattr(result, "truncated", False) and not getattr(result, "warnings", ()):
            page.tell("shortened: there is more")
    elif isinstance(result, SearchResult):
        page.table((), nodes.hit_rows(result), empty="no hits")
    elif isinstance(result, Node):
        if OPERATIONS[name].operation.effect == "reads":
            nodes.whole(page, replace(result, props=safe_value(dict(result.props))), engine.schema, ref)
            if result.kind == "conversation":
                memory.turns(page, _turns(graph, result))
        elif result.revision > 1:
            nodes.revised(page, result)
        else:
            page.say(result.id)
        nodes.remarks(page, engine, result)
    else:
        fields.show(page, briefed(engine, result, ref))


def _turns(graph: Graph, conversation: Node) -> Iterator[Node]:
    for offset in count(0, limits.PAGE):
        turns = graph.memory.turns(conversation, offset, limits.PAGE)
        yield from turns
        if len(turns) < limits.PAGE:
            return


def with_more(answer: types.CallToolResult, name: str, more: object) -> types.CallToolResult:
    if more is None:
        return answer
    texts = [part.text for part in answer.content if isinstance(part, types.TextContent)]
    return _result(*texts, remark(f"{name}: {fields.inline(plain(more))}"))


def refusal(error: LoregraphError) -> types.CallToolResult:
    return _result(remark(f"error: {error}"), is_error=True)


def _result(*lines: str, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text="\n".join(lines))], is_error=is_error)
