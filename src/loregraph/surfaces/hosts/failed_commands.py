"""Tells an agent whose command has failed what came of that error before."""

from collections.abc import Mapping, Sequence

from loregraph.engine import journal
from loregraph.language.errors import errors_in, key_of
from loregraph.model.ids import conversation_id
from loregraph.model.work import ERRORS, Action
from loregraph.surfaces.hosts.call import Call


def notes_on_failure(call: Call, actions: Sequence[Action]) -> str:
    """The actions may be in the journal already."""
    failure = next((action for action in actions if action.failed and action.sort == "command"), None)
    if failure is None:
        return ""
    unrecorded = journal.read(call.spools[0])
    answers = (_answer(call, failure._replace(error=error), unrecorded) for error in errors_in(failure.error))
    return next(filter(None, answers), "")


def _answer(call: Call, failure: Action, unrecorded: Mapping[str, Sequence[Action]]) -> str:
    key, own = key_of(failure.error, failure.subject), conversation_id(call.conversation)
    waiting = {}
    for name, noted in unrecorded.items():
        earlier = [action for action in noted if action.time != failure.time]
        if any(action.failed and key_of(action.error, action.subject) == key for action in earlier):
            waiting[conversation_id(name)] = earlier
    if waiting.keys() <= {own} and not _may_be_stored(call, key, own):
        return ""
    from loregraph.areas.experience.known_errors import recall
    from loregraph.graph import engine_of

    with call.open() as graph:
        return recall(engine_of(graph), failure, own, waiting)


def _may_be_stored(call: Call, key: str, own: str) -> bool:
    """A conversation's own error can be news to it only if it has got past it."""
    from loregraph.store.glance import value_of

    met = value_of(call.place, (ERRORS, key), [])
    return met is None or any(one["conversation"] != own or one["is_past"] for one in met)
