"""Judges a reading of a file with syntax errors by whether its definitions agree with the indentation."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from tree_sitter import Node

from loregraph.areas.code.parsing.indentation import is_balanced
from loregraph.areas.code.parsing.recovery import errors

_Found = Mapping[str, Sequence[Mapping[str, Sequence[Node]]]]


def definitions(found: _Found, kinds: Sequence[str] = ("function", "class")) -> list[Node]:
    """Returns each once, in order, an outer one before those inside it."""
    nodes = {node.byte_range: node for kind in kinds for match in found.get(kind, ()) for node in match[kind]}
    return sorted(nodes.values(), key=lambda node: (node.start_byte, -node.end_byte))


class Outline:
    def __init__(self, source: bytes, found: _Found) -> None:
        self._source = source
        self._definitions = definitions(found)
        self._functions: list[Node] = []
        """Those that are in no other function."""
        for node in definitions(found, ["function"]):
            if not self._functions or node.start_byte >= self._functions[-1].end_byte:
                self._functions.append(node)
        self.sound: list[Node] = []
        """The definitions that have not taken another's end, and were not swallowed by another."""
        faulty: list[Node] = []
        for node in self._definitions:
            faulty = [outer for outer in faulty if outer.end_byte > node.start_byte]
            if self._is_sound(node, faulty):
                self.sound.append(node)
            if node.has_error:
                faulty.append(node)

    def is_whole(self, root: Node) -> bool:
        """Whether no error can have hidden or moved a definition."""
        if len(self.sound) < len(self._definitions):
            return False
        long = (error for error in errors(root) if error.end_point.row - error.start_point.row > 1)
        return all(map(self._is_in_body, long)) and is_balanced(self._source, root)

    def keeps(self, other: "Outline") -> bool:
        """Whether it has each sound definition that the other has outside functions, and has moved none into one."""
        edges = {edge for node in self._definitions for edge in node.byte_range}
        outer = [node for node in other.sound if not other._function_around(node)]
        return not any(self._function_around(node) or edges.isdisjoint(node.byte_range) for node in outer)

    def improves(self, other: "Outline") -> bool:
        places, others = ([node.byte_range for node in one._definitions] for one in (self, other))
        return places != others and len(self.sound) >= len(other.sound)

    def _function_around(self, node: Node) -> Node | None:
        """One that ends with the node is the node itself, in this reading or in another."""
        place = bisect_right(self._functions, node.start_byte, key=lambda function: function.start_byte) - 1
        return self._functions[place] if place >= 0 and node.end_byte < self._functions[place].end_byte else None

    def _is_in_body(self, node: Node) -> bool:
        function = self._function_around(node)
        body = function.child_by_field_name("body") if function else None
        return body is not None and body.start_byte < node.start_byte

    def _is_sound(self, node: Node, faulty: list[Node]) -> bool:
        """One that has taken another's end seldom ends as far in as it starts. A swallowed one is not indented."""
        indent = self._line_at(node.start_byte)[0]
        last_indent, last = self._line_at(node.end_byte - 1)
        is_swallowed = any(self._line_at(outer.start_byte)[0] >= indent for outer in faulty)
        lacks_end = any(error.is_missing and error.end_byte == node.end_byte for error in errors(node))
        return not (is_swallowed or lacks_end or (last == b"}" and last_indent != indent))

    def _line_at(self, byte: int) -> tuple[int, bytes]:
        """Returns its indentation, and its text up to the byte."""
        line = self._source[self._source.rfind(b"\n", 0, byte) + 1 : byte + 1]
        return len(line) - len(line.lstrip()), line.lstrip()
