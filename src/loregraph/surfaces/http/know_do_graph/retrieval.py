"""`/retrieve`, and the routes of `/remote` that read entries."""

from typing import Any

from loregraph.areas.skills.retrieval import USABLE
from loregraph.engine.retrieval.request import request_for
from loregraph.engine.retrieval.search import search
from loregraph.model import limits
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node
from loregraph.surfaces.http.know_do_graph.calls import Call, Routes, level_of
from loregraph.surfaces.http.know_do_graph.entries import found

route = Routes()
_LEVELS = {"heuristics": 3, "constraints": 4}
_SNIPPET = 200


@route("GET", "/retrieve/plan")
def _plan(call: Call) -> Any:
    hits = call.graph.skills.plan(call["goal"], call.number("k", 5), procedures=call.flag("include_l2", True)).hits
    return _with_levels(call, [hit.node for hit in hits])


@route("GET", "/retrieve/heuristics")
@route("GET", "/retrieve/constraints")
def _attached(call: Call) -> Any:
    skill, what, limit = call.node(call["skill"]), call.request.url.path.rpartition("/")[2], call.number("k", 5)
    nodes = getattr(call.graph.skills, what)(skill, None, limit).nodes
    if not nodes and call.flag("fallback", True):
        where = replace(USABLE, props=(("level", (_LEVELS[what],)),))
        nodes = [hit.node for hit in search(call.engine, request_for(call.engine, skill.title, where, limit)).hits]
    return _with_levels(call, nodes)


@route("GET", "/retrieve/expand/{entry}")
def _expand(call: Call) -> Any:
    whole = call.graph.skills.expand(call.node(), call.number("k", 5))
    stages = {"heuristics": whole.heuristics, "constraints": whole.constraints, "decomposition": whole.steps}
    wanted = {name: _in_brief(call, stages[name]) for name in call.listed("stages") or _LEVELS if name in stages}
    return {"skill": _in_brief(call, [whole.skill.node])[0], **wanted}


@route("GET", "/remote/search")
def _search(call: Call) -> Any:
    return _summaries(call, [node for node, _ in found(call, call.number("limit", 20))])


@route("GET", "/remote/entry/{entry}")
def _entry(call: Call) -> Any:
    node = call.node()
    skill = call.graph.skills.get(node) if node.kind == "skill" else None
    heuristics, constraints = (skill.heuristics, skill.constraints) if skill else (0, 0)
    hints = {
        "heuristics_count": heuristics,
        "constraints_count": constraints,
        **{f"{what}_url": f"/remote/entry/{node.id}/{what}" for what in _LEVELS},
        "message": f"Attached: {heuristics} heuristics and {constraints} constraints. Fetch them when you need them.",
    }
    return call.entry(node) | {"progressive_hints": hints}


@route("GET", "/remote/entry/{entry}/heuristics")
@route("GET", "/remote/entry/{entry}/constraints")
def _search_attached(call: Call) -> Any:
    what, tags = call.request.scope["path"].rpartition("/")[2], {tag.casefold() for tag in call.listed("tags")}
    attached = getattr(call.graph.skills, what)(call.node(), call.get("q"), limits.HITS)
    tagged = [node for node in attached.nodes if tags <= {tag.casefold() for tag in node.tags}]
    nodes = tagged[: call.number("limit", 10)]
    return {
        "total_attached": attached.total,
        "returned": len(nodes),
        "query": call.get("q"),
        "results": _summaries(call, nodes, whole=True),
    }


def _with_levels(call: Call, nodes: list[Node]) -> list[Any]:
    return [entry | {"_level": level_of(node)} for node, entry in zip(nodes, call.entries(nodes), strict=True)]


def _in_brief(call: Call, nodes: list[Node]) -> list[Any]:
    return [
        {name: entry[name] for name in ("id", "slug", "title", "entry_type", "tags", "content")}
        | {"level": entry["_level"], "applicability": entry["metadata"]["applicability"]}
        for entry in _with_levels(call, nodes)
    ]


def _summaries(call: Call, nodes: list[Node], *, whole: bool = False) -> list[Any]:
    return [
        {name: entry[name] for name in (entry if whole else ("id", "title", "slug", "entry_type", "tags", "aliases"))}
        | {"snippet": entry["content"][:_SNIPPET]}
        for entry in call.entries(nodes)
    ]
