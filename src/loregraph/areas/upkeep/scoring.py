"""Gives each node its importance, by PageRank."""

from collections.abc import Collection

from loregraph.engine.core import Engine
from loregraph.engine.importance import SCORES, USED, shard_of
from loregraph.engine.manifest import Orders, Outcome
from loregraph.engine.traversal import unconcluded
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, RECORDED
from loregraph.store.protocol import Transaction
from loregraph.system.graph_algorithms import network_of, pagerank


def scores_now(engine: Engine, tx: Transaction, without: Collection[str] = ()) -> dict[str, float]:
    """Archived nodes count and conclusions do not, so that the rest of upkeep changes no score.

    Recorded work gets none, since there is so much of it that it would set the scale for all the rest.
    """
    scored = Filter(lifecycles=LIVING, without_kinds=engine.schema.background_kinds, without_prop=RECORDED)
    ids = sorted(set(tx.nodes.ids(scored)).difference(without))
    ranks = pagerank(network_of(ids, unconcluded(tx)))
    return dict(zip(ids, (ranks / (1 + ranks)).round(3).tolist(), strict=True))


def score(engine: Engine, orders: Orders) -> Outcome:
    with engine.store.read() as tx:
        scores = scores_now(engine, tx)
        stored = {key: record.value for key, record in tx.records.all(SCORES).items()}
        used = tx.records.all(USED).keys()
        unused = used - set(tx.nodes.ids(Filter(ids=tuple(used), lifecycles=LIVING)))
    shards: dict[str, dict[str, float]] = {}
    for id, value in scores.items():
        shards.setdefault(shard_of(id), {})[id] = value
    if not orders.dry_run and (shards != stored or unused):
        with engine.store.write() as tx:
            tx.records.delete(SCORES, stored.keys() - shards.keys())
            tx.records.put(SCORES, {key: shard for key, shard in shards.items() if stored.get(key) != shard})
            tx.records.delete(USED, unused)
    return Outcome(sum(stored.get(shard_of(id), {}).get(id) != value for id, value in scores.items()))
