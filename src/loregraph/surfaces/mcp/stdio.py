"""The MCP server on standard input and output. It lists its tools before it loads the SDK, and ends with its host."""

import json
import os
import threading
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from typing import Any, NoReturn

from loregraph.surfaces.mcp.agent_tools import Tool
from loregraph.surfaces.mcp.handshake import Handshake, message_in
from loregraph.surfaces.mcp.options import Options

_SECONDS_FOR_HANDSHAKE = 2  # then the watchers start, though the host has not asked for its tools
_REPEATED = "loregraph-repeated-initialize"
"""The id under which the SDK is given an `initialize` that has been answered."""


class _Pipes:
    """Takes over standard input and output, so that no child process or stray `print` can touch a message.

    To the SDK it is both of its files.
    """

    def __init__(self) -> None:
        self._input = os.fdopen(os.dup(0), encoding="utf-8", errors="replace")
        self._output = os.fdopen(os.dup(1), "wb")
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)
        os.dup2(2, 1)
        self._lines = SimpleQueue[str]()
        self._writing = threading.Lock()
        self.is_past_handshake = threading.Event()

    def read(self, handshake: Handshake) -> None:
        """Answers the opening requests, and queues all else for the SDK until the input closes."""
        with suppress(OSError):  # the host has gone
            for line in self._input:
                if not self._take(handshake, line):
                    break
            self.is_past_handshake.set()
            for line in self._input:
                self._lines.put(line)
        self._lines.put("")

    def _take(self, handshake: Handshake, line: str) -> bool:
        """Returns whether the handshake goes on."""
        message = message_in(line)
        result = handshake.result_of(message) if "id" in message else None
        if result is None:
            self._lines.put(line)
            return bool(message) and "id" not in message
        self._send(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": result}, separators=(",", ":")) + "\n")
        if message["method"] == "initialize":
            params = message["params"] | {"protocolVersion": result["protocolVersion"]}
            self._lines.put(json.dumps(message | {"id": _REPEATED, "params": params}))
        elif message["method"] == "tools/list":
            self.is_past_handshake.set()
        return True

    def _send(self, line: str) -> None:
        with self._writing:
            self._output.write(line.encode())
            self._output.flush()

    async def __aiter__(self) -> AsyncIterator[str]:
        from anyio import to_thread

        while line := await to_thread.run_sync(self._lines.get, abandon_on_cancel=True):
            yield line

    async def write(self, line: str) -> None:
        from anyio import to_thread

        if _REPEATED not in line or json.loads(line).get("id") != _REPEATED:
            await to_thread.run_sync(self._send, line)

    async def flush(self) -> None:
        """`write` has done it."""


def serve(tools: Mapping[str, Tool], options: Options) -> NoReturn:
    pipes = _Pipes()
    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    threading.Thread(target=pipes.read, args=(Handshake(tools),), daemon=True).start()
    pipes.is_past_handshake.wait(_SECONDS_FOR_HANDSHAKE)
    _serve_calls(pipes, tools, options)
    os._exit(0)  # a call that is still running has nobody to answer, and the store undoes half a write


def _serve_calls(files: Any, tools: Mapping[str, Tool], options: Options) -> None:
    import anyio
    from mcp.server.stdio import stdio_server

    from loregraph.surfaces.mcp.server import server_for
    from loregraph.surfaces.mcp.session import Session

    async def run() -> None:
        async with stdio_server(files, files) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    with ExitStack() as running:
        session = Session(options, running)
        server = server_for(tools, lambda _: session.caller, session.around, as_text=options.as_text)
        threading.Thread(target=session.open, daemon=True).start()
        anyio.run(run)


def _end_with_parent(parent: int) -> None:
    """A host that dies does not close our input if another of its children holds the pipe."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)
