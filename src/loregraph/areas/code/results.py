"""What the operations on code return."""

from dataclasses import dataclass
from typing import Literal

from loregraph.model.nodes import Edge, Node
from loregraph.model.results import Anchored, Change, IngestResult

SyncState = Literal["cloned", "updated", "current", "failed"]


@dataclass(frozen=True, slots=True)
class Call:
    """One symbol's use of another. A call at the top of a file has the file as its caller."""

    caller: Node
    callee: Node
    confidence: float
    line: int
    """The first of `lines`, in the caller's file."""
    lines: tuple[int, ...]
    relation: str
    """`calls`, or `references` where the callee is only named, or read as a property."""


@dataclass(frozen=True, slots=True)
class Hierarchy:
    """Of a class by `inherits`, or of a method by `overrides`."""

    node: Node
    above: list[Node]
    """In the order of method resolution."""
    below: list[Node]
    """The nearest first."""
    edges: list[Edge]


@dataclass(frozen=True, slots=True)
class Affected:
    node: Node
    path: list[str]
    """The refs of what it reaches the change through, ending with what changes."""
    relation: str
    """To the first of those."""
    line: int
    confidence: float
    """That of the weakest edge on the path."""


@dataclass(frozen=True, slots=True)
class Impact:
    changes: list[Change]
    """For a diff, what it does to each symbol."""
    affected: list[Affected]
    """The nearest first."""
    tests: list[str]
    """The paths of the tests that reach the change."""
    notes: list[Anchored]
    """The knowledge about what changes or is affected."""
    truncated: bool
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class Central:
    node: Node
    score: float
    """Its PageRank, as a multiple of the mean."""


@dataclass(frozen=True, slots=True)
class Community:
    """Files that depend on each other more than on the rest."""

    name: str
    """The folders that most of them lie in."""
    size: int
    files: list[str]
    """The most central first."""


@dataclass(frozen=True, slots=True)
class Cycle:
    files: list[str]
    """A shortest round: each imports the next, and the last the first."""
    size: int
    """How many files are tangled with these."""


@dataclass(frozen=True, slots=True)
class CodeMap:
    files: int
    symbols: int
    communities: list[Community]
    central: list[Central]
    cycles: list[Cycle]


@dataclass(frozen=True, slots=True)
class Repository:
    folder: str
    state: SyncState
    error: str = ""
    ingested: IngestResult | None = None


@dataclass(frozen=True, slots=True)
class Synced:
    repositories: list[Repository]
    warnings: list[str]
