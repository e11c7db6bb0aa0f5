"""Brings what was stated in another graph of the same person into this one."""

from collections.abc import Collection, Mapping
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from loregraph.engine.core import PACK, SCHEMA, Engine
from loregraph.engine.other_graphs import MERGED, can_be_deleted, is_second_graph, state_of
from loregraph.engine.project import locate
from loregraph.engine.write import tombstones
from loregraph.engine.write.anchors import anchor_edges
from loregraph.engine.write.blocklist import FORGOTTEN, unforgotten
from loregraph.engine.write.entries import entry_for, remasked, safe_value, vetted_edge
from loregraph.engine.write.revisions import differs
from loregraph.engine.write.storage import save, sweep
from loregraph.language.dates import now
from loregraph.language.decoding import clean
from loregraph.model.errors import Conflict, InvalidInput, quoted
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import LIVING, Edge, Node
from loregraph.store.protocol import Transaction


class Merged(NamedTuple):
    nodes: int
    edges: int
    changed: int
    warnings: list[str]


class _Contents(NamedTuple):
    nodes: dict[str, Node]
    """Those that were not read from files, and the files and symbols that they are tied to. The oldest first."""
    revisions: dict[str, list[Node]]
    edges: list[Edge]
    records: dict[str, dict[str, object]]
    state: str


def merge(engine: Engine, location: object) -> Merged:
    place = locate(location, engine.settings, create=False, even_if_merged=True) if location is not None else None
    if place is None or str(place) == engine.location:
        raise InvalidInput(f"{quoted(location)} is not another graph")
    node_records = [namespace for area in engine.manifests for namespace in area.node_records]
    with closing(Engine(place, engine.settings, engine.manifests, read_only=True)) as other:
        schema = other.current_schema(at_once=True)
        with other.store.read() as tx:
            theirs = _contents(tx, node_records)
    with engine.store.read() as tx:
        held = tx.nodes.get(theirs.nodes)
        nodes = _new_and_newer(tx, theirs.nodes, held)
    entries = [entry_for(schema, node) for node in nodes]
    with engine.store.write() as tx:
        if tx.nodes.get(theirs.nodes) != held:
            raise Conflict("the graph has just changed; merge again")
        entries = unforgotten(tx, entries)
        save(tx, entries, held)  # without their effects: what those caused is among the nodes
        new = [entry.node for entry in entries if entry.node.id not in held]
        tx.nodes.keep_revisions([old for node in new for old in theirs.revisions.get(node.id, ())])
        present = held.keys() | {node.id for node in new}
        edges = _link(tx, theirs.edges, present, [node.id for node in new])
        tombstones.drop(tx, [node for node in new if node.origin == "extracted"], now())  # until it is ingested here
        sweep(tx, [node.id for node in new])
        for namespace, values in theirs.records.items():
            if namespace in node_records:
                values = {id: safe_value(value) for id, value in values.items() if id in present}
            ours = tx.records.get(namespace, values)
            tx.records.put(namespace, {key: value for key, value in values.items() if key not in ours})
        tx.records.put(MERGED, {clean(str(place)): theirs.state})
    engine.current_schema(at_once=True)
    engine.after_ingest(None)
    warnings = engine.conclude()
    if isinstance(place, Path) and engine.path and is_second_graph(place, engine.path, engine.settings.home):
        warnings = [*warnings, can_be_deleted(place)]
    return Merged(len(present), edges, len(entries), warnings)


def _contents(tx: Transaction, node_records: Collection[str]) -> _Contents:
    stated = tx.nodes.ids(Filter(origin="stated", lifecycles=LIVING))
    ids = {*stated, *tx.nodes.ids(Filter(origin="inferred", lifecycles=LIVING))}
    edges = [*tx.edges.of(ids, "out", origin="inferred"), *tx.edges.of(ids, origin="stated", ended=True)]
    edges = [edge for edge in edges if edge.from_id in ids and edge.to_id in ids]
    stated_edges = tx.edges.having({relation for _, relation, *_ in tx.edges.ties(origin="stated")}, "stated")
    ids |= {end for edge in stated_edges for end in (edge.from_id, edge.to_id)}
    nodes = {id: remasked(node) for id, node in tx.nodes.get(ids).items()}  # older rules may have let a secret pass
    revisions = {id: list(map(remasked, tx.nodes.revisions(id))) for id in stated if nodes[id].revision > 1}
    records = {
        name: {key: record.value for key, record in tx.records.all(name).items() if (name, key) != (SCHEMA, PACK)}
        for name in (SCHEMA, FORGOTTEN, *node_records)
    }
    ordered = {id: nodes[id] for id in reversed(tx.nodes.ids(Filter(lifecycles=None))) if id in nodes}
    return _Contents(ordered, revisions, list(map(vetted_edge, [*edges, *stated_edges])), records, state_of(tx))


def _new_and_newer(tx: Transaction, theirs: Mapping[str, Node], held: Mapping[str, Node]) -> list[Node]:
    """Of a node that both have, the later edit stands, and ours stays in its history."""
    nodes, last_positions = [], dict[str, int]()
    for node in theirs.values():
        ours = held.get(node.id)
        if ours:
            if ours.origin == node.origin == "stated" and node.updated_at > ours.updated_at and differs(ours, node):
                nodes.append(replace(node, revision=ours.revision + 1, parent=ours.parent, position=ours.position))
        elif node.parent and node.parent not in theirs:
            nodes.append(replace(node, parent=None, position=None))
        elif node.parent in held and node.parent and node.position is not None:  # a conversation that went on there
            if node.parent not in last_positions:
                last = tx.nodes.last_position(node.parent)
                last_positions[node.parent] = -1 if last is None else last
            last_positions[node.parent] += 1
            nodes.append(replace(node, position=last_positions[node.parent]))
        else:
            nodes.append(node)
    return nodes


def _link(tx: Transaction, edges: list[Edge], present: Collection[str], new: Collection[str]) -> int:
    """Their anchors replace those that saving has just made, since they remember the code as it was."""
    tx.edges.delete(anchor_edges(tx, new, "out"))
    ours = [*tx.edges.of(present), *tx.edges.of(present, ended=True)]
    known_ids = {edge.id for edge in ours}
    known_ends = {(edge.from_id, edge.relation, edge.to_id) for edge in ours if edge.valid_to is None}
    usable = [edge for edge in edges if edge.from_id in present and edge.to_id in present]
    tx.edges.put([e for e in usable if e.id not in known_ids and (e.from_id, e.relation, e.to_id) not in known_ends])
    return len(usable)
