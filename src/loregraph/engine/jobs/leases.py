"""Lets one process at a time do a piece of work. Another takes it over when that one dies."""

import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from loregraph.engine.core import Engine
from loregraph.language.dates import now
from loregraph.model.errors import Conflict, Unavailable
from loregraph.model.ids import digest_of, random_id
from loregraph.model.results import Progress
from loregraph.store.protocol import Transaction

LEASES = "leases"
INGEST = "reading files"
SECONDS = 30.0


def is_held(tx: Transaction, name: str) -> bool:
    """A lease that a dead process of this machine has left need not run out first."""
    return any(
        not (lease["machine"] == _machine() and _has_ended(lease["process"]))
        for _, lease, _ in tx.records.get(LEASES, [name]).values()
    )


class LeaseLost(Conflict):
    """The process stood still for so long that another may have taken over."""


class Lease:
    def __init__(self, engine: Engine, name: str) -> None:
        self._store, self._name = engine.store, name
        self._value = {"id": random_id(), "machine": _machine(), "process": os.getpid()}
        self._lost = False

    def __call__(self, tx: Transaction | None = None) -> None:
        """Raises if the lease is known to be lost. Given a write, it makes sure, and so guards that write."""
        if self._lost or (tx and not self._is_ours(tx)):
            raise LeaseLost(f"another process has taken over the work on {self._name}")

    def guarding(self, report: Callable[[Progress], object] | None) -> Callable[[Progress], None]:
        """Gives a report of progress that first checks the lease."""

        def checked(progress: Progress) -> None:
            self()
            if report:
                report(progress)

        return checked

    def is_free(self) -> bool:
        with self._store.read() as tx:
            return not is_held(tx, self._name)

    def take(self) -> bool:
        with self._store.write() as tx:
            if is_held(tx, self._name):
                return False
            self._extend(tx)
        return True

    def renew(self) -> None:
        with self._store.write() as tx:
            self._lost = not self._is_ours(tx)
            if not self._lost:
                self._extend(tx)

    def release(self) -> None:
        with self._store.write() as tx:
            if self._is_ours(tx):
                tx.records.delete(LEASES, [self._name])

    def _extend(self, tx: Transaction) -> None:
        tx.records.put(LEASES, {self._name: self._value}, now() + timedelta(seconds=SECONDS))

    def _is_ours(self, tx: Transaction) -> bool:
        return any(record.value == self._value for record in tx.records.get(LEASES, [self._name]).values())


@contextmanager
def leased(
    engine: Engine, name: str, patience: float = 0, waiting: Callable[[], object] = lambda: None
) -> Iterator[Lease]:
    """Gives the lease, to call between steps. Raises `Conflict` if another holds it for over `patience` seconds."""
    lease, ended = Lease(engine, name), threading.Event()

    def keep_renewing() -> None:
        while not ended.wait(SECONDS / 3):
            with suppress(Unavailable):
                lease.renew()

    deadline = time.monotonic() + patience
    while not lease.take():
        while not lease.is_free():  # a look takes no lock from the holder
            if time.monotonic() >= deadline:
                raise Conflict(f"another process is at work on {name}; try again when it has finished")
            waiting()
            time.sleep(0.1)
    renewal = threading.Thread(target=keep_renewing, daemon=True)
    renewal.start()
    try:
        yield lease
    finally:
        ended.set()
        renewal.join()
        with suppress(Unavailable):  # or else it runs out
            lease.release()


def _machine() -> str:
    """Containers may share a host's name, and yet number their processes apart."""
    return digest_of(socket.gethostname(), os.path.basename(os.path.realpath("/proc/self/ns/pid")))


def _has_ended(process: int) -> bool:
    try:
        if os.name == "posix":
            os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
