"""Tells of the edits of a file that were tried and taken back."""

from collections.abc import Sequence
from pathlib import Path

from loregraph.areas.experience.action_logs import actions_in, logs_of
from loregraph.areas.experience.lookups import AFTER, episodes_that, outcome_texts
from loregraph.areas.experience.paths import ProjectPaths
from loregraph.areas.experience.status import standing_failure, while_tried
from loregraph.engine.core import Engine
from loregraph.engine.manifest import FileNote
from loregraph.engine.project import current_folder
from loregraph.language.names import one_line
from loregraph.language.narration import gist_of
from loregraph.model.nodes import INGESTED, Node
from loregraph.model.work import Action
from loregraph.store.protocol import Transaction

_MOST_SYMBOLS = 2
_LONGEST_PART = 140  # characters of a request, an error or a reply


def on_file(engine: Engine, file: Path) -> list[FileNote]:
    path = ProjectPaths(engine).path_of(str(file), str(current_folder()))
    if not path:
        return []
    with engine.store.read() as tx:
        episodes = [episode for episode in episodes_that(tx, "undone", [path]) if INGESTED not in episode.props]
        logs = logs_of(tx, [episode.id for episode in episodes]) if episodes else {}
        tried = [(episode, while_tried(actions_in(logs.get(episode.id, ())), path)) for episode in episodes]
        return [_note(tx, episode, actions, path) for episode, actions in tried if actions]


def _note(tx: Transaction, episode: Node, actions: Sequence[Action], path: str) -> FileNote:
    """Says what was asked, what failed while the edits stood, why they were taken back, and what the agent said."""
    undone = [action for action in actions if action.undone_by and path in (action.subject, action.renamed_to)]
    symbols = list(dict.fromkeys(name for action in undone for name in action.symbols))[:_MOST_SYMBOLS]
    citation = f"{episode.date.date()} earlier attempt, undone" + (f" (about {', '.join(symbols)})" if symbols else "")
    failure = standing_failure(actions)
    undoer = tx.nodes.get({undone[-1].undone_by} - {episode.id}).get(undone[-1].undone_by)
    parts = {
        "": _request(episode),
        "then failed: ": failure.error.partition("\n")[0] if failure else "",
        "undone for: ": _request(undoer) if undoer else "",
        "reply: ": gist_of(outcome_texts(tx, [episode]).get(episode.id, "")),
    }
    text = " — ".join(label + one_line(part, _LONGEST_PART) for label, part in parts.items() if part)
    return FileNote(episode.id, episode.date, citation, text, str(episode.props.get("conversation", "")))


def _request(episode: Node) -> str:
    """The title of a bare "yes" also says what it answered."""
    return episode.title if AFTER in episode.title else episode.body
