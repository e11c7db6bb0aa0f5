"""A server that answers in JSON."""

import json
from typing import Any
from urllib.parse import unquote

import httpx2

from loregraph.drivers.addresses import CONNECTING_SECONDS, STATEMENT_SECONDS, Remote
from loregraph.model import limits
from loregraph.system import http


class Web:
    """A password without a user, in the URL, is sent as a bearer token. No redirect is followed."""

    def __init__(self, remote: Remote) -> None:
        url = remote.url(("http", "https"), "https://:TOKEN@HOST/PATH")
        user, secret = unquote(url.username or ""), unquote(url.password or "")
        self._remote, self._url = remote, url._replace(netloc=url.netloc.rpartition("@")[2])
        self._headers = {"Authorization": f"Bearer {secret}"} if secret and not user else {}
        timeout = httpx2.Timeout(STATEMENT_SECONDS, connect=CONNECTING_SECONDS)
        self._client = http.Client(auth=(user, secret) if user else None, timeout=timeout)

    def post(self, sent: object, below: str = "") -> Any:
        url = self._url._replace(path=self._url.path.rstrip("/") + below) if below else self._url
        with self._remote.failing(*http.FAILURES, ValueError, RecursionError):
            try:
                head, body = self._client.request(
                    "POST",
                    url.geturl(),
                    self._headers,
                    seconds=STATEMENT_SECONDS,
                    most_bytes=limits.FETCHED_BYTES,
                    json=sent,
                )
            except TimeoutError:
                raise ValueError(f"its answer took more than {STATEMENT_SECONDS} seconds") from None
            if not head.is_success or not body.lstrip().startswith(b"{"):
                raise ValueError(f"it answered {head.status_code} with {body[:200].decode(errors='replace')!r}")
            if errors := (found := json.loads(body)).get("errors"):
                raise ValueError(f"it answered with the errors {errors}")
            return found

    def close(self) -> None:
        self._client.close()
