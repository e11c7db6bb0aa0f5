"""Makes the graph hold what a source other than a folder has: a server's tools, a web page, a database."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.ingest.merging import Merger
from loregraph.engine.ingest.settling import settle
from loregraph.engine.manifest import File
from loregraph.engine.write.entries import vetted
from loregraph.model.batches import batches
from loregraph.model.nodes import Node, Source

_BATCH = 1000


class SyncResult(NamedTuple):
    written: int
    """How many nodes were new or different."""
    forgotten: int
    """How many were left out, because they have been forgotten."""
    warnings: list[str]


def sync(
    engine: Engine,
    sources: Mapping[Source, Iterable[Node]],
    *,
    partial: Iterable[Node] = (),
    records: dict[str, dict[str, Any]] | None = None,
    restore: bool = False,
    verb: str = "",
    report: Report = lambda _: None,
) -> SyncResult:
    """Masks and stores each source's extracted nodes, and drops those that it no longer has once all are read.

    Args:
        partial: Nodes to add or update, without dropping the others of their sources.
        records: Values by key, by namespace, to store with the sources' last nodes.
        restore: Whether to bring back what has been forgotten.
        verb: The operation that can restore, to name in a warning.
    """
    merger = Merger(engine, restore=restore)

    def add(nodes: Iterable[Node]) -> None:
        for batch in batches(map(vetted, nodes), _BATCH):
            merger.add(batch, exact_positions=True)

    for source, nodes in sources.items():
        add(nodes)
        file = File(source, "")
        file.records = records or {}
        merger.finish(source, None, changed=True, file=file)
    add(partial)
    merger.flush()
    settled = settle(engine, merger.markers, merger.started, report=report)
    return SyncResult(merger.written, merger.forgotten, merger.warnings(verb) + settled.warnings)
