"""Pictures: of the whole graph, folded or not, and of a node's surroundings."""

import threading
from collections import Counter, deque
from collections.abc import Collection, Mapping, Sequence

import numpy as np

from loregraph.areas.explorer.atlas import Atlas, Group, Item
from loregraph.areas.explorer.naming import named
from loregraph.areas.explorer.results import Dot, Legend, Line, Picture
from loregraph.engine.core import Engine
from loregraph.engine.write.refs import resolve
from loregraph.model.filters import Filter
from loregraph.model.nodes import RECORDED, Edge, Ref
from loregraph.store.protocol import Transaction
from loregraph.store.values import Label, Tie
from loregraph.system.graph_algorithms import Network, Places

_UNFOLDED = 150  # a graph of no more nodes is shown as it is
_LINES_OF_A_DOT = 3  # the strongest; all the others are drawn only in a sparse picture
_CROWD = 1500
_LEADERS = 3
_MOST_EDGES = 50_000
_FILTERS_KEPT = 4


class _Latest:
    """The atlas that was last asked for, until the graph changes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._change = -1
        self._labels: list[Label] = []
        self._ties: list[Tie] = []
        self._made: dict[frozenset[str], Atlas] = {}

    def atlas(self, tx: Transaction, without: frozenset[str], hidden: tuple[str, ...]) -> tuple[Atlas, Counter[str]]:
        with self._lock:
            if self._change != (change := tx.last_change()):
                drawn = Filter(archived_kinds=("turn",), without_kinds=hidden, without_prop=RECORDED)
                self._labels = tx.nodes.labels(drawn)[::-1]
                self._ties, self._change, self._made = tx.edges.ties(), change, {}
            if without not in self._made:
                self._made = dict(list(self._made.items())[1 - _FILTERS_KEPT :])
                self._made[without] = Atlas([label for label in self._labels if label.kind not in without], self._ties)
            return self._made[without], Counter(label.kind for label in self._labels)


def whole(engine: Engine, opened: Sequence[str], without: frozenset[str], folded: bool, limit: int) -> Picture:
    with engine.store.read() as tx:
        atlas, counts = engine.kept(_Latest).atlas(tx, without, engine.schema.background_kinds)
        if folded and len(atlas.labels) > min(_UNFOLDED, limit):
            return _drawn(engine, tx, atlas, counts, *_unfold(atlas, opened, limit))
        best = np.sort(np.argsort(-atlas.importance, kind="stable")[:limit]).tolist()
        return _drawn(engine, tx, atlas, counts, dict.fromkeys(best), {}, holding=False)


def around(engine: Engine, ref: Ref, depth: int, without: frozenset[str], limit: int) -> Picture:
    """The node comes first. Importance is reckoned within the picture."""
    with engine.store.read() as tx:
        frontier = [Label.of(resolve(tx, ref))]
        shown, seen = {frontier[0].id: frontier[0]}, {frontier[0].id: frontier[0]}
        relations = engine.schema.relations_shown(frontier[0].kind)
        for _ in range(depth):
            found = tx.edges.of([label.id for label in frontier], relations=relations, limit=_MOST_EDGES)
            ids = _worthiest(found, seen)
            seen |= {label.id: label for label in tx.nodes.labels(Filter(tuple(ids), lifecycles=None))}
            frontier = [seen[id] for id in ids if seen[id].kind not in without][: limit - len(shown)]
            shown |= {label.id: label for label in frontier}
        edges = tx.edges.of(shown, "out", limit=_MOST_EDGES)
        atlas = Atlas(list(shown.values()), [(e.from_id, e.relation, e.to_id, e.origin, e.confidence) for e in edges])
        more = sum(id not in shown and label.kind not in without for id, label in seen.items())
        counts = Counter(label.kind for label in seen.values())
        return _drawn(engine, tx, atlas, counts, dict.fromkeys(range(len(shown))), {}, more=more, centre=0)


def _worthiest(edges: Sequence[Edge], seen: Collection[str]) -> list[str]:
    """The new ends. What was stated comes first, and then each node's relations take turns."""
    turns, ranks = Counter[tuple[str, str, bool]](), dict[str, tuple[bool, int]]()
    for edge in edges:
        near, far = (edge.from_id, edge.to_id) if edge.from_id in seen else (edge.to_id, edge.from_id)
        if far not in seen:
            turns[key := (near, edge.relation, near == edge.from_id)] += 1
            ranks[far] = min(ranks.get(far, (True, len(edges))), (edge.origin != "stated", turns[key]))
    return sorted(ranks, key=ranks.__getitem__)


