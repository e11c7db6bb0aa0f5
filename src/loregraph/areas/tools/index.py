"""The catalogue as the router holds it in memory, kept in step by the change log."""

import threading
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from loregraph.areas.tools import USE
from loregraph.areas.tools.keywords import Keywords
from loregraph.areas.tools.meanings import Meanings
from loregraph.areas.tools.naming import Names
from loregraph.engine import change_log
from loregraph.engine.lookups import nodes_in
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction

ROUTED = ("tool", "agent", "skill", "prompt")
_CALLABLE_SKILLS = ("capability", "workflow", "tool")
_USES_PER_TOOL = 50
_MOST_FOLLOWED = 5000
_MOST_READ = 2000  # characters


class Catalogue:
    """What can be called. Each thing has a place, by which the arrays know it."""

    def __init__(self, tx: Transaction) -> None:
        nodes = nodes_in(tx, Filter(kinds=ROUTED, without_statuses=("deprecated",)))
        self.nodes = [node for node in reversed(nodes) if _is_callable(node)]
        self.places = {node.id: place for place, node in enumerate(self.nodes)}
        self.terms = [Counter(index_terms(_described(node))[0]) for node in self.nodes]
        self.keywords = Keywords(dict(enumerate(self.terms)), len(self.nodes))
        self.names = Names(self.nodes, self.terms)
        self.of_kind = {kind: np.array([node.kind == kind for node in self.nodes], bool) for kind in ROUTED}


class Index:
    """A catalogue with the requests that its tools have served. It does not change, so threads share it."""

    def __init__(self, tx: Transaction, catalogue: Catalogue, earlier: "Index | None") -> None:
        self.catalogue = catalogue
        ids, known = tx.nodes.ids(Filter(kinds=(USE,))), earlier.uses if earlier else {}
        read = {
            id: (node.props["tool"], index_terms(node.body[:_MOST_READ])[0])
            for id, node in tx.nodes.get([id for id in ids if id not in known]).items()
        }
        self.uses: dict[str, tuple[str, list[str]]] = {id: known.get(id) or read[id] for id in ids}
        served: dict[int, list[str]] = {}
        for id, (tool, _) in self.uses.items():  # the newest first
            if (place := catalogue.places.get(tool)) is not None and len(served.setdefault(place, [])) < _USES_PER_TOOL:
                served[place].append(id)
        self.words = {
            place: Counter(term for id in ids for term in set(self.uses[id][1])) for place, ids in served.items()
        }
        self.keywords = Keywords(self.words, len(catalogue.nodes))
        self.times_used = np.zeros(len(catalogue.nodes), np.float32)
        self.times_used[list(served)] = list(map(len, served.values()))
        self.meanings: Meanings = Meanings(list(catalogue.places), served, earlier.meanings if earlier else None)


class Latest:
    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._index: Index | None = None
        self._change = 0

    def index(self, tx: Transaction) -> Index:
        """One that is no older than the transaction."""
        last = tx.last_change()
        with self._turn:
            old = self._index
            if old is None or not self._can_follow(tx, last):
                self._index = Index(tx, Catalogue(tx), None)
            elif last > self._change:
                self._index = _following(
                    tx, old, [c.id for c in tx.changes(self._change, _MOST_FOLLOWED) if c.operation.endswith("_node")]
                )
            else:
                return old
            self._change = last
            return self._index

    def _can_follow(self, tx: Transaction, last: int) -> bool:
        if abs(last - self._change) > _MOST_FOLLOWED:
            return False
        return last <= self._change or self._change >= change_log.start(tx)


def _following(tx: Transaction, old: Index, changed: Collection[str]) -> Index:
    kinds = {label.kind for label in tx.nodes.labels(Filter(ids=tuple(changed), kinds=(*ROUTED, USE)))}
    if kinds - {USE} or not old.catalogue.places.keys().isdisjoint(changed):
        old.meanings.drop(changed)
        return Index(tx, Catalogue(tx), old)
    return Index(tx, old.catalogue, old) if kinds or not old.uses.keys().isdisjoint(changed) else old


def _is_callable(node: Node) -> bool:
    return node.kind != "skill" or node.props["type"] in _CALLABLE_SKILLS


def _described(node: Node) -> str:
    names: Sequence[str] = (node.title, *node.tags, *map(str, node.props.get("synonyms", ())[-1:]))
    return " ".join([*names, str(node.props.get("summary") or node.body)[:_MOST_READ]])
