"""Gives each node its importance, by PageRank."""

from loregraph.engine.core import Engine
from loregraph.engine.importance import SCORES, USED, shard_of
from loregraph.engine.manifest import Orders, Outcome
from loregraph.engine.network import network_of, pagerank
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, OTHER_REASONER, REASONER


def score(engine: Engine, orders: Orders) -> Outcome:
    """Archived nodes count and conclusions do not, so that the rest of upkeep changes no score."""
    with engine.store.read() as tx:
        ids = sorted(tx.nodes.ids(Filter(lifecycles=LIVING)))
        concluded = {
            tie for author in (REASONER, OTHER_REASONER) for tie in tx.edges.ties(origin="inferred", author=author)
        }
        ranks = pagerank(network_of(ids, (tie for tie in tx.edges.ties() if tie not in concluded)))
        stored = {key: record.value for key, record in tx.records.all(SCORES).items()}
        unused = tx.records.all(USED).keys() - set(ids)
    shards: dict[str, dict[str, float]] = {}
    for id, value in zip(ids, (ranks / (1 + ranks)).round(3).tolist(), strict=True):
        shards.setdefault(shard_of(id), {})[id] = value
    changed = sum(stored.get(key, {}).get(id) != value for key, shard in shards.items() for id, value in shard.items())
    if not orders.dry_run and (shards != stored or unused):
        with engine.store.write() as tx:
            tx.records.delete(SCORES, stored.keys() - shards.keys())
            tx.records.put(SCORES, {key: shard for key, shard in shards.items() if stored.get(key) != shard})
            tx.records.delete(USED, unused)
    return Outcome(changed)
