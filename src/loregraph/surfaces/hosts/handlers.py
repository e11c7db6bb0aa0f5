"""What is done at each moment of a conversation, whatever its host."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from loregraph.areas.memory import spool
from loregraph.engine.configuration import home, load_settings
from loregraph.engine.other_graphs import untold_notices
from loregraph.engine.project import other_spools, place_of, project_named
from loregraph.engine.worktrees.registry import caution
from loregraph.engine.write.entries import safe_body
from loregraph.graph import Graph, engine_of
from loregraph.graph import open as open_graph
from loregraph.hosts.host import HOST, SUBAGENT, Event, Host, Row
from loregraph.language.dates import now
from loregraph.language.quoting import with_remark
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, InvalidInput, Unavailable
from loregraph.model.nodes import digest_of, random_id
from loregraph.model.results import Context
from loregraph.model.settings import NO_MODEL
from loregraph.store.layout import spool_of
from loregraph.surfaces.hosts.unanswered import Unanswered

_MOST_CHARACTERS = 10_000  # the host's limit
_READ_AT_ONCE = 2_000_000  # bytes of transcript; a longer one is read in the background
_UPKEEP = "loregraph_upkeep"  # the field of our own event, for a process that nobody waits for
PROBE = "loregraph_probe"
"""The field of the event by which `setup` sees that the hook reaches the graph."""


class Call(NamedTuple):
    """One run of the hook."""

    host: Host
    event: Event
    default_graph: Path
    named_graph: str | None
    note: Callable[[str], None]
    tell: Callable[[str], None]
    """Shows the person a message, which the model does not get."""
    at_deadline: list[Callable[[], None]]
    """What must still be done if the hook has to give up."""

    @property
    def graph(self) -> str:
        return self.named_graph or load_settings().graph or str(self.default_graph)

    @property
    def spools(self) -> list[Path]:
        """The graph's own, and those for when that cannot be written."""
        place = place_of(self.graph)
        if isinstance(place, Path):
            place = project_named(place, home()).graph
        if (folder := spool_of(place, home())) is None:
            raise InvalidInput("a graph in memory would not outlast the hook")
        return [folder, *other_spools(place, home())]

    @property
    def conversation(self) -> str:
        return checks.text("session_id", self.event.conversation, limits.TITLE_CHARACTERS)

    @property
    def transcript(self) -> str | None:
        path = os.path.expanduser(str(self.event.transcript))
        return path if path.endswith(".jsonl") and os.path.isfile(path) else None

    @property
    def unanswered(self) -> Unanswered:
        return Unanswered.of(self.graph, self.conversation)

    def open(self, timeout: float = 0.5) -> Graph:
        return open_graph(self.named_graph, embedding_model=NO_MODEL, timeout=timeout)


def _prompt(call: Call) -> str:
    prompt = checks.text("prompt", call.event.text, limits.BODY_CHARACTERS, blank=True).strip()
    if not prompt:
        return ""
    brief = _brief_if_due(call)
    with ExitStack() as opened:
        recorded = None if call.event.is_stored_later else _record(call, opened, "user", prompt)
        # A first prompt does not find its transcript yet.
        if str(call.event.transcript).endswith(".jsonl") and not call.event.is_stored_later:
            transcript = os.path.abspath(os.path.expanduser(str(call.event.transcript)))
            call.unanswered.add(transcript, recorded.turns if recorded and call.event.is_transcribed else [])
        graph = recorded.graph if recorded else opened.enter_context(call.open(timeout=0.1))
        _find_cancelled(call, graph)
        found = _fitting(call, graph, lambda budget: graph.memory.recall(prompt, call.conversation, budget), 1000)
    return "\n".join(filter(None, [brief, found]))


def _brief_if_due(call: Call) -> str:
    from loregraph.areas.memory.recalling import begin_window

    window = call.event.window
    if window is None:
        return ""
    try:
        with call.open() as graph:
            if not begin_window(engine_of(graph), call.conversation, window.id, window.compacted):
                return ""
            for notice in untold_notices(engine_of(graph), "hook"):
                call.tell(notice)
            return _fitting(call, graph, partial(graph.memory.brief, call.conversation, compacted=False), 1500)
    except (Denied, Unavailable) as error:
        call.note(f"there is no brief: {error}")
        return ""


