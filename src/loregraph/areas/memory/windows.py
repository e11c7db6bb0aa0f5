"""What an agent holds in its window, so that it is not given the same again."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.lookups import stored_value
from loregraph.language.dates import now
from loregraph.model.errors import Denied, Unavailable
from loregraph.model.work import WINDOWS
from loregraph.store.protocol import Transaction

_KEPT = timedelta(days=30)


class Window(NamedTuple):
    since: int = -(2**62)
    """It holds its conversation's turns from this position on."""
    given: tuple[str, ...] = ()
    """And these other nodes. Among their ids are marks, such as for a file that it has been told of."""


def window_of(tx: Transaction, conversation: str) -> Window:
    since, given = stored_value(tx, WINDOWS, conversation, Window())
    return Window(since, tuple(given))


def note_given(tx: Transaction, conversation: str, ids: Iterable[str]) -> None:
    since, given = window_of(tx, conversation)
    tx.records.put(WINDOWS, {conversation: [since, list(dict.fromkeys([*given, *ids]))]}, now() + _KEPT)


def try_to_note_given(engine: Engine, window: str, ids: Sequence[str]) -> None:
    """If the graph cannot be written, something may be given twice."""
    if ids:
        with suppress(Denied, Unavailable), engine.store.write() as tx:
            note_given(tx, window, ids)


def note_compacted(tx: Transaction, conversation: str) -> None:
    """The agent has lost what it was given, and its own turns so far."""
    last = tx.nodes.last_position(conversation)
    tx.records.put(WINDOWS, {conversation: Window() if last is None else Window(last + 1)}, now() + _KEPT)
