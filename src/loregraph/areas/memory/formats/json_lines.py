"""The rows of a file of JSON lines, which may be compressed, damaged or still growing."""

import hashlib
import io
import json
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import IO

from loregraph.areas.memory.formats.streaming import parse
from loregraph.engine.manifest import File
from loregraph.language.decoding import decode
from loregraph.language.json_rows import Row
from loregraph.model import limits
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node

_MARK = 4096


class Lines:
    """The rows of a file, with None for a line that is none. A half-written last line is left for next time."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.go_to(0)

    def go_to(self, offset: int) -> None:
        self._stream.seek(offset)
        self.offset, self.broken, self.too_long, self.cut_off = offset, 0, 0, False

    def __iter__(self) -> Iterator[Row | None]:
        while line := self._stream.readline(limits.JSON_ENTRY_CHARACTERS + 1):
            if len(line) > limits.JSON_ENTRY_CHARACTERS and not line.endswith(b"\n"):
                while line and not line.endswith(b"\n"):
                    line = self._stream.readline(limits.JSON_ENTRY_CHARACTERS)
                self.offset, self.too_long = self._stream.tell(), self.too_long + 1
                yield None
                continue
            row = _row(line)
            if row is None and not line.endswith(b"\n"):
                self.cut_off = bool(line.strip())
                return
            self.offset += len(line)
            if row is None and (joined := _joined_rows(line)):
                yield from joined
                continue
            self.broken += row is None and bool(line.strip())
            yield row

    def mark(self, offset: int) -> str:
        """A hash of the file's start and of what lies before the offset. It holds while the file only grows."""
        digest = hashlib.sha256()
        for start in (0, max(0, offset - _MARK)):
            self._stream.seek(start)
            digest.update(self._stream.read(min(_MARK, offset)))
        return digest.hexdigest()[:32]


def _row(line: bytes) -> Row | None:
    try:
        row = parse(_text_of(line))
    except InvalidInput:
        return None
    return row if isinstance(row, dict) else None


def _joined_rows(line: bytes) -> list[Row]:
    """Returns the rows of a line that has several, as when something appended to a file without a last line break."""
    with suppress(ValueError, RecursionError):
        text, rows, start = line.decode().strip(), [], 0
        while text.startswith("{", start):
            row, start = json.JSONDecoder().raw_decode(text, start)
            rows.append(row)
        if start == len(text):
            return rows
    return []


def _text_of(line: bytes) -> str:
    try:
        return line.decode("utf-8-sig")  # what hosts write; their hooks cannot wait for detection, row by row
    except UnicodeDecodeError:
        return decode(line)


def open_lines(stack: ExitStack, file: File) -> IO[bytes]:
    if not file.location.endswith(".zst"):
        stream = stack.enter_context(open(file.location, "rb"))  # noqa: SIM115
        if b"\0" not in stream.peek(4)[:4]:
            return stream
        return io.BytesIO(file.text(limits.DOCUMENT_BYTES).encode())  # UTF-16, as PowerShell writes
    from loregraph.system import zstd

    unpacked = stack.enter_context(zstd.open(file.location))
    try:
        while unpacked.read(1 << 22):  # so that damage shows before anything is stored
            if unpacked.tell() > limits.UNPACKED_BYTES:
                raise InvalidInput(f"it unpacks to over {limits.UNPACKED_BYTES:,} bytes")
    except (zstd.ZstdError, EOFError) as error:
        raise InvalidInput(f"it is damaged: {error}") from None
    unpacked.seek(0)
    return io.BufferedReader(unpacked)


def with_warnings(file: File, lines: Lines, parts: Iterator[list[Node]]) -> Iterator[list[Node]]:
    yield from parts
    if lines.broken:
        file.warnings.append(f"rows that are malformed or of no known type were passed over: {lines.broken:,}")
    if lines.too_long:
        file.warnings.append(
            f"rows of over {limits.JSON_ENTRY_CHARACTERS:,} bytes were passed over: {lines.too_long:,}"
        )
    if lines.cut_off and not file.grows:
        file.warnings.append("its last row is cut off or malformed, and was passed over")
