"""Stated edges, and the walk along all edges."""

from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from loregraph.engine.core import Engine
from loregraph.engine.ingest.refreshing import catch_up
from loregraph.engine.symbols import sole_symbols
from loregraph.engine.write.anchors import anchor_named, anchors_of
from loregraph.engine.write.entries import symbols_in
from loregraph.engine.write.refs import resolve
from loregraph.engine.write.revisions import expect
from loregraph.engine.write.writer import Writer, edges_between
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, InvalidInput, NotFound, quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import OTHER_REASONER, REASONER, Edge, Node, Ref, is_concluded
from loregraph.model.results import Anchor, Related
from loregraph.store.protocol import Transaction
from loregraph.store.values import Tie


def link(engine: Engine, ref: Ref, relation: str, other: Ref, confidence: float, props: Mapping[str, Any]) -> Edge:
    schema = engine.current_schema(at_once=str(relation) not in engine.schema.relations)
    known, given = schema.relation(relation), checks.props(props)
    schema.check_in_pack(relation=known.name)
    if isinstance(confidence, bool) or not isinstance(confidence, int | float) or not 0 <= confidence <= 1:
        raise InvalidInput(f"confidence must be a number from 0 to 1, not {quoted(confidence)}")
    if given and known.reserved_props:
        raise InvalidInput(f'cannot set props on an edge "{known.name}": Loregraph writes them itself')
    if known.name == "about":
        catch_up(engine, [other])
    with engine.store.write() as tx:
        edge = Writer(engine).link(tx, resolve(tx, ref), known.name, resolve(tx, other), given, confidence)
    engine.uses.note([edge.from_id, edge.to_id])
    if confidence < 1:  # it may have weakened a premise
        engine.conclude(retracting=True)
    return edge


def unlink(engine: Engine, ref: Ref, relation: str, other: Ref) -> Edge:
    name = engine.current_schema().relation(relation).name
    with engine.store.write() as tx:
        start, end = resolve(tx, ref), resolve(tx, other)
        edges = edges_between(tx, start, name, end)
        if edges and engine.schema.kinds[start.kind].append_only:
            raise Denied(f"{start.kind} cannot be taken back; add more instead")
        if not edges:
            raise NotFound(f"no {name} edge from {start.id} to {end.id}")
        if not (stated := [edge for edge in edges if edge.origin == "stated"]):
            cause = "other edges" if is_concluded(edges[0]) else start.source or start.id
            raise Denied(f"this {name} edge follows from {cause}; edit that to remove it")
        ended = Writer(engine).unlink(tx, start, stated)
    engine.conclude(retracting=True)
    return ended[0]


def anchor_to(writer: Writer, tx: Transaction, node: Node, targets: Sequence[Node]) -> None:
    """Makes a node about these, as they are now, and about nothing else but what its text names."""
    for target in targets:
        writer.link(tx, node, "about", target)
    named = {symbol.id: name for name, symbol in sole_symbols(tx, symbols_in(node)).items()}
    edges = tx.edges.of([node.id], "out", relations=["about"], origin="stated")
    given = [edge for edge in edges if "named" not in edge.props and all(edge.to_id != one.id for one in targets)]
    writer.restate(tx, [replace(e, props={**e.props, "named": named[e.to_id]}) for e in given if e.to_id in named])
    writer.unlink(tx, node, [edge for edge in given if edge.to_id not in named])


def related(engine: Engine, ref: Ref, depth: int, relations: Sequence[str] | None, limit: int) -> Related:
    checks.whole("depth", depth, 0, limits.DEPTH)
    checks.whole("limit", limit, 1, limits.RELATED_NODES)
    names = _named(engine, relations)
    with engine.store.read() as tx:
        frontier = [resolve(tx, ref).id]
        reached = dict.fromkeys(frontier)
        edges: dict[str, Edge] = {}
        truncated = False
        for _ in range(depth):
            found = tx.edges.of(frontier, relations=names, limit=20 * limit + len(edges))
            ends = [end for edge in found for end in (edge.from_id, edge.to_id) if end not in reached]
            new = list(dict.fromkeys(ends))
            frontier = new[: limit - len(reached)]
            truncated = truncated or len(frontier) < len(new) or len(found) == 20 * limit + len(edges)
            reached |= dict.fromkeys(frontier)
            edges |= {edge.id: edge for edge in found if edge.from_id in reached and edge.to_id in reached}
        nodes = tx.nodes.get(reached)
        return Related([nodes[id] for id in reached], list(edges.values()), truncated)


