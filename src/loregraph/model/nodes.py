"""What a graph holds: nodes and edges."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Literal

from loregraph.model.frozen import field, frozen, replace
from loregraph.model.masking import Written

Origin = Literal["stated", "extracted", "inferred"]
Lifecycle = Literal["pending", "active", "archived", "cold", "gone"]

LIVING: tuple[Lifecycle, ...] = ("pending", "active", "archived", "cold")
EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MODEL = "model:"
"""The start of a language model's name as an author."""
REASONER, OTHER_REASONER = "reasoner", "external reasoner"
"""The authors of conclusions."""
INGESTED = "ingested"
"""The prop of a stated node that was only found in a file, and so does not speak for the person."""
RECORDED = "recorded"
"""The prop of a stated node that Loregraph has made of an agent's work, unasked. Nobody wrote it to be kept."""
BRANCH = "branch"
"""The prop with the git branch on which something was said or done, for a kind that `has_branch`."""


@frozen
class Source:
    """A file: the name of its root, and its path inside the root, with `/`."""

    root: str
    path: str

    def __str__(self) -> str:
        return f"{self.root}:{self.path}"


@frozen
class Node(Written):
    """One piece of knowledge. Times are in UTC."""

    id: str
    kind: str
    title: str = ""
    body: str = ""
    tags: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    props: Mapping[str, Any] = field(default_factory=dict, hash=False)
    status: str | None = None
    lifecycle: Lifecycle = "active"
    origin: Origin = "stated"
    author: str | None = None
    source: Source | None = None
    parent: str | None = None
    """The id of what this node is part of, as a turn is of a conversation, or a method of a class."""
    position: int | None = None
    """Its place there, if that is a sequence."""
    occurred_at: datetime | None = None
    created_at: datetime = EPOCH
    updated_at: datetime = EPOCH
    updated_by: str | None = None
    revision: int = 1
    permanent: bool = False
    digest: str = ""
    """The fingerprint that anchors compare: that of the body, unless its reader knows what in it matters."""

    @property
    def date(self) -> datetime:
        """The time that filters and ranking use: when it happened, else when it was written."""
        return self.occurred_at or (self.created_at if self.origin == "stated" else self.updated_at)

    @property
    def own_date(self) -> datetime | None:
        """The date to show. What was read from a source has none unless the source gives one."""
        return self.occurred_at if self.origin == "extracted" else self.date


@frozen
class Edge(Written):
    """A relation from one node to another. It holds from `valid_from` until `valid_to`."""

    id: str
    from_id: str
    relation: str
    to_id: str
    origin: Origin = "stated"
    props: Mapping[str, Any] = field(default_factory=dict, hash=False)
    author: str | None = None
    source: Source | None = None
    confidence: float = 1.0
    valid_from: datetime | None = None
    valid_to: datetime | None = None


@frozen
class Passage:
    """The piece of a node that search ranks, with the headings above it and the line where it starts."""

    text: str
    heading: str = ""
    line: int = 1


Ref = str | Node
"""A node, or a name for one: its id, a unique start of its id, its title, an alias or its path."""


def without(props: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in props.items() if name not in names}


def as_ingested(node: Node) -> Node:
    return replace(node, props={**node.props, INGESTED: True})


def is_concluded(edge: Edge) -> bool:
    """Whether a reasoner drew it from other edges, which as a rule say the same more exactly."""
    return edge.origin == "inferred" and edge.author in (REASONER, OTHER_REASONER)
