"""`/sparql`: the query operation of the SPARQL 1.1 protocol."""

from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import Response

from loregraph.areas.ontology.sparql import ask
from loregraph.graph import engine_of
from loregraph.language.decoding import decode
from loregraph.model import limits
from loregraph.model.errors import Denied, InvalidInput
from loregraph.surfaces.http.messages import HEADERS, answer, body_of
from loregraph.surfaces.threads import on_thread

_SECONDS = 30


async def sparql(request: Request) -> Response:
    """The protocol has no way to say that an answer is cut short, so a long one is an error."""
    body, sent_as = decode(await body_of(request)), request.headers.get("content-type", "")
    given = dict(request.query_params) | ({"query": body} if "sparql-query" in sent_as else dict(parse_qsl(body)))
    if "update" in given or "sparql-update" in sent_as:
        raise Denied("an update is refused: a query may only read this graph")
    wishes = [wish.partition(";") for wish in request.headers.get("accept", "*/*").split(",")]
    accept = [type.strip() for type, _, weight in sorted(wishes, key=lambda wish: "q=0" in wish[2])]
    engine = engine_of(request.scope["caller"].graph)
    try:
        found = await on_thread("reads", ask, engine, given.get("query", ""), limits.QUERY_ROWS, _SECONDS, accept)
        if "text" not in found:
            raise InvalidInput(f"the answer has more than {limits.QUERY_ROWS:,} rows; add a LIMIT")
    except InvalidInput as error:
        return answer({"error": "invalid_input", "message": str(error)}, 400)  # as the protocol has it
    return Response(found["text"], headers=HEADERS, media_type=found["type"])
