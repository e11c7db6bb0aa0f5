"""Which servers the person has synced, and which of their tools they have allowed.

It is kept in their home and not in the graph, which may have come with a cloned repository, or be a team's.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.lookups import stored_value
from loregraph.engine.project import lasting_name, locate
from loregraph.model.errors import Denied, NotFound, quoted
from loregraph.model.ids import digest_of
from loregraph.store import open_store
from loregraph.store.protocol import Store

if TYPE_CHECKING:
    from loregraph.areas.tools.configuration import Entry

EVERY = "*"


class Grant(NamedTuple):
    file: str
    project: str
    digest: str
    program: str
    allowed: list[str]

    def entry(self, server: str) -> "Entry":
        """What the file says of the server, if that is still what the person has synced."""
        from loregraph.areas.tools.configuration import entries_in

        if not os.path.exists(self.file):
            raise NotFound(
                f"{quoted(server)} was synced from {quoted(self.file)}, which is gone; sync it at its new place"
            )
        entry = entries_in(Path(self.file), Path(self.project)).get(server)
        if entry is None or entry.digest != self.digest:
            raise Denied(
                f'{quoted(server)} has changed in {quoted(self.file)}; run "loregraph tools sync" on that file again'
            )
        return entry


def not_synced(server: str) -> Denied:
    return Denied(f'{quoted(server)} has not been synced here; the person must run "loregraph tools sync CONFIG"')


def are_followed(engine: Engine) -> bool:
    return engine.settings.tool_refresh == "on" and bool(Grants(engine).all())


class Grants:
    def __init__(self, engine: Engine) -> None:
        self._settings, self._namespace = engine.settings, digest_of(lasting_name(engine.path or engine.location))

    def all(self) -> dict[str, Grant]:
        with self._opened() as store, store.read() as tx:
            return {name: Grant(*record.value) for name, record in tx.records.all(self._namespace).items()}

    def renew(self, synced: Mapping[str, Grant], removed: list[str]) -> list[str]:
        """What was allowed stays so while the server runs the same program. Returns those for which it did not."""
        with self._opened() as store, store.write() as tx:
            old = {name: Grant(*record.value) for name, record in tx.records.get(self._namespace, synced).items()}
            kept = {name: grant.allowed for name, grant in old.items() if grant.program == synced[name].program}
            tx.records.put(
                self._namespace, {name: one._replace(allowed=kept.get(name, [])) for name, one in synced.items()}
            )
            tx.records.delete(self._namespace, removed)
        return [name for name, grant in old.items() if grant.allowed and name not in kept]

    def allow(self, server: str, tool: str, allowed: bool) -> list[str] | None:
        """Returns what is allowed of the server now, or None if it was not synced."""
        with self._opened() as store, store.write() as tx:
            if not (stored := stored_value(tx, self._namespace, server)):
                return None
            grant = Grant(*stored)
            tools = sorted({*grant.allowed, tool} if allowed else () if tool == EVERY else {*grant.allowed} - {tool})
            tx.records.put(self._namespace, {server: grant._replace(allowed=tools)})
            return tools

    @contextmanager
    def _opened(self) -> Iterator[Store]:
        place = locate(self._settings.home / "tools.db", self._settings, create=True)
        with closing(open_store(place, read_only=False)) as store:
            yield store
