"""The graph behind a server on standard input and output, and the work that goes on beside its calls."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from loregraph.engine.configuration import home
from loregraph.engine.discovery import APART, find_project
from loregraph.engine.project import current_folder
from loregraph.engine.reach import Granted
from loregraph.graph import Graph, engine_of
from loregraph.graph import open as open_graph
from loregraph.language.secrets import mask
from loregraph.model.errors import LoregraphError, NotFound
from loregraph.store.layout import files_of
from loregraph.surfaces.background import working
from loregraph.surfaces.callers import LocalCaller
from loregraph.surfaces.catalogue import OPERATIONS
from loregraph.surfaces.mcp.options import Options


class Session:
    """Serves an empty graph in memory until the project has one, which the first write creates."""

    caller: LocalCaller
    """It is there inside `around`."""

    def __init__(self, options: Options, running: ExitStack) -> None:
        self._options, self._running = options, running
        self._opening = threading.Lock()
        self._is_open = self._is_waiting = False

    def open(self) -> None:
        """Opens the graph ahead of the first call. If that fails, each call tries again and reports the cause."""
        try:
            with self._opening:
                self._open()
        except LoregraphError as error:
            _warn(mask(f"cannot open the graph: {error}"))

    def _open(self) -> None:
        if not self._is_open:
            graph = self._options.open_graph()
            self.caller = self._started(graph) if graph else self._caller(open_graph(":memory:"), lambda: None)
            self._is_open, self._is_waiting = True, graph is None

    @contextmanager
    def around(self, name: str, arguments: Mapping[str, Any]) -> Iterator[None]:
        with self._opening:
            self._open()
            if self._is_waiting:
                with suppress(NotFound):
                    self.caller, self._is_waiting = self._started(open_graph(create=False)), False
            operation = OPERATIONS[name].operation
            if self._is_waiting and operation.effect != "reads" and not operation.personal:
                self.caller.checked(name, arguments)
                with self._first_write():
                    yield
                return
        yield

    @contextmanager
    def _first_write(self) -> Iterator[None]:
        """One that fails leaves no graph, since its folder would turn the hooks on."""
        file = find_project(current_folder(), home()).graph
        had_folder, waiting = os.path.isdir(file.parent), self.caller
        graph = open_graph()
        self.caller = self._caller(graph, lambda: None)
        is_kept = True
        try:
            yield
        except LoregraphError:
            is_kept = not _remove_if_empty(graph, file, with_folder=not had_folder)
            raise
        finally:
            self.caller, self._is_waiting = self._started(graph) if is_kept else waiting, not is_kept
            self.caller.on_write()

    def _started(self, graph: Graph) -> LocalCaller:
        read_only, watch, refresh = self._options.read_only, self._options.watch, self._options.refresh
        self._running.enter_context(graph)
        work = working(graph, read_only=read_only, watch=watch, refreshing=refresh, warn=_warn, patience=1)
        return self._caller(graph, self._running.enter_context(work))

    def _caller(self, graph: Graph, on_write: Callable[[], None]) -> LocalCaller:
        engine_of(graph).kept(Granted).folders = self._options.folders
        return LocalCaller(Graph(engine_of(graph).for_model()), on_write)


def _remove_if_empty(graph: Graph, file: Path, *, with_folder: bool) -> bool:
    """The write lock keeps another process from storing something meanwhile."""
    try:
        with engine_of(graph).store.write() as tx:
            if tx.last_change():
                return False
            file.unlink()
    except (LoregraphError, OSError):
        if os.path.exists(file):
            return False
    graph.close()
    with suppress(OSError):
        for sidecar in files_of(file)[1:]:
            sidecar.unlink(missing_ok=True)
        if with_folder:
            for name in (".gitignore", APART):
                file.with_name(name).unlink(missing_ok=True)
            file.parent.rmdir()
    return True


def _warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)
