"""Where a project and its graph are. Git's files are read, and git is never run."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from loregraph.model.errors import Conflict, InvalidInput, NotFound, Unavailable, quoted, unwritable
from loregraph.model.nodes import digest_of, random_id
from loregraph.model.settings import Settings
from loregraph.store.address import Address, Place, address_of
from loregraph.store.layout import FOLDER as FOLDER
from loregraph.store.layout import is_in_git
from loregraph.system.worktrees import worktree_around

_PROJECT_NOTE = "project"
"""A file beside the graph that names the project's folder, for a git directory that does not lie in it."""


def project_of(graph_file: Path) -> Path:
    """The folder of the project that a graph belongs to. For a file that somebody chose, the folder that holds it."""
    folder = graph_file.parent
    if folder.name == FOLDER:
        return folder.parent
    if not is_in_git(graph_file):
        return folder
    git = folder.parent
    if git.name == ".git":
        return git.parent
    with suppress(OSError):
        return Path(os.path.normpath(git / os.fsdecode((folder / _PROJECT_NOTE).read_bytes())))
    return git


def project_graph(start: Path, home: Path) -> Path:
    """The graph of the project that `start` lies in, whether or not it exists."""
    worktree = worktree_around(start)
    fallback = worktree.main if worktree else start
    in_main = fallback / start.relative_to(worktree.folder) if worktree else start
    inside = [folder for folder in (start, *start.parents) if worktree and folder.is_relative_to(worktree.folder)]
    for folder in (*inside, in_main, *in_main.parents):
        if os.path.isdir(folder / FOLDER) and folder / FOLDER != home:
            return folder / FOLDER / "graph.db"
    return fallback / FOLDER / "graph.db"


def project_folder(start: Path, home: Path) -> Path:
    """The folder that holds the project's graph, or would."""
    return project_graph(start, home).parent.parent


def local_path(name: str, value: object) -> Path:
    """A caller's path, made absolute."""
    if not isinstance(value, str | os.PathLike) or not str(value) or "\0" in str(value):
        raise InvalidInput(f"{name} must be a path, not {quoted(value)}")
    if re.search(r"postgres(ql)?:/", str(value)):  # or it would be a file with a password in its name
        raise InvalidInput(f"{name} must be a path; a postgresql:// URL is given, as text, to --graph or to copy")
    try:
        return Path(os.path.realpath(os.path.expanduser(value)))
    except (OSError, ValueError) as error:
        raise InvalidInput(f"{quoted(value)} is not a usable path: {error}") from None


def place_of(location: object) -> Place:
    if location == ":memory:":
        return None
    if isinstance(location, str) and re.match(r"\s*[\w+]{2,}://", location):
        return address_of(location.strip())
    if "password=" in str(location):
        raise InvalidInput("a graph in PostgreSQL is named by a text that starts with postgresql://")
    return local_path("the graph's location", location)


def locate(location: object, settings: Settings, *, create: bool) -> Place:
    """What a location stands for, by default the project's graph. A file's folder is made."""
    if location is None:
        location = settings.graph or project_graph(local_path("the current folder", "."), settings.home)
    if not isinstance(place := place_of(location), Path):
        return place
    if os.path.isdir(place):
        raise InvalidInput(f"{quoted(place)} is a folder; give the graph's file, such as {FOLDER}/graph.db")
    if not os.path.exists(place):
        if not create:
            raise NotFound(f'no graph at {quoted(place)}; start one with "loregraph ingest ."')
        make_folder(place.parent)
    return place


def spool_of(place: Place, home: Path) -> Path | None:
    """The folder where turns wait for a graph."""
    if isinstance(place, Address):
        return home / "spools" / digest_of(place.name)
    return place and place.with_name(f"{place.stem}.spool")


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if folder.name == FOLDER and not os.path.lexists(folder / ".gitignore"):
            (folder / ".gitignore").write_text("*\n", encoding="utf-8")
    except OSError as error:
        raise Unavailable(f"cannot make the folder {quoted(folder)}: {error.strerror}") from None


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
