"""Gives a caller only the level of detail that it needs."""

from collections import Counter
from collections.abc import Sequence

from loregraph.areas.skills import assets, verification
from loregraph.areas.skills.guard import PAGES
from loregraph.areas.skills.pages import skill_at
from loregraph.areas.skills.results import Attached, Skill
from loregraph.engine.core import Engine
from loregraph.engine.retrieval.request import request_for
from loregraph.engine.retrieval.search import search
from loregraph.model.errors import quoted
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node, Ref
from loregraph.model.results import SearchResult
from loregraph.store.protocol import Direction, Transaction

USABLE = replace(PAGES, without_statuses=("deprecated",))
_WAYS: dict[str, Direction] = {"decomposes_to": "out", "heuristic_for": "in", "constraint_on": "in"}


def plan(engine: Engine, goal: str, limit: int, *, procedures: bool) -> SearchResult:
    where = replace(USABLE, props=(("level", (1, 2) if procedures else (1,)),))
    return search(engine, request_for(engine, goal, where, limit))


def attached(engine: Engine, ref: Ref, relation: str, query: str | None, limit: int) -> Attached:
    """By the query, or else steps in their order and the rest by trust."""
    with engine.store.read() as tx:
        id = skill_at(tx, ref).id
        ids = _attached(tx, [id], relation).get(id, [])
        if query is None or not ids:
            trust = {} if relation == "decomposes_to" else verification.as_signal(tx, ids)
            best = sorted(ids, key=lambda id: -trust.get(id, 0.0))[:limit]
            nodes = tx.nodes.get(best)
            return Attached([nodes[id] for id in best], len(ids))
    hits = search(engine, request_for(engine, query, Filter(ids=tuple(ids)), limit)).hits
    return Attached([hit.node for hit in hits], len(ids))


def unsound_steps(engine: Engine, skill: Node) -> list[str]:
    with engine.store.read() as tx:
        steps = tx.nodes.get([edge.to_id for edge in tx.edges.of([skill.id], "out", relations=["decomposes_to"])])
    notes = {"bugged": "is bugged", "deprecated": "is deprecated, and left out"}
    return [
        f"its step {quoted(step.title)} {note}" for step in steps.values() if (note := notes.get(step.status or ""))
    ]


def described(tx: Transaction, nodes: Sequence[Node], concerns: dict[str, list[str]]) -> list[Skill]:
    ids = [node.id for node in nodes]
    reports, paths = verification.reports_on(tx, ids), assets.paths_of(tx, ids)
    counts = Counter({(id, way): len(found) for way in _WAYS for id, found in _attached(tx, ids, way).items()})
    return [
        Skill(
            node,
            trust=verification.trust(edge.props for edge in reports[node.id]),
            feedback=len(reports[node.id]),
            heuristics=counts[node.id, "heuristic_for"],
            constraints=counts[node.id, "constraint_on"],
            steps=counts[node.id, "decomposes_to"],
            assets=paths.get(node.id, []),
            warnings=[f"it is {node.status}"] * (node.status in ("bugged", "deprecated")) + concerns.get(node.id, []),
        )
        for node in nodes
    ]


def _attached(tx: Transaction, ids: Sequence[str], relation: str) -> dict[str, list[str]]:
    """In the order in which they were linked, without those that are deprecated or put away."""
    edges = tx.edges.of(ids, _WAYS[relation], relations=[relation])
    edges.sort(key=lambda edge: edge.valid_from.timestamp() if edge.valid_from else 0.0)
    ends = [(edge.from_id, edge.to_id)[:: 1 if _WAYS[relation] == "out" else -1] for edge in edges]
    usable = set(tx.nodes.ids(replace(USABLE, kinds=None, ids=tuple(other for _, other in ends))))
    found: dict[str, list[str]] = {}
    for id, other in (pair for pair in ends if pair[1] in usable):
        found.setdefault(id, []).append(other)
    return found
