"""The ordered actions of each recorded episode, from which its nodes are made."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from loregraph.areas.experience import ACTIONS
from loregraph.model.work import Action, Way
from loregraph.store.protocol import Transaction


class Logged(NamedTuple):
    action: Action
    ids: dict[Way, str]
    """The id that it had each way that it came. A host's hook and its transcript may differ on that."""


def logs_of(tx: Transaction, episodes: Collection[str]) -> dict[str, list[Logged]]:
    return {
        id: [Logged(Action(**action), ids) for action, ids in record.value]
        for id, record in tx.records.get(ACTIONS, episodes).items()
    }


def store_log(tx: Transaction, episode: str, log: Sequence[Logged]) -> None:
    blank = Action._field_defaults
    rows = [[{k: v for k, v in one.action._asdict().items() if v != blank.get(k, "")}, one.ids] for one in log]
    tx.records.put(ACTIONS, {episode: rows})


def merged(log: Sequence[Logged], actions: Sequence[Action], way: Way) -> list[Logged]:
    """Returns the log with these actions in it once. A transcript knows better than a hook how one ended."""
    result = list(log)
    for action in actions:
        id = action.id or action.time
        alike = [at for at, one in enumerate(result) if one.action[:2] == action[:2]]
        same = [at for at in alike if id in result[at].ids.values()] or [a for a in alike if way not in result[a].ids]
        if not same:
            result.append(Logged(action, {way: id}))
        elif way not in (old := result[same[0]]).ids:
            result[same[0]] = Logged(action if way == "transcript" else old.action, old.ids | {way: id})
    return result
