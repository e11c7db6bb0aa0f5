"""The values that only the engine and the stores exchange."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from loregraph.model.frozen import frozen
from loregraph.model.nodes import Lifecycle, Node, Origin, Passage, Source
from loregraph.model.schema import DEFAULT_LANE


class IndexedPassage(NamedTuple):
    passage: Passage
    terms: str
    """Its terms, joined by spaces."""
    length: int
    """How many of them are telling ones."""
    lane: str = DEFAULT_LANE


class Entry(NamedTuple):
    """A node with all that is derived from its text."""

    node: Node
    passages: Sequence[IndexedPassage] = ()
    names: Sequence[str] = ()
    """The keys that find it."""
    references: Sequence[str] = ()
    """The keys that its text links to."""
    mentions: Sequence["Entry"] = ()
    """The inferred nodes that its text names. This and the rest are for the write path; a store passes them over."""
    effect: Callable[[Any, Any, Node], None] | None = None
    """Called with a writer and the transaction when the node is first stored."""
    versioned: bool = False
    effect_props: Sequence[str] = ()
    """Those whose change makes the effect due again."""


class Label(NamedTuple):
    """Enough of a node to tell it from another with the same name."""

    id: str
    kind: str
    title: str
    lifecycle: Lifecycle
    origin: Origin
    source: Source | None
    parent: str | None

    @classmethod
    def of(cls, node: Node) -> "Label":
        return cls(node.id, node.kind, node.title, node.lifecycle, node.origin, node.source, node.parent)


Tie = tuple[str, str, str, Origin, float]
"""An edge's start, relation, end, origin and confidence."""


class Candidate(NamedTuple):
    """A passage with what ranking needs to know about it and its node."""

    id: int
    node_id: str
    kind: str
    status: str | None
    parent: str | None
    position: int | None
    author: str | None
    seconds: float
    """The node's date, in Unix time."""
    terms: str
    length: int
    text: str
    heading: str
    line: int
    path: str
    """Of the file that its node was read from, or empty."""
    size: int
    """Of its node's body, in bytes."""
    lane: str

    @property
    def whole(self) -> str:
        """The id of the sequence that its node is in, or else of its node."""
        return self.node_id if self.position is None else self.parent or self.node_id


class Record(NamedTuple):
    """State that is not knowledge. It shares the graph's transactions and never shows in search."""

    key: str
    value: Any
    version: int


ELSEWHERE = "elsewhere"
"""The operation of a change that a copy has from another view. It only holds the place that a mirror may be at."""


class Change(NamedTuple):
    """A row of the change log, which never holds content."""

    sequence: int
    at: datetime
    operation: str
    id: str
    start: str | None
    """The node that an edge leaves, which is how a follower finds the edge."""


@frozen
class Totals:
    format: int
    bytes: int
    kinds: dict[str, int]
    relations: dict[str, int]
