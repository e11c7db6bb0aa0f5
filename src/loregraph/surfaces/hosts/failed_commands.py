"""Tells an agent whose command has failed what came of that error before."""

from collections.abc import Mapping, Sequence

from loregraph.engine import journal
from loregraph.language.actions import action_from
from loregraph.language.errors import complains, key_of, may_have_failed
from loregraph.model.ids import conversation_id
from loregraph.model.work import ERRORS, Action
from loregraph.surfaces.hosts.call import Call


def notes_on_failure(call: Call, actions: Sequence[Action]) -> str:
    """The actions may be in the journal already."""
    for use, action in zip(call.event.uses, actions, strict=True):
        if action.sort == "command" and action.failed:
            return _answer(call, action, journal.read(call.spools[0]))
        if action.sort == "command" and use.failed is None and may_have_failed(use.output, use.subject):
            # The host gives no status, but its transcripts have shown which lines come with a failure.
            error = action_from(use._replace(failed=True)).error
            if complains(error):
                return _answer(call, action._replace(error=error), {})
    return ""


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
    """Whether another conversation may have met the error."""
    from loregraph.store.glance import value_of

    met = value_of(call.place, (ERRORS, key), [])
    return met is None or any(one["conversation"] != own for one in met)
