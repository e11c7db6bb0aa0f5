"""What Codex's tools have done, from its hook and from its rollouts."""

import json
import os
import re
from contextlib import suppress
from pathlib import PurePath

from loregraph.hosts import tools
from loregraph.hosts.tools import exit_code_in, text_in
from loregraph.language.content import words
from loregraph.language.json_rows import Row, as_list, as_object, row_in
from loregraph.model.work import ToolUse

TOOL_EVENTS = {"PostToolUse": "Bash|apply_patch|update_plan"}
"""With the tools for which the hook runs. An MCP server's calls are left to the rollout."""
_SHELLS = ("Bash", "exec_command", "shell", "shell_command", "container.exec")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_HEADER = r"(?:(?:Chunk ID|Exit code|Wall time|Process \w+ with|Original token|Total output lines).*\n)+Output:\n?"
_DONE = {"apply_patch": ("Success.",), "update_plan": ("Plan updated",)}
"""How the output of a tool without an exit code starts when it has worked."""
_NOT_MADE = ("apply_patch verification failed", "patch rejected", "aborted by user")


def uses_in_event(fields: Row) -> list[ToolUse]:
    """Its hook is told no exit code."""
    response = fields.get("tool_response")
    exit_code, output = _result(json.dumps(response) if isinstance(response, dict) else words(response))
    uses = _uses(
        fields.get("tool_name"), as_object(fields.get("tool_input")), text_in(fields, "cwd"), output, exit_code
    )
    return tools.stamped(uses, fields.get("tool_use_id"))


class Calls:
    """Follows the calls in a rollout. Some releases report one in an event, and all as a call and its output."""

    def __init__(self, session: Row, kept: dict[str, Row]) -> None:
        self._session, self._kept = session, kept
        self._branch = as_object(session.get("git")).get("branch")
        self._printed: dict[str, str] = {}
        """By each process that is still running."""

    def ended_by(self, row: Row, event: Row) -> list[ToolUse]:
        """`event` is the row's event, or the item that it completes."""
        payload = _payload(row)
        id, kind = text_in(event or payload, "call_id", "id"), str(payload.get("type"))
        uses: list[ToolUse] = []
        if row.get("type") == "turn_context":
            self._kept["context"] = row
        elif kind in _CALLS and _call(row)[0] in (*_SHELLS, "apply_patch", "update_plan", "write_stdin", "exec"):
            self._kept[id] = row
        elif kind.endswith("_call_output") and id in self._kept:
            id, uses = self._returned(self._kept.pop(id), payload.get("output"))
        elif (reported := _reported(event, self._folder)) is not None:
            uses = reported
            for key, start in list(self._kept.items()):  # so that their outputs do not give it again
                if _payload(start).get("call_id") == id or _payload(start).get("name") == "exec":
                    del self._kept[key]
        return [one for use in uses for one in tools.stamped([use], id, self._time(row), self._branch_of(use))]

    @property
    def _folder(self) -> str:
        return text_in(_payload(self._kept.get("context", {})), "cwd") or text_in(self._session, "cwd")

    def _time(self, row: Row) -> object:
        return row.get("timestamp") or self._session.get("timestamp")

    def _branch_of(self, use: ToolUse) -> object:
        """A rollout names only the branch on which it began, and a command may have run in another worktree."""
        start = text_in(self._session, "cwd")
        if start and not PurePath(use.folder).is_relative_to(start):
            return ""
        if use.subject.startswith("git "):
            switched = re.search(r"(?m)^Switched to (?:a new )?branch '(.+)'$", use.output[:2000])
            self._branch = switched[1] if switched else self._branch
        return self._branch

    def _returned(self, start: Row, returned: object) -> tuple[str, list[ToolUse]]:
        """Returns the id and the uses of the call that has now ended, which may be an earlier one that was polled."""
        name, arguments = _call(start)
        text = returned if isinstance(returned, str) else words(as_list(returned)[-1:])
        exit_code, output = _result(text)
        if name == "write_stdin":
            process = f"process {arguments.get('session_id')}"
            start, output = self._kept.pop(process, {}), self._printed.pop(process, "") + output
            name, arguments = _call(start)
        running = re.search(r"(?m)^Process running with session ID (\d+)$", text[:200])
        if running and exit_code is None and start:
            self._kept[f"process {running[1]}"], self._printed[f"process {running[1]}"] = start, output
        if name == "exec":
            name, arguments = _call_in_script(text_in(arguments, "input"))
        if exit_code is None and not output.startswith(_DONE.get(name, ())):
            return "", []  # it is still running, or was refused or aborted
        return text_in(_payload(start), "call_id"), _uses(name, arguments, self._folder, output, exit_code)


