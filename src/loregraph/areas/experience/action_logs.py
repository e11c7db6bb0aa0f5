"""The ordered actions of each recorded episode, from which its nodes are made."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from loregraph.areas.experience import ACTIONS
from loregraph.language.dates import now
from loregraph.model.ids import digest_of
from loregraph.model.work import Action, Way
from loregraph.store.protocol import Transaction


class Logged(NamedTuple):
    action: Action
    """Its id is unique in the log, and its time is in UTC."""
    ids: dict[Way, str]
    """A digest of the id that it had each way that it came. A host's hook and its transcript may differ on that."""


Log = list[Logged]


def logs_of(tx: Transaction, episodes: Collection[str]) -> dict[str, Log]:
    return {
        id: [Logged(Action(**action), ids) for action, ids in record.value]
        for id, record in tx.records.get(ACTIONS, episodes).items()
    }


def store_log(tx: Transaction, episode: str, log: Sequence[Logged]) -> None:
    """What a field lacks is left out, though an exit code of 0 is kept."""
    rows = [[{k: v for k, v in action._asdict().items() if v or type(v) is int}, ids] for action, ids in log]
    tx.records.put(ACTIONS, {episode: rows})


def actions_in(log: Iterable[Logged]) -> list[Action]:
    return [one.action for one in log]


def call_id(episode: str, action: Action) -> str:
    """Returns the id of the `tool_call` that stands for a logged command."""
    return digest_of(episode, action.id)


def forgotten_call_key(episode: str, action: Action) -> str:
    """Returns the key of the record that keeps a forgotten command out of its episode, whichever way it comes."""
    return digest_of(episode, action.sort, action.subject)


def merged(log: Sequence[Logged], actions: Sequence[Action], way: Way) -> Log:
    """Returns the log with these actions in it once. A transcript knows better than a hook how one ended."""
    result, places = list(log), dict[tuple[str, str], list[int]]()
    for at, one in enumerate(log):
        places.setdefault(one.action[:2], []).append(at)
    for action in actions:
        id, alike = digest_of(action.id or action.time)[:8], places.setdefault(action[:2], [])
        action = action._replace(time=_in_utc(action.time, result[-1].action.time if result else ""))
        same = [at for at in alike if _is_same(result[at], action, id, way)]
        same = same or [at for at in alike if way not in result[at].ids]
        if not same:
            alike.append(len(result))
            result.append(Logged(action._replace(id=digest_of(id, action.subject, str(len(result)))), {way: id}))
        elif way not in result[same[0]].ids:
            old, ids = result[same[0]]
            # The hook has seen the branch itself, while a transcript may name only that on which it began.
            branch = (action.branch or old.branch) if way == "live" else (old.branch or action.branch)
            both = _completed(old, action) if way == "transcript" else old
            result[same[0]] = Logged(both._replace(branch=branch), ids | {way: id})
    return sorted(result, key=lambda one: one.action.time)


def _is_same(logged: Logged, action: Action, id: str, way: Way) -> bool:
    """A host may give a call no id of its own. Its hook then tells of another call if that has ended otherwise."""
    if id not in logged.ids.values():
        return False
    if way == "transcript" or "transcript" in logged.ids:
        return True
    old = logged.action
    return (old.error, [*old.removed], [*old.added]) == (action.error, [*action.removed], [*action.added])


def _completed(live: Action, read: Action) -> Action:
    kept = {name: getattr(live, name) for name in ("commit", "symbols", "renamed_to") if not getattr(read, name)}
    return read._replace(id=live.id, undone_by=live.undone_by, undoes=live.undoes, **kept)


def _in_utc(time: str, previous: str) -> str:
    """Returns it in a form that sorts. An action without a time follows the previous one."""
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(time)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC).isoformat(timespec="microseconds")
    return previous or now().isoformat(timespec="microseconds")
