"""How code is cited and quoted."""

import re
from collections.abc import Sequence

from loregraph.areas.code.excerpts import Listing, naming
from loregraph.areas.code.folds import folded_names, has_folds
from loregraph.engine.retrieval.quoter import Excerpter, Weights
from loregraph.engine.write.refs import cite, declared_at, opens
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_LONGEST_LINE = 90  # characters


class CodeQuoter(Excerpter):
    def ref(self, tx: Transaction, node: Node, line: int | None) -> str:
        """Returns `path:line` where that opens the node, and else `path` or `path::name`."""
        if node.source is None or node.lifecycle == "gone":
            return node.id
        if node.parent is None:
            is_before_symbols = line and not has_folds("".join(node.body.split("\n", line)[:line]))
            return cite(tx, node, f":{line}" if is_before_symbols else "")
        if line and node.props["first_line"] < line < node.props["end_line"] and not has_folds(node.body):
            return cite(tx, node, f":{line}")
        placed = cite(tx, node, f":{node.props['line']}")
        if (
            _owns_its_line(node)
            or declared_at(tx, node.source, node.props["line"]) == [node.id]
            or opens(tx, placed, node)
        ):
            return placed
        named = cite(tx, node)
        return named if opens(tx, named, node) else node.id

    def text_from(self, node: Node, ref: str) -> None:
        """A line only chooses the symbol, which is shown whole."""

    def heading(self, node: Node, passage: Candidate) -> str:
        """Only a symbol inside another needs more than its signature."""
        return node.title if node.parent and "." in node.title else ""

    def one_line(self, node: Node) -> str:
        """Returns a symbol's signature with the name of what holds it, or what a file is for."""
        line = node.props.get("signature") or node.props.get("summary")
        if not line and folded_names(node.body):
            line = naming(folded_names(node.body))
        line = " ".join((line or node.body.strip().partition("\n")[0] or node.title).split())
        holder, _, name = node.title.rpartition(".")
        if node.parent and holder and not re.search(rf"\b{re.escape(holder)}\b.*{re.escape(name)}", line):
            line = re.sub(rf"(?<![\w$.]){re.escape(name)}(?![\w$])", lambda _: node.title, line, count=1)
        return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE].rsplit(' ', 1)[0]} …"

    def whole(self, node: Node, room: int) -> str:
        return Listing(node).whole(room)

    def excerpt(self, node: Node, passages: Sequence[Candidate], weights: Weights, room: int) -> str:
        return Listing(node).excerpt([passage.line for passage in passages], weights, room)


def _owns_its_line(symbol: Node) -> bool:
    """Whether it is plain, without reading the file's other symbols, that its line opens it."""
    line, first = symbol.props["line"], symbol.props["first_line"]
    head = "".join(symbol.body.split("\n", line - first + 1)[: line - first + 1])
    return symbol.kind != "constant" and symbol.props["end_line"] > line and not has_folds(head)
