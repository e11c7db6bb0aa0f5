"""Reads one file, unless it is as it was."""

import os
import posixpath
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from loregraph.engine.manifest import File, Reader
from loregraph.engine.sources.ledger import Reading, digest_of_file, stamp_of, times_of
from loregraph.engine.write.entries import vetted
from loregraph.language import exclusions, secrets
from loregraph.language.roles import TEST, file_role
from loregraph.model.errors import InvalidInput, LeftOut
from loregraph.model.ids import digest_of
from loregraph.model.masking import noting
from loregraph.model.nodes import Node


class Task(NamedTuple):
    file: File
    readers: tuple[Reader, ...]
    last: Reading | None


class Outcome(NamedTuple):
    file: File
    reading: Reading | OSError
    """What to remember of the file, or why it could not be opened."""
    changed: bool = False
    nodes: Sequence[Node] = ()
    """Those that were not handed over as they were read."""
    masked: int = 0
    """How many secrets were taken out of the file's text."""


def ending(path: str) -> str:
    name = posixpath.basename(path).lower()
    return posixpath.splitext(name)[1] or name


def is_untouched(task: Task, last: Reading) -> bool:
    """Whether the file's size and times show that there is no need to open it."""
    with suppress(OSError):  # reading it will report the cause
        return last.readers == versions_of(task.readers) and "" != last.stamp == stamp_of(os.stat(task.file.location))
    return False


def read(task: Task, take: Callable[[list[Node]], None]) -> Outcome:
    """Hands the file's nodes to `take`."""
    try:
        with noting(pass_on=False) as masked:
            reading, changed = _read(task, take)
        return Outcome(task.file, reading, changed, masked=len(masked))
    except OSError as error:
        return Outcome(task.file, error)


def read_whole(task: Task) -> Outcome:
    nodes: list[Node] = []
    return read(task, nodes.extend)._replace(nodes=nodes)


def crashed(task: Task) -> Outcome:
    return Outcome(task.file, OSError("the parser crashed on it"))


def _read(task: Task, take: Callable[[list[Node]], None]) -> tuple[Reading, bool]:
    file, readers, last = task
    status = os.stat(file.location)
    reading = Reading(stamp_of(status), "", versions_of(readers))
    if not stat.S_ISREG(status.st_mode):
        return reading._replace(reason="it is not a regular file", failed=True), True
    reading = reading._replace(digest=digest_of_file(file.location))
    if last and reading.digest and (last.readers, last.digest) == (reading.readers, reading.digest):
        return last._replace(stamp=reading.stamp), False
    reading = _parse(task, reading, take)
    if times_of(os.stat(file.location)) != times_of(status):  # the digest may be of other text than the nodes are
        reading = reading.distrusted()
    return reading, True


def _parse(task: Task, reading: Reading, take: Callable[[list[Node]], None]) -> Reading:
    file, readers, last = task
    try:
        parts = next((parts for reader in readers if (parts := reader.read(file)) is not None), None)
        for part in parts or ():
            parents = {node.parent for node in part}
            take([node for node in map(vetted, part) if node.title or node.body.strip() or node.id in parents])
    except InvalidInput as error:
        file.records.clear()
        file.facts = None
        reading = reading._replace(state=last and last.state)
        if isinstance(error, LeftOut):
            return reading._replace(reason=str(error))
        if _is_fixture(task):
            return reading._replace(reason=exclusions.DATA)
        return reading._replace(reason=str(error), failed=True)
    reason = f"not {' or '.join(reader.format for reader in readers)}" if parts is None else ""
    return reading._replace(reason=reason, state=file.state, grows=file.grows, wiped=bool(last and last.wiped))


def _is_fixture(task: Task) -> bool:
    """A document or a chat among a project's tests may be malformed on purpose. Source code may not."""
    file = task.file
    return not (file.wanted or file.own or task.readers[0].for_projects) and file_role(file.source.path) == TEST


@lru_cache
def versions_of(readers: tuple[Reader, ...]) -> str:
    return digest_of(f"masking {secrets.VERSION}", *(f"{reader.id} {reader.version}" for reader in readers))
