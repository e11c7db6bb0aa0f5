"""GitHub Copilot CLI."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from loregraph.hosts import tools
from loregraph.hosts.events import Event, Moment, tool_event
from loregraph.hosts.host import Host
from loregraph.hosts.settings import NAME, Part, Settings, Wiring, hook_command, in_json, server_in
from loregraph.hosts.tools import text_in
from loregraph.hosts.transcript import Cancelled, Transcript
from loregraph.language.json_rows import Row, as_object, last_rows, objects, row_in
from loregraph.model.work import ToolUse

_SECONDS = 10
_TRANSCRIPT = "events.jsonl"
_ADDED_FOR_COPILOT = {"LOREGRAPH_ADDED_FOR": "copilot"}
_ROLES = {"user.message": "user", "assistant.message": "assistant"}
_MOMENTS: Mapping[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "PostToolUse": "tool",
    "Stop": "reply",
    "SessionEnd": "end",
}
_TOOLS = {"Bash": "bash", "Read": "view", "Edit": "edit", "Write": "create"}
"""Its hooks call them by Claude Code's names."""
_EXIT_CODE = r"<(?:shellId: \S+ completed|exited) with exit code (-?\d{1,10})>"


class _Events(Transcript):
    def __init__(self, first: list[Row]) -> None:
        super().__init__(first)
        session = next(filter(self.recognises, first))["data"]
        self.conversation = str(session["sessionId"])
        self._branch = as_object(session.get("context")).get("branch")

    @staticmethod
    def recognises(row: Row) -> bool:
        return row.get("type") == "session.start" and isinstance(row.get("data"), dict) and "sessionId" in row["data"]

    def messages(self, row: Row) -> Iterator[Row | Cancelled]:
        if row.get("type") == "abort" and not row.get("agentId") and "prompt" in self.state:
            yield Cancelled((self.state.pop("prompt"),), "interrupted")
        for message in _messages(row):
            if message["role"] == "user":
                self.state["prompt"] = str(message["id"])
            yield {**message, "git_branch": self._branch}

    def tool_uses(self, row: Row) -> list[ToolUse]:
        data = as_object(row.get("data"))
        id = text_in(data, "toolCallId")
        if row.get("type") in ("session.start", "session.context_changed"):
            self.kept["context"] = row
        elif row.get("type") == "tool.execution_start":
            self.kept[id] = row
        elif row.get("type") == "tool.execution_complete" and id in self.kept:
            context = as_object(self.kept.get("context", {}).get("data"))
            context = as_object(context.get("context")) or context
            uses = _uses_in_rows(as_object(self.kept.pop(id).get("data")), data, text_in(context, "cwd"))
            return tools.stamped(uses, id, row.get("timestamp"), context.get("branch"))
        return []


def _uses_in_rows(start: Row, end: Row, folder: str) -> list[ToolUse]:
    name, failed = text_in(start, "toolName"), not end.get("success")
    if start.get("mcpServerName"):
        return tools.server_uses(name, text_in(as_object(end.get("error")), "message"), failed)
    output = text_in(as_object(end.get("result")), "content")
    return [] if failed else _uses(name, start.get("arguments"), folder, output)


def _uses(name: str, arguments: object, folder: str, output: str) -> list[ToolUse]:
    """A command that has not ended has no exit code."""
    fields = as_object(arguments)
    if name in ("bash", "powershell") and (end := re.search(_EXIT_CODE, output)):
        return tools.command_uses(text_in(fields, "command"), folder, output[: end.start()], int(end[1]))
    patch = arguments if isinstance(arguments, str) else text_in(fields, "input", "patch")
    if name in ("apply_patch", "edit") and patch:
        return tools.patch_uses(patch, folder)
    if name in ("view", "edit", "create"):
        return tools.file_uses("read" if name == "view" else "edit", fields, folder)
    return []


def _tool_event(fields: Row) -> Event | None:
    name = text_in(fields, "tool_name")
    output = text_in(as_object(fields.get("tool_result")), "text_result_for_llm")
    uses = _uses(_TOOLS.get(name, name), fields.get("tool_input"), text_in(fields, "cwd"), output)
    return tool_event(fields, uses, is_stored_later=True)


