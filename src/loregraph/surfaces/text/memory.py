"""Presents conversations and what was found in them."""

from collections.abc import Iterable

from loregraph.areas.memory.results import Conversation, Topic
from loregraph.model.nodes import Node
from loregraph.surfaces.text import Output


def conversations(output: Output, found: list[Conversation]) -> None:
    rows = ((c.node.id, c.last_at.date(), c.turn_count, f"{c.node.title}: {c.opening}") for c in found)
    output.table(("id", "last turn", "turns", "title"), rows)


def turns(output: Output, found: Iterable[Node]) -> None:
    output.table(("id", "speaker", "text"), ((turn.id, turn.author, turn.body) for turn in found))


def topics(output: Output, found: list[Topic]) -> None:
    output.table(("id", "turns", "kind", "name"), ((t.node.id, t.turn_count, t.node.kind, t.node.title) for t in found))


def tasks(output: Output, found: list[Node]) -> None:
    output.table(("id", "status", "since", "task"), ((t.id, t.status, t.date.date(), t.title) for t in found))
