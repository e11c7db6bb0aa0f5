"""The words for a node, an anchor and a number of things."""

from loregraph.engine.write.refs import path_ref
from loregraph.language.names import title_from
from loregraph.model.nodes import Node
from loregraph.model.results import Anchor, Anchored


def label(node: Node) -> str:
    """A few words by which a person knows a node."""
    if node.kind == "file":
        return node.title
    if node.origin == "extracted":
        return f"{node.title or title_from(node.body)} ({node.source.path if node.source else node.kind})"
    return node.title or f"{node.author}: {title_from(node.body)}"


def state(anchor: Anchor) -> str:
    return "signature changed" if anchor.change == "signature" else anchor.state


def anchored(note: Anchored) -> tuple[str, str, str]:
    """A row for a piece of knowledge."""
    about = ", ".join(f"{path_ref(a.target)} ({state(a)})" for a in note.anchors)
    return note.node.id, label(note.node), about


def count(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
