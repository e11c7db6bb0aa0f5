"""Fetches a URL, within limits. For a remote caller or a model, it reaches only public addresses."""

import ipaddress
import socket
from collections.abc import Mapping
from typing import NamedTuple

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal

from loregraph.engine.core import Engine
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, InvalidInput, Unavailable, quoted

SECONDS = 30.0
_EMBEDDING_IPV4 = tuple(map(ipaddress.ip_network, ("64:ff9b::/96", "::/96", "2002::/16", "::ffff:0:0/96")))


class Fetched(NamedTuple):
    content: bytes | None
    """None if it has not changed since the given `etag`."""
    media_type: str
    charset: str | None
    etag: str | None


def checked_url(url: object) -> str:
    """One that can be stored, and so has no password."""
    try:
        parsed = httpx2.URL(text := checks.text("the URL", url, limits.REF_CHARACTERS).strip())
    except (httpx2.InvalidURL, UnicodeError):
        raise InvalidInput("the URL is malformed") from None
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise InvalidInput("a URL must start with http:// or https://")
    if parsed.userinfo:
        raise InvalidInput("a URL that is stored must not hold a user or password")
    return text.partition("#")[0]


def fetch(engine: Engine, url: str, *, etag: str | None = None, seconds: float = SECONDS) -> Fetched:
    allowed = None if engine.caller.by_person else set(engine.settings.private_hosts.lower().replace(",", " ").split())
    headers = {"User-Agent": "loregraph"} | ({"If-None-Match": etag} if etag else {})
    try:
        with start_blocking_portal() as portal:  # on a thread, as the caller may have an event loop of its own
            return portal.call(_follow, httpx2.URL(checked_url(url)), headers, allowed, seconds)
    except TimeoutError:
        raise Unavailable(f"{quoted(url)} took more than {seconds:g} seconds") from None
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, UnicodeError, OverflowError) as error:
        raise Unavailable(f"cannot fetch {quoted(url)}: {str(error) or type(error).__name__}") from None


async def _follow(url: httpx2.URL, headers: Mapping[str, str], allowed: set[str] | None, seconds: float) -> Fetched:
    first = quoted(url)
    with anyio.fail_after(seconds):
        for _ in range(limits.REDIRECTS + 1):
            # A proxy would look the name up again by itself, so a guarded request goes without one.
            async with httpx2.AsyncClient(timeout=None, trust_env=allowed is None) as http:
                target = url if allowed is None else url.copy_with(host=await _public_address(url, allowed))
                sent = {**headers, "Host": url.netloc.decode()}
                async with http.stream("GET", target, headers=sent, extensions={"sni_hostname": url.host}) as answer:
                    if not answer.has_redirect_location:
                        return await _read(first, answer)
                    url = httpx2.URL(checked_url(str(url.join(answer.headers["location"]))))
    raise Unavailable(f"{first} redirects more than {limits.REDIRECTS} times")


async def _public_address(url: httpx2.URL, allowed: set[str]) -> str:
    """The request goes to the address that was checked, so a name cannot come to mean another in between."""
    found = await anyio.getaddrinfo(url.host, None, type=socket.SOCK_STREAM)
    addresses = sorted({ipaddress.ip_address(entry[4][0]) for entry in found}, key=lambda address: address.version)
    public = all(
        address.is_global and not address.is_multicast and not any(address in network for network in _EMBEDDING_IPV4)
        for address in addresses
    )
    if not public and allowed.isdisjoint((url.host, url.netloc.decode())):
        raise Denied(f"{quoted(url.host)} is a private address; only the setting private_hosts can allow it")
    return str(addresses[0])


async def _read(name: str, answer: httpx2.Response) -> Fetched:
    if answer.status_code == 304:
        return Fetched(None, "", None, None)
    if not answer.is_success:
        raise Unavailable(f"{name} answered {answer.status_code} {answer.reason_phrase}")
    body = bytearray()
    async for chunk in answer.aiter_bytes():
        body += chunk
        if len(body) > limits.FETCHED_BYTES:
            raise InvalidInput(f"{name} has more than {limits.FETCHED_BYTES:,} bytes")
    media_type = answer.headers.get("content-type", "").partition(";")[0].strip().lower()
    return Fetched(bytes(body), media_type, answer.charset_encoding, answer.headers.get("etag"))
