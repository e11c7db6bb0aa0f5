"""Values as the rows that every store keeps, and back. Times are microseconds since 1970."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.model.nodes import EPOCH, Edge, Node, Source
from loregraph.store.values import Change, Entry, Label, Record

Row = tuple[Any, ...]
Key = TypeVar("Key", int, str)

_FIELDS = (
    *("id", "kind", "title", "body", "tags", "aliases", "props", "status", "lifecycle", "origin", "author"),
    *("root", "path", "parent", "position", "occurred_at", "created_at", "updated_at", "updated_by"),
    *("revision", "permanent", "digest"),
)
WRITTEN = (*_FIELDS, "date", "author_key")
"""The columns of `node_row`."""
PASSAGE = "ordinal, line, text, length, p.digest, terms, heading, lane"
"""What a copy of the passage p needs, beside its node."""
# What to select for `to_node`, `to_label`, `to_edge` and a `Candidate`, from the nodes n, the passages p,
# and the edges e from a to b.
NODE = ", ".join(f"n.{field}" for field in _FIELDS)
LABEL = "n.id, n.kind, n.title, n.lifecycle, n.origin, n.root, n.path, n.parent"
TIE = "a.id, e.relation, b.id, e.origin, e.confidence"
EDGE = (
    "a.id, e.relation, b.id, e.id, e.origin, e.author, e.root, e.path, e.confidence, e.valid_from, e.valid_to, e.props"
)
CANDIDATE = (
    "p.id, n.id, n.kind, n.status, n.parent, n.position, n.author, CAST(n.date AS DOUBLE PRECISION) / 1000000, "
    "p.terms, p.length, coalesce(p.text, n.body), p.heading, p.line, coalesce(n.path, ''), octet_length(n.body), "
    "p.lane"
)

_MICROSECOND = timedelta(microseconds=1)
_NO_NODE, _NO_EDGE = Node("", ""), Edge("", "", "", "")
_decode = json.JSONDecoder().raw_decode
as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode
record_json = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode


def listed(values: Iterable[object]) -> str:
    """A list of any length, as one parameter."""
    return as_json(list(values))


@lru_cache(maxsize=16)  # the rows of one write share their times
def to_micros(moment: datetime | None) -> int | None:
    return None if moment is None else (moment - EPOCH) // _MICROSECOND


def now_micros() -> int:
    return time.time_ns() // 1000


def from_source(source: Source | None) -> tuple[str | None, str | None]:
    return (source.root, source.path) if source else (None, None)


def node_row(node: Node) -> Row:
    root, path = from_source(node.source)
    return (
        node.id, node.kind, node.title, node.body, _list(node.tags), _list(node.aliases), as_json(node.props),
        node.status, node.lifecycle, node.origin, node.author, root, path, node.parent, node.position,
        to_micros(node.occurred_at), to_micros(node.created_at), to_micros(node.updated_at),
        node.updated_by, node.revision, int(node.permanent), node.digest,
        to_micros(node.date), node.author and node.author.casefold(),
    )  # fmt: skip


def to_node(row: Row) -> Node:
    id, kind, title, body, tags, aliases, props, status, lifecycle, origin, author, root, path = row[:13]
    parent, position, occurred_at, created_at, updated_at, updated_by, revision, permanent, digest = row[13:]
    return replace(
        _NO_NODE,
        id=id,
        kind=kind,
        title=title,
        body=body,
        tags=() if tags == "[]" else tuple(json.loads(tags)),
        aliases=() if aliases == "[]" else tuple(json.loads(aliases)),
        props=_decode(props)[0],  # half the cost of json.loads
        status=status,
        lifecycle=lifecycle,
        origin=origin,
        author=author,
        source=_source(root, path),
        parent=parent,
        position=position,
        occurred_at=_optional_time(occurred_at),
        created_at=_time(created_at),
        updated_at=_time(updated_at),
        updated_by=updated_by,
        revision=revision,
        permanent=bool(permanent),
        digest=digest,
    )


def revision_row(node: Node) -> Row:
    return node.id, node.revision, as_json(dict(zip(_FIELDS, node_row(node), strict=False)))


def to_revision(state: str) -> Node:
    return to_node(tuple(map(json.loads(state).get, _FIELDS)))


def label_rows(entry: Entry) -> list[tuple[str, str]]:
    """The role and text of each of its labels, once."""
    tags = [tag.casefold() for tag in entry.node.tags]
    roles = (("name", entry.names), ("reference", entry.references), ("tag", tags))
    return [(role, label) for role, labels in roles if labels for label in dict.fromkeys(labels)]


def to_label(row: Row) -> Label:
    return Label(row[0], row[1], row[2], row[3], row[4], _source(row[5], row[6]), row[7])


def edge_row(edge: Edge) -> Row:
    root, path = from_source(edge.source)
    return (
        edge.from_id, edge.relation, edge.to_id, edge.id, edge.origin, edge.author, root, path, edge.confidence,
        to_micros(edge.valid_from), to_micros(edge.valid_to), as_json(edge.props) if edge.props else "{}",
    )  # fmt: skip


def to_edge(row: Row) -> Edge:
    from_id, relation, to_id, id, origin, author, root, path, confidence, valid_from, valid_to, props = row
    return replace(
        _NO_EDGE,
        id=id,
        from_id=from_id,
        relation=relation,
        to_id=to_id,
        origin=origin,
        props={} if props == "{}" else _decode(props)[0],
        author=author,
        source=_source(root, path),
        confidence=confidence,
        valid_from=_optional_time(valid_from),
        valid_to=_optional_time(valid_to),
    )


def to_records(found: Iterable[Row]) -> dict[str, Record]:
    return {key: Record(key, json.loads(stored), version) for key, stored, version in found}


def to_changes(found: Iterable[Row]) -> list[Change]:
    return [Change(sequence, _time(at), *rest) for sequence, at, *rest in found]


class PassageChanges(NamedTuple):
    removed: list[int]
    kept: list[Row]
    """The ordinal, line, text and id."""
    added: list[Row]
    """The node, then the columns of `PASSAGE`. The text is None if it is the whole body."""


def passage_changes(stored: Iterable[Row], entries: Mapping[Key, Entry]) -> PassageChanges:
    """`stored` has each present passage's node, lane, digest and id. One that stays keeps its id, and so its vector."""
    stale: dict[tuple[Key, str, str], list[int]] = {}
    for key, lane, digest, id in stored:
        stale.setdefault((key, lane, digest), []).append(id)
    kept, added = list[Row](), list[Row]()
    for key, entry in entries.items():
        for ordinal, (passage, terms, length, lane) in enumerate(entry.passages):
            digest = digest_of(passage.heading, passage.text, terms)
            place: Row = (ordinal, passage.line, None if passage.text == entry.node.body else passage.text)
            if same := stale.get((key, lane, digest)):
                kept.append((*place, same.pop()))
            else:
                added.append((key, *place, length, digest, terms, passage.heading, lane))
    return PassageChanges([id for ids in stale.values() for id in ids], kept, added)


