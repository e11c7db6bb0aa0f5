"""The rows of Claude Code's and Codex's transcripts, and which of them were said."""

import re
from typing import Any

from loregraph.areas.memory.formats.messages import words

Row = dict[str, Any]

_ADDED_BY_THE_HOST = (
    "system-reminder|task-notification|local-command-(?:stdout|stderr|caveat)|command-message|bash-std(?:out|err)"
    "|ide_opened_file|ide_selection|user-prompt-submit-hook"
)
_CLAUDE_CODE_NOISE = {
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
_CODEX_NOISE = {"session_meta", "turn_context", "response_item", "compacted"}
_CODEX_ROLES = {"usermessage": "user", "agentmessage": "assistant"}


class UnknownRow(Exception):
    pass


def as_typed(prompt: str) -> str:
    """A prompt without what Claude Code adds to it, and with a command as the person typed it."""
    if "<" in prompt:
        prompt = re.sub(rf"<({_ADDED_BY_THE_HOST})>(?:(?!<\1>).)*?</\1>", "", prompt, flags=re.DOTALL)
        prompt = re.sub(r"</command-name>\s*<command-args>", " ", prompt)
        prompt = re.sub(r"</?(?:command-name|command-args|bash-input)>", "", prompt.replace("<bash-input>", "!"))
    return "" if prompt.startswith("[Request interrupted by user") else prompt.strip()


def is_claude_code(row: Row) -> bool:
    return "sessionId" in row and "type" in row


def claude_code(row: Row) -> Row | None:
    """The message in a row, if the person or the agent said it in the main conversation."""
    kind, message, attachment = str(row.get("type")), row.get("message"), row.get("attachment")
    if kind in _CLAUDE_CODE_NOISE or row.get("isMeta") or row.get("isCompactSummary") or row.get("isSidechain"):
        return None
    if kind == "attachment" and isinstance(attachment, dict):
        if attachment.get("type") != "queued_command":
            return None
        kind, message = "user", {"content": attachment.get("prompt")}
    if kind not in ("user", "assistant") or not isinstance(message, dict) or not row.get("uuid"):
        raise UnknownRow
    if message.get("model") == "<synthetic>":
        return None
    text = words(message.get("content"))
    return {
        "id": row["uuid"],
        "role": kind,
        "content": as_typed(text) if kind == "user" else text.strip(),
        "time": row.get("timestamp"),
    }


def is_codex(row: Row) -> bool:
    return row.get("type") in ("session_meta", "event_msg", "response_item") and isinstance(row.get("payload"), dict)


def codex(row: Row) -> Row | None:
    """The message in an event of either layout. The other rows repeat or sum up the events."""
    event = row.get("payload")
    if str(row.get("type")) in _CODEX_NOISE:
        return None
    if row.get("type") != "event_msg" or not isinstance(event, dict):
        raise UnknownRow
    item = event["item"] if event.get("type") == "item_completed" and isinstance(event.get("item"), dict) else event
    role = _CODEX_ROLES.get(str(item.get("type")).lower().replace("_", ""))
    text = item.get("message") or item.get("content") or item.get("text")
    return {"role": role, "content": text, "time": row.get("timestamp")} if role else None
