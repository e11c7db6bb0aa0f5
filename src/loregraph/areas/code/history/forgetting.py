"""Takes a forgotten or ignored file out of the stored commits at once."""

from collections.abc import Collection
from posixpath import basename

from loregraph.areas.code import COMMIT, FILE_KINDS, TOUCHES
from loregraph.areas.code.history.log import distrust
from loregraph.areas.code.identity import path_key
from loregraph.engine.core import Engine
from loregraph.engine.ingest import removing
from loregraph.engine.sources.ledger import REPOSITORY
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Node, Source
from loregraph.store.protocol import Transaction


def forget_files(engine: Engine, tx: Transaction, nodes: Collection[Node]) -> None:
    """Erases the commits that changed only these files, or that name one. The next ingest reads them without it."""
    files = {node.id: node.source for node in nodes if node.kind in FILE_KINDS and node.source}
    for root in {source.root for source in files.values()}:
        where = Filter(kinds=(COMMIT,), origin="extracted", source=Source(root, REPOSITORY), lifecycles=LIVING)
        commits = tx.nodes.get(tx.nodes.ids(where))
        if not commits:
            continue
        touching = {edge.from_id for edge in tx.edges.of(files, "in", relations=[TOUCHES])}
        others = {edge.from_id for edge in tx.edges.of(touching, "out", relations=[TOUCHES]) if edge.to_id not in files}
        names = {basename(source.path) for source in files.values() if source.root == root}
        naming = {id for id, node in commits.items() if any(name in node.title or name in node.body for name in names)}
        removing.remove(engine, tx, (touching - others) | naming, "(ignored)")
        distrust(tx, root, [path_key(root, source.path) for source in files.values()])
