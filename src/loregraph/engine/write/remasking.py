"""Finds the secrets that were stored under older masking rules, and masks them where they are."""

import json
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.manifest import Manifest
from loregraph.engine.write.entries import entry_for, remasked, safe_value
from loregraph.engine.write.storage import save
from loregraph.language.decoding import clean
from loregraph.model.batches import batches
from loregraph.model.errors import LoregraphError
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM
from loregraph.model.masking import noting
from loregraph.model.nodes import EPOCH, Edge, Node
from loregraph.model.results import Check
from loregraph.store.protocol import Transaction
from loregraph.store.rows import to_edge, to_node, to_revision

_BATCH = 200
_MOST_NAMED = 3


class _Record(NamedTuple):
    namespace: str
    key: str
    expires_at: datetime | None


class _Leaks(NamedTuple):
    nodes: list[str]
    """The ids of those with a secret in their text, or in an earlier revision's."""
    edges: list[Edge]
    records: list[_Record]


def secrets_check(engine: Engine, repair: bool) -> Check:
    """Of the graph, and of those that its areas keep beside it, such as the profile."""
    with noting(pass_on=False):
        places, left = _search(engine, repair)
        files, unread = [], []
        for area, file in _other_graphs(engine):
            try:
                other = Engine(file, engine.settings, [area], read_only=not repair, create=False)
                with closing(other.store):
                    found, remaining = _search(other, repair)
            except LoregraphError as error:
                unread.append(f"could not search {clean(str(file))} ({error})")
                continue
            left += remaining
            if found:
                files.append(clean(str(file)))
    named = ", ".join([*_first_few(places), *files])
    if not named:
        detail = "none is stored in clear, as far as the rules can tell"
    elif repair:
        detail = f"masked in {named}; earlier backups and exports still have them"
    else:
        detail = f'stored in clear in {named}; "loregraph doctor --repair" masks them'
    remarks = [f"they may remain in {place}" for place in left]
    is_sound = not unread and (repair or not named)
    return Check("secrets", "ok" if is_sound else "warning", "; ".join([detail, *remarks, *unread]))


def _other_graphs(engine: Engine) -> list[tuple[Manifest, Path]]:
    return [(area, file) for area in engine.manifests if area.other_graphs for file in area.other_graphs(engine)]


def _first_few(places: list[str]) -> list[str]:
    more = len(places) - _MOST_NAMED
    return [*places[:_MOST_NAMED], f"{more:,} more"] if more > 0 else places


def _search(engine: Engine, repair: bool) -> tuple[list[str], list[str]]:
    """Returns what has held secrets, and the places from which a repair could not erase them."""
    with engine.store.read() as tx:
        leaks = _leaks(engine, tx)
    ids = [*leaks.nodes, *(edge.from_id for edge in leaks.edges)]
    places = list(dict.fromkeys([*ids, *(f"the {record.namespace}" for record in leaks.records)]))
    if not (places and repair):
        return places, []
    _mask_nodes(engine, leaks.nodes)
    with engine.store.write() as tx:
        _mask_edges(tx, leaks.edges)
        _mask_records(tx, leaks.records)
    return places, list(engine.store.erase())


def _leaks(engine: Engine, tx: Transaction) -> _Leaks:
    ids = dict.fromkeys(node.id for node in _all_states(tx) if node.origin != "inferred" and remasked(node) != node)
    edges = (edge for edge in map(to_edge, tx.archive.rows("edges")) if edge.origin == "stated" and edge.props)
    namespaces = {namespace for area in engine.manifests for namespace in area.text_records}
    records = [
        _Record(namespace, key, None if expires_at is None else EPOCH + timedelta(microseconds=expires_at))
        for namespace, key, _, expires_at, value in tx.archive.rows("records")
        if namespace in namespaces and safe_value(json.loads(value)) != json.loads(value)
    ]
    return _Leaks(list(ids), [edge for edge in edges if safe_value(edge.props) != edge.props], records)


def _all_states(tx: Transaction) -> Iterator[Node]:
    yield from (to_node(row[:-2]) for row in tx.archive.rows("nodes"))
    yield from (to_revision(row[-1]) for row in tx.archive.rows("revisions"))


def _mask_nodes(engine: Engine, leaking: list[str]) -> None:
    schema = engine.current_schema(at_once=True)
    for ids in batches(leaking, _BATCH):
        with engine.store.write() as tx:
            before = tx.nodes.get(ids)
            changed = [new for old in before.values() if (new := remasked(old)) != old]
            changed = [new if new.origin == "stated" else replace(new, updated_by=SYSTEM) for new in changed]
            save(tx, [entry_for(schema, node) for node in changed], before)
            for id in before:
                tx.nodes.replace_revisions(id, list(map(remasked, tx.nodes.revisions(id))))


def _mask_edges(tx: Transaction, leaking: list[Edge]) -> None:
    wanted, starts = {edge.id for edge in leaking}, {edge.from_id for edge in leaking}
    edges = [*tx.edges.of(starts, "out"), *tx.edges.of(starts, "out", ended=True)]
    tx.edges.put([replace(edge, props=safe_value(edge.props)) for edge in edges if edge.id in wanted])


def _mask_records(tx: Transaction, leaking: list[_Record]) -> None:
    for namespace, key, expires_at in leaking:
        if record := tx.records.get(namespace, [key]).get(key):
            tx.records.put(namespace, {key: safe_value(record.value)}, expires_at)
        else:  # it has expired
            tx.records.delete(namespace, [key])
