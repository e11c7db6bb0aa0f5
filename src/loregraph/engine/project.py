"""What a graph's location stands for, and the files that go with it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from loregraph.engine.discovery import Project, find_project, keep_hooks_on
from loregraph.engine.relocation import (
    HOOK_LOGS,
    is_planted,
    is_tracked_or_linked,
    moved_graph,
    old_places,
    waiting_graph,
)
from loregraph.model.errors import Conflict, InvalidInput, NotFound, Unavailable, quoted, unwritable
from loregraph.model.ids import digest_of, random_id
from loregraph.model.settings import Settings
from loregraph.store import layout
from loregraph.store.address import Place, address_of
from loregraph.store.layout import FOLDER, project_of
from loregraph.system.privacy import restrict, restrict_folder

_PRIVATE_FOLDERS = ("profiles", "captures", "spools")
_PRIVATE_FILES = ("tools.db", *HOOK_LOGS)


def project_folder(start: Path, home: Path) -> Path:
    """The top of the project that `start` lies in: for a repository, that of its main worktree."""
    return find_project(start, home).folder


def current_folder() -> Path:
    return local_path("the current folder", ".")


def enter(folder: Path, location: str | None) -> str | None:
    """Makes a folder the current one. Returns the location, and rewrites our variables, so that they mean the same."""
    if os.environ.get("LOREGRAPH_HOME"):
        os.environ["LOREGRAPH_HOME"] = str(local_path("LOREGRAPH_HOME", os.environ["LOREGRAPH_HOME"]))
    if os.environ.get("LOREGRAPH_GRAPH"):
        os.environ["LOREGRAPH_GRAPH"] = _absolute(os.environ["LOREGRAPH_GRAPH"])
    location = location and _absolute(location)
    try:
        os.chdir(folder)
    except OSError as error:
        raise InvalidInput(f"cannot enter the folder {quoted(folder)}: {error.strerror}") from None
    return location


def _absolute(location: str) -> str:
    place = place_of(location)
    return str(place) if isinstance(place, Path) else location


def local_path(name: str, value: object) -> Path:
    """A caller's path, made absolute."""
    if not isinstance(value, str | os.PathLike) or not str(value) or "\0" in str(value):
        raise InvalidInput(f"{name} must be a path, not {quoted(value)}")
    if "postgres:/" in str(value) or "postgresql:/" in str(value):  # or a file would have a password in its name
        raise InvalidInput(f"{name} must be a path; a postgresql:// URL is given, as text, to --graph or to copy")
    try:
        return Path(os.path.realpath(os.path.expanduser(value)))
    except (OSError, ValueError) as error:
        raise InvalidInput(f"{quoted(value)} is not a usable path: {error}") from None


def place_of(location: object) -> Place:
    if location == ":memory:":
        return None
    if isinstance(location, str) and "://" in location and re.match(r"\s*[\w+]{2,}://", location):
        return address_of(location.strip())
    if "password=" in str(location):
        raise InvalidInput("a graph in PostgreSQL is named by a text that starts with postgresql://")
    return local_path("the graph's location", location)


def locate(location: object, settings: Settings, *, create: bool, even_if_merged: bool = False) -> Place:
    """What a location stands for, by default the project's graph. A file's folder is made."""
    by_default = location is None and not settings.graph
    if location is None and settings.graph:
        with suppress(InvalidInput):  # the current folder may be gone
            keep_hooks_on(current_folder(), settings.home)
    place = None if by_default else place_of(settings.graph if location is None else location)
    if isinstance(place, Path):
        project = project_named(place, settings.home, even_if_merged=even_if_merged)
    elif by_default:
        project = find_project(current_folder(), settings.home)
    else:
        return place
    file = moved_graph(project.repository, settings.timeout) if project.repository else project.graph
    if os.path.isdir(file):
        raise InvalidInput(f"{quoted(file)} is a folder; give the graph's file, such as {quoted(file / layout.FILE)}")
    if not os.path.exists(file):
        if not create:
            raise _missing(project, settings.home, by_default)
        make_folder(project)
    elif project.repository:
        layout.follow_checkout(project.repository)
    _keep_private(file, settings.home)
    return file


def project_named(file: Path, home: Path, *, even_if_merged: bool = False) -> Project:
    """`.loregraph/graph.db` at the top of a repository names that repository's graph, unless it is another.

    One that has been brought in is no longer another, except with `even_if_merged`.
    """
    repository = layout.repository_of_old_place(file)
    if repository is None:
        return Project(file)
    own = Project(layout.graph_in_git(repository), repository)
    if not os.path.lexists(file):
        return find_project(repository.folder, home)
    is_due = not os.path.exists(own.graph) or os.path.exists(layout.move_lock(own.graph))
    if (is_due and waiting_graph(repository) == file) or not os.path.lexists(file):
        return own
    if not is_due and not even_if_merged:
        from loregraph.engine.other_graphs import is_merged

        if is_merged(file, own.graph) and not is_tracked_or_linked(file):
            return own
    return Project(file)


def _missing(project: Project, home: Path, by_default: bool) -> NotFound:
    from loregraph.engine.other_graphs import notices_for

    notices = notices_for(project, current_folder(), home) if by_default else []
    advice = ['start one with "loregraph ingest ."', *(notice.text for notice in notices)]
    return NotFound(f"no graph at {quoted(project.graph)}; {'; '.join(advice)}")


def make_folder(project: Project) -> None:
    try:
        project.make_folder()
    except OSError as error:
        cause = f"{error.strerror}{layout.read_only_advice(project.graph)}"
        raise Unavailable(f"cannot make the folder {quoted(project.graph.parent)}: {cause}") from None


def _keep_private(file: Path, home: Path) -> None:
    """The store sees to the file itself."""
    if layout.is_of_project(file):
        restrict_folder(file.parent)
    for name in _PRIVATE_FOLDERS:
        restrict_folder(home / name)
    restrict(*(home / name for name in _PRIVATE_FILES))


def lasting_name(place: Path | str) -> str:
    """What the person's home knows a graph by. It stays the same when the graph moves into a git directory."""
    if isinstance(place, Path) and layout.is_in_git(place):
        return str(layout.graph_in_folder(project_of(place)))
    return str(place)


def other_spools(place: Place, home: Path) -> list[Path]:
    """Where turns wait for a repository's graph when they could not be left beside it."""
    if not isinstance(place, Path) or not layout.is_of_project(place):
        return []
    spools = [home / "spools" / digest_of(lasting_name(place))]
    repository = layout.repository_around(project_of(place)) if layout.is_in_git(place) else None
    for old in old_places(repository) if repository else ():
        spools.append(old.with_suffix(".spool"))
    return spools


def is_own_spool(folder: Path) -> bool:
    """False for one that may have come with a clone."""
    return folder.parent.name != FOLDER or not is_planted(folder)


@contextmanager
def new_file(path: Path, what: str) -> Iterator[Path]:
    """Gives a private file to fill, which appears at the path only when it is whole and on the disk."""
    if os.path.lexists(path):
        raise Conflict(f"{quoted(path)} exists; the {what} overwrites nothing, so choose another path")
    partial = path.with_name(f".{random_id()}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch(0o600)
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.rename(path)
    except OSError as error:
        raise unwritable(f"the {what} {quoted(path)}", error) from None
    finally:
        with suppress(OSError):
            partial.unlink()
