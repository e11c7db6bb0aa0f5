"""Gemini CLI."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from loregraph.hosts import tools
from loregraph.hosts.events import Event, Moment, timeouts, tool_event
from loregraph.hosts.host import Host
from loregraph.hosts.settings import (
    NAME,
    READING_TOOLS,
    WHERE_INSTALLED,
    Part,
    Wiring,
    hook_command,
    hooks_at,
    in_json,
    server_in,
)
from loregraph.hosts.tools import text_in
from loregraph.hosts.transcript import HOST, SUBAGENT, Cancelled, Transcript, UnknownRow
from loregraph.language.content import words
from loregraph.language.json_rows import Row, as_object, last_rows, objects, row_in
from loregraph.model.errors import InvalidInput
from loregraph.model.work import ToolUse

# SessionStart is not used. Gemini CLI puts its context before the prompt, and drops both on a resume.
# Nor is PreCompress, which fires before every request.
_MOMENTS: Mapping[str, Moment] = {
    "BeforeAgent": "prompt",
    "AfterTool": "tool",
    "AfterAgent": "reply",
    "SessionEnd": "end",
}
_TOOL_EVENTS = {"AfterTool": "^(run_shell_command|read_file|replace|write_file|write_todos)$"}
_SUMMARY = "<state_snapshot>"
_HOSTS_OWN_PROMPTS = (
    "<session_context>",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:\n```",
    "Background execution update:",
    "User has manually exited Plan Mode.",
    "System: Please continue.",
    "System: Potential loop detected.",
    "[System: You ",
)
_HOSTS_OWN_REPLIES = (
    "Got it. Thanks for the additional context!",
    "[The previous response was interrupted before it completed.]",
)
_CANCELLED = ("Request cancelled.", "User cancelled the request.")
_COMMANDS = "about|auth|chat|clear|compress|exit|help|mcp|memory|model|quit|restore|resume|rewind|settings|stats|tools"


def _as_typed(prompt: str) -> str:
    """Returns a prompt without the context of hooks and the files that it names, or nothing if it is the host's."""
    prompt = re.sub(r"<hook_context>[^<]*</hook_context>", "", prompt)
    prompt = prompt.partition("\n--- Content from referenced files ---")[0].strip()
    if hint := re.match(r"User steering update:\n<user_input>\n(.*)\n</user_input>", prompt):
        return hint[1]
    return "" if prompt.startswith(_HOSTS_OWN_PROMPTS) or re.match(rf"/(?:{_COMMANDS})(?:\s|$)", prompt) else prompt


def _text(content: object) -> str:
    if isinstance(content, list):
        return "".join(map(_text, content))
    if isinstance(content, dict) and (content.get("thought") or "text" not in content):
        return ""
    return words(content)


class _Session(Transcript):
    """When Gemini CLI compacts or restores a conversation, it writes the messages that stay again, with new ids.

    Only the row after them shows that they are copies, so a message is held back until the model has answered.
    """

    def __init__(self, first: list[Row]) -> None:
        super().__init__(first)
        head = {name.lower(): value for name, value in next(filter(self.recognises, first)).items()}
        self.conversation = str(head["sessionid"])
        self._is_an_agents = head.get("kind") == "subagent"
        self._held: list[Row] = []
        self._seen: set[tuple[str, str]] = set()
        self._ended: set[str] = set()
        """The ids of the calls that have been given."""

    @staticmethod
    def recognises(row: Row) -> bool:
        """The older layout is one JSON document, whose fields come with their names in lower case."""
        return {"sessionid", "projecthash"} <= {name.lower() for name in row}

    def messages(self, row: Row) -> Iterator[Row | Cancelled]:
        if self._is_an_agents:  # its orders are not the person's, and its result is in the main conversation
            return
        if row.get("type") in ("user", "gemini"):
            self._held.append(row)
            if _is_from_the_model(row):
                yield from self.finish()
        elif "$rewindTo" in row:
            self._held.clear()
            yield Cancelled((str(row["$rewindTo"]),))
        elif change := next(iter(objects(row.get("$patch") or row.get("$set"))), None):
            if "removeIds" in change or "messages" in change:
                self._drop_copies(change)
            elif "sessionId" in change:  # a resume, or a compaction
                yield from self.finish()
        elif row.get("type") == "info" and row.get("content") in _CANCELLED:
            yield from self.finish()
            if "prompt" in self.state:
                yield Cancelled((self.state["prompt"],), "interrupted")
        elif row.get("content") and row.get("type") not in ("info", "warning", "error"):
            raise UnknownRow

    def tool_uses(self, row: Row) -> Iterator[ToolUse]:
        for call in objects(row.get("toolCalls")) if _is_from_the_model(row) and not self._is_an_agents else ():
            if call.get("status") in ("success", "error") and str(call.get("id")) not in self._ended:
                self._ended.add(str(call.get("id")))
                result = as_object(next(iter(objects(call.get("result"))), {}).get("functionResponse"))
                output, failed = (
                    text_in(as_object(result.get("response")), "output", "error"),
                    call["status"] == "error",
                )
                uses = _uses(str(call.get("name")), as_object(call.get("args")), self._folder, output, failed)
                yield from tools.stamped(uses, call.get("id"), call.get("timestamp") or row.get("timestamp"))

    @cached_property
    def _folder(self) -> str:
        return str(_start_of(Path(self.location).parent.parent) or "")

    def _drop_copies(self, change: Row) -> None:
        if any(row["type"] == "gemini" for row in self._held):
            self._held = [row for row in self._held[:1] if _is_summary(row)]
        elif isinstance(change.get("removeIds"), list):
            self._held = [row for row in self._held if row.get("id") not in change["removeIds"]]

    def finish(self) -> Iterator[Row]:
        held, self._held = self._held, []
        for row in held:
            yield from self._said(row)

    def _said(self, row: Row) -> Iterator[Row]:
        for id, role, text in _speech(row):
            if text and role == "user" and id == row.get("id"):
                self.state["prompt"] = str(id)
            if text and (str(id), text) not in self._seen:  # a reply is written again as each of its calls ends
                self._seen.add((str(id), text))
                yield {
                    "id": id,
                    "role": role,
                    "content": text,
                    "time": row.get("timestamp"),
                    "answer": row["type"] != "user",
                }


