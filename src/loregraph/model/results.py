"""What the verbs return."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, Literal

from loregraph.model.frozen import frozen
from loregraph.model.nodes import Edge, Node, Passage

AnchorState = Literal["fresh", "changed", "moved", "gone"]
Difference = Literal["signature", "body"]
Happening = Difference | Literal["added", "removed", "cosmetic"]


@frozen
class Hit:
    """A node that a search found, with its best passage."""

    ref: str
    """How to cite it: `path:line` for what was read from a file, else its id."""
    node: Node
    passage: Passage
    score: float
    """An estimate of the probability that it is the answer, after any adjustments."""
    why: Mapping[str, float]
    """What each signal added to the score."""
    cautions: tuple[str, ...] = ()
    """Reasons for care: the node is superseded, or what it is about has changed."""
    ties: tuple[str, ...] = ()
    """In a view, how it bears on other hits, as in `supports ID`."""


@frozen
class SearchResult:
    hits: list[Hit]
    warnings: list[str]
    """Says so when the answer is degraded, as it is without vectors."""


@frozen
class Context:
    """Cited text for a prompt. It is empty when nothing is relevant."""

    text: str
    tokens: int
    sources: list[str]
    """The ids of the nodes that it quotes, the most relevant first."""
    warnings: list[str]


@frozen
class Related:
    """A node, which comes first, the nodes around it, and the edges that lead to them."""

    nodes: list[Node]
    edges: list[Edge]
    truncated: bool


@frozen
class Anchor:
    """What a piece of knowledge is about, and how that has fared since. A moved target is given at its new place."""

    target: Node
    state: AnchorState
    change: Difference | None = None
    """What has changed, if the state is `changed`."""
    diff: str = ""
    """From `stale` and `anchors`: the lines that have changed, each after `-` or `+`, with a few around them."""
    was: str | None = None
    """The ref that it had, if it has moved, with or without a change."""


@frozen
class Anchored:
    """A piece of knowledge, with those of its anchors that matter here."""

    node: Node
    anchors: list[Anchor]


@frozen
class Table:
    """The answer to a query."""

    columns: list[str]
    rows: list[list[Any]]
    truncated: bool


@frozen
class Forgotten:
    ids: list[str]
    copies: list[str]
    """Places that may still hold the text and that Loregraph does not change."""
    stale: Sequence[str] = ()
    """The ids of the knowledge that was about it, and is flagged now."""


@frozen
class Skipped:
    """A file that was not read."""

    path: str
    reason: str
    failed: bool = True
    """False when it is simply not a kind of file that Loregraph reads."""


@frozen
class Change:
    """What has happened to a file, or to a symbol in one. A cosmetic change is of comments or layout alone."""

    ref: str
    change: Happening


@frozen
class IngestResult:
    """`read`, `unchanged` and `removed` count files; `nodes` counts the nodes that were added or changed."""

    read: int
    unchanged: int
    removed: int
    nodes: int
    embedded: int
    pending_vectors: int
    changes: list[Change]
    """Empty at the first ingest of a path."""
    stale: list[str]
    """The ids of the knowledge whose subject this ingest has changed or removed."""
    skipped: list[Skipped]
    warnings: list[str]
    commits: int = 0
    """How many were new to the graph."""


@frozen
class EmbedResult:
    embedded: int


@frozen
class Progress:
    """How far work has come: bytes while reading, files while resolving, passages while embedding, else rows."""

    stage: Literal["waiting", "reading", "resolving", "downloading", "embedding", "copying", "asking"]
    done: int
    total: int


@frozen
class Stats:
    location: str
    format: int
    bytes: int
    nodes: int
    edges: int
    kinds: Mapping[str, int]
    relations: Mapping[str, int]
    passages: int
    pending_vectors: int
    embedding_model: str
    roots: Mapping[str, str]


@frozen
class Check:
    name: str
    state: Literal["ok", "warning", "failed"]
    detail: str


@frozen
class Diagnosis:
    """`ok` is true when no check failed."""

    ok: bool
    checks: list[Check]


@frozen
class JobState:
    name: str
    running: bool
    finished_at: datetime | None
    failures: int
    """How many of its last runs in a row have failed."""
    outcome: str


@frozen
class Backup:
    path: str
    bytes: int


@frozen
class Copied:
    """Where a copy went, and how many of each thing it has. All were read back and compared."""

    location: str
    nodes: int
    revisions: int
    edges: int
    passages: int
    vectors: int
    records: int
    changes: int


@frozen
class CypherSchema:
    labels: dict[str, int]
    """How many nodes have each, without those of its subkinds."""
    relations: dict[str, int]
    node_properties: dict[str, str]
    edge_properties: dict[str, str]


@frozen
class Usage:
    """What a run has asked of a language model."""

    steps: int
    input_tokens: int
    output_tokens: int
    seconds: float

    def __str__(self) -> str:
        tokens = f"{self.input_tokens:,} tokens in and {self.output_tokens:,} out"
        return f"{self.steps} step{'s' * (self.steps != 1)}, {tokens}, {self.seconds:.1f} s"
