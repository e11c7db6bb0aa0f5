"""Decides what to do with one file, and reads it."""

import os
import posixpath
import stat
from collections.abc import Sequence
from typing import NamedTuple

from loregraph.engine.entries import vetted
from loregraph.engine.ingest.ledger import Reading, digest_of_bytes, stamp_of
from loregraph.engine.ingest.scanning import Found
from loregraph.engine.manifest import File, Reader
from loregraph.language.decoding import decode
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node, Source, digest_of


class Outcome(NamedTuple):
    reading: Reading
    nodes: Sequence[Node] | None
    """None when the file is as it was."""


def ending(path: str) -> str:
    name = posixpath.basename(path).lower()
    return posixpath.splitext(name)[1] or name


def read(
    source: Source,
    found: Found,
    readers: Sequence[Reader],
    last: Reading | None,
    renamed: dict[str, str],
    *,
    again: bool,
) -> Outcome:
    """Reads a file unless it is unchanged. A new file with the digest of a vanished one takes its identity."""
    status = os.stat(found.location)
    tried = digest_of(*(f"{reader.function} {reader.version}" for reader in readers))
    reading = Reading(stamp_of(status), "", last.identity if last else str(source), tried, named=found.named)
    current = last if last and last.readers == tried and not again else None
    if current and reading.stamp and current.stamp == reading.stamp:
        return Outcome(current._replace(named=found.named), None)
    most = max(reader.most_bytes for reader in readers)
    if not stat.S_ISREG(status.st_mode):
        return Outcome(reading._replace(reason="it is not a regular file", failed=True), [])
    if status.st_size > most:
        reason = f"it has {status.st_size:,} bytes; the limit for {ending(source.path)} files is {most:,}"
        return Outcome(reading._replace(reason=reason, failed=True), [])
    with open(found.location, "rb") as file:
        data = file.read()
    reading = reading._replace(digest=digest_of_bytes(data))
    if current and current.digest == reading.digest:
        return Outcome(current._replace(stamp=reading.stamp, named=found.named), None)
    if last is None:
        reading = reading._replace(identity=renamed.pop(reading.digest, reading.identity))
    return _parse(source, data, readers, reading)


def _parse(source: Source, data: bytes, readers: Sequence[Reader], reading: Reading) -> Outcome:
    try:
        file = File(source, reading.identity, decode(data))
        for reader in readers:
            if (nodes := reader.read(file)) is not None:
                return Outcome(reading, [node for node in map(vetted, nodes) if node.title or node.body.strip()])
    except InvalidInput as error:
        return Outcome(reading._replace(reason=str(error), failed=True), [])
    return Outcome(reading._replace(reason=f"not {' or '.join(reader.format for reader in readers)}"), [])
