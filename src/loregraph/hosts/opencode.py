"""OpenCode. It has no command hooks, so a plugin calls ours. Its conversations are rows in one SQLite database.

A message is `{"info": ..., "parts": [...]}`, whether it comes from the plugin, the database or `opencode export`.
"""

import json
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any

from loregraph.hosts import tools
from loregraph.hosts.events import Event, Moment
from loregraph.hosts.host import Host
from loregraph.hosts.settings import NAME, READING_TOOLS, Part, Wiring, hook_arguments, server_arguments
from loregraph.hosts.tools import exit_code_in, text_in
from loregraph.hosts.transcript import HOST, SUBAGENT, Cancelled, Transcript, UnknownRow
from loregraph.language.decoding import decode, without_comments
from loregraph.language.json_rows import Row, as_list, as_object, row_in
from loregraph.model.errors import InvalidInput
from loregraph.model.work import ToolUse

_PLUGIN = "plugins/loregraph.js"
_FIRST_WORDS = "// Loregraph's plugin for OpenCode."
_COMMANDS = "\nconst COMMANDS = "
_MOMENTS: Mapping[str, Moment] = {
    "session.created": "start",
    "session.compacted": "start",
    "session.compacting": "before compaction",
}
_MOMENT_OF_ROLE: dict[str, Moment] = {
    "user": "prompt",
    "assistant": "reply",
    SUBAGENT: "agent result",
    HOST: "after compaction",
}

_TOOLS = ("bash", "read", "edit", "multiedit", "write", "apply_patch", "patch", "todowrite")

# The output of other tools is much of the database, and is of no use.
_MESSAGES = f"""
    SELECT message.id, CAST(message.data AS BLOB) AS info, CAST(part.data AS BLOB) AS part
    FROM message LEFT JOIN part ON part.message_id = message.id AND CASE WHEN json_valid(part.data)
        THEN json_extract(part.data, '$.type') IN ('text', 'compaction', 'subtask')
            OR json_extract(part.data, '$.tool') IN {("task", "question", *_TOOLS)}
        ELSE 1 END
    WHERE message.session_id = ?
    ORDER BY message.time_created, message.id, part.id
"""
_NEWER_MESSAGES = "SELECT 1 FROM session_message WHERE session_id = ?"  # release 1.19 leaves this table empty
_BUILT_IN_COMMANDS = {"init": "Create or update `AGENTS.md` for this repository.$1$2"}
_SHORTEST_TEMPLATE = 15  # characters; a person may well type a shorter one


def _plugin(text: str, wiring: Wiring | None) -> str:
    if text.strip() and not text.startswith(_FIRST_WORDS):
        if wiring:
            raise InvalidInput("it is not Loregraph's plugin; give it another name")
        return text
    if wiring is None:
        return ""
    present = json.JSONDecoder().raw_decode(text.partition(_COMMANDS)[2] or "{}")[0]
    commands = {
        "hook": [wiring.program[0], *hook_arguments(wiring, OpenCode.name)],
        "server": [wiring.program[0], *server_arguments(as_object(present).get("server", [])[1:], wiring)],
        "reading": READING_TOOLS,
        "watched": _TOOLS,
    }
    template = Path(__file__).with_name("opencode_plugin.js").read_text(encoding="utf-8")
    return template.replace(_COMMANDS + "{}", _COMMANDS + json.dumps(commands), 1)


def _parts(message: Row) -> list[Row]:
    if not isinstance(message.get("parts"), list) or not all(isinstance(part, dict) for part in message["parts"]):
        raise UnknownRow
    return list(message["parts"])


def _notes(message: Row) -> Row | None:
    """Returns what the plugin noted on a prompt, or None if it did not see it."""
    notes = (as_object(part.get("metadata")).get(NAME) for part in _parts(message))
    return next((note for note in notes if isinstance(note, dict)), None)


