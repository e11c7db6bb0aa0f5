"""Turns the messages of an agent host's transcript into turns."""

import io
import json
import os
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from pathlib import PurePosixPath
from typing import Any, Literal, NamedTuple

from loregraph.areas.memory.formats import row_ids
from loregraph.areas.memory.formats.json_lines import Lines, with_warnings
from loregraph.areas.memory.formats.messages import message_from
from loregraph.areas.memory.formats.row_ids import Said
from loregraph.areas.memory.formats.work import Work
from loregraph.areas.memory.turns import CANCELLED, Message, conversation_node, known_ids, turn_node
from loregraph.areas.memory.windows import note_given
from loregraph.engine.lookups import nodes_in
from loregraph.engine.manifest import File, Parts
from loregraph.hosts.registry import transcript_reader
from loregraph.hosts.transcript import HOST, Cancelled, Transcript, UnknownRow
from loregraph.language.json_rows import Row
from loregraph.model.batches import batches
from loregraph.model.errors import InvalidInput
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import conversation_id
from loregraph.model.nodes import BRANCH, INGESTED, Node, without
from loregraph.store.protocol import Transaction

_PART = 500
_MOST_KEPT = 50  # rows; a call that was never answered would be kept for ever
_OFFSET = "loregraph_offset"
"""The field in which each row is given the place of its line."""


def read_rows(file: File, head: Row, rows: Iterable[Any]) -> Parts | None:
    """Reads a transcript that is no file of JSON lines. Returns None unless a host knows its first row, `head`."""
    reader = transcript_reader([head])
    if reader is None:
        return None
    text = "".join(f"{json.dumps(row)}\n" for row in chain([head], rows))
    return Reading(file, Lines(io.BytesIO(text.encode())), reader).parts()


class _Run(NamedTuple):
    """What some rows that follow each other have in common."""

    conversation: str
    sort: Literal["said", "copied", "mistaken", "cancelled", "interrupted", "unanswered", "answered"]
    """A fork has "copied" rows, and format 1 has "mistaken" some for the person's. See `Cancelled` for the others."""


def _has_live_reply(tx: Transaction, prompt: Node) -> bool:
    """Whether a hook has since stored a reply that the host has not yet written to its transcript."""
    replies = nodes_in(tx, Filter(kinds=("turn",), authors=("assistant",), parents=(str(prompt.parent),)), 1)
    return any(reply.source is None and reply.created_at > prompt.created_at for reply in replies)


def _on_its_branch(message: Message, stored: Node | None) -> Message:
    """A hook has seen the branch itself. A transcript may have none, or only that on which it began."""
    return message._replace(branch=stored.props.get(BRANCH, message.branch)) if stored else message


