"""What the operations on findings return. docs/findings.md describes the fields."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal

from loregraph.model.frozen import frozen
from loregraph.model.masking import Written
from loregraph.model.nodes import Node
from loregraph.model.plain import Sparse
from loregraph.model.results import Skipped

Reason = Literal["stored", "changed", "reply", "code"]


@frozen
class Notice:
    """A pointer to a finding that has news for the caller. Acknowledge its `revision`."""

    id: str
    revision: str
    reason: Reason


@frozen
class Inbox:
    notices: tuple[Notice, ...]
    muted: bool
    gap: str | None
    """Set when notices were lost: look at your findings again, and then acknowledge this token."""


@frozen
class News(Sparse):
    """The newest notices, as they come with an answer."""

    notices: tuple[Notice, ...] = ()
    more: int = 0
    gap: str | None = None


@frozen
class Notes:
    """Where the appended notes start in the details, in characters."""

    count: int
    first_offset: int
    latest_offset: int


@frozen
class Imported:
    trust: str
    age_days: int
    """Since it was first imported, which says nothing of the age of its source."""


@frozen
class Reply:
    id: str
    stance: str


@frozen
class Finding(Sparse):
    """A finding, in as much detail as was asked for."""

    id: str
    type: str
    status: str
    summary: str
    lifecycle: str = "active"
    authority: str = "finding"
    superseded_by: tuple[str, ...] = ()
    second_pass: bool = False
    severity: str | None = None
    author: str | None = None
    agent: str | None = None
    date: str | None = None
    closure: str | None = None
    idle_days: int | None = None
    cautions: tuple[str, ...] = ()
    notes: Notes | None = None
    imported: Imported | None = None
    replies_to: Reply | None = None
    tags: tuple[str, ...] = ()
    score: float | None = None
    details: str | None = None
    details_characters: int | None = None
    details_bytes: int | None = None
    evidence: Mapping[str, Any] | None = None
    receipt: Mapping[str, Any] | None = None
    file: str | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    revision: int | None = None


@frozen
class Found(Sparse):
    findings: tuple[Finding, ...]
    more: tuple[Finding, ...] = ()
    """Those after the first three of a lean or compact answer, each as a short row."""
    omitted: int = 0
    """How many more did not fit the budget or the view."""
    imported_omitted: int = 0
    second_pass: Mapping[str, int] | None = None
    asked: Mapping[str, Any] | None = None
    hints: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    news: News | None = None


@frozen
class Details:
    finding: Finding
    text: str
    offset: int
    next_offset: int | None
    replies: list[Reply]
    about: list[str]
    news: News | None


@frozen
class Saved(Written):
    node: Node
    closure: str | None
    """As it was read back."""
    replies_to: Reply | None
    duplicates: list[Finding]
    queued_topics: list[str]
    hints: list[str]
    news: News | None


@frozen
class Idle:
    id: str
    summary: str
    idle_days: int
    age_days: int


@frozen
class Audit:
    statuses: Mapping[str, int]
    idle_total: int
    idle: list[Idle]
    """The longest idle first."""
    undeclared_total: int
    undeclared: list[str]
    """The ids of closed findings without a closure class."""
    stale: list[str]
    """The ids of open findings about code that has changed."""
    queued_topics: list[str]


@frozen
class Cleanup:
    """The ids of the findings that were changed, or in a dry run would be."""

    dry_run: bool
    retagged: list[str]
    expired: list[str]
    archived: list[str]
    cold: list[str]


@frozen
class Rollup:
    topic: str
    id: str
    members: int
    sources: list[str]
    text: str
    changed: bool


@frozen
class Synthesis:
    dry_run: bool
    rollups: list[Rollup]
    warnings: list[str]


@frozen
class LoadedMemory(Written):
    """All but `files` count pieces of memory."""

    files: int
    added: int
    updated: int
    unchanged: int
    archived: int
    skipped: list[Skipped]
