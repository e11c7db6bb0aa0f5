"""What the hooks keep of a conversation outside the graph, and its erasure."""

import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from loregraph.engine import spool_files
from loregraph.engine.discovery import find_project
from loregraph.engine.project import is_own_spool, other_spools
from loregraph.engine.relocation import HOOK_LOGS
from loregraph.engine.spool_files import TURN, WORK
from loregraph.model.ids import conversation_id

if TYPE_CHECKING:
    from loregraph.engine.core import Engine

UNANSWERED = "unanswered"
"""The folder in the Loregraph home that has one for each graph, with notes that are named by conversations' ids."""
_ERASED = b"(forgotten)"


def erase(engine: "Engine", conversations: Collection[str]) -> list[str]:
    """Removes the waiting turns and calls, the notes and the logged lines of the conversations with these ids.

    Returns the files that still hold some.
    """
    if engine.spool is None:  # a graph in memory has no hooks
        return []
    files = [note for note in (engine.settings.home / UNANSWERED).glob("*/*") if note.name in conversations]
    for spool in _spools(engine):
        for path, values, _ in (*spool_files.waiting(spool, TURN), *spool_files.waiting(spool, WORK)):
            if values and conversation_id(str(values[0])) in conversations:
                files.append(path)
    spool_files.remove(files)
    left = [file for file in files if os.path.lexists(file)]
    for log in _logs(engine):
        try:
            _erase_lines(log, conversations)
        except OSError:
            left.append(log)
    return [f"the file {file}" for file in left]


def empty_spools(engine: "Engine") -> None:
    for spool in _spools(engine):
        spool_files.empty(spool)


def _spools(engine: "Engine") -> list[Path | None]:
    return [engine.spool, *filter(is_own_spool, other_spools(engine.path, engine.settings.home))]


def _logs(engine: "Engine") -> list[Path]:
    """The hooks of a graph in PostgreSQL write where the project's own would be. No hook writes through a link."""
    home = engine.settings.home
    folders = {home}
    with suppress(OSError):  # the current folder may be gone
        folders.add((engine.path or find_project(Path.cwd(), home).graph).parent)
    logs = (folder / name for folder in sorted(folders) for name in HOOK_LOGS)
    return [log for log in logs if os.path.isfile(log) and not os.path.islink(log) and os.access(log, os.R_OK)]


def _erase_lines(log: Path, conversations: Collection[str]) -> None:
    """Overwrites them where they stand, so that nothing is lost of what other hooks append meanwhile."""
    with open(log, "r+b" if os.access(log, os.W_OK) else "rb") as file:
        for found in re.finditer(rb"(?m)^\S+ (\w+) .*", file.read()):  # the time, the conversation's id, the problem
            if found[1].decode() in conversations:
                file.seek(found.start())
                file.write(_ERASED.ljust(len(found[0])))
