"""`/mem`, and the routes of `/remote` that write."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from loregraph.areas.memory.formats.messages import message_from
from loregraph.areas.skills import SkillType, traces
from loregraph.areas.skills.know_do_graph import OUR_RELATIONS, PENDING
from loregraph.model import checks
from loregraph.model.errors import NotFound
from loregraph.model.nodes import Node
from loregraph.surfaces.http.know_do_graph.calls import BadRequest, Call, Routes, their_edge
from loregraph.surfaces.http.know_do_graph.entries import report
from loregraph.surfaces.http.know_do_graph.network import edges_at

route = Routes()
_PREVIEW = 300
_Made = tuple[str, list[str], dict[str, Any]]
"""A trace's text, tags and props."""


class _Tagged(BaseModel):
    tags: list[str] = []


class _Trace(_Tagged):
    content: str
    success: bool | None = None


class _Feedback(_Trace):
    session_id: str
    entry_id: str | None = None
    verdict: str | None = None
    agent_id: str | None = None


class _Messages(_Tagged):
    messages: list[dict[str, Any]]
    as_single_trace: bool = True


class _Raw(_Tagged):
    data: Any
    as_single_trace: bool = True


class _Connection(BaseModel):
    source_id: str
    target_id: str
    relation: str = "related_memory"
    weight: float = 1.0
    metadata: dict[str, Any] = {}


class _Promotion(_Tagged):
    entry_type: SkillType = "generic"


class _Submission(_Tagged):
    session_id: str | None = None
    title: str | None = None
    content: str | None = None
    messages: list[dict[str, Any]] | None = None
    agent_id: str | None = None


@route("GET", "/mem/sessions")
def _sessions(call: Call) -> Any:
    return sorted({str(node.props.get("conversation", "")) for node in _all(call, None)})


@route("GET", "/mem/{session}")
def _list(call: Call) -> Any:
    return list(map(_their_trace, _all(call, call["session"])))


@route("POST", "/mem/{session}/add", 201)
def _add(call: Call) -> Any:
    given = call.body(_Trace)
    return _their_trace(call.graph.skills.trace(given.content, call["session"], tags=given.tags, success=given.success))


@route("POST", "/mem/{session}/ingest/{format}", 201)
def _ingest(call: Call) -> Any:
    format = checks.one_of("the format", call["format"], ("openai", "langchain", "autogen", "raw"))
    made = _of_data(call.body(_Raw)) if format == "raw" else _of_messages(call.body(_Messages), format)
    return [
        _their_trace(traces.note(call.engine, text, call["session"], tags, props))
        for text, tags, props in made
        if text.strip()
    ]


def _of_data(given: _Raw) -> Iterator[_Made]:
    for part in given.data if isinstance(given.data, list) and not given.as_single_trace else [given.data]:
        yield part if isinstance(part, str) else json.dumps(part, indent=2, ensure_ascii=False), given.tags, {}


def _of_messages(given: _Messages, format: str) -> Iterator[_Made]:
    messages = given.messages
    if format == "langchain":
        messages = [{"role": message.get("type", "")} | message for message in messages]
    props = {"source_format": f"{format}_messages"}
    if given.as_single_trace:
        yield _text(messages, named=True), given.tags or [format], props | {"raw_source": {"messages": messages}}
        return
    for message in messages:
        tags = given.tags or [format, str(message.get("role") or "unknown")]
        yield _text([message], named=False), tags, props | {"raw_source": message}


@route("GET", "/mem/{session}/edges")
def _edges(call: Call) -> Any:
    ids = [node.id for node in _all(call, call["session"]) if call.get("mem_id") in (None, node.id)]
    return list(map(their_edge, edges_at(call, ids)))


@route("POST", "/mem/{session}/edges", 201)
def _connect(call: Call) -> Any:
    given = call.body(_Connection)
    start, relation = _trace(call, given.source_id), OUR_RELATIONS.get(given.relation, given.relation)
    edge = call.graph.link(start, relation, call.node(given.target_id), confidence=given.weight, props=given.metadata)
    return their_edge(edge)


@route("DELETE", "/mem/{session}/{trace}", 204)
def _delete(call: Call) -> None:
    call.remove(_trace(call, call["trace"]))


@route("POST", "/mem/{session}/{trace}/promote")
def _promote(call: Call) -> Any:
    given = call.body(_Promotion)
    return call.entry(call.graph.skills.promote(_trace(call, call["trace"]), given.entry_type, tags=given.tags).node)


@route("POST", "/remote/feedback", 201)
def _feedback(call: Call) -> Any:
    given = call.body(_Feedback)
    entry = call.node(given.entry_id) if given.entry_id and given.verdict else None
    reported = entry and report(call, entry, given.verdict, given.content, "", given.agent_id or given.session_id)
    trace = call.graph.skills.trace(given.content, given.session_id, tags=given.tags, success=given.success)
    return {"id": trace.id, "session_id": given.session_id, "stored": True, "entry_feedback": reported}


@route("POST", "/remote/submit", 201)
def _submit(call: Call) -> Any:
    given = call.body(_Submission)
    session = given.session_id or "inbox"
    if not (body := "\n\n".join(filter(None, (given.content, _text(given.messages or [], named=True))))):
        raise BadRequest("give content or messages")
    tags = [*given.tags, PENDING, *[f"agent:{given.agent_id}"] * bool(given.agent_id)]
    node = call.graph.skills.submit(body, given.title or "", tags=tags, conversation=session)
    return {"submitted": True, "ids": [node.id], "session_id": session, "tag": PENDING}


@route("GET", "/remote/inbox")
def _inbox(call: Call) -> Any:
    return _waiting(call, call.get("session_id"))[: call.number("limit", 50)]


def _all(call: Call, session: str | None) -> list[Node]:
    nodes = [node for state in ("active", "pending") for node in traces.listed(call.engine, session, state, None)]
    return sorted(nodes, key=lambda node: node.created_at)


def _waiting(call: Call, session: str | None) -> list[Any]:
    nodes = reversed(traces.listed(call.engine, session, "pending", None))
    shown = ("id", "session_id", "tags", "created_at", "source_format")
    return [
        {name: _their_trace(n)[name] for name in shown} | {"title": n.title, "preview": n.body[:_PREVIEW]}
        for n in nodes
    ]


def _trace(call: Call, ref: str) -> Node:
    if (node := call.node(ref)).props.get("conversation") != call["session"].strip():
        raise NotFound("this session has no such memory")
    return node


def _text(messages: list[dict[str, Any]], *, named: bool) -> str:
    said = (message for number, raw in enumerate(messages, 1) if (message := message_from(raw, number)))
    return "\n".join(f"[{message.name or message.role}] " * named + message.text for message in said)


def _their_trace(node: Node) -> dict[str, Any]:
    usual: dict[str, Any] = {"source_entry_ids": [], "success": None, "source_format": "manual", "raw_source": None}
    return {name: node.props.get(name, value) for name, value in usual.items()} | {
        "id": node.id,
        "session_id": node.props.get("conversation"),
        "content": node.body,
        "tags": node.tags,
        "created_at": node.created_at.isoformat(),
        "promoted": "promoted_to" in node.props,
        "promotion_target_id": node.props.get("promoted_to"),
    }
