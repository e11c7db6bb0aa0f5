"""What Claude Code's tools have done, from its hook and from its transcripts."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from loregraph.hosts import tools
from loregraph.hosts.tools import exit_code_in, text_in
from loregraph.language.content import words
from loregraph.language.json_rows import Row, as_list, as_object, objects, row_in
from loregraph.model.work import ToolUse

_SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_LISTS = ("TodoWrite", "TaskCreate", "TaskUpdate")
_WATCHED = (*_SHELLS, "Read", *_EDITORS, *_LISTS)
TOOL_EVENTS = {"PostToolUse": "|".join(_WATCHED), "PostToolUseFailure": "|".join(_SHELLS)}
"""With the tools for which the hook runs. An MCP server's calls are left to the transcript."""
_NEVER_ENDED = (
    r"(?:Error: )?(?:Exit code \d+\s+)?(?:The user doesn't want to|<tool_use_error>|\[Request interrupted|User rejected"
    r"|Interrupted by user|Permission (?:to use|for this)|Claude requested permissions|Tool permission"
    r"|(?:Hook )?PreToolUse:|This (?:Bash )?command (?:requires approval|contains multiple operations))"
)
_EXIT_CODE = r"(?:Error: )?(?:Exit code:?|Command (?:failed with exit|exited with non-zero status) code) (\d{1,3})\b\s*"
_BACKGROUND = "Command running in background with ID"


def blocks(row: Row, kind: str) -> list[Row]:
    content = as_list(as_object(row.get("message")).get("content"))
    return [block for block in objects(content) if block.get("type") == kind]


def uses_in_event(fields: Row) -> list[ToolUse]:
    response, failed = fields.get("tool_response"), fields["hook_event_name"] == "PostToolUseFailure"
    details = as_object(response)
    texts = [text_in(fields, "error"), text_in(details, "stdout", "output"), text_in(details, "stderr")]
    output = "\n".join(filter(None, [*texts, "" if isinstance(response, dict) else words(response)]))
    if fields.get("is_interrupt") or _is_in_background(details, output):
        return []
    call = {"name": fields.get("tool_name"), "input": fields.get("tool_input")}
    if fields.get("agent_id") and _is_private(call):
        return []
    return tools.stamped(_uses(call, text_in(fields, "cwd"), details, output, failed), fields.get("tool_use_id"))


def uses_in_row(row: Row, waiting: dict[str, Row], transcript: str) -> Iterator[ToolUse]:
    """Yields the calls that a row ends. `waiting` has the rows of those that have not ended, by their ids."""
    inner = _inner(row)
    waiting |= {str(call.get("id")): row for call in blocks(inner, "tool_use") if _matters(str(call.get("name")))}
    details = as_object(inner.get("toolUseResult"))
    for result in blocks(inner, "tool_result"):
        id, output = str(result.get("tool_use_id")), words(as_list(result.get("content")) or text_in(result, "content"))
        if "toolDenialKind" in inner:
            waiting.pop(id, None)
        elif id in waiting and not _is_in_background(details, output):
            yield from _ended(id, waiting.pop(id), row, details, output, bool(result.get("is_error")))
    if details.get("status") == "completed":
        yield from _uses_of_agent(text_in(details, "agentId"), transcript)
    for notice in _notices(row):
        yield from _uses_of_agent(notice.get("task-id", ""), transcript)
        id, code = notice.get("tool-use-id", ""), re.search(r"exit code (\d{1,3})\)?$", notice.get("summary", ""))
        if id in waiting and code:
            yield from _ended(id, waiting.pop(id), row, {"exit_code": int(code[1])}, "", False)


def _inner(row: Row) -> Row:
    """Some releases repeat an own agent's rows inside rows of progress."""
    return as_object(as_object(row.get("data")).get("message")) if row.get("type") == "progress" else row


def _matters(name: str) -> bool:
    return name in _WATCHED or name.startswith("mcp__")


