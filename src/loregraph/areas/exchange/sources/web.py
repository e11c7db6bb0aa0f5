"""A server that answers in JSON."""

import json
import time
from typing import Any
from urllib.parse import unquote

import httpx2

from loregraph.drivers.addresses import CONNECTING_SECONDS, STATEMENT_SECONDS, Remote
from loregraph.model import limits


class Web:
    """A password without a user, in the URL, is sent as a bearer token. No redirect is followed."""

    def __init__(self, remote: Remote) -> None:
        url = remote.url(("http", "https"), "https://:TOKEN@HOST/PATH")
        user, secret = unquote(url.username or ""), unquote(url.password or "")
        self._remote, self._url = remote, url._replace(netloc=url.netloc.rpartition("@")[2])
        self._headers = {"Authorization": f"Bearer {secret}"} if secret and not user else {}
        timeout = httpx2.Timeout(STATEMENT_SECONDS, connect=CONNECTING_SECONDS)
        self._client = httpx2.Client(auth=(user, secret) if user else None, timeout=timeout)

    def post(self, sent: object, below: str = "") -> Any:
        url = self._url._replace(path=self._url.path.rstrip("/") + below) if below else self._url
        body, deadline = bytearray(), time.monotonic() + STATEMENT_SECONDS
        with self._remote.failing(httpx2.HTTPError, httpx2.InvalidURL, ValueError, RecursionError):
            with self._client.stream("POST", url.geturl(), json=sent, headers=self._headers) as answer:
                for chunk in answer.iter_bytes():
                    body += chunk
                    if len(body) > limits.FETCHED_BYTES or time.monotonic() > deadline:
                        raise ValueError(f"its answer is past {limits.FETCHED_BYTES:,} bytes or {STATEMENT_SECONDS} s")
            if not answer.is_success or not body.lstrip().startswith(b"{"):
                raise ValueError(f"it answered {answer.status_code} with {body[:200].decode(errors='replace')!r}")
            if errors := (found := json.loads(body)).get("errors"):
                raise ValueError(f"it answered with the errors {errors}")
            return found

    def close(self) -> None:
        self._client.close()
