"""Turns a path of calls into the steps that a context shows."""

from itertools import chain

from loregraph.areas.code.excerpts import source_lines
from loregraph.areas.code.flows.calls import UNSURE, CallGraph, Calls
from loregraph.areas.code.flows.queries import query_lines, write_lines
from loregraph.areas.code.quoting import one_short_line
from loregraph.areas.code.routes.handlers import Route
from loregraph.engine.retrieval.retriever import Step
from loregraph.model.nodes import Edge, Node


def steps_of(
    graph: CallGraph, calls: Calls, start: str, route: Route | None, *, to_query: bool, to_write: bool
) -> list[Step]:
    """Each is at the line of its call, and the last at its query or else its head."""
    end = calls[-1].to_id if calls else start
    graph.read([end, *(call.from_id for call in calls)])
    steps = [_step(*route.registered)] if route and route.registered else []
    remark = ""
    for place, call in enumerate(calls):
        node = graph.node(call.from_id)
        lines = call.props.get("lines") or [node.props["line"]]
        if route and route.lines and not place:
            lines = [line for line in lines if line in route.lines]
        steps.append(_step(node, lines[0], remark))
        remark = _remark(call)
    last = graph.node(end)
    queries = query_lines(last) if to_query else {}
    writing = write_lines(last) if queries and to_write else []
    steps.append(_step(last, next(chain(writing, queries), last.props["line"]), remark))
    return [step for place, step in enumerate(steps) if not place or step[:2] != steps[place - 1][:2]]


def _step(node: Node, line: int, remark: str = "") -> Step:
    code = source_lines(node).get(line) or node.props.get("signature", "")
    return Step(node, line, one_short_line(code), remark)


def _remark(call: Edge) -> str:
    """Says of the callee why it may not be the one that runs, or not at once."""
    if call.relation != "calls":
        return "passed as a value"
    return "one of several" if call.confidence <= UNSURE else ""
