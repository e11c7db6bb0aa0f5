"""Which turn each row of a host's transcript is. A hook, another file or format 1 may have stored it already."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from loregraph.areas.memory import MESSAGES
from loregraph.areas.memory.turns import Message, known_ids, next_ids, turn_id
from loregraph.language.secrets import MASK
from loregraph.model.ids import SYSTEM, digest_of
from loregraph.model.nodes import Node, Source
from loregraph.store.protocol import Transaction


class Said(NamedTuple):
    message: Message
    former_ids: tuple[str, ...] = ()
    """Those under which format 1 may have stored a row without an id."""


class Turn(NamedTuple):
    conversation: str
    id: str


def former_ids(conversation: str, message: Message) -> tuple[str, ...]:
    """Format 1 made an id from the time and the words, which it may have masked in another way."""
    return _timed_id(conversation, message.as_formerly()), _timed_id(conversation, message)


def _timed_id(conversation: str, message: Message) -> str:
    return digest_of(conversation, str(message.time), turn_id(conversation, message))


def former_turns(tx: Transaction, rows: Sequence[Said]) -> list[str | None]:
    """Returns for each row the turn that format 1 made of it, even if that has been forgotten."""
    known = known_ids(tx, [id for row in rows for id in row.former_ids])
    return [next((id for id in row.former_ids if id in known), None) for row in rows]


def turns_by_id(tx: Transaction, ids: Sequence[object]) -> list[str | None]:
    """Returns the turn that the row with each id has been stored as, if any."""
    keys = [digest_of(str(id)) for id in ids]
    known = tx.records.get(MESSAGES, keys)
    return [known[key].value[1] if key in known else None for key in keys]


def turns_of(tx: Transaction, conversation: str, rows: Sequence[Said], source: Source) -> list[Turn]:
    """Returns each row's turn, and notes it for next time. A row that a fork repeats is of another conversation."""
    messages = [row.message for row in rows]
    keys = _keys(tx, conversation, messages, source)
    noted = tx.records.get(MESSAGES, keys)
    known = {key: Turn(*record.value) for key, record in noted.items()}
    known |= {key: Turn(conversation, id) for key, id in zip(keys, former_turns(tx, rows), strict=True) if id}
    new = {key: message for key, message in zip(keys, messages, strict=True) if key not in known}
    ids = next_ids(tx, conversation, list(new.values()), "transcript")
    known |= {key: Turn(conversation, id) for key, id in zip(new, ids, strict=True)}
    tx.records.put(MESSAGES, {key: list(turn) for key, turn in known.items() if key not in noted})
    return [known[key] for key in keys]


def ids_from_the_start(conversation: str, messages: Sequence[Message]) -> list[str]:
    """Returns the ids that a conversation's first messages get, whether from its hooks or from its transcript."""
    seen = Counter[str]()
    ids = []
    for message in messages:
        words = turn_id(conversation, message)
        seen[words] += 1
        ids.append(turn_id(conversation, message, seen[words]))
    return ids


def _keys(tx: Transaction, conversation: str, messages: Sequence[Message], source: Source) -> list[str]:
    """A row is known by its id, and by its words too if another file has other words under that id.

    One without an id is known by its time and its words.
    """
    by_id = [_timed_id(conversation, one) if one.id is None else digest_of(str(one.id)) for one in messages]
    by_words = [digest_of(str(message.id), message.text) for message in messages]
    known = {key: record.value[1] for key, record in tx.records.get(MESSAGES, [*by_id, *by_words]).items()}
    turns = tx.nodes.get(known.values())
    keys = []
    for key, other_key, message in zip(by_id, by_words, messages, strict=True):
        turn = turns.get(known.get(key, ""))
        keys.append(other_key if other_key in known or (turn and _is_another(turn, message, source)) else key)
    return keys


def _is_another(turn: Node, message: Message, source: Source) -> bool:
    """Words that were edited in the graph, or masked, show nothing."""
    if message.id is None or turn.source == source or turn.lifecycle == "gone" or turn.updated_by != SYSTEM:
        return False
    return turn.body.split() != message.text.split() and MASK not in turn.body + message.text
