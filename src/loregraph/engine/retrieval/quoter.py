"""How a kind's nodes are cited and quoted. An area changes that with a subclass, which `Kind.quoter` names."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

from loregraph.engine.write.refs import cite
from loregraph.language.terms import index_terms
from loregraph.model.errors import InvalidInput
from loregraph.model.nodes import Node, Passage
from loregraph.model.schema import Kind, Schema
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

Weights = Mapping[str, float]
"""What each term of the question is worth."""


class Quoter:
    """Quotes a passage whole, and cites a file by its line."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind

    def for_node(self, node: Node) -> "Quoter":
        """Returns the quoter of one node, for a kind whose nodes differ."""
        return self

    def prepare(self, tx: Transaction, node: Node) -> None:
        """Reads what `quotation` needs beside the node."""

    def ref(self, tx: Transaction, node: Node, line: int | None) -> str:
        """Returns a ref that opens the node, at that line if one can."""
        return cite(tx, node, f":{line}" if line else "")

    def text_from(self, node: Node, ref: str) -> str | None:
        """Returns the body from the place that the ref cites, or None if it cites none."""
        cited = re.search(r"(.+):(\d{1,9})\]?$", ref)
        if not cited or node.origin != "extracted" or not node.source:
            return None
        if not cited[1].endswith(node.source.path.rpartition("/")[2]):
            return None
        lines, first = node.body.split("\n"), node.props.get("line", 1)
        if int(cited[2]) >= first + len(lines):
            raise InvalidInput(f"{node.source} ends at line {first + len(lines) - 1}")
        return "\n".join(lines[max(0, int(cited[2]) - first) :])

    def byline(self, node: Node) -> str:
        """Returns what follows the ref in a citation."""
        described = ", ".join(str(node.props[name]) for name in self.kind.cited if name in node.props)
        what = f"{node.kind} ({described})" if described else node.kind
        if node.position is not None:
            who = str(node.author)
        elif node.author:
            who = f"{what} by {node.author}"
        else:
            who = what if described else ""
        return f"{node.own_date.date()} {who}" if node.own_date else who

    def heading(self, node: Node, passage: Candidate) -> str:
        return passage.heading

    def quotation(self, node: Node, passage: Candidate, weights: Weights) -> str:
        """Returns the text that stands for the passage."""
        return passage.text


class Excerpter(Quoter, ABC):
    """For nodes that are quoted once, at whatever length the block has room for, down to a line."""

    def cited_line(self, node: Node, passage: Candidate, lines: Sequence[int]) -> int | None:
        """Returns the line to cite, if not the node's own. `lines` are those that the question names."""
        return None

    @abstractmethod
    def from_line(self, tx: Transaction, node: Node, line: int) -> tuple[str, Passage]:
        """Returns the ref and the passage of a search hit, for a line that the question names."""

    @abstractmethod
    def one_line(self, node: Node, passage: Candidate, weights: Weights) -> str:
        """Returns enough to decide whether to open the node."""

    @abstractmethod
    def whole(self, node: Node, room: int) -> str:
        """Returns all that a reader needs of it as quoted lines, or nothing if that takes more than `room` tokens."""

    @abstractmethod
    def excerpt(self, node: Node, passages: Sequence[Candidate], weights: Weights, room: int, lines: list[int]) -> str:
        """Returns the parts around `lines`, or else that which bears on the question, if it says more than a line."""


def quoter_for(schema: Schema, node: Node) -> Quoter:
    kind = schema.kinds[node.kind]
    quoter: Quoter = (kind.quoter or Quoter)(kind)
    return quoter.for_node(node)


def worth(text: str, weights: Weights) -> float:
    """Returns how much of the question the text holds."""
    return sum(weights.get(term, 0.0) for term in sorted(set(index_terms(text)[0])))
