"""How code is cited and quoted."""

import re
from collections.abc import Sequence

from loregraph.areas.code import FORMAT
from loregraph.areas.code.excerpts import Listing, is_import, naming
from loregraph.areas.code.folds import folded_names, has_folds
from loregraph.areas.code.texts.quoting import TextQuoter
from loregraph.engine.retrieval.quoter import Excerpter, Quoter, Weights, worth
from loregraph.engine.write.refs import cite, declared_at, opens
from loregraph.language.passages import split
from loregraph.model.nodes import Node, Passage
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_LONGEST_LINE = 90  # characters
_NAMELESS = ("_", "init")  # as any number of Go's functions are called


class CodeQuoter(Excerpter):
    def for_node(self, node: Node) -> Quoter:
        return TextQuoter(self.kind) if FORMAT in node.props else self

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

    def from_line(self, tx: Transaction, node: Node, line: int) -> tuple[str, Passage]:
        is_inside = node.props["line"] < line <= node.props["end_line"]
        text = Listing(node).text_from(line) if is_inside else node.body
        passage = Passage(
            next((one.text for one in split(text)), ""), node.title, line if is_inside else node.props["line"]
        )
        placed = cite(tx, node, f":{line}")
        return placed if is_inside and opens(tx, placed, node) else self.ref(tx, node, passage.line), passage

    def one_line(self, node: Node, passage: Candidate, weights: Weights) -> str:
        """Returns a symbol's signature with the name of what holds it, or what a file is for or has on the subject."""
        line = node.props.get("signature") or node.props.get("summary")
        if not line:
            names = sorted(folded_names(node.body), key=lambda name: -worth(name, weights))
            line = _best_line(passage, weights) or (naming(names) if names else node.body.strip().partition("\n")[0])
        elif node.title in _NAMELESS:
            line = f"{line} ⋯ {_best_line(passage, weights)}"
        line = " ".join((line or node.title).split())
        holder, _, name = node.title.rpartition(".")
        if node.parent and holder and not re.search(rf"\b{re.escape(holder)}\b.*{re.escape(name)}", line):
            line = re.sub(rf"(?<![\w$.]){re.escape(name)}(?![\w$])", lambda _: node.title, line, count=1)
        return one_short_line(line)

    def whole(self, node: Node, room: int) -> str:
        return Listing(node).whole(room)

    def excerpt(self, node: Node, passages: Sequence[Candidate], weights: Weights, room: int, lines: list[int]) -> str:
        return Listing(node).excerpt([passage.line for passage in passages], weights, room, lines)


def one_short_line(code: str) -> str:
    line = " ".join(code.split())
    return line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE].rsplit(' ', 1)[0]} …"


def _best_line(passage: Candidate, weights: Weights) -> str:
    """Returns the line of code that holds most of the question, or nothing. A lone word may be one of an import's."""
    lines = [
        line for line in passage.text.split("\n") if " " in line.strip() and "⋯" not in line and not is_import(line)
    ]
    best = max(lines, key=lambda line: worth(line, weights), default="")
    return best if worth(best, weights) else ""


def _owns_its_line(symbol: Node) -> bool:
    """Whether it is plain, without reading the file's other symbols, that its line opens it."""
    line, first = symbol.props["line"], symbol.props["first_line"]
    head = "".join(symbol.body.split("\n", line - first + 1)[: line - first + 1])
    return symbol.kind != "constant" and symbol.props["end_line"] > line and not has_folds(head)
