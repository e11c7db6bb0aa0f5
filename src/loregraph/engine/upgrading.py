"""Mends, once, what a graph of format 1 holds. The stores' migrations change only the tables."""

from collections.abc import Sequence

from loregraph.engine.core import Engine
from loregraph.engine.write.entries import lane_of
from loregraph.language.roles import FILE_ROLE, file_role
from loregraph.model.batches import batches
from loregraph.model.filters import Filter
from loregraph.model.schema import DEFAULT_LANE

_UPGRADES, _FORMAT = "upgrades", "format 2"
_BATCH = 2000


def upgrade(engine: Engine, *, before_ingest: bool = False) -> None:
    """What an ingest reads must not be taken for older data, so before one, the outcome is always noted.

    Otherwise an empty graph stays empty, and nobody waits for another writer only to note that nothing was to do.
    """
    with engine.store.read() as tx:
        if tx.records.get(_UPGRADES, [_FORMAT]):
            return
        has_nodes = bool(tx.nodes.ids(Filter(lifecycles=None), 1))
    if has_nodes:
        _assign_lanes(engine.seen_from(None))  # first, since a node that is saved in a new lane loses its vectors
        for area in engine.manifests:
            if area.upgrade:
                area.upgrade(engine.seen_from(None))
    if has_nodes or before_ingest:
        with engine.store.write(wait=before_ingest) as tx:
            tx.records.put(_UPGRADES, {_FORMAT: None})


def move_to_lane(engine: Engine, ids: Sequence[str], lane: str, role: str | None) -> None:
    """Gives nodes their lane, and their file's role if it has one. The writes are short, and may be repeated."""
    for batch in batches(ids, _BATCH):
        with engine.store.write() as tx:
            tx.nodes.move_to_lane(batch, lane)
            if role:
                tx.nodes.add_prop(batch, FILE_ROLE, role)


def _assign_lanes(engine: Engine) -> None:
    kinds = {name: kind for name, kind in engine.schema.kinds.items() if kind.lane != DEFAULT_LANE}
    with engine.store.read() as tx:
        labels = tx.nodes.labels(Filter(kinds=tuple(kinds), lifecycles=None))
    groups: dict[tuple[str, str | None], list[str]] = {}
    for label in reversed(labels):
        kind, role = kinds[label.kind], None
        if kind.role_lanes and label.source and label.origin == "extracted":
            role = file_role(label.source.path)
        groups.setdefault((lane_of(kind, role), role), []).append(label.id)
    for (lane, role), ids in groups.items():
        move_to_lane(engine, ids, lane, role)