def _find_cancelled(call: Call, graph: Graph) -> None:
    """Reads the other conversations that wait for a reply, so that no cancelled prompt of theirs is given."""
    for other in call.unanswered.others():
        try:
            if other.is_due(_READ_AT_ONCE):
                _read(call, graph, other.transcript, other)
        except (Denied, Unavailable) as error:
            call.note(f"another conversation's transcript is left for next time: {error}")
            return
        other.expire()


def _cancel(call: Call) -> None:
    from loregraph.areas.memory.cancelling import cancel_prompt

    with call.open(timeout=3) as graph:
        graph.memory.record([], call.conversation)  # in case the prompt waits in the spool
        cancel_prompt(engine_of(graph), call.conversation, safe_body(str(call.event.text)))


def _stop(call: Call) -> None:
    if isinstance(call.event.prompt, str):
        with ExitStack() as opened:
            _record(call, opened, "user", call.event.prompt.strip())
    call.unanswered.note_reply()
    _keep_up(call, compact=_store(call, "assistant"))


def _store(call: Call, role: str) -> bool:
    """Stores the event's text, if it has one. Returns whether it is time to compact."""
    text = call.event.text
    with ExitStack() as opened:
        recorded = _record(call, opened, role, text.strip()) if isinstance(text, str) else None
    return bool(recorded and recorded.compaction_due)


def _agent_start(call: Call) -> str:
    from loregraph.areas.memory.recalling import agent_brief

    job = call.event.text if isinstance(call.event.text, str) else ""
    with call.open() as graph:
        return _fitting(call, graph, partial(agent_brief, engine_of(graph), job, call.conversation), 600)


def _agent_result(call: Call) -> None:
    _store(call, SUBAGENT)


def _after_compaction(call: Call) -> None:
    _store(call, HOST)


def _start(call: Call) -> str:
    from loregraph.areas.memory.recalling import brief_on_resume

    compacted = call.event.compacted
    with call.open() as graph:
        _find_cancelled(call, graph)
        brief = partial(graph.memory.brief, call.conversation, compacted=compacted)
        if call.event.resumed:
            brief = partial(brief_on_resume, engine_of(graph), call.conversation)
        text = _fitting(call, graph, brief, 1500)
        for notice in untold_notices(engine_of(graph), "hook"):
            call.tell(notice)
    if not compacted:  # a fork's transcript shows which turns it holds already
        _keep_up(call, compact=False)
    return text


def _keep_up(call: Call, *, compact: bool) -> None:
    if compact or (call.transcript and os.path.getsize(call.transcript) > _READ_AT_ONCE):
        _in_the_background(call, compact=compact)
    elif call.transcript:
        try:
            with call.open() as graph:
                _catch_up(call, graph)
        except (Denied, Unavailable) as error:
            call.note(f"the transcript is left for next time: {error}")


def _before_compaction(call: Call) -> None:
    with call.open(timeout=5) as graph:
        _catch_up(call, graph)
        graph.snapshots.take()
    _in_the_background(call, compact=True)


def _end(call: Call) -> None:
    if call.transcript or not all(map(spool.is_empty, call.spools)):
        _in_the_background(call, compact=False)


def _upkeep(call: Call, *, compact: bool = False) -> None:
    from loregraph.areas.memory.importing import follow_memory_files

    with call.open(timeout=60) as graph:
        try:
            graph.memory.record([], call.conversation)  # waits for the lock, and so empties the spool
            _catch_up(call, graph)
            follow_memory_files(engine_of(graph), call.host)
        finally:
            if compact:
                graph.memory.compact()


def _probe(call: Call) -> str:
    with call.open(timeout=10) as graph:
        return graph.memory.brief().text or "there is nothing to say yet"


