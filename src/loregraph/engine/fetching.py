"""Fetches a URL, within limits. For a remote caller or a model, it reaches only public addresses."""

import time
from collections.abc import Mapping
from contextlib import closing
from typing import NamedTuple

import httpx2

from loregraph.engine.core import Engine
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, Unavailable, quoted
from loregraph.system import http

SECONDS = 30.0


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


def fetch(
    engine: Engine, url: str, *, etag: str | None = None, seconds: float = SECONDS, configured: bool = False
) -> Fetched:
    """`configured` is for a URL from the person's own settings, which may be private whoever calls."""
    private_hosts = set(engine.settings.private_hosts.lower().replace(",", " ").split())
    allowed = None if configured or engine.caller.by_person else private_hosts
    headers = {"User-Agent": "loregraph"} | ({"If-None-Match": etag} if etag else {})
    try:
        answer = _follow(checked_url(url), headers, allowed, time.monotonic() + seconds)
    except http.TooLarge:
        raise InvalidInput(f"{quoted(url)} has more than {limits.FETCHED_BYTES:,} bytes") from None
    except TimeoutError:
        raise Unavailable(f"{quoted(url)} took more than {seconds:g} seconds") from None
    except http.FAILURES as error:
        raise Unavailable(f"cannot fetch {quoted(url)}: {str(error) or type(error).__name__}") from None
    head = answer.head
    if head.status_code == 304:
        return Fetched(None, "", None, None)
    if head.has_redirect_location:
        raise Unavailable(f"{quoted(url)} redirects more than {limits.REDIRECTS} times")
    if not head.is_success:
        raise Unavailable(f"{quoted(url)} answered {head.status_code} {head.reason_phrase}")
    media_type = head.headers.get("content-type", "").partition(";")[0].strip().lower()
    return Fetched(answer.body, media_type, head.charset_encoding, head.headers.get("etag"))


def _follow(url: str, headers: Mapping[str, str], allowed: set[str] | None, deadline: float) -> http.Answer:
    """The last answer. Each step has a client of its own, so that no cookie or connection serves another host."""
    for _ in range(limits.REDIRECTS + 1):
        with closing(http.Client(private_hosts=allowed)) as client:
            left = deadline - time.monotonic()
            answer = client.request("GET", url, headers, seconds=left, most_bytes=limits.FETCHED_BYTES)
        if not answer.head.has_redirect_location:
            break
        url = checked_url(str(httpx2.URL(url).join(answer.head.headers["location"])))
    return answer
