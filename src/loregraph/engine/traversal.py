"""Walks along edges of every origin."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence

from loregraph.engine.core import Engine
from loregraph.engine.lookups import ends_of
from loregraph.engine.write.refs import path_ref, resolve
from loregraph.language.names import title_from
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput
from loregraph.model.filters import Filter
from loregraph.model.nodes import OTHER_REASONER, REASONER, Edge, Node, Ref
from loregraph.model.results import Related
from loregraph.store.protocol import Transaction
from loregraph.store.values import Tie


def related(engine: Engine, ref: Ref, depth: int, relations: Sequence[str] | None, limit: int) -> Related:
    checks.whole("depth", depth, 0, limits.DEPTH)
    checks.whole("limit", limit, 1, limits.RELATED_NODES)
    names = _named(engine, relations)
    with engine.store.read() as tx:
        start = resolve(tx, ref)
        frontier, names = [start.id], names or engine.schema.relations_shown(start.kind)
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
    names = _named(engine, relations) or engine.schema.relations_shown()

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


def names_along(engine: Engine, found: Sequence[Sequence[Edge]]) -> dict[str, str]:
    """Returns by id what a reader calls each node of some paths: its path and symbol, its title, or its first words."""
    with engine.store.read() as tx:
        nodes = tx.nodes.get(ends_of(edge for path in found for edge in path))
    return {id: path_ref(node) or title_from(node.body) or id for id, node in nodes.items()}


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
