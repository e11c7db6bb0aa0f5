"""Keeps the inferred edges in step with their premises. Only the islands that have changed are gone over."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager

from loregraph.areas.ontology.closure import Fact, TooMany, families, proof, rules_of
from loregraph.areas.ontology.premises import Island, islands
from loregraph.areas.ontology.results import Explanation, Reasoned
from loregraph.engine.core import SCHEMA, Engine
from loregraph.engine.lookups import stored_value, with_living_ends
from loregraph.engine.manifest import Orders, Outcome
from loregraph.engine.write.refs import resolve
from loregraph.engine.write.writer import replace_derived
from loregraph.model import limits
from loregraph.model.batches import batches
from loregraph.model.errors import NotFound, quoted
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of, random_id
from loregraph.model.nodes import OTHER_REASONER, REASONER, Edge, Ref
from loregraph.store.protocol import Transaction
from loregraph.system.garbage_collection import seldom_collecting

_RECORDS = "reasoning"
_DONE, _TURN, _ADOPTED = "done", "turn", "adopted"
"""The keys of the settled islands, of the run that may write, and of the premises of another reasoner's conclusions."""
_BATCH = 10_000
_SECONDS_BETWEEN_LOOKS = 10


class _Overtaken(Exception):
    """A later run has begun, and does the work."""


@seldom_collecting()
def reason(
    engine: Engine, *, full: bool = False, dry_run: bool = False, go_on: Callable[[], None] = lambda: None
) -> Reasoned:
    """With `full`, it trusts nothing that earlier runs have left."""
    engine.uses.save()
    schema = engine.current_schema(at_once=True)
    with engine.store.read() as tx:
        present, done, adopted, seen = islands(tx, schema), _recorded(tx), _outdated(tx), tx.last_change()
        settled = {island.key: done[island.key] for island in present if island.key in done and not full}
        if not adopted and len(settled) == len(present) == len(done) and not stored_value(tx, _RECORDS, _TURN):
            return Reasoned(0, 0, 0, [])
        stored = {tie[:3]: tie[4] for tie in tx.edges.ties(origin="inferred", author=REASONER)}
    family = families(rules_of(schema.relations))
    spared = {(island.family, id) for island in present if island.key in settled for id in island.ids}
    changed = [island for island in present if island.key not in settled]
    wanted, counts, warnings = _concluded(changed, limits.CONCLUSIONS - sum(settled.values()))
    stale = [fact for fact in stored if fact not in wanted and (family.get(fact[1]), fact[0]) not in spared]
    fresh = {fact: level for fact, level in wanted.items() if stored.get(fact) != level}
    if not dry_run:
        try:
            _Writing(engine, seen, go_on).store(settled, adopted, stale, fresh, counts)
        except _Overtaken:
            warnings.append("another run of the reasoner has begun, and finishes the work")
    return Reasoned(sum(len(island.ties) for island in changed), len(fresh), len(stale) + len(adopted), warnings)


def _concluded(changed: list[Island], room: int) -> tuple[dict[Fact, float], dict[str, int], list[str]]:
    wanted, counts, warnings = dict[Fact, float](), dict[str, int](), list[str]()
    for island in changed:
        found = {fact: level for fact, level in island.conclusions(room - len(wanted)).items() if fact[0] != fact[2]}
        wanted |= found
        counts[island.key] = len(found)
        if not island.whole and len(warnings) < 5:
            id, relation, *_ = min(island.ties)
            warnings.append(
                f"the {len(island.ties):,} edges around {id} ({relation}) imply too much; only the nearest was drawn"
            )
    return wanted, counts, warnings


class _Writing:
    """In short transactions. The islands count as settled only after the last one."""

    def __init__(self, engine: Engine, seen: int, go_on: Callable[[], None]) -> None:
        self._store, self._seen, self._go_on, self._turn = engine.store, seen, go_on, ""
        self._alone = True

    def store(
        self,
        settled: Mapping[str, int],
        adopted: list[Fact],
        stale: list[Fact],
        fresh: Mapping[Fact, float],
        counts: Mapping[str, int],
    ) -> None:
        with self._step() as tx:
            self._turn = random_id()
            tx.records.put(_RECORDS, {_DONE: settled, _TURN: self._turn})
            tx.records.delete(_RECORDS, [_ADOPTED] * bool(adopted))
            replace_derived(tx, [edge_of(fact, OTHER_REASONER) for fact in adopted], ())
        for batch in batches(stale, _BATCH):
            edges = [edge_of(fact, REASONER) for fact in batch]
            with self._step() as tx:
                replace_derived(tx, edges, ())
        for edges in batches((edge_of(fact, REASONER, level) for fact, level in fresh.items()), _BATCH):
            with self._step() as tx:
                replace_derived(tx, (), edges if self._alone else with_living_ends(tx, edges))
        with self._step() as tx:
            tx.records.put(_RECORDS, {_DONE: {**settled, **counts}})
            tx.records.delete(_RECORDS, [_TURN])

    @contextmanager
    def _step(self) -> Iterator[Transaction]:
        self._go_on()
        with self._store.write() as tx:
            if self._turn and stored_value(tx, _RECORDS, _TURN) != self._turn:
                raise _Overtaken
            self._alone &= tx.last_change() == self._seen
            yield tx
            self._seen = tx.last_change()


