"""The mirrors that a graph has, and how feeding each last went."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from typing import NamedTuple

from loregraph.areas.mirrors import MIRRORS
from loregraph.areas.mirrors.feeding import Diverged, Tell, backfill, feed
from loregraph.areas.mirrors.results import MirrorState, MirrorType
from loregraph.drivers.addresses import remote_in, variable_of
from loregraph.drivers.property_graph import Mirror
from loregraph.engine.core import Engine
from loregraph.engine.jobs.runner import retry_after
from loregraph.language.dates import now
from loregraph.model.errors import Conflict, LoregraphError
from loregraph.store.protocol import Transaction

_SECONDS_BETWEEN_LOOKS = 300  # at a mirror that has all changes, since it may have lost some
_LATEST_RETRY = 60


class Standing(NamedTuple):
    """Times are Unix time."""

    name: str
    type: MirrorType
    reached: int = 0
    fed_at: float | None = None
    error: str | None = None
    failures: int = 0
    retry_at: float = 0.0

    @property
    def variable(self) -> str:
        return variable_of("mirror", self.name)


def standings(tx: Transaction) -> dict[str, Standing]:
    return {name: Standing(name, **value) for name, value, _ in tx.records.all(MIRRORS).values()}


def put(tx: Transaction, standing: Standing) -> None:
    value = standing._asdict()
    tx.records.put(MIRRORS, {value.pop("name"): value})


def state_of(tx: Transaction, standing: Standing) -> MirrorState:
    waited = sum((now() - change.at).total_seconds() for change in tx.changes(standing.reached, 1))
    fed_at = None if standing.fed_at is None else datetime.fromtimestamp(standing.fed_at, UTC)
    lag = abs(tx.last_change() - standing.reached)
    return MirrorState(standing.name, standing.type, standing.variable, lag, round(waited, 1), fed_at, standing.error)


def opened(standing: Standing) -> Mirror:
    from loregraph.drivers import ladybug, postgres, server_mirror, servers

    remote = remote_in(standing.variable)
    if standing.type == "ladybug":
        return ladybug.LadybugMirror(ladybug.file_of(remote))
    if standing.type == "postgres":
        return postgres.TableMirror(remote)
    return server_mirror.ServerMirror(servers.SERVERS[standing.type](remote, read_only=False))


@contextmanager
def fed(engine: Engine, standing: Standing, tell: Tell, *, anew: bool = False) -> Iterator[tuple[Mirror, int]]:
    """The open mirror, up to date, and the change that it has reached. The caller holds the lease."""
    try:
        with closing(opened(standing)) as mirror:
            reached = (backfill if anew else feed)(engine, mirror, tell)
            _note(engine, Standing(standing.name, standing.type, reached, time.time()))
            yield mirror, reached
    except LoregraphError as error:
        advice = f'; to overwrite it, run "loregraph mirrors backfill {standing.name}"' * isinstance(error, Diverged)
        retry_at = time.time() + min(retry_after(standing.failures) / 10, _LATEST_RETRY)
        _note(engine, standing._replace(error=f"{error}{advice}", failures=standing.failures + 1, retry_at=retry_at))
        raise (Conflict if advice else type(error))(f"the mirror {standing.name}: {error}{advice}") from None


def is_due(engine: Engine) -> bool:
    return bool(_due(engine))


def feed_all(engine: Engine, go_on: Callable[[], None]) -> str:
    due, reached = _due(engine), 0
    for standing in due:
        with suppress(LoregraphError), fed(engine, standing, lambda _: go_on()):  # its state has the error
            reached += 1
        go_on()
    return f"fed {reached} of {len(due)} mirrors"


def name_copies(engine: Engine, ids: Mapping[str, list[str]]) -> list[str]:
    with engine.store.read() as tx:
        return [f"the mirror {name}, until it is next fed" for name in standings(tx)]


def _due(engine: Engine) -> list[Standing]:
    """Of a team's servers, those that know a mirror's address feed it."""
    with engine.store.read() as tx:
        last, moment = tx.last_change(), time.time()
        return [
            one
            for one in standings(tx).values()
            if os.environ.get(one.variable) and one.retry_at <= moment
            if one.error or one.reached != last or moment - (one.fed_at or 0) > _SECONDS_BETWEEN_LOOKS
        ]


def _note(engine: Engine, standing: Standing) -> None:
    with engine.store.write() as tx:
        if standing.name in standings(tx):
            put(tx, standing)
