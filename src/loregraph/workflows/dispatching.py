"""Gives a turn only what it needs: no tool at all, or those that the router picks for it."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from loregraph.areas.tools import peers
from loregraph.areas.tools.catalogue import ref_of
from loregraph.areas.tools.operations import Routed, Tools
from loregraph.areas.tools.results import Route
from loregraph.areas.tools.structure import is_small_talk
from loregraph.language.models import Exchange, Tool, Unusable
from loregraph.language.quoting import quote
from loregraph.model.nodes import Node
from loregraph.workflows.results import Step
from loregraph.workflows.runs import Run
from loregraph.workflows.toolbox import Toolbox

_ROUTED, _PER_STEP, _MOST_TOOLS, _MOST_STEPS = 5, 2, 12, 8
_FOLLOWED = 2  # earlier turns
_KINDS: tuple[Routed, ...] = ("tool", "agent")
_LEAN_SHARE, _LEAST_SECONDS = 0.2, 30  # of a run's time, for a turn without tools
_ABOUT = 1000  # characters of a description


@dataclass(frozen=True)
class _Plan:
    steps: list[str]


def equip(
    run: Run, toolbox: Toolbox, history: Sequence[Exchange], request: str, on_step: Callable[[Step], None]
) -> tuple[list[Tool], str]:
    """The specialist's tools, and its plan if the request has several steps."""
    unaided = run.engine.for_model()  # the model is asked about the request alone
    unaided.given_model, unaided.settings = None, unaided.settings._replace(language_model="")
    route = run.graph.tools.route(request, _ROUTED, kinds=_KINDS)
    is_reply = bool(history) and "?" in history[-1][1][-200:]
    nodes = _callable(route) if route.needs_tools else {}
    if not nodes and (is_reply or not is_small_talk(request)):  # it may go on with an earlier request
        routes = (Tools(unaided).route(asked, _ROUTED, kinds=_KINDS) for asked, _ in history[: -_FOLLOWED - 1 : -1])
        nodes = next((_callable(earlier) for earlier in routes if earlier.needs_tools), {})
    if nodes and (route.needs_tools or is_reply):
        on_step(Step("acknowledged", "On it…", data=list(map(ref_of, nodes.values()))))
    steps = _planned(run, request, list(nodes.values())) if nodes and route.needs_tools and route.several_steps else []
    for step in steps:
        nodes |= _callable(Tools(unaided).route(step, _PER_STEP, kinds=_KINDS))
    if not nodes:
        run.meter.seconds = min(run.meter.seconds, max(_LEAST_SECONDS, _LEAN_SHARE * run.meter.seconds))
    tools: dict[str, Tool] = {}
    for node in list(nodes.values())[:_MOST_TOOLS]:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", ref_of(node))[-60:]
        name += f"_{len(tools)}" * (name in tools)
        tools[name] = _tool(run, toolbox, name, node)
    plan = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    if plan:
        on_step(Step("plan", plan, data=steps))
    return list(tools.values()), plan and f"Your plan for the request below:\n{quote(plan)}"


def _planned(run: Run, request: str, nodes: list[Node]) -> list[str]:
    tools = [{"name": ref_of(node), "does": node.body[:300]} for node in nodes]
    task = "List the few steps that the request takes, in order, each as a sentence. A step may get other tools."
    try:
        steps = run.ask(task, {"request": request, "tools": tools}, _Plan).steps
    except Unusable:  # it can still go step by step
        return []
    return [" ".join(step.split())[:_ABOUT] for step in steps if step.strip()][:_MOST_STEPS]


def _callable(route: Route) -> dict[str, Node]:
    return {node.id: node for node in route.tools if node.kind == "tool" or node.props.get("type") == "a2a"}


def _tool(run: Run, toolbox: Toolbox, name: str, node: Node) -> Tool:
    about = node.body[:_ABOUT]
    if node.kind == "agent":
        return toolbox.of_text(
            name, about, "message", lambda text: peers.send(run.engine, node, text, run.meter.seconds_left)
        )

    def work(arguments: Mapping[str, Any]) -> object:
        called = run.graph.tools.call(node, arguments, timeout=run.meter.seconds_left)
        text = called.text or json.dumps(called.structured)
        return {"error": text} if called.is_error else text

    schema = node.props.get("schema")
    return toolbox.tool(
        name, about, {"type": "object", "properties": {}} | (schema if isinstance(schema, dict) else {}), work
    )
