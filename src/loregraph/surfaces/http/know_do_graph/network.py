"""`/graph`, and the other routes that follow edges. They see the entries, and nothing else that the graph holds."""

from graphlib import CycleError, TopologicalSorter
from typing import Any

from loregraph.areas.skills.bundles import bundles_of
from loregraph.areas.skills.know_do_graph import OUR_RELATIONS, entry_of
from loregraph.engine.core import Engine
from loregraph.engine.lookups import ends_of
from loregraph.model import checks, limits
from loregraph.model.frozen import replace
from loregraph.model.nodes import Edge, Node
from loregraph.store.protocol import Transaction
from loregraph.store.values import Change
from loregraph.surfaces.http.know_do_graph.calls import ENTRIES, KINDS, Call, Routes, level_of, their_edge

route = Routes()
_NAMING = ("id", "title", "slug", "entry_type", "tags")


def stats(engine: Engine) -> dict[str, Any]:
    with engine.store.read() as tx:
        ids = set(tx.nodes.ids(ENTRIES))
        edges = [edge for edge in tx.edges.of(ids, "out") if edge.to_id in ids]
        unreviewed = len(tx.nodes.ids(replace(ENTRIES, without_prop="review_count")))
    order, is_dag = TopologicalSorter[str](), True
    for edge in edges:
        order.add(edge.from_id, edge.to_id)
    try:
        order.prepare()
    except CycleError:
        is_dag = False
    return {"nodes": len(ids), "edges": len(edges), "is_dag": is_dag, "unreviewed_nodes": unreviewed}


def their_event(tx: Transaction, change: Change) -> dict[str, Any] | None:
    """The log does not say what a deleted node was, so every deletion is told."""
    if change.operation in ("put_edge", "delete_edge"):
        return {"type": "edge_added" if change.operation == "put_edge" else "edge_removed", "data": {"id": change.id}}
    node = tx.nodes.get([change.id]).get(change.id)
    if node and node.kind not in KINDS:
        return None
    if node is None or node.lifecycle != "active":
        return {"type": "node_removed", "data": {"id": change.id}}
    entry = entry_of(bundles_of(tx, [node], edges=False)[0], None)
    data = {name: entry[name] for name in _NAMING}
    return {"type": "node_added" if node.revision == 1 else "node_updated", "data": data}


@route("GET", "/graph/stats")
def _stats(call: Call) -> Any:
    return stats(call.engine)


@route("POST", "/graph/reload", role="reader")
def _reload(call: Call) -> Any:
    """There is no second copy to reload, and wikilinks are resolved at every write."""
    return {"reloaded": True} | stats(call.engine)


@route("GET", "/graph/full")
@route("GET", "/remote/graph")
def _full(call: Call) -> Any:
    nodes, totals = [node for page in call.engine.pages(ENTRIES) for node in page], stats(call.engine)
    return totals | {"metadata": {"unreviewed_nodes": totals["unreviewed_nodes"]}} | _drawn(call, nodes)


@route("GET", "/graph/subgraph/{entry}")
def _subgraph(call: Call) -> Any:
    return _drawn(call, _around(call, call.number("depth", 2, limits.DEPTH), None))


@route("GET", "/entries/{entry}/related")
@route("GET", "/remote/entry/{entry}/related")
def _related(call: Call) -> Any:
    relation = call.get("relation")
    ours = [OUR_RELATIONS.get(relation, relation)] if relation else None
    return call.entries(_around(call, call.number("depth", 1, limits.DEPTH), ours)[1:])


@route("GET", "/entries/{entry}/edges")
def _edges(call: Call) -> Any:
    return list(map(their_edge, edges_at(call, [call.node().id])))


@route("GET", "/graph/neighbors/{entry}")
def _neighbours(call: Call) -> Any:
    id, wanted = call.node().id, checks.one_of("direction", call.get("direction") or "both", ("in", "out", "both"))
    ways = ((edge, "out" if edge.from_id == id else "in") for edge in edges_at(call, [id]))
    return [
        their_edge(edge) | {"id": edge.to_id if way == "out" else edge.from_id, "edge_id": edge.id, "direction": way}
        for edge, way in ways
        if wanted in (way, "both")
    ]


@route("GET", "/graph/path")
def _paths(call: Call) -> Any:
    start, end = call.node(call["source"]), call.node(call["target"])
    paths = call.graph.paths(start, end, max(1, call.number("cutoff", 6, limits.DEPTH)), limits.HITS)
    return {"source": start.id, "target": end.id, "paths": [[start.id, *(e.to_id for e in path)] for path in paths]}


def edges_at(call: Call, ids: list[str]) -> list[Edge]:
    with call.engine.store.read() as tx:
        edges = tx.edges.of(ids)
        ends = ends_of(edges)
        entries = {*ids, *tx.nodes.ids(replace(ENTRIES, ids=tuple(ends)))}
    return [edge for edge in edges if {edge.from_id, edge.to_id} <= entries]


def _around(call: Call, depth: int, relations: list[str] | None) -> list[Node]:
    followed = relations or [
        name for name in call.engine.schema.relations if name not in ("feedback_on", "part_of", "about")
    ]
    start, *others = call.graph.related(call.node(), depth, relations=followed).nodes
    return [start, *(node for node in others if node.kind in KINDS and node.lifecycle == "active")]


def _drawn(call: Call, nodes: list[Node]) -> dict[str, Any]:
    with call.engine.store.read() as tx:
        edges = tx.edges.of([node.id for node in nodes], "out")
    ids = {node.id for node in nodes}
    shown = ("timestamp", "usage_count", "trust_score", "verification_status", "review_count")
    return {
        "nodes": [
            {name: entry[name] for name in _NAMING}
            | {name: entry["metadata"][name] for name in shown}
            | {"skill_level": level_of(node)}
            for node, entry in zip(nodes, call.entries(nodes), strict=True)
        ],
        "edges": [their_edge(edge) for edge in edges if edge.to_id in ids],
    }
