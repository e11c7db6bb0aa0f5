"""How much a node matters now: the score that upkeep gave it, less 5% for each day since it was edited or used."""

import threading
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timedelta

from loregraph.language.dates import now
from loregraph.model.errors import Denied, Unavailable
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node
from loregraph.store.protocol import Store, Transaction

SCORES = "importance"
"""The records of the scores. Each has those of the ids with one start, since they are written all at once."""
USED = "used"
"""The records of when each node was last used, in Unix time."""
USUAL = 0.5
"""The score of a node of mean PageRank, and of one that has none yet."""
_KEPT_EACH_DAY = 0.95
_DAY = timedelta(days=1)


def shard_of(id: str) -> str:
    return id[:2]


def scores_of(tx: Transaction, ids: Collection[str]) -> dict[str, float]:
    shards = tx.records.get(SCORES, set(map(shard_of, ids)))
    return {id: shard.value.get(id, USUAL) if (shard := shards.get(shard_of(id))) else USUAL for id in ids}


def last_uses(tx: Transaction, ids: Collection[str]) -> dict[str, float]:
    return {id: record.value for id, record in tx.records.get(USED, ids).items()}


def importance_of(
    tx: Transaction, nodes: Collection[Node], scores: Mapping[str, float] | None = None
) -> dict[str, float]:
    """From 0 to 1, by these scores or else the stored ones. That of a permanent node does not decay."""
    ids, moment = [node.id for node in nodes], now().timestamp()
    scores, used = scores or scores_of(tx, ids), last_uses(tx, ids)
    away = {
        node.id: moment - max(node.updated_at.timestamp(), used.get(node.id, 0)) for node in nodes if not node.permanent
    }
    return {id: scores.get(id, USUAL) * _KEPT_EACH_DAY ** max(0, away.get(id, 0) / _DAY.total_seconds()) for id in ids}


def idle(tx: Transaction, where: Filter, since: datetime) -> list[str]:
    """Those that are not permanent, and have been neither edited nor used."""
    used = last_uses(tx, ids := tx.nodes.ids(replace(where, permanent=False, unedited_since=since)))
    return [id for id in ids if used.get(id, 0) < since.timestamp()]


class Uses:
    """Keeps uses in memory until a server's job, upkeep or the graph's closing saves them, so that no read writes."""

    def __init__(self, store: Store, *, enabled: bool) -> None:
        self._store, self._enabled = store, enabled
        self._lock = threading.Lock()
        self._unsaved: dict[str, datetime] = {}

    def note(self, ids: Iterable[str]) -> None:
        with self._lock:
            self._unsaved |= dict.fromkeys(ids if self._enabled else (), now())

    def news(self) -> Mapping[str, float]:
        """A use within a day of the last use or edit changes too little to be worth a write."""
        with self._lock:
            unsaved = dict(self._unsaved)
        if not unsaved:
            return {}
        with self._store.read(wait=False) as tx:
            known = last_uses(
                tx, ids := tx.nodes.ids(Filter(tuple(unsaved), lifecycles=None, unedited_since=now() - _DAY))
            )
        news = {id: unsaved[id].timestamp() for id in ids if (unsaved[id] - _DAY).timestamp() > known.get(id, 0)}
        self._drop(unsaved.keys() - news.keys())
        return news

    def save(self) -> int:
        """Returns how many it saved. When the graph is busy or cannot be written, they wait."""
        with suppress(Denied, Unavailable):
            if news := self.news():
                with self._store.write(wait=False) as tx:
                    tx.records.put(USED, news)
                self._drop(news)
            return len(news)
        return 0

    def _drop(self, ids: Iterable[str]) -> None:
        with self._lock:
            for id in ids:
                self._unsaved.pop(id, None)
