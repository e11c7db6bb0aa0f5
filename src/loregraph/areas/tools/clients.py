"""Speaks to MCP servers."""

import logging
import os
import re
import sys
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import httpx2
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.oauth import ClientCredentialsAuth
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel

from loregraph.areas.tools.configuration import Launch
from loregraph.areas.tools.describing import Fields, Listing
from loregraph.language.decoding import clean, printable
from loregraph.model import limits
from loregraph.model.errors import Unavailable

_LAST_WORDS = 4000  # bytes
_LONGEST_CAUSE = 300
_PATIENT = httpx2.Timeout(None)  # the caller has a deadline for the whole

for _name in ("mcp", "client"):  # or Python would print a traceback for each line of a server's noise
    logging.getLogger(_name).addHandler(logging.NullHandler())


class Line:
    """The way to one server."""

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self._log = tempfile.TemporaryFile("a+", errors="replace")  # noqa: SIM115 (it must outlast the connection)
        self._status = ""

    def close(self) -> None:
        self._log.close()

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[Client]:
        async with AsyncExitStack() as stack:
            transport = self._over_stdio() if self.launch.transport == "stdio" else await self._over_http(stack)
            yield await stack.enter_async_context(Client(transport, validate_tool_results=False))

    @contextmanager
    def explaining(self, seconds: float) -> Iterator[None]:
        """Turns any failure into `Unavailable`, whose message has the server's last words and no secret."""
        try:
            yield
        except Exception as error:  # noqa: BLE001 (the client, its transports and OAuth share no base class)
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            cause = f"no answer within {seconds:g} seconds" if isinstance(error, TimeoutError) else str(error)
            cause = self._status or cause.strip().partition("\n")[0] or type(error).__name__
            said = self.launch.scrubbed(": ".join(filter(None, (cause, self._last_words()))))
            raise Unavailable(printable(clean(said))[:_LONGEST_CAUSE]) from None

    def _last_words(self) -> str:
        with open(self._log.fileno(), "rb", closefd=False) as log:
            log.seek(max(0, os.fstat(log.fileno()).st_size - _LAST_WORDS))
            lines = log.read().decode(errors="replace").strip().splitlines()
        status = [lines.pop()] if lines and lines[-1].startswith("(exit") else []
        telling = [line for line in lines if re.match(r"\w*Error\b", line)] or lines  # Node ends with its version
        return " ".join(" ".join([*telling[-1:], *status]).split())

    def _over_stdio(self) -> Any:
        supervised = [sys.executable, "-I", "-S", str(Path(__file__).with_name("supervisor.py"))] * (os.name == "posix")
        program, *arguments = *supervised, *self.launch.command
        server = StdioServerParameters(command=program, args=arguments, env=self.launch.env, cwd=self.launch.folder)
        return stdio_client(server, self._log)

    async def _over_http(self, stack: AsyncExitStack) -> Any:
        url, headers, oauth, auth = self.launch.url, self.launch.headers, self.launch.oauth, None
        if "clientsecret" in oauth and "tokenurl" in oauth:
            headers = headers | {"Authorization": f"Bearer {await self._token()}"}
        elif "clientsecret" in oauth:
            who = {"issuer": oauth["issuer"], "client_id": oauth["clientid"], "client_secret": oauth["clientsecret"]}
            auth = ClientCredentialsAuth(url, scopes=_scope(oauth).split(), **who)  # type: ignore[arg-type]
        if self.launch.transport == "sse":
            return sse_client(url, headers, auth=auth)
        http = httpx2.AsyncClient(headers=headers, auth=auth, timeout=_PATIENT, event_hooks={"response": [self._note]})
        return streamable_http_client(url, http_client=await stack.enter_async_context(http))

    async def _note(self, response: httpx2.Response) -> None:
        """The client's own error for a refusal does not have the status."""
        if response.request.method == "POST":
            self._status = f"it answered {response.status_code} {response.reason_phrase}" * response.is_error

    async def _token(self) -> str:
        oauth = self.launch.oauth
        asked = {"grant_type": "client_credentials", "scope": _scope(oauth), "audience": oauth.get("audience")}
        async with httpx2.AsyncClient(timeout=_PATIENT, auth=(oauth["clientid"], oauth["clientsecret"])) as http:
            answer = await http.post(oauth["tokenurl"], data={name: value for name, value in asked.items() if value})
        if not answer.is_success or not isinstance(token := answer.json().get("access_token"), str):
            raise Unavailable(f"its tokenUrl answered {answer.status_code} {answer.reason_phrase}, without a token")
        self.launch.secrets.add(token)
        return token


async def listing_of(client: Client, launch: Launch) -> Listing:
    has, others, problems = client.server_capabilities, dict[str, list[Fields]](), []
    tools = await tools_of(client, launch)
    offers = {"prompts": has.prompts, "resources": has.resources, "resource_templates": has.resources}
    for what, offered in offers.items():
        try:
            others[what] = await _all(client, what) if offered else []
        except MCPError as error:
            if error.code == types.CONNECTION_CLOSED:
                raise
            others[what] = []
            if error.code != types.METHOD_NOT_FOUND:
                problems.append(f"its {what} cannot be listed: {launch.scrubbed(str(error))[:200]}")
    lists = launch.without_keys([tools, others["prompts"], others["resources"] + others["resource_templates"]])
    return Listing(lists[0], lists[1], lists[2], problems)


def as_json(model: BaseModel) -> dict[str, Any]:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True)


async def tools_of(client: Client, launch: Launch) -> list[Fields]:
    tools = await _all(client, "tools") if client.server_capabilities.tools else []
    return [tool for tool in tools if launch.offers(tool["name"])]


async def _all(client: Client, what: str) -> list[Fields]:
    # From the protocol of 2026-07-28 on, an empty cursor is one like any other. Some older servers end with it.
    ends = (None,) if client.protocol_version in MODERN_PROTOCOL_VERSIONS else (None, "")
    found, cursors, cursor = list[Fields](), set[str](), None
    while True:
        page = await getattr(client, f"list_{what}")(cursor=cursor, cache_mode="bypass")
        found += map(as_json, getattr(page, what))
        if (cursor := page.next_cursor) in ends:
            return found
        if cursor in cursors or len(found) > limits.RELATED_NODES:
            raise Unavailable(f"its list of {what} does not end")
        cursors.add(cursor)


def _scope(oauth: dict[str, str]) -> str:
    return oauth.get("scopes") or oauth.get("scope", "")