def _is_from_the_model(row: Row) -> bool:
    """False for a copy."""
    return "model" in row or (row.get("type") == "gemini" and not isinstance(row.get("content"), list))


def _start_of(own: Path) -> Path | None:
    """Returns the folder for which Gemini CLI keeps this one of its own."""
    with suppress(OSError):
        return Path(os.fsdecode((own / ".project_root").read_bytes().strip()))
    return None


def _uses(name: str, arguments: Row, folder: str, output: str, failed: bool) -> list[ToolUse]:
    """A command that ran has not `failed` here, whatever its exit code."""
    output = output.partition("<hook_context>")[0]
    if name.startswith("mcp_"):
        return tools.server_uses(name, output, failed)
    if failed:
        return []
    if name == "write_todos":
        return tools.list_uses(arguments)
    if name in ("read_file", "replace", "write_file"):
        return tools.file_uses("read" if name == "read_file" else "edit", arguments, folder)
    start = re.search(r"(?m)^(?:Output|Stdout): (?:\(empty\))?", output)
    if name != "run_shell_command" or not start or arguments.get("is_background"):  # as when it was cancelled
        return []
    end = re.search(r"\n(?:Error: \(none\)\n)?(?:Exit Code: (-?\d{1,10})|Process Group PGID: \d+)(?:\n|$)", output)
    folder = os.path.normpath(os.path.join(folder, text_in(arguments, "dir_path", "directory")))
    printed, exit_code = output[start.end() : end.start() if end else None], int(end[1] or 0) if end else 0
    return tools.command_uses(text_in(arguments, "command"), folder, printed, exit_code)


def _tool_event(fields: Row) -> Event | None:
    response, transcript = as_object(fields.get("tool_response")), text_in(fields, "transcript_path")
    name, arguments, folder = text_in(fields, "tool_name"), as_object(fields.get("tool_input")), text_in(fields, "cwd")
    uses = _uses(name, arguments, folder, _text(response.get("llmContent")), bool(response.get("error")))
    return tool_event(fields, uses, is_stored_later=os.path.isfile(transcript))


def _is_summary(row: Row) -> bool:
    text = _text(row.get("content")).strip()
    return row.get("type") == "user" and text.startswith((_SUMMARY, "<scratchpad>", "```")) and _SUMMARY in text


def _speech(row: Row) -> Iterator[tuple[object, str, str]]:
    """Yields the id, the role and the words of all that was said in a message."""
    text = _text(row.get("displayContent") or row.get("content")).strip()
    if _is_summary(row):
        yield row.get("id"), HOST, text.partition(_SUMMARY)[2].partition("</state_snapshot>")[0].strip()
    elif row.get("type") == "user":
        yield row.get("id"), "user", _as_typed(text)
    elif row.get("type") == "gemini" and text not in _HOSTS_OWN_REPLIES:
        yield row.get("id"), "assistant", text
        for call in objects(row.get("toolCalls")):
            for number, (role, said) in enumerate(_speech_in_call(call)):
                yield f"{call.get('id')} {number}", role, said


def _speech_in_call(call: Row) -> Iterator[tuple[str, str]]:
    """Yields the result of an agent, or the questions that the person was asked and their answers."""
    match call:
        case {"name": name, "result": [{"functionResponse": {"response": {"output": str(output)}}}, *_]}:
            if name == "ask_user":
                yield from _answers(call.get("args"), row_in(output).get("answers"))
            elif result := re.match(r"Subagent '.*' finished\.\nTermination Reason: GOAL\nResult:\n((?s:.*))", output):
                yield SUBAGENT, str(row_in(result[1]).get("response") or result[1]).strip()