class Reading:
    """Goes through a transcript from where the last reading ended."""

    def __init__(self, file: File, lines: Lines, reader: Transcript) -> None:
        self._file, self._lines, self._reader = file, lines, reader
        self._name = reader.conversation or PurePosixPath(file.source.path).name.partition(".")[0]
        state: Any = file.state if not file.again and file.state and "offset" in file.state else None
        resumes = state and lines.mark(state["offset"]) == state["mark"]
        self._position = state["position"] if resumes else 0
        reader.state = state.get("reader", {}) if resumes else {}
        reader.location = file.location
        self._work = Work(file.engine, self._name, state.get("work", {}) if resumes else {})
        for key, offset in state.get("kept", {}).items() if resumes else ():
            lines.go_to(offset)
            row = next(iter(lines), None)
            reader.kept[key] = {**(row or {}), _OFFSET: offset}
        lines.go_to(state["offset"] if resumes else 0)
        file.grows = True
        file.flush()

    def parts(self) -> Iterator[list[Node]]:
        return with_warnings(self._file, self._lines, self._parts())

    def _parts(self) -> Iterator[list[Node]]:
        file, size = self._file, os.path.getsize(self._file.location)
        for run, found in groupby(self._rows(), key=lambda pair: pair[0]):
            rows = (row for _, row in found)
            if run.sort == "copied":
                yield from batches(self._copies(run.conversation, list(rows)), _PART)
                continue
            if run.sort in ("cancelled", "interrupted", "unanswered", "answered"):
                yield self._marked(list(rows), run.sort)
                continue
            for batch in batches(rows, _PART):
                file.share_read = min(1.0, self._lines.offset / (size or 1))
                yield self._turns(run.conversation, batch) if run.sort == "said" else self._corrections(batch)
        if file.own:  # a transcript that was merely found in a folder may be anyone's, and so teaches nothing
            file.flush()
            self._work.record()
        offset = self._lines.offset
        file.state = {"offset": offset, "mark": self._lines.mark(offset), "position": self._position}
        file.state["work"] = self._work.state
        if kept := list(self._reader.kept.items())[-_MOST_KEPT:]:
            file.state["kept"] = {key: row[_OFFSET] for key, row in kept}
        if self._reader.state:
            file.state["reader"] = self._reader.state

    def _rows(self) -> Iterator[tuple[_Run, Said]]:
        start = self._lines.offset
        for row in self._lines:
            if row:
                yield from self._read({**row, _OFFSET: start})
            start = self._lines.offset
        try:
            yield from self._noted(self._found_in(self._reader.finish()))
        except InvalidInput:
            self._lines.broken += 1

    def _read(self, row: Row) -> Iterator[tuple[_Run, Said]]:
        try:
            yield from self._noted(list(self._said_in(row)))
            for use in self._reader.tool_uses(row) if self._file.own else ():
                self._work.note_use(use)
        except (UnknownRow, InvalidInput):
            self._lines.broken += 1

    def _noted(self, found: Iterable[tuple[_Run, Said]]) -> Iterator[tuple[_Run, Said]]:
        for run, said in found:
            if run.sort == "said":
                self._work.note_message(run.conversation, said.message)
            yield run, said

    def _found_in(
        self, raws: Iterable[Row | Cancelled], former_ids: tuple[str, ...] = ()
    ) -> Iterator[tuple[_Run, Said]]:
        for raw in raws:
            if isinstance(raw, Cancelled):
                yield from ((_Run("", raw.state), Said(Message("user", "", id))) for id in raw.ids)
            elif message := message_from(raw, 0):
                run = _Run(str(raw.get("conversation") or self._name), "copied" if raw.get("copied") else "said")
                is_answer = message.role == "user" and bool(raw.get("answer"))
                yield run, Said(message._replace(is_answer=is_answer), former_ids)

    def _said_in(self, row: Row) -> Iterator[tuple[_Run, Said]]:
        raws = list(self._reader.messages(row))
        former = message_from(raw, 0) if (raw := self._reader.former_message(row)) else None
        former_ids = row_ids.former_ids(conversation_id(self._name), former) if former else ()
        found = list(self._found_in(raws, former_ids))
        yield from found
        said = any(run.sort in ("said", "copied") for run, _ in found)
        if former and former.role == "user" and not said:
            yield _Run(self._name, "mistaken"), Said(former._replace(role=HOST), former_ids)

    def _turns(self, name: str, rows: list[Said]) -> list[Node]:
        id, source, first = conversation_id(name), self._file.source, self._position
        self._position += len(rows)
        with self._file.engine.store.write() as tx:
            found = row_ids.turns_of(tx, id, rows, source)
            inherited = [turn.id for turn in found if turn.conversation != id]
            if inherited:
                note_given(tx, id, inherited)
            begun = first > 0 and bool(tx.nodes.get([id]))
            stored = tx.nodes.get([turn.id for turn in found])
        for row, turn in zip(rows, found, strict=True):
            self._work.note_turn(row.message, turn.id)
        turns = [
            turn_node(turn.id, id, first + n, _on_its_branch(rows[n].message, stored.get(turn.id)), source)
            for n, turn in enumerate(found)
            if turn.conversation == id
        ]
        whole = [] if begun or not turns else [conversation_node(id, name, "", source, rows[0].message.time)]
        return [*self._adopted(inherited), *whole, *turns]

    def _copies(self, name: str, rows: list[Said]) -> list[Node]:
        """Returns those turns of a fork's parent that the graph lacks. The parent's own transcript outranks them."""
        id, source = conversation_id(name), self._file.source
        ids = row_ids.ids_from_the_start(id, [row.message for row in rows])
        with self._file.engine.store.write() as tx:
            known, begun, former = known_ids(tx, ids), tx.nodes.get([id]), row_ids.former_turns(tx, rows)
            note_given(tx, conversation_id(self._name), ids)
        if any(former) or (begun and not known):  # format 1 has stored them, under other ids
            self._position += len(rows)
            return []
        turns = [turn_node(turn, id, n, rows[n].message, source) for n, turn in enumerate(ids) if turn not in known]
        whole = [] if begun or not turns else [conversation_node(id, name, "", source, rows[0].message.time)]
        return [*self._adopted(ids), *whole, *turns]

    def _corrections(self, rows: list[Said]) -> list[Node]:
        """Returns the turns that format 1 took for the person's, as the host's."""
        source = self._file.source
        with self._file.engine.store.read() as tx:
            by_id = row_ids.turns_by_id(tx, [row.message.id for row in rows])
            ids = [former or other for former, other in zip(row_ids.former_turns(tx, rows), by_id, strict=True)]
            stored = tx.nodes.get([id for id in ids if id])
        return [
            turn_node(turn.id, str(turn.parent), turn.position or 0, row.message._replace(text=turn.body), source)
            for id, row in zip(ids, rows, strict=True)
            if (turn := stored.get(id or "")) and turn.lifecycle != "gone"
        ]

    def _marked(self, rows: list[Said], sort: str) -> list[Node]:
        """Returns those of this file's turns that gain or lose the mark of a cancelled prompt."""
        self._file.flush()
        with self._file.engine.store.read() as tx:
            ids = row_ids.turns_by_id(tx, [row.message.id for row in rows])
            turns = list(tx.nodes.get([id for id in ids if id]).values())
            if sort == "unanswered":
                turns = [turn for turn in turns if not _has_live_reply(tx, turn)]
        if sort == "interrupted":
            turns = [turn for turn in turns if not self._work.has_acted_on(turn.id)]
        cancelled = sort != "answered"
        return [
            replace(turn, props=without(turn.props, CANCELLED) | ({CANCELLED: True} if cancelled else {}))
            for turn in turns
            if turn.source == self._file.source and turn.lifecycle != "gone" and (CANCELLED in turn.props) != cancelled
        ]

    def _adopted(self, ids: list[str]) -> list[Node]:
        """Returns those of these turns that were merely ingested, as the person's, if this transcript is theirs."""
        if not ids or not self._file.own:
            return []
        with self._file.engine.store.read() as tx:
            ingested = [t for t in tx.nodes.get(ids).values() if INGESTED in t.props and t.lifecycle != "gone"]
        return [replace(turn, props=without(turn.props, INGESTED), source=self._file.source) for turn in ingested]
