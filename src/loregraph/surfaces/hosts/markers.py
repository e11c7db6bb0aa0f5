"""Small files beside a project's graph: which hosts it was installed into, and when their hooks last ran."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from loregraph.engine.discovery import Project
from loregraph.engine.relocation import waiting_graph

if TYPE_CHECKING:
    from datetime import datetime


def installed_marker(graph: Path, host: str) -> Path:
    """Where it exists, the hook and the server in the person's own settings act. It moves with the project."""
    return graph.with_name(f"{host}.installed")


def is_installed(project: Project, host: str) -> bool:
    """After `git init`, the marker lies with a graph that has yet to be moved."""
    if installed_marker(project.graph, host).exists():
        return True
    waiting = waiting_graph(project.repository) if project.repository else None
    return waiting is not None and installed_marker(waiting, host).exists()


def note_run(graph: Path, host: str) -> None:
    with suppress(OSError):  # the folder may be read-only
        if not (marker := _run_marker(graph, host)).is_symlink():  # as a cloned repository could hold
            marker.touch(0o600)


def last_run(graph: Path, host: str) -> "datetime | None":
    from datetime import UTC, datetime

    with suppress(OSError):
        return datetime.fromtimestamp(_run_marker(graph, host).stat().st_mtime, UTC)
    return None


def _run_marker(graph: Path, host: str) -> Path:
    return graph.with_name(f"{host}.ran")
