"""Covers old turns with summaries, and archives them. Ingested turns never share a summary with the person's."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta

from loregraph.areas.memory import COUNTS, REPLIES
from loregraph.areas.memory.results import Compacted
from loregraph.engine.core import Engine
from loregraph.engine.manifest import Orders, Outcome
from loregraph.engine.write.writer import Writer, infer
from loregraph.language.dates import now
from loregraph.model import checks, limits
from loregraph.model.batches import batches
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM, random_id
from loregraph.model.nodes import INGESTED, Node
from loregraph.store.protocol import Transaction

_COVERED = 20
_BATCH = 1000
_SETTLED = timedelta(days=30)
_TURNS = Filter(kinds=("turn",))


def compact(engine: Engine, keep: int) -> Compacted:
    checks.whole("keep", keep, 0, limits.RELATED_NODES)
    with engine.store.write() as tx:
        tx.records.delete(COUNTS, [REPLIES])
    with engine.store.read() as tx:
        conversations = tx.nodes.ids(Filter(kinds=("conversation",)))
        kept = _newest(tx, keep)
        waiting = {id: tx.nodes.ids(replace(_TURNS, parents=(id,))) for id in conversations[::-1]}
    covered = _cover_all(engine, waiting, kept, lambda: None)
    return Compacted(len(covered), sum(covered.values()), engine.enrich("summaries", covered))


def as_chore(engine: Engine, orders: Orders) -> Outcome:
    """For the turns that were stored a month ago or more, apart from the graph's newest turns."""
    old = replace(_TURNS, unedited_since=now() - _SETTLED)
    with engine.store.read() as tx:
        kept = _newest(tx, _COVERED)
        protected, waiting = tx.nodes.ids(replace(old, permanent=True)), dict[str, list[str]]()
        for turn in tx.nodes.labels(replace(old, permanent=False)):
            waiting.setdefault(turn.parent or "", []).append(turn.id)
    waiting.pop("", None)
    if orders.dry_run:
        return Outcome(sum(id not in kept for ids in waiting.values() for id in ids), len(protected))
    return Outcome(sum(_cover_all(engine, waiting, kept, orders.go_on).values()), len(protected))


def _newest(tx: Transaction, count: int) -> set[str]:
    """The graph's newest turns, and the person's, so that no ingested chat pushes theirs out."""
    passages = [*tx.passages.newest(_TURNS, count), *tx.passages.newest(replace(_TURNS, without_prop=INGESTED), count)]
    return {passage.node_id for passage in tx.passages.get(set(passages))}


def _cover_all(
    engine: Engine, waiting: Mapping[str, list[str]], kept: set[str], go_on: Callable[[], None]
) -> dict[str, int]:
    covered: dict[str, int] = {}
    for ids in waiting.values():
        old = [id for id in ids[::-1] if id not in kept]
        for batch in batches(old, _BATCH):
            go_on()
            covered |= _cover(engine, batch)
    return covered


def _cover(engine: Engine, ids: Sequence[str]) -> dict[str, int]:
    """Summarises some turns of one conversation. Returns how many turns each summary covers."""
    with engine.store.read() as tx:
        turns = sorted(
            (turn for turn in tx.nodes.get(ids).values() if not turn.permanent), key=lambda t: t.position or 0
        )
    own, ingested = [t for t in turns if INGESTED not in t.props], [t for t in turns if INGESTED in t.props]
    runs = [*batches(own, _COVERED), *batches(ingested, _COVERED)]
    writer = Writer(engine, automatic=True)
    drafts = [(run, writer.new(_summary(run))) for run in runs]
    if not drafts:
        return {}
    with engine.store.write() as tx:
        present = tx.nodes.get(ids)  # a turn that was edited, forgotten or covered meanwhile waits for the next time
        covered = {}
        for run, draft in drafts:
            if all(present.get(turn.id) == turn and turn.lifecycle == "active" for turn in run):
                covered[draft.node.id] = [turn.id for turn in run]
                writer.save(tx, [draft])
                infer(tx, draft.node.id, "derived_from", covered[draft.node.id])
        writer.set_lifecycle(tx, [id for run in covered.values() for id in run], "archived")
    return {id: len(run) for id, run in covered.items()}


def _summary(run: Sequence[Node]) -> Node:
    from loregraph.areas.memory.summaries import key_sentences

    last = run[-1]
    return Node(
        random_id(),
        "summary",
        f"Summary of {len(run)} turns up to {last.date.date()}",
        "\n".join(key_sentences(run)),
        props={"conversation": last.parent, "first": run[0].position, "last": last.position},
        author=SYSTEM,
        occurred_at=last.date,
    )


def uncover(engine: Engine, tx: Transaction, summaries: Sequence[str]) -> None:
    """Makes the turns active again whose summaries are about to go, so that they are covered anew."""
    turns = tuple(edge.to_id for edge in tx.edges.of(summaries, "out", relations=["derived_from"]))
    if turns:
        Writer(engine).set_lifecycle(tx, tx.nodes.ids(replace(_TURNS, ids=turns, lifecycles=("archived",))), "active")
