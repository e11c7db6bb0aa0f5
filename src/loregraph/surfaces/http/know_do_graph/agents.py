"""The routes that need a language model. That is the server's own, whatever `model` a request names."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from pydantic import BaseModel

from loregraph.model import limits
from loregraph.model.ids import random_id
from loregraph.model.plain import plain
from loregraph.surfaces.http.know_do_graph.calls import Call, Routes
from loregraph.workflows.results import Answer, Queued

route = Routes()
_INSTRUCTED: dict[str, Any] = {
    "/agent/graph/chat": "writer",
    "/agent/review/chat": "reviewer",
    "/agent/orchestrate": "orchestrator",
}


class _Message(BaseModel):
    message: str
    session_id: str | None = None


class _Review(BaseModel):
    session_id: str | None = None
    instructions: str = ""
    batch_size: int = 5
    dry_run: Literal[False] = False


class _Distillation(BaseModel):
    session_id: str | None = None
    dry_run: bool = False


@route("POST", "/remote/chat", role="reader")
def _chat(call: Call) -> Any:
    given = call.body(_Message)
    session = given.session_id or random_id()
    return _response(call.graph.agents.ask(given.message, conversation=session)) | {"session_id": session}


@route("DELETE", "/remote/session/{session}", 204, role="reader")
def _end_chat(call: Call) -> None:
    call.graph.agents.reset(call["session"])


def _instruct(call: Call) -> Any:
    given, agent = call.body(_Message), _INSTRUCTED[call.request.scope["path"]]
    return _response(call.graph.agents.instruct(given.message, agent, conversation=given.session_id))


for _path in _INSTRUCTED:
    route("POST", _path)(_instruct)


@route("POST", "/agent/review/run")
def _review(call: Call) -> Any:
    given = call.body(_Review)
    report = plain(call.graph.agents.review(given.batch_size, instructions=given.instructions))
    return report | {"response": _summary(report["items"])}


@route("POST", "/agent/review/memory", 202)
def _start(call: Call) -> Any:
    given = call.body(_Review)
    arguments = {"conversation": given.session_id, "limit": given.batch_size, "instructions": given.instructions}
    return _their_job(call.graph.agents.start("review_traces", arguments))


@route("GET", "/agent/review/memory/{job}")
def _poll(call: Call) -> Any:
    return _their_job(call.graph.agents.job(call["job"]))


@route("POST", "/remote/distill")
def _distil(call: Call) -> Any:
    given = call.body(_Distillation)
    report = plain(call.graph.agents.distil(given.session_id, limits.HITS, dry_run=given.dry_run))
    items = report["items"]
    if given.dry_run:
        prompt = "\n\n".join(f"{item['title']}\n{item['detail']}" for item in items)
        return {"dry_run": True, "distilled": 0, "pending_count": len(items), "prompt": prompt}
    said = _summary(items)
    return report | {
        "distilled": sum(item["action"] == "distilled" for item in items),
        "response": said,
        "message": said,
    }


def _response(answer: Answer) -> dict[str, Any]:
    return {"response": answer.text, "sources": answer.sources, "batch": answer.batch, "usage": plain(answer.usage)}


def _their_job(job: Queued) -> dict[str, Any]:
    items = job.result["items"] if job.result else []
    percent = 100 if job.status == "done" else 100 * job.done // max(1, job.total)
    failed = [item for item in items if item["action"] in ("failed", "refused")]
    return {
        "job_id": job.id,
        "status": {"done": "completed", "failed": "failed"}.get(job.status, "running"),
        "session_id": job.arguments.get("conversation"),
        "progress": {"completed": job.done, "total": job.total, "percent": percent},
        "results": [item for item in items if item not in failed],
        "errors": [*filter(None, [job.error]), *(item["detail"] for item in failed)],
        "summary": _summary(items) if job.result else "",
    }


def _summary(items: Iterable[Mapping[str, Any]]) -> str:
    counts = Counter(item["action"] for item in items)
    return ", ".join(f"{count} {action}" for action, count in counts.items()) or "nothing to do"
