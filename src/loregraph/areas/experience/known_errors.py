"""Tells of known errors: when a command has just failed, in the brief, and to whoever asks."""

import os
from collections.abc import Mapping, Sequence

from loregraph.areas.experience import KNOWN_ERROR
from loregraph.areas.experience.encounters import Encounter, encounters_in
from loregraph.areas.experience.error_history import History
from loregraph.areas.experience.lessons import RECURRING, stored_encounters
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.manifest import Section
from loregraph.engine.retrieval.packer import Packer
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.language.errors import failure_in, key_of
from loregraph.language.quoting import quote
from loregraph.language.secrets import mask
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.model.work import Action

_TOKENS = 300
_MOST_IN_BRIEF = 3


def recall(engine: Engine, failure: Action, conversation: str, waiting: Mapping[str, Sequence[Action]]) -> str:
    """Returns a block on what came of this error before, or nothing unless another conversation has met it.

    `waiting` has the actions that are not recorded yet, apart from this one, by the id of their conversation.
    """
    key = key_of(failure.error, failure.subject)
    with engine.store.read() as tx:
        met, lesson = stored_encounters(tx, [key]).get(key, []), tx.nodes.get([key]).get(key)
        forgotten = tx.records.get(FORGOTTEN, [key, *waiting])
    if key in forgotten:
        return ""
    for id in waiting.keys() - forgotten.keys():
        noted = encounters_in(id, [(id, _from_its_folder(action)) for action in waiting[id]]).get(key, [])
        recorded = {one.time for one in met if one.conversation == id}  # by another process, just now
        met += [one for one in noted if one.time not in recorded]
    known = [one for one in met if one.conversation != conversation]
    if not known or (lesson and lesson.lifecycle != "active"):
        return ""
    history = History(_most_alike(known, failure))
    was_told = any(one.conversation == conversation and failure.subject in one.failed for one in met)
    if was_told and not history.is_lesson:
        return ""
    ref, packer = lesson.id if lesson else history.latest.episodes[-1], Packer(_TOKENS)
    caution = ". It gives no cause, so the cause may differ this time" if history.is_vague else ""
    packer.put("", f"[{ref}] {history.latest.time[:10]} This error was met before, {history.count}{caution}")
    for line in (history.latest.error.partition("\n")[0], *history.lines()):
        if line:
            packer.put("", quote(line))
    return packer.text()


def _from_its_folder(action: Action) -> Action:
    if action.sort == "edit" and action.folder:
        return action._replace(subject=action.subject.removeprefix(os.path.join(action.folder, "")))
    return action


def _most_alike(known: list[Encounter], failure: Action) -> list[Encounter]:
    """One message may have several causes, so the times when this very command met it tell most."""
    same = [one for one in known if failure.subject in one.failed]
    fixes = {one.changes.command for one in same if one.is_solved}
    return [one for one in known if one in same or fixes.intersection(one.failed)] if fixes else known


def recurring(engine: Engine, conversation: str | None) -> Section:
    """Returns the errors that most conversations have made."""
    with engine.store.read() as tx:
        ids = tx.nodes.ids(Filter(kinds=(KNOWN_ERROR,), status=RECURRING))
        histories = {id: History(met) for id, met in stored_encounters(tx, ids).items()} if ids else {}
    worst = sorted(histories, key=lambda id: (histories[id].conversations, histories[id].latest.time), reverse=True)
    lines = [(id, f"{id} {histories[id].in_brief()}") for id in worst[:_MOST_IN_BRIEF]]
    return Section("[errors] These keep coming back", lines)


def listed(engine: Engine, output: str | None, limit: int) -> list[Node]:
    """Returns the lessons that were met last, or that of the error in a command's output."""
    ids = None if output is None else (key_of(mask(failure_in(output, failed=True) or ""), ""),)
    with engine.store.read() as tx:
        lessons = nodes_in(tx, Filter(ids=ids, kinds=(KNOWN_ERROR,)))
    return sorted(lessons, key=lambda lesson: lesson.date, reverse=True)[:limit]
