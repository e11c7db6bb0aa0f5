"""Removes a node for good, with all that was made from it."""

import os
from collections.abc import Iterable

from loregraph.engine.change_log import CHANGE_LOG
from loregraph.engine.core import Engine
from loregraph.engine.health import BACKUPS
from loregraph.engine.ingest import ledger, roots
from loregraph.engine.manifest import hook
from loregraph.engine.refs import resolve
from loregraph.engine.rules import rules_of
from loregraph.engine.writing import FORGOTTEN, delete, forgotten_keys
from loregraph.model.errors import Unavailable
from loregraph.model.filters import Filter
from loregraph.model.nodes import Ref
from loregraph.model.results import Forgotten
from loregraph.store.protocol import Transaction


def forget(engine: Engine, ref: Ref) -> Forgotten:
    with engine.store.write() as tx:
        nodes = tx.nodes.get(ids := _with_dependants(engine, tx, resolve(tx, ref).id)).values()
        for node in nodes:
            for rules in rules_of(engine, node):
                rules.forgetting(engine, tx, node)
        tx.records.put(FORGOTTEN, {key: None for node in nodes for key in forgotten_keys(node) if key != node.parent})
        afterwards = [hook(area.on_forget)(engine, tx, nodes) for area in engine.manifests if area.on_forget]
        delete(tx, ids)
        oldest = min(node.created_at for node in nodes).timestamp()
        backups = [path for path, made, _ in tx.records.all(BACKUPS).values() if made >= oldest]
    engine.conclude(retracting=True)
    copies = sorted({f"the file {node.source}" for node in nodes if node.source and node.lifecycle != "gone"})
    copies += [copy for finish in afterwards for copy in finish()]
    return Forgotten(ids, copies + _copies(engine, backups))


def wipe(engine: Engine) -> Forgotten:
    """Empties the graph in place, so that those who have it open go on with the empty one."""
    with engine.store.write() as tx:
        ids, backups = tx.nodes.ids(Filter(lifecycles=None)), tx.records.all(BACKUPS)
        tx.nodes.delete(ids)
        roots.keep_only(engine, tx, ledger.wipe(tx))
        lasting = (namespace for area in engine.manifests for namespace in area.lasting_records)
        tx.records.clear(keep=(CHANGE_LOG, FORGOTTEN, BACKUPS, ledger.FILES, roots.ROOTS, *lasting))
    return Forgotten(ids, _copies(engine, backups))


def _copies(engine: Engine, backups: Iterable[str]) -> list[str]:
    """Erases the traces in the graph's file, and names the backups and whatever else could not be erased."""
    copies = [f"the backup {path}" for path in backups if os.path.exists(path)]
    try:
        return copies + engine.store.erase()
    except Unavailable as error:  # the node is gone all the same, and a retry would not find it
        return [*copies, f'unused parts of the graph\'s file, until "loregraph doctor --repair" is run ({error})']


def _with_dependants(engine: Engine, tx: Transaction, id: str) -> list[str]:
    relations = [relation.name for relation in engine.schema.relations.values() if relation.forgotten_with_target]
    found = {id: None}
    frontier = [id]
    while frontier:
        derived = [edge.from_id for edge in tx.edges.of(frontier, "in", relations=relations)]
        parts = tx.nodes.ids(Filter(parents=tuple(frontier), lifecycles=None))
        frontier = [id for id in dict.fromkeys(derived + parts) if id not in found]
        found |= dict.fromkeys(frontier)
    return list(found)
