"""`/api`: a route for each operation."""

import inspect
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Generic, TypeVar, get_args, get_origin

from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import Response

from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, quoted
from loregraph.model.plain import plain
from loregraph.surfaces.callers import RemoteCaller
from loregraph.surfaces.catalogue import OPERATIONS
from loregraph.surfaces.http.messages import answer, body_of, object_in
from loregraph.surfaces.threads import on_thread

_USUAL_PAGE = 100
_PAGING = {
    "cursor": {"type": "string", "description": "The `next` of the page before."},
    "limit": {"type": "integer", "minimum": 1, "maximum": limits.PAGE, "default": _USUAL_PAGE},
}
Item = TypeVar("Item")


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: list[Item]
    next: str | None


@dataclass(frozen=True)
class Endpoint:
    name: str
    """That of its operation."""

    @property
    def path(self) -> str:
        offered = OPERATIONS[self.name]
        return "/".join(filter(None, ("/api", offered.area, offered.method.__name__)))

    @property
    def methods(self) -> tuple[str, ...]:
        return ("GET", "POST") if OPERATIONS[self.name].operation.effect == "reads" else ("POST",)

    @cached_property
    def result(self) -> Any:
        """The type of what it answers with. What an operation streams comes a page at a time."""
        returned = inspect.signature(OPERATIONS[self.name].method).return_annotation
        return Page[get_args(returned)[0]] if self._is_paged else returned  # type: ignore[misc]

    @cached_property
    def arguments(self) -> dict[str, Any]:
        """Their JSON schema."""
        schema = OPERATIONS[self.name].signature.schema
        return schema | {"properties": schema["properties"] | (_PAGING if self._is_paged else {})}

    @cached_property
    def _is_paged(self) -> bool:
        return get_origin(inspect.signature(OPERATIONS[self.name].method).return_annotation) is Iterator

    async def handle(self, request: Request) -> Response:
        body = await body_of(request) if request.method == "POST" else b""
        caller, query = request.scope["caller"], request.query_params
        return await on_thread("reads" if "GET" in self.methods else "writes", self._answer, caller, query, body)

    def _answer(self, caller: RemoteCaller, query: QueryParams, body: bytes) -> Response:
        if query and "GET" not in self.methods:
            raise InvalidInput("this operation takes its arguments in the body, which no proxy logs")
        lists = {name for name, field in self.arguments["properties"].items() if field.get("type") == "array"}
        given = {name: query.getlist(name) if name in lists else query[name] for name in query} | object_in(body)
        if not self._is_paged:
            return answer(plain(caller.call(self.name, given)))
        start = _number(cursor := given.pop("cursor", None), 0)
        if not isinstance(start, int) or not 0 <= start < 2**31:
            raise InvalidInput(f"cursor must be the next of an earlier page, not {quoted(cursor)}")
        limit = checks.whole("limit", _number(given.pop("limit", None), _USUAL_PAGE), 1, limits.PAGE)
        items = list(islice(caller.call(self.name, given), start, start + limit + 1))
        return answer(plain(Page(items[:limit], str(start + limit) if items[limit:] else None)))


def endpoints(*, files: bool, personal: bool = False) -> list[Endpoint]:
    return [
        Endpoint(name)
        for name, offered in OPERATIONS.items()
        if (personal or not offered.operation.personal) and (files or not offered.operation.files)
    ]


def _number(given: object, default: object) -> object:
    if isinstance(given, str) and given.isascii() and given.isdigit() and len(given) < 20:
        return int(given)
    return default if given is None else given
