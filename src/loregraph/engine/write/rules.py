"""A kind's own rules, which the verbs ask whoever calls them."""

from collections.abc import Collection
from importlib import import_module
from typing import Protocol

from loregraph.engine.core import Engine
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction


class Rules(Protocol):
    """Each may refuse by raising, and then nothing is written."""

    def checked(self, engine: Engine, old: Node | None, new: Node, given: Collection[str]) -> Node:
        """The node as it is to be stored. `given` names the fields that the caller has set."""

    def saved(self, tx: Transaction, old: Node | None, new: Node) -> None:
        """Does what follows from an addition or an edit."""

    def linking(self, engine: Engine, tx: Transaction, start: Node, relation: str, end: Node, holds: bool) -> None:
        """An edge at such a node is about to be stated, or else ended."""

    def forgetting(self, engine: Engine, tx: Transaction, node: Node) -> None: ...

    def outdated(self, tx: Transaction, node: Node) -> None:
        """An ingest has changed or removed what the node is about."""


def rules_of(engine: Engine, *nodes: Node) -> list[Rules]:
    names = dict.fromkeys(engine.schema.kinds[node.kind].rules for node in nodes)
    return [import_module(name) for name in names if name]


def author_of(engine: Engine, *nodes: Node) -> str:
    """Of a write to these nodes. Where there are rules, it matters that the name is proved."""
    return engine.caller.credited if rules_of(engine, *nodes) else engine.caller.author
