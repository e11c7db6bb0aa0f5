"""Finds the shortest path of calls between two sets of symbols."""

import math
from collections.abc import Sequence

from loregraph.areas.code.flows.calls import CALLABLE, MOST_EDGES, UNSURE, CallGraph, Calls, is_declaration, is_within
from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge
from loregraph.store.protocol import Direction

_LEAST_CONFIDENCE = 0.2  # of a whole path: two guesses at most


def shortest_path(
    graph: CallGraph, starts: Sequence[str], ends: Sequence[str], inline: dict[str, range], most: int
) -> Calls:
    """Searches from both ends. A function that is only handed over counts if no path has calls alone."""
    first, last = _with_members(graph, starts), _with_members(graph, ends)
    if not first.isdisjoint(last):
        return ()
    for relations in (("calls",), ("calls", "references")):
        reached: dict[Direction, dict[str, Calls]] = {
            "out": dict.fromkeys(first, ()),
            "in": dict.fromkeys(last, ()),
        }
        frontiers: dict[Direction, list[str]] = {"out": sorted(first), "in": sorted(last)}
        for _ in range(most):
            side = min(frontiers, key=lambda side: len(frontiers[side]))
            edges = [edge for edge in graph.calls(frontiers[side], side, relations) if is_within(edge, inline)]
            frontiers[side] = _advance(graph, reached[side], edges, side, first | last)
            both = reached["out"].keys() & reached["in"].keys()
            met = [reached["out"][id] + reached["in"][id] for id in frontiers[side] if id in both]
            if sure := [calls for calls in met if _confidence(calls) > _LEAST_CONFIDENCE]:
                return min(sure, key=lambda calls: (len(calls), -_confidence(calls)))
            if not frontiers[side]:
                break
    return ()


def _advance(
    graph: CallGraph, reached: dict[str, Calls], edges: list[Edge], side: Direction, ends: set[str]
) -> list[str]:
    """Adds to `reached` what the edges lead to, and returns that."""
    new: dict[str, Calls] = {}
    for edge in edges:
        near, far = (edge.from_id, edge.to_id) if side == "out" else (edge.to_id, edge.from_id)
        calls = (*reached[near], edge) if side == "out" else (edge, *reached[near])
        if far not in reached and _confidence(calls) > (_confidence(new[far]) if far in new else _LEAST_CONFIDENCE):
            new[far] = calls
    kept = graph.allowed(new) | (ends & new.keys())
    reached |= {id: new[id] for id in kept}
    return sorted(kept)


def _with_members(graph: CallGraph, ids: Sequence[str]) -> set[str]:
    """A class stands for its methods too, and a declared method for its overrides."""
    classes = graph.tx.nodes.ids(Filter(ids=tuple(ids), kinds=("class",)))
    members = graph.tx.nodes.ids(Filter(parents=tuple(classes), kinds=CALLABLE)) if classes else []
    declared = [node.id for node in graph.read([*ids, *members][:MOST_EDGES]) if is_declaration(node)]
    overrides = graph.tx.edges.of(declared, "in", relations=["overrides"]) if declared else []
    return {*ids, *members, *graph.allowed([edge.from_id for edge in overrides])}


def _confidence(calls: Calls) -> float:
    """A call through a known type is as good as certain."""
    return math.prod(call.confidence for call in calls if call.confidence <= UNSURE)
