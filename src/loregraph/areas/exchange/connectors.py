"""`graph.connectors`."""

import builtins
import json
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import Any, NamedTuple, get_args

from pydantic import TypeAdapter

from loregraph.areas.exchange import CONNECTORS, mappings, sources
from loregraph.areas.exchange.connector_import import Intake
from loregraph.areas.exchange.mappings import Rules
from loregraph.areas.exchange.results import ConnectorState, ConnectorType, Proposal, Shape, Taken
from loregraph.drivers.addresses import checked_name, remote_in, variable_of
from loregraph.engine.core import Area
from loregraph.engine.embedding import Report
from loregraph.engine.jobs.leases import leased
from loregraph.model import checks
from loregraph.model.errors import Conflict, Denied, InvalidInput, LoregraphError, NotFound, did_you_mean, quoted
from loregraph.model.ids import digest_of
from loregraph.model.operations import Operation
from loregraph.model.plain import plain
from loregraph.model.results import Check, Diagnosis, Progress
from loregraph.store.protocol import Transaction


class _Terms(NamedTuple):
    """What a person approves."""

    address: str
    """Its digest."""
    shape: Any
    mapping: Any

    @property
    def digest(self) -> str:
        return digest_of(json.dumps(self, sort_keys=True))


class _Connector(NamedTuple):
    name: str
    type: ConnectorType
    salt: str
    proposed: Any = None
    approved: Any = None
    ingested_at: float | None = None

    @property
    def state(self) -> ConnectorState:
        ingested_at = None if self.ingested_at is None else datetime.fromtimestamp(self.ingested_at, UTC)
        digest = self.approved and _Terms(*self.approved).digest
        return ConnectorState(self.name, self.type, variable_of("connector", self.name), digest, ingested_at)

    @property
    def address(self) -> str:
        return digest_of(self.salt, remote_in(self.state.variable).without_login)

    @property
    def in_force(self) -> tuple[Shape, Rules]:
        if not self.approved:
            return Shape([], []), Rules({})
        return TypeAdapter(Shape).validate_python(self.approved[1]), mappings.rules_in(self.approved[2])

    def drift(self, shape: Shape) -> list[str]:
        if not self.approved:
            return []
        old, new = mappings.names_in(self.in_force[0]), mappings.names_in(shape)
        moved = ["its address has changed"] * (self.approved[0] != self.address)
        return moved + [f"{name} is {'new' if name in new else 'gone'}" for name in sorted(old ^ new)]


