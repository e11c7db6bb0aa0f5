"""Runs the hook and the server as a host would, to see that they answer. Nothing is stored."""

import asyncio
import json
import os
import subprocess
from pathlib import Path

from mcp import types

from loregraph.areas.tools.clients import Line
from loregraph.areas.tools.configuration import Launch
from loregraph.hosts.settings import Wiring, server_arguments
from loregraph.model.errors import Unavailable
from loregraph.model.results import Check
from loregraph.surfaces.hosts.handlers import PROBE

_SECONDS = 60


def probe_hook(wiring: Wiring, folder: Path) -> Check:
    event = json.dumps({PROBE: True, "hook_event_name": "SessionStart", "cwd": str(folder)}).encode()
    try:
        done = subprocess.run([*wiring.program, "hook"], input=event, capture_output=True, cwd=folder, timeout=_SECONDS)
    except (OSError, subprocess.TimeoutExpired) as error:
        return Check("hook", "failed", f"cannot be run: {error}")
    if b"additionalContext" in done.stdout:
        return Check("hook", "ok", "answers")
    cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "see hook.log, beside the graph"
    return Check("hook", "failed", f"does not answer: {cause}")


def probe_server(wiring: Wiring, folder: Path, question: str) -> Check:
    command = [wiring.program[0], *server_arguments((), wiring)]
    line = Line(Launch("stdio", command, folder, dict(os.environ)))

    async def ask() -> tuple[int, types.CallToolResult]:
        async with asyncio.timeout(_SECONDS), line.connected() as client:
            listed = await client.list_tools()
            return len(listed.tools), await client.call_tool("context", {"query": question})

    try:
        with line.explaining(_SECONDS):
            tools, answer = asyncio.run(ask())
    except Unavailable as error:
        return Check("server", "failed", f"does not answer: {error}")
    finally:
        line.close()
    if answer.is_error:
        return Check("server", "failed", " ".join(getattr(part, "text", "") for part in answer.content))
    return Check("server", "ok", f"answers, with {tools} tools")
