"""Compares what a mirror really holds with the graph."""

from collections.abc import Iterable

from loregraph.areas.mirrors.feeding import everything, touched_since
from loregraph.areas.mirrors.results import Verification
from loregraph.drivers.property_graph import Labels, Mirror
from loregraph.engine.core import Engine
from loregraph.model.ids import digest_of
from loregraph.store.rows import Row
from loregraph.system.garbage_collection import seldom_collecting

_LISTED = 100
_Prints = dict[tuple[str, str], str]
"""The fingerprints of nodes by their ids, and of edges by their ids and starts."""


def verify(engine: Engine, mirror: Mirror, reached: int) -> Verification:
    """What has changed since the mirror was fed is left out."""
    labels, wanted, held = Labels(engine.current_schema()), _Prints(), _Prints()
    with seldom_collecting():
        with engine.store.read() as tx:
            later = touched_since(tx, reached)
            for nodes, edges in everything(tx, labels):
                _add(wanted, ((label, row) for label, rows in nodes.items() for row in rows), edges=False)
                _add(wanted, ((way[1], row) for way, rows in edges.items() for row in rows), edges=True)
        _add(held, mirror.nodes(), edges=False)
        _add(held, mirror.edges(), edges=True)

    def listed(keys: Iterable[tuple[str, str]]) -> list[str]:
        settled = (id for id, start in keys if (start not in later.starts if start else id not in later.nodes))
        return sorted(settled)[:_LISTED]

    missing, extra = listed(wanted.keys() - held.keys()), listed(held.keys() - wanted.keys())
    different = listed(key for key, print in wanted.items() if held.get(key, print) != print)
    edge_count = sum(bool(start) for _, start in wanted)
    return Verification(
        not (missing or extra or different), len(wanted) - edge_count, edge_count, missing, extra, different
    )


def _add(prints: _Prints, rows: Iterable[tuple[str, Row]], *, edges: bool) -> None:
    """One that is there twice has both prints, and so differs."""
    for label, row in rows:
        key = (str(row[2]), str(row[0])) if edges else (str(row[0]), "")
        prints[key] = prints.get(key, "") + digest_of(label, repr(row))
