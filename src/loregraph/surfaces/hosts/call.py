"""One run of the hook: its event, and the graph that it works on."""

import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from loregraph.engine.configuration import graph_setting, home
from loregraph.engine.project import other_spools, place_of, project_named
from loregraph.hosts.events import Event
from loregraph.hosts.host import Host
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput
from loregraph.model.frozen import frozen
from loregraph.model.ids import window_id
from loregraph.model.settings import NO_MODEL
from loregraph.store.address import Place
from loregraph.store.layout import spool_of

if TYPE_CHECKING:
    from loregraph.graph import Graph
    from loregraph.surfaces.hosts.unanswered import Unanswered


class Call:
    def __init__(
        self,
        host: Host,
        event: Event,
        default_graph: Path,
        named_graph: str | None,
        note: Callable[[str], None],
        tell: Callable[[str], None],
        at_deadline: list[Callable[[], None]],
    ) -> None:
        self.host, self.event = host, event
        self.default_graph, self.named_graph = default_graph, named_graph
        self.note = note
        """Writes a line to hook.log."""
        self.tell = tell
        """Shows the person a message, which the model does not get."""
        self.at_deadline = at_deadline
        """What must still be done if the hook has to give up."""

    @cached_property
    def graph(self) -> str:
        return self.named_graph or graph_setting() or str(self.default_graph)

    @cached_property
    def place(self) -> Place:
        place = place_of(self.graph)
        return project_named(place, home()).graph if isinstance(place, Path) else place

    @cached_property
    def spools(self) -> list[Path]:
        """The graph's own, and those for when that cannot be written."""
        place = self.place
        if (folder := spool_of(place, home())) is None:
            raise InvalidInput("a graph in memory would not outlast the hook")
        return [folder, *other_spools(place, home())]

    @property
    def conversation(self) -> str:
        return checks.text("session_id", self.event.conversation, limits.TITLE_CHARACTERS).strip()

    @property
    def window(self) -> str:
        """The id under which is noted what the event's agent has been given."""
        return window_id(self.conversation, str(self.event.agent or ""))

    @property
    def transcript(self) -> str | None:
        path = os.path.expanduser(str(self.event.transcript))
        return path if path.endswith(".jsonl") and os.path.isfile(path) else None

    @property
    def unanswered(self) -> "Unanswered":
        from loregraph.surfaces.hosts.unanswered import Unanswered

        return Unanswered.of(self.graph, self.conversation)

    def open(self, timeout: float = 0.5) -> "Graph":
        from loregraph.graph import open as open_graph

        return open_graph(self.named_graph, embedding_model=NO_MODEL, timeout=timeout)


@frozen
class Handler:
    handle: Callable[[Call], str | None]
    seconds: float
    """After these, the hook gives up."""
    is_for_host: bool = True
    """False for our own events."""