class Connectors(Area):
    """Bring other people's graphs in: add, propose, approve, and then ingest as often as you like."""

    @Operation("admin", "writes", idempotent=False)
    def add(self, name: str, type: ConnectorType) -> ConnectorState:
        """Declares a source, whose address is in the variable LOREGRAPH_CONNECTOR_<NAME>. Nothing is read yet."""
        new = _Connector(checked_name(name), checks.one_of("type", type, get_args(ConnectorType)), secrets.token_hex())
        with self._engine.store.write() as tx:
            if tx.records.get(CONNECTORS, [name]):
                raise Conflict(f"there is a connector {quoted(name)} already")
            return _put(tx, new)

    @Operation("admin", "reads")
    def list(self) -> builtins.list[ConnectorState]:
        """Lists the connectors."""
        with self._engine.store.read() as tx:
            return [_Connector(*record.value).state for record in tx.records.all(CONNECTORS).values()]

    @Operation("admin", "writes", open_world=True)
    def discover(self, name: str) -> Shape:
        """Lists a source's types of node and edge, and the names of their properties."""
        with self._opened(name) as (_, _, shape):
            return shape

    @Operation("admin", "writes", open_world=True)
    def propose(self, name: str, mapping: Mapping[str, Any] | None = None) -> Proposal:
        """Returns a mapping to read, and the digest by which to approve it.

        Args:
            mapping: Your own, in the form of a proposed one. By default, what looks private is left out.
        """
        schema = self._engine.current_schema(at_once=True)
        with self._opened(name) as (connector, _, shape):
            own = mappings.proposed(schema, shape, *connector.in_force) if mapping is None else None
            rules = mappings.checked(schema, shape, own or mappings.rules_in(mapping))
        terms = _Terms(connector.address, plain(shape), plain(rules))
        with self._engine.store.write() as tx:
            _put(tx, _named(tx, name)._replace(proposed=terms))
        return Proposal(terms.digest, terms.mapping, mappings.withheld(shape, rules), connector.drift(shape))

    @Operation("admin", "writes")
    def approve(self, name: str, digest: str) -> ConnectorState:
        """Puts the latest proposal in force, if it has this digest."""
        with self._engine.store.write() as tx:
            if not (connector := _named(tx, name)).proposed or _Terms(*connector.proposed).digest != digest:
                raise Conflict(f"{quoted(digest)} is not the digest of the latest proposal; {_proposing(name)}")
            return _put(tx, connector._replace(approved=connector.proposed))

    @Operation("admin", "writes", open_world=True)
    def doctor(self, name: str) -> Diagnosis:
        """Checks that an ingest would run: the source answers, a mapping is approved, and nothing has drifted."""
        with self._engine.store.read() as tx:
            _named(tx, name)
        found = []
        try:
            with self._opened(name) as (connector, _, shape):
                found.append(
                    Check("source", "ok", f"it has {len(shape.nodes)} types of node and {len(shape.edges)} of edge")
                )
                _require_approval(connector, shape)
        except LoregraphError as error:
            return Diagnosis(False, [*found, Check("mapping" if found else "source", "failed", str(error))])
        return Diagnosis(True, [*found, Check("mapping", "ok", f"{connector.state.approved} is approved, and fits")])

    @Operation("admin", "writes", open_world=True)
    def ingest(self, name: str, embed: bool = True, *, progress: Callable[[Progress], object] | None = None) -> Taken:
        """Reads what the approved mapping lets in. Run it again to follow the source's edits and deletions."""
        with self._alone(name, progress) as report, self._opened(name) as (connector, source, shape):
            _require_approval(connector, shape)
            rules = mappings.checked(self._engine.current_schema(at_once=True), shape, connector.in_force[1])
            taken = Intake(self._engine, name, connector.salt, report).take(source, rules, embed=embed)
            with self._engine.store.write() as tx:
                _put(tx, _named(tx, name)._replace(ingested_at=time.time()))
        return taken

    @Operation("admin", "destroys")
    def remove(self, name: str) -> ConnectorState:
        """Removes a connector, and all that came in through it."""
        with self._alone(name, None) as report:
            with self._engine.store.read() as tx:
                connector = _named(tx, name)
            Intake(self._engine, name, connector.salt, report).take(None, Rules({}), embed=False)
            with self._engine.store.write() as tx:
                tx.records.delete(CONNECTORS, [name])
        return connector.state

    @contextmanager
    def _opened(self, name: str) -> Iterator[tuple[_Connector, sources.Source, Shape]]:
        with self._engine.store.read() as tx:
            connector = _named(tx, name)
        with closing(sources.opened(self._engine, connector.type, remote_in(connector.state.variable))) as source:
            yield connector, source, _bounded(source.shape())

    @contextmanager
    def _alone(self, name: str, progress: Report | None) -> Iterator[Report]:
        with leased(self._engine, f"the connector {checked_name(name)}", self._engine.settings.timeout) as lease:
            yield lease.guarding(progress)


def _named(tx: Transaction, name: str) -> _Connector:
    if checked_name(name) not in (known := tx.records.all(CONNECTORS)):
        raise NotFound(f"no connector {quoted(name)}{did_you_mean(name, known)}")
    return _Connector(*known[name].value)


def _put(tx: Transaction, connector: _Connector) -> ConnectorState:
    tx.records.put(CONNECTORS, {connector.name: connector})
    return connector.state


def _bounded(shape: Shape) -> Shape:
    """In one order, whatever the source's."""
    most = max((len(properties) for properties in mappings.properties_of(shape).values()), default=0)
    if max(len(shape.nodes), len(shape.edges)) > sources.MOST_TYPES or most > sources.MOST_PROPERTIES:
        raise InvalidInput(
            f"the source has more than {sources.MOST_TYPES:,} types, or a type with more than "
            f"{sources.MOST_PROPERTIES} properties; point the connector at a part of it"
        )
    for properties in mappings.properties_of(shape).values():
        for name in sorted(properties):
            properties[name] = properties.pop(name)
    return Shape(sorted(shape.nodes, key=lambda type: type.label), sorted(shape.edges, key=mappings.way_of))


def _require_approval(connector: _Connector, shape: Shape) -> None:
    if not connector.approved:
        raise Denied(f"no mapping of {connector.name} is approved; {_proposing(connector.name)}")
    if drift := connector.drift(shape):
        said = quoted("; ".join(drift))
        raise Conflict(f"{connector.name} has changed since its approval: {said}; {_proposing(connector.name)}")


def _proposing(name: str) -> str:
    return f'run "loregraph connectors propose {name}", and approve that'
