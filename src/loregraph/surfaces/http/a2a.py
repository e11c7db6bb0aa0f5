"""The A2A protocol: a peer sends a question, and gets a context or a bundle at once. No task is kept."""

import logging
from importlib.metadata import version
from typing import Any, cast

from a2a import types
from a2a.helpers import get_data_parts, get_text_parts, new_message, new_raw_part, new_text_part
from a2a.server.context import ServerCallContext
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import DefaultServerCallContextBuilder, create_agent_card_routes, create_jsonrpc_routes
from a2a.server.tasks import InMemoryTaskStore
from a2a.utils.errors import InternalError, InvalidParamsError
from starlette.requests import Request
from starlette.responses import Response

from loregraph.model import checks
from loregraph.model.errors import InvalidInput, LoregraphError, Unavailable
from loregraph.model.ids import random_id
from loregraph.surfaces.callers import RemoteCaller
from loregraph.surfaces.http.messages import body_of
from loregraph.surfaces.threads import on_thread

_LINES = "application/jsonl"
_OPERATIONS = {"context": "context", "bundle": "sharing_bundle"}
_SKILLS = (
    types.AgentSkill(
        id="context",
        name="Cited context",
        description="Answers a question with cited passages from all that the project knows.",
        tags=["knowledge", "memory", "search"],
        examples=["When do we deploy?", '{"query": "When do we deploy?", "budget": 500}'],
    ),
    types.AgentSkill(
        id="bundle",
        name="Bundle",
        description='Packs nodes for another Loregraph. Send data with "skill": "bundle", and refs, a query or tags.',
        tags=["knowledge", "sharing"],
        examples=['{"skill": "bundle", "query": "deploys", "depth": 1}'],
        output_modes=[_LINES],
    ),
)


async def card(request: Request, *, needs_token: bool) -> Response:
    """It says nothing of what the graph holds."""
    scheme = "https" if request.headers.get("x-forwarded-proto") == "https" else request.url.scheme
    (route,) = create_agent_card_routes(_card(f"{scheme}://{request.url.netloc}/a2a", needs_token))
    return cast(Response, await route.endpoint(request))


async def call(request: Request) -> Response:
    request._body = await body_of(request)  # within our limit; the SDK reads it again from there
    return cast(Response, await _ROUTE.endpoint(request))


def _card(url: str, needs_token: bool) -> types.AgentCard:
    bearer = types.SecurityScheme(http_auth_security_scheme=types.HTTPAuthSecurityScheme(scheme="Bearer"))
    return types.AgentCard(
        name="Loregraph",
        description="A project's knowledge graph: its conversations, skills, findings, code and documents.",
        version=version("loregraph"),
        supported_interfaces=[
            types.AgentInterface(url=url, protocol_binding="JSONRPC", protocol_version=one) for one in ("1.0", "0.3")
        ],
        capabilities=types.AgentCapabilities(streaming=False),
        default_input_modes=["text/plain", "application/json"],
        default_output_modes=["text/plain", _LINES],
        skills=_SKILLS,
        security_schemes={"token": bearer},
        security_requirements=[types.SecurityRequirement(schemes={"token": types.StringList()})] * needs_token,
    )


def _answer(caller: RemoteCaller, message: types.Message) -> types.Part:
    given: dict[str, Any] = {"query": text} if (text := "\n".join(get_text_parts(message.parts))) else {}
    for data in get_data_parts(message.parts):
        if not isinstance(data, dict):
            raise InvalidInput("a message's data must be an object of the arguments by name")
        given |= data
    skill = checks.one_of("skill", given.pop("skill", "context"), _OPERATIONS)
    found = caller.call(_OPERATIONS[skill], given)
    if skill == "bundle":
        return new_raw_part(found.text.encode(), _LINES, "bundle.jsonl")
    return new_text_part(found.text or "Nothing relevant is known.")


class _Handler(DefaultRequestHandler):
    async def on_message_send(self, params: types.SendMessageRequest, context: ServerCallContext) -> types.Message:
        try:
            part = await on_thread("reads", _answer, context.state["caller"], params.message)
        except LoregraphError as error:
            raise (InternalError if isinstance(error, Unavailable) else InvalidParamsError)(str(error)) from None
        return new_message([part], context_id=params.message.context_id or random_id())


class _WithCaller(DefaultServerCallContextBuilder):
    def build(self, request: Request) -> ServerCallContext:
        context = super().build(request)
        context.state["caller"] = request.scope["caller"]
        return context


for _module in ("server.routes.jsonrpc_dispatcher", "compat.v0_3.jsonrpc_adapter"):  # a peer's mistake is not ours
    logging.getLogger(f"a2a.{_module}").addFilter(lambda record: not record.getMessage().startswith("Failed to"))
_HANDLER = _Handler(cast(Any, None), InMemoryTaskStore(), _card("/a2a", needs_token=False))  # it runs no executor
(_ROUTE,) = create_jsonrpc_routes(_HANDLER, "/a2a", _WithCaller(), enable_v0_3_compat=True)
