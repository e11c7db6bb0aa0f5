"""What connectors and sharing return."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

from loregraph.model.frozen import frozen

ConnectorType = Literal["neo4j", "falkordb", "age", "ladybug", "graphql", "loregraph", "graphml"]


@frozen
class NodeType:
    label: str
    properties: dict[str, str]
    """Each with its type, where the source declares one."""
    key: str | None = None
    """The property that tells one from another. Without one, the source's internal ids do."""
    proposed: bool = True
    """Whether a proposal takes it unasked."""


@frozen
class EdgeType:
    start: str
    label: str
    end: str
    properties: dict[str, str]


@frozen
class Shape:
    """The names in another graph, and none of its values."""

    nodes: list[NodeType]
    edges: list[EdgeType]


@frozen
class Proposal:
    digest: str
    """Stands for the address, the source's shape and the mapping together."""
    mapping: Mapping[str, Any]
    withheld: list[str]
    """What the source has and the mapping leaves out."""
    drift: list[str]
    """How the source has changed since the last approval."""


@frozen
class ConnectorState:
    name: str
    type: ConnectorType
    variable: str
    """That of the environment which has its address."""
    approved: str | None
    """The digest of the mapping in force."""
    ingested_at: datetime | None


@frozen
class Taken:
    """How many nodes and edges came in, and how many of the nodes were new or different."""

    nodes: int
    edges: int
    changed: int
    warnings: list[str]


@frozen
class Exported:
    path: str
    nodes: int
    edges: int


@frozen
class Bundle:
    text: str
    """JSON Lines, for `receive`."""
    nodes: int
    edges: int
    warnings: list[str]
