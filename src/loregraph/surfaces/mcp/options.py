"""How a server on standard input and output is set up."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from loregraph.graph import Graph


class Options(NamedTuple):
    open_graph: Callable[[], Graph | None]
    """Returns nothing outside a project. It is called once the host has its tools."""
    as_text: bool
    read_only: bool
    watch: str | None
    refresh: bool
    folders: tuple[Path, ...]
    """What the tools may reach beside the project."""
