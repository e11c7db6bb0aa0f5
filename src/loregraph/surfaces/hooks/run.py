"""Runs one hook. Whatever happens, it ends in time, exits with 0, and prints nothing but its answer."""

import gc
import json
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from loregraph.engine.configuration import home
from loregraph.engine.project import local_path, place_of, project_graph
from loregraph.model.errors import InvalidInput, LoregraphError

_SECONDS_FOR_INPUT = 5
_LONGEST_LOG = 1_000_000


class _Hook:
    def __init__(self, location: str | None) -> None:
        self._location = location
        self._log = home() / "hook.log"
        self._name = "hook"
        self._at_deadline: list[Callable[[], None]] = []
        self._deadline = time.monotonic() + _SECONDS_FOR_INPUT

    def run(self) -> None:
        threading.Thread(target=self._watch, daemon=True).start()
        try:
            self._handle(sys.stdin.buffer.read())
        except LoregraphError as error:
            self.note(str(error))
        except Exception as error:  # noqa: BLE001 (any other exit status would disturb the person's work)
            self.note(f"{type(error).__name__}: {error}")

    def _handle(self, data: bytes) -> None:
        try:
            event = json.loads(data.decode("utf-8-sig", "replace"), strict=False)
        except ValueError:
            event = None
        folder = event.get("cwd") if isinstance(event, dict) else None
        graph = project_graph(local_path("cwd", folder or "."), home())
        if self._location is None and not graph.parent.is_dir():
            return
        named = place_of(self._location) if self._location else None
        beside = named if isinstance(named, Path) else graph
        self._log = beside.with_name("hook.log") if beside.parent.is_dir() else self._log
        if not isinstance(event, dict):
            raise InvalidInput("the event on standard input is not a JSON object")
        from loregraph.surfaces.hooks.events import HANDLERS, Event

        self._name = str(event.get("hook_event_name"))[:40]
        if handler := HANDLERS.get(self._name):
            self._deadline = time.monotonic() + handler.seconds
            if text := handler.handle(Event(event, graph, self._location, self.note, self._at_deadline)):
                print(json.dumps({"hookSpecificOutput": {"hookEventName": self._name, "additionalContext": text}}))
                sys.stdout.flush()

    def _watch(self) -> None:
        while (left := self._deadline - time.monotonic()) > 0:
            time.sleep(min(left, 0.2))
        self.note("gave up at its deadline")
        for finish in self._at_deadline:
            with suppress(OSError):
                finish()
        os._exit(0)

    def note(self, problem: str) -> None:
        from loregraph.language.secrets import mask

        with suppress(OSError):  # there is nowhere else to say it
            if self._log.is_symlink():  # as a cloned repository could hold
                return
            self._log.parent.mkdir(parents=True, exist_ok=True)
            if self._log.exists() and self._log.stat().st_size > _LONGEST_LOG:
                self._log.replace(self._log.with_suffix(".old"))
            with self._log.open("a", encoding="utf-8", errors="replace") as log:
                line = " ".join(mask(problem[:1000]).split())
                print(time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), f"{self._name}: {line}", file=log)


def run(location: str | None) -> NoReturn:
    gc.set_threshold(100_000)
    _Hook(location).run()
    os._exit(0)
