"""Reads a file of JSON lines: an agent host's transcript, from where the last reading ended, or a list of messages."""

import hashlib
import io
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby, islice
from pathlib import PurePosixPath
from typing import IO, Any

from loregraph.areas.memory import MESSAGES
from loregraph.areas.memory.formats import exports
from loregraph.areas.memory.formats.json_files import closing_after, parts_of_all, talks_in
from loregraph.areas.memory.formats.messages import message_from
from loregraph.areas.memory.formats.streaming import Document, parse
from loregraph.areas.memory.turns import (
    Message,
    conversation_id,
    conversation_node,
    known_ids,
    next_ids,
    turn_id,
    turn_node,
)
from loregraph.areas.memory.windows import note_given
from loregraph.engine.manifest import File, Parts
from loregraph.hosts.host import Row, Transcript, UnknownRow
from loregraph.hosts.registry import transcript_reader
from loregraph.language.decoding import decode
from loregraph.language.secrets import MASK
from loregraph.model import limits
from loregraph.model.batches import batches
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import INGESTED, SYSTEM, Node, digest_of, without
from loregraph.store.protocol import Transaction

_SNIFFED = 50
_PART = 500
_MARK = 4096


def read(file: File) -> Parts | None:
    name = PurePosixPath(file.source.path)
    if name.suffix == ".zst" and not name.stem.endswith(".jsonl"):
        return None
    with ExitStack() as stack:
        lines = _Lines(_open(stack, file))
        first = [row for row in islice(lines, _SNIFFED) if row]
        if not first and lines.too_long:
            raise InvalidInput(f"it has a line of over {limits.JSON_ENTRY_CHARACTERS:,} bytes")
        if not first and lines.broken:
            raise InvalidInput("it is not JSON lines")
        lines.go_to(0)
        if reader := transcript_reader(first):
            return closing_after(stack.pop_all(), _Transcript(file, lines, reader).parts())
        talks = talks_in(Document({}, filter(None, lines)), name, lambda _: exports.Directory({}, frozenset(), {}))
        if talks is None:
            return None
        size = os.path.getsize(file.location)
        parts = parts_of_all(file, talks, lambda: lines.offset / (size or 1))
        return closing_after(stack.pop_all(), _reporting(file, lines, parts))


def _open(stack: ExitStack, file: File) -> IO[bytes]:
    if not file.location.endswith(".zst"):
        stream = stack.enter_context(open(file.location, "rb"))  # noqa: SIM115
        if b"\0" not in stream.peek(4)[:4]:
            return stream
        return io.BytesIO(file.text(limits.DOCUMENT_BYTES).encode())  # UTF-16, as PowerShell writes
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    unpacked = stack.enter_context(zstd.open(file.location))
    try:
        while unpacked.read(1 << 22):  # so that damage shows before anything is stored
            if unpacked.tell() > limits.UNPACKED_BYTES:
                raise InvalidInput(f"it unpacks to over {limits.UNPACKED_BYTES:,} bytes")
    except (zstd.ZstdError, EOFError) as error:
        raise InvalidInput(f"it is damaged: {error}") from None
    unpacked.seek(0)
    return io.BufferedReader(unpacked)


def _reporting(file: File, lines: "_Lines", parts: Iterator[list[Node]]) -> Iterator[list[Node]]:
    yield from parts
    if lines.broken:
        file.warnings.append(f"rows that are malformed or of no known type were passed over: {lines.broken:,}")
    if lines.too_long:
        file.warnings.append(
            f"rows of over {limits.JSON_ENTRY_CHARACTERS:,} bytes were passed over: {lines.too_long:,}"
        )
    if lines.cut_off and not file.grows:
        file.warnings.append("its last row is cut off or malformed, and was passed over")


class _Lines:
    """The rows of a file, with None for a line that is none. A half-written last line is left for next time."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.go_to(0)

    def go_to(self, offset: int) -> None:
        self._stream.seek(offset)
        self.offset, self.broken, self.too_long, self.cut_off = offset, 0, 0, False

    def __iter__(self) -> Iterator[Row | None]:
        while line := self._stream.readline(limits.JSON_ENTRY_CHARACTERS + 1):
            if len(line) > limits.JSON_ENTRY_CHARACTERS and not line.endswith(b"\n"):
                while line and not line.endswith(b"\n"):
                    line = self._stream.readline(limits.JSON_ENTRY_CHARACTERS)
                self.offset, self.too_long = self._stream.tell(), self.too_long + 1
                yield None
                continue
            row = _row(line)
            if row is None and not line.endswith(b"\n"):
                self.cut_off = bool(line.strip())
                return
            self.offset += len(line)
            self.broken += row is None and bool(line.strip())
            yield row

    def mark(self, offset: int) -> str:
        """A hash of the file's start and of what lies before the offset. It holds while the file only grows."""
        digest = hashlib.sha256()
        for start in (0, max(0, offset - _MARK)):
            self._stream.seek(start)
            digest.update(self._stream.read(min(_MARK, offset)))
        return digest.hexdigest()[:32]


