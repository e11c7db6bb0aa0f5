"""`graph.mirrors`."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import get_args

from loregraph.areas.mirrors import MIRRORS, standing
from loregraph.areas.mirrors.feeding import Diverged, Tell, feed, reached_by
from loregraph.areas.mirrors.results import MirrorState, MirrorType, Verification
from loregraph.areas.mirrors.standing import Standing, fed, opened, standings, state_of
from loregraph.areas.mirrors.verifying import verify
from loregraph.drivers.addresses import checked_name
from loregraph.engine.core import Engine
from loregraph.engine.jobs.leases import leased
from loregraph.model import checks
from loregraph.model.errors import Conflict, LoregraphError, NotFound, did_you_mean, quoted
from loregraph.model.operations import Operation
from loregraph.model.results import Progress

Report = Callable[[Progress], object] | None


class Mirrors:
    """Copies of the graph in other databases. A running server feeds them, as does `sync`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine.seen_from(None)

    @Operation("admin", "writes", idempotent=False, open_world=True)
    def add(self, name: str, type: MirrorType, *, replace: bool = False, progress: Report = None) -> MirrorState:
        """Starts a mirror at the address in the variable LOREGRAPH_MIRROR_<NAME>, and fills it.

        Args:
            replace: Replace another graph's mirror that is there.
        """
        new = Standing(checked_name(name), checks.one_of("type", type, get_args(MirrorType)))
        with self._feeding(progress) as tell:
            if any(state.name == name for state in self.status()):
                raise Conflict(f"there is a mirror {quoted(name)} already")
            with closing(opened(new)) as mirror:
                if replace is True and mirror.marker():
                    mirror.mark("")
                try:
                    new = new._replace(reached=feed(self._engine, mirror, tell), fed_at=time.time())
                except Diverged as error:
                    raise Conflict(
                        f"{new.variable} is in use: {error}; add it with replace, to take that one's place"
                    ) from None
            with self._engine.store.write() as tx:
                standing.put(tx, new)
                return state_of(tx, new)

    @Operation("admin", "reads")
    def status(self) -> list[MirrorState]:
        """Lists the mirrors, each with how far it lags and what last went wrong. It contacts none of them."""
        with self._engine.store.read() as tx:
            return [state_of(tx, one) for one in standings(tx).values()]

    @Operation("admin", "writes", open_world=True)
    def sync(self, name: str | None = None, *, progress: Report = None) -> list[MirrorState]:
        """Sends a mirror, or each, the changes that it lacks. Of several, one that fails has that in its `error`."""
        with self._feeding(progress) as tell:
            names = [state.name for state in self.status()] if name is None else [name]
            for one in names:
                with suppress(*[LoregraphError] * (name is None)), fed(self._engine, self._named(one), tell):
                    pass
        return [state for state in self.status() if state.name in names]

    @Operation("admin", "writes", open_world=True)
    def backfill(self, name: str, *, progress: Report = None) -> MirrorState:
        """Empties a mirror, and fills it anew."""
        with self._feeding(progress) as tell, fed(self._engine, self._named(name), tell, anew=True):
            return next(state for state in self.status() if state.name == name)

    @Operation("admin", "writes", open_world=True)
    def verify(self, name: str, *, progress: Report = None) -> Verification:
        """Brings a mirror up to date, and compares every node and edge in it with the graph's."""
        with self._feeding(progress) as tell, fed(self._engine, self._named(name), tell) as (mirror, reached):
            return verify(self._engine, mirror, reached)

    @Operation("admin", "destroys", open_world=True)
    def remove(self, name: str, *, clear: bool = False) -> MirrorState:
        """Stops feeding a mirror.

        Args:
            clear: Also delete what it holds.
        """
        with self._feeding(None):
            old = self._named(name)
            if clear is True:
                with closing(opened(old)) as mirror:
                    if marker := mirror.marker():
                        with self._engine.store.read() as tx:
                            reached_by(tx, marker)
                    if marker is not None:
                        mirror.clear()
            with self._engine.store.write() as tx:
                tx.records.delete(MIRRORS, [name])
                return state_of(tx, old)

    def _named(self, name: str) -> Standing:
        with self._engine.store.read() as tx:
            known = standings(tx)
        if checked_name(name) not in known:
            raise NotFound(f"no mirror {quoted(name)}{did_you_mean(name, known)}")
        return known[name]

    @contextmanager
    def _feeding(self, progress: Report) -> Iterator[Tell]:
        with leased(self._engine, MIRRORS, self._engine.settings.timeout) as lease:
            yield lease.guarding(progress)
