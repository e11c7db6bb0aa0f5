"""Recognises what a JSON file holds, alone, inside a zip or written as lines."""

import lzma
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cache, lru_cache
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import Any

from loregraph.areas.memory.formats import exports
from loregraph.areas.memory.formats.conversations import Talk, parts_of
from loregraph.areas.memory.formats.json_lines import Lines, with_warnings
from loregraph.areas.memory.formats.messages import identifier, is_message, is_status, message_from
from loregraph.areas.memory.formats.streaming import Document, closing_after, document
from loregraph.areas.memory.formats.transcripts import read_rows
from loregraph.areas.memory.turns import Message
from loregraph.engine.manifest import File, Parts
from loregraph.language.roles import TEST, file_role
from loregraph.model import limits
from loregraph.model.errors import InvalidInput, quoted
from loregraph.model.nodes import Node

_SNIFFED = 20
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, UnicodeError)

Directories = Callable[[PurePosixPath], exports.Directory]
"""Gives the users and channels of the export of Slack in a folder."""


def read(file: File) -> Parts | None:
    location = Path(file.location)
    with ExitStack() as stack:
        stream = stack.enter_context(location.open("rb"))
        size = os.fstat(stream.fileno()).st_size
        try:
            found = document(stream, size)
        except InvalidInput:
            if file_role(file.source.path) == TEST and not file.own:  # a fixture may be malformed on purpose
                return None
            raise
        if transcript := read_rows(file, found.head, found.entries):
            return transcript
        talks = _talks_in(found, PurePosixPath(location.as_posix()), _directory_in)
        if talks is None:
            return None
        return closing_after(stack.pop_all(), _parts_of_all(file, talks, lambda: stream.tell() / (size or 1)))


def read_lines(file: File, lines: Lines) -> Iterator[list[Node]] | None:
    """Reads JSON lines as the entries of a list."""
    name, size = PurePosixPath(file.source.path), os.path.getsize(file.location)
    talks = _talks_in(Document({}, filter(None, lines)), name, lambda _: exports.Directory({}, frozenset(), {}))
    if talks is None:
        return None
    return with_warnings(file, lines, _parts_of_all(file, talks, lambda: lines.offset / (size or 1)))


def read_zip(file: File) -> Parts | None:
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(zipfile.ZipFile(file.location))
        except _ZIP_FAULTS:
            raise InvalidInput("it is not a whole zip file") from None
        members = [
            m for m in archive.infolist() if m.filename.endswith(".json") and not m.filename.startswith("__MACOSX")
        ]
        if sum(member.file_size for member in members) > limits.UNPACKED_BYTES:
            raise InvalidInput(f"its JSON files unpack to over {limits.UNPACKED_BYTES:,} bytes")
        talks = _zipped(file, archive, sorted(members, key=lambda member: member.filename))
        if (first := next(talks, None)) is None:
            return None
        size = os.path.getsize(file.location)
        parts = _parts_of_all(file, chain([first], talks), lambda: archive.fp.tell() / size if archive.fp else 1.0)
        return closing_after(stack.pop_all(), parts, _ZIP_FAULTS)


def _talks_in(found: Document, path: PurePosixPath, directories: Directories) -> Iterator[Talk] | None:
    rest, head = iter(found.entries), found.head
    seen: list[Any] = []
    for entry in islice(rest, _SNIFFED):
        seen.append(entry)
        entries: Iterator[Any] = chain(seen, rest)
        if exports.is_slack(entry):
            return iter([exports.slack(path.parent.name, entries, directories(path.parent.parent))])
        if exports.is_telegram(entry):
            return iter([exports.telegram(head, entries)])
        if _talk_in(entry):
            return (_talk_in(other) or _faulty(other, "it is of no known form") for other in entries)
        if exports.is_cursor(entry) and path.parent.name == "subagents":  # its prompts are an agent's orders
            entries = (row for row in entries if not exports.is_cursor(row) or row["role"] != "user")
        if is_message(entry):
            return iter([_listed(head, entries, path.stem)])
    return None


def _talk_in(entry: Any) -> Talk | None:
    """The conversation that is one entry of an export."""
    if not isinstance(entry, dict):
        return None
    try:
        return _recognised(entry)
    except InvalidInput as error:
        return _faulty(entry, str(error))