def _row(line: bytes) -> Row | None:
    try:
        row = parse(_text_of(line))
    except InvalidInput:
        return None
    return row if isinstance(row, dict) else None


def _text_of(line: bytes) -> str:
    try:
        return line.decode("utf-8-sig")  # what hosts write; their hooks cannot wait for detection, row by row
    except UnicodeDecodeError:
        return decode(line)


class _Transcript:
    def __init__(self, file: File, lines: _Lines, reader: Transcript) -> None:
        self._file, self._lines, self._reader = file, lines, reader
        self._name = reader.conversation or PurePosixPath(file.source.path).name.partition(".")[0]
        state: Any = file.state if not file.again and file.state and "offset" in file.state else None
        resumes = state and lines.mark(state["offset"]) == state["mark"]
        self._position = state["position"] if resumes else 0
        lines.go_to(state["offset"] if resumes else 0)
        file.grows = True
        file.flush()

    def parts(self) -> Iterator[list[Node]]:
        return _reporting(self._file, self._lines, self._parts())

    def _parts(self) -> Iterator[list[Node]]:
        file, size = self._file, os.path.getsize(self._file.location)
        for name, run in groupby(self._said(), key=lambda said: said[0]):
            for messages in batches((message for _, message in run), _PART):
                file.share_read = min(1.0, self._lines.offset / (size or 1))
                yield self._nodes(name, messages)
        offset = self._lines.offset
        file.state = {"offset": offset, "mark": self._lines.mark(offset), "position": self._position}

    def _said(self) -> Iterator[tuple[str, Message]]:
        for row in filter(None, self._lines):
            try:
                said = [(raw.get("conversation"), message_from(raw, 0)) for raw in self._reader.messages(row)]
            except (UnknownRow, InvalidInput):
                self._lines.broken += 1
                continue
            yield from ((str(name or self._name), message) for name, message in said if message)

    def _nodes(self, name: str, messages: list[Message]) -> list[Node]:
        id, source, first = conversation_id(name), self._file.source, self._position
        self._position += len(messages)
        if self._reader.has_ids:
            ids, inherited = self._ids(id, messages)
        else:
            ids, inherited = [self._timed_id(id, message) for message in messages], []
        turns = [turn_node(turn, id, first + n, messages[n], source) for n, turn in enumerate(ids) if turn]
        with self._file.store.read() as tx:
            begun = first > 0 and bool(tx.nodes.get([id]))
            found = tx.nodes.get(inherited).values() if self._file.own else ()
        ingested = [turn for turn in found if INGESTED in turn.props and turn.lifecycle != "gone"]
        adopted = [replace(turn, props=without(turn.props, INGESTED), source=source) for turn in ingested]
        whole = [] if begun or not turns else [conversation_node(id, name, "", source, messages[0].time)]
        return [*adopted, *whole, *turns]

    def _timed_id(self, conversation: str, message: Message) -> str:
        """From its time and words, which format 1 may have masked in another way."""
        if message.former_text:
            former = digest_of(conversation, str(message.time), turn_id(conversation, message.as_formerly()))
            with self._file.store.read() as tx:
                if known_ids(tx, [former]):
                    return former
        return digest_of(conversation, str(message.time), turn_id(conversation, message))

    def _ids(self, conversation: str, messages: list[Message]) -> tuple[list[str], list[str]]:
        """Each row's turn, which a hook may have stored already, or nothing for a row that a fork repeats.

        The second list has the turns that are repeated.
        """
        with self._file.store.write() as tx:
            keys = self._keys(tx, messages)
            known = {key: record.value for key, record in tx.records.get(MESSAGES, keys).items()}
            new = {key: message for key, message in zip(keys, messages, strict=True) if key not in known}
            ids = next_ids(tx, conversation, list(new.values()), "transcript")
            named = {key: [conversation, id] for key, id in zip(new, ids, strict=True)}
            tx.records.put(MESSAGES, named)
            if inherited := [id for owner, id in known.values() if owner != conversation]:
                note_given(tx, conversation, inherited)
        known |= named
        return [known[key][1] if known[key][0] == conversation else "" for key in keys], inherited

    def _keys(self, tx: Transaction, messages: list[Message]) -> list[str]:
        """A row is known by its id, and by its words too if another file has other words under that id."""
        by_id = [digest_of(str(message.id)) for message in messages]
        by_words = [digest_of(str(message.id), message.text) for message in messages]
        known = {key: record.value[1] for key, record in tx.records.get(MESSAGES, [*by_id, *by_words]).items()}
        turns = tx.nodes.get(known.values())
        keys = []
        for key, other_key, message in zip(by_id, by_words, messages, strict=True):
            turn = turns.get(known.get(key, ""))
            keys.append(other_key if other_key in known or (turn and self._is_another(turn, message)) else key)
        return keys

    def _is_another(self, turn: Node, message: Message) -> bool:
        """Words that were edited in the graph, or masked, show nothing."""
        if turn.source == self._file.source or turn.lifecycle == "gone" or turn.updated_by != SYSTEM:
            return False
        return turn.body.split() != message.text.split() and MASK not in turn.body + message.text
