"""Codex."""

import json
import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from loregraph.hosts.codex_tools import TOOL_EVENTS, Calls, uses_in_event
from loregraph.hosts.events import USUAL_MOMENTS, Event, timeouts, tool_event, usual_event
from loregraph.hosts.host import Host
from loregraph.hosts.settings import (
    NAME,
    Part,
    Wiring,
    hook_command,
    hooks_at,
    in_json,
    in_toml,
    server_in,
)
from loregraph.hosts.transcript import HOST, SUBAGENT, Cancelled, Transcript, UnknownRow
from loregraph.hosts.wrappers import without_wrappers
from loregraph.language.content import words
from loregraph.language.json_rows import Row, as_list, as_object, row_in
from loregraph.model.errors import Unavailable
from loregraph.model.ids import digest_of
from loregraph.model.work import ToolUse

_MOMENTS = {name: moment for name, moment in USUAL_MOMENTS.items() if name not in ("PostCompact", "PostToolUseFailure")}
_MOST_ROLLED_BACK = 50  # prompts, whose ids are stored with each reading
_GRACE = "mcp_optional_startup_grace_ms"
_GRACE_LINE = f"{_GRACE} = 10000 # for {NAME}"
_VARIABLES = ["LOREGRAPH_HOME", "LOREGRAPH_GRAPH", "LOREGRAPH_AUTHOR", "LOREGRAPH_EMBEDDING_MODEL", "XDG_DATA_HOME"]
"""Codex hands its environment to a hook, but to a server only the variables that are named."""

_ROLES = {"usermessage": "user", "agentmessage": "assistant"}
_ADDED_BY_THE_HOST = (
    "environment_context|user_instructions|user_action|user_shell_command|turn_aborted|skill|subagent_notification"
    "|hook_prompt|heartbeat|codex_delegation|codex_internal_context|system_instruction|stdin"
)
_COMMANDS = "clear|compact|diff|exit|fork|hooks|logout|mcp|model|new|permissions|quit|rename|resume|skills|status"
_STANDS_FOR = {
    "Generate a file named AGENTS.md that serves as a contributor guide": "",
    "PLEASE IMPLEMENT THIS PLAN:": "Implement the plan.",
}
"""The starts of the prompts that Codex writes for /init and for an approved plan, and what the person meant."""
_BEFORE_THE_SUMMARY = "Another language model started to solve this problem"
_COPYING = timedelta(seconds=1)  # a fork's copies are written at once; a person takes longer to type


def _as_typed(prompt: str) -> str:
    """Returns a prompt without what Codex, an editor or a pipe has added to it."""
    for start, meant in _STANDS_FOR.items():
        if prompt.startswith(start):
            return meant
    if prompt.startswith("/") and re.match(rf"/(?:{_COMMANDS})(?:\s|$)", prompt):
        return ""
    if prompt.lstrip().startswith("#"):
        prompt = re.split(r"(?m)^## My request(?: for Codex)?:", prompt)[-1]
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        replies = _json_in("send_user_message_question_reply", prompt)
        return "\n\n".join(words(reply["answer"]) for reply in replies).strip()
    return without_wrappers(prompt, _ADDED_BY_THE_HOST).strip()


def _as_shown(reply: str) -> str:
    """Returns a reply without the citations of Codex's own notes, and without the tags around a plan."""
    reply = reply.rpartition("<oai-mem-citation>")[0] if reply.rstrip().endswith("</oai-mem-citation>") else reply
    return re.sub(r"(?m)^</?proposed_plan>$", "", reply).strip()


def _json_in(tag: str, text: str) -> Any:
    """Returns the value between the tags that a text consists of, or raises ValueError."""
    if not text.startswith(f"<{tag}>"):
        raise ValueError(tag)
    return json.loads(text.removeprefix(f"<{tag}>").rpartition("</")[0])


def _is_of_an_agent(session: Row) -> bool:
    """Whether Codex started the thread itself, so that no prompt in it is the person's."""
    return session.get("thread_source") == "subagent" or not as_object(session.get("source")).keys().isdisjoint(
        ("subagent", "internal")
    )


def _is_old_header(row: Row) -> bool:
    return {"id", "timestamp", "instructions"} <= row.keys() <= {"id", "timestamp", "instructions", "git"}