def lane_counts(passages: Iterable[Row], sign: int) -> dict[str, int]:
    """Returns what to add to each counter for passages that come (1) or go (-1). Each row has a lane and a length."""
    shifts: Counter[str] = Counter()
    for lane, length, *_ in passages:
        shifts[f"passages {lane}"] += sign
        shifts[f"length {lane}"] += sign * length
    return shifts


def to_lanes(counters: Mapping[str, int]) -> dict[str, tuple[int, int]]:
    lanes = sorted(name.removeprefix("passages ") for name in counters if name.startswith("passages "))
    found = {lane: (counters[f"passages {lane}"], counters.get(f"length {lane}", 0)) for lane in lanes}
    return {lane: totals for lane, totals in found.items() if totals[0]}


def to_vector_counts(counters: Iterable[Row]) -> dict[tuple[str, str], int]:
    """Takes every counter's name and value. Those of vectors are named `vectors LANE MODEL`."""
    named = ((name.split(" ", 2), count) for name, count in counters if count and name.startswith("vectors "))
    return {(model, lane): count for (_, lane, model), count in named}


def with_props(extra: str) -> str:
    """Returns SQL for a node's props followed by those of the JSON object `extra`, which it must lack."""
    return (
        f"CASE props WHEN '{{}}' THEN {extra} ELSE substr(props, 1, length(props) - 1) || ',' || substr({extra}, 2) END"
    )


def _list(values: Sequence[Any]) -> str:
    return as_json(values) if values else "[]"


def _time(micros: int) -> datetime:
    return EPOCH + micros * _MICROSECOND


def _optional_time(micros: int | None) -> datetime | None:
    return None if micros is None else _time(micros)


@lru_cache(maxsize=4096)
def _source(root: str | None, path: str) -> Source | None:
    return None if root is None else Source(root, path)
