"""The MCP server on standard input and output, which ends with its host."""

import os
import sys
import threading
import time
from collections.abc import Mapping
from typing import Any, NoReturn

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from loregraph.engine.ingest.refreshing import return_to_worktree
from loregraph.graph import Graph, engine_of
from loregraph.model.errors import LoregraphError
from loregraph.surfaces.background import working
from loregraph.surfaces.callers import LocalCaller
from loregraph.surfaces.mcp.server import server_for


def serve(
    graph: Graph, tools: Mapping[str, types.Tool], *, read_only: bool, watch: str | None, refresh: bool
) -> NoReturn:
    engine = engine_of(graph)

    def prepare() -> None:
        try:
            if refresh:
                return_to_worktree(engine)
        except LoregraphError as error:
            _warn(f"the graph may show the code of another worktree: {error}")

    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    with working(graph, read_only=read_only, watch=watch, refreshing=refresh, warn=_warn, patience=1) as on_write:
        anyio.run(_run, server_for(tools, lambda _: LocalCaller(Graph(engine.for_model()), on_write), prepare))
    graph.close()
    os._exit(0)  # a call that is still running has nobody to answer, and the store undoes half a write


async def _run(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def _warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


def _end_with_parent(parent: int) -> None:
    """A host that dies does not close our input if another of its children holds the pipe."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)
