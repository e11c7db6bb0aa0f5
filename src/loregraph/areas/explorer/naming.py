"""How a node is called where there is room for one line."""

from collections.abc import Collection, Sequence

from loregraph.areas.explorer.results import Named
from loregraph.language.names import title_from
from loregraph.model.filters import Filter
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label


def named(tx: Transaction, labels: Sequence[Label]) -> dict[str, Named]:
    """By id. One without a title, such as a turn, goes by its first words."""
    openings = {
        id: f"{node.author}: " * bool(node.author and node.parent) + title_from(node.body)
        for id, node in tx.nodes.get([label.id for label in labels if not label.title]).items()
    }
    return {
        label.id: Named(
            label.id,
            label.kind,
            label.title or openings[label.id] or label.kind,
            label.source.path if label.source and label.source.path != label.title else "",
        )
        for label in labels
    }


def named_by_id(tx: Transaction, ids: Collection[str]) -> dict[str, Named]:
    return named(tx, tx.nodes.labels(Filter(ids=tuple(ids), lifecycles=None)))
