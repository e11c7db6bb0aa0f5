"""A kind's own rules, which every write asks."""

from loregraph.engine.core import Engine
from loregraph.engine.manifest import Rules, handlers_of
from loregraph.model.nodes import Node
from loregraph.store.values import Label


def rules_of(engine: Engine, *nodes: Node | Label) -> list[Rules]:
    distinct = dict.fromkeys(handlers_of(engine.schema.kinds[node.kind]).rules for node in nodes)
    return [rules for rules in distinct if rules]
