"""What the hooks keep of a conversation outside the graph, and its erasure."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from loregraph.engine import spool_files
from loregraph.engine.discovery import find_project
from loregraph.engine.project import other_spools
from loregraph.engine.spool_files import TURN, WORK
from loregraph.model.ids import conversation_id
from loregraph.system.privacy import write_private

if TYPE_CHECKING:
    from loregraph.engine.core import Engine

UNANSWERED = "unanswered"
"""The folder in the Loregraph home that has one for each graph, with notes that are named by conversations' ids."""


def erase(engine: "Engine", conversations: Collection[str]) -> None:
    """Removes the waiting turns and calls, the notes and the logged lines of the conversations with these ids."""
    home = engine.settings.home
    files = [note for note in (home / UNANSWERED).glob("*/*") if note.name in conversations]
    for spool in (engine.spool, *other_spools(engine.path, home)):
        for path, values, _ in (*spool_files.waiting(spool, TURN), *spool_files.waiting(spool, WORK)):
            if values and conversation_id(str(values[0]).strip()) in conversations:
                files.append(path)
    spool_files.remove(files)
    for folder in _log_folders(engine):
        for name in ("hook.log", "hook.old"):
            _erase_lines(folder / name, conversations)


def _log_folders(engine: "Engine") -> set[Path]:
    """The hooks of a graph in PostgreSQL write where the project's own would be."""
    home = engine.settings.home
    with suppress(OSError):  # the current folder may be gone
        return {home, (engine.path or find_project(Path.cwd(), home).graph).parent}
    return {home}


def _erase_lines(log: Path, conversations: Collection[str]) -> None:
    """A line's second word is the id of its conversation."""
    with suppress(OSError):  # there is none, or it is another's
        lines = log.read_bytes().splitlines(keepends=True)
        kept = [line for line in lines if b"".join(line.split()[1:2]).decode("latin-1") not in conversations]
        if kept != lines and not log.is_symlink():
            write_private(log, b"".join(kept))
