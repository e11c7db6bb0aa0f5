"""Stores what was said, from a hook's event and from the host's transcript."""

import json
import os
import sys
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from loregraph.engine import journal, spool_files
from loregraph.engine.write.entries import safe_body
from loregraph.graph import Graph, engine_of, store_spooled
from loregraph.language.dates import now
from loregraph.model.errors import Denied, LoregraphError, Unavailable
from loregraph.model.frozen import frozen
from loregraph.model.ids import digest_of, random_id
from loregraph.surfaces.hosts.call import Call
from loregraph.surfaces.hosts.unanswered import Unanswered
from loregraph.system.worktrees import current_branch, worktree_around

_READ_AT_ONCE = 2_000_000  # bytes of transcript; a longer one is read in the background
_RECORDED_AT_ONCE = 300  # calls of tools
UPKEEP = "loregraph_upkeep"
"""The field of our own event, for a process that nobody waits for."""


@frozen
class Recorded:
    graph: Graph
    """Still open."""
    compaction_due: bool
    turns: list[str]


def record(call: Call, opened: ExitStack, role: str, text: str) -> Recorded | None:
    """Stores a turn. Returns None if it is blank, or has been left in the spool."""
    message = {"role": role, "content": safe_body(text), "timestamp": now().isoformat()}
    message["git_branch"] = current_branch(worktree_around(Path.cwd()))
    exchange = call.event.exchange
    key = digest_of(call.conversation, str(exchange), role, message["content"]) if exchange else random_id()
    conversation = call.conversation
    if not message["content"]:
        return None
    leave = partial(spool_files.leave, call.spools, spool_files.TURN, [conversation, message, key])
    call.at_deadline.append(leave)  # should it be stored after all, its key keeps it from being stored twice
    try:
        graph = opened.enter_context(call.open())
        recorded = graph.memory.record([message], conversation, learn=True, idempotency_key=key)
    except (Denied, Unavailable) as error:
        leave()
        call.note(f"the turn waits in the spool: {error}")
        return None
    for warning in recorded.warnings:
        call.note(warning)
    return Recorded(graph, recorded.compaction_due, [turn.id for turn in recorded.turns])


def store_text(call: Call, role: str, text: object) -> None:
    """Stores a text of the event, if the host has sent it."""
    with ExitStack() as opened:
        if isinstance(text, str):
            record(call, opened, role, text.strip())


def record_work_soon(call: Call, graph: Graph, replied: str = "") -> None:
    """Makes episodes of what the tools' hooks have noted: now, or in the background if there is much."""
    waiting = journal.size(engine_of(graph).spool)
    if waiting > _RECORDED_AT_ONCE:
        start_upkeep(call, compact=False)
    elif waiting or replied:
        try:
            store_spooled(engine_of(graph), replied)
        except LoregraphError as error:
            call.note(f"the uses of tools are left for next time: {error}")


def catch_up_soon(call: Call, graph: Graph, *, compact: bool) -> None:
    """Reads the transcript now, or in the background if it is long or a compaction is to follow."""
    if compact or (call.transcript and os.path.getsize(call.transcript) > _READ_AT_ONCE):
        start_upkeep(call, compact=compact)
        return
    try:
        catch_up(call, graph)
    except (Denied, Unavailable) as error:
        call.note(f"the transcript is left for next time: {error}")


def has_spooled(call: Call) -> bool:
    """Whether turns or uses of tools wait for the graph."""
    return any(spool_files.paths_in(spool, spool_files.TURN) or journal.size(spool) for spool in call.spools)


def catch_up(call: Call, graph: Graph) -> None:
    if call.transcript:
        _read(call, graph, call.transcript, call.unanswered)


def find_cancelled(call: Call, graph: Graph, own: Unanswered) -> None:
    """Reads the conversations that wait for a reply, so that no cancelled prompt of theirs is given.

    `own` is the note on this conversation as it was before the event.
    """
    for waiting in (own, *own.others()):
        try:
            if waiting.is_due(_READ_AT_ONCE):
                _read(call, graph, waiting.transcript, waiting)
        except (Denied, Unavailable) as error:
            call.note(f"a transcript is left for next time: {error}")
            return
        waiting.expire()


def _read(call: Call, graph: Graph, transcript: str, unanswered: Unanswered) -> None:
    from loregraph.areas.memory.cancelling import cancel_unwritten

    skipped = graph.memory.catch_up(transcript).skipped
    for one in skipped:
        if one.failed:
            call.note(f"cannot read the transcript: {one.reason}")
    if not skipped:
        cancel_unwritten(engine_of(graph), unanswered.prompts)
    unanswered.note_read()


def start_upkeep(call: Call, *, compact: bool) -> None:
    """Starts a process that outlives the hook, and hands it our own event."""
    import subprocess

    fields = {UPKEEP: [call.conversation, call.transcript, compact], "cwd": os.getcwd()}
    # With -P, a folder called loregraph in the project is not taken for the package.
    options = ["--graph", call.named_graph] if call.named_graph else []
    command = [sys.executable, "-P", "-m", "loregraph", *options, "hook", call.host.name]
    nowhere = subprocess.DEVNULL
    theirs, ours = os.pipe()
    subprocess.Popen(command, stdin=theirs, stdout=nowhere, stderr=nowhere, start_new_session=True)
    with open(ours, "w", encoding="ascii") as pipe:
        json.dump(fields, pipe)
