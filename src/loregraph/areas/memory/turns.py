"""Messages as nodes, and the ids that make a message one turn however it arrives."""

from collections.abc import Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from loregraph.model import limits
from loregraph.model.nodes import Node, Source, digest_of
from loregraph.store.protocol import Transaction

_OCCURRENCES = "occurrences"


class Message(NamedTuple):
    role: str
    text: str
    """Masked, and without any context that we gave."""
    id: str | int | float | None = None
    name: str = ""
    time: datetime | None = None


def conversation_id(name: str) -> str:
    return digest_of("conversation", name)


def conversation_node(id: str, name: str, title: str, source: Source | None, time: datetime | None) -> Node:
    """`name` is what its host calls it, if anything."""
    return Node(
        id=id,
        kind="conversation",
        title=(title or name)[: limits.TITLE_CHARACTERS],
        aliases=(name,) if name and title else (),
        props={"conversation_id": name} if name else {},
        source=source,
        occurred_at=time,
    )


def turn_node(id: str, conversation: str, position: int, message: Message, source: Source | None) -> Node:
    return Node(
        id=id,
        kind="turn",
        body=message.text,
        props={"role": message.role} | ({} if message.id is None else {"message_id": message.id}),
        author=message.name or message.role,
        source=source,
        parent=conversation,
        position=position,
        occurred_at=message.time,
    )


def next_ids(
    tx: Transaction, conversation: str, messages: Sequence[Message], way: Literal["live", "transcript"]
) -> list[str]:
    """Ids for messages that have come this way for the first time.

    A hook is not told the id that its prompt has in the transcript. So each way counts how often it has
    seen the same words from the same side, and the nth that comes live is the nth in the transcript.
    """
    keys = [digest_of(conversation, message.role, message.text.strip()) for message in messages]
    counts = {key: record.value for key, record in tx.records.get(_OCCURRENCES, keys).items()}
    ids = []
    for key in keys:
        seen = counts.setdefault(key, {})
        seen[way] = seen.get(way, 0) + 1
        ids.append(digest_of(key, str(seen[way])))
    tx.records.put(_OCCURRENCES, counts)
    return ids
