"""Reads the one long list in a JSON file an entry at a time.

The standard decoder does the parsing. A streaming library would be stricter than it about the stray escapes that
real exports hold.
"""

import codecs
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import IO, Any, NamedTuple

from loregraph.language.decoding import decode, without_comments
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node

_READ_WHOLE = 16_000_000
_CHUNK = 4_000_000
_LISTS = ("messages", "history", "conversation", "turns", "conversations")
_decoder = json.JSONDecoder(strict=False)


class Document(NamedTuple):
    head: dict[str, Any]
    """The fields beside the list. In a large file, only those before it."""
    entries: Iterable[Any]


def document(stream: IO[bytes], size: int) -> Document:
    if size > _READ_WHOLE:
        return _Stream(stream).document()
    parsed = _parse_with_comments(decode(stream.read(_READ_WHOLE + 1)))
    checks.nesting("it", parsed)
    if not isinstance(parsed, dict):
        return Document({}, parsed if isinstance(parsed, list) else [])
    head = {name.lower(): value for name, value in parsed.items()}
    chats = head["chats"].get("list") if isinstance(head.get("chats"), dict) else None  # all of a Telegram account
    lists = (entries for entries in (*map(head.get, _LISTS), chats) if isinstance(entries, list))
    return Document(head, next(lists, _alone(head)))


def closing_after(
    stack: ExitStack, parts: Iterable[list[Node]], faults: tuple[type[Exception], ...] = (EOFError, UnicodeError)
) -> Iterator[list[Node]]:
    """Keeps a file open until its parts have been read. The `faults` mean that it is damaged."""
    with stack:
        try:
            yield from parts
        except faults as error:
            raise InvalidInput(f"it is damaged: {error}") from None


def _parse_with_comments(text: str) -> Any:
    """Settings may have comments and trailing commas, and so may a chat that was edited by hand."""
    try:
        return parse(text)
    except InvalidInput:
        with suppress(InvalidInput):
            return parse(without_comments(text))
        raise


def _alone(head: dict[str, Any]) -> list[Any]:
    """One conversation of an export may be a file of its own."""
    return [head] if head.keys() & {"mapping", "chat_messages"} else []


def parse(text: str) -> Any:
    try:
        return _decoder.decode(text)
    except (RecursionError, ValueError) as error:
        raise _fault(error) from None


def _fault(error: Exception, where: str = "") -> InvalidInput:
    if isinstance(error, json.JSONDecodeError):
        where = where or f"line {error.lineno}, column {error.colno}"
        return InvalidInput(f"it is not valid JSON: {error.msg.removesuffix(' at')} at {where}")
    deep = isinstance(error, RecursionError)
    return InvalidInput(
        f"it is nested more than {limits.NESTING} levels deep" if deep else "it holds a number too long to read"
    )


class _Stream:
    def __init__(self, stream: IO[bytes]) -> None:
        self._file = stream
        self._decode = codecs.getincrementaldecoder("utf-8-sig")("surrogatepass").decode
        self._text, self._at, self._passed = "", 0, 0

    def document(self) -> Document:
        head: dict[str, Any] = {}
        sign = self._sign()
        while sign in ("{", ","):
            name = str(self._value()).lower()
            self._sign()
            if (name, self._peek()) in (("chats", "{"), ("list", "["), *((known, "[") for known in _LISTS)):
                sign = self._sign()
            else:
                head[name], sign = self._value(), self._sign()
        return Document(head, self._entries() if sign == "[" else _alone(head))

    def _entries(self) -> Iterator[Any]:
        sign = "," if self._peek() != "]" else self._sign()
        while sign == ",":
            yield self._value()
            sign = self._sign()
        if sign != "]":
            raise InvalidInput(f"it is not valid JSON: its list breaks off at character {self._passed + self._at:,}")
        if self._peek() not in ("", ",", "}"):
            raise InvalidInput(f"it is not valid JSON: more follows its list at character {self._passed + self._at:,}")

    def _peek(self) -> str:
        while not (found := re.compile(r"\S").search(self._text, self._at)):
            if not self._read():
                return ""
        self._at = found.start()
        return found[0]

    def _sign(self) -> str:
        sign = self._peek()
        self._at += len(sign)
        return sign

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = _decoder.raw_decode(self._text, self._at)
            except (RecursionError, ValueError) as error:
                if isinstance(error, json.JSONDecodeError) and self._read():
                    continue
                raise _fault(error, f"character {self._passed + getattr(error, 'pos', 0):,}") from None
            if end < len(self._text) or not self._read():  # a number may go on in the next chunk
                self._at = end
                return value

    def _read(self) -> bool:
        held = len(self._text) - self._at
        if held > limits.JSON_ENTRY_CHARACTERS:
            raise InvalidInput(f"one of its entries is malformed or over {limits.JSON_ENTRY_CHARACTERS:,} characters")
        more = self._file.read(min(max(_CHUNK, held // 2), limits.JSON_ENTRY_CHARACTERS + 1 - held))
        try:
            text = self._decode(more)
        except UnicodeError:
            raise InvalidInput(f"it is not UTF-8, as a JSON file of over {_READ_WHOLE:,} bytes must be") from None
        if more:
            self._text, self._at, self._passed = self._text[self._at :] + text, 0, self._passed + self._at
        return bool(more)
