"""Messages as nodes, and the ids that make a message one turn however it arrives."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

from loregraph.areas.memory import OCCURRENCES
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.model import checks, limits
from loregraph.model.frozen import replace
from loregraph.model.ids import conversation_id, digest_of
from loregraph.model.nodes import BRANCH, Node, Source
from loregraph.store.protocol import Transaction

CANCELLED = "cancelled"
"""The prop of a prompt that the person took back or interrupted."""
ANSWER = "answer"
"""The prop of the person's answer to the agent's question, which begins no new exchange."""
_TURN = Node("", "turn")


class Message(NamedTuple):
    role: str
    text: str
    """Masked, and without any context that we gave."""
    id: str | int | float | None = None
    name: str = ""
    time: datetime | None = None
    former_text: str = ""
    """As the rules of format 1 masked it, if that differs. It may hold a secret, and only serves to find its turn."""
    branch: str = ""
    is_answer: bool = False

    def as_formerly(self) -> "Message":
        return self._replace(text=self.former_text or self.text)


def checked_conversation_id(conversation: str) -> str:
    """For a name that a caller has given."""
    return conversation_id(checks.text("conversation", conversation, limits.TITLE_CHARACTERS).strip())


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
    props: dict[str, object] = {"role": message.role}
    if message.id is not None:
        props["message_id"] = message.id
    if message.branch:
        props[BRANCH] = message.branch
    if message.is_answer:
        props[ANSWER] = True
    return replace(
        _TURN,
        id=id,
        body=message.text,
        props=props,
        author=message.name or message.role,
        source=source,
        parent=conversation,
        position=position,
        occurred_at=message.time,
    )


def is_void(turn: Node) -> bool:
    """Whether it was cancelled or is the host's, so that whatever it did as the person's word is to be taken back."""
    return CANCELLED in turn.props or turn.props.get("role") == "host"


def turn_id(conversation: str, message: Message, occurrence: int = 0) -> str:
    """From the message's own id, or else from its words and how often the same side has said them.

    Ids are stored, and keep forgotten turns out: they must never come to be made another way.
    """
    if message.id is not None:
        return digest_of(conversation, str(message.id))
    return digest_of(conversation, message.role, " ".join(message.text.split()), str(occurrence))


def known_ids(tx: Transaction, ids: Collection[str]) -> set[str]:
    """Those of turns that are stored, or were forgotten."""
    return {*tx.nodes.get(ids), *tx.records.get(FORGOTTEN, ids)}


def next_ids(
    tx: Transaction, conversation: str, messages: Sequence[Message], way: Literal["live", "transcript"]
) -> list[str]:
    """Ids for messages that have come this way for the first time.

    A hook is not told the id that its prompt has in the transcript. So each way counts how often it has
    seen the same words from the same side, and the nth that comes live is the nth in the transcript.
    """
    messages = [message._replace(id=None) for message in messages]
    former = {message: turn_id(conversation, message.as_formerly()) for message in messages if message.former_text}
    counted = tx.records.get(OCCURRENCES, list(former.values())) if former else {}
    messages = [message.as_formerly() if former.get(message) in counted else message for message in messages]
    keys = [turn_id(conversation, message) for message in messages]
    counts = {key: record.value for key, record in tx.records.get(OCCURRENCES, keys).items()}
    ids = []
    for key, message in zip(keys, messages, strict=True):
        seen = counts.setdefault(key, {})
        seen[way] = seen.get(way, 0) + 1
        ids.append(turn_id(conversation, message, seen[way]))
    tx.records.put(OCCURRENCES, counts)
    return ids


def episodes_of(tx: Transaction, prompts: Collection[str]) -> list[Node]:
    """Returns the records of the work that was done for the prompts with these ids."""
    derived = tx.nodes.get({edge.from_id for edge in tx.edges.of(prompts, "in", relations=["derived_from"])})
    return [node for node in derived.values() if node.kind == "episode"]
