"""Gives the passages of a text file, and the words that find them beside their own."""

from collections.abc import Iterator

from loregraph.areas.code import FORMAT
from loregraph.areas.code.texts import sections
from loregraph.areas.code.texts.formats import format_of
from loregraph.areas.code.texts.syntax import SYNTAXES
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node, Passage

_OF_THE_WHOLE = {"config": "configuration config settings"}
_LONGEST_TRAIL = 200


def passages_of(node: Node) -> Iterator[tuple[Passage, str]]:
    """Words that fit any file of a purpose count only in the first passage, which stands for the file."""
    format = format_of(node.props["path"])
    words = f"{format.words} {_OF_THE_WHOLE.get(format.purpose, '')}"
    for passage in list(sections.split(node.body, SYNTAXES[node.props[FORMAT]])) or [Passage(node.title, "", 1)]:
        heading = " › ".join(filter(None, (node.title, passage.heading[-_LONGEST_TRAIL:])))
        yield replace(passage, heading=heading), words
        words = format.words
