"""Finds the tests that stand inside an ordinary source file, as Rust's do."""

import re
from collections.abc import Collection

from loregraph.model.nodes import Node

_FOR_TESTS = r"#\[(?:cfg\((?:all\()?test\b[^\]]*|(?:\w+::)*(?:test|rstest|bench)(?:\([^\]]*)?)\]"
_BETWEEN = r"(?:\s*(?:#\[[^\n]*\]|//[^\n]*\n))*?\s*"  # other attributes, and comments
_TEST_MODULE = re.compile(rf"(?m)^[ \t]*{_FOR_TESTS}{_BETWEEN}(?:pub(?:\(\w+\))? )?mod (\w+)\s*\{{")
_TEST_ATTRIBUTE = re.compile(rf"(?m)^[ \t]*{_FOR_TESTS}")


def inline_tests(nodes: Collection[Node]) -> set[str]:
    """Returns the ids of the symbols of one Rust file that are marked as tests, or lie in something that is."""
    modules = {name for node in nodes if node.parent is None for name in _TEST_MODULE.findall(node.body)}
    found: set[str] = set()
    for node in sorted((node for node in nodes if node.parent), key=lambda node: node.title.count(".")):
        head = "\n".join(node.body.split("\n")[: node.props["line"] - node.props["first_line"] + 1])
        if node.parent in found or modules.intersection(node.title.split(".")[:-1]) or _TEST_ATTRIBUTE.search(head):
            found.add(node.id)
    return found
