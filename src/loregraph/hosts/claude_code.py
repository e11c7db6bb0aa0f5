"""Claude Code."""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import ClassVar

from loregraph.hosts.host import Event, Host, Moment, Row, Transcript, UnknownRow
from loregraph.hosts.settings import SettingsFile, Wiring, hooks_at, in_json, server_in
from loregraph.language.content import words

_TIMEOUTS = {"SessionStart": 10, "UserPromptSubmit": 10, "Stop": 10, "PreCompact": 30, "SessionEnd": 2}
_ADDED_BY_THE_HOST = (
    "system-reminder|task-notification|local-command-(?:stdout|stderr|caveat)|command-message|bash-std(?:out|err)"
    "|ide_opened_file|ide_selection|user-prompt-submit-hook"
)
_BOOKKEEPING = {
    "system",
    "summary",
    "progress",
    "file-history-snapshot",
    "queue-operation",
    "custom-title",
    "ai-title",
    "last-prompt",
    "permission-mode",
}


def as_typed(prompt: str) -> str:
    """A prompt without what Claude Code adds to it, and with a command as the person typed it."""
    if "<" in prompt:
        prompt = re.sub(rf"<({_ADDED_BY_THE_HOST})>(?:(?!<\1>).)*?</\1>", "", prompt, flags=re.DOTALL)
        prompt = re.sub(r"</command-name>\s*<command-args>", " ", prompt)
        prompt = re.sub(r"</?(?:command-name|command-args|bash-input)>", "", prompt.replace("<bash-input>", "!"))
    return "" if prompt.startswith("[Request interrupted by user") else prompt.strip()


class _Session(Transcript):
    @staticmethod
    def recognises(row: Row) -> bool:
        return "sessionId" in row and "type" in row

    def messages(self, row: Row) -> Iterator[Row]:
        """The message in a row, if the person or the agent said it in the main conversation."""
        kind, message, attachment = str(row.get("type")), row.get("message"), row.get("attachment")
        if kind in _BOOKKEEPING or row.get("isMeta") or row.get("isCompactSummary") or row.get("isSidechain"):
            return
        if kind == "attachment" and isinstance(attachment, dict):
            if attachment.get("type") != "queued_command":
                return
            kind, message = "user", {"content": attachment.get("prompt")}
        if kind not in ("user", "assistant") or not isinstance(message, dict) or not row.get("uuid"):
            raise UnknownRow
        if message.get("model") == "<synthetic>":
            return
        text = words(message.get("content"))
        yield {
            "id": row["uuid"],
            "role": kind,
            "content": as_typed(text) if kind == "user" else text.strip(),
            "time": row.get("timestamp"),
            "conversation": row.get("sessionId"),
        }


def _hook(wiring: Wiring) -> Row:
    return {"command": wiring.program[0], "args": [*wiring.program[1:], "hook"]}


class ClaudeCode(Host):
    name = "claude-code"
    title = "Claude Code"
    program = "claude"
    usual_folder = "~/.claude"
    folder_variable = "CLAUDE_CONFIG_DIR"
    approvals = 'trust the folder, and approve the server "loregraph"'
    moments: ClassVar[Mapping[str, Moment]] = {
        "SessionStart": "start",
        "UserPromptSubmit": "prompt",
        "Stop": "reply",
        "PreCompact": "before compaction",
        "SessionEnd": "end",
    }
    transcript = _Session

    def settings_files(self) -> list[SettingsFile]:
        state = Path(os.path.expanduser(os.environ.get(self.folder_variable) or "~"), ".claude.json")
        return [
            SettingsFile(".claude/settings.json", self.folder / "settings.json", in_json(hooks_at(_TIMEOUTS, _hook))),
            SettingsFile(".mcp.json", state, in_json(server_in("mcpServers"))),
        ]

    def event(self, fields: Row) -> Event | None:
        moment = self.moments.get(str(fields.get("hook_event_name")))
        if moment is None:
            return None
        text = fields.get("prompt" if moment == "prompt" else "last_assistant_message")
        if moment == "prompt" and isinstance(text, str):
            text = as_typed(text)
        compacted = fields.get("source") == "compact"
        return Event(moment, fields.get("session_id"), fields.get("transcript_path"), text, compacted)

    @property
    def stores(self) -> list[Path]:
        names = ("projects", "history.jsonl", "plans", "todos", "tasks", "file-history", "paste-cache", "debug")
        return [self.folder / name for name in names]

    def transcripts(self, folders: Collection[Path]) -> list[Path]:
        names = {re.sub("[^A-Za-z0-9]", "-", str(folder)) for folder in folders}
        return [
            file
            for file in self.folder.glob("projects/*/*.jsonl")
            # The name of a sibling such as "app-old" also starts with that of "app", so the transcript is asked.
            if file.parent.name in names or not set(folders).isdisjoint(_folders_above(file))
        ]


def _folders_above(transcript: Path) -> list[Path]:
    """The folder in which the conversation began, and those around it."""
    with suppress(OSError), transcript.open("rb") as file:
        for line in islice(file, 20):
            with suppress(ValueError, KeyError, TypeError, RecursionError):
                folder = Path(json.loads(line)["cwd"])
                return [folder, *folder.parents]
    return []
