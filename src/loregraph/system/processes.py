"""A Python process that answers each message with one.

It is started afresh and not forked, since its parent has threads and open files. Unlike those of `multiprocessing`,
it does not import the caller's main script, and never looks for modules in the current folder.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

Handler = Callable[[bytes], bytes]
_START = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"


class Process:
    """`start` is pickled, and called once in the new process. With `detached`, an interrupt does not reach it."""

    def __init__(self, start: Callable[[], Handler], *, detached: bool = False) -> None:
        self._child: Any = subprocess.Popen(
            [sys.executable, "-P", "-c", _START, str(Path(__file__).parents[2])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=detached,
        )
        self.send(pickle.dumps(start))

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def send(self, message: bytes) -> None:
        with suppress(OSError):  # `receive` finds it dead
            _write(self._child.stdin, message)

    def receive(self) -> bytes | None:
        """The next answer, or None if the process has ended."""
        return _read(self._child.stdout)

    def kill(self) -> None:
        """Any thread may call it."""
        self._child.kill()

    def close(self) -> None:
        with suppress(OSError), self._child:  # what it was sent last may be unread
            self._child.kill()


def serve() -> None:
    """The child's life, which ends with its input."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # so that nothing which a library prints is taken for an answer
    handle: Handler = pickle.loads(_read(sys.stdin.buffer) or b"")()
    while (message := _read(sys.stdin.buffer)) is not None:
        _write(answers, handle(message))


def _write(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8))
    pipe.write(message)
    pipe.flush()


def _read(pipe: IO[bytes]) -> bytes | None:
    header = pipe.read(8)
    if len(header) < 8:
        return None
    message = pipe.read(size := int.from_bytes(header))
    return message if len(message) == size else None