def _answers(arguments: object, answers: object) -> Iterator[tuple[str, str]]:
    if isinstance(arguments, dict) and isinstance(answers, dict):
        for number, asked in enumerate(objects(arguments.get("questions"))):
            if answer := answers.get(str(number)):
                yield "assistant", str(asked.get("question") or "")
                yield "user", str(answer)


def _last_reply(transcript: bytes) -> Row | None:
    return next((row for row in last_rows(transcript, '"gemini"') if row.get("type") == "gemini"), None)


def _window(transcript: bytes | None, time: object) -> tuple[str | None, bool]:
    """Returns the id of the model's window if it may lack the brief, and whether a compaction began it."""
    if transcript is None:
        return "first", False
    if summary := next(filter(_is_summary, last_rows(transcript, _SUMMARY)), None):
        return str(summary.get("id")), True
    return None if _last_reply(transcript) else str(time), False  # a prompt that fails is withdrawn, with its brief


def _typed_for(prompt: str, transcript: bytes) -> str:
    """A hook is told what a command such as /init has become. Only the transcript has what the person typed."""
    for row in last_rows(transcript, '"displayContent"'):
        sent = _text(row.get("content"))
        if row.get("displayContent") and sent.startswith(prompt) and not _as_typed(sent.removeprefix(prompt)):
            return _as_typed(_text(row["displayContent"]))
    return _as_typed(prompt)


def _hook(wiring: Wiring) -> Row:
    return {"name": NAME, "command": hook_command(wiring, Gemini.name)}


def _policy(_: str, wiring: Wiring | None) -> str:
    """Lets the reading tools run unasked. The file is all ours, and Gemini CLI reads no policy from a project."""
    if wiring is None:
        return ""
    lines = [f"# For Loregraph's server{f', which runs with {WHERE_INSTALLED}' if wiring.only_for else ''}."]
    for tool in READING_TOOLS:
        lines += ["", "[[rule]]", f'mcpName = "{NAME}"', f'toolName = "{tool}"', 'decision = "allow"', "priority = 1"]
    return "\n".join(lines) + "\n"


class Gemini(Host):
    name = "gemini"
    title = "Gemini CLI"
    program = "gemini"
    approvals = "trust the folder"
    transcript = _Session
    tool_hook = "AfterTool"
    needs_user_settings = True

    @property
    def folder(self) -> Path:
        return Path(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), ".gemini")

    def parts(self) -> list[Part]:
        milliseconds = {event: 1000 * seconds for event, seconds in timeouts(_MOMENTS).items()}
        files = ".gemini/settings.json", self.folder / "settings.json"
        return [
            Part(*files, in_json(hooks_at(milliseconds, _hook, _TOOL_EVENTS), comments=True), has_hooks=True),
            Part(*files, in_json(server_in("mcpServers"), comments=True), is_usual=False),
            Part(None, self.folder / "policies" / f"{NAME}.toml", _policy),
        ]

    def event(self, fields: Row) -> Event | None:
        moment = _MOMENTS.get(str(fields.get("hook_event_name")))
        if moment is None:
            return None
        if moment == "tool":
            return _tool_event(fields)
        event = Event(moment, fields.get("session_id"), fields.get("transcript_path"), exchange=fields.get("timestamp"))
        if moment == "end":
            return event
        prompt, reply, transcript = fields.get("prompt"), fields.get("prompt_response"), None
        if not isinstance(prompt, str):
            raise InvalidInput("the event has no prompt")
        with suppress(OSError, ValueError):
            transcript = Path(str(event.transcript)).read_bytes()
        if moment == "prompt":
            window, compacted = _window(transcript, event.exchange)
            return event._replace(
                text=_as_typed(prompt), window=window, compacted=compacted, is_stored_later=transcript is not None
            )
        if transcript is None:
            return event._replace(text=None if reply == "[no response text]" else reply)
        if last := _last_reply(transcript):  # the event has all the replies to the prompt as one text
            reply = _text(last.get("content"))
        return event._replace(text=reply, prompt=_typed_for(prompt, transcript))

    def answer(self, fields: Row, context: str, notice: str) -> Row | None:
        """It escapes context as HTML, which would start every quoted line with "&gt;"."""
        return super().answer(fields, re.sub("(?m)^>", "|", context), notice)

    @property
    def stores(self) -> list[Path]:
        return [self.folder / "tmp"]

    def transcripts(self, folders: Collection[Path]) -> list[Path]:
        files = [file for own in self._folders_for(folders) for file in own.glob("chats/session-*")]
        return [file for file in files if file.suffix in (".json", ".jsonl")]

    def memory_files(self, folders: Collection[Path]) -> list[Path]:
        return [file for own in self._folders_for(folders) for file in sorted(own.glob("memory/*.md"))]

    def _folders_for(self, folders: Collection[Path]) -> Iterator[Path]:
        """It has one for each folder in which it was started. Older releases named it by a hash, and left no marker."""
        hashes = {hashlib.sha256(os.fsencode(folder)).hexdigest() for folder in folders}
        for own in sorted(self.folder.glob("tmp/*")):
            start = _start_of(own)
            if own.name in hashes or (start and any(map(start.is_relative_to, folders))):
                yield own
