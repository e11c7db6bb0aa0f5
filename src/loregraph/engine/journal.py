"""Where the hook notes each use of a tool, without opening the graph, until its exchange is recorded.

Each event has a file of its own in the spool, so hooks that run at once need no lock.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from loregraph.engine import spool_files
from loregraph.engine.spool_files import WORK
from loregraph.model.work import Action


def append(spools: Sequence[Path], conversation: str, actions: Sequence[Action]) -> None:
    """`conversation` is the host's name for it."""
    spool_files.leave(spools, WORK, [conversation, [action._asdict() for action in actions]])


def size(spool: Path | None) -> int:
    """Returns how many calls wait."""
    return len(spool_files.paths_in(spool, WORK))


def read(spool: Path | None) -> dict[str, list[Action]]:
    """Returns each conversation's actions by its name, and leaves them where they are."""
    found = _by_conversation(spool).items()
    return {name: [action for actions in files.values() for action in actions] for name, files in found}


def take(spool: Path | None) -> Iterator[tuple[str, list[Action]]]:
    """Yields each conversation's name and actions. They are removed when the caller comes back for more.

    What is damaged, or came with a copy of the project, is removed unread.
    """
    unread = set(spool_files.paths_in(spool, WORK))
    found = _by_conversation(spool)
    unread.difference_update(*found.values())
    spool_files.remove(unread)
    spool_files.remove_abandoned(spool)
    for conversation, files in found.items():
        yield conversation, [action for actions in files.values() for action in actions]
        spool_files.remove(files)


def _by_conversation(spool: Path | None) -> dict[str, dict[Path, list[Action]]]:
    found: dict[str, dict[Path, list[Action]]] = {}
    for path, values, ours in spool_files.waiting(spool, WORK):
        with suppress(ValueError, TypeError):
            conversation, rows = values
            if ours:
                found.setdefault(str(conversation), {})[path] = [Action(**row) for row in rows]
    return found
