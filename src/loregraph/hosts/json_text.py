"""Edits JSON as text. Comments stay, and so does the layout of all that is not changed."""

import json
import re
from typing import Any, NamedTuple

from loregraph.language.decoding import without_comments

_TOKEN = r'"(?:[^"\\]|\\.)*"|//[^\r\n]*|/\*(?s:.*?)\*/|[\[\]{},:]|[^\s\[\]{},:/]+'


def with_value(text: str, new: Any) -> str:
    """Returns a valid document, changed as little as will make it mean the new value."""
    return _Document(text).with_value(new)


class _Value(NamedTuple):
    start: int
    end: int
    members: list["_Member"]


class _Member(NamedTuple):
    start: int
    key: str | None
    value: _Value
    comma: int | None
    """Where the one after it is."""


class _Document:
    """A text that is known to be valid."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens = [token for token in re.finditer(_TOKEN, text) if not token[0].startswith("/")][::-1]
        indent = re.search(r'^[ \t]+(?=")', text, re.MULTILINE)
        self._indent = indent[0] if indent else "  "

    def with_value(self, new: Any) -> str:
        top = self._parse()
        return self._text[: top.start] + self._written(top, new, "\n") + self._text[top.end :]

    def _parse(self) -> _Value:
        tokens, members = self._tokens, []
        first = tokens.pop()
        if first[0] not in ("{", "["):
            return _Value(first.start(), first.end(), [])
        while tokens[-1][0] not in ("}", "]"):
            start, key = tokens[-1].start(), None
            if first[0] == "{":
                key = json.loads(tokens.pop()[0])
                tokens.pop()
            value = self._parse()
            members.append(_Member(start, key, value, tokens.pop().start() if tokens[-1][0] == "," else None))
        return _Value(first.start(), tokens.pop().end(), members)

    def _meaning(self, value: _Value) -> Any:
        text = self._text[value.start : value.end]
        try:
            return json.loads(text)
        except ValueError:  # looking for comments takes seconds in a large file
            return json.loads(without_comments(text))

    def _dumped(self, value: Any, margin: str) -> str:
        return json.dumps(value, indent=self._indent, ensure_ascii=False).replace("\n", margin)

    def _written(self, value: _Value, new: Any, margin: str) -> str:
        """Returns the text of a value that has become `new`. The margin is what starts a line at its depth."""
        text, old, inner = self._text, self._meaning(value), margin + self._indent
        if old == new:
            return text[value.start : value.end]
        if type(old) is not type(new) or not isinstance(new, dict | list):
            return self._dumped(new, margin)
        kept, added = _matched(value.members, old, new)
        ends_with_comma = bool(value.members) and value.members[-1].comma is not None
        left, at, written = len(kept) + len(added), value.start + 1, text[value.start]
        loose = ""  # the comments around members that were removed
        for number, member in enumerate(value.members):
            after = text[member.value.end : member.comma] if member.comma else ""
            if number in kept:
                left -= 1
                written += _joined(loose, text[at : member.value.start], inner)
                written += self._written(member.value, kept[number], inner) + after
                written += "," if left or ends_with_comma else ""
                loose = ""
            else:
                loose = _joined(_joined(loose, text[at : member.start], inner), after, inner).rstrip()
            at = member.comma + 1 if member.comma else member.value.end
        tail = _joined(loose, text[at : value.end - 1], margin)
        if added:
            lines = [inner + label + self._dumped(one, inner) for label, one in added]
            written += tail.rstrip() + ",".join(lines) + ("," if ends_with_comma else "")
            tail = tail[len(tail.rstrip()) :]
        return written + tail + text[value.end - 1]


def _joined(comments: str, more: str, margin: str) -> str:
    """Keeps what follows a line comment out of it."""
    last = ["", *re.findall(_TOKEN, comments)][-1]
    is_open = last.startswith("//") and comments.endswith(last) and not more.lstrip(" \t\r").startswith("\n")
    return comments + margin + more if is_open else comments + more


def _matched(members: list[_Member], old: Any, new: Any) -> tuple[dict[int, Any], list[tuple[str, Any]]]:
    """Returns the new values of the members that stay, by their numbers, and the members to add, with their labels."""
    if isinstance(new, dict):
        kept = {number: new[member.key] for number, member in enumerate(members) if member.key in new}
        return kept, [(f"{json.dumps(key)}: ", value) for key, value in new.items() if key not in old]
    kept, rest = {}, list(new)
    for number, value in enumerate(old):
        if rest and (value == rest[0] or rest[0] not in old[number:]):
            kept[number] = rest.pop(0)
    return kept, [("", value) for value in rest]
