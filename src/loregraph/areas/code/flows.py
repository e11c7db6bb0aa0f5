"""Finds the path of calls that a question asks for: between two symbols, or from where a request or a job starts."""

import math
import re
from collections.abc import Collection, Sequence
from heapq import nlargest
from itertools import chain, combinations, pairwise
from typing import TYPE_CHECKING, NamedTuple

from loregraph.areas.code.excerpts import source_lines
from loregraph.areas.code.mentions import Mentions
from loregraph.areas.code.navigation import through_bases, to_overrides
from loregraph.areas.code.quoting import one_short_line
from loregraph.engine.retrieval.features import terms_of
from loregraph.engine.retrieval.question import Question
from loregraph.engine.retrieval.retriever import Step
from loregraph.engine.symbols import symbols_named, whole_names
from loregraph.language.roles import FILE_ROLE
from loregraph.language.terms import humps, index_terms
from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge, Node
from loregraph.store.protocol import Direction, Transaction
from loregraph.store.values import Candidate

if TYPE_CHECKING:
    from loregraph.areas.code.routes import Route

_REACHES = r"reach(?:es)?|calls?|gets? to|leads? to|ends? up (?:in|at|calling)"
_TWO_ENDS = rf"\bfrom `?([\w.]+)\S* to `?([\w.]*\w)|\b(?:does|can) `?([\w.]+)\S* (?:{_REACHES}) `?([\w.]*\w)"
_FLOW = (
    rf"(?:how|when|where|^does|^can) (?!(?:do|can|should) (?:i|we)\b|to\b).* (?:{_REACHES}|gets? from|flows?)"
    r"|how (?:is|are) .* (?:\w+ed|built|made|sent|run|written|read|set)|how does .* get \w+ed"
    r"|what happens (?:when|on|after|during|for)|^(?:please )?(?:trace|follow)|trace (?:how|the|an?)"
    r"|(?:path|chain|way|get|calls) (?:from|between)|call (?:path|chain|flow)|flow (?:of|for|from)|walk (?:me )?through"
)
_STORAGE = r"database|db|sql|postgres\w*|mysql|sqlite"
_ASKING_WORDS = (
    "how happen happens trace follow flow path chain call called reach get lead end up down work works route request "
    "handler handled code function file walk through step database db sql"
)
_COMMON_WORDS = (
    "get find fetch load read list one all create add insert save store update set delete remove do run handle handler"
)
_QUERY = (
    r"\b(?:[dD][bB]|tx|conn|connection|cursor|pool|knex|prisma|client\.\w+)\b[\w.()]*\."
    r"(?i:query|exec|find|first|where|create|save|insert|update|upsert|delete|select|commit|scalar|count|get\b)\w*\("
    r"|\b(?:raw_?[qQ]uery|sqlx::query\w*!?|session\.(?:query|exec|scalar|commit)\w*)\(|\$queryRaw"
    r"|\.(?:objects|query)\.\w+\(|\b[A-Z]\w+\.(?:where|find_by)\b"
)
_SQL = r"\b(?:SELECT\b|INSERT INTO|UPDATE \w+|DELETE FROM)"
_WRITE = r"(?i)\.(?:create|save|insert|update|upsert|delete|commit)\w*\(|\b(?:insert into|delete from|update \w+\s+set)"
_CALLABLE = ("function", "method")
_CALLERS = (*_CALLABLE, "file")
_MOST_CALLS, _MOST_UNASKED_CALLS, _MOST_CALLERS = 8, 4, 3
_MOST_EDGES = 3000  # at each distance
_MOST_ENDS, _MOST_CANDIDATES, _MOST_ANCHORS, _BEAM, _DEPTH = 4, 30, 2, 6, 5
_UNSURE = 0.7  # the confidence of a call that leads to one of several
_LEAST_CONFIDENCE = 0.2  # of a whole path: two guesses at most
# What a step is worth, where a name that has all of the question's subject is worth 1. A step must bring more than
# it costs, and a helper that is called from everywhere is no part of any one flow.
_IN_BODY, _FOR_LENGTH, _FOR_QUERY, _STEP_COST, _CALLER_COST = 0.2, 0.2, 0.5, 0.3, 0.1
_FOR_WRITE = 1.0  # the lookups of a request that writes only prepare it
_LONG = 40  # lines
# Of the subject: what must be in a function's name and path, what in a name that has no other word, and in a caller's.
_IN_PLACE, _IN_PLAIN_NAME, _IN_CALLER = 0.85, 0.5, 0.25

