"""Finds symbols, and follows their edges one step."""

from collections.abc import Collection, Iterable, Sequence

from loregraph.areas.code import COMMIT, MANIFEST
from loregraph.areas.code.linearization import order_of
from loregraph.areas.code.results import Call, Hierarchy
from loregraph.engine.lookups import ends_of, parts_of
from loregraph.engine.symbols import symbol_key, symbols_named, whole_names
from loregraph.engine.write.refs import cite, resolve
from loregraph.language.decoding import clean
from loregraph.model.errors import InvalidInput, NotFound, quoted
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import LIVING, Edge, Node, Ref
from loregraph.store.protocol import Direction, Transaction

_USES = ("calls", "references")
_MOST_NAMES = 1_000_000
_THROUGH_BASE = 0.5


def code_at(tx: Transaction, ref: Ref) -> Node:
    node = resolve(tx, ref, symbols_first=True)
    if node.kind == COMMIT or all(kind.name != node.kind for kind in MANIFEST.kinds):
        raise InvalidInput(f"{quoted(node.title or node.id)} is not code; its kind is {node.kind}")
    if node.lifecycle == "gone":
        raise NotFound(f"{cite(tx, node)} is gone")
    return node


def find(tx: Transaction, name: str, kinds: tuple[str, ...], limit: int) -> list[Node]:
    """Within each degree of likeness, the most called come first."""
    name = clean(name).strip()
    exact, start, word = symbols_named(tx, name), symbol_key(""), name.casefold()
    tiers = [whole_names(exact, name), exact, symbols_named(tx, name, any_case=True)]
    keys = [key for key in tx.nodes.keys_from(start, _MOST_NAMES) if word in key[len(start) :]]
    for some in ([key for key in keys if key.startswith(start + word)], keys):
        tiers.append(
            [label for labels in tx.nodes.named(sorted(some, key=len)[: 5 * limit]).values() for label in labels]
        )
    found: dict[str, int] = {}
    for ids in (tuple(label.id for label in tier) for tier in tiers):
        if len(found) < limit:
            found |= tx.edges.busiest("calls", Filter(ids=ids, kinds=kinds), limit)
    nodes = tx.nodes.get(list(found)[:limit])
    return [nodes[id] for id in list(found)[:limit]]


def outline(tx: Transaction, node: Node) -> list[Node]:
    parts = tx.nodes.get(parts_of(tx, [node.id], LIVING)).values()
    return sorted(parts, key=lambda part: (part.props["line"], len(part.title)))


def callers(tx: Transaction, node: Node) -> list[Call]:
    """A file's are those of its symbols, from outside it."""
    ids = [node.id] if node.parent else parts_of(tx, [node.id], LIVING)
    direct = [edge for edge in tx.edges.of(ids, "in", relations=_USES) if node.parent or edge.source != node.source]
    known = {(edge.from_id, edge.to_id) for edge in direct}
    return as_calls(tx, [*direct, *(e for e in through_bases(tx, ids) if (e.from_id, e.to_id) not in known)])


def callees(tx: Transaction, node: Node) -> list[Call]:
    return as_calls(tx, tx.edges.of([node.id], "out", relations=_USES))


def through_bases(tx: Transaction, ids: Collection[str]) -> list[Edge]:
    """The calls of a declared method with many overrides, as calls of those overrides which are among `ids`."""
    standing_for = {id: id for id in ids}
    for edge in _closure(tx, ids, "out", "overrides"):
        standing_for.setdefault(edge.to_id, standing_for[edge.from_id])
    bases = standing_for.keys() - ids
    return [
        replace(edge, to_id=standing_for[edge.to_id], confidence=min(edge.confidence, _THROUGH_BASE))
        for edge in (tx.edges.of(bases, "in", relations=_USES) if bases else ())
        if edge.props.get("virtual")
    ]


def to_overrides(tx: Transaction, calls: Iterable[Edge]) -> list[Edge]:
    """Those of the calls that lead to a declared method with many overrides, as calls of each override."""
    virtual = [call for call in calls if call.props.get("virtual")]
    bases = {call.to_id for call in virtual}
    overrides = {base: _closure(tx, [base], "in", "overrides") for base in bases}
    return [
        replace(call, to_id=edge.from_id, confidence=min(call.confidence, _THROUGH_BASE))
        for call in virtual
        for edge in overrides[call.to_id]
    ]


def as_calls(tx: Transaction, edges: Sequence[Edge]) -> list[Call]:
    """By the place of the call."""
    nodes, calls = tx.nodes.get(ends_of(edges)), []
    for edge in edges:
        lines = tuple(edge.props.get("lines") or [nodes[edge.from_id].props.get("line", 1)])
        calls.append(Call(nodes[edge.from_id], nodes[edge.to_id], edge.confidence, lines[0], lines, edge.relation))
    return sorted(calls, key=lambda call: (str(call.caller.source), call.line, -call.confidence, call.callee.title))


def hierarchy(tx: Transaction, node: Node) -> Hierarchy:
    if node.kind not in ("class", "method"):
        raise InvalidInput(f"{cite(tx, node)} is a {node.kind}; only a class or a method has a hierarchy")
    relation = "inherits" if node.kind == "class" else "overrides"
    up, down = _closure(tx, [node.id], "out", relation), _closure(tx, [node.id], "in", relation)
    bases: dict[str, list[str]] = {}
    for edge in sorted(up, key=lambda edge: edge.props.get("order", 0)):
        bases.setdefault(edge.from_id, []).append(edge.to_id)
    above = order_of(node.id, bases, {})[1:]
    below = [id for id in dict.fromkeys(edge.from_id for edge in down) if id != node.id]
    nodes = tx.nodes.get([*above, *below])
    return Hierarchy(node, [nodes[id] for id in above], [nodes[id] for id in below], [*up, *down])


def _closure(tx: Transaction, ids: Iterable[str], direction: Direction, relation: str) -> list[Edge]:
    """The nearest first."""
    found, seen = list[Edge](), set(ids)
    frontier = set(seen)
    while frontier:
        edges = tx.edges.of(sorted(frontier), direction, relations=[relation])
        frontier = ends_of(edges) - seen
        found += edges
        seen |= frontier
    return found
