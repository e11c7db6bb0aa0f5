"""The MCP server, whatever carries it."""

import threading
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from importlib.metadata import version
from typing import Any, Protocol

from mcp import MCPError, types
from mcp.server import Server

from loregraph.areas.findings.notices import news
from loregraph.areas.findings.results import Inbox
from loregraph.areas.tools.results import Called
from loregraph.engine.core import Engine
from loregraph.engine.other_graphs import untold_notices
from loregraph.engine.worktrees.stand_ins import caution
from loregraph.graph import Graph, engine_of
from loregraph.model.errors import LoregraphError, did_you_mean, quoted
from loregraph.surfaces.background import Lag
from loregraph.surfaces.callers import LocalCaller
from loregraph.surfaces.catalogue import OPERATIONS
from loregraph.surfaces.mcp import structured_replies, text_replies
from loregraph.surfaces.mcp.agent_tools import Tool
from loregraph.surfaces.mcp.tools import instructions_for
from loregraph.surfaces.threads import on_thread


class _Replies(Protocol):
    def for_operation(self, name: str, arguments: Mapping[str, Any]) -> Mapping[str, Any]:
        """Returns the arguments without those that only shape the reply."""

    def reply(self, graph: Graph, name: str, arguments: Mapping[str, Any], result: Any) -> types.CallToolResult: ...

    def with_more(self, answer: types.CallToolResult, name: str, more: object) -> types.CallToolResult:
        """Adds something that is about the server or the graph, and not about the call."""

    def refusal(self, error: LoregraphError) -> types.CallToolResult: ...


def server_for(
    tools: Mapping[str, Tool],
    caller_of: Callable[[Any], LocalCaller],
    around: Callable[[str, Mapping[str, Any]], AbstractContextManager[None]] = lambda name, arguments: nullcontext(),
    *,
    as_text: bool = False,
) -> Server[Any]:
    """`caller_of` gets the HTTP request, if there is one. Each call runs inside `around`."""
    replies: _Replies = text_replies if as_text else structured_replies
    listed = [types.Tool.model_validate(tool) for tool in tools.values()]
    with_findings = "findings_search" in tools
    first_call = threading.Lock()  # which takes it for good

    def may(request: Any, name: str) -> bool:
        """A local agent may call every tool, so listing them does not wait for the graph."""
        return request is None or caller_of(request).may(name)

    async def list_tools(ctx: Any, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[tool for tool in listed if may(ctx.request, tool.name)])

    def call(request: Any, name: str, arguments: Mapping[str, Any]) -> types.CallToolResult:
        try:
            with around(name, arguments):
                caller = caller_of(request)
                result = caller.call(name, replies.for_operation(name, arguments))
            answer = replies.reply(caller.graph, name, arguments, result)
        except LoregraphError as error:
            return replies.refusal(error)
        if isinstance(result, Called):
            return answer
        engine = engine_of(caller.graph)
        if outdated := _outdated(engine, result):
            answer = replies.with_more(answer, "outdated", outdated)
        if not engine.caller.remote and first_call.acquire(blocking=False):
            answer = replies.with_more(answer, "tell_the_user", "; ".join(untold_notices(engine, "mcp")) or None)
        told = hasattr(result, "news") or isinstance(result, Inbox)
        return answer if told or not with_findings else replies.with_more(answer, "news", news(engine))

    async def call_tool(ctx: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        if params.name not in tools:
            raise MCPError(types.INVALID_PARAMS, f"no tool {quoted(params.name)}{did_you_mean(params.name, tools)}")
        reads = OPERATIONS[params.name].operation.effect == "reads"
        return await on_thread(
            "reads" if reads else "writes", call, ctx.request, params.name, params.arguments or {}, abandon=True
        )

    return Server(
        "loregraph",
        version=version("loregraph"),
        instructions=instructions_for(tools),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _outdated(engine: Engine, result: object) -> str:
    """Why the answer may not be about the files as the agent has them, or nothing."""
    for cause in list(engine.kept(Lag).causes.values()):
        return f"the latest edits of the files have not been read: {cause}"
    try:
        elsewhere = caution(engine)
    except LoregraphError:  # the answer is in hand, and the next call will report the failure
        return ""
    return "" if elsewhere in getattr(result, "warnings", ()) else elsewhere
