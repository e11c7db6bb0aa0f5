"""Finds the path of calls that a question asks for: between two symbols, or from where a request or a job starts."""

import re
from collections.abc import Sequence
from itertools import pairwise

from loregraph.areas.code.flows.anchors import anchors
from loregraph.areas.code.flows.calls import CallGraph, Calls
from loregraph.areas.code.flows.shortest import shortest_path
from loregraph.areas.code.flows.steps import steps_of
from loregraph.areas.code.flows.subject import Subject
from loregraph.areas.code.flows.walks import Walker
from loregraph.areas.code.mentions import Mentions
from loregraph.areas.code.routes.handlers import Route
from loregraph.engine.retrieval.question import Question
from loregraph.engine.retrieval.retriever import Step
from loregraph.engine.symbols import symbols_named, whole_names
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_REACHES = r"reach(?:es)?|calls?|gets? to|leads? to|ends? up (?:in|at|calling)"
_TWO_ENDS = rf"\bfrom `?([\w.]+)\S* to `?([\w.]*\w)|\b(?:does|can) `?([\w.]+)\S* (?:{_REACHES}) `?([\w.]*\w)"
_FLOW = (
    rf"(?:how|when|where|^does|^can) (?!(?:do|can|should) (?:i|we)\b|to\b).* (?:{_REACHES}|gets? from|flows?)"
    r"|how (?:is|are) .* (?:\w+ed|built|made|sent|run|written|read|set)|how does .* get \w+ed"
    r"|what happens (?:when|on|after|during|for)|^(?:please )?(?:trace|follow)|trace (?:how|the|an?)"
    r"|(?:path|chain|way|get|calls) (?:from|between)|call (?:path|chain|flow)|flow (?:of|for|from)|walk (?:me )?through"
)
_MOST_CALLS, _MOST_UNASKED_CALLS = 8, 4
_MOST_ENDS, _MOST_ANCHORS = 4, 2


def find_path(
    tx: Transaction, question: Question, mentions: Mentions, hits: Sequence[Candidate], *, with_tests: bool
) -> list[Step]:
    """Returns nothing unless the question asks for a path or names its ends, and there is one that says something."""
    is_asked = question.asks(_FLOW) or (bool(mentions.routes) and question.asks("how (?:does|is)"))
    if not (is_asked or mentions.routes or len(mentions.named) > 1):
        return []
    flows = _Flows(tx, question, mentions, with_tests=with_tests)
    steps = flows.between_named(is_asked=is_asked)
    if steps or question.is_unasked:
        return steps
    if mentions.routes:
        return flows.of_route(is_asked=is_asked)
    return flows.of_subject(hits) if is_asked else []


class _Flows:
    def __init__(self, tx: Transaction, question: Question, mentions: Mentions, *, with_tests: bool) -> None:
        self._tx, self._question, self._mentions = tx, question, mentions
        self._graph, self._subject = CallGraph(tx, with_tests=with_tests), Subject(question)
        self._walker = Walker(self._graph, self._subject, from_route=bool(mentions.routes))

    def between_named(self, *, is_asked: bool) -> list[Step]:
        """Returns the shortest path between two things that the question names, in whichever direction there is one."""
        routes = {route.handler.id: route for route in self._mentions.routes}
        most = _MOST_CALLS if is_asked else _MOST_UNASKED_CALLS
        for first, second in pairwise(self._ends(is_asked)):
            for starts, ends in ((first, second), (second, first)):
                inline = {id: route.lines for id, route in routes.items() if route.lines}
                calls = shortest_path(self._graph, starts, ends, inline, most)
                if calls:
                    return self._steps(calls, calls[0].from_id, routes.get(calls[0].from_id), to_query=False)
        return []

    def of_route(self, *, is_asked: bool) -> list[Step]:
        """Returns the line that registers the named route, its handler, and if asked, where the handler leads."""
        routes = self._mentions.routes
        route = routes[0]
        if len(routes) > 1 and any(one.registered != route.registered or not one.registered for one in routes):
            return []
        calls = self._walker.down(route.handler.id, route.lines) if is_asked else ()
        steps = self._steps(calls, route.handler.id, route, to_query=bool(calls) or self._subject.wants_query)
        return steps if len({step.node.id for step in steps}) > 1 else []

    def of_subject(self, hits: Sequence[Candidate]) -> list[Step]:
        """Returns the path through the function that the question names, or whose name says best what it asks about."""
        named = [id for ids in self._mentions.named for id in ids]
        if len(self._mentions.named) > 1 and not self._subject.wants_query:
            return []  # no path joins them, and another would pass for one
        starts = sorted(self._graph.allowed(named)) if named else anchors(self._graph, self._subject, hits)
        for id in starts[:_MOST_ANCHORS]:
            calls = () if self._walker.is_the_write(id) else self._walker.down(id)
            calls = calls if named else (*self._walker.up(id, calls), *calls)
            if len(calls) > 1 or (calls and self._walker.queries(calls[-1].to_id)):
                return self._steps(calls, id, None, to_query=True)
        return []

    def _ends(self, is_asked: bool) -> list[Sequence[str]]:
        """In "from checkout to rate", plain words are names too."""
        routes = [route.handler.id for route in self._mentions.routes]
        ends: list[Sequence[str]] = [*filter(None, [routes]), *self._mentions.named]
        found = re.search(_TWO_ENDS, self._question.headline) if is_asked and len(ends) < 2 else None
        if found:
            names = [name for name in found.groups() if name]
            labels = [whole_names(symbols_named(self._tx, name), name) for name in names]
            spelled = [[label.id for label in some if label.lifecycle == "active"] for some in labels]
            ends = [routes or spelled[0], spelled[1]]
        return ends[:_MOST_ENDS] if all(ends) else []

    def _steps(self, calls: Calls, start: str, route: Route | None, *, to_query: bool) -> list[Step]:
        return steps_of(self._graph, calls, start, route, to_query=to_query, to_write=self._subject.wants_write)