def edges(engine: Engine, relations: Sequence[str] | None) -> Iterator[Edge]:
    names = _named(engine, relations)

    def leaving(nodes: Collection[Node]) -> list[Edge]:
        place = {node.id: at for at, node in enumerate(nodes)}
        with engine.store.read() as tx:
            found = tx.edges.of(place, "out", relations=names)
            active = set(tx.nodes.ids(Filter(ids=tuple({edge.to_id for edge in found}))))
        return sorted((edge for edge in found if edge.to_id in active), key=lambda edge: (place[edge.from_id], edge.id))

    return (edge for page in engine.pages(Filter()) for edge in leaving(page))


def paths(engine: Engine, ref: Ref, other: Ref, depth: int, limit: int) -> list[list[Edge]]:
    """It first finds what can reach the end, and then follows only the edges that still can."""
    checks.whole("depth", depth, 1, limits.DEPTH)
    checks.whole("limit", limit, 1, limits.HITS)
    with engine.store.read() as tx:
        start, end = resolve(tx, ref).id, resolve(tx, other).id
        distance, leaving, frontier = {end: 0}, dict[str, dict[str, Edge]](), [end]
        for steps in range(1, depth + 1):
            for edge in tx.edges.of(frontier, "in"):
                leaving.setdefault(edge.from_id, {}).setdefault(edge.to_id, edge)
                distance.setdefault(edge.from_id, steps)
            frontier = [id for id, away in distance.items() if away == steps]
    found, waiting = list[list[Edge]](), deque[list[Edge]]([[]] if start != end else [])
    for _ in range(limits.RELATED_NODES):
        if not waiting or len(found) >= limit:
            break
        path = waiting.popleft()
        seen = [start, *(edge.to_id for edge in path)]
        for id, edge in leaving.get(seen[-1], {}).items():
            if id not in seen and len(seen) + distance[id] <= depth:
                (found if id == end else waiting).append([*path, edge])
    if not found and waiting:
        raise InvalidInput("there are too many ways to try between these two; lower the depth")
    return found[:limit]


def unconcluded(tx: Transaction) -> list[Tie]:
    """Every edge but those that a reasoner has drawn."""
    drawn = {tie for author in (REASONER, OTHER_REASONER) for tie in tx.edges.ties(origin="inferred", author=author)}
    return [tie for tie in tx.edges.ties() if tie not in drawn]


def _named(engine: Engine, relations: Sequence[str] | None) -> tuple[str, ...] | None:
    schema = engine.current_schema()
    return (
        schema.with_subrelations([schema.relation(name).name for name in checks.several("relations", relations)])
        or None
    )


def confirm(engine: Engine, ref: Ref, expected_revision: int | None) -> list[Anchor]:
    with engine.store.read() as tx:
        edges = tx.edges.of([resolve(tx, ref).id], "out", relations=["about"], origin="stated")
    catch_up(engine, [edge.to_id for edge in edges])
    with engine.store.write() as tx:
        expect(node := resolve(tx, ref), expected_revision)
        anchors = anchors_of(tx, [node.id])[node.id]
        if not anchors:
            raise InvalidInput(f"{node.id} is about nothing, so there is nothing to confirm")
        gone = {anchor.target.id for anchor in anchors if anchor.state == "gone"}
        edges, writer = tx.edges.of([node.id], "out", relations=["about"], origin="stated"), Writer(engine)
        targets = {anchor.target.id: anchor.target for anchor in anchors}
        for edge in edges:
            if edge.to_id not in gone:
                still_named = "named" in edge.props and not edge.props.get("moved_from")
                props = {"named": edge.props["named"]} if still_named else {}
                writer.link(tx, node, "about", targets[edge.to_id], props)
        writer.unlink(tx, node, [edge for edge in edges if edge.to_id in gone])
        anchor_named(tx, node, [e.props["named"] for e in edges if e.to_id in gone and "named" in e.props])
        return [*anchors_of(tx, [node.id])[node.id], *(anchor for anchor in anchors if anchor.state == "gone")]
