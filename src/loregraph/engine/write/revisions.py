"""What counts as an edit of a node."""

import json

from loregraph.model.errors import Conflict, quoted
from loregraph.model.nodes import Node

_CONTENT = (
    "kind",
    "title",
    "body",
    "tags",
    "aliases",
    "props",
    "status",
    "lifecycle",
    "author",
    "occurred_at",
    "permanent",
)


def differs(node: Node, other: Node) -> bool:
    """Whether going from one to the other is an edit. Where a node was read from, and when, is no part of it."""
    return bool(edited_fields(node, other))


def edited_fields(node: Node, other: Node) -> set[str]:
    fields = {field for field in _CONTENT if getattr(node, field) != getattr(other, field)}
    same_props = json.dumps(node.props, sort_keys=True) == json.dumps(other.props, sort_keys=True)  # 1 is not true
    return fields if same_props else fields | {"props"}


def expect(node: Node, revision: int | None) -> None:
    if revision not in (None, node.revision):
        raise Conflict(f"{node.id} is at revision {node.revision}, not {quoted(revision)}; read it again")
