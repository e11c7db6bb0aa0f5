"""What is done at each moment of a conversation, whatever its host. That after a tool's call is in tool_handler.py."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from loregraph.engine.worktrees.stand_ins import caution
from loregraph.engine.write.entries import safe_body
from loregraph.graph import Graph, engine_of, store_spooled
from loregraph.hosts.events import Event, Moment
from loregraph.hosts.transcript import HOST, SUBAGENT
from loregraph.language.json_rows import Row
from loregraph.language.quoting import with_remark
from loregraph.language.tokens import count_tokens
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, Unavailable
from loregraph.model.results import Context
from loregraph.surfaces.hosts.call import Call, Handler
from loregraph.surfaces.hosts.recording import (
    UPKEEP,
    catch_up,
    catch_up_soon,
    find_cancelled,
    has_spooled,
    record,
    record_work_soon,
    start_upkeep,
    store_text,
)

_BRIEF_TOKENS, _RECALL_TOKENS, _AGENT_TOKENS = 400, 500, 600
_MOST_CHARACTERS = 10_000  # the host's limit
PROBE = "loregraph_probe"
"""The field of the event by which `setup` sees that the hook reaches the graph."""


def _prompt(call: Call) -> str:
    prompt = checks.text("prompt", call.event.text, limits.BODY_CHARACTERS, blank=True).strip()
    if not prompt:
        return ""
    brief, earlier = _brief_if_due(call), call.unanswered
    with ExitStack() as opened:
        recorded = None if call.event.is_stored_later else record(call, opened, "user", prompt)
        is_forgotten = recorded is not None and not recorded.turns
        # A first prompt does not find its transcript yet.
        if str(call.event.transcript).endswith(".jsonl") and not (call.event.is_stored_later or is_forgotten):
            transcript = os.path.abspath(os.path.expanduser(str(call.event.transcript)))
            call.unanswered.add(transcript, recorded.turns if recorded and call.event.is_transcribed else [])
        graph = recorded.graph if recorded else opened.enter_context(call.open(timeout=0.1))
        find_cancelled(call, graph, earlier)
        if recorded or call.event.is_stored_later:  # or else the graph is busy
            record_work_soon(call, graph)
        found = _fitting(call, graph, partial(graph.memory.recall, prompt, call.conversation), _RECALL_TOKENS)
    return "\n".join(filter(None, [brief, found]))


def _brief_if_due(call: Call) -> str:
    """Returns the brief for a host that takes it with the first prompt of each window."""
    window = call.event.window
    if window is None:
        return ""
    from loregraph.areas.memory.briefs import begin_window

    try:
        with call.open() as graph:
            if not begin_window(engine_of(graph), call.conversation, window, call.event.compacted):
                return ""
            return _brief(call, graph, partial(graph.memory.brief, call.conversation, compacted=False))
    except (Denied, Unavailable) as error:
        call.note(f"there is no brief: {error}")
        return ""


def _cancel(call: Call) -> None:
    from loregraph.areas.memory.cancelling import cancel_prompt

    with call.open(timeout=3) as graph:
        graph.memory.record([], call.conversation)  # in case the prompt waits in the spool
        record_work_soon(call, graph)
        cancel_prompt(engine_of(graph), call.conversation, safe_body(str(call.event.text)))


def _reply(call: Call) -> None:
    store_text(call, "user", call.event.prompt)
    call.unanswered.note_reply()
    text = call.event.text
    with ExitStack() as opened:
        recorded = record(call, opened, "assistant", text.strip()) if isinstance(text, str) else None
        if recorded or call.transcript or has_spooled(call):
            graph = recorded.graph if recorded else opened.enter_context(call.open())
            catch_up_soon(call, graph, compact=bool(recorded and recorded.compaction_due))
            record_work_soon(call, graph, call.conversation)


def _agent_start(call: Call) -> str:
    from loregraph.areas.memory.briefs import agent_brief
    from loregraph.areas.memory.windows import try_to_note_given

    job = call.event.text if isinstance(call.event.text, str) else ""
    with call.open() as graph:

        def brief(budget: int) -> Context:
            found = agent_brief(engine_of(graph), job, call.conversation, budget)
            if call.event.agent:
                try_to_note_given(engine_of(graph), call.window, found.sources)
            return found

        return _fitting(call, graph, brief, _AGENT_TOKENS)


def _agent_result(call: Call) -> None:
    store_text(call, SUBAGENT, call.event.text)


def _after_compaction(call: Call) -> None:
    store_text(call, HOST, call.event.text)


def _start(call: Call) -> str:
    from loregraph.areas.memory.briefs import PROFILE_HEADING, brief_on_resume

    compacted = call.event.compacted
    with call.open() as graph:
        find_cancelled(call, graph, call.unanswered)
        record_work_soon(call, graph)
        brief = partial(graph.memory.brief, call.conversation, compacted=compacted)
        if call.event.resumed:
            lacks_profile = call.transcript is not None and not _holds(call.transcript, PROFILE_HEADING)
            brief = partial(brief_on_resume, engine_of(graph), call.conversation, lacks_profile)
        text = _brief(call, graph, brief)
        if not compacted:  # a fork's transcript shows which turns it holds already
            catch_up_soon(call, graph, compact=False)
    return text


def _holds(transcript: str, text: str) -> bool:
    wanted = text.encode()
    with open(transcript, "rb") as lines:
        return any(wanted in line for line in lines)


def _before_compaction(call: Call) -> None:
    with call.open(timeout=5) as graph:
        catch_up(call, graph)
        store_spooled(engine_of(graph))
        graph.snapshots.take()
    start_upkeep(call, compact=True)


def _end(call: Call) -> None:
    if call.transcript or has_spooled(call):
        start_upkeep(call, compact=False)


def _upkeep(call: Call, *, compact: bool = False) -> None:
    from loregraph.areas.memory.host_imports import follow_memory_files

    with call.open(timeout=60) as graph:
        try:
            graph.memory.record([], call.conversation)  # waits for the lock, and so empties the spool
            catch_up(call, graph)
            store_spooled(engine_of(graph), call.conversation)
            follow_memory_files(engine_of(graph), call.host)
        finally:
            if compact:
                graph.memory.compact()


def _probe(call: Call) -> str:
    with call.open(timeout=10) as graph:
        return graph.memory.brief().text or "there is nothing to say yet"


def _brief(call: Call, graph: Graph, ask: Callable[[int], Context]) -> str:
    """Returns the brief, and tells the person what they have not been told yet."""
    from loregraph.engine.other_graphs import untold_notices

    text = _fitting(call, graph, ask, _BRIEF_TOKENS)
    for notice in untold_notices(engine_of(graph), "hook"):
        call.tell(notice)
    return text


def _fitting(call: Call, graph: Graph, ask: Callable[[int], Context], budget: int) -> str:
    """Returns the text that `ask` gives for a budget, which is halved until the host can take it."""
    elsewhere = caution(engine_of(graph))
    found = ask(budget - count_tokens(with_remark("", elsewhere)) if elsewhere else budget)
    for warning in found.warnings:
        call.note(warning)
    text = with_remark(found.text, elsewhere) if elsewhere and found.text else found.text
    return text if len(text) <= _MOST_CHARACTERS else _fitting(call, graph, ask, budget // 2)


_HANDLERS: dict[Moment, Handler] = {
    "start": Handler(_start, 5),
    "prompt": Handler(_prompt, 5),
    "cancel": Handler(_cancel, 5),
    "reply": Handler(_reply, 5),
    "agent start": Handler(_agent_start, 5),
    "agent result": Handler(_agent_result, 5),
    "before compaction": Handler(_before_compaction, 25),
    "after compaction": Handler(_after_compaction, 5),
    "end": Handler(_end, 1),
}


def handling(event: Event | None, fields: Row) -> tuple[Event, Handler] | None:
    """Returns the host's event, or else our own, and what is to be done about it."""
    if UPKEEP in fields:
        conversation, transcript, compact = fields[UPKEEP]
        return Event("end", conversation, transcript), Handler(partial(_upkeep, compact=compact), 900, False)
    if PROBE in fields:
        return Event("start", PROBE), Handler(_probe, 30, False)
    return event and (event, _HANDLERS[event.moment])
