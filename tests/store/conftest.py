import os
import re
import select
import socket
import subprocess
import threading
from contextlib import ExitStack, suppress

import pytest
from support import REPOSITORY


class Throwaway:
    """A PostgreSQL of the test's own."""

    def __init__(self, *flags):
        said = dict(re.findall(r"TEST_POSTGRES_(\w+)=(.*)", self._script("start", *flags)))
        self.url, self._folder = said["URL"].replace("\\", ""), said["FOLDER"]
        self.address = re.search(r"@(.*)/", self.url)[1]

    def do(self, command):
        self._script(command, self._folder)

    def _script(self, *arguments):
        return subprocess.check_output([REPOSITORY / "scripts/postgres", *arguments], text=True)


@pytest.fixture
def start_postgres(database):
    if not os.environ.get("TEST_POSTGRES_BIN"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("TEST_POSTGRES_BIN does not name PostgreSQL's programs")
    with ExitStack() as stack:

        def start(*flags):
            stack.callback((server := Throwaway(*flags)).do, "stop")
            return server

        yield start


class Cutter:
    """Stands between us and the database. It calls `on_message` with each of ours, and cuts the line if that says so:
    "before" the message is passed on, or "after" the database has answered it."""

    def __init__(self, url):
        host, port = re.search(r"@(.*):(\d+)/", url).groups()
        self._database, self._listener = (host, int(port)), socket.create_server(("127.0.0.1", 0))
        self.url = url.replace(f"{host}:{port}", f"127.0.0.1:{self._listener.getsockname()[1]}") + "&sslmode=disable"
        self.on_message = lambda _: None
        self._threads = [threading.Thread(target=self._accept)]
        self._threads[0].start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        for thread in self._threads:
            thread.join()
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                self._threads.append(threading.Thread(target=self._relay, args=self._listener.accept()[:1]))
                self._threads[-1].start()

    def _relay(self, ours):
        with ours, socket.create_connection(self._database) as theirs, suppress(OSError):
            verdict = None
            while True:
                ready = select.select([ours, theirs], [], [])[0][0]
                data = ready.recv(1 << 16)
                if ready is ours:
                    verdict = self.on_message(data)
                if not data or verdict == ("before" if ready is ours else "after"):
                    return
                (theirs if ready is ours else ours).sendall(data)


@pytest.fixture
def cutter(url):
    made = Cutter(url)
    yield made
    made.close()
