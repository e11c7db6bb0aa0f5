"""Runs one hook. Whatever happens, it ends in time, exits with 0, and prints nothing but its answer."""

import _thread
import codecs
import json
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from loregraph.engine.configuration import home
from loregraph.engine.discovery import are_hooks_on, find_project
from loregraph.engine.project import enter, local_path, place_of, project_named
from loregraph.hosts.events import Event
from loregraph.hosts.registry import DEFAULT, HOSTS, sender_of
from loregraph.language.json_rows import Row
from loregraph.language.secrets import mask
from loregraph.model import checks
from loregraph.model.errors import InvalidInput, LoregraphError
from loregraph.model.ids import conversation_id
from loregraph.surfaces.hosts.call import Call, Handler
from loregraph.surfaces.hosts.markers import is_installed, note_run
from loregraph.system.privacy import private_opener, restrict

_SECONDS_FOR_INPUT = _SECONDS_FOR_TOOL = 5
_LONGEST_LOG = 1_000_000


class _Hook:
    def __init__(self, location: str | None, host: str, where_installed: bool) -> None:
        self._location, self._host, self._where_installed = location, host, where_installed
        self._logs = [home() / "hook.log"]
        """The first that can be written is used."""
        self._name = "hook"
        self._conversation = "-"
        """The id of its node, by which `forget` finds its lines in the log."""
        self._at_deadline: list[Callable[[], None]] = []
        self._deadline = time.monotonic() + _SECONDS_FOR_INPUT

    def run(self, data: bytes) -> None:
        _thread.start_new_thread(self._watch, ())
        try:
            self._handle(data or sys.stdin.buffer.read())
        except LoregraphError as error:
            self.note(str(error))
        except Exception as error:  # noqa: BLE001 (any other exit status would disturb the person's work)
            self.note(f"{type(error).__name__}: {error}")

    def _handle(self, data: bytes) -> None:
        checks.one_of("the host", self._host, HOSTS)
        try:
            fields = json.loads(data.removeprefix(codecs.BOM_UTF8).decode("utf-8", "replace"), strict=False)
        except ValueError:
            fields = None
        host = sender_of(fields if isinstance(fields, dict) else {}, self._host)
        if host is None:
            return
        project = self._enter(host.working_folder(fields) if isinstance(fields, dict) else None)
        if project is None:
            return
        if not isinstance(fields, dict):
            raise InvalidInput("the event on standard input is not a JSON object")
        self._name = str(fields.get("hook_event_name") or "hook")[:40]
        if found := _handling(host.event(fields), fields):
            event, handler = found
            self._conversation = conversation_id(str(event.conversation).strip())
            if handler.is_for_host:
                note_run(project, host.name)
            self._deadline = time.monotonic() + handler.seconds
            told: list[str] = []
            text = handler.handle(Call(host, event, project, self._location, self.note, told.append, self._at_deadline))
            if answer := host.answer(fields, text or "", f"Loregraph: {'; '.join(told)}" if told else ""):
                print(json.dumps(answer), flush=True)

    def _enter(self, cwd: object) -> Path | None:
        """Goes to the event's folder. Returns the graph of its project, or None where the hooks are off."""
        folder = local_path("cwd", cwd or ".")  # which the agent may have removed
        self._location = enter(next(filter(os.path.isdir, (folder, *folder.parents))), self._location)
        project = find_project(Path.cwd(), home())
        if self._where_installed and not is_installed(project, self._host):
            return None
        if self._location is None:
            if not are_hooks_on(project, Path.cwd(), home()):
                return None
            if project.repository:
                with suppress(OSError):  # so that they stay on, whatever becomes of the folder that turned them on
                    project.make_folder()
        named = place_of(self._location) if self._location else None
        beside = project_named(named, home()).graph if isinstance(named, Path) else project.graph
        if beside.parent.is_dir():
            self._logs.insert(0, beside.with_name("hook.log"))
        return project.graph

    def _watch(self) -> None:
        while (left := self._deadline - time.monotonic()) > 0:
            time.sleep(min(left, 0.2))
        self.note("gave up at its deadline")
        for finish in self._at_deadline:
            with suppress(OSError):
                finish()
        os._exit(0)

    def note(self, problem: str) -> None:
        line = " ".join(mask(problem[:1000]).split())
        for log in self._logs:
            with suppress(OSError):  # after the last there is nowhere to say it
                if not log.is_symlink():  # as a cloned repository could hold
                    _append(log, f"{self._conversation} {self._name}: {line}")
                    return


def _handling(event: Event | None, fields: Row) -> tuple[Event, Handler] | None:
    """Only the handlers that an event needs are imported."""
    if event and event.moment == "tool":
        from loregraph.surfaces.hosts.tool_handler import handle

        return event, Handler(handle, _SECONDS_FOR_TOOL)
    from loregraph.surfaces.hosts.handlers import handling

    return handling(event, fields)


def _append(log: Path, line: str) -> None:
    log.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    restrict(log)
    if log.exists() and log.stat().st_size > _LONGEST_LOG:
        log.replace(log.with_suffix(".old"))
    with open(log, "a", encoding="utf-8", errors="replace", opener=private_opener) as file:
        print(time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()), line, file=file)


def run(location: str | None, host: str = DEFAULT, *, where_installed: bool = False, data: bytes = b"") -> NoReturn:
    """The event is read from standard input, unless `data` has it."""
    _Hook(location, host, where_installed).run(data)
    os._exit(0)
