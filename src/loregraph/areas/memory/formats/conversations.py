"""A conversation that was found in a file, as nodes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from loregraph.areas.memory.formats import namesakes
from loregraph.areas.memory.formats.identity import conversation_in
from loregraph.areas.memory.turns import Message, conversation_node, known_ids, turn_id, turn_node
from loregraph.engine.manifest import File
from loregraph.model.batches import batches
from loregraph.model.errors import InvalidInput, quoted
from loregraph.model.frozen import replace
from loregraph.model.ids import conversation_id
from loregraph.model.nodes import Node

_PART = 1000
_CHECKED_AHEAD = 50_000


class Talk(NamedTuple):
    name: str
    """The id that the file gives it, or nothing."""
    title: str
    messages: Iterable[Message | None]
    """None stands for a message without words."""
    workspace: namesakes.Workspace | None = None


def parts_of(file: File, talk: Talk, begun: set[str]) -> Iterator[list[Node]]:
    """The conversation and its turns. A fault in any but a very long one shows before anything is stored.

    Its id is added to `begun`, which has those of the file's earlier conversations.
    """
    numbered = ((number, message) for number, message in enumerate(talk.messages, 1) if message)
    ahead = list(islice(numbered, _CHECKED_AHEAD))
    if not ahead:
        return

    @cache
    def start_in(conversation: str) -> tuple[_Turns, list[Node]]:
        turns = _Turns(file, conversation)
        return turns, list(turns.of(ahead))

    id = conversation_id(talk.name) if talk.name else conversation_in(file, [message for _, message in ahead])
    started = next((message.time for _, message in ahead if message.time), None)
    whole = conversation_node(id, talk.name, talk.title.strip(), file.source, started)
    earlier_ids: dict[str, str] = {}
    if talk.name:
        id, earlier_ids = namesakes.choose(file, whole, lambda other: start_in(other)[1], talk.workspace, begun)
    begun.add(id)
    turns, first = start_in(id)
    nodes = [replace(whole, id=id)]
    nodes += [replace(turn, id=earlier_ids[turn.id]) if turn.id in earlier_ids else turn for turn in first]
    while nodes:
        yield from batches(nodes, _PART)
        nodes = list(turns.of(islice(numbered, _PART)))


class _Turns:
    def __init__(self, file: File, conversation: str) -> None:
        self._file = file
        self._conversation = conversation
        self._said: Counter[int] = Counter()
        self._said_formerly: Counter[int] = Counter()
        self._seen: dict[str, tuple[int, int]] = {}

    def of(self, messages: Iterable[tuple[int, Message]]) -> Iterator[Node]:
        for number, message in messages:
            text = _words_of(message)
            self._said[text] += message.id is None
            id = self._former_id(message) or turn_id(self._conversation, message, self._said[text])
            first, first_text = self._seen.setdefault(id, (number, text))
            if first == number:
                yield turn_node(id, self._conversation, len(self._seen) - 1, message, self._file.source)
            elif first_text != text:
                raise InvalidInput(f"messages {first} and {number} share the id {quoted(message.id)}")

    def _former_id(self, message: Message) -> str | None:
        """The id that the graph knows it by, if it was read under the masking rules of format 1."""
        if message.id is not None or not message.former_text:
            return None
        former = message.as_formerly()
        self._said_formerly[_words_of(former)] += 1
        id = turn_id(self._conversation, former, self._said_formerly[_words_of(former)])
        with self._file.engine.store.read() as tx:
            return id if id not in self._seen and known_ids(tx, [id]) else None


def _words_of(message: Message) -> int:
    return hash((message.role, " ".join(message.text.split())))
