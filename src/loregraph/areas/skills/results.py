"""What the operations on skills return."""

from datetime import datetime
from typing import Literal

from loregraph.areas.skills import Verdict
from loregraph.model.frozen import frozen
from loregraph.model.nodes import Node
from loregraph.model.results import Skipped


@frozen
class Skill:
    """A page, with counts of what is attached to it, so that a caller fetches only what there is."""

    node: Node
    trust: float
    """Between 0 and 1, and 0.5 without feedback."""
    feedback: int
    heuristics: int
    constraints: int
    steps: int
    assets: list[str]
    """Their paths."""
    warnings: list[str]
    """That it is bugged or deprecated, or that its title needs generalising."""


@frozen
class Attached:
    nodes: list[Node]
    total: int
    """How many are attached, whatever the query and the limit."""


@frozen
class Expansion:
    skill: Skill
    steps: list[Node]
    heuristics: list[Node]
    constraints: list[Node]


@frozen
class Feedback:
    id: str
    verdict: Verdict
    agent: str
    note: str
    evidence: str
    at: datetime


@frozen
class Exported:
    path: str
    pages: int


@frozen
class Loaded:
    """`added` and `existing` count pages."""

    added: int
    existing: int
    edges: int
    skipped: list[Skipped]
    warnings: list[str]


@frozen
class Followed:
    """A page that is kept in step with a URL."""

    id: str
    title: str
    url: str
    every: int | None
    """The seconds between a server's checks, if it makes any."""
    status: Literal["never", "updated", "unchanged", "error"]
    error: str | None
    etag: str | None
    checked_at: datetime | None