def _is_private(call: Row) -> bool:
    """Each of the host's own agents has a list of this sort to itself."""
    return call.get("name") == "TodoWrite"


def _is_in_background(details: Row, output: str) -> bool:
    """How such a command ends is told later, by a notice in the transcript."""
    return bool(details.get("backgroundTaskId")) or output.startswith(_BACKGROUND)


def _notices(row: Row) -> Iterator[dict[str, str]]:
    """Yields the fields of each notice that something in the background has ended."""
    text = text_in(as_object(row.get("attachment")), "prompt")
    if row.get("type") == "user":
        text = text_in(as_object(row.get("message")), "content")
    for notice in text.split("<task-notification>")[1:]:
        yield dict(re.findall(r"<(task-id|tool-use-id|summary)>([^<]*)", notice.partition("<result>")[0]))


def _uses_of_agent(agent: str, transcript: str) -> Iterator[ToolUse]:
    path = os.path.join(transcript.removesuffix(".jsonl"), "subagents", f"agent-{agent}.jsonl")
    if transcript and re.fullmatch(r"[\w-]+", agent) and os.path.isfile(path):
        waiting: dict[str, Row] = {}
        with suppress(OSError), open(path, "rb") as file:
            for row in map(row_in, file):
                yield from uses_in_row(row, waiting, "")


def _ended(id: str, start: Row, end: Row, details: Row, output: str, failed: bool) -> list[ToolUse]:
    call = next((call for call in blocks(_inner(start), "tool_use") if str(call.get("id")) == id), {})
    if (start.get("isSidechain") or start.get("type") == "progress") and _is_private(call):
        return []
    uses = _uses(call, text_in(end, "cwd") or text_in(start, "cwd"), details, output, failed)
    return tools.stamped(uses, id, end.get("timestamp"), end.get("gitBranch") or start.get("gitBranch"))


def _uses(call: Row, folder: str, details: Row, output: str, failed: bool) -> list[ToolUse]:
    name, arguments = str(call.get("name")), as_object(call.get("input"))
    failed = failed or bool(details.get("is_error") or details.get("isError"))
    if details.get("interrupted") or (failed and re.match(_NEVER_ENDED, output)):
        return []
    if name in _SHELLS:
        exit_code = exit_code_in(details, "exit_code", "exitCode")
        if header := re.match(_EXIT_CODE, output) if failed or not details else None:
            exit_code, output = int(header[1]), output[header.end() :] or output
        return tools.command_uses(text_in(arguments, "command"), folder, output, exit_code, failed or bool(exit_code))
    if name.startswith("mcp__"):
        return tools.server_uses(name, output, failed)
    if failed or not _matters(name):
        return []
    if name in _LISTS:
        return tools.list_uses(arguments) if name == "TodoWrite" else _item_uses(name, arguments, details, output)
    if name == "Read":
        part = text_in(as_object(details.get("file")), "content") if arguments.keys() & {"offset", "limit"} else ""
        return [use._replace(old_text=part) for use in tools.file_uses("read", arguments, folder)]
    uses = tools.file_uses("edit", arguments, folder)
    # The arguments may have only a part of each line, and of a file that is overwritten they have nothing.
    changed = [str(line) for hunk in objects(details.get("structuredPatch")) for line in as_list(hunk.get("lines"))]
    return [tools.diff_use(use.subject, changed, folder) for use in uses] if changed else uses


def _item_uses(name: str, arguments: Row, details: Row, output: str) -> list[ToolUse]:
    if name == "TaskUpdate":
        number, state = arguments.get("taskId"), text_in(arguments, "status").replace("deleted", "cancelled")
    else:
        printed = re.match(r"Task #(\w+)", output)
        number, state = printed[1] if printed else as_object(details.get("task")).get("id"), "pending"
    todo = (str(number or ""), text_in(arguments, "subject"), state)
    return [] if details.get("success") is False else [ToolUse("plan", name, todos=[todo])]
