"""Lets the areas mend, once, what a graph of format 1 holds. The stores' migrations change only the tables."""

from loregraph.engine.core import Engine
from loregraph.engine.manifest import hook
from loregraph.model.filters import Filter

_UPGRADES, _FORMAT = "upgrades", "format 2"


def upgrade(engine: Engine, *, even_if_empty: bool = False) -> None:
    """An empty graph is left empty, unless it is about to read files, which must not be taken for older ones."""
    with engine.store.read() as tx:
        if tx.records.get(_UPGRADES, [_FORMAT]):
            return
        has_nodes = bool(tx.nodes.ids(Filter(lifecycles=None), 1))
    if has_nodes:
        for area in engine.manifests:
            if area.upgrade:
                hook(area.upgrade)(engine.seen_from(None))
    if has_nodes or even_if_empty:
        with engine.store.write() as tx:
            tx.records.put(_UPGRADES, {_FORMAT: None})
