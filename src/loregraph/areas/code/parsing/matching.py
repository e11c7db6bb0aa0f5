"""Runs a language's query file over a text. docs/languages.md lists the captures that a query may use."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Query, QueryCursor

from loregraph.areas.code import languages
from loregraph.areas.code.parsing.outlines import Outline, definitions
from loregraph.areas.code.parsing.recovery import Recovered, blanked, recovered

Match = dict[str, list[Node]]
Matches = defaultdict[str, list[Match]]
"""By the first of `_LEADING` that each has, or else by its only capture."""

_LEADING = ("function", "class", "constant", "extension", "object", "namespace", "call", "target", "assigned", "key")
_EFFORT, _EFFORT_FOR_MACROS = 30, 6  # most files with macros have errors, and few gain from a long search
_STATEMENTS = (b"if", b"else", b"for", b"while", b"switch")
_CONDITIONAL = re.compile(rb"^[ \t]*#[ \t]*(?:if|el|endif|region|endregion)(?:.*\\\r?\n)*.*", re.MULTILINE)


def matches(language: languages.Language, source: bytes) -> tuple[Matches, int | None]:
    """With the byte of the first syntax error, if there is one."""
    grammar, query = _compiled(language.grammar, language.queries)
    parser = Parser(grammar)
    root = parser.parse(source).root_node
    if root.has_error and (respelled := language.respelled(source)) != source:
        source, root = respelled, parser.parse(respelled).root_node
    error = _first_error(root)
    if error is not None and (mended := language.mended(source)) != source:
        source, root = mended, parser.parse(mended).root_node
    if not root.has_error:
        return _matches_in(query, root), error
    return _despite_errors(language, source, root), error


def _despite_errors(language: languages.Language, source: bytes, root: Node) -> Matches:
    """Where errors are mostly macros in good code, the parser's own reading stands unless another is better."""
    grammar, query = _compiled(language.grammar, language.queries)
    if not language.has_macros:
        readings = [_fullest(query, trees) for trees in recovered(Parser(grammar), source, root, _EFFORT)]
        if len(readings) > 1:
            return max(readings, key=lambda found: len(Outline(source, found).sound))
        return readings[0] if readings else _without_statements(_matches_in(query, root))
    best = _without_statements(_matches_in(query, root))
    own = outline = Outline(source, best)
    if own.is_whole(root):
        return best
    source = _CONDITIONAL.sub(lambda found: blanked(found[0]), source)
    for trees in recovered(Parser(grammar), source, root, _EFFORT_FOR_MACROS):
        found = _fullest(query, trees)
        other = Outline(source, found)
        if other.keeps(own) and other.improves(outline):
            best, outline = found, other
    return best


def _fullest(query: Query, trees: Recovered) -> Matches:
    """An error can sway how the parser settles an ambiguity far from it, and so hide a definition."""
    clean = _without_statements(_matches_in(query, trees.clean))
    if trees.fuller is None:
        return clean
    fuller = _without_statements(_matches_in(query, trees.fuller))
    starts = {node.start_byte for node in definitions(fuller)}
    return fuller if all(node.start_byte in starts for node in definitions(clean)) else clean


def _without_statements(found: Matches) -> Matches:
    """Where the head of a function is damaged, `if (x) {` in its body looks like the next one."""

    def is_statement(match: Match) -> bool:
        name = match["name"][0].text if "name" in match else b""
        return name in _STATEMENTS or (name == b"return" and not match["function"][0].child_by_field_name("body"))

    found["function"] = [match for match in found["function"] if not is_statement(match)]
    return found


def _matches_in(query: Query, root: Node) -> Matches:
    found: Matches = defaultdict(list)
    alike: dict[int | tuple[str, ...], list[Match]] = {}
    for pattern, match in QueryCursor(query).matches(root):
        shape = pattern if len(match) == 1 else tuple(match)
        if shape not in alike:
            lead = next((name for name in _LEADING if name in match), None) or max(match, default="")  # not `_name`
            alike[shape] = found[lead]
        alike[shape].append(match)
    return found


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
