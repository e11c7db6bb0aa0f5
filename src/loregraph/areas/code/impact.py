"""Follows edges backward from a change, to what it can affect."""

import posixpath
from collections.abc import Collection, Iterator, KeysView, Mapping, Sequence
from itertools import islice

from loregraph.areas.code import LANGUAGES
from loregraph.areas.code.history import cochange
from loregraph.areas.code.identity import code_id, file_key
from loregraph.areas.code.navigation import through_bases
from loregraph.areas.code.results import Affected, Impact
from loregraph.areas.code.texts.formats import format_of
from loregraph.engine.lookups import parts_of
from loregraph.engine.write.anchors import as_anchors
from loregraph.engine.write.refs import ref_of
from loregraph.language.roles import FILE_ROLE, TEST, file_role
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM
from loregraph.model.nodes import LIVING, Edge, Node, Source
from loregraph.model.results import Anchored
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label

_SPREADING = ("calls", "references", "inherits")
_FIRST_STEP = (*_SPREADING, "imports", "overrides")
_EDGES_PER_NODE = 3
_FURTHER_FOR_TESTS = 10  # times the limit, which the cases of a few test files can fill

Named = tuple[Source, str]
"""A file, and the qualified name of a symbol in it, or nothing."""


def of_node(tx: Transaction, node: Node, depth: int, limit: int) -> Impact:
    """To change a class or a file is to change any of its symbols."""
    parts = tx.nodes.labels(Filter(ids=tuple(parts_of(tx, [node.id], LIVING)), lifecycles=None))
    impact = spread(tx, [_named(node), *map(_named, parts)], (), (), depth, limit)
    return replace(impact, cochanges=cochange.missing_from(tx, [_named(node)[0]]))


def spread(
    tx: Transaction, changed: Sequence[Named], removed: Collection[str], lost: Sequence[Edge], depth: int, limit: int
) -> Impact:
    """`lost` has the edges that led to those of the changed symbols which are `removed`."""
    names = {code_id(file_key(source), name): (source, name) for source, name in changed}
    around = [code_id(file_key(source), outer) for source, name in changed for outer in _outward(name)]
    walked = _walk(tx, names.keys(), removed, lost, depth, _FURTHER_FOR_TESTS * limit)
    reached, truncated = dict(islice(walked.items(), limit)), len(walked) > limit
    nodes = tx.nodes.get(walked)
    listed = [*names, *(id for id in reached if id in nodes)]
    names |= {id: _named(nodes[id]) for id in walked if id in nodes}
    rooted = len({source.root for source, _ in names.values()}) > 1
    refs = {id: ref_of(*named, rooted=rooted) for id, named in names.items()}
    affected: dict[str, Affected] = {}
    broken = {
        edge.from_id for edge in (*lost, *reached.values()) if edge.to_id in removed and edge.relation != "overrides"
    }
    for id, edge in ((id, edge) for id, edge in reached.items() if id in nodes):
        before = affected.get(edge.to_id)
        path = [refs[edge.to_id], *(before.path if before else ())]
        line = next(iter(edge.props.get("lines", ())), nodes[id].props.get("line", 1))
        confidence = min(edge.confidence, before.confidence if before else 1.0)
        affected[id] = Affected(nodes[id], path, edge.relation, line, confidence, id in broken)
    tests = [ref_of(test, "", rooted=rooted) for test in _tests(tx, names)]
    warning = f"only the nearest {limit:,} symbols are listed, and tests may be missing"
    return Impact(
        [],
        sorted(affected.values(), key=lambda one: not one.broken),
        tests,
        _notes(tx, [*listed, *around]),
        [],
        truncated,
        [warning] * truncated,
    )


def _named(node: Node | Label) -> Named:
    return node.source or Source("", ""), node.title if node.parent else ""


def _outward(name: str) -> Iterator[str]:
    """The symbols and the file around a symbol, which change with it."""
    while name:
        yield (name := name.rpartition(".")[0])


def _walk(
    tx: Transaction, changed: KeysView[str], removed: Collection[str], lost: Sequence[Edge], depth: int, limit: int
) -> dict[str, Edge]:
    """The edge by which each node is reached first, the nearest first."""
    reached: dict[str, Edge] = {}
    frontier = list(changed)
    for step in range(depth):
        relations, most = _SPREADING if step else _FIRST_STEP, _EDGES_PER_NODE * (limit + 1 - len(reached))
        edges = tx.edges.of(frontier, "in", relations=relations, limit=most)
        new = {edge.from_id for edge in edges} - reached.keys() - changed
        if len(edges) == most and len(new) <= limit - len(reached):
            edges = tx.edges.of(frontier, "in", relations=relations)
        edges += [*through_bases(tx, frontier), *(() if step else lost)]
        frontier = []
        for edge in sorted(edges, key=lambda e: (e.relation not in _SPREADING, e.to_id not in removed, -e.confidence)):
            if edge.from_id in reached or edge.from_id in changed:
                continue
            if len(reached) == limit:
                return reached
            reached[edge.from_id] = edge
            if edge.relation in _SPREADING:  # an override may have to follow, but its callers need not
                frontier.append(edge.from_id)
    return reached


def _tests(tx: Transaction, names: Mapping[str, Named]) -> list[Source]:
    """In the order in which they were reached. A fixture counts for its whole folder."""
    roles = {id: node.props.get(FILE_ROLE) for id, node in tx.nodes.get(names).items()}
    found: dict[Source, None] = {}
    for id, (source, _) in names.items():
        if posixpath.basename(source.path) == "conftest.py":
            found[Source(source.root, posixpath.dirname(source.path) or ".")] = None
        elif (roles.get(id) or file_role(source.path)) == TEST:  # what a change adds or removes may have no node
            found[source] = None
    return [source for source in found if not _is_test_data(source.path)]


def _is_test_data(path: str) -> bool:
    suffix = posixpath.splitext(path)[1].lower()
    return bool(suffix) and suffix not in LANGUAGES and format_of(path).purpose != "source"


def _notes(tx: Transaction, ids: Sequence[str]) -> list[Anchored]:
    """What was written down comes before what was said in passing."""
    anchors = as_anchors(tx, tx.edges.of(ids, "in", relations=["about"], origin="stated"))
    nodes = tx.nodes.get(tx.nodes.ids(Filter(ids=tuple(anchors))))
    notes = [Anchored(nodes[id], found) for id, found in anchors.items() if id in nodes]
    return sorted(notes, key=lambda note: note.node.position is not None or note.node.author == SYSTEM)
