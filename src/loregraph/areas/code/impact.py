"""Follows edges backward from a change, to what it can affect."""

import posixpath
import re
from collections.abc import Iterable, Mapping, Sequence

from loregraph.areas.code.navigation import through_bases
from loregraph.areas.code.results import Affected, Impact
from loregraph.engine.anchors import as_anchors
from loregraph.engine.refs import path_ref
from loregraph.engine.writing import parts_of
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Edge, Node
from loregraph.model.results import Anchored
from loregraph.store.protocol import Transaction

_SPREADING = ("calls", "references", "inherits")
_FIRST_STEP = (*_SPREADING, "imports", "overrides")
_EDGES_PER_NODE = 4
_TEST_FILE = re.compile(
    r"(?:^|/)(?:tests?\.py|test_[^/]*|[^/]*[_.-](?:test|spec|unittest)\.\w+|[^/]*[a-z0-9]Tests?\.(?:java|cs))$"
    r"|(?:^|/)(?:tests?|__tests__)/.*\.(?:[cm]?[jt]sx?|rs|c|cc|cpp)$"
)


def is_test(path: str) -> bool:
    return _TEST_FILE.search(path) is not None


def of_node(tx: Transaction, node: Node, depth: int, limit: int) -> Impact:
    """To change a class or a file is to change any of its symbols."""
    parts = tx.nodes.labels(Filter(ids=tuple(parts_of(tx, [node.id], LIVING)), lifecycles=None))
    return spread(tx, {node.id: path_ref(node)} | {part.id: path_ref(part) for part in parts}, (), depth, limit)


def spread(tx: Transaction, changed: Mapping[str, str], lost: Sequence[Edge], depth: int, limit: int) -> Impact:
    """`changed` has the ref of each id. `lost` has the edges that led to those which are removed."""
    reached, truncated = _walk(tx, changed, lost, depth, limit)
    nodes = tx.nodes.get(reached)
    refs = {**changed, **{id: path_ref(node) for id, node in nodes.items()}}
    affected: dict[str, Affected] = {}
    for id, edge in ((id, edge) for id, edge in reached.items() if id in nodes):
        before = affected.get(edge.to_id)
        path = [refs[edge.to_id], *(before.path if before else ())]
        line = next(iter(edge.props.get("lines", ())), nodes[id].props.get("line", 1))
        confidence = min(edge.confidence, before.confidence if before else 1.0)
        affected[id] = Affected(nodes[id], path, edge.relation, line, confidence)
    warning = f"only the nearest {limit:,} symbols were looked at, so tests may be missing; raise the limit"
    notes = _notes(tx, [*changed, *affected])
    return Impact([], list(affected.values()), _tests(refs.values()), notes, truncated, [warning] * truncated)


def _walk(
    tx: Transaction, changed: Mapping[str, str], lost: Sequence[Edge], depth: int, limit: int
) -> tuple[dict[str, Edge], bool]:
    """The edge by which each node is reached first, and whether the limit ended the walk."""
    reached: dict[str, Edge] = {}
    frontier = list(changed)
    for step in range(depth):
        relations, most = _SPREADING if step else _FIRST_STEP, _EDGES_PER_NODE * limit
        edges = tx.edges.of(frontier, "in", relations=relations, limit=most)
        if len(edges) == most and len(
            {edge.from_id for edge in edges} - reached.keys() - changed.keys()
        ) <= limit - len(reached):
            edges = tx.edges.of(frontier, "in", relations=relations)
        edges += [*through_bases(tx, frontier), *(() if step else lost)]
        frontier = []
        for edge in sorted(edges, key=lambda edge: (edge.relation not in _SPREADING, -edge.confidence)):
            if edge.from_id in reached or edge.from_id in changed:
                continue
            if len(reached) == limit:
                return reached, True
            reached[edge.from_id] = edge
            if edge.relation in _SPREADING:  # an override may have to follow, but its callers need not
                frontier.append(edge.from_id)
    return reached, False


def _tests(refs: Iterable[str]) -> list[str]:
    """In the order in which they were reached. A fixture counts for its whole folder."""
    found = []
    for path, _, name in (ref.partition("::") for ref in refs):
        if posixpath.basename(path) == "conftest.py":
            found.append(posixpath.dirname(path) or ".")
        elif path.endswith(".rs") and re.match(r"tests?\.", name):
            found.append(path)
        else:
            found.append(path if is_test(path) else "")
    return list(filter(None, dict.fromkeys(found)))


def _notes(tx: Transaction, ids: Sequence[str]) -> list[Anchored]:
    """What was written down comes before what was said in passing."""
    anchors = as_anchors(tx, tx.edges.of(ids, "in", relations=["about"], origin="stated"))
    nodes = tx.nodes.get(tx.nodes.ids(Filter(ids=tuple(anchors))))
    notes = [Anchored(nodes[id], found) for id, found in anchors.items() if id in nodes]
    return sorted(notes, key=lambda note: note.node.position is not None)
