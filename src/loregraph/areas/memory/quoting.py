"""How a turn is cited."""

from loregraph.engine.retrieval.quoter import Quoter
from loregraph.model.nodes import Node


class TurnQuoter(Quoter):
    def byline(self, node: Node) -> str:
        """Adds the days that words such as "yesterday" meant."""
        dates = node.props.get("dates")
        meant = [f"({words} = {day})" for words, day in dates.items()] if isinstance(dates, dict) else []
        return " ".join([super().byline(node), *meant])
