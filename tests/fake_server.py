"""An MCP server for the tests. Usage: fake_server.py TOOLS.json [PORT_FILE]

It gives two entries a page. With PORT_FILE it speaks HTTP, wants a token, and hands one out for client credentials.
"""

import base64
import gc
import json
import os
import socket
import sys
import time
from pathlib import Path

import anyio
from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

TOKEN = "t0ken-value"
calls = []


def paged(entries, params):
    """The first cursor is empty, as the protocol allows."""
    start = 2 + len(params.cursor) if params and params.cursor is not None else 0
    return entries[start : start + 2], "x" * start if entries[start + 2 :] else None


async def list_tools(ctx, params):
    tools, cursor = paged(json.loads(Path(sys.argv[1]).read_text()), params)
    tools = [types.Tool.model_validate({"inputSchema": {"type": "object"}} | tool) for tool in tools]
    return types.ListToolsResult(tools=tools, next_cursor=cursor)


async def list_prompts(ctx, params):
    prompts, cursor = paged([types.Prompt(name=f"prompt{n}") for n in range(3)], params)
    return types.ListPromptsResult(prompts=prompts, next_cursor=cursor)


async def list_resources(ctx, params):
    resources, cursor = paged([types.Resource(name="log", uri=f"file:///log{n}") for n in range(3)], params)
    return types.ListResourcesResult(resources=resources, next_cursor=cursor)


async def call_tool(ctx, params):
    calls.append(params.name)
    arguments = params.arguments or {}
    if busy := arguments.get("block"):  # the whole server, until the test deletes this file
        Path(busy).touch()
        while os.path.exists(busy):
            time.sleep(0.02)
    await anyio.sleep(arguments.get("sleep", 0))
    if arguments.get("crash"):
        os._exit(3)
    said = {"calls": calls, "arguments": arguments, "key": os.environ.get("API_KEY"), "pid": os.getpid()}
    content = [types.TextContent(text=f"ran {params.name}"), types.ImageContent(data="AA==", mime_type="image/png")]
    return types.CallToolResult(content=content, structured_content=said, is_error=bool(arguments.get("fail")))


server = Server(
    "fake",
    on_list_tools=list_tools,
    on_list_prompts=list_prompts,
    on_list_resources=list_resources,
    on_call_tool=call_tool,
)


async def over_stdio():
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


def over_http():
    import uvicorn
    from starlette.requests import Request
    from starlette.responses import JSONResponse

    listener, inner = socket.create_server(("127.0.0.1", 0)), server.streamable_http_app()
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    pages = {
        "/.well-known/oauth-authorization-server": {
            "issuer": url,
            "token_endpoint": f"{url}/token",
            "authorization_endpoint": f"{url}/authorize",
            "response_types_supported": ["code"],
            "grant_types_supported": ["client_credentials"],
        },
        "/.well-known/oauth-protected-resource/mcp": {"resource": f"{url}/mcp", "authorization_servers": [url]},
        "/.well-known/agent-card.json": {"name": "Translator", "url": url, "skills": []},
    }

    async def app(scope, receive, send):
        given = Request(scope).headers.get("authorization") if scope["type"] == "http" else f"Bearer {TOKEN}"
        if given == f"Bearer {TOKEN}":
            return await inner(scope, receive, send)
        page = pages.get(scope["path"])
        if scope["path"] == "/token" and given == f"Basic {base64.b64encode(b'me:cl1ent-secret').decode()}":
            page = {"access_token": TOKEN, "token_type": "Bearer"}
        return await JSONResponse(page, 200 if page else 401, {"WWW-Authenticate": "Bearer"})(scope, receive, send)

    Path(sys.argv[2]).write_text(url)
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([listener])


if __name__ == "__main__":
    gc.freeze()  # spares the exit a walk over the SDK's objects
    over_http() if sys.argv[2:] else anyio.run(over_stdio)