def _session(first: list[Row]) -> Row:
    """Returns what a rollout says of its own thread."""
    headers = (row for row in first if row.get("type") == "session_meta" or _is_old_header(row))
    header = next(headers, {})
    return as_object(header.get("payload", header))


def _event(row: Row) -> Row:
    """Returns a row's event, or the item that it completes."""
    event = as_object(row.get("payload")) if row.get("type") == "event_msg" else {}
    return as_object(event.get("item")) if event.get("type") == "item_completed" else event


def _is_timed(id: object) -> bool:
    """Whether it is a UUID of version 7. Those sort by their time."""
    return isinstance(id, str) and len(id) == 36 and id[14] == "7"


class _Rollout(Transcript):
    """Speech is in the events. The other rows repeat them, among much that Codex tells its model."""

    def __init__(self, first: list[Row]) -> None:
        super().__init__(first)
        self._session = _session(first)
        self.conversation = str(self._session.get("id") or "")
        self._is_old = _is_old_header(first[0])
        self._count = 0
        self._calls = Calls(self._session, self.kept)
        self._question: object = None
        """The id of the call in which the agent last asked the person."""
        self._ancestors: list[str] = []
        """The threads whose rows this fork is repeating, the nearest first."""
        self._copied_from = ""
        self._copied_at: datetime | None = None
        """When the last copy was written, unless the ids of the turns tell the copies apart."""

    @staticmethod
    def recognises(row: Row) -> bool:
        known = row.get("type") in ("session_meta", "event_msg", "response_item")
        return (known and isinstance(row.get("payload"), dict)) or _is_old_header(row)

    def messages(self, row: Row) -> Iterator[Row | Cancelled]:
        if _is_of_an_agent(self._session):  # its result is in the rollout of the thread that started it
            return
        if self._is_old:
            yield from self._old_messages(row)
            return
        if not isinstance(row.get("payload"), dict):
            if row.get("type") in (None, "event_msg"):
                raise UnknownRow
            return
        self._follow_copies(row)
        payload = row["payload"]
        if payload.get("type") == "function_call" and payload.get("name") == "request_user_input":
            self._question = payload.get("call_id")
        is_answer = self._question and payload.get("call_id") == self._question and "output" in payload
        role, text = ("user", _answers(payload["output"])) if is_answer else _speech(row)
        message = {"role": role, "content": text, "time": row.get("timestamp")}
        message["git_branch"] = as_object(self._session.get("git")).get("branch")
        id = digest_of(self.conversation, str(message["time"]), text) if role == "user" else ""
        if id and not is_answer and not self._copied_from:  # a rollback also counts a prompt without words
            self.state["latest"] = [*self.state.get("latest", ()), id][-_MOST_ROLLED_BACK:]
        if self._copied_from:
            if text:
                yield {**message, "conversation": self._copied_from, "copied": True}
        elif text and role == "user":
            # A turn can be steered for hours. Escape cancels only the prompts that came last, with no reply between.
            earlier = self.state["prompts"] if self.state.get("unanswered") else []
            self.state |= {"prompts": [*earlier, id], "unanswered": True}
            yield {**message, "id": id, "answer": bool(is_answer)}
        elif text:
            self.state["unanswered"] = False
            yield message
        else:
            yield from self._cancellations(payload)

    def tool_uses(self, row: Row) -> list[ToolUse]:
        if self._copied_from or _is_of_an_agent(self._session):
            return []
        return self._calls.ended_by(row, _event(row))

    def _cancellations(self, payload: Row) -> Iterator[Cancelled]:
        if payload.get("type") in ("task_started", "task_complete", "turn_aborted"):
            if payload.get("reason") == "interrupted":
                yield Cancelled(tuple(self.state.get("prompts", ())), "interrupted")
            self.state |= {"prompts": [], "unanswered": False}
        elif payload.get("type") == "thread_rolled_back" and isinstance(payload.get("num_turns"), int):
            latest = self.state.get("latest", [])
            kept = max(0, len(latest) - payload["num_turns"])
            self.state["latest"] = latest[:kept]
            yield Cancelled(tuple(latest[kept:]))

    def former_message(self, row: Row) -> Row | None:
        role, text = _spoken_in(_event(row))
        return {"role": role, "content": text, "time": row.get("timestamp")} if role else None

    def _old_messages(self, row: Row) -> Iterator[Row]:
        """Until September 2025 there were no events, and the rows had no times."""
        if row.get("type") == "message" and row.get("role") in ("user", "assistant"):
            text = words(row.get("content"))
            self._count += 1
            yield {
                "id": f"{self.conversation}/{self._count}",
                "role": row["role"],
                "content": _as_typed(text) if row["role"] == "user" else text,
                "time": self._session.get("timestamp"),
            }

    def _follow_copies(self, row: Row) -> None:
        """A fork may begin with its parent's rows, header and all, under new times. Nothing marks their end."""
        payload = row["payload"]
        if row.get("type") == "session_meta" and str(payload.get("id") or "") not in ("", self.conversation):
            self._copied_from, self._copied_at = str(payload["id"]), _time(row)
            self._ancestors.append(self._copied_from)
        elif self._copied_from and payload.get("type") == "task_started" and _is_timed(payload.get("turn_id")):
            threads = [thread for thread in (self.conversation, *self._ancestors) if _is_timed(thread)]
            owner = next((thread for thread in threads if thread < payload["turn_id"]), None)
            if owner:
                self._copied_from, self._copied_at = "" if owner == self.conversation else owner, None
        elif self._copied_at:
            time = _time(row)
            if time and time - self._copied_at < _COPYING:
                self._copied_at = time
            else:
                self._copied_from, self._copied_at = "", None


