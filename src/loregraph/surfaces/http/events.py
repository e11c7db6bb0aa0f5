"""`/events`: the change log, as server-sent events. It names what changed, and never holds content."""

import json
import time
from collections.abc import AsyncIterator, Callable
from typing import Any

import anyio
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from loregraph.engine import change_log
from loregraph.graph import Graph, engine_of
from loregraph.model import limits
from loregraph.model.errors import InvalidInput, LoregraphError, quoted
from loregraph.store.protocol import Transaction
from loregraph.store.values import ELSEWHERE, Change
from loregraph.surfaces.failures import failure_of
from loregraph.surfaces.http.messages import HEADERS, is_whole_number
from loregraph.surfaces.threads import on_thread

_RESET = "event: reset\ndata: {}\n\n"
_SECONDS_BETWEEN_LOOKS = 0.25
_SECONDS_BETWEEN_SIGNS_OF_LIFE = 15


Wording = Callable[[Transaction, Change], dict[str, Any] | None]
"""Gives the data of a change's event, or None to pass it over."""


def _plainly(_: Transaction, change: Change) -> dict[str, Any]:
    return {"at": change.at.isoformat(), "operation": change.operation, "id": change.id}


async def events(
    request: Request, graph: Graph, is_stopping: Callable[[], bool], wording: Wording = _plainly
) -> Response:
    store, given = engine_of(graph).store, request.headers.get("last-event-id") or request.query_params.get("after")
    if given is not None and not is_whole_number(given):
        raise InvalidInput(f"after must be the id of an event, not {quoted(given)}")

    def latest() -> int:
        with store.read() as tx:
            return tx.last_change()

    def following(after: int) -> tuple[str, int]:
        request.scope["identify"]()  # a token that is revoked ends its streams
        with store.read() as tx:
            last = tx.last_change()
            if not change_log.start(tx) <= after <= last:  # the log was trimmed, or replaced by an earlier copy
                return f"id: {last}\n{_RESET}", last
            changes = tx.changes(after, limits.PAGE, own=True)
            own = [change for change in changes if change.operation != ELSEWHERE]
            worded = [(change.sequence, data) for change in own if (data := wording(tx, change))]
        text = "".join(f"id: {id}\ndata: {json.dumps(data)}\n\n" for id, data in worded)
        return text, changes[-1].sequence if changes else last

    async def stream(after: int) -> AsyncIterator[str]:
        yield f"id: {after}\n\n"  # so that a client which reconnects before any change misses none
        if given is not None and int(given) > after:
            yield _RESET
        last_sent = time.monotonic()
        while not is_stopping():
            try:
                text, after = await on_thread("reads", following, after)
            except LoregraphError as error:
                cause = json.dumps({"error": failure_of(error).code, "message": str(error)})
                yield f"event: failure\ndata: {cause}\n\n"
                return
            if text or time.monotonic() - last_sent > _SECONDS_BETWEEN_SIGNS_OF_LIFE:
                yield text or ":\n\n"
                last_sent = time.monotonic()
            else:
                await anyio.sleep(_SECONDS_BETWEEN_LOOKS)

    last = await on_thread("reads", latest)
    start = last if given is None else min(int(given), last)  # a restored backup has a shorter log
    return StreamingResponse(stream(start), 200, HEADERS | {"X-Accel-Buffering": "no"}, "text/event-stream")
