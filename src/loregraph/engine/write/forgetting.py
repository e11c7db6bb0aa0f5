"""Removes a node for good, with all that was made from it."""

from collections.abc import Collection
from typing import NamedTuple

from loregraph.engine import copies, hook_files
from loregraph.engine.change_log import CHANGE_LOG
from loregraph.engine.core import Engine
from loregraph.engine.ingest import lookalikes, redacting, settling
from loregraph.engine.lookups import read_from
from loregraph.engine.sources import coverage, ledger, roots
from loregraph.engine.worktrees import following_files, other_views, without_views
from loregraph.engine.write import erasure, scrubbing
from loregraph.engine.write.anchors import anchor_edges
from loregraph.engine.write.blocklist import FORGOTTEN, forgotten_keys
from loregraph.engine.write.refs import resolve
from loregraph.engine.write.staleness import report_outdated
from loregraph.engine.write.storage import SHAKEN
from loregraph.engine.write.writer import rules_of
from loregraph.language.dates import now
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node, Ref, Source
from loregraph.model.results import Forgotten
from loregraph.store.protocol import Transaction
from loregraph.store.values import Entry

_TITLE = "(forgotten)"
_LASTING = (CHANGE_LOG, FORGOTTEN, lookalikes.SKETCHES, scrubbing.OWED, ledger.FILES, coverage.ROOTS)


class _Erased(NamedTuple):
    nodes: list[Node]
    markers: list[str]
    stale: list[str]


def forget(engine: Engine, ref: Ref) -> Forgotten:
    with engine.store.write() as tx, following_files(tx):
        target = resolve(tx, ref)
        nodes, markers, stale = _forget_in_view(engine, tx, target)
        parts = [node for node in nodes if node.origin == "extracted" and node.parent]
        for view in other_views(tx):
            twin = view.nodes.get([target.id]).get(target.id)
            if twin and twin.title != _TITLE:
                nodes += _forget_in_view(engine, view, twin).nodes
            elif parts:
                erasure.drop_quoting_revisions(view, parts)
        scrubbing.note_owed(engine, tx, nodes)
        made = copies.made_since(tx, min(node.created_at for node in nodes).timestamp())
    if markers:
        settling.settle(engine, markers, now())
    files = sorted({_place(node.source) for node in nodes if node.source and node.lifecycle != "gone"})
    return Forgotten(list(dict.fromkeys(node.id for node in nodes)), files + made + scrubbing.erase_owed(engine), stale)


def _place(source: Source) -> str:
    return f"the git repository {source.root}" if source.path == ledger.REPOSITORY else f"the file {source}"


def wipe(engine: Engine) -> Forgotten:
    """Empties the graph in place, so that those who have it open go on with the empty one."""
    with engine.store.write() as tx:
        hook_files.empty_spools(engine)
        tx = without_views(tx)
        ids, made = tx.nodes.ids(Filter(lifecycles=None)), copies.made_since(tx, 0)
        tx.nodes.delete(ids)
        roots.keep_only(engine, tx, ledger.wipe(tx))
        lasting = [namespace for area in engine.manifests for namespace in area.lasting_records]
        tx.records.clear(keep=[*_LASTING, *copies.NAMESPACES.values(), *lasting])
        scrubbing.note_owed(engine, tx, [])
    return Forgotten(ids, made + hook_files.erase(engine, set(ids)) + scrubbing.erase_owed(engine), [])


def _forget_in_view(engine: Engine, tx: Transaction, target: Node) -> _Erased:
    nodes = _reached(engine, tx, target)
    for node in nodes:
        for rules in rules_of(engine, node):
            rules.forgetting(engine, tx, node)
    _bar(tx, nodes)
    erasure.tell_areas(engine, tx, nodes, asked=True)
    markers = _erase_from_files(engine, tx, [node for node in nodes if node.origin == "extracted"])
    return _Erased(nodes, markers, _erase_nodes(engine, tx, nodes))


def _reached(engine: Engine, tx: Transaction, node: Node) -> list[Node]:
    """The node and all that goes with it. A file takes the tombstones of its symbols, whose parents may be gone."""
    ids = [node.id]
    if node.origin == "extracted" and node.source and not node.parent and "ref" not in node.props:
        gone = tx.nodes.labels(Filter(origin="extracted", source=node.source, lifecycles=("gone",)))
        ids += [label.id for label in gone if label.parent]
    ids = erasure.with_dependants(engine, tx, ids)
    nodes = tx.nodes.get(ids)
    return [nodes[id] for id in ids]


def _bar(tx: Transaction, nodes: Collection[Node]) -> None:
    """Keeps the nodes from being read in again."""
    tx.records.put(FORGOTTEN, {key: None for node in nodes for key in forgotten_keys(node) if key != node.parent})
    lookalikes.remember(tx, nodes)


def _erase_from_files(engine: Engine, tx: Transaction, nodes: Collection[Node]) -> list[str]:
    """Takes the nodes out of their files' facts, and out of the nodes around them. Returns the markers to settle."""
    ids, changed = {node.id for node in nodes}, False
    if parts := [node for node in nodes if node.parent]:
        erasure.drop_quoting_revisions(tx, parts)
    for source in {node.source for node in nodes if node.source}:
        stored = read_from(tx, source)
        kept, forgotten = [node for node in stored if node.id not in ids], [node for node in stored if node.id in ids]
        facts = ledger.facts_of(tx, source)
        if facts is not None and forgotten:
            facts, rewritten = redacting.redact(engine, facts, kept, forgotten)
            erasure.rewrite(engine, tx, rewritten)
            changed |= ledger.note_facts(tx, {source: facts})
    return [settling.mark(tx, (), facts=True)] if changed else []


def _erase_nodes(engine: Engine, tx: Transaction, nodes: Collection[Node]) -> list[str]:
    """An anchor's target stays as a blank, so that what was said of it is flagged. Returns the ids of that."""
    ids = {node.id for node in nodes}
    extracted = [node for node in nodes if node.origin == "extracted"]
    anchors = anchor_edges(tx, [node.id for node in extracted], "in")
    anchors = [edge for edge in anchors if edge.from_id not in ids]
    targets = {edge.to_id for edge in anchors}
    erasure.erase(tx, nodes, [Entry(erasure.blank(node, _TITLE)) for node in extracted if node.id in targets], anchors)
    if not targets:
        return []
    tx.records.put(SHAKEN, dict.fromkeys(targets))
    return report_outdated(engine, tx)
