"""A question with its known answers, and how a hit is graded against them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from loregraph import Node

WRONG, PARTLY, GOLD = 0, 1, 2
PASSAGE_CHARACTERS = 1000  # the most that a passage of a document holds


@dataclass(frozen=True)
class Answer:
    """A file, the turn with a `message_id`, the node whose body starts with `opening`, or a `commit`.

    One of `symbols`, `lines` and `words` may narrow it to a place.
    """

    path: str | None = None
    message_id: str | None = None
    opening: str | None = None
    commit: str | None = None
    """The start of its hash."""
    symbols: tuple[str, ...] = ()
    lines: tuple[int, int] | None = None
    words: str | None = None
    secondary: bool = False

    def is_near(self, node: Node) -> bool:
        """Whether the node is in the right file, or is the right turn or note, whatever the place in it."""
        if self.message_id is not None:
            return node.props.get("message_id") == self.message_id
        if self.opening is not None:
            return node.body.startswith(self.opening)
        if self.commit is not None:
            return node.kind == "commit" and node.props["commit"].startswith(self.commit)
        return path_of(node) == self.path

    def is_met(self, node: Node, line: int | None = None, text: str | None = None) -> bool:
        """Whether a passage is this very answer. With neither `line` nor `text`, the whole node counts."""
        if not self.is_near(node):
            return False
        if self.symbols:
            name = "." + node.props.get("qualname", "")
            return any(name.endswith("." + symbol) for symbol in self.symbols)
        if self.lines:
            first, last = _span(node, line, text)
            return first <= self.lines[1] and last >= self.lines[0]
        if self.words:
            return " ".join(self.words.split()) in " ".join(_text(node, line, text).split())
        return True


@dataclass(frozen=True)
class Question:
    """`options` are keyword arguments of `search`. A question without answers is one that nothing helps with."""

    set: str
    type: str
    text: str
    answers: tuple[Answer, ...]
    options: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def grade(self, node: Node, line: int | None = None, text: str | None = None) -> int:
        """GOLD for a gold answer, PARTLY for a secondary one or another place in its file or turn, else WRONG.

        Args:
            line: Where the passage starts in its file.
            text: The passage. Without it, a passage of a document is taken to be as long as it can be.
        """
        if any(not answer.secondary and answer.is_met(node, line, text) for answer in self.answers):
            return GOLD
        if any(answer.is_near(node) for answer in self.answers):
            return PARTLY
        return WRONG

    @property
    def gold_files(self) -> frozenset[str]:
        return frozenset(answer.path for answer in self.answers if answer.path and not answer.secondary)


def parse_answer(label: str) -> Answer:
    """Reads `path`, `path::Qualified.name`, `path#words of the passage` or `commit:HASH`."""
    if label.startswith("commit:"):
        return Answer(commit=label.removeprefix("commit:"))
    if "::" in label.partition("#")[0]:  # a private name of JavaScript has a # of its own
        path, symbol = label.split("::", 1)
        return Answer(path, symbols=(symbol,))
    path, _, words = label.partition("#")
    return Answer(path, words=words or None)


def path_of(node: Node) -> str | None:
    return node.source.path if node.source and node.kind != "commit" else None


def _span(node: Node, line: int | None, text: str | None) -> tuple[int, int]:
    if "qualname" in node.props or line is None:
        return node.props.get("first_line", 1), node.props.get("end_line", node.body.count("\n") + 1)
    return line, line + (text or "").count("\n")


def _text(node: Node, line: int | None, text: str | None) -> str:
    if text is not None:
        return text
    if line is None:
        return node.body
    start = max(0, line - node.props.get("line", 1))
    return "\n".join(node.body.split("\n")[start:])[:PASSAGE_CHARACTERS]