def _messages(row: Row) -> Iterator[Row]:
    """A prompt that the person did not type names its source, such as an agent or a skill."""
    role, data = _ROLES.get(str(row.get("type"))), row.get("data")
    if not role or not isinstance(data, dict) or row.get("agentId") or data.get("parentToolCallId"):
        return
    if data.get("source") in (None, "user") and not data.get("isAutopilotContinuation"):
        yield {"id": row.get("id"), "role": role, "content": data.get("content"), "time": row.get("timestamp")}


def _server_beside_others(settings: Settings, wiring: Wiring | None) -> None:
    """A project's .mcp.json hides its .github/mcp.json. It is also Claude Code's, whose server must stay."""
    ours = [server for named in objects(settings.get("mcpServers")) for server in objects(named.get(NAME))]
    if settings and all(server.get("env") == _ADDED_FOR_COPILOT for server in ours):
        server_in("mcpServers", env=_ADDED_FOR_COPILOT)(settings, wiring)


def _hooks(_: str, wiring: Wiring | None) -> str:
    """The file is all ours. With Claude Code's names for the events, their fields have its names too."""
    if wiring is None:
        return ""
    hook = {"type": "command", "command": hook_command(wiring, "copilot"), "timeoutSec": _SECONDS}
    hooks = {event: [hook] for event in _MOMENTS} | {"PostToolUse": [{**hook, "matcher": "|".join(_TOOLS)}]}
    return json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"


class Copilot(Host):
    name = "copilot"
    title = "Copilot CLI"
    program = "copilot"
    usual_folder = "~/.copilot"
    folder_variable = "COPILOT_HOME"
    approvals = "trust the folder"
    transcript = _Events
    tool_hook = "PostToolUse"
    needs_user_settings = True

    def parts(self) -> list[Part]:
        return [
            Part(f".github/hooks/{NAME}.json", self.folder / "hooks" / f"{NAME}.json", _hooks, has_hooks=True),
            Part(
                ".github/mcp.json",
                self.folder / "mcp-config.json",
                in_json(server_in("mcpServers", tools=["*"])),
                is_usual=False,
            ),
            Part(".mcp.json", None, in_json(_server_beside_others), is_usual=False),
        ]

    def event(self, fields: Row) -> Event | None:
        moment, conversation = _MOMENTS.get(str(fields.get("hook_event_name"))), fields.get("session_id")
        if moment == "tool":
            return _tool_event(fields)
        if fields.get("agent_id"):
            is_an_order = moment == "prompt"
            return (
                Event("agent start", fields.get("parent_agent_id"), text=fields.get("prompt")) if is_an_order else None
            )
        if moment == "prompt":  # only the transcript says whether the person has typed it
            return Event(moment, conversation, text=fields.get("prompt"), is_stored_later=True)
        transcript = fields.get("transcript_path") or self.folder / "session-state" / str(conversation) / _TRANSCRIPT
        if moment == "reply":
            said = _last_exchange(Path(str(transcript)))
            event = Event(moment, conversation, transcript, said.get("assistant"), prompt=said.get("user"))
            return event._replace(exchange=fields.get("timestamp"))
        return moment and Event(moment, conversation, transcript, resumed=fields.get("source") == "resume")

    def answer(self, fields: Row, context: str, notice: str) -> Row | None:
        return {"additionalContext": context} if context else None

    @property
    def stores(self) -> list[Path]:
        return [self.folder / "session-state"]

    def transcripts(self, folders: Collection[Path]) -> list[Path]:
        files = self.folder.glob(f"session-state/*/{_TRANSCRIPT}")
        return [file for file in files if (start := _start_of(file)) and any(map(start.is_relative_to, folders))]


def _start_of(transcript: Path) -> Path | None:
    """Returns the folder in which a conversation began."""
    with suppress(OSError, KeyError, TypeError), transcript.open("rb") as file:
        return Path(row_in(file.readline())["data"]["context"]["cwd"])
    return None


def _last_exchange(transcript: Path) -> Row:
    """Returns the last prompt, if it is the person's, and the last reply to it, by their roles."""
    said: Row = {}
    with suppress(OSError, ValueError):
        for row in last_rows(transcript.read_bytes(), '.message"'):
            for message in _messages(row):
                said.setdefault(message["role"], message["content"])
            if row.get("type") == "user.message" and not row.get("agentId"):
                break
    return said