def _payload(row: Row) -> Row:
    """Until September 2025, a row was its payload."""
    return as_object(row.get("payload", row))


def _call(row: Row) -> tuple[str, Row]:
    """Returns the name and the arguments."""
    call = _payload(row)
    if call.get("type") == "local_shell_call":
        return "shell", as_object(call.get("action"))
    return text_in(call, "name"), row_in(text_in(call, "arguments")) or {"input": call.get("input")}


def _call_in_script(script: str) -> tuple[str, Row]:
    """Returns the command of a script that runs just one. What a longer one did is known only from events."""
    found = re.findall(r'\b(cmd|workdir)"?\s*:\s*("(?:[^"\\]|\\.)*+")', script)
    if script.count("tools.") == script.count("tools.exec_command(") == 1:
        with suppress(ValueError):
            return "exec_command", {name: json.loads(value) for name, value in found}
    return "", {}


def _result(text: str) -> tuple[int | None, str]:
    """Returns the exit code and the output in what the model was given."""
    if header := re.match(_HEADER, text):
        code = re.search(r"(?m)^(?:Exit code:|Process exited with code) (-?\d{1,10})$", header[0])
        return int(code[1]) if code else None, text[header.end() :]
    fields = row_in(text) if text.startswith("{") else {}
    exit_code = exit_code_in(as_object(fields.get("metadata")) or fields, "exit_code")
    return (exit_code, text_in(fields, "output")) if exit_code is not None and "output" in fields else (None, text)


def _uses(name: object, arguments: Row, folder: str, output: str, exit_code: int | None) -> list[ToolUse]:
    if name == "update_plan":
        return tools.list_uses(arguments)
    if name not in (*_SHELLS, "apply_patch") or output.startswith(_NOT_MADE):
        return []
    command = _command_line(arguments.get("cmd") or arguments.get("command") or arguments.get("input"))
    folder = os.path.normpath(os.path.join(folder, text_in(arguments, "workdir", "working_directory")))
    if name == "apply_patch" or (command.startswith("apply_patch") and "*** Begin Patch" in command):
        return [] if exit_code else tools.patch_uses(command, folder)
    return tools.command_uses(command, folder, output, exit_code)


def _command_line(command: object) -> str:
    """Returns a command as the model wrote it, without the shell that Codex starts for it."""
    if not isinstance(command, list):
        return command if isinstance(command, str) else ""
    import shlex

    parts = list(map(str, command))
    is_in_a_shell = re.search(r"(?:sh|powershell)(?:\.exe)?$", "".join(parts[:1]))
    return parts[-1] if is_in_a_shell and parts[-2:-1] in (["-c"], ["-lc"], ["-Command"]) else shlex.join(parts)


def _reported(event: Row, folder: str) -> list[ToolUse] | None:
    """Returns what an event says that a tool has done, or None for any other event."""
    kind = event.get("type")
    if kind in ("CommandExecution", "exec_command_end"):
        exit_code = exit_code_in(event, "exit_code")
        if exit_code is None or exit_code < 0 or event.get("status") == "declined":
            return []
        if event.get("source") in ("user_shell", "unified_exec_interaction"):  # the person's own, or a poll
            return []
        output = text_in(event, "aggregated_output") or f"{text_in(event, 'stdout')}\n{text_in(event, 'stderr')}"
        return _uses("shell", event, _path_in(text_in(event, "cwd")) or folder, output, exit_code)
    if kind in ("FileChange", "patch_apply_end"):
        changes = as_object(event.get("changes")) if event.get("success") or event.get("status") == "completed" else {}
        return [use for path, change in changes.items() for use in _changed(path, as_object(change), folder)]
    if kind in ("McpToolCall", "mcp_tool_call_end"):
        call, result = as_object(event.get("invocation")) or event, as_object(event.get("result"))
        error = text_in(result, "Err") or text_in(as_object(event.get("error")), "message")
        result = as_object(result.get("Ok")) or result
        failed = bool(error or result.get("isError") or event.get("status") == "failed")
        output = error or words(as_list(result.get("content")))
        return tools.server_uses(f"mcp__{call.get('server')}__{call.get('tool')}", output, failed)
    return None


def _changed(path: str, change: Row, folder: str) -> list[ToolUse]:
    sign = "-" if change.get("type") == "delete" else "+"
    whole = [sign + line for line in text_in(change, "content").splitlines()]
    lines = text_in(change, "unified_diff").splitlines() or whole
    return [tools.diff_use(one, lines, folder) for one in (path, text_in(change, "move_path")) if one]


def _path_in(address: str) -> str:
    from urllib.parse import unquote

    return re.sub(r"^file://(?:/(?=\w:))?", "", unquote(address)) if address.startswith("file://") else address
