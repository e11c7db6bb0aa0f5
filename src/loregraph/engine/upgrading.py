"""Lets the areas mend, once, what a graph of format 1 holds. The stores' migrations change only the tables."""

from loregraph.engine.core import Engine
from loregraph.model.filters import Filter

_UPGRADES, _FORMAT = "upgrades", "format 2"


def upgrade(engine: Engine, *, before_ingest: bool = False) -> None:
    """What an ingest reads must not be taken for older data, so before one, the outcome is always noted.

    Otherwise an empty graph stays empty, and nobody waits for another writer only to note that nothing was to do.
    """
    with engine.store.read() as tx:
        if tx.records.get(_UPGRADES, [_FORMAT]):
            return
        has_nodes = bool(tx.nodes.ids(Filter(lifecycles=None), 1))
    if has_nodes:
        for area in engine.manifests:
            if area.upgrade:
                area.upgrade(engine.seen_from(None))
    if has_nodes or before_ingest:
        with engine.store.write(wait=before_ingest) as tx:
            tx.records.put(_UPGRADES, {_FORMAT: None})
