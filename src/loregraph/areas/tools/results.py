"""What the operations on tools return. docs/tools.md describes the fields."""

from collections.abc import Mapping
from typing import Any, Literal

from loregraph.model.frozen import frozen
from loregraph.model.nodes import Node
from loregraph.model.plain import Sparse

Tier = Literal["structural", "lexical", "semantic", "model"]


@frozen
class Route:
    needs_tools: bool
    tier: Tier
    """The one that decided."""
    reason: str
    tools: list[Node]
    """The best first, also when none is needed."""
    several_steps: bool
    """Whether the request is long, or has several clauses, and so may need a plan."""
    warnings: list[str]


@frozen
class Entry(Sparse):
    ref: str
    kind: str
    description: str
    type: str | None = None
    """A skill's own, or for an agent `a2a` or `spawned`."""
    version: str | None = None
    needs_approval: bool = False
    schema: Mapping[str, Any] | None = None


@frozen
class Offer:
    needs_tools: bool
    tools: list[Entry]
    warnings: list[str]


@frozen
class Server:
    name: str
    tools: int
    transport: str | None
    """None for one that is only listed in a file."""
    reachable: bool | None
    error: str | None
    configuration: str | None
    synonyms: list[str]


@frozen
class Probed:
    name: str
    outcome: Literal["added", "updated", "unchanged", "unreachable", "removed"]
    tools: int
    error: str | None = None


@frozen
class Synced:
    servers: list[Probed]
    warnings: list[str]


@frozen
class Called:
    """What the tool answered. `is_error` is its own word that it failed."""

    text: str
    content: list[Mapping[str, Any]]
    structured: Any
    is_error: bool
    warnings: list[str]
