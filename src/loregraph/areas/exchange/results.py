"""What connectors and sharing return."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

ConnectorType = Literal["neo4j", "falkordb", "age", "ladybug", "graphql", "loregraph", "graphml"]


@dataclass(frozen=True, slots=True)
class NodeType:
    label: str
    properties: dict[str, str]
    """Each with its type, where the source declares one."""
    key: str | None = None
    """The property that tells one from another. Without one, the source's internal ids do."""
    proposed: bool = True
    """Whether a proposal takes it unasked."""


@dataclass(frozen=True, slots=True)
class EdgeType:
    start: str
    label: str
    end: str
    properties: dict[str, str]


@dataclass(frozen=True, slots=True)
class Shape:
    """The names in another graph, and none of its values."""

    nodes: list[NodeType]
    edges: list[EdgeType]


@dataclass(frozen=True, slots=True)
class Proposal:
    digest: str
    """Stands for the address, the source's shape and the mapping together."""
    mapping: Mapping[str, Any]
    withheld: list[str]
    """What the source has and the mapping leaves out."""
    drift: list[str]
    """How the source has changed since the last approval."""


@dataclass(frozen=True, slots=True)
class ConnectorState:
    name: str
    type: ConnectorType
    variable: str
    """That of the environment which has its address."""
    approved: str | None
    """The digest of the mapping in force."""
    ingested_at: datetime | None


@dataclass(frozen=True, slots=True)
class Taken:
    """How many nodes and edges came in, and how many of the nodes were new or different."""

    nodes: int
    edges: int
    changed: int
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class Exported:
    path: str
    nodes: int
    edges: int


@dataclass(frozen=True, slots=True)
class Bundle:
    text: str
    """JSON Lines, for `receive`."""
    nodes: int
    edges: int
    warnings: list[str]
