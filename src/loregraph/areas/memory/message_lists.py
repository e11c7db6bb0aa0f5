"""Reads a message list: a JSON array of messages, or an object with `id` and `messages`."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from loregraph.areas.memory.identity import conversation_in
from loregraph.engine.entries import safe_body
from loregraph.engine.manifest import File, Parts
from loregraph.language.dates import parse_time
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, quoted
from loregraph.model.nodes import Node, digest_of


def read(file: File) -> Parts | None:
    parsed = _parse(file.text(limits.JSON_BYTES))
    head = _lower_keys(parsed) if isinstance(parsed, dict) else {"messages": parsed}
    messages = head.get("messages")
    if not isinstance(messages, list):
        return None
    messages = [_lower_keys(message) if isinstance(message, dict) else message for message in messages]
    if not any(isinstance(message, dict) and {"role", "content"} <= message.keys() for message in messages):
        return None
    given = _identifier("the conversation's id", head.get("id"))
    title = head.get("title") if isinstance(head.get("title"), str) else None
    id = (
        digest_of("conversation", given)
        if given
        else conversation_in(file, _marks(messages), numbered=any("id" in m for m in messages if isinstance(m, dict)))
    )
    turns = list(_turns(file, id, messages))
    conversation = Node(
        id=id,
        kind="conversation",
        title=(title or given or PurePosixPath(file.source.path).stem)[: limits.TITLE_CHARACTERS],
        aliases=(given,) if given and title else (),
        props={"conversation_id": head["id"]} if given else {},
        source=file.source,
        occurred_at=next((turn.occurred_at for turn in turns if turn.occurred_at), None),
    )
    return [[conversation, *turns]]


def _marks(messages: list[Any]) -> list[str]:
    return [digest_of(str(m.get("content")), str(m.get("timestamp"))) for m in messages if isinstance(m, dict)]


def _parse(text: str) -> Any:
    try:
        parsed = json.loads(text, strict=False)
    except RecursionError:
        raise InvalidInput(f"it is nested more than {limits.NESTING} levels deep") from None
    except json.JSONDecodeError as error:
        raise InvalidInput(
            f"it is not valid JSON: {error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
        ) from None
    except ValueError:
        raise InvalidInput("it holds a number too long to read") from None
    checks.nesting("it", parsed)
    return parsed


def _lower_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {name.lower(): value for name, value in fields.items()}


def _turns(file: File, conversation: str, messages: list[Any]) -> Iterator[Node]:
    seen: dict[str, tuple[int, str]] = {}
    said: Counter[str] = Counter()
    for index, message in enumerate(messages):
        try:
            turn = _turn(file, conversation, said, len(seen), message)
        except InvalidInput as error:
            raise InvalidInput(f"message {index + 1}: {error}") from None
        if turn is None:
            continue
        first, body = seen.setdefault(turn.id, (index, turn.body))
        if first == index:
            yield turn
        elif body != turn.body:
            raise InvalidInput(f"messages {first + 1} and {index + 1} share the id {quoted(message['id'])}")


def _turn(file: File, conversation: str, said: Counter[str], position: int, message: Any) -> Node | None:
    """The turn, or None for a message without words, such as a bare tool call."""
    if not isinstance(message, dict):
        raise InvalidInput("it must be an object with role and content")
    if "content" not in message and not message.keys() & {"tool_calls", "function_call"}:
        raise InvalidInput("it has no content")
    role = checks.text("its role", message.get("role", ""), limits.NAME_CHARACTERS).strip().lower()
    body = safe_body(_words(message.get("content")))
    if not body.strip():
        return None
    given = _identifier("its id", message.get("id"))
    said[body] += 1
    timestamp = message.get("timestamp")
    return Node(
        id=digest_of(conversation, given) if given else digest_of(conversation, str(said[body]), body),
        kind="turn",
        body=body,
        props={"role": role} | ({"message_id": message["id"]} if given else {}),
        author=_identifier("its name", message.get("name"), limits.NAME_CHARACTERS) or role,
        source=file.source,
        parent=conversation,
        position=position,
        occurred_at=None if timestamp in (None, "") else parse_time(timestamp),
    )


def _words(content: Any) -> str:
    """The text of a message's content, which may be a list of parts with images among them."""
    if isinstance(content, list):
        return "\n\n".join(
            filter(None, (_words(part.get("text") if isinstance(part, dict) else part) for part in content))
        )
    if isinstance(content, dict):
        if "text" not in content:
            raise InvalidInput("its content must be text or a list of parts")
        return _words(content["text"])
    return "" if content is None else str(content)


def _identifier(name: str, value: Any, longest: int = limits.TITLE_CHARACTERS) -> str:
    if value is None:
        return ""
    return checks.text(name, str(value) if type(value) in (int, float) else value, longest, blank=True).strip()
