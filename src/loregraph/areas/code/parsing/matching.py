"""Runs a language's query file over a text. docs/languages.md lists the captures that a query may use."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Query, QueryCursor

from loregraph.areas.code import languages

Match = dict[str, list[Node]]
Matches = defaultdict[str, list[Match]]
"""By the first of `_LEADING` that each has, or else by its only capture."""

_LEADING = ("function", "class", "constant", "extension", "object", "namespace", "call", "target", "assigned", "key")


def matches(language: languages.Language, source: bytes) -> tuple[Matches, int | None]:
    """With the byte of the first syntax error, if there is one."""
    grammar, query = _compiled(language.grammar, language.queries)
    root = Parser(grammar).parse(source).root_node
    error = _first_error(root)
    if error is not None and (mended := language.mended(source)) != source:
        root = Parser(grammar).parse(mended).root_node
    found: Matches = defaultdict(list)
    of_pattern: dict[int, list[Match]] = {}
    for pattern, match in QueryCursor(query).matches(root):
        if pattern not in of_pattern or len(match) > 1:
            lead = next((name for name in _LEADING if name in match), None) or max(match, default="")  # not `_name`
            of_pattern[pattern] = found[lead]
        of_pattern[pattern].append(match)
    return found, error


def one(match: Match, capture: str) -> Node | None:
    return match[capture][0] if capture in match else None


def nodes(found: Matches, capture: str) -> list[Node]:
    return [node for match in found[capture] for node in match[capture]]


def _first_error(root: Node) -> int | None:
    node = root if root.has_error else None
    while node and (inside := next((child for child in node.children if child.has_error), None)):
        node = inside
    return node.start_byte if node else None


@cache
def _compiled(load_grammar: Callable[[], object], queries: tuple[str, ...]) -> tuple[Grammar, Query]:
    grammar, folder = Grammar(load_grammar()), Path(languages.__file__).parent
    return grammar, Query(grammar, "\n".join((folder / f"{name}.scm").read_text("utf-8") for name in queries))
