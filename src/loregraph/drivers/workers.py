"""A database that runs in a process of its own, which can be ended when a query takes too long.

Its answers are JSON and are never unpickled, since it runs other people's queries.
"""

import json
import math
import mmap
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from loregraph.language.decoding import clean
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput, Unavailable
from loregraph.system.processes import Handler, Process

_MEMORY_FOR_A_QUERY = 2 * 1024**3
_MOST_UNSENT_BYTES = 64 * 1024**2
Message = dict[str, Any]


class Ended(Unavailable):
    """The process is no more."""


def checked_query(query: object, limit: object, timeout: object) -> str:
    checks.whole("limit", limit, 1, limits.QUERY_ROWS)
    if checks.positive("timeout", timeout) > limits.QUERY_SECONDS:
        raise InvalidInput(f"timeout must be at most {limits.QUERY_SECONDS} seconds")
    return clean(checks.text("query", query, limits.QUERY_CHARACTERS))


class Worker:
    """For one thread at a time. `start` runs in the worker, and returns a function of a message's fields."""

    def __init__(self, start: Callable[[], Callable[..., Message]]) -> None:
        self._process = Process(partial(_handler, start))
        self._sender = ThreadPoolExecutor(1)
        self._unanswered = self._unsent_bytes = 0

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive

    def send(self, message: Mapping[str, Any]) -> None:
        """Does not wait for the answer, so that the next message can be prepared meanwhile."""
        encoded = json.dumps(message, check_circular=False).encode()
        self._unanswered, self._unsent_bytes = self._unanswered + 1, self._unsent_bytes + len(encoded)
        with suppress(RuntimeError):  # it is closed, as `answers` will say
            sending = self._sender.submit(self._process.send, encoded)
            if self._unsent_bytes > _MOST_UNSENT_BYTES:
                sending.result()
                self._unsent_bytes = 0

    def answers(self) -> list[Message]:
        """To all that has been sent since the last call."""
        try:
            answers = [self._process.receive() or b"" for _ in range(self._unanswered)] if self.is_alive else [b""]
            if not all(answers):
                raise Ended("its process has ended unexpectedly")
        except BaseException:
            self.close()
            raise
        self._unanswered = 0
        return list(map(json.loads, answers))

    def query(self, message: Mapping[str, Any], timeout: float) -> Message:
        """A user's query, during which the process can open neither a file nor a socket."""
        late = threading.Event()

        def end() -> None:
            late.set()
            self._process.kill()

        (timer := threading.Timer(timeout, end)).start()
        try:
            self.send({**message, "timeout": timeout})
            return self.answers()[-1]
        except Ended:
            why = "needs too much memory, or is nested too deeply"
            raise too_much(f"took more than {timeout:g} seconds" if late.is_set() else why) from None
        finally:
            timer.cancel()

    def close(self) -> None:
        self._process.kill()
        self._sender.shutdown()
        self._process.close()


@contextmanager
def in_turn(lock: "threading.Lock", timeout: float) -> Iterator[None]:
    if not lock.acquire(timeout=timeout):
        raise Unavailable(f"other queries have kept this one waiting for {timeout:g} seconds; try again")
    try:
        yield
    finally:
        lock.release()


def too_much(why: str) -> InvalidInput:
    return InvalidInput(f"the query {why}; narrow it")


def _handler(start: Callable[[], Callable[..., Message]]) -> Handler:
    answer = start()

    def handle(encoded: bytes) -> bytes:
        message = json.loads(encoded)
        with _confined(message.pop("timeout", None)):
            answered = answer(**message)
        return json.dumps(answered).encode()

    return handle


@contextmanager
def _confined(seconds: float | None) -> Iterator[None]:
    if seconds is None or sys.platform == "win32":
        yield
        return
    import resource

    most = {resource.RLIMIT_NOFILE: 3, resource.RLIMIT_DATA: _MEMORY_FOR_A_QUERY + _memory()}
    usual = {kind: resource.getrlimit(kind) for kind in most}
    for kind, limit in most.items():
        with suppress(OSError, ValueError):
            resource.setrlimit(kind, (limit, usual[kind][1]))
    signal.alarm(math.ceil(seconds) + 5)  # which ends it even if its parent has died
    try:
        yield
    finally:
        signal.alarm(0)
        for kind, limits_before in usual.items():
            resource.setrlimit(kind, limits_before)


def _memory() -> int:
    """The bytes that count towards the limit already, where the system tells."""
    with suppress(OSError), open("/proc/self/statm") as file:
        return int(file.read().split()[5]) * mmap.PAGESIZE
    return 4 * _MEMORY_FOR_A_QUERY
