"""Relations with any number of ends. Each fact is a node, with an edge to each end."""

import re
from collections.abc import Sequence

from loregraph.areas.ontology import HAS_END, RELATIONSHIP
from loregraph.areas.ontology.encodings import Hyperedge, encodings, likest
from loregraph.areas.ontology.results import Likeness
from loregraph.engine.core import Engine
from loregraph.engine.traversal import unconcluded
from loregraph.engine.write import editing
from loregraph.engine.write.refs import resolve
from loregraph.model import checks, limits
from loregraph.model.errors import Conflict, InvalidInput, NotFound, did_you_mean, quoted
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Node, Ref
from loregraph.store.protocol import Transaction


def relate(engine: Engine, relation: str, refs: Sequence[Ref], roles: Sequence[str]) -> Node:
    name, given = _name(relation), checks.several("ends", refs)
    words = [checks.text("a role", role, limits.NAME_CHARACTERS) for role in checks.several("roles", roles)]
    if len(given) < 2 or len(words) not in (0, len(given)):
        raise InvalidInput("a relationship needs two ends or more, and either no roles or one for each")
    with engine.store.read() as tx:
        ends = [resolve(tx, ref) for ref in given]
    id = digest_of(RELATIONSHIP, name, *(end.id for end in ends))
    named = [
        f"{role}: " * bool(role) + (end.title or end.id)
        for end, role in zip(ends, words or [""] * len(ends), strict=True)
    ]
    edges = [
        (HAS_END, end, {"positions": [at for at, other in enumerate(ends, 1) if other.id == end.id]})
        for end in {end.id: end for end in ends}.values()
    ]
    fields = {"id": id, "body": f"{name}({', '.join(named)})", "props": {"relation": name, "roles": words or None}}
    try:
        return editing.add(engine, RELATIONSHIP, fields, (), None, edges)
    except Conflict:
        return editing.update(engine, id, {"body": fields["body"], "props": fields["props"]}, None)


def alike(engine: Engine, relation: str, limit: int) -> list[Likeness]:
    checks.whole("limit", limit, 1, limits.HITS)
    with engine.store.read() as tx:
        encoded = encodings(hyperedges(tx))
    if (name := _name(relation)) not in encoded:
        raise NotFound(f"nothing is joined by {quoted(relation)} yet{did_you_mean(name, encoded)}")
    return [Likeness(other, round(score, 3)) for other, score in likest(encoded, name)[:limit] if score]


def hyperedges(tx: Transaction) -> list[Hyperedge]:
    """Every edge but the reasoner's, and every relationship."""
    found: list[Hyperedge] = [(tie[1], (tie[0], tie[2])) for tie in unconcluded(tx) if tie[1] != HAS_END]
    ends: dict[str, dict[int, str]] = {}
    for edge in tx.edges.having([HAS_END], "stated"):
        positions = edge.props.get("positions")
        for position in positions if isinstance(positions, list) else ():
            ends.setdefault(edge.from_id, {}).update({position: edge.to_id} if isinstance(position, int) else {})
    nodes = tx.nodes.get(tx.nodes.ids(Filter(tuple(ends), kinds=(RELATIONSHIP,)))).values()
    return found + [(str(n.props.get("relation")), tuple(id for _, id in sorted(ends[n.id].items()))) for n in nodes]


def _name(relation: str) -> str:
    return re.sub(r"[\s-]+", "_", checks.text("the relation", relation, limits.NAME_CHARACTERS).strip().lower())
