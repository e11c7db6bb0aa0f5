"""Claude Code."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

from loregraph.hosts.claude_code_tools import TOOL_EVENTS, blocks, uses_in_event, uses_in_row
from loregraph.hosts.events import USUAL_MOMENTS, Event, timeouts, tool_event, usual_event
from loregraph.hosts.host import Host
from loregraph.hosts.settings import (
    NAME,
    READING_TOOLS,
    Part,
    Rewrite,
    Settings,
    Wiring,
    entry,
    formerly,
    hook_arguments,
    hooks_at,
    in_json,
    server_in,
)
from loregraph.hosts.transcript import HOST, SUBAGENT, Cancelled, Transcript, UnknownRow
from loregraph.hosts.wrappers import without_wrappers
from loregraph.language.content import words
from loregraph.language.json_rows import Row, as_object, row_in
from loregraph.model.work import ToolUse

_TAIL = 500_000  # bytes of a transcript in which an agent's order is looked for

# These wrap what the host, an editor or an app adds to a prompt.
_WRAPPERS = (
    r"system[-_](?:reminder|instructions?)|(?:task|bash|agent)-notification|(?:teammate|agent|cross-session)-message"
    r"|local-command-\w+|command-(?:message|contents)|bash-std(?:out|err)|ide_\w+|user-prompt-submit-hook"
)
_NOT_A_PROMPT = (
    "[Request interrupted by user",
    "Operation stopped by hook:",
    "Another Claude session sent a message",
    "Caveat: The messages below were generated",
    "<channel source=",
)
# The host carries these out itself. What follows any other command goes to the model.
_BUILT_IN = (
    "add-dir|agents|branch|bug|clear|color|compact|config|context|copy|cost|diff|doctor|effort|exit|export|fast"
    "|feedback|fork|help|hooks|ide|login|logout|mcp|memory|model|new|output-style|permissions|plugins?|quit"
    "|release-notes|rename|reset|resume|rewind|sandbox|skills|stats|status|tasks|theme|usage|vim"
)
_PASTED = r'(?s)<pasted_content( id="\w+"|(?=>(?:\n|.*?</pasted_content>)))>(.*?)(?:</pasted_content\1>|\Z)'
_AFTER_A_PLAN = "\nIf you need specific details from before"
_REFUSAL = (
    r"(?s)The user doesn't want to proceed with this tool use\.[^\n]*the user said:\n"
    r"(?!The user wants to clarify)(.*?)(?:\n\nNote: The user's next message.*)?"
)


def _as_typed(prompt: str) -> str:
    """Returns the person's part of a prompt: a command as they typed it, and what they pasted as a quotation."""
    if "<" in prompt:
        prompt = re.sub(_PASTED, _quoted, prompt)
        prompt = re.sub(r"(-notification>)\n(?:Full transcript available|Read the output file).*", r"\1", prompt)
        prompt = without_wrappers(prompt, _WRAPPERS).strip()
    if prompt.startswith(("<command-name>", "<bash-input>", "<user-memory-input>")):
        prompt = re.sub(r"</command-name>\s*<command-args>", " ", prompt).replace("<bash-input>", "!")
        prompt = re.sub(r"</?(?:command-name|command-args|bash-input|user-memory-input)>", "", prompt)
    prompt = prompt.strip()
    is_command = prompt.startswith("/") and re.match(rf"/(?:{_BUILT_IN})\s|/[\w:-]+$", prompt)
    return "" if is_command or prompt.startswith(_NOT_A_PROMPT) or _is_plan(prompt) else prompt


def _is_plan(prompt: str) -> bool:
    """Whether the agent wrote it, and the host hands it to a new conversation. A person may start the same way."""
    return prompt.startswith("Implement the following plan:\n") and _AFTER_A_PLAN in prompt


def _quoted(pasted: re.Match[str]) -> str:
    from loregraph.language.quoting import quote, without_blocks

    return f"\n{quote(without_blocks(pasted[2]))}\n"


def _summary(text: str) -> str:
    """Returns the same words for a summary as the model wrote it, and as the host has framed it for the transcript."""
    if text.startswith("This session is being continued"):
        text = re.split(r"(?m)^Summary:\n", text, maxsplit=1)[-1].removeprefix(text.partition("\n")[0])
        ending = r"\n(?:If you need specific details from before|Please continue the conv|Continue the conversation f)"
        text = re.split(ending, text)[0]
    else:
        text = re.sub(r"(?s)<analysis>.*?</analysis>", "", text, count=1)
        text = re.sub(r"(?s)\A.*?<summary>(.*?)</summary>", r"\1", text)
    return text.strip()


