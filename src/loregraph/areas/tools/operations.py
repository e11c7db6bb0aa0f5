"""`graph.tools`. The docstrings are also the tools' descriptions."""

import builtins
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

from loregraph.areas.tools import SERVER, Listed, catalogue
from loregraph.areas.tools.grants import EVERY, Grants, not_synced
from loregraph.areas.tools.results import Called, Entry, Offer, Route, Server, Synced
from loregraph.engine.core import Area
from loregraph.language.decoding import clean
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, LoregraphError, quoted
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node, Ref
from loregraph.model.operations import Operation

Routed = Literal["tool", "agent", "skill", "prompt"]


class Tools(Area):
    """The catalogue, the router and the gateway. What starts a server or allows a tool is no operation, so that no
    agent and no remote caller can do it."""

    @Operation("tools", "reads")
    def route(self, request: str, limit: int = 5, *, kinds: Sequence[Routed] | None = None) -> Route:
        """Says whether a request needs a tool, and ranks those that could serve it.

        Args:
            kinds: By default tool, agent and skill.
        """
        from loregraph.areas.tools.routing import route

        chosen = [checks.one_of("a kind", kind, get_args(Routed)) for kind in checks.several("kinds", kinds)]
        text = clean(checks.text("the request", request, limits.QUERY_CHARACTERS)).strip()
        return route(
            self._engine, text, checks.whole("limit", limit, 1, limits.HITS), chosen or ("tool", "agent", "skill")
        )

    @Operation("gateway", "reads")
    def find(self, request: str, limit: int = 5) -> Offer:
        """Finds the tools of other servers that could serve a request, with their arguments. Use one with tools_call.

        Args:
            request: What is to be done, in plain words.
        """
        route = self.route(request, limit, kinds=["tool"])
        tools = route.tools if route.needs_tools or route.tier != "structural" else []  # small talk costs nothing
        return Offer(route.needs_tools, [catalogue.entry_of(node, whole=True) for node in tools], route.warnings)

    @Operation("gateway", "writes", idempotent=False, open_world=True)
    def call(
        self, ref: Ref, arguments: Mapping[str, Any] | None = None, *, request: str | None = None, timeout: float = 120
    ) -> Called:
        """Calls a tool that tools_find gave.

        Args:
            ref: As server/tool.
            request: What it is called for. If it succeeds, such requests find it more surely.
            timeout: In seconds.
        """
        from loregraph.areas.tools.gateway import call

        given, seconds = checks.props({} if arguments is None else arguments), _seconds(timeout)
        with self._engine.store.read() as tx:
            tool = catalogue.callable_at(tx, ref, ("tool",))
        called = call(self._engine, tool.props["server"], tool.title, given, seconds, request)
        try:
            if request and not called.is_error:
                self.record(request, tool)
        except LoregraphError as error:  # the call has been made, and its answer must not be lost
            return replace(called, warnings=[f"the use was not recorded: {error}"])
        return called

    @Operation("tools", "writes")
    def record(self, request: str, ref: Ref) -> Node:
        """Records that a tool, an agent or a skill has served a request, which improves later routes."""
        return catalogue.record(self._engine, request, ref)

    @Operation("tools", "reads")
    def servers(self) -> builtins.list[Server]:
        """Lists the servers, as they were when they were last synced."""
        return catalogue.servers(self._engine)

    @Operation("tools", "writes", idempotent=False)
    def add_agent(self, name: str, description: str, *, prompt: str = "", tools: Sequence[Ref] = ()) -> Node:
        """Enters an agent that has been spawned, so that requests can be routed to it.

        Args:
            tools: Those that it uses.
        """
        return catalogue.add_agent(self._engine, name, description, prompt, tools)

    def sync(
        self, path: str | os.PathLike[str], *, timeout: float = 30, embed: bool = True, restore: bool = False
    ) -> Synced:
        """Starts or calls each MCP server in a host's configuration, and stores what it offers.

        Args:
            timeout: The seconds that each server has.
            restore: Bring back what was forgotten.
        """
        from loregraph.areas.tools.syncing import sync

        return sync(self._engine, path, _seconds(timeout), embed=embed, restore=restore)

    def remove(self, server: str) -> None:
        """Takes a synced server out of the catalogue, until its file is synced again."""
        from loregraph.areas.tools.syncing import remove

        remove(self._engine, clean(checks.text("server", server, limits.NAME_CHARACTERS)))

    def fetch_card(self, url: str, *, timeout: float = 30) -> Node:
        """Enters an A2A agent from the card at its URL."""
        from loregraph.areas.tools.syncing import fetch_card

        return fetch_card(self._engine, url, _seconds(timeout))

    def allow(self, ref: Ref, allowed: bool = True) -> builtins.list[str]:
        """Lets the gateway call a tool that needs approval, or all of a server's. Returns that server's that it may."""
        if not isinstance(allowed, bool):
            raise InvalidInput(f"allowed must be True or False, not {quoted(allowed)}")
        with self._engine.store.read() as tx:
            node = catalogue.callable_at(tx, ref, ("tool", SERVER))
        server, tool = (node.title, EVERY) if node.kind == SERVER else (node.props["server"], node.title)
        if (tools := Grants(self._engine).allow(server, tool, allowed)) is None:
            raise not_synced(server)
        if not allowed and EVERY in tools:
            raise InvalidInput(f"all tools of {quoted(server)} are allowed; take that back, by the server's name")
        return tools

    @Operation("tools", "reads")
    def list(self, kinds: Sequence[Listed] | None = None, *, server: str | None = None) -> Iterator[Entry]:
        """Lists the catalogue, without probing any server."""
        chosen = tuple(checks.one_of("a kind", kind, get_args(Listed)) for kind in checks.several("kinds", kinds))
        return catalogue.entries(self._engine, chosen or get_args(Listed), server)


def _seconds(timeout: object) -> float:
    return min(checks.positive("timeout", timeout), 86_400)