class _Recorded(NamedTuple):
    graph: Graph
    """Still open."""
    compaction_due: bool
    turns: list[str]


def _record(call: Call, opened: ExitStack, role: str, text: str) -> _Recorded | None:
    """Stores a turn. Returns None if it is blank, or has been left in the spool."""
    message = {"role": role, "content": safe_body(text), "timestamp": now().isoformat()}
    exchange = call.event.exchange
    key = digest_of(call.conversation, str(exchange), role, message["content"]) if exchange else random_id()
    left = spool.Left(call.conversation, message, key)
    if not message["content"]:
        return None
    leave = partial(spool.leave_in_any, call.spools, left)
    call.at_deadline.append(leave)  # should it be stored after all, its key keeps it from being stored twice
    try:
        graph = opened.enter_context(call.open())
        recorded = graph.memory.record([message], left.conversation, learn=True, idempotency_key=left.key)
    except (Denied, Unavailable) as error:
        leave()
        call.note(f"the turn waits in the spool: {error}")
        return None
    for warning in recorded.warnings:
        call.note(warning)
    return _Recorded(graph, recorded.compaction_due, [turn.id for turn in recorded.turns])


def _catch_up(call: Call, graph: Graph) -> None:
    if call.transcript:
        _read(call, graph, call.transcript, call.unanswered)


def _read(call: Call, graph: Graph, transcript: str, unanswered: Unanswered) -> None:
    from loregraph.areas.memory.cancelling import cancel_unwritten

    skipped = graph.memory.catch_up(transcript).skipped
    for one in skipped:
        if one.failed:
            call.note(f"cannot read the transcript: {one.reason}")
    if not skipped:
        cancel_unwritten(engine_of(graph), unanswered.prompts)
    unanswered.note_read()


def _fitting(call: Call, graph: Graph, ask: Callable[[int], Context], budget: int) -> str:
    found = ask(budget)
    for warning in found.warnings:
        call.note(warning)
    elsewhere = caution(engine_of(graph)) if found.text else ""
    text = with_remark(found.text, elsewhere) if elsewhere else found.text
    return text if len(text) <= _MOST_CHARACTERS else _fitting(call, graph, ask, budget // 2)


def _in_the_background(call: Call, *, compact: bool) -> None:
    import subprocess

    fields = {_UPKEEP: [call.conversation, call.transcript, compact], "cwd": os.getcwd()}
    # With -P, a folder called loregraph in the project is not taken for the package.
    options = ["--graph", call.named_graph] if call.named_graph else []
    command = [sys.executable, "-P", "-m", "loregraph", *options, "hook", call.host.name]
    nowhere = subprocess.DEVNULL
    theirs, ours = os.pipe()
    subprocess.Popen(command, stdin=theirs, stdout=nowhere, stderr=nowhere, start_new_session=True)
    with open(ours, "w", encoding="ascii") as pipe:
        json.dump(fields, pipe)


class Handler(NamedTuple):
    handle: Callable[[Call], str | None]
    seconds: float
    is_for_host: bool = True
    """False for our own events."""


_HANDLERS = {
    "start": Handler(_start, 5),
    "prompt": Handler(_prompt, 5),
    "cancel": Handler(_cancel, 5),
    "reply": Handler(_stop, 5),
    "agent start": Handler(_agent_start, 5),
    "agent result": Handler(_agent_result, 5),
    "before compaction": Handler(_before_compaction, 25),
    "after compaction": Handler(_after_compaction, 5),
    "end": Handler(_end, 1),
}


def handling(host: Host, fields: Row) -> tuple[Event, Handler] | None:
    """Returns what a hook's input means and what is to be done about it, if anything."""
    if _UPKEEP in fields:
        conversation, transcript, compact = fields[_UPKEEP]
        return Event("end", conversation, transcript), Handler(partial(_upkeep, compact=compact), 900, False)
    if PROBE in fields:
        return Event("start", PROBE), Handler(_probe, 30, False)
    event = host.event(fields)
    return event and (event, _HANDLERS[event.moment])