def _ends_a_turn(row: Row) -> bool:
    is_last_reply = as_object(row.get("message")).get("stop_reason") == "end_turn"
    return is_last_reply or row.get("subtype") in ("turn_duration", "stop_hook_summary")


class _Exchange:
    """The person's latest words, and what has come of them so far."""

    def __init__(
        self,
        prompts: Iterable[str] = (),
        waiting: Iterable[str] = (),
        parent: str | None = None,
        can_vanish: bool = False,
        reported: bool = False,
        mcp_calls: Iterable[str] = (),
    ) -> None:
        self.prompts = list(prompts)
        self.waiting = list(waiting)
        """The prompt's row and those that hang from it, until there is a reply."""
        self.parent = parent
        self.can_vanish = can_vanish
        """Whether Escape before any reply leaves no mark. It is so in the releases that give a prompt an id."""
        self.reported = reported
        self.mcp_calls = list(mcp_calls)


class _Session(Transcript):
    @staticmethod
    def recognises(row: Row) -> bool:
        return "sessionId" in row and "type" in row

    @cached_property
    def _exchange(self) -> _Exchange:
        return _Exchange(**self.state)

    def messages(self, row: Row) -> Iterator[Row | Cancelled]:
        if row.get("isSidechain"):
            return
        said = [(role, text) for role, text in self._said(row) if text]
        if said and not row.get("uuid"):
            raise UnknownRow
        common = {
            "time": row.get("timestamp"),
            "conversation": row.get("sessionId"),
            "git_branch": row.get("gitBranch"),
            "answer": "answers" in as_object(row.get("toolUseResult")),
        }
        found = [
            {"id": f"{row['uuid']}:{number}" if number else row["uuid"], "role": role, "content": text, **common}
            for number, (role, text) in enumerate(said)
        ]
        prompts = [str(message["id"]) for message in found if message["role"] == "user"]
        if row.get("type") == "assistant":
            yield from self._after_reply(row, has_words=bool(said))
        elif row.get("type") == "user" and not row.get("isMeta") and not row.get("isCompactSummary"):
            yield from self._after_input(row, has_prompt=bool(prompts))
        if _ends_a_turn(row) and not self._exchange.waiting:  # the host may start the next one by itself
            self._exchange = _Exchange()
        self._exchange.prompts += prompts
        if row.get("uuid") and row.get("parentUuid") in self._exchange.waiting:
            self._exchange.waiting.append(str(row["uuid"]))
        yield from found

    def _after_reply(self, row: Row, *, has_words: bool) -> Iterator[Cancelled]:
        exchange = self._exchange
        exchange.mcp_calls += [str(c.get("id")) for c in blocks(row, "tool_use") if "mcp__" in str(c.get("name"))]
        # On a resume, the host itself closes a prompt that had no reply.
        is_real = has_words or row.get("isApiErrorMessage") or row["message"].get("model") != "<synthetic>"
        if exchange.waiting and (exchange.reported if is_real else exchange.can_vanish):
            yield Cancelled(tuple(exchange.prompts), "answered" if is_real else "cancelled")
        exchange.waiting = []

    def _after_input(self, row: Row, *, has_prompt: bool) -> Iterator[Cancelled]:
        exchange, text, parent = self._exchange, words(row["message"].get("content")), row.get("parentUuid")
        if text.startswith("[Request interrupted by user"):
            yield Cancelled(tuple(exchange.prompts), "interrupted")
            self._exchange = _Exchange()
        elif (text or has_prompt) and not (exchange.can_vanish and parent in exchange.waiting):  # as when queued
            if exchange.waiting and (exchange.can_vanish or (parent and parent == exchange.parent)):
                yield Cancelled(tuple(exchange.prompts))
            waiting = [str(row["uuid"])] if has_prompt and text and not text.startswith("<bash-input>") else []
            self._exchange = _Exchange([], waiting, parent, "promptId" in row)

    def tool_uses(self, row: Row) -> Iterator[ToolUse]:
        return uses_in_row(row, self.kept, self.location)

    def finish(self) -> Iterator[Cancelled]:
        if self._exchange.waiting and self._exchange.can_vanish:
            self._exchange.reported = True
            yield Cancelled(tuple(self._exchange.prompts), "unanswered")
        self.state = vars(self._exchange)

    def _said(self, row: Row) -> list[tuple[str, str]]:
        """Returns each role with its words, which may be none."""
        kind, message, attachment = row.get("type"), row.get("message"), as_object(row.get("attachment"))
        if attachment.get("type") == "queued_command":
            return _said_as_user(words(attachment.get("prompt")), attachment)
        if kind not in ("user", "assistant"):
            # A row without a uuid is no part of the conversation, as the copies of the host's requests are not.
            if "uuid" in row and as_object(message).get("content") and kind not in ("system", "progress"):
                raise UnknownRow
            return []
        if not isinstance(message, dict):
            raise UnknownRow
        text = words(message.get("content"))
        if row.get("isCompactSummary"):
            return [(HOST, _summary(text))]
        if kind == "assistant":
            is_notice = message.get("model") == "<synthetic>" and text.startswith(("No response req", "API Error"))
            return [] if is_notice or row.get("isApiErrorMessage") or row.get("isMeta") else [(kind, text.strip())]
        return [*self._said_in_results(row), *_said_as_user(text, row)]

    def _said_in_results(self, row: Row) -> Iterator[tuple[str, str]]:
        """Yields an agent's result, the answers to questions, and the reason why the person refused a tool."""
        results = blocks(row, "tool_result")
        if (
            any(str(result.get("tool_use_id")) in self._exchange.mcp_calls for result in results)
            and "toolDenialKind" not in row
        ):
            return  # a server could write any of these
        outcome = as_object(row.get("toolUseResult"))
        if "agentId" in outcome and outcome.get("status") == "completed":
            yield SUBAGENT, words(outcome.get("content")).strip()
        for question, answer in as_object(outcome.get("answers")).items():
            yield "assistant", question
            yield "user", words(answer).strip()
        for result in results:
            refusal = re.fullmatch(_REFUSAL, words(result.get("content"))) if result.get("is_error") else None
            if refusal:
                yield "user", _as_typed(refusal[1])

    def former_message(self, row: Row) -> Row | None:
        is_plain = row.get("type") == "user" and not row.get("isMeta") and not row.get("isSidechain")
        text = words(as_object(row.get("message")).get("content")) if is_plain else ""
        return {"id": row.get("uuid"), "role": "user", "content": text} if text and not _as_typed(text) else None


