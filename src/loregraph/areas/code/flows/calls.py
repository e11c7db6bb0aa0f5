"""The calls among the functions that may be on a path."""

import re
from collections.abc import Collection, Mapping, Sequence

from loregraph.areas.code.navigation import through_bases, to_overrides
from loregraph.language.roles import FILE_ROLE
from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge, Node
from loregraph.store.protocol import Direction, Transaction

Calls = tuple[Edge, ...]
CALLABLE = ("function", "method")
MOST_EDGES = 3000  # at each distance
UNSURE = 0.7  # the confidence of a call that leads to one of several


class CallGraph:
    def __init__(self, tx: Transaction, *, with_tests: bool) -> None:
        self.tx = tx
        self._without_prop = None if with_tests else FILE_ROLE
        self._nodes: dict[str, Node] = {}

    def node(self, id: str) -> Node:
        return self.read([id])[0]

    def read(self, ids: Collection[str]) -> list[Node]:
        if missing := set(ids) - self._nodes.keys():
            self._nodes |= self.tx.nodes.get(missing)
        return [self._nodes[id] for id in sorted(ids)]

    def allowed(self, ids: Collection[str], kinds: tuple[str, ...] = CALLABLE) -> set[str]:
        where = Filter(ids=tuple(ids), kinds=kinds, without_prop=self._without_prop)
        return set(self.tx.nodes.ids(where)) if ids else set()

    def calls(self, ids: Collection[str], side: Direction, relations: Sequence[str] = ("calls",)) -> list[Edge]:
        """With those that go through a declared method to its overrides. The earliest in their callers come first."""
        edges = self.tx.edges.of(ids, side, relations=relations, limit=MOST_EDGES)
        indirect = to_overrides(self.tx, edges) if side == "out" else through_bases(self.tx, ids)
        edges += [edge for edge in indirect if edge.relation in relations]
        return sorted(edges, key=lambda edge: (str(edge.source), edge.props.get("lines", []), edge.to_id))

    def caller_counts(self, ids: Collection[str]) -> Mapping[str, int]:
        """Returns only those of the functions that are allowed."""
        where = Filter(ids=tuple(ids), kinds=CALLABLE, without_prop=self._without_prop)
        return self.tx.edges.busiest("calls", where) if ids else {}


def is_declaration(node: Node) -> bool:
    """Whether it is a method with no code to speak of, as those of an interface are."""
    last = node.body.rstrip().rpartition("\n")[2]
    if node.props["path"].endswith((".py", ".rb")):
        return node.kind == "method" and re.search(r'\.\.\.$|\bpass$|"""$|NotImplementedError', last) is not None
    return node.kind == "method" and "}" not in last


def is_within(edge: Edge, inline: dict[str, range]) -> bool:
    """Of what holds an inline handler, only the handler's own calls count."""
    lines = inline.get(edge.from_id)
    return lines is None or any(line in lines for line in edge.props.get("lines", ()))
