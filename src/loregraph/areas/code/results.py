"""What the operations on code return."""

from datetime import datetime
from typing import Literal

from loregraph.model.frozen import frozen
from loregraph.model.nodes import Edge, Node
from loregraph.model.results import Anchored, Change, IngestResult

SyncState = Literal["cloned", "updated", "current", "failed"]


@frozen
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


@frozen
class Hierarchy:
    """Of a class by `inherits`, or of a method by `overrides`."""

    node: Node
    above: list[Node]
    """In the order of method resolution."""
    below: list[Node]
    """The nearest first."""
    edges: list[Edge]


@frozen
class Affected:
    node: Node
    path: list[str]
    """The refs of what it reaches the change through, ending with what changes."""
    relation: str
    """To the first of those."""
    line: int
    confidence: float
    """That of the weakest edge on the path."""
    broken: bool = False
    """Whether it still uses a symbol that the diff removes."""


@frozen
class CoChange:
    """A file that changes together with something else."""

    path: str
    changes_with: str
    together: int
    """How many commits changed both."""
    commits: int
    """Out of how many recent commits to `changes_with`."""


@frozen
class Author:
    name: str
    commits: int
    latest: datetime


@frozen
class History:
    ref: str
    commits: list[Node]
    """The newest first."""
    total: int
    """How many there are, whatever the limit."""
    authors: list[Author]
    """Those who know it best, by how many of the commits are theirs and how recent."""
    cochanges: list[CoChange]
    """The files that often change with it."""
    warnings: list[str]


@frozen
class Impact:
    changes: list[Change]
    """For a diff, what it does to each symbol."""
    affected: list[Affected]
    """The broken first, then the nearest."""
    tests: list[str]
    """The paths of the tests that reach the change."""
    notes: list[Anchored]
    """The knowledge about what changes or is affected."""
    cochanges: list[CoChange]
    """The files that usually change with the changed ones, and are not among them."""
    truncated: bool
    warnings: list[str]


@frozen
class Central:
    node: Node
    score: float
    """Its PageRank, as a multiple of the mean."""


@frozen
class Community:
    """Files that depend on each other more than on the rest."""

    name: str
    """The folders that most of them lie in."""
    size: int
    files: list[str]
    """The most central first."""


@frozen
class Cycle:
    files: list[str]
    """A shortest round: each imports the next, and the last the first."""
    size: int
    """How many files are tangled with these."""


@frozen
class CodeMap:
    files: int
    symbols: int
    communities: list[Community]
    central: list[Central]
    cycles: list[Cycle]


@frozen
class Repository:
    folder: str
    state: SyncState
    error: str = ""
    ingested: IngestResult | None = None


@frozen
class Synced:
    repositories: list[Repository]
    warnings: list[str]