_Calls = tuple[Edge, ...]


class _Walk(NamedTuple):
    score: float
    calls: _Calls
    end: str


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
        self._without_prop = None if with_tests else FILE_ROLE
        self._nodes: dict[str, Node] = {}
        self._querying: dict[str, bool] = {}
        self._wants_query = question.asks(_STORAGE)
        self._wants_write = question.asks(r"(?:post|put|patch|delete)`? \S*/\S*|created|saved|updated|deleted")
        # Code has `login` where a question has "logs in".
        words = re.sub(r"\b(log|sign)(?:s|ged|ed|ging|ing)? (in|out|up)\b", r"\1\2", question.headline)
        terms = {term for term in index_terms(words)[0] if term.isalpha()} - terms_of(_ASKING_WORDS)
        new = terms - set(index_terms(question.headline)[0])
        self._subject = {term: question.weights[term] for term in sorted(terms & question.weights.keys())}
        self._subject |= dict.fromkeys(sorted(new), question.full_weight)

    def between_named(self, *, is_asked: bool) -> list[Step]:
        """Returns the shortest path between two things that the question names, in whichever direction there is one."""
        routes = {route.handler.id: route for route in self._mentions.routes}
        for first, second in pairwise(self._ends(is_asked)):
            for starts, ends in ((first, second), (second, first)):
                inline = {id: route.lines for id, route in routes.items() if route.lines}
                calls = self._shortest(starts, ends, inline, _MOST_CALLS if is_asked else _MOST_UNASKED_CALLS)
                if calls:
                    return self._steps(calls, calls[0].from_id, routes.get(calls[0].from_id), to_query=False)
        return []

    def of_route(self, *, is_asked: bool) -> list[Step]:
        """Returns the line that registers the named route, its handler, and if asked, where the handler leads."""
        routes = self._mentions.routes
        route = routes[0]
        if len(routes) > 1 and any(one.registered != route.registered or not one.registered for one in routes):
            return []
        calls = self._down(route.handler.id, route.lines) if is_asked else ()
        steps = self._steps(calls, route.handler.id, route, to_query=bool(calls) or self._wants_query)
        return steps if len({step.node.id for step in steps}) > 1 else []

    def of_subject(self, hits: Sequence[Candidate]) -> list[Step]:
        """Returns the path through the function that the question names, or whose name says best what it asks about."""
        named = [id for ids in self._mentions.named for id in ids]
        if len(self._mentions.named) > 1 and not self._wants_query:
            return []  # no path joins them, and another would pass for one
        for id in (sorted(self._allowed(named, _CALLABLE)) if named else self._anchors(hits))[:_MOST_ANCHORS]:
            is_the_end = self._wants_write and self._queries(id) and _writes(self._nodes[id])
            calls = () if is_the_end else self._down(id)
            calls = calls if named else (*self._up(id, calls), *calls)
            if len(calls) > 1 or (calls and self._queries(calls[-1].to_id)):
                return self._steps(calls, id, None, to_query=True)
        return []

    def _anchors(self, hits: Sequence[Candidate]) -> list[str]:
        """Returns the functions whose names and paths say what the subject is, the best first."""
        tx, scores = self._tx, dict[str, float]()
        holding: set[int] = set()
        rarest = nlargest(3, self._subject, key=self._subject.__getitem__)
        for pair in combinations(rarest, min(2, len(rarest))):
            holding.update(tx.passages.matching(pair, Filter(kinds=_CALLABLE), _MOST_CANDIDATES, "code", every=True))
        passages = [one for one in (*hits, *tx.passages.get(holding)) if one.kind in _CALLABLE]
        titled = {one.node_id for one in passages if self._share(one.heading.rpartition(".")[2])}
        for node in self._read(self._allowed(titled, _CALLABLE)):
            said = f"{node.title} {' '.join(node.props['path'].split('/')[-2:])}"
            name = node.title.rpartition(".")[2]
            aptness, is_phrase = self._aptness(name), len(terms_of(name) & self._subject.keys()) > 1
            if self._share(said) >= _IN_PLACE or (is_phrase and aptness == self._share(name) >= _IN_PLAIN_NAME):
                scores[node.id] = self._share(said) + aptness + 3 * self._substance(node)
        overrides = tx.edges.of(scores, "out", relations=["overrides"]) if scores else []
        special = {edge.from_id for edge in overrides if edge.to_id in scores}
        return sorted((id for id in scores if id not in special), key=lambda id: -scores[id])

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

    def _shortest(self, starts: Sequence[str], ends: Sequence[str], inline: dict[str, range], most: int) -> _Calls:
        """Searches from both ends. A function that is only handed over counts if no path has calls alone."""
        first, last = self._with_members(starts), self._with_members(ends)
        if not first.isdisjoint(last):
            return ()
        for relations in (("calls",), ("calls", "references")):
            reached: dict[Direction, dict[str, _Calls]] = {
                "out": dict.fromkeys(first, ()),
                "in": dict.fromkeys(last, ()),
            }
            frontiers: dict[Direction, list[str]] = {"out": sorted(first), "in": sorted(last)}
            for _ in range(most):
                side = min(frontiers, key=lambda side: len(frontiers[side]))
                edges = [edge for edge in self._calls(frontiers[side], side, relations) if _is_within(edge, inline)]
                frontiers[side] = self._advance(reached[side], edges, side, first | last)
                both = reached["out"].keys() & reached["in"].keys()
                met = [reached["out"][id] + reached["in"][id] for id in frontiers[side] if id in both]
                if sure := [calls for calls in met if _confidence(calls) > _LEAST_CONFIDENCE]:
                    return min(sure, key=lambda calls: (len(calls), -_confidence(calls)))
                if not frontiers[side]:
                    break
        return ()

    def _advance(self, reached: dict[str, _Calls], edges: list[Edge], side: Direction, ends: set[str]) -> list[str]:
        """Adds to `reached` what the edges lead to, and returns that."""
        new: dict[str, _Calls] = {}
        for edge in edges:
            near, far = (edge.from_id, edge.to_id) if side == "out" else (edge.to_id, edge.from_id)
            calls = (*reached[near], edge) if side == "out" else (edge, *reached[near])
            if far not in reached and _confidence(calls) > (_confidence(new[far]) if far in new else _LEAST_CONFIDENCE):
                new[far] = calls
        kept = self._allowed(new, _CALLABLE) | (ends & new.keys())
        reached |= {id: new[id] for id in kept}
        return sorted(kept)

    def _with_members(self, ids: Sequence[str]) -> set[str]:
        """A class stands for its methods too, and a declared method for its overrides."""
        classes = self._tx.nodes.ids(Filter(ids=tuple(ids), kinds=("class",)))
        members = self._tx.nodes.ids(Filter(parents=tuple(classes), kinds=_CALLABLE)) if classes else []
        declared = [node.id for node in self._read([*ids, *members][:_MOST_EDGES]) if _is_declaration(node)]
        overrides = self._tx.edges.of(declared, "in", relations=["overrides"]) if declared else []
        return {*ids, *members, *self._allowed([edge.from_id for edge in overrides], _CALLABLE)}

    def _calls(self, ids: Collection[str], side: Direction, relations: Sequence[str] = ("calls",)) -> list[Edge]:
        """With those that go through a declared method to its overrides. The earliest in their callers come first."""
        edges = self._tx.edges.of(ids, side, relations=relations, limit=_MOST_EDGES)
        indirect = to_overrides(self._tx, edges) if side == "out" else through_bases(self._tx, ids)
        edges += [edge for edge in indirect if edge.relation in relations]
        return sorted(edges, key=lambda edge: (str(edge.source), edge.props.get("lines", []), edge.to_id))

    def _down(self, start: str, lines: range | None = None) -> _Calls:
        """Returns the calls that have most to do with the question. They end at a query if that is asked."""
        beam = [_Walk(0.0, (), start)]
        walks = list(beam)
        for _ in range(_DEPTH):
            ends = {walk.end: walk for walk in beam}
            edges = [edge for edge in self._calls(ends, "out") if _is_within(edge, {start: lines} if lines else {})]
            where = Filter(ids=tuple({edge.to_id for edge in edges}), kinds=_CALLABLE, without_prop=self._without_prop)
            callers = self._tx.edges.busiest("calls", where) if edges else {}
            worths = {node.id: self._worth(node, callers[node.id]) for node in self._read(callers)}
            further: dict[str, _Walk] = {}
            for edge in edges:
                walk, id = ends[edge.from_id], edge.to_id
                if id in worths and id != start and all(id != call.to_id for call in walk.calls):
                    score = walk.score + worths[id] - (0.9 - min(0.9, edge.confidence))
                    if id not in further or score > further[id].score:
                        further[id] = _Walk(score, (*walk.calls, edge), id)
            best = sorted(further.values(), key=lambda walk: -walk.score)[: 4 * _BEAM]
            walks += best
            beam = [walk for walk in best if not (self._wants_query and self._queries(walk.end))][:_BEAM]
        return self._best(walks, lines)

    def _best(self, walks: list[_Walk], lines: range | None) -> _Calls:
        """The first walk has no call. It is the best if nothing speaks for another."""
        querying = [walk for walk in walks[1:] if self._queries(walk.end)]
        if self._wants_query and _query_lines(self._read([walks[0].end])[0], lines):
            querying.append(walks[0])
        writing = {walk.end for walk in querying if self._wants_write and _writes(self._nodes[walk.end])}
        queries = {walk.end for walk in querying}
        if self._wants_query:
            walks = querying
        elif self._wants_write:
            walks = [one for one in walks if one.end in writing or (self._is_steered(one) and one.end not in queries)]
        elif not self._mentions.routes or len({walk.calls[0].to_id for walk in querying}) != 1:
            # Only a handler that has one way to its data needs no steering.
            walks = [walk for walk in walks if self._is_steered(walk)]

        def score(walk: _Walk) -> float:
            return walk.score + (_FOR_QUERY if walk.end in queries else 0) + (_FOR_WRITE if walk.end in writing else 0)

        best = max(walks, key=score, default=None)
        return best.calls if best and (self._wants_query or score(best) > 0) else ()

    def _is_steered(self, walk: _Walk) -> bool:
        return any(self._share(self._nodes[call.to_id].title) for call in walk.calls)

    def _queries(self, id: str) -> bool:
        if id not in self._querying:
            self._querying[id] = bool(_query_lines(self._read([id])[0]))
        return self._querying[id]

    def _up(self, id: str, below: _Calls) -> _Calls:
        """Returns the calls that lead to a function: from callers named after the subject, and then a sole caller."""
        calls: _Calls = ()
        for _ in range(_MOST_CALLERS):
            seen = {id, *(call.to_id for call in (*calls, *below))}
            edges = [edge for edge in self._calls([id], "in", ("calls", "references")) if edge.from_id not in seen]
            callers = {node.id: node for node in self._read(self._allowed({e.from_id for e in edges}, _CALLERS))}
            edges = [edge for edge in edges if edge.from_id in callers and edge.confidence >= _UNSURE]
            # A file refers to each function that it decorates, but not at a line of its own.
            edges = [edge for edge in edges if edge.relation == "calls" or not _is_decoration(edge, self._nodes[id])]
            aptness = {
                key: self._aptness(node.title.rpartition(".")[2]) if node.parent else self._share(node.title)
                for key, node in callers.items()
            }
            best = max(edges, key=lambda edge: aptness[edge.from_id], default=None)
            if not best or (len(edges) > 1 and aptness[best.from_id] < _IN_CALLER):
                break
            calls, id = (best, *calls), best.from_id
            if best.relation != "calls" or not self._share(callers[id].title):  # such as the line of a route
                break
        return calls

    def _worth(self, node: Node, callers: int) -> float:
        holder, _, name = node.title.rpartition(".")
        about = max(self._aptness(name), self._share(holder) / 4) + _IN_BODY * self._share(node.body)
        return about + self._substance(node) - _STEP_COST - _CALLER_COST * math.log(max(1, callers))

    def _aptness(self, name: str) -> float:
        """As `_share`, but less for each word that takes the name to another subject."""
        words = {term for hump in humps(name) for term in terms_of(hump)}
        asked, others = words & self._subject.keys(), words - self._subject.keys() - terms_of(_COMMON_WORDS)
        return self._share(name) * len(asked) / len(asked | others) if asked else 0.0

    def _substance(self, node: Node) -> float:
        return float(_FOR_LENGTH * min(1.0, (node.props["end_line"] - node.props["line"]) / _LONG))

    def _share(self, text: str) -> float:
        """Returns how much of the question's subject the text holds, from 0 to 1."""
        terms = set(index_terms(text)[0])
        held = sum(weight for term, weight in self._subject.items() if term in terms)
        return held / sum(self._subject.values()) if held else 0.0

    def _allowed(self, ids: Collection[str], kinds: tuple[str, ...]) -> set[str]:
        where = Filter(ids=tuple(ids), kinds=kinds, without_prop=self._without_prop)
        return set(self._tx.nodes.ids(where)) if ids else set()

    def _read(self, ids: Collection[str]) -> list[Node]:
        if missing := set(ids) - self._nodes.keys():
            self._nodes |= self._tx.nodes.get(missing)
        return [self._nodes[id] for id in sorted(ids)]

    def _steps(self, calls: _Calls, start: str, route: "Route | None", *, to_query: bool) -> list[Step]:
        """Each is at the line of its call, and the last at its query or else its head."""
        end = calls[-1].to_id if calls else start
        self._read([end, *(call.from_id for call in calls)])
        steps = [_step(*route.registered)] if route and route.registered else []
        remark = ""
        for place, call in enumerate(calls):
            node = self._nodes[call.from_id]
            lines = call.props.get("lines") or [node.props["line"]]
            if route and route.lines and not place:
                lines = [line for line in lines if line in route.lines]
            steps.append(_step(node, lines[0], remark))
            remark = _remark(call)
        last = self._nodes[end]
        queries = _query_lines(last) if to_query else {}
        writes = _write_lines(last) if queries and self._wants_write else []
        steps.append(_step(last, next(chain(writes, queries), last.props["line"]), remark))
        return [step for place, step in enumerate(steps) if not place or step[:2] != steps[place - 1][:2]]


