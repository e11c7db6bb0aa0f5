"""Stands before every route: checks where a request comes from, and finds out who sends it."""

import hmac
import ipaddress
import socket
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send

from loregraph.engine.caller import ANONYMOUS
from loregraph.graph import Graph, engine_of, for_remote
from loregraph.model.errors import Denied, IdentityRequired, LoregraphError, Unavailable, quoted
from loregraph.model.operations import Role
from loregraph.surfaces.callers import RemoteCaller
from loregraph.surfaces.http.explorer import OPEN_ROUTES
from loregraph.surfaces.http.messages import failure
from loregraph.surfaces.threads import on_thread

_FORWARDING = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
AGENT_CARD = "/.well-known/agent-card.json"
PUBLIC = ("/", AGENT_CARD, "/remote", "/health", "/docs", "/openapi.json", *(route.path for route in OPEN_ROUTES))
"""These tell an unknown caller nothing of what the graph holds."""


@dataclass(frozen=True)
class Access:
    anonymous: Role | None
    """The role of a caller without a token."""
    local: bool
    """Whether only this machine can reach the server, so that such a caller is the person who started it."""
    hosts: frozenset[str]
    folders: tuple[Path, ...]
    key: str = ""
    """A secret that only the person who started the server has. It opens their profile."""


def is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


class Guard:
    def __init__(
        self, app: ASGIApp, graph: Graph, access: Access, on_write: Callable[[], None], is_stopping: Callable[[], bool]
    ) -> None:
        self._is_stopping = is_stopping
        self._app = app
        self._graph = graph
        self._access = access
        self._on_write = on_write
        self._hosts = {_host_name(f"//{host}") for host in access.hosts}
        self._hosts |= {"localhost"} if access.local else {"localhost", socket.gethostname().lower()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            headers = Headers(scope=scope)
            try:
                self._check_source(headers)
                scope["identify"] = lambda: self._caller(headers)
                if scope["path"] not in PUBLIC:
                    known = "authorization" not in headers  # and so without a look into the graph
                    scope["caller"] = (
                        self._caller(headers) if known else await on_thread("reads", self._caller, headers)
                    )
            except LoregraphError as error:
                return await failure(error)(scope, receive, send)
        return await self._app(scope, receive, send)

    def _check_source(self, headers: Headers) -> None:
        """A web page can make a browser call a server, from its own origin or under a name that it points here."""
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        name = _host_name(f"//{host}")
        if self._access.anonymous and name not in self._hosts and not _address(name):
            raise Denied(f"this server does not answer to the name {quoted(name)}; start it with --allow-host")
        own = {host, *self._access.hosts}  # a proxy may have put another host in
        if origin is not None and origin.lower().partition("://")[2] not in own:
            raise Denied(f"pages from {quoted(origin)} may not call this server")
        if headers.get("sec-fetch-site") == "cross-site" and headers.get("sec-fetch-dest") != "document":
            raise Denied("pages from other sites may not call this server")

    def _caller(self, headers: Headers) -> RemoteCaller:
        scheme, _, secret = headers.get("authorization", "").partition(" ")
        personal = bool(self._access.key) and hmac.compare_digest(secret.encode(), self._access.key.encode())
        role: Role
        if personal:
            name = author = engine_of(self._graph).settings.author
            role = "admin"
        elif scheme:
            token = self._graph.tokens.check(secret.strip()) if scheme.lower() == "bearer" else None
            if token is None:
                raise IdentityRequired("the token is unknown or has been revoked")
            name, role, author = token.name, token.role, token.name
        elif self._access.local and any(name in headers for name in _FORWARDING):
            raise IdentityRequired("this request came through a proxy, so it needs a token; see --allow-host")
        elif self._access.anonymous:
            name, role, author = ANONYMOUS, self._access.anonymous, "" if self._access.local else ANONYMOUS
        else:
            raise IdentityRequired(
                'send a token as "Authorization: Bearer TOKEN"; "loregraph token create NAME" makes one'
            )
        return RemoteCaller(
            for_remote(self._graph, author), self._on_write, name, role, self._access.folders, self._go_on, personal
        )

    def _go_on(self, progress: object) -> None:
        if self._is_stopping():
            raise Unavailable("the server is stopping; what was stored is kept, so ask again later")


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
