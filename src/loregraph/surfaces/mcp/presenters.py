"""Which presenter gives a tool's result its text. A result that has none is listed by its fields."""

from collections.abc import Callable, Iterator
from itertools import count, islice
from typing import Any

from loregraph.areas.findings.results import Details, Found, Saved
from loregraph.engine.briefing import briefed
from loregraph.engine.write.entries import safe_value
from loregraph.graph import Graph, engine_of
from loregraph.model import limits
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node
from loregraph.model.plain import plain
from loregraph.model.results import Anchor, SearchResult
from loregraph.surfaces.catalogue import OPERATIONS
from loregraph.surfaces.text import Output, code, edges, experience, fields, findings, memory, nodes, skills

_MOST_LISTED = 100


def _anchors(page: Output, found: list[Anchor]) -> None:
    edges.anchors(page, found)
    edges.diffs(page, found)


def _confirmed(page: Output, found: list[Anchor]) -> None:
    edges.anchors(page, found)
    edges.dropped(page, found)


def _listing(page: Output, found: Iterator[Node]) -> None:
    nodes.listing(page, islice(found, _MOST_LISTED))
    if next(found, None):
        page.tell(f"shortened: only the first {_MOST_LISTED}")


def _found(page: Output, found: Found) -> None:
    findings.listing(page, found)
    _tell_fields(page, found, "omitted", "imported_omitted", "hints", "news")


def _details(page: Output, details: Details) -> None:
    findings.whole(page, details)
    _tell_fields(page, details.finding, "revision")
    _tell_fields(page, details, "next_offset", "news")


def _tell_fields(page: Output, result: object, *names: str) -> None:
    for name in names:
        if value := getattr(result, name):
            page.tell(f"{name}: {fields.inline(plain(value))}")


_PRESENTERS: dict[str, Callable[[Output, Any], None]] = {
    "link": edges.edge,
    "unlink": edges.edge,
    "related": edges.related,
    "anchors": _anchors,
    "confirm": _confirmed,
    "stale": edges.stale,
    "nodes": _listing,
    "code_find": code.symbols,
    "code_outline": code.symbols,
    "code_callers": code.callers,
    "code_callees": code.callees,
    "code_hierarchy": code.hierarchy,
    "code_history": code.history,
    "code_impact": code.impact,
    "code_map": code.overview,
    "memory_conversations": memory.conversations,
    "memory_turns": memory.turns,
    "memory_topics": memory.topics,
    "memory_tasks": memory.tasks,
    "findings_search": _found,
    "findings_details": _details,
    "skills_add": skills.standing,
    "skills_feedback": skills.standing,
    "skills_promote": skills.standing,
    "skills_get": skills.whole,
    "skills_list": skills.listing,
    "skills_plan": skills.plan,
    "skills_heuristics": skills.attached,
    "skills_constraints": skills.attached,
    "skills_expand": skills.expansion,
    "skills_log": skills.log,
    "skills_traces": skills.traces,
    "skills_inbox": skills.traces,
}


def present(page: Output, graph: Graph, name: str, ref: str, result: Any) -> None:
    """`ref` is what the caller has asked for, which may cite a line."""
    engine = engine_of(graph)
    if name in _PRESENTERS:
        _PRESENTERS[name](page, result)
        if getattr(result, "truncated", False) and not getattr(result, "warnings", ()):
            page.tell("shortened: there is more")
    elif isinstance(result, SearchResult):
        page.table((), nodes.hit_rows(result), empty="no hits")
    elif isinstance(result, Saved):
        findings.receipt(page, result)
        _tell_fields(page, result, "news")
    elif not isinstance(result, Node):
        fields.show(page, briefed(engine, result, ref))
        return
    elif OPERATIONS[name].operation.effect == "reads":
        nodes.whole(page, replace(result, props=safe_value(dict(result.props))), engine.schema, ref)
        if result.kind == "conversation":
            memory.turns(page, _turns(graph, result))
        elif result.kind == "episode":
            experience.parts(page, graph.experience.run(result))
    elif result.revision > 1:
        nodes.revised(page, result)
    else:
        page.say(result.id)
    node = getattr(result, "node", result)
    if isinstance(node, Node):
        nodes.remarks(page, engine, node, with_duplicates=node is result)


def _turns(graph: Graph, conversation: Node) -> Iterator[Node]:
    for offset in count(0, limits.PAGE):
        turns = graph.memory.turns(conversation, offset, limits.PAGE)
        yield from turns
        if len(turns) < limits.PAGE:
            return
