"""Reads one file, unless it is as it was."""

import os
import posixpath
import stat
from collections.abc import Callable, Sequence

from loregraph.engine.entries import vetted
from loregraph.engine.ingest.ledger import Reading, digest_of_file, stamp_of
from loregraph.engine.manifest import File, Reader
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node, digest_of


def ending(path: str) -> str:
    name = posixpath.basename(path).lower()
    return posixpath.splitext(name)[1] or name


def read(
    file: File, readers: Sequence[Reader], last: Reading | None, take: Callable[[list[Node]], None]
) -> tuple[Reading, bool]:
    """Hands the file's nodes to `take`. Returns what to remember of it, and whether it had changed."""
    status = os.stat(file.location)
    reading = Reading(stamp_of(status), "", digest_of(*(f"{r.function} {r.version}" for r in readers)))
    current = last if last and last.readers == reading.readers else None
    if current and reading.stamp and current.stamp == reading.stamp:
        return current, False
    if not stat.S_ISREG(status.st_mode):
        return reading._replace(reason="it is not a regular file", failed=True), True
    reading = reading._replace(digest=digest_of_file(file.location))
    if current and reading.digest and current.digest == reading.digest:
        return current._replace(stamp=reading.stamp), False
    try:
        parts = next((parts for reader in readers if (parts := reader.read(file)) is not None), None)
        for part in parts or ():
            take([node for node in map(vetted, part) if node.title or node.body.strip()])
    except InvalidInput as error:
        file.records.clear()
        return reading._replace(reason=str(error), failed=True, state=last and last.state), True
    reason = f"not {' or '.join(reader.format for reader in readers)}" if parts is None else ""
    return reading._replace(reason=reason, state=file.state, grows=file.grows, wiped=bool(last and last.wiped)), True
