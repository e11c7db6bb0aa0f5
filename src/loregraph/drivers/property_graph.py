"""Nodes and edges as a property graph has them: one label, and the same plain columns in every database."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import timedelta
from functools import lru_cache
from typing import Literal, Protocol

from loregraph.model.nodes import EPOCH
from loregraph.model.schema import Schema
from loregraph.store.rows import Row

Type = Literal["text", "texts", "json", "time", "integer", "number", "boolean"]
"""JSON and times are text. Times are ISO, in UTC and of one length, so they compare as text."""
NODE: dict[str, Type] = {
    "id": "text",
    "kind": "text",
    "title": "text",
    "body": "text",
    "tags": "texts",
    "aliases": "texts",
    "props": "json",
    "status": "text",
    "lifecycle": "text",
    "origin": "text",
    "author": "text",
    "root": "text",
    "path": "text",
    "parent": "text",
    "position": "integer",
    "occurred_at": "time",
    "created_at": "time",
    "updated_at": "time",
    "revision": "integer",
    "permanent": "boolean",
    "qualname": "text",  # this and the rest repeat props
    "type": "text",
    "severity": "text",
    "line": "integer",
}
EDGE: dict[str, Type] = {
    "from_id": "text",
    "to_id": "text",
    "id": "text",
    "relation": "text",
    "origin": "text",
    "author": "text",
    "confidence": "number",
    "valid_from": "time",
    "props": "json",
}
ANY, MARKER, GONE = "Loregraph", "LoregraphMirror", "Gone"
"""The labels of every node where it can have two, of the node that holds a mirror's marker, and of tombstones."""
Way = tuple[str, str, str]
"""The labels of an edge's start, of the edge, and of its end."""
Nodes = Mapping[str, Sequence[Row]]
Edges = Mapping[Way, Sequence[Row]]

_REPEATED = re.compile('"(?:qualname|type|severity|line)":')


class Mirror(Protocol):
    """A copy of a graph. Any write may be cut off and done again."""

    def marker(self) -> str | None:
        """What `mark` last stored there."""

    def mark(self, marker: str) -> None:
        """It is stored only if all that was written before it is."""

    def is_empty(self) -> bool:
        """Whether `clear` would remove nothing."""

    def clear(self) -> None:
        """Leaves an empty marker."""

    def load(self, nodes: Nodes, edges: Edges) -> None:
        """Adds new ones, after a `clear`. Both ends of each edge are there."""

    def put_nodes(self, nodes: Nodes, deleted: Sequence[str]) -> None:
        """A node keeps its edges unless its label changes."""

    def put_edges(self, starts: Mapping[str, Sequence[str]], edges: Edges) -> None:
        """Replaces all edges that leave these ids, which are by label. One that lacks an end is passed over."""

    def nodes(self) -> Iterator[tuple[str, Row]]:
        """Each with its label, as it really is there."""

    def edges(self) -> Iterator[tuple[str, Row]]: ...

    def close(self) -> None: ...


class Labels:
    """`ImportedContext` for a kind, and `DEPENDS_ON` for a relation.

    LadybugDB ignores case and has one set of names for both, so a later one that would clash gets an underscore.
    """

    def __init__(self, schema: Schema) -> None:
        self.kinds: dict[str, str] = {}
        self.relations: dict[str, str] = {}
        self.renamed: list[str] = []
        self._taken = {ANY.lower(), MARKER.lower(), GONE.lower()}
        for kinds, relations in ((schema.own_kinds, schema.own_relations), (schema.kinds, schema.relations)):
            for name in kinds:
                self.of_node(name)
            for name in relations:
                self.of_edge(name)

    def of_node(self, kind: str, lifecycle: str = "active") -> str:
        if kind not in self.kinds:
            self.kinds[kind] = self._free(kind, "".join(word[:1].upper() + word[1:] for word in kind.split("_")))
        return GONE if lifecycle == "gone" else self.kinds[kind]

    def of_edge(self, relation: str) -> str:
        if relation not in self.relations:
            self.relations[relation] = self._free(relation, relation.upper())
        return self.relations[relation]

    def _free(self, name: str, wanted: str) -> str:
        label = re.sub(r"\W", "_", wanted) or "_"
        while label.lower() in self._taken:
            label += "_"
            self.renamed.append(f"{name} {label}")
        self._taken.add(label.lower())
        return label


def flat_nodes(labels: Labels, rows: Iterable[Row]) -> dict[str, list[Row]]:
    """From those of `rows.node_row`."""
    found: dict[str, list[Row]] = {}
    for row in rows:
        flat = (
            *(*row[:4], _texts(row[4]), _texts(row[5]), *row[6:15]),
            *(_time(row[15]), _time(row[16]), _time(row[17]), row[19], bool(row[20]), *_repeated(row[6])),
        )
        found.setdefault(labels.of_node(row[1], row[8]), []).append(flat)
    return found


def flat_edges(labels: Labels, ends: Mapping[str, str], rows: Iterable[Row]) -> dict[Way, list[Row]]:
    """From those of `rows.edge_row` that still hold. `ends` has the label of each node."""
    found: dict[Way, list[Row]] = {}
    for start, relation, end, id, origin, author, _, _, confidence, since, until, props in rows:
        if until is None:  # FalkorDB keeps no more than 15 digits
            flat = (start, end, id, relation, origin, author, round(float(confidence), 9), _time(since), props)
            found.setdefault((ends[start], labels.of_edge(relation), ends[end]), []).append(flat)
    return found


def _texts(written: str) -> list[str]:
    return [] if written == "[]" else list(filter(None, json.loads(written)))


@lru_cache(maxsize=64)
def _time(micros: int | None) -> str | None:
    return None if micros is None else (EPOCH + timedelta(microseconds=micros)).isoformat("T", "microseconds")


def _repeated(written: str) -> Row:
    if not _REPEATED.search(written):
        return None, None, None, None
    props = json.loads(written)
    texts = (props.get(name) for name in ("qualname", "type", "severity"))
    line = props.get("line") if type(props.get("line")) is int and 0 <= props["line"] < 2**31 else None
    return (*((text or None) if isinstance(text, str) else None for text in texts), line)
