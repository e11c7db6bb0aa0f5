"""What is done at each of Claude Code's events."""

import json
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from loregraph.areas.memory import spool
from loregraph.areas.memory.formats.hosts import as_typed
from loregraph.engine.configuration import home, load_settings
from loregraph.engine.other_graphs import untold_notices
from loregraph.engine.project import other_spools, place_of, project_named
from loregraph.engine.worktrees.registry import caution
from loregraph.engine.write.entries import safe_body
from loregraph.graph import Graph, engine_of
from loregraph.graph import open as open_graph
from loregraph.language.dates import now
from loregraph.language.quoting import with_remark
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, InvalidInput, Unavailable
from loregraph.model.nodes import random_id
from loregraph.model.results import Context
from loregraph.model.settings import NO_MODEL
from loregraph.store.layout import spool_of

_MOST_CHARACTERS = 10_000  # the host's limit
_READ_AT_ONCE = 2_000_000  # bytes of transcript; a longer one is read in the background
_UPKEEP = "LoregraphUpkeep"  # our own event, for a process that nobody waits for


class Event(NamedTuple):
    fields: dict[str, Any]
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
        return checks.text("session_id", self.fields.get("session_id"), limits.TITLE_CHARACTERS)

    @property
    def transcript(self) -> str | None:
        path = os.path.expanduser(str(self.fields.get("transcript_path")))
        return path if path.endswith(".jsonl") and os.path.isfile(path) else None

    def open(self, timeout: float = 0.5) -> Graph:
        return open_graph(self.named_graph, embedding_model=NO_MODEL, timeout=timeout)


def _prompt(event: Event) -> str:
    prompt = as_typed(checks.text("prompt", event.fields.get("prompt"), limits.BODY_CHARACTERS, blank=True))
    with ExitStack() as opened:
        recorded = _record(event, opened, "user", prompt)
        graph = recorded.graph if recorded else opened.enter_context(event.open(timeout=0.1))
        return _fitting(event, graph, lambda budget: graph.memory.recall(prompt, event.conversation, budget), 1000)


def _stop(event: Event) -> None:
    reply = event.fields.get("last_assistant_message")
    with ExitStack() as opened:
        recorded = _record(event, opened, "assistant", reply.strip()) if isinstance(reply, str) else None
    _keep_up(event, compact=bool(recorded and recorded.compaction_due))


def _start(event: Event) -> str:
    compacted = event.fields.get("source") == "compact"
    with event.open() as graph:
        text = _fitting(event, graph, partial(graph.memory.brief, event.conversation, compacted=compacted), 1500)
        for notice in untold_notices(engine_of(graph), "hook"):
            event.tell(notice)
    if not compacted:  # a fork's transcript shows which turns it holds already
        _keep_up(event, compact=False)
    return text


def _keep_up(event: Event, *, compact: bool) -> None:
    if compact or (event.transcript and os.path.getsize(event.transcript) > _READ_AT_ONCE):
        _in_the_background(event, compact=compact)
    elif event.transcript:
        try:
            with event.open() as graph:
                _catch_up(event, graph)
        except (Denied, Unavailable) as error:
            event.note(f"the transcript is left for next time: {error}")


def _before_compaction(event: Event) -> None:
    with event.open(timeout=5) as graph:
        _catch_up(event, graph)
        graph.snapshots.take()
    _in_the_background(event, compact=True)


def _end(event: Event) -> None:
    if event.transcript or not all(map(spool.is_empty, event.spools)):
        _in_the_background(event, compact=False)


def _upkeep(event: Event) -> None:
    with event.open(timeout=60) as graph:
        try:
            graph.memory.record([], event.conversation)  # waits for the lock, and so empties the spool
            _catch_up(event, graph)
        finally:
            if event.fields.get("compact"):
                graph.memory.compact()


class _Recorded(NamedTuple):
    graph: Graph
    """Still open."""
    compaction_due: bool


def _record(event: Event, opened: ExitStack, role: str, text: str) -> _Recorded | None:
    """Stores a turn. Returns None if it is blank, or has been left in the spool."""
    message = {"role": role, "content": safe_body(text), "timestamp": now().isoformat()}
    left = spool.Left(event.conversation, message, random_id())
    if not message["content"]:
        return None
    leave = partial(spool.leave_in_any, event.spools, left)
    event.at_deadline.append(leave)  # should it be stored after all, its key keeps it from being stored twice
    try:
        graph = opened.enter_context(event.open())
        recorded = graph.memory.record([message], left.conversation, learn=True, idempotency_key=left.key)
    except (Denied, Unavailable) as error:
        leave()
        event.note(f"the turn waits in the spool: {error}")
        return None
    for warning in recorded.warnings:
        event.note(warning)
    return _Recorded(graph, recorded.compaction_due)


def _catch_up(event: Event, graph: Graph) -> None:
    for skipped in graph.memory.catch_up(event.transcript).skipped if event.transcript else ():
        if skipped.failed:
            event.note(f"cannot read the transcript: {skipped.reason}")


def _fitting(event: Event, graph: Graph, ask: Callable[[int], Context], budget: int) -> str:
    found = ask(budget)
    for warning in found.warnings:
        event.note(warning)
    elsewhere = caution(engine_of(graph)) if found.text else ""
    text = with_remark(found.text, elsewhere) if elsewhere else found.text
    return text if len(text) <= _MOST_CHARACTERS else _fitting(event, graph, ask, budget // 2)


def _in_the_background(event: Event, *, compact: bool) -> None:
    import subprocess

    fields = {"session_id": event.conversation, "transcript_path": event.transcript, "compact": compact}
    # With -P, a folder called loregraph in the project is not taken for the package.
    options = ["--graph", event.named_graph] if event.named_graph else []
    command = [sys.executable, "-P", "-m", "loregraph", *options, "hook"]
    nowhere = subprocess.DEVNULL
    theirs, ours = os.pipe()
    subprocess.Popen(command, stdin=theirs, stdout=nowhere, stderr=nowhere, start_new_session=True)
    with open(ours, "w", encoding="ascii") as pipe:
        json.dump(fields | {"hook_event_name": _UPKEEP, "cwd": os.getcwd()}, pipe)


class Handler(NamedTuple):
    handle: Callable[[Event], str | None]
    seconds: float


HANDLERS = {
    "SessionStart": Handler(_start, 5),
    "UserPromptSubmit": Handler(_prompt, 5),
    "Stop": Handler(_stop, 5),
    "PreCompact": Handler(_before_compaction, 25),
    "SessionEnd": Handler(_end, 1),
    _UPKEEP: Handler(_upkeep, 900),
}
