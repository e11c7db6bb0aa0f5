"""The text in the content of a chat message."""

from collections.abc import Mapping
from typing import Any

from loregraph.model import limits
from loregraph.model.errors import InvalidInput


def words(content: Any, depth: int = 0) -> str:
    """The text of a message's content, which may be a list of parts with images and tool calls among them."""
    if depth > limits.NESTING:
        raise InvalidInput(f"it is nested more than {limits.NESTING} levels deep")
    if isinstance(content, str):
        return content
    if isinstance(content, list | tuple):
        texts = (part.get("text") if isinstance(part, Mapping) else getattr(part, "text", part) for part in content)
        return "\n\n".join(filter(None, (words(text, depth + 1) for text in texts if isinstance(text, str | list))))
    if isinstance(content, Mapping):
        inner = [content[name] for name in ("text", "parts", "content") if name in content]
        if not inner:
            raise InvalidInput("its content must be text or a list of parts")
        return words(inner[0], depth + 1)
    return "" if content is None else str(content)
