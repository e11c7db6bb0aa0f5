"""What is remembered of each file, so that an unchanged one is not read again."""

import os
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

from loregraph.model.nodes import Source
from loregraph.store.protocol import Transaction

FILES = "files"
FACTS = "facts"
MARKERS = "unsettled"
"""The records of the batches that an ingest has stored and not yet settled."""
DEPARTED = "departed"
"""The records of the files that have gone, until what follows from that is done."""
REPOSITORY = ".git/commits"
"""The path in the source of what is read from a root's repository. It is no file, and has no reading."""
_MOST_HASHED = 16_000_000
_COARSEST_CLOCK_NS = 2_000_000_000


class Reading(NamedTuple):
    stamp: str
    digest: str
    readers: str
    """Which readers were tried, in which versions."""
    reason: str = ""
    """Why its content could not be used, if it could not."""
    failed: bool = False
    state: Any = None
    grows: bool = False
    wiped: bool = False
    """Whether what was read of a growing file has been wiped. It is read again only when someone asks."""
    named: bool = False
    """Whether it was read despite the ignore rules, because someone asked for it. It is then kept in step."""
    tracked: bool = False
    """Whether git tracked it, which is all that is known while git cannot be asked."""
    own: bool = False
    """Whether it was read as the person's own conversations, by an import or a hook."""
    waived: str = ""
    """Why it was read, if it is of a sort that is left out."""

    @property
    def size(self) -> int | None:
        """Unknown for a file that was read just after it was written."""
        return int(self.stamp.split()[0]) if self.stamp else None

    @property
    def inode(self) -> int | None:
        return int(self.stamp.split()[-1]) if self.stamp else None

    def was_of(self, content: bytes) -> bool:
        """A file that is too large to hash is known by its size."""
        return self.digest == _digest(content) if self.digest else self.size == len(content)

    def distrusted(self) -> "Reading":
        """One that no state of the file matches, so that the file is read again."""
        return self._replace(stamp="", digest="")


UNREAD = Reading("", "", "")


def stamp_of(status: os.stat_result) -> str:
    """Changes when the file does. A file touched just now has none: a second edit could leave its times alone."""
    if time.time_ns() - status.st_ctime_ns < _COARSEST_CLOCK_NS:
        return ""
    return times_of(status)


def times_of(status: os.stat_result) -> str:
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def digest_of_file(location: str | os.PathLike[str]) -> str:
    """Nothing for a file so large that to hash it would undo the point of reading only its end."""
    with open(location, "rb") as file:
        small = os.fstat(file.fileno()).st_size <= _MOST_HASHED
        return _digest(file.read()) if small else ""


def _digest(content: bytes) -> str:
    import hashlib

    return hashlib.sha256(content).hexdigest()[:32]


def readings(tx: Transaction, root: str, path: str = "") -> dict[Source, Reading]:
    """The readings of a root's file at `path`, or of the files under it."""
    records = tx.records.all(FILES, str(Source(root, path + "/" * bool(path)))) | tx.records.get(
        FILES, [str(Source(root, path))]
    )
    return {Source(root, key.removeprefix(f"{root}:")): Reading(**record.value) for key, record in records.items()}


def note(tx: Transaction, changes: Mapping[Source, Reading | None]) -> None:
    tx.records.put(FILES, {str(source): reading._asdict() for source, reading in changes.items() if reading})
    tx.records.delete(FILES, [str(source) for source, reading in changes.items() if not reading])


def note_facts(tx: Transaction, facts: Mapping[Source, Any]) -> bool:
    """Replaces the facts of these files; None removes them. Returns whether any has or had some."""
    dropped = tx.records.get(FACTS, [str(source) for source, value in facts.items() if value is None])
    kept = {str(source): value for source, value in facts.items() if value is not None}
    tx.records.delete(FACTS, dropped)
    tx.records.put(FACTS, kept)
    return bool(dropped or kept)


def facts_of(tx: Transaction, source: Source) -> Any:
    return next((record.value for record in tx.records.get(FACTS, [str(source)]).values()), None)


def sources_of_facts(tx: Transaction, root: str) -> set[Source]:
    return {Source(root, key.removeprefix(f"{root}:")) for key in tx.records.all(FACTS, f"{root}:")}


def all_facts(tx: Transaction) -> dict[Source, Any]:
    return {Source(*key.split(":", 1)): record.value for key, record in tx.records.all(FACTS).items()}


def wipe(tx: Transaction) -> set[str]:
    """Drops the readings, except how far each growing file was read. Returns the roots of those."""
    records = tx.records.all(FILES)
    kept = {key: record.value | {"wiped": True} for key, record in records.items() if record.value["grows"]}
    tx.records.delete(FILES, records.keys() - kept.keys())
    tx.records.put(FILES, kept)
    return {key.partition(":")[0] for key in kept}
