"""Trims the change log.

The log is whole from its `start` on. Of what came before, only each node's last change ahead of each snapshot stays.
A follower that has not reached the start must read the graph anew.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise

from loregraph.engine.core import Engine
from loregraph.model.ids import digest_of
from loregraph.store.protocol import Transaction

CHANGE_LOG = "change log"
_TRIMMED = "trimmed"
_FEWEST_KEPT = 250
_KEPT_PER_PASSAGE = 2  # which takes about a twentieth of the file


def start(tx: Transaction) -> int:
    """The change from which the log is whole, or 0 if it has never been trimmed."""
    record = tx.records.get(CHANGE_LOG, [_TRIMMED]).get(_TRIMMED)
    return record.value["start"] if record else 0


def identity(tx: Transaction) -> str:
    """Tells this graph and its copies from any other, also after its first change has been trimmed away."""
    record = tx.records.get(CHANGE_LOG, [_TRIMMED]).get(_TRIMMED)
    return record.value["identity"] if record else fingerprint(tx, 1)


def fingerprint(tx: Transaction, sequence: int) -> str:
    """Tells a change from the one with the same number in any other history."""
    changes = tx.changes(sequence - 1, 1) if sequence else []
    return digest_of(*(f"{change.sequence} {change.at} {change.id}" for change in changes))


@contextmanager
def trimming(engine: Engine) -> Iterator[None]:
    """After work that has changed the graph, trims the log and gives back unused space.

    That work's own changes stay, however many they are, so that a follower which keeps up misses none.
    """
    with engine.store.read() as tx:
        before = tx.last_change()
    yield
    with engine.store.read() as tx:
        if tx.last_change() == before:
            return
        kept = max(_FEWEST_KEPT, _KEPT_PER_PASSAGE * tx.passages.count())
        new_start = min(before, tx.last_change() - kept)
        is_due = new_start - start(tx) > kept // 2  # a trim reads all of the log, so it must drop a fair share
    if is_due:
        with engine.store.write() as tx:
            _trim(engine, tx, new_start)
    engine.store.compact()


def _trim(engine: Engine, tx: Transaction, new_start: int) -> None:
    old_start = start(tx)
    if not old_start < new_start <= tx.last_change():  # another process has trimmed or replaced the log meanwhile
        return
    tx.records.put(CHANGE_LOG, {_TRIMMED: {"start": new_start, "identity": identity(tx)}})
    bookmarks = {sequence for area in engine.manifests if area.bookmarks for sequence in area.bookmarks(tx)}
    bounds = sorted({0, new_start - 1, *(sequence for sequence in bookmarks if sequence < new_start)})
    for after, through in pairwise(bounds):
        if through >= old_start:
            tx.squash_changes(after, through)
