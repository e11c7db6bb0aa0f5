"""The server in a project for which the person's shared settings were not meant. The model gets nothing from it.

Gemini CLI reports a server that exits or offers nothing, so this one has a prompt, which only the person sees listed.
"""

import json
import sys
from importlib.metadata import version
from typing import Any

from loregraph.surfaces.mcp.handshake import message_in

_TEXT = 'Loregraph is not installed in this project; "loregraph setup" installs it.'
_RESULTS: dict[str, dict[str, Any]] = {
    "ping": {},
    "tools/list": {"tools": []},
    "prompts/list": {"prompts": [{"name": "loregraph", "description": _TEXT}]},
    "prompts/get": {"messages": [{"role": "user", "content": {"type": "text", "text": _TEXT}}]},
}


def serve() -> None:
    about = {"capabilities": {"prompts": {}}, "serverInfo": {"name": "loregraph", "version": version("loregraph")}}
    results = _RESULTS | {"initialize": about | {"protocolVersion": "2025-06-18"}}
    for line in sys.stdin.buffer:
        message = message_in(line.decode(errors="replace"))
        if "id" in message:
            result = results.get(message["method"])
            reply = {"error": {"code": -32601, "message": _TEXT}} if result is None else {"result": result}
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
