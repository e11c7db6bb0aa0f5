"""What upkeep returns."""

from datetime import datetime
from typing import Literal

from loregraph.model.frozen import frozen
from loregraph.model.nodes import Node

Tier = Literal["fix", "integrity", "quality", "fatal"]


@frozen
class Done:
    """One job of upkeep. In a dry run, `changed` is what would be."""

    name: str
    changed: int
    unit: str
    protected: int
    notes: list[str]
    error: str | None
    seconds: float


@frozen
class Report:
    dry_run: bool
    jobs: list[Done]


@frozen
class Proposal:
    node: Node
    into: Node
    reason: str


@frozen
class Issue:
    tier: Tier
    message: str
    count: int
    ids: list[str]
    """The first few."""


@frozen
class Measured:
    at: datetime
    nodes: int
    """Without those that fade or that repeat others, whose number is meant to fall."""
    edges: int
    connected: float
    """The share of the nodes that lie in the largest connected part."""
    fix: int
    integrity: int
    quality: int
    fatal: int


@frozen
class Validation:
    healthy: bool
    """Whether nothing is wrong with its integrity, and nothing is fatal."""
    issues: list[Issue]
    trend: list[Measured]
    """The runs whose figures differed, this one last."""
