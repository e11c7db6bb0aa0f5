"""What an agent holds in its window, so that it is not given the same again."""

from collections.abc import Iterable
from datetime import timedelta
from typing import NamedTuple

from loregraph.engine.lookups import stored_value
from loregraph.language.dates import now
from loregraph.store.protocol import Transaction

_WINDOWS = "windows"
_KEPT = timedelta(days=30)


class Window(NamedTuple):
    since: int = -(2**62)
    """It holds its conversation's turns from this position on."""
    given: tuple[str, ...] = ()
    """And these other nodes."""


def window_of(tx: Transaction, conversation: str) -> Window:
    since, given = stored_value(tx, _WINDOWS, conversation, Window())
    return Window(since, tuple(given))


def note_given(tx: Transaction, conversation: str, ids: Iterable[str]) -> None:
    since, given = window_of(tx, conversation)
    tx.records.put(_WINDOWS, {conversation: [since, list(dict.fromkeys([*given, *ids]))]}, now() + _KEPT)


def note_compacted(tx: Transaction, conversation: str) -> None:
    """The agent has lost what it was given, and its own turns so far."""
    last = tx.nodes.last_position(conversation)
    tx.records.put(_WINDOWS, {conversation: Window() if last is None else Window(last + 1)}, now() + _KEPT)
