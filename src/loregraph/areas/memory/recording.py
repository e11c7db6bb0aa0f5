"""Stores messages as they are said."""

from collections.abc import Sequence
from contextlib import suppress

from loregraph.areas.memory import COUNTS, LIVE_PROMPTS, REPLIES
from loregraph.areas.memory.cues.traits import may_claim
from loregraph.areas.memory.formats.messages import message_from
from loregraph.areas.memory.results import Recorded, Trait
from loregraph.areas.memory.turns import Message, conversation_node, next_ids, turn_id, turn_node
from loregraph.engine import spool_files
from loregraph.engine.branches import own_branch
from loregraph.engine.core import Engine
from loregraph.engine.lookups import stored_value
from loregraph.engine.write.idempotency import Retry
from loregraph.engine.write.writer import Draft, Writer
from loregraph.language.dates import now
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, InvalidInput, LoregraphError, quoted
from loregraph.model.frozen import replace
from loregraph.model.ids import conversation_id
from loregraph.model.nodes import INGESTED, Node, as_ingested
from loregraph.store.protocol import Transaction

_REPLIES_BETWEEN_COMPACTIONS = 20
_MOST_LIVE_PROMPTS = 50  # that may pass before the uses of tools between them are recorded


def record(engine: Engine, messages: Sequence[object], conversation: str, key: str | None, learning: bool) -> Recorded:
    if learning and engine.caller.remote:
        raise Denied("a remote caller cannot teach the profile of the person at the server; leave out learn")
    name = checks.text("conversation", conversation, limits.TITLE_CHARACTERS).strip()
    if not isinstance(messages, list | tuple):
        raise InvalidInput(f"messages must be a list, not {type(messages).__name__}")
    said = [message for number, raw in enumerate(messages, 1) if (message := message_from(raw, number))]
    if not engine.caller.remote and not all(message.time for message in said):  # these are being said here and now
        branch = own_branch(engine)
        said = [message if message.time or message.branch else message._replace(branch=branch) for message in said]
    drain(engine, wait=True)
    return _record(engine, name, said, key, learning=learning, own=True, wait=True)


def drain(engine: Engine, *, wait: bool) -> None:
    """Stores the turns that hooks left while the graph was busy, in their order."""
    for path, values, ours in spool_files.waiting(engine.spool, spool_files.TURN):
        if len(values) != 3:
            continue
        conversation, raw, key = values
        with suppress(InvalidInput):  # it was checked when it was left, so it has been damaged since
            said = [message] if (message := message_from(raw, 1)) else []
            _record(engine, str(conversation), said, str(key), learning=ours, own=ours, wait=wait)
            path.unlink(missing_ok=True)


def _record(
    engine: Engine, name: str, said: list[Message], key: str | None, *, learning: bool, own: bool, wait: bool
) -> Recorded:
    id, moment = conversation_id(name), now()
    said = [message._replace(time=message.time or moment) for message in said]
    nodes = [conversation_node(id, name, "", None, said[0].time if said else moment)]
    nodes += [turn_node("", id, 0, message, None) for message in said]
    if not own:
        nodes = list(map(as_ingested, nodes))
    writer = Writer(engine, automatic=True)
    whole, *drafts = map(writer.new, nodes)
    retry = Retry(key, id, [(message.role, message.text, message.id, message.name, None) for message in said])
    with engine.store.write(wait=wait) as tx:
        ids = earlier = retry.earlier(tx)
        if ids is None:
            retry.note(tx, ids := _store(writer, tx, whole, drafts, said))
            if own:
                _note_prompts(tx, id, ids, said)
        due = _count_replies(tx, 0 if earlier else sum(message.role == "assistant" for message in said))
        stored = tx.nodes.get(ids)
    turns = [stored[id] for id in ids if id in stored]
    learned, warnings = _learn(engine, turns) if learning else ([], [])
    if len(turns) < len(ids):
        warnings.append(f"not stored, because it or its conversation was forgotten: {len(ids) - len(turns)}")
    for turn, draft in zip(map(stored.get, ids), drafts, strict=True):
        if turn and "message_id" in turn.props and turn.revision == 1 and turn.body != draft.node.body:
            warnings.append(
                f"not stored, because {turn.id} has the id {quoted(turn.props['message_id'])} and other words"
            )
    return Recorded(turns, learned, due, warnings)


def _store(writer: Writer, tx: Transaction, whole: Draft, drafts: list[Draft], said: list[Message]) -> list[str]:
    conversation = whole.node.id
    unnumbered = iter(next_ids(tx, conversation, [message for message in said if message.id is None], "live"))
    ids = [next(unnumbered) if message.id is None else turn_id(conversation, message) for message in said]
    last = tx.nodes.last_position(conversation)
    known = tx.nodes.get([conversation, *ids])
    before = {} if INGESTED in whole.node.props else {id: old for id, old in known.items() if INGESTED in old.props}
    fresh = {id: draft for id, draft in zip(ids, drafts, strict=True) if id not in known or id in before}
    first = 0 if last is None else last + 1
    placed = [draft.placed(id, position) for position, (id, draft) in enumerate(fresh.items(), first)]
    if placed and (conversation not in known or conversation in before):
        placed.insert(0, whole)
    placed = [_said_too(writer, before[d.node.id], d.node) if d.node.id in before else d for d in placed]
    writer.save(tx, placed, unless_forgotten=True)
    return ids


def _count_replies(tx: Transaction, replies: int) -> bool:
    """Notes new replies. Returns whether it is time to compact."""
    replies += int(stored_value(tx, COUNTS, REPLIES, 0))
    tx.records.put(COUNTS, {REPLIES: replies})
    return replies >= _REPLIES_BETWEEN_COMPACTIONS


def _note_prompts(tx: Transaction, conversation: str, ids: list[str], said: list[Message]) -> None:
    new = [[str(message.time), id] for id, message in zip(ids, said, strict=True) if message.role == "user"]
    if new:
        prompts = stored_value(tx, LIVE_PROMPTS, conversation, []) + new
        tx.records.put(LIVE_PROMPTS, {conversation: prompts[-_MOST_LIVE_PROMPTS:]})


def _said_too(writer: Writer, ingested: Node, said: Node) -> Draft:
    """What the person says takes the place of an ingested node with its id, and keeps what was stated about that."""
    kept = {name: getattr(ingested, name) for name in ("title", "tags", "aliases", "permanent", "lifecycle")}
    if ingested.body == said.body:
        kept["position"] = ingested.position
    return writer.edit(ingested, replace(said, **kept), minor=True)


def _learn(engine: Engine, turns: list[Node]) -> tuple[list[Trait], list[str]]:
    """The turns are stored whether or not the profile can be written."""
    if not any(may_claim(turn.body) for turn in turns):
        return [], []
    from loregraph.areas.memory.traits import learn

    try:
        return learn(engine, turns), []
    except LoregraphError as error:
        return [], [f"the profile learned nothing: {error}"]
