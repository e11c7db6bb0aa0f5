"""A kind's own rules, which the verbs ask whoever calls them."""

from loregraph.engine.core import Engine
from loregraph.engine.manifest import Rules, handlers_of
from loregraph.model.nodes import Node


def rules_of(engine: Engine, *nodes: Node) -> list[Rules]:
    distinct = dict.fromkeys(handlers_of(engine.schema.kinds[node.kind]).rules for node in nodes)
    return [rules for rules in distinct if rules]


def author_of(engine: Engine, *nodes: Node) -> str:
    """Of a write to these nodes. Where there are rules, it matters that the name is proved."""
    return engine.caller.credited if rules_of(engine, *nodes) else engine.caller.author
