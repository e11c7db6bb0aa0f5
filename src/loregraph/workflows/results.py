"""What the agents' operations return."""

from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any, Literal

from loregraph.model.frozen import frozen
from loregraph.model.masking import Written
from loregraph.model.results import Usage


@frozen
class Step:
    """Something that happens in a run. `name` is a tool's, and `data` its arguments or result."""

    type: Literal["text", "tool_call", "tool_result", "acknowledged", "plan"]
    text: str = ""
    name: str = ""
    data: Any = None


OnStep = Callable[[Step], object] | None


@frozen
class Answer:
    text: str
    sources: list[str]
    """The ids of the nodes that it cites, all of which exist."""
    tools: list[str]
    """Those that it called, in order."""
    batch: str | None
    """What to undo, if it has changed the graph."""
    usage: Usage
    warnings: list[str]


@frozen
class Handled:
    id: str
    title: str
    action: str
    """What was done, or `refused` or `failed`."""
    detail: str


@frozen
class Report:
    items: list[Handled]
    batch: str | None
    usage: Usage
    warnings: list[str]


@frozen
class Judgement:
    one: str
    other: str
    contradicts: bool
    reason: str


@frozen
class Audit:
    contradictions: list[Judgement]
    gaps: list[str]
    advice: list[str]
    usage: Usage


@frozen
class Queued(Written):
    id: str
    work: str
    arguments: Mapping[str, Any]
    status: Literal["queued", "running", "done", "failed"]
    done: int
    total: int
    result: Mapping[str, Any] | None
    error: str | None
    attempts: int
    queued_at: datetime