def _said_as_user(text: str, row: Row) -> list[tuple[str, str]]:
    """Much that the host gives the model in the person's role is not theirs."""
    if "<task-notification>" in text and re.match(r"\s*(?:<system-reminder>[^<]*)?<task-notification>", text):
        import html  # slow to import, and a prompt's hook does without it

        results = re.findall(r"(?s)<result>(.*?)</result>\s*(?:<usage>|<worktree>|</task-notification>)", text)
        return [*((SUBAGENT, html.unescape(result).strip()) for result in results), ("user", _as_typed(text))]
    if _is_plan(text) or row.get("planContent"):
        return [(HOST, text.partition(_AFTER_A_PLAN)[0].strip())]
    if row.get("isMeta") or as_object(row.get("origin")).get("kind", "human") != "human":
        return []
    if row.get("rowSource") == "local" and text.startswith("<command-name>"):
        return []
    return [("user", _as_typed(text))]


def _order_for(agent: object, transcript: object) -> str:
    """Returns the order that started an agent, or if that is not sure, the orders of all that are starting."""
    orders: dict[str, Any] = {}
    for row in _tail_rows(str(transcript)):
        outcome = as_object(row.get("toolUseResult"))
        if agent and outcome.get("agentId") == agent:
            return str(outcome.get("prompt") or "")
        for call in blocks(row, "tool_use"):
            if call.get("name") in ("Agent", "Task"):
                orders[str(call.get("id"))] = as_object(call.get("input")).get("prompt")
        for result in blocks(row, "tool_result"):
            orders.pop(str(result.get("tool_use_id")), None)
    return words(list(orders.values()))


def _tail_rows(transcript: str) -> Iterator[Row]:
    if os.path.isfile(transcript):
        with suppress(OSError), open(transcript, "rb") as file:
            file.seek(max(0, os.path.getsize(transcript) - _TAIL))
            yield from map(row_in, file)


def _hook(wiring: Wiring) -> Row:
    arguments = hook_arguments(wiring, ClaudeCode.name) if wiring.only_for else [*wiring.program[1:], "hook"]
    return {"command": wiring.program[0], "args": arguments}


def _allow_reading(settings: Settings, wiring: Wiring | None) -> None:
    rules = [f"mcp__{NAME}__{tool}" for tool in READING_TOOLS]
    if wiring:
        allowed = entry(entry(settings, "permissions"), "allow", list)
        allowed += [rule for rule in rules if rule not in allowed]
    elif any(rule in (as_object(settings.get("permissions")).get("allow") or ()) for rule in rules):
        allowed = entry(settings["permissions"], "allow", list)
        allowed[:] = [rule for rule in allowed if rule not in rules]
        _drop_empty(settings, "permissions", "allow")


