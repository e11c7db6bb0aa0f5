"""Calls a tool of a synced server. A server is started at its first call, and kept until the graph is closed."""

import atexit
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import ExitStack
from typing import Any

import anyio
from anyio.abc import TaskStatus
from anyio.from_thread import BlockingPortal, start_blocking_portal
from mcp import Client, MCPError, types

from loregraph.areas.tools.clients import Line, as_json, tools_of
from loregraph.areas.tools.configuration import Entry, launch_of
from loregraph.areas.tools.describing import Fields, needs_approval
from loregraph.areas.tools.grants import EVERY, Grants, not_synced
from loregraph.areas.tools.results import Called
from loregraph.engine.core import Engine
from loregraph.engine.own_calls import action_of_call, record_calls
from loregraph.model.errors import Denied, InvalidInput, NotFound, Unavailable, quoted
from loregraph.model.frozen import replace
from loregraph.model.work import Exchange


def call(
    engine: Engine, server: str, tool: str, arguments: Mapping[str, Any], timeout: float, request: str | None
) -> Called:
    """Records the call as an episode, unless it was not allowed. A model's run records all of its calls as one."""

    def record(error: str | None) -> list[str]:
        if engine.caller.meter:
            return []
        action = action_of_call(f"{server}/{tool}", arguments, error)
        asked = request if isinstance(request, str) and request.strip() else f"Call {server}/{tool}"
        return record_calls(engine, Exchange(asked, [action], recorder="gateway"))

    try:
        called = _call(engine, server, tool, arguments, timeout)
    except (InvalidInput, Unavailable) as error:
        record(str(error))
        raise
    return replace(called, warnings=record(called.text if called.is_error else None))


def _call(engine: Engine, server: str, tool: str, arguments: Mapping[str, Any], timeout: float) -> Called:
    if not (grant := Grants(engine).all().get(server)):
        raise not_synced(server)
    entry = grant.entry(server)
    try:
        link, tools = engine.kept(Links).ready(entry, timeout)
        if not (offered := next((one for one in tools if one["name"] == tool), None)):
            raise NotFound(f"{quoted(server)} no longer has the tool {quoted(tool)}; sync it again")
        if needs_approval(offered) and not {tool, EVERY} & {*grant.allowed}:  # by the server's word, not the graph's
            command = f"loregraph tools allow {server}/{tool}"
            raise Denied(
                f"{quoted(tool)} is not marked as safe by its server, so the person must first run {quoted(command)}"
            )
        result = link.call(tool, dict(arguments), timeout)
    except Unavailable as error:
        raise Unavailable(f"the server {quoted(server)} failed: {error}") from None
    content = [as_json(part) for part in result.content]
    text = "\n".join(part["text"] for part in content if part["type"] == "text")
    return Called(text, list(content), result.structured_content, bool(result.is_error), [])


class _Link:
    """An open connection."""

    def __init__(self, portal: BlockingPortal, entry: Entry, timeout: float) -> None:
        self.digest = entry.digest
        self.calls: set[object] = set()
        """Those under way."""
        try:
            self._portal, self._line = portal, Line(launch_of(entry))
        except InvalidInput as error:
            raise Unavailable(str(error)) from None
        self._ending = portal.call(anyio.Event)
        try:
            with self._line.explaining(timeout):
                started: tuple[Future[None], Client] = portal.start_task(self._hold, timeout)
        except Unavailable:
            self._line.close()
            raise
        self._held, self._client = started

    def tools(self, timeout: float) -> list[Fields]:
        async def ask() -> list[Fields]:
            with anyio.fail_after(timeout):
                return await tools_of(self._client, self._line.launch)

        with self._line.explaining(timeout):
            return self._portal.call(ask)

    def call(self, tool: str, arguments: dict[str, Any], timeout: float) -> types.CallToolResult:
        async def ask() -> types.CallToolResult | MCPError:
            try:
                with anyio.fail_after(timeout):
                    return await self._client.call_tool(tool, arguments)
            except MCPError as error:
                if error.code != types.INVALID_PARAMS:
                    raise
                return error

        self.calls.add(ask)
        try:
            with self._line.explaining(timeout):
                result = self._portal.call(ask)
        finally:
            self.calls.discard(ask)
        if isinstance(result, MCPError):
            raise InvalidInput(
                f"{quoted(tool)} refuses these arguments: {quoted(self._line.launch.scrubbed(str(result)))}"
            )
        if result.is_error:
            return types.CallToolResult.model_validate(self._line.launch.without_keys(as_json(result)))
        return result

    def close(self) -> None:
        self._portal.call(self._ending.set)
        self._held.exception()  # waits; how a server takes its leave is of no concern
        self._line.close()

    async def _hold(self, timeout: float, *, task_status: TaskStatus[Client]) -> None:
        with anyio.fail_after(timeout) as starting:
            async with self._line.connected() as client:
                starting.deadline = float("inf")
                task_status.started(client)
                await self._ending.wait()


class Links:
    def __init__(self) -> None:
        self._stack = ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._links: dict[str, _Link] = {}
        self._turns: dict[str, threading.Lock] = {}
        atexit.register(self.close)  # later, the portal's thread could not be ended

    def ready(self, entry: Entry, timeout: float) -> tuple[_Link, list[Fields]]:
        """Listing its tools shows that a server is still there. One that is not is started anew, before any call."""
        with self._turns.setdefault(entry.name, threading.Lock()):
            if link := self._links.get(entry.name):
                try:
                    if link.digest == entry.digest:
                        return link, link.tools(timeout)
                except Unavailable:
                    if link.calls:  # it may only be busy with those
                        raise
                self._links.pop(entry.name).close()
            link = self._links[entry.name] = _Link(self._portal, entry, timeout)
            return link, link.tools(timeout)

    def close(self) -> None:
        atexit.unregister(self.close)
        with self._stack:
            while self._links:
                self._links.popitem()[1].close()
