"""Mends the conversations and tasks of a graph of format 1."""

from loregraph.areas.memory import earlier_ingests, tasks
from loregraph.engine.core import Engine


def upgrade(engine: Engine) -> None:
    earlier_ingests.mark(engine)
    tasks.untag_orders(engine)
