"""Lets a node supersede others as it is added."""

from collections.abc import Sequence

from loregraph.engine.lookups import nodes_in, successions
from loregraph.engine.manifest import handlers_of
from loregraph.engine.write.refs import cite
from loregraph.engine.write.writer import Writer
from loregraph.model.errors import Conflict, InvalidInput
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction


def stored_twin(tx: Transaction, schema: Schema, new: Node, outdated: Sequence[Node]) -> Node | None:
    """Returns the stored node that says all that the new one does, and can supersede the outdated in its place.

    One that is older than they are, or superseded itself, cannot: to go back to it is a new decision.
    """
    if not outdated:
        return None
    where = Filter(kinds=schema.with_subkinds([new.kind]), digests=(new.digest,), origin="stated")
    for stored in nodes_in(tx, where):
        is_newer = all(stored.date >= old.date and stored.id != old.id for old in outdated)
        if is_newer and _says_all(stored, new) and not successions(tx, [stored.id]):
            return stored
    return None


def _says_all(stored: Node, new: Node) -> bool:
    return (
        (stored.body, stored.title) == (new.body, new.title)
        and new.occurred_at in (None, stored.occurred_at)
        and set(new.tags) <= set(stored.tags)
        and set(new.aliases) <= set(stored.aliases)
        and all(stored.props.get(name) == value for name, value in new.props.items())
    )


def supersede(writer: Writer, tx: Transaction, node: Node, outdated: Sequence[Node]) -> None:
    for old in outdated:
        if handlers_of(writer.engine.schema.kinds[old.kind]).indexing:
            raise InvalidInput(f"cannot supersede the {old.kind} {cite(tx, old)}; give it as about instead")
        edges = successions(tx, [old.id])
        successors = {edge.from_id for edge in edges}
        if successors and node.id not in successors:
            last = min(successors - {edge.to_id for edge in edges} or successors)
            raise Conflict(f"{old.id} is already superseded by {last}; read that one, and supersede it if need be")
        writer.link(tx, node, "supersedes", old)
