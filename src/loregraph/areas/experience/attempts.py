"""Tells of the edits of a file that were tried and taken back."""

from collections.abc import Iterator
from pathlib import Path

from loregraph.areas.experience.lookups import Attempt, undone_attempts
from loregraph.areas.experience.paths import ProjectPaths
from loregraph.engine.core import Engine
from loregraph.engine.manifest import FileNote
from loregraph.engine.project import current_folder
from loregraph.model.nodes import INGESTED

_MOST_SYMBOLS = 2


def on_file(engine: Engine, file: Path) -> Iterator[FileNote]:
    path = ProjectPaths(engine).path_of(str(file), str(current_folder()))
    with engine.store.read() as tx:
        attempts = undone_attempts(tx, path) if path else []
    return (_note(attempt) for attempt in attempts if INGESTED not in attempt.episode.props)


def _note(attempt: Attempt) -> FileNote:
    episode, symbols = attempt.episode, ", ".join(attempt.symbols[:_MOST_SYMBOLS])
    citation = f"{episode.date.date()} earlier attempt, undone" + (f" (about {symbols})" if symbols else "")
    error = attempt.error.partition("\n")[0]
    text = f"{episode.title} — then failed: {error}" if error else episode.title
    return FileNote(episode.id, episode.date, citation, text, str(episode.props.get("conversation", "")))