def _step(node: Node, line: int, remark: str = "") -> Step:
    code = source_lines(node).get(line) or node.props.get("signature", "")
    return Step(node, line, one_short_line(code), remark)


def _remark(call: Edge) -> str:
    """Says of the callee why it may not be the one that runs, or not at once."""
    if call.relation != "calls":
        return "passed as a value"
    return "one of several" if call.confidence <= _UNSURE else ""


def _query_lines(node: Node, within: range | None = None) -> dict[int, str]:
    """Returns by number the lines at which a function seems to query a database."""
    for pattern in (_QUERY, _SQL) if node.parent or within else ():
        found = {
            number: text
            for number, text in (source_lines(node) if re.search(pattern, node.body) else {}).items()
            if (not within or number in within) and re.search(pattern, text) and not re.match(r"\s*(?://|#|\*)", text)
        }
        if found:
            return found
    return {node.props["line"]: ""} if "Repository." in node.title and _is_declaration(node) else {}


def _write_lines(node: Node) -> list[int]:
    queries, lines = _query_lines(node), source_lines(node).items()
    return [at for at, text in lines if re.search(_WRITE, text) and (at in queries or re.search(_SQL, text))]


def _writes(node: Node) -> bool:
    """A declared method has only its name to tell by."""
    return bool(node.parent and re.search(_WRITE, f"{node.title}(" if _is_declaration(node) else node.body))


def _is_declaration(node: Node) -> bool:
    """Whether it is a method with no code to speak of, as those of an interface are."""
    last = node.body.rstrip().rpartition("\n")[2]
    if node.props["path"].endswith((".py", ".rb")):
        return node.kind == "method" and re.search(r'\.\.\.$|\bpass$|"""$|NotImplementedError', last) is not None
    return node.kind == "method" and "}" not in last


def _is_decoration(edge: Edge, function: Node) -> bool:
    above = range(function.props["first_line"], function.props["line"] + 1)
    return edge.source == function.source and all(line in above for line in edge.props.get("lines", ()))


def _is_within(edge: Edge, inline: dict[str, range]) -> bool:
    """Of what holds an inline handler, only the handler's own calls count."""
    lines = inline.get(edge.from_id)
    return lines is None or any(line in lines for line in edge.props.get("lines", ()))


def _confidence(calls: _Calls) -> float:
    """A call through a known type is as good as certain."""
    return math.prod(call.confidence for call in calls if call.confidence <= _UNSURE)
