"""Answers a host's opening requests without the SDK, whose import takes longer than some hosts wait for their tools.

All else is left to the SDK. A test holds these answers equal to its own.
"""

import json
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from loregraph.surfaces.mcp.agent_tools import Tool
from loregraph.surfaces.mcp.tools import instructions_for

_WITH_INITIALIZE = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_STATELESS = "2026-07-28"
"""The version of the protocol in which each request names it, and there is no `initialize`."""
_META = "io.modelcontextprotocol/"


class Handshake:
    def __init__(self, tools: Mapping[str, Tool]) -> None:
        self._tools = {"tools": list(tools.values())}
        self._about = {"capabilities": {"tools": {"listChanged": False}}, "instructions": instructions_for(tools)}
        self._server = {"name": "loregraph", "version": version("loregraph")}
        self._is_initialized = False

    def result_of(self, request: Mapping[str, Any]) -> dict[str, Any] | None:
        """Returns nothing for a request that the SDK must answer, or refuse."""
        params = request.get("params") or {}
        meta = params.get("_meta", {}) if isinstance(params, dict) else None
        if not isinstance(meta, dict) or "cursor" in params:
            return None
        named = meta.get(f"{_META}protocolVersion")
        if self._is_initialized:
            return self._tools if request["method"] == "tools/list" and named is None else None
        if request["method"] == "initialize":
            return self._initialize(params)
        if named != _STATELESS or f"{_META}clientCapabilities" not in meta:
            return None
        common: dict[str, Any] = {"resultType": "complete", "cacheScope": "private", "ttlMs": 0}
        common["_meta"] = {f"{_META}serverInfo": self._server}
        if request["method"] == "server/discover":
            return self._about | common | {"supportedVersions": [_STATELESS]}
        return self._tools | common if request["method"] == "tools/list" else None

    def _initialize(self, params: Mapping[str, Any]) -> dict[str, Any] | None:
        match params:
            case {"protocolVersion": str(asked), "capabilities": {}, "clientInfo": {"name": str(), "version": str()}}:
                self._is_initialized = True
                agreed = asked if asked in _WITH_INITIALIZE else _WITH_INITIALIZE[-1]
                return self._about | {"protocolVersion": agreed, "serverInfo": self._server}
        return None


def message_in(line: str) -> dict[str, Any]:
    """Returns a request or a notification, and for anything else nothing."""
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    match message:
        case {"jsonrpc": "2.0", "method": str()} if type(message.get("id", 0)) in (int, str):
            return dict(message)
    return {}
