"""The exports of ChatGPT, Claude.ai, Telegram and Slack, and the transcripts of Cursor."""

import html
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from loregraph.areas.memory.formats.conversations import Talk
from loregraph.areas.memory.formats.messages import identifier, message_from
from loregraph.areas.memory.formats.namesakes import Workspace
from loregraph.areas.memory.turns import Message
from loregraph.language.content import words
from loregraph.language.json_rows import as_list, as_object, objects
from loregraph.language.quoting import quote, without_blocks
from loregraph.model import limits

Fields = dict[str, Any]

_SLACK_SPEECH = (None, "bot_message", "thread_broadcast", "file_share", "me_message")


def _objects(value: object) -> list[Fields]:
    return objects(as_list(value))


def _messages(raws: Iterable[Fields]) -> Iterator[Message | None]:
    return (message_from(raw, number) for number, raw in enumerate(raws, 1))


def _title(value: object) -> str:
    return value if isinstance(value, str) else ""


def chatgpt(talk: Fields) -> Talk:
    """What the person saw is the path from the current node up to the root; other branches were edited away."""
    mapping = as_object(talk["mapping"])
    path: dict[str, Fields] = {}
    id = current if (current := str(talk.get("current_node"))) in mapping else next(reversed(mapping), "")
    while id in mapping and id not in path:
        path[id] = as_object(as_object(mapping[id]).get("message"))
        id = str(as_object(mapping[id]).get("parent"))
    shown = (
        {
            "id": id,
            "role": role,
            "content": content.get("parts"),
            "time": message.get("create_time") or talk.get("create_time"),
        }
        for id, message in reversed(path.items())
        if (role := as_object(message.get("author")).get("role")) in ("user", "assistant")
        and (content := as_object(message.get("content"))).get("content_type", "text") in ("text", "multimodal_text")
        and message.get("recipient") in (None, "all")
        and not as_object(message.get("metadata")).get("is_visually_hidden_from_conversation")
    )
    name = identifier("its id", talk.get("conversation_id") or talk.get("id") or next(reversed(path), None))
    return Talk(name, _title(talk.get("title")), _messages(shown))


def claude(talk: Fields) -> Talk:
    def content(message: Fields) -> str:
        """What was pasted or attached is quoted, so that it does not count as the person's words."""
        parts = [part for part in _objects(message.get("content")) if part.get("type") == "text"]
        typed = words(parts or message.get("text"))
        attached = words([file.get("extracted_content") for file in _objects(message.get("attachments"))])
        room = max(0, limits.BODY_CHARACTERS // 2 - len(typed))  # masking may lengthen it
        return words([typed, quote(without_blocks(attached))[:room]])

    said = (
        {
            "id": message.get("uuid"),
            "role": message.get("sender"),
            "content": content(message),
            "time": message.get("created_at"),
        }
        for message in _objects(talk["chat_messages"])
    )
    return Talk(identifier("its uuid", talk.get("uuid")), _title(talk.get("name")), _messages(said))


def is_cursor(message: object) -> bool:
    return as_object(message).keys() == {"role", "message"} and "content" in as_object(as_object(message)["message"])


def cursor(row: Fields, number: int) -> Message | None:
    """Cursor puts a prompt in a tag, after others with the time, files and rules. A reply may end in a marker."""
    whole = message_from(row, number)
    if whole is None:
        return None
    if whole.role != "user":
        text = whole.text.rstrip().removesuffix("[REDACTED]")
    elif "<user_query>" in whole.text:
        text = whole.text.rpartition("<user_query>")[2].rsplit("</user_query>", 1)[0]
    else:
        text = "" if re.fullmatch(r"\s*<[a-z]+(?:_[a-z]+)+>.*</[a-z_]+>\s*", whole.text, re.DOTALL) else whole.text
    if text.strip() == whole.text.strip():
        return whole
    # Format 1 stored the whole text, by which its turn is found again.
    return whole._replace(text=text.strip(), former_text=whole.as_formerly().text) if text.strip() else None


def is_telegram(message: object) -> bool:
    return (
        as_object(message).get("type") in ("message", "service") and {"id", "date", "text"} <= as_object(message).keys()
    )


def telegram(chat: Fields, messages: Iterable[object]) -> Talk:
    def text(value: object) -> str:  # formatted text is a list of runs
        runs = value if isinstance(value, list) else [value]
        return "".join(str(run.get("text", "") if isinstance(run, dict) else run or "") for run in runs)

    said = (
        {
            "id": message.get("id"),
            "role": "user",
            "name": message.get("from") or message.get("from_id") or "someone",
            "content": text(message.get("text")),
            "time": message.get("date_unixtime") or message.get("date"),
        }
        for message in map(as_object, messages)
        if message.get("type") == "message"
    )
    return Talk(f"telegram {chat.get('id') or chat.get('name')}", _title(chat.get("name")), _messages(said))


def is_slack(message: object) -> bool:
    return as_object(message).get("type") == "message" and "ts" in as_object(message)


class Directory(NamedTuple):
    """What an export of Slack lists beside its channels' folders."""

    names: dict[str, str]
    """Of its users, by their ids."""
    teams: frozenset[str]
    channels: dict[str, str]
    """Their ids, by their names."""


SLACK_LISTS = ("users.json", "channels.json", "groups.json", "mpims.json")


def slack_directory(lists: Iterable[object]) -> Directory:
    """`lists` has the content of each file that `SLACK_LISTS` names."""
    users, *channels = map(_objects, lists)
    return Directory(
        {str(user.get("id")): _slack_name(user) or _slack_name(as_object(user.get("profile"))) for user in users},
        frozenset(str(user["team_id"]) for user in users if user.get("team_id") and user.get("id") != "USLACKBOT"),
        {str(channel.get("name")): str(channel.get("id") or "") for listed in channels for channel in listed},
    )


def _slack_name(user: Fields) -> str:
    return str(user.get("real_name") or as_object(user.get("profile")).get("real_name") or user.get("name") or "")


def slack(channel: str, day: Iterable[object], directory: Directory) -> Talk:
    names, messages = directory.names, [as_object(message) for message in day if is_slack(message)]

    def text(value: object) -> str:
        named = re.sub(r"<@(\w+)(?:\|[^<>]*)?>", lambda found: f"@{names.get(found[1]) or found[1]}", str(value or ""))
        link = r"<(\w+:[^<>|]+)(?:\|([^<>]*))?>"
        return html.unescape(re.sub(link, lambda found: f"{found[2]} ({found[1]})" if found[2] else found[1], named))

    def speaker(message: Fields) -> str:
        user = str(message.get("user") or message.get("username") or "someone")
        return names.get(user) or _slack_name(as_object(message.get("user_profile"))) or user

    said = (
        {
            "id": message["ts"],
            "role": "user",
            "name": speaker(message),
            "content": text(message.get("text")),
            "time": message["ts"],
        }
        for message in messages
        if message.get("subtype") in _SLACK_SPEECH
    )
    teams = directory.teams or frozenset(str(message["team"]) for message in messages if message.get("team"))
    workspace = Workspace(directory.channels.get(channel, ""), teams, frozenset(names.values()))
    return Talk(f"slack {channel}", f"#{channel}", _messages(said), workspace)
