"""Makes an episode of each exchange that used tools."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial

from loregraph.areas.experience import lessons
from loregraph.areas.experience.action_logs import Log, forgotten_call_key, logs_of, merged
from loregraph.areas.experience.episodes import Update
from loregraph.areas.experience.linking import link
from loregraph.areas.experience.lookups import all_episode_ids, episode_ids, listed_in, listed_items
from loregraph.areas.experience.paths import ProjectPaths
from loregraph.areas.experience.renames import new_paths, with_new_paths
from loregraph.areas.experience.symbols import SymbolFinder
from loregraph.areas.experience.undoing import with_undone_marked
from loregraph.engine.core import Engine
from loregraph.engine.sources import roots
from loregraph.engine.sources.ledger import REPOSITORY
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.engine.write.writer import Writer
from loregraph.model.batches import batches
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of, random_id
from loregraph.model.nodes import LIVING, Source
from loregraph.model.work import Exchange
from loregraph.store.protocol import Transaction

_AT_ONCE = 20


def record(engine: Engine, exchanges: Sequence[Exchange]) -> None:
    """An exchange that has been recorded before gains what is new."""
    recorder = _Recorder(engine)
    for batch in batches(exchanges, _AT_ONCE):
        recorder.record(batch)
    lessons.learn(engine, {exchange.conversation for exchange in exchanges if exchange.actions})


def follow_files(engine: Engine, sources: Collection[Source] | None) -> None:
    """Joins episodes to the files, symbols and commits of these sources, or with None, of any."""
    with engine.store.read() as tx:
        if sources is None:
            paths = {REPOSITORY, *listed_items(tx, "edited"), *listed_items(tx, "read")}
        else:
            paths = {name for source in sources for name in (source.path, str(source))}
        ids = [*episode_ids(tx, "edited", paths), *episode_ids(tx, "read", paths)]
        if REPOSITORY in paths:
            ids += _without_their_commits(tx)
    if ids:
        recorder, moves, changed = _Recorder(engine), new_paths(engine, sources or ()), list[str]()
        for batch in batches(dict.fromkeys(ids), 10 * _AT_ONCE):
            changed += recorder.follow(batch, paths, moves)
        with engine.store.read() as tx:
            conversations = lessons.conversations_with_errors(tx, changed)
        lessons.learn(engine, conversations)


def _without_their_commits(tx: Transaction) -> list[str]:
    episodes = tx.nodes.get(all_episode_ids(tx, "commits"))
    linked = Counter(edge.from_id for edge in tx.edges.of(episodes, "out", relations=["committed"]))
    return [id for id, episode in episodes.items() if linked[id] < len(listed_in(episode, "commits"))]


class _Recorder:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._writer = Writer(engine, automatic=True)
        self._paths = ProjectPaths(engine)
        self._symbols = SymbolFinder(self._paths)

    def record(self, batch: Sequence[Exchange]) -> None:
        exchanges = {
            digest_of("episode", one.prompt_turn) if one.prompt_turn else random_id(): one._replace(
                actions=self._paths.placed(one.actions)
            )
            for one in batch
        }
        self._update(partial(self._merged, exchanges), exchanges)
        active = {id for id, exchange in exchanges.items() if exchange.actions}
        top = roots.base(self._engine) if self._engine.path else None
        if active:
            self._update(lambda tx: with_undone_marked(tx, active, top))

    def follow(self, ids: Collection[str], paths: Collection[str], moves: Mapping[str, str]) -> Collection[str]:
        """Returns those of the episodes that have gained symbols or new paths for these files."""

        def plan(tx: Transaction) -> dict[str, Log]:
            old = logs_of(tx, ids)
            new = {id: with_new_paths(self._symbols.with_symbols(tx, log, paths), moves) for id, log in old.items()}
            return {id: log for id, log in new.items() if log != old[id]}

        changed = self._update(plan)  # which links them
        with self._engine.store.write() as tx:
            link(tx, self._paths, logs_of(tx, set(ids).difference(changed)))
        return changed

    def _merged(self, exchanges: Mapping[str, Exchange], tx: Transaction) -> dict[str, Log]:
        """Returns the new logs, without what has been forgotten."""
        keys = {forgotten_call_key(id, action) for id, one in exchanges.items() for action in one.actions}
        barred, stored = tx.records.get(FORGOTTEN, [*exchanges, *keys]), logs_of(tx, exchanges)
        prompts = tx.nodes.ids(Filter(ids=tuple(one.prompt_turn for one in exchanges.values()), lifecycles=LIVING))
        logs = {}
        for id, exchange in exchanges.items():
            if id in barred or (exchange.prompt_turn and exchange.prompt_turn not in prompts):
                continue
            actions = [action for action in exchange.actions if forgotten_call_key(id, action) not in barred]
            if log := merged(stored.get(id, []), actions, exchange.way):
                logs[id] = self._symbols.with_symbols(tx, log) if actions else log
        return logs

    def _update(
        self, plan: Callable[[Transaction], dict[str, Log]], exchanges: Mapping[str, Exchange] = {}
    ) -> list[str]:
        """Stores the logs that `plan` gives, and returns the episodes that have changed.

        It plans again if another process has changed one of them meanwhile.
        """
        while True:
            with self._engine.store.read() as tx:
                update = Update(self._writer, tx, plan(tx), exchanges)
            if update.is_empty:
                return []
            with self._engine.store.write() as tx:
                if update.save(tx):
                    link(tx, self._paths, update.logs)
                    return list(update.logs)
