"""Keeps a record of each error that a conversation has met, and a lesson for each that was got past or recurs.

Both follow from the conversations' episodes, and are made anew when those change or are forgotten.
"""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime

from loregraph.areas.experience import ERRORS_MET, KNOWN_ERROR
from loregraph.areas.experience.action_logs import logs_of
from loregraph.areas.experience.encounters import Done, Encounter, encounters_in
from loregraph.areas.experience.error_history import History
from loregraph.engine.core import Engine
from loregraph.engine.lookups import stored_value, with_living_ends
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.engine.write.wikilinks import inferred_edge
from loregraph.engine.write.writer import Writer, replace_derived
from loregraph.language.names import title_from
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import LIVING, RECORDED, Node
from loregraph.model.work import ERRORS
from loregraph.store.protocol import Transaction

RECURRING = "recurring"
"""The status of a lesson that is in the brief."""

ByKey = Mapping[str, Sequence[Encounter]]


def learn(engine: Engine, conversations: Collection[str]) -> None:
    """Work outside a conversation, such as the gateway's, teaches nothing."""
    for conversation in filter(None, conversations):
        with engine.store.read() as tx:
            done = _done_in(tx, conversation)
            met = encounters_in(conversation, done)
            if not _changed(tx, conversation, met):
                continue
        with engine.store.write() as tx:
            if (latest := _done_in(tx, conversation)) != done:
                met = encounters_in(conversation, latest)
            _store(engine, tx, conversation, met)


def forget(engine: Engine, tx: Transaction, nodes: Collection[Node], changed: Collection[str]) -> None:
    """Takes out what the nodes, which are about to go, have taught. `changed` are the episodes that lose a part."""
    episodes = {node.id for node in nodes if node.kind == "episode"}
    for conversation in conversations_with_errors(tx, {*episodes, *changed}):
        done = [one for one in _done_in(tx, conversation) if one[0] not in episodes]
        _store(engine, tx, conversation, encounters_in(conversation, done))
    gone = [node.id for node in nodes if node.kind == "conversation"]
    for conversation in tx.records.get(ERRORS_MET, gone) if gone else ():  # upkeep may have deleted its episodes
        _store(engine, tx, conversation, {})


def conversations_with_errors(tx: Transaction, episodes: Collection[str]) -> list[str]:
    """Returns those of the episodes' conversations that have met any."""
    if not episodes:
        return []
    conversations = {str(episode.props.get("conversation")) for episode in tx.nodes.get(episodes).values()}
    return list(tx.records.get(ERRORS_MET, conversations))


def stored_encounters(tx: Transaction, keys: Collection[str]) -> dict[str, list[Encounter]]:
    return {key: list(map(Encounter.from_json, record.value)) for key, record in tx.records.get(ERRORS, keys).items()}


def _done_in(tx: Transaction, conversation: str) -> list[Done]:
    ids = tx.nodes.ids(Filter(kinds=("episode",), props=(("conversation", (conversation,)),), lifecycles=LIVING))
    done = [(id, one.action) for id, log in logs_of(tx, ids).items() for one in log]
    return sorted(done, key=lambda one: one[1].time)


def _changed(tx: Transaction, conversation: str, met: ByKey) -> dict[str, list[Encounter]]:
    """Returns all the encounters of each error of which the conversation has news. A forgotten lesson has none."""
    keys = {*met, *stored_value(tx, ERRORS_MET, conversation, [])}
    stored, changed = stored_encounters(tx, keys), {}
    for key in sorted(keys - tx.records.get(FORGOTTEN, keys).keys()):
        old, new = stored.get(key, []), met.get(key, [])
        if [one for one in old if one.conversation == conversation] != new:
            changed[key] = [*(one for one in old if one.conversation != conversation), *new]
    return changed


def _store(engine: Engine, tx: Transaction, conversation: str, met: ByKey) -> None:
    writer = Writer(engine, automatic=True)
    for key, encounters in _changed(tx, conversation, met).items():
        history = History(encounters) if encounters else None
        if history and history.is_lesson:
            _store_lesson(writer, tx, key, history)
        else:
            writer.delete(tx, list(tx.nodes.get([key])))
        if encounters:
            tx.records.put(ERRORS, {key: [one.to_json() for one in encounters]})
        else:
            tx.records.delete(ERRORS, [key])
    if met:
        tx.records.put(ERRORS_MET, {conversation: sorted(met)})
    else:
        tx.records.delete(ERRORS_MET, [conversation])


def _store_lesson(writer: Writer, tx: Transaction, id: str, history: History) -> None:
    """It keeps no revision, which would hold on to the words of a conversation that is forgotten later."""
    latest, old = history.latest, tx.nodes.get([id]).get(id)
    error = latest.error or f"{latest.command} failed without a message"
    lesson = replace(
        old or Node(id, KNOWN_ERROR),
        title=title_from(error),
        body="\n".join([error, *history.lines(), f"Met {history.count}."]),
        props={RECORDED: "", "times": history.times, "conversations": history.conversations},
        status=RECURRING if history.is_recurring else None,
        occurred_at=datetime.fromisoformat(latest.time),
    )
    writer.save(tx, [writer.edit(old, lesson, minor=True) if old else writer.new(lesson)])
    writer.drop_revisions(tx, id)
    episodes = {episode for one in history.encounters for episode in one.episodes}
    edges = with_living_ends(tx, [inferred_edge(id, "generated_from", episode) for episode in sorted(episodes)])
    replace_derived(tx, tx.edges.of([id], "out", relations=["generated_from"], origin="inferred"), edges)
