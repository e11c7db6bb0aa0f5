"""What its routes share: how they are declared, what they are given, and its shapes for failures and entries."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from loregraph.areas.skills import verification
from loregraph.areas.skills.bundles import bundles_of
from loregraph.areas.skills.know_do_graph import THEIR_RELATIONS, entry_of
from loregraph.engine.core import Engine
from loregraph.engine.write.refs import resolve
from loregraph.graph import Graph, engine_of
from loregraph.model import limits
from loregraph.model.errors import InvalidInput, LoregraphError, NotFound, quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge, Node
from loregraph.model.operations import Role
from loregraph.surfaces.callers import RemoteCaller
from loregraph.surfaces.failures import failure_of
from loregraph.surfaces.http.messages import answer, body_of, is_whole_number, object_in
from loregraph.surfaces.threads import on_thread

Model = TypeVar("Model", bound=BaseModel)
KINDS = ("skill", "trace")
ENTRIES = Filter(kinds=KINDS)


class BadRequest(InvalidInput):
    """What it answers with 400, not 422."""


@dataclass(frozen=True)
class Call:
    request: Request
    caller: RemoteCaller
    sent: bytes

    @property
    def graph(self) -> Graph:
        return self.caller.graph

    @property
    def engine(self) -> Engine:
        return engine_of(self.graph)

    def __getitem__(self, name: str) -> str:
        """A parameter that is required, from the path or the query."""
        if (value := self.request.path_params.get(name) or self.get(name)) is None:
            raise InvalidInput(f"the parameter {name} is required")
        return str(value)

    def get(self, name: str) -> str | None:
        return self.request.query_params.get(name) or None

    def number(self, name: str, usual: int, most: int = limits.PAGE) -> int:
        """One that is too large counts as the limit."""
        given = self.get(name) or str(usual)
        if not is_whole_number(given):
            raise InvalidInput(f"{name} must be a whole number, not {quoted(given)}")
        return min(int(given), most)

    def flag(self, name: str, usual: bool) -> bool:
        return (self.get(name) or str(usual)).lower() in ("true", "1", "yes", "on")

    def listed(self, name: str) -> list[str]:
        return [item.strip() for item in (self.get(name) or "").split(",") if item.strip()]

    def body(self, model: type[Model]) -> Model:
        return model.model_validate(object_in(self.sent))

    def node(self, ref: str | None = None) -> Node:
        with self.engine.store.read() as tx:
            node = resolve(tx, ref or self["entry"], kind="skill")
        if node.kind not in KINDS or node.lifecycle == "cold":
            raise NotFound("Entry not found")
        return node

    def entries(self, nodes: Sequence[Node]) -> list[dict[str, Any]]:
        with self.engine.store.read() as tx:
            bundles = bundles_of(tx, nodes, edges=False)
        return [entry_of(b, verification.trust(b["feedback"]) if b["feedback"] else None) for b in bundles]

    def entry(self, node: Node) -> dict[str, Any]:
        return self.entries([node])[0]

    def remove(self, node: Node) -> None:
        """Only an admin erases. For a writer it goes cold, and can be brought back."""
        if self.caller.role == "admin":
            self.graph.forget(node)
        else:
            self.graph.update(node, lifecycle="cold")


Handler = Callable[[Call], Any]


class Routes:
    def __init__(self) -> None:
        self.all: list[Route] = []

    def __call__(
        self, method: str, path: str, status: int = 200, role: Role | None = None
    ) -> Callable[[Handler], Handler]:
        def declare(handler: Handler) -> Handler:
            def run(call: Call) -> Response:
                call.caller.require(role or ("reader" if method == "GET" else "writer"))
                result = handler(call)
                if method != "GET":
                    call.caller.on_write()
                if isinstance(result, Response):
                    return result
                return Response(None, 204) if status == 204 else answer(result, status)

            async def endpoint(request: Request) -> Response:
                try:
                    call = Call(request, request.scope["caller"], await body_of(request))
                    return await on_thread("reads" if method == "GET" else "writes", run, call)
                except (LoregraphError, ValidationError) as error:
                    return _failure(error)

            self.all.append(Route(path, endpoint, methods=[method]))
            return handler

        return declare


def their_edge(edge: Edge) -> dict[str, Any]:
    ends = {"source": edge.from_id, "target": edge.to_id, "source_id": edge.from_id, "target_id": edge.to_id}
    relation, made = THEIR_RELATIONS.get(edge.relation, edge.relation), edge.valid_from and edge.valid_from.isoformat()
    return ends | {
        "id": edge.id,
        "relation": relation,
        "weight": edge.confidence,
        "metadata": edge.props,
        "created_at": made,
    }


def level_of(node: Node) -> str | None:
    return f"L{node.props['level']}" if "level" in node.props else None


def _failure(error: LoregraphError | ValidationError) -> Response:
    if isinstance(error, ValidationError):
        problems = [
            {
                "type": problem["type"],
                "loc": ["body", *problem["loc"]],
                "msg": problem["msg"],
                "input": str(problem["input"])[:200],
                "ctx": {name: str(value) for name, value in problem.get("ctx", {}).items()},
            }
            for problem in error.errors()[:20]
        ]
        return answer({"detail": problems}, 422)
    status = 400 if isinstance(error, BadRequest) else failure_of(error).http_status
    return answer(
        {"detail": [{"type": "value_error", "loc": [], "msg": str(error)}] if status == 422 else str(error)}, status
    )
