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
from loregraph.model.nodes import digest_of, random_id
from loregraph.store.protocol import Transaction

LEASES = "leases"
SECONDS = 30.0


def is_held(tx: Transaction, name: str) -> bool:
    """A lease that a dead process of this machine has left need not run out first."""
    return any(
        not (lease["machine"] == _machine() and _has_ended(lease["process"]))
        for _, lease, _ in tx.records.get(LEASES, [name]).values()
    )


@contextmanager
def leased(engine: Engine, name: str, patience: float = 0) -> Iterator[Callable[[], None]]:
    """Gives a function to call between steps. It raises `Conflict` if the lease is lost, as this does if it is held."""
    lease = {"id": random_id(), "machine": _machine(), "process": os.getpid()}
    ended, lost = threading.Event(), threading.Event()

    def is_ours(tx: Transaction) -> bool:
        return any(record.value == lease for record in tx.records.get(LEASES, [name]).values())

    def take() -> bool:
        with engine.store.write() as tx:
            if free := is_ours(tx) or not is_held(tx, name):
                tx.records.put(LEASES, {name: lease}, now() + timedelta(seconds=SECONDS))
        return free

    def renew() -> None:
        while not ended.wait(SECONDS / 3) and not lost.is_set():
            with suppress(Unavailable):
                if not take():
                    lost.set()

    def check() -> None:
        if lost.is_set():
            raise Conflict(f"another process has taken over the work on {name}")

    deadline = time.monotonic() + patience
    while not take():
        if time.monotonic() >= deadline:
            raise Conflict(f"another process is at work on {name}; try again when it has finished")
        time.sleep(0.2)
    (renewal := threading.Thread(target=renew, daemon=True)).start()
    try:
        yield check
    finally:
        ended.set()
        renewal.join()
        with suppress(Unavailable), engine.store.write() as tx:  # or else it runs out
            tx.records.delete(LEASES, [name] * is_ours(tx))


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
