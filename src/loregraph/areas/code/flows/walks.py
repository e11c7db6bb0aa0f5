"""Follows calls from one function, down toward a question's subject and up to where its flow starts."""

import math
from typing import NamedTuple

from loregraph.areas.code.flows.calls import CALLABLE, UNSURE, CallGraph, Calls, is_within
from loregraph.areas.code.flows.queries import query_lines, writes
from loregraph.areas.code.flows.subject import Subject, substance
from loregraph.model.nodes import Edge, Node

_CALLERS = (*CALLABLE, "file")
_BEAM, _DEPTH, _MOST_CALLERS = 6, 5, 3
# What a step is worth, where a name that has all of the question's subject is worth 1. A step must bring more than
# it costs, and a helper that is called from everywhere is no part of any one flow.
_IN_BODY, _FOR_QUERY, _STEP_COST, _CALLER_COST = 0.2, 0.5, 0.3, 0.1
_FOR_WRITE = 1.0  # the lookups of a request that writes only prepare it
_IN_CALLER = 0.25  # of the subject, in the name of the caller that is chosen among several


class _Walk(NamedTuple):
    score: float
    calls: Calls
    end: str


class Walker:
    def __init__(self, graph: CallGraph, subject: Subject, *, from_route: bool) -> None:
        self._graph, self._subject, self._from_route = graph, subject, from_route
        self._querying: dict[str, bool] = {}

    def down(self, start: str, lines: range | None = None) -> Calls:
        """Returns the calls that have most to do with the question. They end at a query if that is asked."""
        beam = [_Walk(0.0, (), start)]
        walks = list(beam)
        for _ in range(_DEPTH):
            ends = {walk.end: walk for walk in beam}
            edges = [
                edge for edge in self._graph.calls(ends, "out") if is_within(edge, {start: lines} if lines else {})
            ]
            callers = self._graph.caller_counts({edge.to_id for edge in edges})
            worths = {node.id: self._worth(node, callers[node.id]) for node in self._graph.read(callers)}
            further: dict[str, _Walk] = {}
            for edge in edges:
                walk, id = ends[edge.from_id], edge.to_id
                if id in worths and id != start and all(id != call.to_id for call in walk.calls):
                    score = walk.score + worths[id] - (0.9 - min(0.9, edge.confidence))
                    if id not in further or score > further[id].score:
                        further[id] = _Walk(score, (*walk.calls, edge), id)
            best = sorted(further.values(), key=lambda walk: -walk.score)[: 4 * _BEAM]
            walks += best
            beam = [walk for walk in best if not (self._subject.wants_query and self.queries(walk.end))][:_BEAM]
        return self._best(walks, lines)

    def _best(self, walks: list[_Walk], lines: range | None) -> Calls:
        """The first walk has no call. It is the best if nothing speaks for another."""
        querying = [walk for walk in walks[1:] if self.queries(walk.end)]
        if self._subject.wants_query and query_lines(self._graph.node(walks[0].end), lines):
            querying.append(walks[0])
        writing = {walk.end for walk in querying if self.is_the_write(walk.end)}
        queries = {walk.end for walk in querying}
        if self._subject.wants_query:
            walks = querying
        elif self._subject.wants_write:
            walks = [one for one in walks if one.end in writing or (self._is_steered(one) and one.end not in queries)]
        elif not self._from_route or len({walk.calls[0].to_id for walk in querying}) != 1:
            # Only a handler that has one way to its data needs no steering.
            walks = [walk for walk in walks if self._is_steered(walk)]

        def score(walk: _Walk) -> float:
            return walk.score + (_FOR_QUERY if walk.end in queries else 0) + (_FOR_WRITE if walk.end in writing else 0)

        best = max(walks, key=score, default=None)
        return best.calls if best and (self._subject.wants_query or score(best) > 0) else ()

    def _is_steered(self, walk: _Walk) -> bool:
        return any(self._subject.share(self._graph.node(call.to_id).title) for call in walk.calls)

    def is_the_write(self, id: str) -> bool:
        """Whether a write is asked for, and the function makes one."""
        return self._subject.wants_write and self.queries(id) and writes(self._graph.node(id))

    def queries(self, id: str) -> bool:
        if id not in self._querying:
            self._querying[id] = bool(query_lines(self._graph.node(id)))
        return self._querying[id]

    def up(self, id: str, below: Calls) -> Calls:
        """Returns the calls that lead to a function: from callers named after the subject, and then a sole caller."""
        calls: Calls = ()
        for _ in range(_MOST_CALLERS):
            seen = {id, *(call.to_id for call in (*calls, *below))}
            edges = [
                edge for edge in self._graph.calls([id], "in", ("calls", "references")) if edge.from_id not in seen
            ]
            allowed = self._graph.allowed({edge.from_id for edge in edges}, _CALLERS)
            callers = {node.id: node for node in self._graph.read(allowed)}
            edges = [edge for edge in edges if edge.from_id in callers and edge.confidence >= UNSURE]
            # A file refers to each function that it decorates, but not at a line of its own.
            function = self._graph.node(id)
            edges = [edge for edge in edges if edge.relation == "calls" or not _is_decoration(edge, function)]
            aptness = {
                key: self._subject.aptness(node.title.rpartition(".")[2])
                if node.parent
                else self._subject.share(node.title)
                for key, node in callers.items()
            }
            best = max(edges, key=lambda edge: aptness[edge.from_id], default=None)
            if not best or (len(edges) > 1 and aptness[best.from_id] < _IN_CALLER):
                break
            calls, id = (best, *calls), best.from_id
            if best.relation != "calls" or not self._subject.share(callers[id].title):  # such as the line of a route
                break
        return calls

    def _worth(self, node: Node, callers: int) -> float:
        holder, _, name = node.title.rpartition(".")
        about = max(self._subject.aptness(name), self._subject.share(holder) / 4) + _IN_BODY * self._subject.share(
            node.body
        )
        return about + substance(node) - _STEP_COST - _CALLER_COST * math.log(max(1, callers))


def _is_decoration(edge: Edge, function: Node) -> bool:
    above = range(function.props["first_line"], function.props["line"] + 1)
    return edge.source == function.source and all(line in above for line in edge.props.get("lines", ()))
