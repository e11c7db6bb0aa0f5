"""The text of a file, put together from its nodes, and where the brackets and blocks in it end."""

import re
from bisect import bisect_right
from collections.abc import Collection

from loregraph.areas.code.excerpts import source_lines
from loregraph.areas.code.routes.patterns import METHODS
from loregraph.model.nodes import Node

STRING = re.compile(r"""(["'`]).*?\1""")
_NAME = re.compile(r"[^\W\d]\w*")
_CHAINED = re.compile(
    rf"""(?i)\s*(?:\.\s*(?:{METHODS}|methods|handler(?:func)?|name|to)|->(?:middleware|name|group))\((?!\s*["'`]/)"""
)
_TOKEN = re.compile(r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|//.*|[(){}\[\]]""")
_COMMENT = re.compile(r"\s*(?://|/?\*|#(?!\[))")
_LONGEST_STATEMENT = 20_000  # characters


class SourceText:
    def __init__(self, nodes: Collection[Node]) -> None:
        known = {number: text for node in nodes for number, text in source_lines(node).items()}
        lines = [known.get(number, "") for number in range(1, max(known, default=0) + 1)]
        self.lines = ["" if _COMMENT.match(line) else line for line in lines]
        self.text = "\n".join(self.lines)
        self.starts = [0, *(found.end() for found in re.finditer("\n", self.text))]

    def annotations(self, symbol: Node) -> str:
        return " ".join(self.lines[symbol.props["first_line"] - 1 : symbol.props["line"] - 1])

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset)

    def closing(self, start: int) -> int:
        """Returns the offset after the bracket that closes the first one from `start` on."""
        depth = 0
        for token in _TOKEN.finditer(self.text, start, start + _LONGEST_STATEMENT):
            if token[0] in "({[":
                depth += 1
            elif token[0] in ")}]":
                depth -= 1
                if depth <= 0:
                    return token.end()
        return min(len(self.text), start + _LONGEST_STATEMENT)

    def end_of_call(self, start: int) -> int:
        end = self.closing(start)
        while _CHAINED.match(self.text, end):
            end = self.closing(end)
        return end

    def opening_around(self, offset: int) -> int:
        """Returns where the call starts that has a keyword or an object's key among its arguments."""
        opened = []
        for token in _TOKEN.finditer(self.text, self.starts[max(0, self.line_at(offset) - 10)], offset):
            if token[0] in "({[":
                opened.append(token.start())
            elif token[0] in ")}]" and opened:
                opened.pop()
        if len(opened) > 1 and self.text[opened[-2]] + self.text[opened[-1]] == "({":
            return opened[-2]
        return opened[-1] if opened else offset

    def end_of_block(self, line: int) -> int:
        """By indentation, for Ruby."""
        indent, last = indent_of(self.lines[line - 1]), line
        while last < len(self.lines) and (not self.lines[last] or indent_of(self.lines[last]) > indent):
            last += 1
        return self.starts[last - 1] + len(self.lines[last - 1])


def names_in(code: str) -> list[str]:
    """Returns those outside strings."""
    return _NAME.findall(STRING.sub("", code))


def split_arguments(arguments: str) -> list[str]:
    """Takes the text from within a call on, which may run past its closing bracket. Strings come back empty."""
    code, start, depth = STRING.sub('""', arguments), 0, 0
    found: list[str] = []
    for mark in re.finditer(r"[(\[{]|[)\]}]|,(?!\s*\))", code):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if depth < 0:
            return [*found, code[start : mark.start()]]
        if mark[0] == "," and not depth:
            found.append(code[start : mark.start()])
            start = mark.end()
    return [*found, code[start:]]


def first_match(pattern: str, text: str) -> str:
    found = re.search(pattern, text)
    return found[1] if found else ""


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())
