"""Finds the parts of nodes, such as the methods of a class, and the nodes of a source."""

from collections.abc import Collection

from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Lifecycle, Node, Source
from loregraph.store.protocol import Transaction


def parts_of(tx: Transaction, ids: Collection[str], lifecycles: tuple[Lifecycle, ...] | None) -> list[str]:
    """Returns the ids of the nodes' parts, and of the parts of those."""
    found: list[str] = []
    while ids := tx.nodes.ids(Filter(parents=tuple(ids), lifecycles=lifecycles)):
        found += ids
    return found


def read_from(tx: Transaction, source: Source | None) -> Collection[Node]:
    """Returns the extracted nodes that the source has now."""
    return tx.nodes.get(tx.nodes.ids(Filter(origin="extracted", source=source, lifecycles=LIVING))).values()
