"""Puts the routes together."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING, Any

from mcp.server.streamable_http_manager import StreamableHTTPASGIApp, StreamableHTTPSessionManager
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from loregraph.graph import Graph, engine_of
from loregraph.model import limits
from loregraph.model.errors import IdentityRequired, LoregraphError, NotFound, did_you_mean, needs_extra, quoted
from loregraph.model.lazy import load
from loregraph.surfaces.http import describing, explorer, know_do_graph
from loregraph.surfaces.http.api import endpoints
from loregraph.surfaces.http.events import events
from loregraph.surfaces.http.guard import AGENT_CARD, Access, Guard
from loregraph.surfaces.http.know_do_graph import network
from loregraph.surfaces.http.messages import HEADERS, answer, failure
from loregraph.surfaces.http.metrics import Metrics
from loregraph.surfaces.http.sparql import sparql
from loregraph.surfaces.mcp.agent_tools import Tool
from loregraph.surfaces.mcp.server import server_for
from loregraph.surfaces.threads import on_thread

if TYPE_CHECKING:
    from loregraph.surfaces.http import a2a

_PAGE_HEADERS = HEADERS | {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}


def app_for(
    graph: Graph,
    access: Access,
    tools: Mapping[str, Tool],
    on_write: Callable[[], None],
    is_stopping: Callable[[], bool],
) -> ASGIApp:
    offered = endpoints(files=bool(access.folders), personal=bool(access.key))
    document = cache(lambda: describing.openapi(offered))
    # Without sessions, any of several servers can answer any request. The guard checks its host and origin.
    sessions = StreamableHTTPSessionManager(
        server_for(tools, lambda request: request.scope["caller"]),
        json_response=True,
        stateless=True,
        max_request_body_size=limits.REQUEST_BYTES,
    )

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with sessions.run():
            yield

    def sheet(_: Request) -> Response:
        return PlainTextResponse(describing.sheet(offered, needs_token=not access.anonymous), headers=HEADERS)

    metrics = Metrics(graph)
    counts = lru_cache(1)(lambda change: network.stats(engine_of(graph)))

    def health(request: Request) -> Response:
        """With know-do-graph's counts, for a caller who may read."""
        with engine_of(graph).store.read(wait=False) as tx:
            change = tx.last_change()
        try:
            request.scope["identify"]()
        except IdentityRequired:
            return answer({"status": "ok"})
        return answer({"status": "ok"} | counts(change))

    def unrouted(request: Request, error: Any) -> Response:
        path = request.scope["path"]
        if error.status_code == 405:
            message = f"{quoted(path)} takes {error.headers['Allow']}"
            return answer({"error": "invalid_input", "message": message}, 405, error.headers)
        if path in (endpoint.path for endpoint in endpoints(files=True)):
            return failure(NotFound(f"{quoted(path)} takes a path, so it is offered only by serve --files FOLDER"))
        advice = did_you_mean(path, [endpoint.path for endpoint in offered], 0.85) or "; / lists the routes"
        return answer({"error": "not_found", "message": f"no route {quoted(path)}{advice}"}, error.status_code)

    routes = [
        *(Route(endpoint.path, endpoint.handle, methods=list(endpoint.methods)) for endpoint in offered),
        Route("/mcp", StreamableHTTPASGIApp(sessions), methods=["POST"]),
        Route("/events", partial(events, graph=graph, is_stopping=is_stopping)),
        Route("/graph/events", partial(events, graph=graph, is_stopping=is_stopping, wording=network.their_event)),
        Route("/sparql", sparql, methods=["GET", "POST"]),
        Route("/a2a", partial(_a2a, "call"), methods=["POST"]),
        Route(AGENT_CARD, partial(_a2a, "card", needs_token=not access.anonymous)),
        Route("/health", partial(on_thread, "checks", health)),
        Route("/metrics", partial(on_thread, "checks", metrics.page)),
        Route("/openapi.json", lambda _: answer(document())),
        Route("/docs", lambda _: HTMLResponse(describing.page(offered), headers=_PAGE_HEADERS)),
        Route("/", sheet),
        Route("/remote", sheet),
        *explorer.ROUTES,
        *know_do_graph.routes(),
    ]
    handlers: dict[Any, Any] = {
        LoregraphError: lambda _, error: failure(error),
        HTTPException: unrouted,
        ClientDisconnect: lambda *_: Response(status_code=400),
    }
    app = Starlette(routes=routes, exception_handlers=handlers, lifespan=lifespan)
    app.router.redirect_slashes = False
    return metrics.around(Guard(app, graph, access, on_write, is_stopping))


async def _a2a(name: str, request: Request, **arguments: Any) -> Response:
    """Its SDK takes a second to load, so only a peer's first request does that."""
    try:
        module = await on_thread("reads", load, lambda: a2a)
    except ImportError:
        raise needs_extra("A2A", "a2a") from None
    response: Response = await getattr(module, name)(request, **arguments)
    return response
