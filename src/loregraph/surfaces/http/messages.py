"""JSON in and out."""

import json
from collections.abc import Mapping
from typing import Any, NoReturn

from starlette.requests import Request
from starlette.responses import Response

from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, LoregraphError
from loregraph.surfaces.failures import TooLarge, failure_of

HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}
_ADVICE = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "5"}}


async def body_of(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limits.REQUEST_BYTES:
            raise TooLarge(f"the request's body has more than {limits.REQUEST_BYTES:,} bytes")
    return bytes(body)


def object_in(body: bytes) -> dict[str, Any]:
    """An empty body is an empty object. The content type is not looked at, since `curl -d` sends a wrong one."""
    try:
        given = json.loads(body, parse_constant=_refuse) if body.strip() else {}
    except RecursionError:
        raise InvalidInput(f"the body is nested more than {limits.NESTING} levels deep") from None
    except ValueError as error:
        raise InvalidInput(f"the body is not valid JSON: {error}") from None
    if not isinstance(given, dict):
        raise InvalidInput("the body must be a JSON object of the arguments by name")
    checks.nesting("the body", given)
    return given


def is_whole_number(given: str) -> bool:
    """One that the store can hold."""
    return given.isascii() and given.isdigit() and len(given) < 19


def answer(content: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(
        json.dumps(content, separators=(",", ":")), status, {**HEADERS, **(headers or {})}, "application/json"
    )


def failure(error: LoregraphError) -> Response:
    code, _, status = failure_of(error)
    return answer({"error": code, "message": str(error)}, status, _ADVICE.get(status))


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a number")
