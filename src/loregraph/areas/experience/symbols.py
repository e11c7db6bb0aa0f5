"""Works out which symbols an action touched, from the digests of its lines. When in doubt, it names none."""

from collections.abc import Collection
from datetime import datetime
from functools import lru_cache

from loregraph.areas.experience.action_logs import Log
from loregraph.areas.experience.paths import ProjectPaths
from loregraph.engine.lookups import read_from
from loregraph.language.actions import line_digest
from loregraph.model.nodes import Node
from loregraph.model.work import Action
from loregraph.store.protocol import Transaction

_MOSTLY = 0.8
_TELLING = 6  # characters; a shorter line, such as `else:`, says nothing of where it is


class SymbolFinder:
    """Keeps the lines of each file that it has read, so it serves for one run."""

    def __init__(self, paths: ProjectPaths) -> None:
        self._paths = paths
        self._files: dict[str, _Lines] = {}

    def with_symbols(self, tx: Transaction, log: Log, only: Collection[str] | None = None) -> Log:
        """Returns the log with symbols for the actions that had none, on any file or `only` on these."""
        waiting = {
            at: action
            for at, (action, _) in enumerate(log)
            if (action.removed or action.added or action.unchanged) and not action.symbols
            if only is None or action.subject in only
        }
        unread = {action.subject for action in waiting.values()} - self._files.keys()
        for path, file in self._paths.files(tx, unread).items() if unread else ():
            self._files[path] = _Lines(read_from(tx, file.source))
        result = list(log)
        for at, action in waiting.items():
            if action.subject in self._files and (symbols := self._files[action.subject].symbols_of(action)):
                result[at] = log[at]._replace(action=action._replace(symbols=symbols))
        return result


@lru_cache(maxsize=5000)
def _digests_of(text: str) -> tuple[list[str], list[str]]:
    """Returns those of its telling lines, and those of the rest."""
    lines = set(map(str.strip, text.splitlines()))
    telling = {line for line in lines if len(line) >= _TELLING}
    return list(map(line_digest, telling)), list(map(line_digest, lines - telling))


class _Lines:
    """The lines of a file as the graph has it, which may be before or after an edit, or long after."""

    def __init__(self, nodes: Collection[Node]) -> None:
        self._read_at = max((node.updated_at for node in nodes), default=None)
        self._owners: dict[str, list[Node]] = {}
        self._telling: set[str] = set()
        for node in nodes:
            telling, short = _digests_of(node.body)
            self._telling.update(telling)
            for digest in (*telling, *short):
                self._owners.setdefault(digest, []).append(node)

    def symbols_of(self, action: Action) -> list[str]:
        if action.sort == "read":
            return self._holding(action.unchanged)
        is_later = self._read_at is not None and self._read_at >= datetime.fromisoformat(action.time)
        was_removed = bool(action.removed) and not self._has(action.removed)
        if self._has(action.added) and (is_later or was_removed):
            return self._holding(action.added, action.unchanged)
        return self._holding(action.removed, action.unchanged)

    def _has(self, digests: Collection[str]) -> bool:
        return sum(digest in self._owners for digest in digests) >= _MOSTLY * len(digests) > 0

    def _holding(self, digests: Collection[str], around: Collection[str] = ()) -> list[str]:
        """Returns the symbols that alone have one of the lines, if the file has these lines and those around them."""
        if not self._has(digests) or (around and not any(digest in self._owners for digest in around)):
            return []
        found = []
        for digest in filter(self._telling.__contains__, digests):
            owners = self._owners.get(digest, [])
            parents = {node.parent for node in owners}  # whose text repeats the first lines of their parts
            owners = [node for node in owners if node.id not in parents]
            if len(owners) > 1 and around:
                owners = [node for node in owners if all(node in self._owners.get(line, ()) for line in around)]
            if len(owners) == 1 and owners[0].parent and "signature_digest" in owners[0].props:
                found.append(owners[0].title)
        return list(dict.fromkeys(found))
