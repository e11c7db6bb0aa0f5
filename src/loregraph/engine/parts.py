"""Finds the parts of nodes, such as the methods of a class."""

from collections.abc import Collection

from loregraph.model.filters import Filter
from loregraph.model.nodes import Lifecycle
from loregraph.store.protocol import Transaction


def parts_of(tx: Transaction, ids: Collection[str], lifecycles: tuple[Lifecycle, ...] | None) -> list[str]:
    """Returns the ids of the nodes' parts, and of the parts of those."""
    found: list[str] = []
    while ids := tx.nodes.ids(Filter(parents=tuple(ids), lifecycles=lifecycles)):
        found += ids
    return found