_BLANK = Edge("", "", "", "", "inferred")


def edge_of(fact: Fact, author: str, confidence: float = 1.0) -> Edge:
    start, relation, end = fact
    id = digest_of(author, *fact)
    return replace(_BLANK, id=id, from_id=start, relation=relation, to_id=end, author=author, confidence=confidence)


def _recorded(tx: Transaction) -> Mapping[str, int]:
    return dict(stored_value(tx, _RECORDS, _DONE, {}))


def stated_digest(tx: Transaction) -> str:
    axioms = (f"{key} {record.version}" for key, record in tx.records.all(SCHEMA).items())
    return digest_of(*sorted(axioms), *sorted(" ".join(tie[:3]) for tie in tx.edges.ties(origin="stated")))


def adopt(engine: Engine, facts: Collection[Fact], premises: str) -> int:
    """Stores another reasoner's conclusions in place of its last. They go when a stated edge or an axiom changes."""
    with engine.store.write() as tx:
        earlier = tx.edges.ties(origin="inferred", author=OTHER_REASONER)
        replace_derived(tx, [edge_of(tie[:3], OTHER_REASONER) for tie in earlier], ())
        known = {tie[:3] for tie in tx.edges.ties({fact[1] for fact in facts})}
        drawn = [edge_of(fact, OTHER_REASONER) for fact in facts if fact not in known and fact[0] != fact[2]]
        new = with_living_ends(tx, drawn)
        replace_derived(tx, (), new)
        tx.records.put(_RECORDS, {_ADOPTED: premises}) if new else tx.records.delete(_RECORDS, [_ADOPTED])
    return len(new)


def _outdated(tx: Transaction) -> list[Fact]:
    if any(record.value != stated_digest(tx) for record in tx.records.get(_RECORDS, [_ADOPTED]).values()):
        return [tie[:3] for tie in tx.edges.ties(origin="inferred", author=OTHER_REASONER)]
    return []


def explain(engine: Engine, ref: Ref, relation: str, other: Ref) -> Explanation:
    schema = engine.current_schema()
    name = schema.relation(relation).name
    with engine.store.read() as tx:
        start, end = resolve(tx, ref), resolve(tx, other)
        family, found = families(rules_of(schema.relations)).get(name, name), None
        for island in (
            one for one in islands(tx, schema, [name], stable=False) if one.family == family and start.id in one.ids
        ):
            try:
                found = proof(island.rules, [tie[:3] for tie in island.ties], (start.id, name, end.id), island.most)
            except TooMany:
                raise NotFound("too much follows from the edges around it to find the way") from None
        if not found:
            there = [edge for edge in tx.edges.of([start.id], "out", relations=[name]) if edge.to_id == end.id]
            why = f"; its edge comes from {there[0].author or there[0].source or 'what was read'}" if there else ""
            raise NotFound(f"{quoted(start.title)} {name} {quoted(end.title)} does not follow by the rules{why}")
        edges = {
            (e.from_id, e.relation, e.to_id): e
            for e in tx.edges.of({fact[0] for fact in found[0]}, "out", origin="stated")
        }
        nodes = tx.nodes.get({id for fact in found[0] for id in fact[::2]})
    return Explanation([edges[fact] for fact in found[0]], list(nodes.values()), found[1])


def conclude(engine: Engine, retracting: bool) -> list[str]:
    """Conclusions go with their premises even when reasoning is off."""
    with engine.store.read() as tx:
        wanted = bool(tx.records.get(_RECORDS, [_DONE, _ADOPTED])) if retracting else engine.settings.reasoning == "on"
    return reason(engine).warnings if wanted else []


class _Look:
    change, at = -1, 0.0


def is_due(engine: Engine) -> bool:
    last = engine.kept(_Look)
    if engine.settings.reasoning == "off" or time.monotonic() - last.at < _SECONDS_BETWEEN_LOOKS:
        return False
    schema = engine.current_schema()
    with engine.store.read() as tx:
        if last.change == (change := tx.last_change()):
            return False
        due = {island.key for island in islands(tx, schema)} != _recorded(tx).keys() or bool(_outdated(tx))
    last.change, last.at = -1 if due else change, time.monotonic()
    return due


def as_job(engine: Engine, go_on: Callable[[], None]) -> str:
    from loregraph.areas.ontology.surroundings import refresh

    done = reason(engine, go_on=go_on)
    refresh(engine, lambda _: go_on())
    return f"drew {done.added:,} conclusions, and retracted {done.retracted:,}"


def as_chore(engine: Engine, orders: Orders) -> Outcome:
    if engine.settings.reasoning == "off":
        return Outcome(notes=["the setting reasoning is off"])
    done = reason(engine, full=True, dry_run=orders.dry_run, go_on=orders.go_on)
    return Outcome(done.added + done.retracted, notes=done.warnings)