def _time(row: Row) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(str(row.get("timestamp"))).astimezone()
    return None


def _spoken_in(event: Row) -> tuple[str, Any]:
    role = _ROLES.get(str(event.get("type")).lower().replace("_", ""), "")
    return role, event.get("message") or event.get("content") or event.get("text")


def _speech(row: Row) -> tuple[str, str]:
    """Returns the role and the words in a row. Most rows have no words."""
    payload, event = row["payload"], _event(row)
    if row.get("type") == "compacted":
        summary = words(payload.get("message"))
        return HOST, summary.partition("\n")[2] if summary.startswith(_BEFORE_THE_SUMMARY) else summary
    if row.get("type") == "response_item":
        return SUBAGENT, _agent_result(payload)
    role, content = ("assistant", event.get("text")) if event.get("type") == "Plan" else _spoken_in(event)
    if not role:
        return "", ""
    return role, _as_typed(words(content)) if role == "user" else _as_shown(words(content))


def _agent_result(item: Row) -> str:
    if item.get("type") != "agent_message" and item.get("role") != "user":
        return ""
    text = words(item.get("content"))
    if item.get("type") == "agent_message" and text.startswith("Message Type: FINAL_ANSWER\n"):
        return _as_shown(text.partition("\nPayload:\n")[2])
    with suppress(ValueError, KeyError, TypeError, RecursionError):  # an agent that failed has no result
        return _as_shown(words(_json_in("subagent_notification", text)["status"]["completed"]))
    return ""


def _answers(output: object) -> str:
    """Returns what the person chose or typed when the agent asked. They may have declined."""
    questions = as_object(row_in(words(output)).get("answers")).values()
    answers = (answer for question in questions for answer in as_list(as_object(question).get("answers")))
    return "\n\n".join(answer.removeprefix("user_note: ") for answer in answers if isinstance(answer, str))


def _head(rollout: Path) -> Row:
    """Returns what a rollout says of its thread, or nothing if it cannot be read."""
    opener: Any = open
    errors: tuple[type[Exception], ...] = (OSError, EOFError, ValueError, RecursionError)
    if rollout.suffix == ".zst":
        from loregraph.system import zstd

        opener, errors = zstd.open, (*errors, zstd.ZstdError)
    with suppress(*errors), opener(rollout, "rb") as file:
        header = as_object(json.loads(file.readline()))
        if not _is_old_header(header):
            return _session([header])
        for line in islice(file, 5):
            if found := re.search(rb'(?:<cwd>|Current working directory: )((?:\\[^n]|[^<"\\])+)', line):
                return {**header, "cwd": json.loads(b'"%s"' % found[1])}
    return {}


def _hook(wiring: Wiring) -> Row:
    return {"command": hook_command(wiring, Codex.name)}


