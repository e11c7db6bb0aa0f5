"""What the mirrors' operations return."""

from datetime import datetime
from typing import Literal

from loregraph.model.frozen import frozen

MirrorType = Literal["ladybug", "falkordb", "neo4j", "postgres", "age"]


@frozen
class MirrorState:
    name: str
    type: MirrorType
    variable: str
    """That of the environment which has its address."""
    lag: int
    """How many changes it has yet to receive."""
    lag_seconds: float
    """The age of the oldest of them."""
    fed_at: datetime | None
    error: str | None


@frozen
class Verification:
    """The lists have up to 100 ids each, of nodes and edges."""

    same: bool
    nodes: int
    edges: int
    missing: list[str]
    extra: list[str]
    different: list[str]
