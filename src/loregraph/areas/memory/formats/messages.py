"""One message, as a dictionary or an object, in the spellings of OpenAI, LangChain, AutoGen and their like."""

from collections.abc import Mapping
from typing import Any

from loregraph.areas.memory import former_masking
from loregraph.areas.memory.turns import Message
from loregraph.engine.write.entries import safe_body
from loregraph.language.content import words
from loregraph.language.dates import parse_time
from loregraph.language.decoding import clean
from loregraph.language.english import ROLES
from loregraph.language.quoting import without_blocks
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput

_TEXT = ("content", "text", "message", "value", "parts")
_SPEAKER = ("name", "speaker", "sender", "author", "from", "source")
_TIME = ("timestamp", "created_at", "create_time", "time", "date")
_FIELDS = (*_TEXT, *_SPEAKER, *_TIME, "id", "role", "type", "tool_calls", "function_call")
_SIDES = ROLES | {"gpt"}
_SAME_ROLE = {"human": "user", "ai": "assistant", "gpt": "assistant", "bot": "assistant", "model": "assistant"}


def fields_of(raw: object) -> dict[str, Any]:
    """A message's fields under lower-case names, out of LangChain's wrappers."""
    if not isinstance(raw, Mapping):
        return {name: getattr(raw, name) for name in _FIELDS if not callable(getattr(raw, name, len))}
    fields = {str(name).lower(): value for name, value in raw.items()}
    if isinstance(fields.get("kwargs"), Mapping) and isinstance(fields.get("id"), list) and fields["id"]:
        return {"type": str(fields["id"][-1]).lower().removesuffix("message"), **fields["kwargs"]}
    if isinstance(fields.get("data"), Mapping) and "content" not in fields:
        return {**fields["data"], "type": fields.get("type")}
    return fields


def is_message(raw: object) -> bool:
    """Whether an entry of some file is surely a message. A text with an author or a source could be anything."""
    fields = fields_of(raw) if isinstance(raw, Mapping) else {}
    kind = str(fields.get("type"))
    sided = any(str(fields.get(name)).lower() in _SIDES for name in (*_SPEAKER, "type"))
    spoken = "speaker" in fields or "sender" in fields or ("source" in fields and kind.endswith("Message"))
    return ("role" in fields or sided or spoken) and not fields.keys().isdisjoint(_TEXT)


def is_status(raw: object) -> bool:
    """Whether an entry among messages only reports an event, such as the end of a turn. Nobody speaks in it."""
    fields = fields_of(raw) if isinstance(raw, Mapping) else {}
    is_typed = isinstance(fields.get("type"), str) and fields["type"].lower() not in _SIDES
    has_speech = not fields.keys().isdisjoint(("role", "content", "text", "parts", "tool_calls", "function_call"))
    return is_typed and not has_speech and (fields.keys().isdisjoint(_SPEAKER) or fields.keys().isdisjoint(_TEXT))


def message_from(raw: object, number: int) -> Message | None:
    """The message, or None for one without words, such as a bare tool call."""
    try:
        return _message(fields_of(raw))
    except InvalidInput as error:
        raise InvalidInput(f"message {number}: {error}") from None


def _message(fields: dict[str, Any]) -> Message | None:
    if not fields:
        raise InvalidInput("it must be an object with role and content")
    if fields.keys().isdisjoint((*_TEXT, "tool_calls", "function_call")):
        raise InvalidInput("it has no content")
    name = identifier("its name", _first(fields, _SPEAKER), limits.NAME_CHARACTERS)
    sides = (side for side in (str(fields.get("type")).lower(), name.lower()) if side in _SIDES)
    guessed = "assistant" if "source" in fields else "user" if name else ""  # AutoGen names its agents as sources
    role = checks.text("its role", fields.get("role") or next(sides, guessed), limits.NAME_CHARACTERS).strip().lower()
    written = words(_first(fields, _TEXT))
    text = safe_body(written)
    if not text.strip():
        return None
    time = _first(fields, _TIME)
    former_text = former_masking.mask(clean(without_blocks(written)))
    return Message(
        role=_SAME_ROLE.get(role, role),
        text=text,
        id=fields["id"] if identifier("its id", fields.get("id")) else None,
        name="" if name.lower() == role else name,
        time=None if time is None else parse_time(time),
        former_text="" if former_text == text else former_text,
        branch=_branch(fields.get("git_branch")),
    )


def _branch(name: object) -> str:
    """Claude Code gives HEAD where no branch is checked out."""
    return safe_body(name[: limits.TITLE_CHARACTERS]).strip() if isinstance(name, str) and name != "HEAD" else ""


def _first(fields: dict[str, Any], names: tuple[str, ...]) -> Any:
    for name in names:
        if name in fields and fields[name] not in (None, ""):
            return fields[name]
    return None


def identifier(name: str, value: Any, longest: int = limits.TITLE_CHARACTERS) -> str:
    if value is None:
        return ""
    return checks.text(name, str(value) if type(value) in (int, float) else value, longest, blank=True).strip()
