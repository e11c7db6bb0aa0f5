"""Sends each write to the views that it concerns.

What is read from a root goes to the views that share that root. What is stated about it goes to every view: see
`spreading`. All else is the same in every view, and is written once.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from itertools import groupby
from typing import Any, TypeVar, cast

from loregraph.engine.manifest import Manifest
from loregraph.engine.sources import ledger
from loregraph.engine.worktrees import spreading
from loregraph.engine.write.storage import SHAKEN
from loregraph.model.filters import Filter
from loregraph.model.nodes import Edge, Lifecycle, Node
from loregraph.model.schema import Schema
from loregraph.store.protocol import MAIN_VIEW, Transaction, Views
from loregraph.store.proxy import Proxy
from loregraph.store.values import Entry, Label

Item = TypeVar("Item")
Roots = frozenset[str]
_BY_ROOT = (ledger.FILES, ledger.FACTS)
_BY_VIEW = (SHAKEN, ledger.MARKERS, ledger.DEPARTED)


class Router:
    """The views of one write transaction."""

    def __init__(self, views: Views, schema: Schema, manifests: Sequence[Manifest]) -> None:
        self.schema = schema
        self.own_records = {*_BY_VIEW, *(name for area in manifests for name in area.worktree_records)}
        self.root_records = {*_BY_ROOT, *(name for area in manifests for name in area.root_records)}
        self._views = views
        self._owned = {MAIN_VIEW: Roots(), **{name: Roots(value["roots"]) for name, value in views.all().items()}}
        self._selected: dict[tuple[str, frozenset[str]], Transaction] = {}

    @property
    def names(self) -> list[str]:
        return list(self._owned)

    def transaction(self, view: str, *, spreads: bool = True) -> Transaction:
        """An unknown view is the main one."""
        writer = _Writer(self, view if view in self._owned else MAIN_VIEW, spreads)
        tx = writer.tx
        nodes = Proxy(
            tx.nodes,
            put=writer.put_nodes,
            set_lifecycle=writer.set_lifecycle,
            keep_revisions=writer.keep_revisions,
            delete=writer.delete_nodes,
        )
        routed = Proxy(
            tx,
            nodes=nodes,
            edges=Proxy(tx.edges, put=writer.put_edges, delete=writer.delete_edges),
            records=Proxy(tx.records, put=writer.put_records, delete=writer.delete_records),
            following_files=writer.following_files,
            other_views=writer.other_views,
        )
        return cast(Transaction, routed)

    def sharing(self, view: str, roots: Roots) -> frozenset[str]:
        """The views that have these roots as the given one has."""
        if self._owned[view] & roots:
            return frozenset([view])
        return frozenset(name for name, owned in self._owned.items() if not owned & roots)

    def select(self, view: str, reaching: frozenset[str]) -> Transaction:
        if (view, reaching) not in self._selected:
            self._selected[view, reaching] = self._views.select(view, reaching)
        return self._selected[view, reaching]


class _Writer:
    """The writes of one view."""

    def __init__(self, router: Router, view: str, spreads: bool) -> None:
        self._router, self._view, self._spreads = router, view, spreads
        self._reached = {view}
        self.tx = router.select(view, router.sharing(view, Roots()))

    @contextmanager
    def following_files(self) -> Iterator[None]:
        spreads, self._spreads = self._spreads, False
        try:
            yield
        finally:
            self._spreads = spreads

    def other_views(self) -> list[Transaction]:
        return [self._router.transaction(name, spreads=False) for name in self._router.names if name != self._view]

    def put_nodes(self, entries: Sequence[Entry]) -> None:
        for roots, group in _runs(entries, lambda entry: _roots_of(entry.node)):
            others = self._others(roots)
            before = self.tx.nodes.get([entry.node.id for entry in group]) if others else {}
            self._sharing(roots).nodes.put(group)
            edits = [(before[entry.node.id], entry.node) for entry in group if entry.node.id in before]
            for other in others:
                spreading.spread_marks(self.tx, other, self._router.schema, edits)

    def set_lifecycle(self, ids: Collection[str], lifecycle: Lifecycle) -> None:
        for roots, group in _runs(self._labels(ids).values(), _roots_of):
            moved = [label.id for label in group]
            self._sharing(roots).nodes.set_lifecycle(moved, lifecycle)
            for other in self._others(roots):
                spreading.spread_lifecycle(other, moved, lifecycle)

    def keep_revisions(self, nodes: Sequence[Node]) -> None:
        for roots, group in _runs(nodes, _roots_of):
            self._sharing(roots).nodes.keep_revisions(group)

    def delete_nodes(self, ids: Collection[str]) -> None:
        for roots, group in _runs(self._labels(ids).values(), _roots_of):
            self._sharing(roots).nodes.delete([label.id for label in group])

    def put_edges(self, edges: Sequence[Edge]) -> None:
        for roots, group, shared in self._edge_runs(edges):
            self._sharing(roots).edges.put(group)
            for other in self._others(roots) if shared else ():
                spreading.spread_edges(self.tx, other, self._router.schema, shared)

    def delete_edges(self, edges: Sequence[Edge]) -> None:
        for roots, group, shared in self._edge_runs(edges):
            self._sharing(roots).edges.delete(group)
            for other in self._others(roots) if shared else ():
                other.edges.delete(shared)

    def put_records(self, namespace: str, values: Mapping[str, Any], expires_at: datetime | None = None) -> None:
        if namespace == ledger.MARKERS:  # each view that the batch has changed must settle
            self._router.select(self._view, frozenset(self._reached)).records.put(namespace, values)
            return
        for tx, keys in self._record_runs(namespace, values):
            tx.records.put(namespace, {key: values[key] for key in keys}, expires_at)

    def delete_records(self, namespace: str, keys: Collection[str]) -> None:
        for tx, group in self._record_runs(namespace, keys):
            tx.records.delete(namespace, group)

    def _record_runs(self, namespace: str, keys: Collection[str]) -> list[tuple[Transaction, list[str]]]:
        if namespace in self._router.root_records:
            runs = _runs(keys, lambda key: Roots([key.partition(":")[0]]))
            return [(self._sharing(roots), group) for roots, group in runs]
        if namespace in self._router.own_records:
            return [(self._router.select(self._view, frozenset([self._view])), list(keys))]
        return [(self.tx, list(keys))]

    def _edge_runs(self, edges: Sequence[Edge]) -> Iterator[tuple[Roots, list[Edge], list[Edge]]]:
        """The edges by the roots of their ends, each time with those among them that no file accounts for."""
        labels = self._labels({end for edge in edges for end in (edge.from_id, edge.to_id)})
        roots = {id: _roots_of(label) for id, label in labels.items()}
        groups: dict[Roots, list[Edge]] = {}
        for edge in edges:
            groups.setdefault(roots.get(edge.from_id, Roots()) | roots.get(edge.to_id, Roots()), []).append(edge)
        for key, group in groups.items():
            yield key, group, [edge for edge in group if edge.origin == "stated" or not roots.get(edge.from_id)]

    def _labels(self, ids: Collection[str]) -> dict[str, Label]:
        found = self.tx.nodes.labels(Filter(ids=tuple(ids), lifecycles=None)) if ids else []
        return {label.id: label for label in found}

    def _sharing(self, roots: Roots) -> Transaction:
        views = self._router.sharing(self._view, roots)
        if roots:
            self._reached |= views
        return self._router.select(self._view, views)

    def _others(self, roots: Roots) -> list[Transaction]:
        """One view for each other state of these roots, if this write is one to spread."""
        if not (self._spreads and roots):
            return []
        groups = {self._router.sharing(name, roots) for name in self._router.names}
        return [self._router.transaction(min(group), spreads=False) for group in groups if self._view not in group]


def _roots_of(node: Node | Label) -> Roots:
    return Roots([node.source.root]) if node.origin == "extracted" and node.source else Roots()


def _runs(items: Iterable[Item], key: Callable[[Item], Roots]) -> list[tuple[Roots, list[Item]]]:
    return [(roots, list(group)) for roots, group in groupby(items, key)]
