"""`/ui`, and `/whoami`, from which the page learns what to offer."""

from html import escape

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from loregraph.model.errors import Unavailable
from loregraph.surfaces import explorer
from loregraph.surfaces.http.messages import HEADERS, answer

_HEADERS = HEADERS | {"Content-Security-Policy": explorer.SERVED_POLICY}
_TYPES = {explorer.SCRIPT: "text/javascript", explorer.STYLES: "text/css"}


def _page(_: Request) -> Response:
    try:
        return HTMLResponse(explorer.served_page(), headers=_HEADERS)
    except Unavailable as error:
        said = f"<!doctype html><title>Loregraph</title><h1>The explorer is missing</h1><p>Sorry: {escape(str(error))}."
        return HTMLResponse(said, 503, _HEADERS)


def _asset(request: Request) -> Response:
    name = request.scope["path"].rpartition("/")[2]
    return Response(explorer.asset(name), headers=HEADERS, media_type=_TYPES[name])


async def _whoami(request: Request) -> Response:
    caller = request.scope["caller"]
    graph = explorer.name_of(caller.graph)
    return answer({"name": caller.name, "role": caller.role, "personal": caller.personal, "graph": graph})


OPEN_ROUTES = [
    Route("/ui", _page),
    Route("/ui/", lambda _: RedirectResponse("../ui")),
    *(Route(f"/ui/{name}", _asset) for name in _TYPES),
]
ROUTES = [*OPEN_ROUTES, Route("/whoami", _whoami)]