def _with_server(text: str, wiring: Wiring | None) -> str:
    """Also lets Codex wait for it, since a server that takes over a second is left out of the first request.

    With `required`, Codex would not start without Loregraph, and with no limit any server could hold it up.
    """
    import tomllib

    text = in_toml(server_in("mcp_servers", env_vars=_VARIABLES))(text, wiring)
    if not wiring or wiring.only_for:  # the wait would hold for the servers of all projects
        return re.sub(rf"(?m)^{_GRACE_LINE}\r?\n", "", text)
    if _GRACE in tomllib.loads(text):
        return text
    return re.sub(r"\A(#:schema .*\n)?", rf"\1{_GRACE_LINE}\n", text)


class Codex(Host):
    name = "codex"
    title = "Codex"
    program = "codex"
    usual_folder = "~/.codex"
    folder_variable = "CODEX_HOME"
    approvals = 'trust the project, and then its hooks: answer "Hooks need review" at the start, or type /hooks'
    transcript = _Rollout
    tool_hook = "PostToolUse"
    needs_user_settings = True

    def parts(self) -> list[Part]:
        hooks = in_json(hooks_at(timeouts(_MOMENTS), _hook, TOOL_EVENTS))
        return [
            Part(".codex/hooks.json", self.folder / "hooks.json", hooks, has_hooks=True, in_main_worktree=True),
            Part(".codex/config.toml", self.folder / "config.toml", _with_server),
        ]

    def event(self, fields: Row) -> Event | None:
        moment, transcript = _MOMENTS.get(str(fields.get("hook_event_name"))), fields.get("transcript_path")
        if moment is None:
            return None
        is_for_an_agent = moment in ("agent start", "agent result") or (moment == "tool" and fields.get("agent_id"))
        if not is_for_an_agent:
            head = _head(Path(transcript)) if isinstance(transcript, str) and os.path.isfile(transcript) else {}
            if fields.get("agent_id") or _is_of_an_agent(head):
                return None
        if moment == "tool":
            return tool_event(fields, uses_in_event(fields))
        text = fields.get("prompt" if moment == "prompt" else "last_assistant_message")
        if isinstance(text, str):
            text = _as_typed(text) if moment == "prompt" else _as_shown(text)
        return usual_event(fields, moment, text, fields.get("turn_id"))

    @property
    def stores(self) -> list[Path]:
        names = ("sessions", "archived_sessions", "history.jsonl", "session_index.jsonl", "memories", "memories_v2")
        return [self.folder / name for name in names]

    def transcripts(self, folders: Collection[Path]) -> list[Path]:
        patterns = ("sessions/**/rollout-*", "archived_sessions/**/rollout-*")
        files = (file for pattern in patterns for file in self.folder.glob(pattern))
        rollouts = (file for file in files if file.name.endswith((".jsonl", ".jsonl.zst")) and file.is_file())
        return [file for file in rollouts if self._began_in(_head(file), folders)]

    def memory_files(self, folders: Collection[Path]) -> list[Path]:
        """Its summaries of single conversations name their folder. Its other notes mix all projects."""
        found = []
        for file in self.folder.glob("memories*/rollout_summaries/*.md"):
            with suppress(OSError):
                header = file.read_text("utf-8", "replace").partition("\n\n")[0]
                folder = re.search(r"^cwd: (.+)", header, re.MULTILINE)
                if folder and self._began_in({"cwd": folder[1]}, folders):
                    found.append(file)
        return found

    def _began_in(self, session: Row, folders: Collection[Path]) -> bool:
        folder = Path(str(session.get("cwd") or ""))
        if any(map(folder.is_relative_to, folders)):
            return True
        # Codex removes its worktrees, which are worktrees/ID/NAME. One is known by its name and its commit.
        worktrees, commit = self.folder / "worktrees", str(as_object(session.get("git")).get("commit_hash"))
        if not folder.is_relative_to(worktrees) or not re.fullmatch("[0-9a-f]{40,64}", commit):
            return False
        name = folder.relative_to(worktrees).parts[1:2]
        return any(name == (top.name,) and _has_commit(top, commit) for top in folders)


def _has_commit(top: Path, commit: str) -> bool:
    from loregraph.system.git_log import has_lost

    with suppress(Unavailable):
        return not has_lost(top, [commit])
    return False
