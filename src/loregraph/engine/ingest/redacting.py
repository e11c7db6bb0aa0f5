"""Keeps the forgotten parts of a file out of its facts, and out of the text of its other nodes."""

from collections.abc import Sequence
from typing import Any

from loregraph.engine.core import Engine
from loregraph.model.nodes import Node


def redact(engine: Engine, facts: Any, kept: Sequence[Node], forgotten: Sequence[Node]) -> tuple[Any, list[Node]]:
    """Returns the facts that are left, and those of the kept nodes that have changed."""
    if not kept:
        return None, []
    changed: dict[str, Node] = {}
    for area in engine.manifests:
        if area.redact:
            facts, nodes = area.redact(facts, [changed.get(node.id, node) for node in kept], forgotten)
            changed |= {node.id: node for node in nodes}
    return facts, list(changed.values())