def _prompt(message: Row) -> str:
    """Returns a prompt without attached files and what OpenCode adds, and a command as it was typed."""
    command = (_notes(message) or {}).get("command")
    if command:
        name, _, arguments = str(command).partition(" ")
        return f"{name} {_unquoted(arguments)}".strip()
    typed = [part for part in _parts(message) if not part.get("synthetic") and not part.get("ignored")]
    return _unquoted("\n\n".join(str(part.get("text") or "") for part in typed if part.get("type") == "text").strip())


def _unquoted(text: str) -> str:
    """`opencode run` puts quotes around an argument that has a space."""
    is_quoted = " " in text and text[0] == text[-1] == '"' and '"' not in text[1:-1].replace('\\"', "")
    return text[1:-1].replace('\\"', '"') if is_quoted else text


def _agent_result(output: object) -> str:
    head, found, rest = str(output).partition("<task_result>")
    is_result = found and head.startswith(("<task ", "task_id:")) and 'state="running"' not in head
    return rest.rsplit("</task_result>", 1)[0].strip() if is_result else ""


def _said(message: Row) -> Iterator[tuple[str, str, str]]:
    """Yields the role and the words of each turn in a message, and a key that tells it from the others there."""
    info, parts = as_object(message.get("info")), _parts(message)
    texts = [part for part in parts if part.get("type") == "text"]
    if info.get("role") == "user":
        yield "user", _prompt(message), "prompt"
        if all(part.get("synthetic") for part in texts):  # as when an agent in the background has finished
            yield from ((SUBAGENT, _agent_result(part.get("text")), f"result{n}") for n, part in enumerate(texts))
        return
    if info.get("role") != "assistant":
        raise UnknownRow
    for part in parts:
        state, time = as_object(part.get("state")), as_object(part.get("time"))
        if part in texts and not part.get("synthetic") and (not time or "end" in time):
            role = HOST if info.get("summary") else "assistant"
            yield role, str(part.get("text") or "").strip(), f"reply{texts.index(part)}"
        elif part.get("tool") == "task":
            yield SUBAGENT, _agent_result(state.get("output")), str(part.get("callID"))
        elif part.get("tool") == "question":
            questions = [
                as_object(one).get("question", "") for one in as_list(as_object(state.get("input")).get("questions"))
            ]
            answers = [
                ", ".join(map(str, as_list(one))) for one in as_list(as_object(state.get("metadata")).get("answers"))
            ]
            yield "assistant", "\n".join(map(str, questions)).strip(), f"question-{part.get('callID')}"
            yield "user", "\n".join(answers).strip(), f"answer-{part.get('callID')}"


def _uses(message: Row, folder: str) -> Iterator[ToolUse]:
    for part in _parts(message):
        state = as_object(part.get("state"))
        if part.get("tool") in _TOOLS and state.get("status") == "completed":
            uses = _uses_of(part["tool"], state, folder)
            yield from tools.stamped(uses, part.get("callID"), as_object(state.get("time")).get("end"))


def _uses_of(tool: str, state: Row, folder: str) -> list[ToolUse]:
    arguments, metadata = as_object(state.get("input")), as_object(state.get("metadata"))
    if tool in ("apply_patch", "patch"):
        return tools.patch_uses(text_in(arguments, "patchText"), folder)
    if tool == "todowrite":
        return tools.list_uses(arguments)
    if tool != "bash":
        return tools.file_uses("read" if tool == "read" else "edit", arguments, folder)
    exit_code = exit_code_in(metadata, "exit")
    if exit_code is None:  # it was aborted
        return []
    output = text_in(metadata, "output") if "output" in metadata else text_in(state, "output")  # which has our answer
    folder = os.path.normpath(os.path.join(folder, text_in(arguments, "workdir")))
    return tools.command_uses(text_in(arguments, "command"), folder, output, exit_code)


