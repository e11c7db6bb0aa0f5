"""The events that a host would have sent to its hook, read from the conversation's transcript.

This is written apart from the product's own readers, so that a fault in those shows in the figures.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from assistant_set import speech_in

Row = dict[str, Any]

_PATCHED_FILE = re.compile(r"^\*\*\* (?:Update|Add|Delete) File: (.+)", re.MULTILINE)
_COPILOT_TOOLS = {"bash": "Bash", "view": "Read", "edit": "Edit", "create": "Write"}


class Event(NamedTuple):
    row: int
    """The row that it is read from. The transcript has only the rows before that one when the hook runs."""
    fields: Row
    edited: Sequence[str] = ()
    error: str = ""
    """The output of a command that failed."""


def host_of(rows: Sequence[Row]) -> str:
    return {"session_meta": "codex", "session.start": "copilot"}.get(rows[0].get("type", ""), "claude-code")


def events_in(rows: Sequence[Row]) -> list[Event]:
    """Returns them in order, from the first prompt on. A conversation without a prompt has none."""
    tools = {"claude-code": _claude_code_tools, "codex": _codex_tools, "copilot": _copilot_tools}[host_of(rows)]
    uses = list(tools(rows))
    spoken = list(_prompts_and_replies(rows, {use.row for use in uses}))
    if not spoken:
        return []
    first = spoken[0].row
    start = Event(first, {"hook_event_name": "SessionStart", "source": "startup"})
    end = Event(len(rows), {"hook_event_name": "SessionEnd", "reason": "other"})
    restarts = [
        Event(at, {"hook_event_name": "SessionStart", "source": "compact"})
        for at, row in enumerate(rows)
        if row.get("isCompactSummary") or row.get("type") == "compacted"
    ]
    later = (event for event in (*spoken, *uses, *restarts) if event.row >= first)
    return [start, *sorted(later, key=lambda event: event.row), end]


def _prompts_and_replies(rows: Sequence[Row], tool_rows: set[int]) -> Iterator[Event]:
    """An exchange that does not end in words was interrupted, and no hook runs for that."""
    reply, has_begun = None, False
    for at, row in enumerate(rows):
        role, text = speech_in(row)
        if role == "user":
            if reply:
                yield reply
            yield Event(at, {"hook_event_name": "UserPromptSubmit", "prompt": text})
            reply, has_begun = None, True
        elif role == "assistant" and has_begun:
            reply = Event(at + 1, {"hook_event_name": "Stop", "last_assistant_message": text})
        elif at in tool_rows:
            reply = None
    if reply:
        yield reply


def _tool_fields(id: str, name: str, arguments: object, **outcome: object) -> Row:
    event = "PostToolUseFailure" if "error" in outcome else "PostToolUse"
    return {"hook_event_name": event, "tool_use_id": id, "tool_name": name, "tool_input": arguments, **outcome}


def _claude_code_tools(rows: Sequence[Row]) -> Iterator[Event]:
    calls = {}
    for at, row in enumerate(rows):
        content = row["message"]["content"] if row.get("type") in ("user", "assistant") else ""
        for block in content if isinstance(content, list) else ():
            if block["type"] == "tool_use":
                calls[block["id"]] = block
            elif block["type"] == "tool_result" and block["tool_use_id"] in calls:
                yield from _claude_code_use(at, calls.pop(block["tool_use_id"]), block, row.get("toolUseResult"))


def _claude_code_use(at: int, call: Row, result: Row, response: object) -> Iterator[Event]:
    """No hook runs for a tool that was refused, or whose input was invalid."""
    name, arguments, output = call["name"], call["input"], result.get("content")
    if not result.get("is_error"):
        edited = [arguments["file_path"]] if name in ("Edit", "MultiEdit", "Write") else []
        yield Event(at, _tool_fields(call["id"], name, arguments, tool_response=response), edited)
    elif name == "Bash" and str(output).startswith("Exit code "):
        yield Event(at, _tool_fields(call["id"], name, arguments, error=output), error=output.partition("\n")[2])


def _codex_tools(rows: Sequence[Row]) -> Iterator[Event]:
    """A command that outlasts its call is reported when a later call sees it end."""
    calls, running = {}, {}
    for at, row in enumerate(rows):
        item = row["payload"] if row.get("type") == "response_item" else {}
        if item.get("type") in ("function_call", "custom_tool_call"):
            calls[item["call_id"]] = item
        elif item.get("call_id") in calls and isinstance(item.get("output"), str):
            call = calls.pop(item["call_id"])
            id, name, arguments = call["call_id"], call["name"], _codex_arguments(call)
            head, _, output = item["output"].partition("Output:\n")
            if name == "write_stdin":
                id, name, arguments, earlier = running.pop(str(arguments.get("session_id")), (id, name, arguments, ""))
                output = earlier + output
            if session := re.search(r"Process running with session ID (\d+)", head):
                running[session[1]] = id, name, arguments, output
            elif name == "exec_command":
                fields = _tool_fields(id, "Bash", {"command": arguments.get("cmd")}, tool_response=output)
                yield Event(at, fields, error=output if re.search(r"exited with code [1-9]", head) else "")
            elif name != "write_stdin":
                edited = _PATCHED_FILE.findall(call.get("input", "")) if output.startswith("Success") else []
                yield Event(at, _tool_fields(id, name, arguments, tool_response=item["output"]), edited)


def _codex_arguments(call: Row) -> Row:
    try:
        return json.loads(call["arguments"]) if "arguments" in call else {"command": call["input"]}
    except json.JSONDecodeError:  # its publisher has redacted a part
        return {}


def _copilot_tools(rows: Sequence[Row]) -> Iterator[Event]:
    calls = {}
    for at, row in enumerate(rows):
        data = row.get("data", {})
        if row.get("type") == "tool.execution_start":
            calls[data["toolCallId"]] = data
        elif row.get("type") == "tool.execution_complete" and data["success"] and data["toolCallId"] in calls:
            call, output = calls.pop(data["toolCallId"]), data["result"]["content"]
            name, arguments = _COPILOT_TOOLS.get(call["toolName"], call["toolName"]), call["arguments"]
            result = {"result_type": "success", "text_result_for_llm": output}
            failure = re.search(r"<[^<]*exit code [1-9]\d*>$", output) if name == "Bash" else None
            yield Event(
                at,
                _tool_fields(call["toolCallId"], name, arguments, tool_result=result),
                [arguments["path"]] if name in ("Edit", "Write") else [],
                output[: failure.start()] if failure else "",
            )
