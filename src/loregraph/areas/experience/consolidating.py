"""Sums up old episodes a week at a time, so that what they taught outlasts them."""

from collections.abc import Sequence
from datetime import date, timedelta

from loregraph.areas.experience.lookups import outcome_texts
from loregraph.engine.core import Engine
from loregraph.engine.manifest import Orders, Outcome
from loregraph.engine.write.writer import Writer, infer
from loregraph.language.dates import now
from loregraph.language.names import title_from
from loregraph.model.batches import batches
from loregraph.model.filters import Filter
from loregraph.model.ids import SYSTEM, random_id
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction

_SETTLED = timedelta(days=7)
_COVERED = 25


def consolidate(engine: Engine, orders: Orders) -> Outcome:
    ended = Filter(kinds=("episode",), without_statuses=("running",), unedited_since=now() - _SETTLED)
    with engine.store.read() as tx:
        ids = tx.nodes.ids(ended)
        waiting = sorted(tx.nodes.get(set(ids) - _covered(tx, ids)).values(), key=lambda episode: episode.date)
    weeks: dict[date, list[Node]] = {}
    for episode in waiting:
        weeks.setdefault(episode.date.date() - timedelta(episode.date.weekday()), []).append(episode)
    runs = [(monday, run) for monday, week in weeks.items() for run in batches(week, _COVERED)]
    writer = Writer(engine, automatic=True)
    for monday, run in () if orders.dry_run else runs:
        orders.go_on()
        ids = [episode.id for episode in run]
        with engine.store.read() as tx:
            draft, sources = writer.new(_summary(tx, monday, run)), _sources(tx, ids)
        with engine.store.write() as tx:
            if (
                len(tx.nodes.ids(Filter(tuple(ids)))) == len(ids)
                and _sources(tx, ids) == sources
                and not _covered(tx, ids)
            ):
                writer.save(tx, [draft])
                infer(tx, draft.node.id, "derived_from", sources)
    return Outcome(len(waiting))


def _covered(tx: Transaction, ids: Sequence[str]) -> set[str]:
    edges = tx.edges.of(ids, "in", relations=["derived_from"], origin="inferred")
    starts = Filter(ids=tuple(edge.from_id for edge in edges), kinds=("summary",), lifecycles=None)
    summaries = set(tx.nodes.ids(starts))
    return {edge.to_id for edge in edges if edge.from_id in summaries}


def _sources(tx: Transaction, episodes: Sequence[str]) -> set[str]:
    """Returns all that a summary quotes. It goes with any of them: with a turn, even once its episode is gone."""
    quoted = {*episodes, *(edge.from_id for edge in tx.edges.of(episodes, "in", relations=["outcome_of"]))}
    return quoted | {edge.to_id for edge in tx.edges.of(quoted, "out", relations=["derived_from"], origin="inferred")}


def _summary(tx: Transaction, monday: date, run: Sequence[Node]) -> Node:
    said = {id: title_from(text) for id, text in outcome_texts(tx, run).items()}
    lines = [f"- {episode.title} ({episode.status or 'ended'}) {said.get(episode.id, '')}".strip() for episode in run]
    failed = sum(episode.status == "failed" for episode in run)
    title = f"Runs in the week of {monday}: {len(run) - failed} ended well, {failed} failed"
    return Node(random_id(), "summary", title, "\n".join(lines), author=SYSTEM, occurred_at=run[-1].date)
