"""What the mirrors' operations return."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

MirrorType = Literal["ladybug", "falkordb", "neo4j", "postgres", "age"]


@dataclass(frozen=True, slots=True)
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


@dataclass(frozen=True, slots=True)
class Verification:
    """The lists have up to 100 ids each, of nodes and edges."""

    same: bool
    nodes: int
    edges: int
    missing: list[str]
    extra: list[str]
    different: list[str]
