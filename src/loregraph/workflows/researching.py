"""Research: from a topic to its concepts and their analogies, and on to those concepts' own, breadth first."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, dataclass
from operator import add
from typing import Any

from loregraph.language.models import Late, Spent, Unusable
from loregraph.language.names import name_key
from loregraph.model.errors import Denied, InvalidInput, NotFound, Unavailable
from loregraph.model.results import Usage
from loregraph.workflows import web
from loregraph.workflows.naming import named
from loregraph.workflows.results import Handled, Report
from loregraph.workflows.runs import Run

_BREADTH, _BUDGET = 5, 1500
_TASK = f"""Name up to {_BREADTH} concepts that one must know to understand the topic, each described in a sentence or
two. Prefer what the passages support. Then name the pairs, among those, the topic and the known concepts, that work
alike in different settings, and say why."""


@dataclass(frozen=True)
class _Concept:
    name: str
    description: str


@dataclass(frozen=True)
class _Analogy:
    one: str
    other: str
    why: str


@dataclass(frozen=True)
class _Study:
    concepts: list[_Concept]
    analogies: list[_Analogy]


def research(run: Run, topic: str, depth: int, state: dict[str, Any], save: Callable[[int, int], None]) -> Report:
    """`state` is saved after each topic, so a job that is tried again goes on from there, and within the same cost."""
    waiting, done = state.setdefault("waiting", [[topic, 1]]), state.setdefault("done", [])
    earlier, warnings = Usage(*state.get("usage", (0, 0, 0, 0))), list[str]()
    run.meter.tokens -= earlier.input_tokens + earlier.output_tokens
    while waiting:
        name, level = waiting[0]
        try:
            id, found = _study(run, name, warnings)
            done.append([id, name, "researched", ", ".join(found)])
        except (Unusable, Denied, InvalidInput, NotFound) as error:
            done.append(["", name, "failed", str(error)])
            found = []
        except Unavailable as error:
            if not isinstance(error, Spent) or isinstance(error, Late):
                raise run.failure(error) from None
            warnings.append(f"{len(waiting):,} concepts are not researched, since {error}")
            break
        seen = {name_key(one) for one in (*(row[1] for row in done), *(row[0] for row in waiting))}
        waiting[:] = waiting[1:] + [[one, level + 1] for one in found if level < depth and name_key(one) not in seen]
        state["usage"] = list(map(add, astuple(earlier), astuple(run.meter.usage)))
        save(len(done), len(done) + len(waiting))
    if not any(row[0] for row in done):
        raise Unusable(done[0][3] if done else warnings[-1])
    return Report([Handled(*row) for row in done], run.close(), Usage(*state["usage"]), list(dict.fromkeys(warnings)))


def _study(run: Run, topic: str, warnings: list[str]) -> tuple[str, list[str]]:
    known = [hit.node for hit in run.graph.search(topic, ["concept"], 2 * _BREADTH).hits]
    data: dict[str, Any] = {
        "topic": topic,
        "passages": run.graph.context(topic, _BUDGET).text,
        "known": [node.title for node in known],
    }
    if run.engine.settings.web == "on" and run.engine.settings.web_search_url:
        try:
            data["web"] = web.search(run, topic)
        except (Unavailable, InvalidInput) as error:
            warnings.append(f"the web was not searched: {error}")
    study, (root, _) = run.ask(_TASK, data, _Study), named(run, topic, "concept", "", None)
    nodes, found = {name_key(node.title): node for node in (*known, root)}, []
    for concept in (one for one in study.concepts[:_BREADTH] if name_key(one.name) not in ("", name_key(topic))):
        node, _ = named(run, concept.name[:200], "concept", concept.description, None)
        nodes[name_key(concept.name)] = node
        if node.id != root.id:
            run.graph.link(root, "related_to", node)
            found.append(node.title)
    for analogy in study.analogies[: 2 * _BREADTH]:
        with suppress(KeyError, InvalidInput):  # one of a concept that it has not described, or of one with itself
            one, other = nodes[name_key(analogy.one)], nodes[name_key(analogy.other)]
            run.graph.link(one, "analogous_to", other, confidence=0.5, props={"why": analogy.why[:1000]})
    return root.id, found