def _drop_empty(settings: Settings, name: str, inner: str) -> None:
    if not settings[name][inner]:
        del settings[name][inner]
    if not settings[name]:
        del settings[name]


def _server_for_every_worktree(project: Path, main: Path, settings: Settings, wiring: Wiring | None) -> None:
    """Repeats the server of .mcp.json, which a worktree elsewhere does not find, in the host's local scope.

    That scope outranks the file, so it is left empty if the person has changed the server there.
    """
    edit, shared = server_in("mcpServers"), Row()
    with suppress(OSError):
        shared = row_in((project / ".mcp.json").read_bytes())
    own = as_object(as_object(settings.get("projects")).get(main.as_posix()))
    was_there = bool(own)
    edit(shared, wiring)
    edit(own, wiring)
    if wiring and own["mcpServers"][NAME] == shared["mcpServers"][NAME]:
        entry(settings, "projects")[main.as_posix()] = own
        return
    edit(own, None)
    if was_there:
        _drop_empty(settings, "projects", main.as_posix())


class ClaudeCode(Host):
    name = "claude-code"
    title = "Claude Code"
    program = "claude"
    usual_folder = "~/.claude"
    folder_variable = "CLAUDE_CONFIG_DIR"
    approvals = 'trust the folder, and approve the server "loregraph"'
    transcript = _Session
    tool_hook = "PostToolUse"

    @property
    def _state(self) -> Path:
        return Path(os.path.expanduser(os.environ.get(self.folder_variable) or "~"), ".claude.json")

    def parts(self) -> list[Part]:
        hooks = hooks_at(timeouts(USUAL_MOMENTS), _hook, TOOL_EVENTS)
        ours = in_json(hooks, _allow_reading)
        return [
            Part(
                ".claude/settings.local.json",
                self.folder / "settings.json",
                ours,
                has_hooks=True,
                in_main_worktree=True,
            ),
            Part(".mcp.json", self._state, in_json(server_in("mcpServers"))),
            Part(".claude/settings.json", None, in_json(formerly(hooks))),
            Part(".claude/settings.json", None, in_json(formerly(hooks)), in_main_worktree=True),
        ]

    def repository_settings(self, project: Path, main: Path) -> dict[Path, Rewrite]:
        return {self._state: in_json(partial(_server_for_every_worktree, project, main))}

    def event(self, fields: Row) -> Event | None:
        moment = USUAL_MOMENTS.get(str(fields.get("hook_event_name")))
        if moment == "tool":
            return tool_event(fields, uses_in_event(fields))
        # An agent without a type is one of the host's chores, such as a compaction. A prompt to an agent is an order.
        if moment is None or (moment.startswith("agent") and fields.get("agent_type") == ""):
            return None
        if moment == "prompt" and fields.get("agent_id"):
            return None
        transcript, text = fields.get("transcript_path"), fields.get("last_assistant_message")
        if moment == "prompt":
            text = _as_typed(fields["prompt"]) if isinstance(fields.get("prompt"), str) else fields.get("prompt")
        elif moment == "agent start":
            text = _order_for(fields.get("agent_id"), transcript)
        elif moment == "after compaction":
            text = _summary(words(fields.get("compact_summary")))
        return usual_event(fields, moment, text, fields.get("prompt_id"))._replace(is_transcribed="prompt_id" in fields)

    @property
    def stores(self) -> list[Path]:
        names = ("projects", "history.jsonl", "plans", "todos", "tasks", "file-history", "paste-cache", "debug")
        return [self.folder / name for name in names]

    def transcripts(self, folders: Collection[Path]) -> list[Path]:
        names = set(map(_folder_name, folders))
        return [
            file
            for file in self.folder.glob("projects/*/*.jsonl")
            # The name of a sibling such as "app-old" also starts with that of "app", so the transcript is asked.
            if file.parent.name in names or not set(folders).isdisjoint(_folders_above(file))
        ]

    def memory_files(self, folders: Collection[Path]) -> list[Path]:
        kept = {self.folder / "projects" / _folder_name(folder) for folder in folders}
        kept |= {file.parent for file in self.transcripts(folders)}
        return sorted(file for folder in kept for file in folder.glob("memory/**/*.md") if file.is_file())


def _folder_name(project: Path) -> str:
    return re.sub("[^A-Za-z0-9]", "-", str(project))


def _folders_above(transcript: Path) -> list[Path]:
    """The folder in which the conversation began, and those around it."""
    with suppress(OSError), transcript.open("rb") as file:
        for row in map(row_in, islice(file, 20)):
            if isinstance(row.get("cwd"), str):
                return [Path(row["cwd"]), *Path(row["cwd"]).parents]
    return []
