"""States, ends and confirms edges."""

from collections.abc import Mapping, Sequence
from typing import Any

from loregraph.engine.core import Engine
from loregraph.engine.ingest.refreshing import catch_up
from loregraph.engine.symbols import sole_symbols
from loregraph.engine.write.anchors import anchor_edges, anchor_named, anchors_of, as_anchors
from loregraph.engine.write.entries import symbols_in
from loregraph.engine.write.refs import resolve
from loregraph.engine.write.revisions import expect
from loregraph.engine.write.writer import Writer, edges_between
from loregraph.model import checks
from loregraph.model.errors import Denied, InvalidInput, NotFound, quoted
from loregraph.model.frozen import replace
from loregraph.model.nodes import Edge, Node, Ref, is_concluded
from loregraph.model.results import Anchor
from loregraph.store.protocol import Transaction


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
    edges = anchor_edges(tx, [node.id], "out")
    given = [edge for edge in edges if "named" not in edge.props and all(edge.to_id != one.id for one in targets)]
    writer.restate(tx, [replace(e, props={**e.props, "named": named[e.to_id]}) for e in given if e.to_id in named])
    writer.unlink(tx, node, [edge for edge in given if edge.to_id not in named])


def confirm(engine: Engine, ref: Ref, expected_revision: int | None) -> list[Anchor]:
    with engine.store.read() as tx:
        edges = anchor_edges(tx, [resolve(tx, ref).id], "out")
    catch_up(engine, [edge.to_id for edge in edges])
    with engine.store.write() as tx:
        expect(node := resolve(tx, ref), expected_revision)
        edges, writer = anchor_edges(tx, [node.id], "out"), Writer(engine)
        if not edges:
            raise InvalidInput(f"{node.id} is about nothing, so there is nothing to confirm")
        anchors = as_anchors(tx, edges)[node.id]
        gone = {anchor.target.id for anchor in anchors if anchor.state == "gone"}
        targets = {anchor.target.id: anchor.target for anchor in anchors}
        for edge in edges:
            if edge.to_id not in gone:
                still_named = "named" in edge.props and not edge.props.get("moved_from")
                props = {"named": edge.props["named"]} if still_named else {}
                writer.link(tx, node, "about", targets[edge.to_id], props)
        writer.unlink(tx, node, [edge for edge in edges if edge.to_id in gone])
        anchor_named(tx, node, [e.props["named"] for e in edges if e.to_id in gone and "named" in e.props])
        return [*anchors_of(tx, [node.id])[node.id], *(anchor for anchor in anchors if anchor.state == "gone")]