class _Session(Transcript):
    """Its first row has the session's own `info`. The others are messages."""

    def __init__(self, first: list[Row]) -> None:
        super().__init__(first)
        session = next(row["info"] for row in first if self.recognises(row))
        self.conversation, self._folder = session["id"], text_in(session, "directory")
        self._is_child = bool(session.get("parentID"))  # its prompts are an agent's orders
        self._last_prompt = self._replayed = ""
        self._prompts: dict[str, str] = {}
        """Our id for each, by OpenCode's."""

    @staticmethod
    def recognises(row: Row) -> bool:
        info = as_object(row.get("info"))
        return isinstance(info.get("id"), str) and info["id"].startswith("ses") and "directory" in info

    def messages(self, row: Row) -> Iterator[Row | Cancelled]:
        if self._is_child or self.recognises(row):
            return
        info = as_object(row.get("info"))
        created = as_object(info.get("time")).get("created")
        if not created:
            raise UnknownRow
        if any(part.get("overflow") for part in _parts(row)):  # after this compaction, the prompt is sent again
            self._replayed = self._last_prompt
            return
        for role, text, key in _said(row):
            if key == "prompt":
                is_replayed = self._replayed and text.partition("\n\n[Attached ")[0] == self._replayed
                self._last_prompt, self._replayed = text or self._last_prompt, ""
                if is_replayed:
                    continue
                self._prompts[str(info.get("id"))] = f"{created}-{key}"
            # A fork gives the messages that it copies new ids, and keeps their times.
            yield {"id": f"{created}-{key}", "role": role, "content": text, "time": created, "answer": key != "prompt"}
        prompt = self._prompts.get(str(info.get("parentID")))
        if prompt and as_object(info.get("error")).get("name") == "MessageAbortedError":
            yield Cancelled((prompt,), "interrupted")

    def tool_uses(self, row: Row) -> Iterable[ToolUse]:
        return () if self._is_child or self.recognises(row) else _uses(row, self._folder)


