"""What the operations on conversations and the profile return."""

from collections.abc import Mapping
from datetime import datetime
from typing import Literal, get_args

from loregraph.model.frozen import frozen
from loregraph.model.masking import Written
from loregraph.model.nodes import Node
from loregraph.model.results import Skipped

Category = Literal["rule", "preference", "style", "expertise", "context", "interest", "education"]
CATEGORIES: tuple[Category, ...] = get_args(Category)
EVERYWHERE = "everywhere"


@frozen
class Trait(Written):
    """One thing that is known about a person."""

    id: str
    category: Category
    text: str
    date: datetime
    turn: str | None
    """The turn that it was learned from, in the graph at `graph` unless that was wiped. None for one that was set."""
    graph: str | None
    replaced_by: str | None
    scope: str
    """Where it holds: `everywhere`, or one project, which is named by its folder or else by its graph."""


@frozen
class Traits:
    person: str
    traits: list[Trait]
    replaced: list[Trait]


@frozen
class Recorded:
    turns: list[Node]
    learned: list[Trait]
    compaction_due: bool
    """Whether 20 replies have been recorded since the last compaction."""
    warnings: list[str]


@frozen
class Conversation:
    node: Node
    turn_count: int
    opening: str
    """The start of its first turn."""
    last_at: datetime


@frozen
class Topic:
    """A topic or a named entity, and how many turns mention it."""

    node: Node
    turn_count: int


@frozen
class Compacted:
    summaries: int
    archived: int
    warnings: list[str]


@frozen
class Report:
    text: str
    """In Markdown."""


@frozen
class Imported:
    added: Mapping[str, int]
    """How many nodes of each kind are new, with the profile's under `trait`."""
    skipped: list[Skipped]
    warnings: list[str]
