"""Takes nodes out of the graph with every revision of their text, inside one transaction."""

from collections.abc import Collection, Sequence

from loregraph.engine.core import Engine
from loregraph.engine.write.anchors import PARTS
from loregraph.engine.write.entries import entry_for
from loregraph.engine.write.storage import delete, delete_records, save, stated_lifecycle
from loregraph.language.dates import now
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM, digest_of
from loregraph.model.nodes import Edge, Node, Origin
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry


def with_dependants(engine: Engine, tx: Transaction, ids: Collection[str], origin: Origin | None = None) -> list[str]:
    """The ids, then their parts and what is derived from them, by edges of one origin or of any."""
    relations = [relation.name for relation in engine.schema.relations.values() if relation.forgotten_with_target]
    found = dict.fromkeys(ids)
    frontier = list(ids)
    while frontier:
        derived = [edge.from_id for edge in tx.edges.of(frontier, "in", relations=relations, origin=origin)]
        parts = tx.nodes.ids(Filter(parents=tuple(frontier), lifecycles=None))
        frontier = [id for id in dict.fromkeys(derived + parts) if id not in found]
        found |= dict.fromkeys(frontier)
    return list(found)


def tell_areas(engine: Engine, tx: Transaction, nodes: Collection[Node], *, asked: bool) -> None:
    """Called before the nodes go. `asked` is whether someone has ordered that."""
    for area in engine.manifests:
        if area.on_forget:
            area.on_forget(engine, tx, nodes, asked=asked)
    delete_records(engine, tx, [node.id for node in nodes])


def erase(tx: Transaction, nodes: Collection[Node], tombstones: Sequence[Entry], edges: Sequence[Edge]) -> None:
    """Deletes the nodes. Some come back as `tombstones`, with those of the `edges` whose ends are still there."""
    delete(tx, [node.id for node in nodes])
    tx.nodes.put(tombstones)
    ends = {end for edge in edges for end in (edge.from_id, edge.to_id)}
    present = set(tx.nodes.ids(Filter(ids=tuple(ends), lifecycles=None)))
    tx.edges.put([_without_old_name(edge) for edge in edges if {edge.from_id, edge.to_id} <= present])


def blank(node: Node, title: str) -> Node:
    """A tombstone that has no word of the node, not even its name. `title` says why it has gone."""
    props = {name: node.props[name] for name in ("root", "path") if name in node.props}
    return replace(
        node,
        title=title,
        body="",
        tags=(),
        aliases=(),
        props=props | {"lifecycle": stated_lifecycle(node)},
        author=None,
        digest=digest_of(title, node.id),
        lifecycle="gone",
        updated_at=now(),
        updated_by=SYSTEM,
    )


def is_blank(node: Node) -> bool:
    return node.digest == digest_of(node.title, node.id)


def drop_quoting_revisions(tx: Transaction, parts: Collection[Node]) -> None:
    """The revision that is kept of a file or class for an anchor's diff has the text of the symbols in it."""
    sources, bodies = {part.source for part in parts}, [part.body for part in parts if part.body]
    erased = {part.id for part in parts}
    targets = {edge.to_id for edge in tx.edges.having(["about"], "stated")}
    for source in sources:
        targets.update(tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=None)))
    for label in tx.nodes.labels(Filter(ids=tuple(targets - erased), origin="extracted", lifecycles=None)):
        revisions = tx.nodes.revisions(label.id)
        kept = [
            old
            for old in revisions
            if PARTS not in old.props or not (old.source in sources or any(body in old.props[PARTS] for body in bodies))
        ]
        if kept != revisions:
            tx.nodes.replace_revisions(label.id, kept)


def rewrite(engine: Engine, tx: Transaction, nodes: Sequence[Node]) -> None:
    """Stores extracted nodes whose text has lost a part. It is no edit, so no revision keeps the old text."""
    save(tx, [entry_for(engine.schema, node) for node in nodes], tx.nodes.get([node.id for node in nodes]))


def _without_old_name(edge: Edge) -> Edge:
    if edge.relation != "about":
        return edge
    return replace(edge, props={name: value for name, value in edge.props.items() if name != "was"})
