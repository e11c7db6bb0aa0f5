"""Finds the secrets that were stored under older masking rules, and masks them where they are."""

from collections.abc import Iterator
from typing import NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.entries import entry_for, safe, safe_value
from loregraph.engine.writing import save
from loregraph.model.batches import batches
from loregraph.model.masking import noting
from loregraph.model.nodes import SYSTEM, Edge, Node, copy_with
from loregraph.model.results import Check
from loregraph.store.protocol import Transaction
from loregraph.store.rows import to_edge, to_node, to_revision

_BATCH = 200
_MOST_NAMED = 3


class _Leaks(NamedTuple):
    nodes: list[str]
    """The ids of those with a secret in their text, or in an earlier revision's."""
    edges: list[Edge]


def secrets_check(engine: Engine, repair: bool) -> Check:
    with noting(pass_on=False):
        with engine.store.read() as tx:
            leaks = _leaks(tx)
        ids = list(dict.fromkeys([*leaks.nodes, *(edge.from_id for edge in leaks.edges)]))
        if not ids:
            return Check("secrets", "ok", "none is stored in clear, as far as the rules can tell")
        named = ", ".join(ids[:_MOST_NAMED]) + (f" and {len(ids) - _MOST_NAMED:,} more" if ids[_MOST_NAMED:] else "")
        if not repair:
            return Check("secrets", "warning", f'stored in clear in {named}; "loregraph doctor --repair" masks them')
        _mask(engine, leaks)
    left = "".join(f"; they may remain in {place}" for place in engine.store.erase())
    return Check("secrets", "ok", f"masked in {named}; earlier backups and exports still have them{left}")


def _leaks(tx: Transaction) -> _Leaks:
    ids = dict.fromkeys(node.id for node in _all_states(tx) if node.origin != "inferred" and _masked(node) != node)
    edges = (edge for edge in map(to_edge, tx.archive.rows("edges")) if edge.origin == "stated" and edge.props)
    return _Leaks(list(ids), [edge for edge in edges if safe_value(edge.props) != edge.props])


def _all_states(tx: Transaction) -> Iterator[Node]:
    yield from (to_node(row[:-2]) for row in tx.archive.rows("nodes"))
    yield from (to_revision(row[-1]) for row in tx.archive.rows("revisions"))


def _mask(engine: Engine, leaks: _Leaks) -> None:
    schema = engine.current_schema(at_once=True)
    for ids in batches(leaks.nodes, _BATCH):
        with engine.store.write() as tx:
            before = tx.nodes.get(ids)
            changed = [new for old in before.values() if (new := _masked(old)) != old]
            changed = [new if new.origin == "stated" else copy_with(new, updated_by=SYSTEM) for new in changed]
            save(tx, [entry_for(schema, node) for node in changed], before)
            for id in before:
                tx.nodes.replace_revisions(id, list(map(_masked, tx.nodes.revisions(id))))
    wanted = {edge.id for edge in leaks.edges}
    with engine.store.write() as tx:
        starts = {edge.from_id for edge in leaks.edges}
        edges = [*tx.edges.of(starts, "out"), *tx.edges.of(starts, "out", ended=True)]
        tx.edges.put([copy_with(edge, props=safe_value(edge.props)) for edge in edges if edge.id in wanted])


def _masked(node: Node) -> Node:
    """It keeps its revision and its fingerprint, since this is no edit that an anchor should notice."""
    return copy_with(
        node,
        title=safe(node.title),
        body=safe(node.body),
        tags=tuple(map(safe, node.tags)),
        aliases=tuple(map(safe, node.aliases)),
        props=safe_value(node.props),
    )
