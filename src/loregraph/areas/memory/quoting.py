"""How a turn is cited."""

from loregraph.areas.memory.turns import CANCELLED
from loregraph.engine.retrieval.quoter import Quoter
from loregraph.model.nodes import Node


class TurnQuoter(Quoter):
    def byline(self, node: Node) -> str:
        """Adds the days that words such as "yesterday" meant, and whether a prompt was cancelled."""
        dates = node.props.get("dates")
        meant = [f"({words} = {day})" for words, day in dates.items()] if isinstance(dates, dict) else []
        mark = ["(cancelled before it was finished)"] if CANCELLED in node.props else []
        return " ".join([super().byline(node), *mark, *meant])
