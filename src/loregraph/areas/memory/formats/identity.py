"""Tells which conversation a file holds when the file does not say.

A file is known by a sample of its first and last messages. So it stays the same conversation as it grows, is trimmed
or is renamed, and becomes another when its name is used for another talk.
"""

import os
from collections.abc import Sequence

from loregraph.areas.memory.turns import Message
from loregraph.engine.manifest import File
from loregraph.model.ids import digest_of

_ENDINGS = "conversation endings"
_SAMPLED = 3


def conversation_in(file: File, messages: Sequence[Message]) -> str:
    """The id of the conversation that starts with these messages."""
    marks, numbered = list(map(_mark, messages)), messages[0].id is not None
    held = {*marks, *(_mark(message.as_formerly()) for message in messages if message.former_text)}
    id = _as_before(file, held, numbered) or _renamed(file, held) or digest_of(str(file.source), *marks[:_SAMPLED])
    sample = list(dict.fromkeys([*marks[:_SAMPLED], *marks[-_SAMPLED:]]))
    file.state = {"conversation": id, "sample": sample}
    if marks:
        file.records[_ENDINGS] = {marks[-1]: file.state | {"location": file.location, "size": _size(file.location)}}
    return id


def _mark(message: Message) -> str:
    return digest_of(message.text, str(message.time))


def _as_before(file: File, held: set[str], numbered: bool) -> str | None:
    if not file.state or "sample" not in file.state:
        return None
    sample = file.state["sample"]
    same = 2 * len(held.intersection(sample)) >= len(sample) or sample[-1] in held or (numbered and len(sample) == 1)
    return str(file.state["conversation"]) if same else None


def _renamed(file: File, held: set[str]) -> str | None:
    with file.engine.store.read() as tx:
        endings = [record.value for record in tx.records.get(_ENDINGS, held).values()]
    for ending in endings:
        left = ending["location"] == file.location or _size(ending["location"]) != ending["size"]
        if left and held.issuperset(ending["sample"]):
            return str(ending["conversation"])
    return None


def _size(location: str) -> int | None:
    return os.path.getsize(location) if os.path.isfile(location) else None