def _unfold(atlas: Atlas, opened: Sequence[str], limit: int) -> tuple[dict[Item, str | None], dict[str, Item]]:
    """What is then in view, each with the id that brought it there, and what the ids have opened."""
    shown: dict[Item, str | None] = {}
    undone: dict[str, Item] = {}
    waiting = deque[tuple[Item, str | None]]((item, None) for item in atlas.inside(-1))
    while waiting:
        item, within = waiting.popleft()
        id = next((id for id in opened if atlas.answers_to(item, id)), None)
        opens = id is not None and len(shown) + len(waiting) + len(atlas.inside(item)) < limit
        if id and opens:
            undone[id] = item
            waiting.extend((part, id) for part in atlas.inside(item))
        if not (opens and isinstance(item, Group)) and len(shown) < limit:
            shown[item] = within
    return shown, undone


def _drawn(
    engine: Engine,
    tx: Transaction,
    atlas: Atlas,
    counts: Counter[str],
    shown: Mapping[Item, str | None],
    opened: Mapping[str, Item],
    *,
    holding: bool = True,
    more: int = 0,
    centre: int = -1,
) -> Picture:
    items = list(shown)
    owners = atlas.owners(items)
    if not holding:
        owners[~np.isin(np.arange(len(owners)), np.array(items))] = -1
    seen = owners >= 0
    degrees, scores = (
        np.bincount(owners[seen], figure[seen], len(items)).tolist()
        for figure in (atlas.network.degrees(), atlas.importance)
    )
    held = [Counter[str]() for _ in items]
    for at, owner in enumerate(owners.tolist()):
        if owner >= 0 and items[owner] != at:
            held[owner][atlas.labels[at].kind] += 1
    names = named(tx, [atlas.labels[at] for item in (*items, *opened.values()) for at in _leaders(item)])

    def title(item: Item) -> str:
        return item.name if isinstance(item, Group) else names[atlas.labels[item].id].title

    def dot(item: Item, holds: Counter[str], degree: float, score: float) -> Dot:
        first = [names[atlas.labels[at].id] for at in _leaders(item)]
        kind, place = first[0].kind, first[0].place
        if isinstance(item, Group):
            kind = _usual_kind([atlas.labels[at] for at in item.members])
            place = ", ".join(leader.title for leader in first)
        id, group = atlas.id_of(item), isinstance(item, Group)
        held = dict(holds.most_common())
        return Dot(id, kind, title(item), place, int(degree), round(score, 3), held, group, shown[item])

    wholes = [
        -1 if isinstance(item, Group) or atlas.parents[item] < 0 else owners[atlas.parents[item]] for item in items
    ]
    return Picture(
        list(map(dot, items, held, degrees, scores)),
        _worded(atlas, items, _lines(atlas.network.merged(owners, len(items)), np.array(wholes), centre)),
        [Legend(kind, engine.schema.kinds[kind].description, count) for kind, count in counts.most_common()],
        {id: title(item) for id, item in opened.items()},
        int((~seen).sum()) + more,
    )


def _usual_kind(labels: Sequence[Label]) -> str:
    """Topics and the like outnumber the texts that they come from, and say less of a group."""
    texts = [label for label in labels if label.origin != "inferred"]
    return Counter(label.kind for label in texts or labels).most_common(1)[0][0]


def _worded(atlas: Atlas, items: Sequence[Item], lines: list[tuple[int, int, float]]) -> list[Line]:
    """A line between two nodes that an edge joins gets its direction and its relation."""
    places = {atlas.labels[item].id: at for at, item in enumerate(items) if not isinstance(item, Group)}
    ties = sorted(
        (tie for tie in atlas.ties if tie[0] in places and tie[2] in places), key=lambda tie: tie[3] == "stated"
    )
    said = {frozenset(ends := (places[tie[0]], places[tie[2]])): (ends, tie[1]) for tie in ties}
    worded = ((*said.get(frozenset((a, b)), ((a, b), "")), weight) for a, b, weight in lines)
    return [(*ends, weight, relation) for ends, relation, weight in worded]


def _leaders(item: Item) -> Collection[int]:
    return item.members[:_LEADERS] if isinstance(item, Group) else (item,)


def _lines(merged: Network, wholes: Places, centre: int) -> list[tuple[int, int, float]]:
    """`wholes` has the dot that each is part of. In a crowd, a part keeps only its line to that."""
    kept = np.arange(len(merged.weights))
    if len(kept) > 2 * merged.size:
        dots, others, lines = np.concatenate(merged[1:3]), np.concatenate(merged[2:0:-1]), np.tile(kept, 2)
        telling = merged.weights[lines] / np.sqrt(merged.degrees()[others])  # an edge to a hub says little
        telling[wholes[dots] == others] = np.inf
        telling[wholes[others] == dots] = 0  # that line is the part's to keep
        order = np.lexsort((-telling, dots))
        ranks = np.arange(len(order)) - np.searchsorted(dots[order], dots[order])
        allowed = np.where((wholes >= 0) & (merged.size > _CROWD), 1, _LINES_OF_A_DOT)
        kept = np.unique(lines[order[(ranks < allowed[dots[order]]) | (dots[order] == centre)]])
    columns = merged.starts[kept].tolist(), merged.ends[kept].tolist(), merged.weights[kept].round(2).tolist()
    return list(zip(*columns, strict=True))
