"""HTTP requests that are bounded in time and size, and can be held to public addresses."""

import ipaddress
import math
import socket
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal

from loregraph.model.errors import Denied, quoted

FAILURES = (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError, OverflowError)
"""What a request raises when it gets no whole answer. `TimeoutError` is among them."""
_BYTES_OF_AN_ERROR = 1000
_EMBEDDING_IPV4 = tuple(map(ipaddress.ip_network, ("64:ff9b::/96", "::/96", "2002::/16", "::ffff:0:0/96")))


class TooLarge(ValueError):
    """The answer has more bytes than the caller allows."""


class Answer(NamedTuple):
    head: httpx2.Response
    """The status and the headers."""
    body: bytes
    """Of an error only the start, and of a redirect nothing."""

    @property
    def text(self) -> str:
        return self.body.decode(self.head.encoding or "utf-8", "replace")


class Client:
    """Follows no redirect. It works on a thread of its own, as the caller may have an event loop. Close it.

    With `private_hosts`, it reaches only public addresses and those hosts. `timeout` is for each step of a request.
    """

    def __init__(
        self,
        *,
        auth: tuple[str, str] | None = None,
        timeout: httpx2.Timeout | float | None = None,
        private_hosts: Collection[str] | None = None,
    ) -> None:
        self._private_hosts = private_hosts
        # A proxy would look the name up again by itself, so a guarded request goes without one.
        self._http = httpx2.AsyncClient(auth=auth, timeout=timeout, trust_env=private_hosts is None)
        self._open = ExitStack()
        self._portal = self._open.enter_context(start_blocking_portal())
        self._open.callback(self._portal.call, self._http.aclose)

    def request(
        self,
        method: str,
        url: httpx2.URL | str,
        headers: Mapping[str, str],
        *,
        seconds: float = math.inf,
        most_bytes: float = math.inf,
        **content: Any,
    ) -> Answer:
        """`seconds` is for the whole, from looking up the name to the last byte. `content` is as httpx takes it."""
        send = partial(self._send, method, httpx2.URL(url), headers, seconds, most_bytes, content)
        answer = self._portal.start_task_soon(send)
        try:
            return answer.result()
        finally:
            answer.cancel()  # after an interrupt, `close` would wait for it

    def close(self) -> None:
        self._open.close()

    async def _send(
        self,
        method: str,
        url: httpx2.URL,
        headers: Mapping[str, str],
        seconds: float,
        most_bytes: float,
        options: Mapping[str, Any],
    ) -> Answer:
        with anyio.fail_after(seconds):
            if self._private_hosts is not None:
                headers = {**headers, "Host": url.netloc.decode()}
                options = {**options, "extensions": {"sni_hostname": url.host}}
                url = url.copy_with(host=await _public_address(url, self._private_hosts))
            async with self._http.stream(method, url, headers=headers, **options) as head:
                return Answer(head, await _body(head, most_bytes) if head.is_success or head.is_error else b"")


async def _body(head: httpx2.Response, most_bytes: float) -> bytes:
    body = bytearray()
    async for chunk in head.aiter_bytes():
        body += chunk
        if head.is_error and len(body) >= _BYTES_OF_AN_ERROR:
            break
        if len(body) > most_bytes:
            raise TooLarge(f"its answer has more than {most_bytes:,} bytes")
    return bytes(body)


async def _public_address(url: httpx2.URL, allowed: Collection[str]) -> str:
    """The request goes to the address that was checked, so a name cannot come to mean another in between."""
    found = await anyio.getaddrinfo(url.host, None, type=socket.SOCK_STREAM)
    addresses = sorted({ipaddress.ip_address(entry[4][0]) for entry in found}, key=lambda address: address.version)
    public = all(
        address.is_global and not address.is_multicast and not any(address in network for network in _EMBEDDING_IPV4)
        for address in addresses
    )
    if not public and url.host not in allowed and url.netloc.decode() not in allowed:
        raise Denied(f"{quoted(url.host)} is a private address; only the setting private_hosts can allow it")
    return str(addresses[0])
