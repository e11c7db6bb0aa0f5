"""The reviewer: one decision for each of some skills and concepts."""

import random
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from loregraph.areas.skills import guard
from loregraph.areas.upkeep.merging import merge
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report as Tell
from loregraph.engine.write import editing
from loregraph.language.models import Unusable
from loregraph.model.nodes import Node
from loregraph.workflows.backlog import reviewable
from loregraph.workflows.processed_nodes import note_review, seen
from loregraph.workflows.results import Report
from loregraph.workflows.runs import Done, Run, is_shown_whole, one_of, shown

Strategy = Literal["auto", "seed", "global"]
_AROUND = 5
_HUB = 10  # edges
_LOOSE = 0.3  # the share of nodes without an edge, past which walking along edges would miss too many
_AT_ONCE = 20
_TASK = """Review the node, and choose one of the allowed actions. When in doubt, keep it.
modify: give only the fields that should change. A title names a general task, not one case of it.
merge: it says the same as `other`, into which it goes. Give as text what the two say together.
link: it has the `relation` to `other`.
distil: it is one case of a general skill that is missing. Give that skill's title and text.
archive: it is of no use."""


@dataclass(frozen=True)
class _Decision:
    reason: str
    action: Literal["keep", "modify", "merge", "link", "distil", "archive"]
    other: str | None = None
    """The id of one of the similar or linked nodes."""
    relation: Literal["depends_on", "decomposes_to", "alternative_to", "refinement_of", "related_to"] | None = None
    title: str | None = None
    text: str | None = None
    tags: list[str] | None = None
    status: str | None = None


def review(
    run: Run, strategy: Strategy, limit: int, instructions: str, tell: Tell | None, *, only_new: bool = False
) -> Report:
    with run.engine.store.read() as tx:
        reviews = Counter(seen(tx, "review"))
        nodes = [node for node in reviewable(tx, run.policy) if not (only_new and reviews[node.id])]
        edges = tx.edges.of([node.id for node in nodes])
    degrees = Counter(end for edge in edges for end in (edge.from_id, edge.to_id))
    if strategy == "auto":
        strategy = "global" if sum(not degrees[node.id] for node in nodes) > _LOOSE * len(nodes) else "seed"
    by_need = sorted(
        nodes, key=lambda node: (reviews[node.id], 0 < degrees[node.id] < _HUB, -degrees[node.id], node.created_at)
    )
    chosen = by_need[:limit] if strategy == "global" else _around_a_seed(run, by_need, reviews, limit)
    return run.each(chosen, lambda node: _review(run, node, instructions), tell)


def as_job(engine: Engine, go_on: Callable[[], None]) -> str:
    report = review(Run(engine, "reviewer"), "auto", _AT_ONCE, "", lambda _: go_on(), only_new=True)
    return f"reviewed {len(report.items)} in {report.usage}" + f", as the batch {report.batch}" * bool(report.batch)


def _around_a_seed(run: Run, nodes: Sequence[Node], reviews: Mapping[str, int], limit: int) -> list[Node]:
    """Begins at random among the least reviewed, and again when it runs out of neighbours."""
    left, chosen, reached = {node.id: node for node in nodes}, list[Node](), list[str]()
    while left and len(chosen) < limit:
        reached = [id for id in reached if id in left]
        id = reached[0] if reached else random.choices(list(left), [(1 + reviews[id]) ** -2 for id in left])[0]
        chosen.append(left.pop(id))
        linked, similar = _surroundings(run, chosen[-1])
        reached += sorted((node.id for node in (*linked, *similar)), key=reviews.__getitem__)
    return chosen


def _surroundings(run: Run, node: Node) -> tuple[list[Node], list[Node]]:
    linked = run.graph.related(node, limit=4 * _AROUND).nodes[1:]
    hits = run.graph.search(f"{node.title} {node.body[:200]}", [node.kind], _AROUND + 1).hits
    active = [one for one in linked if one.lifecycle == "active"]
    return active[:_AROUND], [hit.node for hit in hits if hit.node.id != node.id]


def _review(run: Run, chosen: Node, instructions: str) -> Done:
    with run.engine.store.read() as tx:
        node = tx.nodes.get([chosen.id]).get(chosen.id)
        concerns = guard.concerns(tx, node) if node and node.kind == "skill" else []
    if not node or node.lifecycle != "active":
        return "kept", "it was put away meanwhile"
    linked, similar = _surroundings(run, node)
    data = {
        "node": shown(node),
        "concerns": concerns,
        "linked": [shown(one, 200) for one in linked],
        "similar": list(map(shown, similar)),
        "allowed_actions": ["keep", *run.policy.actions],
        "allowed_statuses": run.policy.assignable_statuses if node.kind == "skill" else (),
    }
    try:
        decision = run.ask(f"{_TASK}\n{instructions}".strip(), data, _Decision)
    except Unusable:
        note_review(run.engine, node)
        raise
    note_review(run.engine, node)  # whatever comes of it, or a node that always fails would always come first
    return _apply(run, node, decision, linked, similar), decision.reason


def _apply(run: Run, node: Node, decision: _Decision, linked: Sequence[Node], similar: Sequence[Node]) -> str:
    graph, action = run.graph, decision.action
    if action == "modify":
        fields: dict[str, Any] = {"title": decision.title, "tags": decision.tags, "status": decision.status}
        given = {name: value or None for name, value in fields.items()}
        graph.update(node, _text_for(decision, node), **given, expected_revision=node.revision)
    elif action == "merge":
        other = one_of(decision.other, [*similar, *linked])
        text = _text_for(decision, node, other) if other in similar else None
        merge(run.engine, node, other, text or "\n\n".join(dict.fromkeys(filter(None, (other.body, node.body)))))
    elif action == "link":
        graph.link(node, decision.relation or "related_to", one_of(decision.other, [*similar, *linked]))
    elif action == "distil":
        fields = {"title": decision.title or "", "body": decision.text or "", "props": {"type": "capability"}}
        note_review(run.engine, editing.add(run.engine, "skill", fields, (), None, [("generated_from", node, {})]))
    elif action == "archive":
        graph.update(node, lifecycle="archived", expected_revision=node.revision)
    return {
        "keep": "kept",
        "modify": "modified",
        "merge": "merged",
        "link": "linked",
        "distil": "distilled",
        "archive": "archived",
    }[action]


def _text_for(decision: _Decision, *nodes: Node) -> str | None:
    return decision.text if decision.text and all(map(is_shown_whole, nodes)) else None