def _faulty(entry: Any, cause: str) -> Talk:
    """A conversation that names its fault when it is read, unless it says that it has no messages."""
    fields = entry if isinstance(entry, dict) else {}

    def messages() -> Iterator[None]:
        if fields.get("messages") != []:
            raise InvalidInput(cause)
        yield None

    return Talk("", str(fields.get("title") or fields.get("name") or fields.get("id") or ""), messages())


def _recognised(entry: dict[str, Any]) -> Talk | None:
    if isinstance(entry.get("mapping"), dict) and entry.keys() & {"current_node", "create_time"}:
        return exports.chatgpt(entry)
    if isinstance(entry.get("chat_messages"), list) and "uuid" in entry:
        return exports.claude(entry)
    messages = entry["messages"] if isinstance(entry.get("messages"), list) else []
    if any(map(exports.is_telegram, messages[:_SNIFFED])):
        return exports.telegram(entry, messages)
    return _listed(entry, messages, "") if entry.get("id") and any(map(is_message, messages[:_SNIFFED])) else None


def _listed(head: dict[str, Any], entries: Iterable[Any], stem: str) -> Talk:
    name = identifier("the conversation's id", head.get("id") or head.get("conversation_id") or head.get("session_id"))
    title = head["title"] if isinstance(head.get("title"), str) else "" if name else stem
    return Talk(name, title, (_listed_message(raw, number) for number, raw in enumerate(entries, 1)))


def _listed_message(raw: Any, number: int) -> Message | None:
    if is_status(raw):
        return None
    return exports.cursor(raw, number) if exports.is_cursor(raw) else message_from(raw, number)


def _parts_of_all(file: File, talks: Iterable[Talk], share_read: Callable[[], float]) -> Iterator[list[Node]]:
    """One faulty conversation in an export costs only itself."""
    faults, count, begun = [], 0, set[str]()
    for count, talk in enumerate(talks, 1):
        try:
            for part in parts_of(file, talk, begun):
                file.share_read = min(1.0, share_read())
                yield part
        except InvalidInput as error:
            faults.append((quoted(name) if (name := talk.title or talk.name) else f"number {count:,}", str(error)))
    if faults and count == 1:
        raise InvalidInput(faults[0][1])
    file.warnings += [f"left out the conversation {name}: {cause}" for name, cause in faults]


def _zipped(file: File, archive: zipfile.ZipFile, members: list[zipfile.ZipInfo]) -> Iterator[Talk]:
    by_path = {PurePosixPath(member.filename): member for member in members}

    def entries(member: zipfile.ZipInfo | None) -> list[Any]:
        return list(document(archive.open(member), member.file_size).entries) if member else []

    @cache
    def directory_in(folder: PurePosixPath) -> exports.Directory:
        return exports.slack_directory(entries(by_path.get(folder / name)) for name in exports.SLACK_LISTS)

    for member in members:
        path = PurePosixPath(member.filename)
        try:
            with archive.open(member) as stream:
                for talk in _talks_in(document(stream, member.file_size), path, directory_in) or ():
                    yield talk._replace(name=talk.name or f"{file.source} {path}")
        except (InvalidInput, RuntimeError, *_ZIP_FAULTS) as error:  # or encrypted
            raise InvalidInput(f"{quoted(path)} in it cannot be read: {error}") from None


def _directory_in(folder: PurePosixPath) -> exports.Directory:
    files = [Path(folder, name) for name in exports.SLACK_LISTS]
    changes = [file.stat().st_mtime_ns if file.is_file() and not file.is_symlink() else None for file in files]
    return _directory_of(tuple(zip(files, changes, strict=True)))


@lru_cache(maxsize=1)
def _directory_of(files: tuple[tuple[Path, int | None], ...]) -> exports.Directory:
    """Each file is given with the time of its last change, or None if it is missing."""
    return exports.slack_directory([] if changed is None else _entries_in(file) for file, changed in files)


def _entries_in(file: Path) -> list[Any]:
    with suppress(InvalidInput), file.open("rb") as stream:  # a damaged list is reported when it is read itself
        return list(document(stream, file.stat().st_size).entries)
    return []
