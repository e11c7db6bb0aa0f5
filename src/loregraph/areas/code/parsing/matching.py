"""Runs a language's query file over a text. docs/languages.md lists the captures that a query may use."""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Query, QueryCursor

from loregraph.areas.code import languages
from loregraph.areas.code.parsing.indentation import is_balanced
from loregraph.areas.code.parsing.recovery import Recovered, blanked, errors, recovered

Match = dict[str, list[Node]]
Matches = defaultdict[str, list[Match]]
"""By the first of `_LEADING` that each has, or else by its only capture."""

_LEADING = ("function", "class", "constant", "extension", "object", "namespace", "call", "target", "assigned", "key")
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
    own = _without_statements(_matches_in(query, root))
    if language.has_macros:
        is_local = all(error.end_point.row - error.start_point.row < 2 for error in errors(root))
        if is_local and all(_soundness(source, own)) and is_balanced(source, root):
            return own
        source = _CONDITIONAL.sub(lambda found: blanked(found[0]), source)
    readings = [_fullest(query, trees) for trees in recovered(Parser(grammar), source, root)]
    if language.has_macros or not readings:
        readings = [*(other for other in readings if _definitions(other).keys() != _definitions(own).keys()), own]
    return max(readings, key=lambda found: sum(_soundness(source, found)))


def _fullest(query: Query, trees: Recovered) -> Matches:
    """An error can sway how the parser settles an ambiguity far from it, and so hide a definition."""
    clean = _without_statements(_matches_in(query, trees.clean))
    if trees.fuller is None:
        return clean
    fuller = _without_statements(_matches_in(query, trees.fuller))
    starts = {start for start, _ in _definitions(fuller)}
    return fuller if all(start in starts for start, _ in _definitions(clean)) else clean


def _soundness(source: bytes, found: Matches) -> list[bool]:
    """For each definition, whether it agrees with the indentation.

    One that has taken another's end seldom ends as far in as it starts. One that was swallowed is not indented.
    """
    sound, around = [], list[Node]()
    for (start, end), node in sorted(_definitions(found).items(), key=lambda item: (item[0][0], -item[0][1])):
        around = [outer for outer in around if outer.end_byte > start]
        indent, (last_indent, last) = _line_at(source, start)[0], _line_at(source, end - 1)
        is_swallowed = any(_line_at(source, outer.start_byte)[0] >= indent for outer in around)
        lacks_end = any(error.is_missing and error.end_byte == end for error in errors(node))
        sound.append(not (is_swallowed or lacks_end or (last == b"}" and last_indent != indent)))
        if node.has_error:
            around.append(node)
    return sound


def _line_at(source: bytes, byte: int) -> tuple[int, bytes]:
    """Its indentation, and its text up to the byte."""
    line = source[source.rfind(b"\n", 0, byte) + 1 : byte + 1]
    return len(line) - len(line.lstrip()), line.lstrip()


def _definitions(found: Matches) -> dict[tuple[int, int], Node]:
    return {node.byte_range: node for kind in ("function", "class") for node in nodes(found, kind)}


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
