"""A node's page."""

from collections.abc import Mapping, Sequence

from loregraph.areas.explorer.naming import named_by_id
from loregraph.areas.explorer.results import Link, Sheet
from loregraph.engine.core import Engine
from loregraph.engine.manifest import handlers_of
from loregraph.engine.write.anchors import as_anchors
from loregraph.engine.write.entries import link_keys
from loregraph.engine.write.refs import cite, path_ref
from loregraph.engine.write.wikilinks import targets_of
from loregraph.language import restructured
from loregraph.language.markdown import outline
from loregraph.model.nodes import Edge, Node
from loregraph.model.results import AnchorState
from loregraph.store.protocol import Transaction


def sheet(engine: Engine, tx: Transaction, node: Node, limit: int) -> Sheet:
    kind = engine.schema.kinds[node.kind]
    markdown = kind.markdown and not handlers_of(kind).indexing and restructured.headings(node.body) is None
    # What someone has stated comes first, so that hundreds of calls do not crowd out a note.
    found = [*tx.edges.of([node.id], origin="stated", limit=limit + 1), *tx.edges.of([node.id], limit=limit + 1)]
    edges = list({edge.id: edge for edge in found}.values())
    names = named_by_id(tx, {node.id, *(end for edge in edges[:limit] for end in (edge.from_id, edge.to_id))})
    states = _states(tx, edges[:limit])
    links = [
        Link(
            edge.relation,
            outward := edge.from_id == node.id,
            names[edge.to_id if outward else edge.from_id],
            edge.origin,
            edge.confidence,
            states.get(edge.id),
        )
        for edge in edges[:limit]
    ]
    return Sheet(
        node,
        names[node.id].title,
        path_ref(node) if node.parent and node.origin == "extracted" else cite(tx, node),
        markdown,
        node.origin == "stated" and not kind.append_only,
        kind.retrieval.trust(tx, [node.id]).get(node.id, 0.0) if kind.retrieval.trust else None,
        sorted(links, key=lambda link: (not link.state, not link.outward, link.relation)),
        len(edges) > limit,
        targets_of(tx, node, link_keys(node, outline(node.body))) if markdown else {},
    )


def _states(tx: Transaction, edges: Sequence[Edge]) -> Mapping[str, AnchorState]:
    anchors = [edge for edge in edges if (edge.relation, edge.origin) == ("about", "stated")]
    return {edge.id: anchor.state for edge in anchors for anchor in as_anchors(tx, [edge]).get(edge.from_id, ())}
