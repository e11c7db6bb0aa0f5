"""What the explorer's operations return."""

from collections.abc import Mapping

from loregraph.model.frozen import frozen
from loregraph.model.nodes import Node, Origin
from loregraph.model.results import AnchorState

Line = tuple[int, int, float, str]
"""The places of two dots, the weight of the edges between them, and the relation from one to the other, if any."""


@frozen
class Dot:
    """A node in a picture, or a group of them."""

    id: str
    kind: str
    """Of a group, that of most of its members."""
    title: str
    place: str
    """Its file, or a group's leading members."""
    degree: int
    importance: float
    """PageRank, with a mean of 1. Both figures include what it holds."""
    holds: Mapping[str, int]
    """How many nodes of each kind lie folded in it. Opening its id shows them."""
    group: bool
    within: str | None
    """The id that was opened to show it."""


@frozen
class Legend:
    kind: str
    description: str
    count: int


@frozen
class Picture:
    dots: list[Dot]
    lines: list[Line]
    legend: list[Legend]
    opened: Mapping[str, str]
    """The titles of what has been opened, by id."""
    omitted: int
    """How many nodes it neither shows nor holds, for lack of room."""


@frozen
class Named:
    id: str
    kind: str
    title: str
    place: str


@frozen
class Link:
    relation: str
    outward: bool
    other: Named
    origin: Origin
    confidence: float
    state: AnchorState | None
    """That of the anchor, if it is one."""


@frozen
class Sheet:
    """A node with all that leads to and from it."""

    node: Node
    title: str
    ref: str
    markdown: bool
    editable: bool
    trust: float | None
    """From -1 to 1, for a kind that earns it."""
    links: list[Link]
    truncated: bool
    targets: Mapping[str, str]
    """The id that each wikilink and relative link in the body leads to, by how it is written."""


@frozen
class Match:
    node: Named
    excerpt: str
    line: int
    """Where the excerpt starts in the body, from 1."""
    score: float
    why: Mapping[str, float]
    cautions: tuple[str, ...]


@frozen
class Matches:
    names: list[Named]
    """Nodes whose names start with the text."""
    hits: list[Match]
    warnings: list[str]