def _parsed(data: bytes) -> Any:
    """Returns None for a damaged value, so that the reader reports its message."""
    try:
        return json.loads(data.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None


def _templates(folders: list[Path]) -> dict[str, str]:
    """Returns the templates of the commands that are defined in these folders of settings, by name."""
    from loregraph.language.frontmatter import split_header

    templates = dict(_BUILT_IN_COMMANDS)
    for folder in folders:
        for file in (*folder.glob("command/**/*.md"), *folder.glob("commands/**/*.md")):
            if file.is_file():
                with suppress(OSError, InvalidInput):
                    templates[file.stem] = split_header(decode(file.read_bytes())).body
        for file in filter(Path.is_file, (folder / "opencode.json", folder / "opencode.jsonc")):
            with suppress(OSError, InvalidInput):
                settings = row_in(without_comments(decode(file.read_bytes())))
                commands = as_object(settings.get("command"))
                templates |= {name: str(as_object(command).get("template", "")) for name, command in commands.items()}
    return templates


def _command_behind(text: str, templates: Mapping[str, str]) -> str:
    """Returns the command that was expanded to this prompt, if any. OpenCode keeps no record of it."""
    skill = re.search(r"\nBase directory for this skill: .*?([^/\\\n]+)\nRelative paths .*\n*", text)
    if skill:
        return f"/{skill[1]} {text[skill.end() :]}"
    for name, template in templates.items():
        fixed = re.split(r"\$ARGUMENTS|\$\d+|!`[^`]+`", template.strip())
        start, end = fixed[0].rstrip(), fixed[-1].lstrip() if len(fixed) > 1 else ""
        fits = text.startswith(start) and text.endswith(end) and all(piece.strip() in text for piece in fixed)
        if fits and len("".join(fixed)) >= _SHORTEST_TEMPLATE:
            is_plain = len(fixed) <= 2 and "!`" not in template  # or the arguments cannot be told from the rest
            return f"/{name} {text.removeprefix(start).removesuffix(end).strip() if is_plain else ''}"
    return ""


def _note_command(message: Row, templates: Mapping[str, str]) -> None:
    """Notes on an expanded command what the plugin would have."""
    if as_object(message["info"]).get("role") != "user" or _notes(message) is not None:
        return
    for part in _parts(message):
        if part.get("type") == "text" and not part.get("synthetic"):
            part["metadata"] = {NAME: {"command": _command_behind(str(part.get("text")), templates)}}


def _xdg_folder(variable: str, usual: str) -> Path:
    return Path(os.path.expanduser(os.environ.get(variable) or usual), "opencode").absolute()


class OpenCode(Host):
    name = "opencode"
    title = "OpenCode"
    program = "opencode"
    transcript = _Session
    tool_hook = "watched"
    has_database = True
    needs_user_settings = True

    @property
    def folder(self) -> Path:
        return _xdg_folder("XDG_CONFIG_HOME", "~/.config")

    def parts(self) -> list[Part]:
        return [Part(f".opencode/{_PLUGIN}", self.folder / _PLUGIN, _plugin, is_usual=False)]

    def event(self, fields: Row) -> Event | None:
        name, session, parent = str(fields.get("hook_event_name")), fields.get("session_id"), fields.get("parent_id")
        if name == "tool.execute.after" and (uses := tuple(_uses(fields, text_in(fields, "cwd")))):
            is_private = parent and uses[0].sort == "plan"  # each of its own agents has a list to itself
            return (
                None if is_private else Event("tool", parent or session, uses=uses, agent=session if parent else None)
            )
        if parent:
            return Event("agent start", parent, text=_prompt(fields)) if name == "chat.message" else None
        if name == "message.aborted":
            return Event("cancel", session, text=_prompt(fields))
        if name in _MOMENTS:
            return Event(_MOMENTS[name], session, compacted=name == "session.compacted")
        said = _said(fields) if "parts" in fields else ()
        return next((Event(_MOMENT_OF_ROLE[role], session, text=text) for role, text, _ in said if text), None)

    @property
    def stores(self) -> list[Path]:
        return [_xdg_folder("XDG_DATA_HOME", "~/.local/share")]

    def transcripts(self, folders: Collection[Path]) -> list[Path]:
        from loregraph.system.sqlite_files import read_only

        data, found = self.stores[0], []
        named = os.environ.get("OPENCODE_DB")
        for file in filter(Path.is_file, [data / named] if named else sorted(data.glob("opencode*.db"))):
            with read_only(file) as db:
                sessions = db.execute("SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY time_created")
                found += [file / id for id, folder in sessions if any(map(Path(folder).is_relative_to, folders))]
        return found

    def rows(self, transcript: Path) -> Iterator[Row]:
        from loregraph.system.sqlite_files import read_only

        with read_only(transcript.parent) as db:
            session = db.execute("SELECT id, directory FROM session WHERE id = ?", [transcript.name]).fetchone()
            parts = db.execute(_MESSAGES, [transcript.name]).fetchall()
            has_newer_table = db.execute("SELECT 1 FROM sqlite_master WHERE name = 'session_message'").fetchone()
            is_unread = not parts and has_newer_table and db.execute(_NEWER_MESSAGES, [transcript.name]).fetchone()
        if session is None:  # it has just been deleted
            return
        yield {"info": dict(session)}
        if is_unread:
            yield {"info": None}  # which the reader reports
        around = [Path(session["directory"]), *Path(session["directory"]).parents]
        templates = _templates([self.folder, *around[::-1], *(folder / ".opencode" for folder in around[::-1])])
        for (id, info), rows in groupby(parts, key=lambda row: (row["id"], row["info"])):
            message = {
                "info": {**as_object(_parsed(info)), "id": id},
                "parts": [_parsed(row["part"]) for row in rows if row["part"]],
            }
            with suppress(UnknownRow):  # the reader reports it
                _note_command(message, templates)
            yield message
