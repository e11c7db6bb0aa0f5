"""Describes each symbol of a file: its place, signature, summary, text and fingerprints."""

import re
from bisect import bisect_left
from typing import NamedTuple

from tree_sitter import Node

from loregraph.areas.code.facts import FILE
from loregraph.areas.code.folds import fold
from loregraph.areas.code.languages import Language
from loregraph.areas.code.parsing.fingerprints import Fingerprints, Span
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import text
from loregraph.areas.code.parsing.scopes import Definition, Scopes

_LONGEST_SIGNATURE = 400
_LONGEST_SUMMARY = 300
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+!?|//[/!]?|\*+/?|#+)|\*+/[ \t]*$|</?summary>", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"\n[ \t]*[\n@:<]")
_SELVES = ("", "self.", "this.", "cls.", "Self::")

_Inside = dict[str, list[tuple[Span, str]]]
"""The span and name of each definition that lies in a symbol."""


class Symbol(NamedTuple):
    """The file is one too, with no name."""

    qualname: str
    kind: str
    parent: str
    body: str
    """Its source, with each symbol inside it folded to a line."""
    first_line: int
    """Where `body` starts, which may be at a comment or a decorator."""
    line: int
    end_line: int
    signature: str
    summary: str
    decorators: list[str]
    digest: str
    """Of all of its code but its name, so that it is known again after a rename."""
    signature_digest: str


class Symbols:
    def __init__(self, language: Language, source: bytes, found: Matches, scopes: Scopes, line_ends: list[int]) -> None:
        self._source = source
        self._scopes = scopes
        self._line_ends = line_ends
        self._prints = Fingerprints(source, found, language.optional)
        self._docs = {scopes.at(node.start_byte): text(node) for node in nodes(found, "doc")}
        self._leading = {
            self._line(node.end_byte - 1): node
            for node in (*nodes(found, "comment"), *nodes(found, "attribute"))
            if not source[self._line_start(node.start_byte) : node.start_byte].strip()
        }
        self._own_calls: dict[str, list[Span]] = {}
        names = {definition.name.text: text(definition.name) for definition in scopes.definitions}
        for node in nodes(found, "call"):
            if (name := names.get((node.text or b"").rpartition(b".")[2].removeprefix(b"Self::"))) is not None:
                symbol = scopes.by_key[scopes.at(node.start_byte)].symbol
                if symbol.rpartition(".")[2] == name and text(node)[: -len(name)] in _SELVES:
                    self._own_calls.setdefault(symbol, []).append(node.byte_range)

    def read(self, own_code: bool) -> list[Symbol]:
        """Each after its parent."""
        by_name: dict[str, list[Definition]] = {}
        spans: dict[str, Span] = {}
        inside: _Inside = {}
        for definition in self._scopes.definitions:
            scope = self._scopes.by_key[definition.key]
            by_name.setdefault(scope.symbol, []).append(definition)
            span = spans[definition.key] = (self._start(definition), definition.whole.end_byte)
            inside.setdefault(self._scopes.by_key[scope.parent].symbol, []).append((span, scope.symbol))
        found = [self._file(inside.get(FILE, []))]
        for qualname in sorted(by_name, key=lambda name: name.count(".")):
            parent = qualname.rpartition(".")[0]
            while parent and parent not in by_name:
                parent = parent.rpartition(".")[0]
            own = [spans[definition.key] for definition in by_name[qualname]]
            found.append(self._symbol(qualname, parent, by_name[qualname], own, inside.get(qualname, [])))
        return [self._without_inner(symbol, by_name, spans, inside) for symbol in found] if own_code else found

    def _without_inner(
        self, symbol: Symbol, by_name: dict[str, list[Definition]], spans: dict[str, Span], inside: _Inside
    ) -> Symbol:
        own = [spans[definition.key] for definition in by_name.get(symbol.qualname, ())] or [(0, len(self._source))]
        holes = [span for span, _ in inside.get(symbol.qualname, ())]
        return symbol._replace(digest=self._prints.of(own, holes))

    def _file(self, inside: list[tuple[Span, str]]) -> Symbol:
        whole = [(0, len(self._source))]
        digest = self._prints.of(whole)
        body, summary = self._folded(whole, inside).rstrip(), _summary(self._docs.get(FILE, ""))
        return Symbol(FILE, "file", FILE, body, 1, 1, self._line(whole[0][1] - 1), "", summary, [], digest, "")

    def _symbol(
        self,
        qualname: str,
        parent: str,
        definitions: list[Definition],
        spans: list[Span],
        inside: list[tuple[Span, str]],
    ) -> Symbol:
        main = min(range(len(definitions)), key=lambda at: _is_stub(definitions[at])) if definitions[1:] else 0
        key, kind, node, whole, name, _, decorators = definitions[main]
        names = sorted([other.name.byte_range for other in definitions] + self._own_calls.get(qualname, []))
        heads = [(a, d.body.start_byte if d.body else b) for (a, b), d in zip(spans, definitions, strict=True)]
        start = whole.start_byte if name.start_byte < node.start_byte else node.start_byte
        return Symbol(
            qualname=qualname,
            kind=kind,
            parent=parent,
            body=self._folded(spans, inside),
            first_line=self._line(spans[0][0]),
            line=self._line(name.start_byte),
            end_line=self._line(spans[-1][1] - 1),
            signature=_signature(self._prints.without_comments[start : heads[main][1]]),
            summary=_summary(self._docs.get(key) or self._comment_above(spans[main][0], whole)),
            decorators=decorators,
            digest=self._prints.of(spans, names),
            signature_digest=self._prints.of(heads, names),
        )

    def _start(self, definition: Definition) -> int:
        """With the comments and attributes that stand right above it."""
        start = definition.whole.start_byte
        if self._source[self._line_start(start) : start].strip():
            return start
        while (above := self._leading.get(self._line(start) - 1)) and above.start_byte < start:
            start = above.start_byte
        return start

    def _comment_above(self, start: int, whole: Node) -> str:
        lines = self._source[start : whole.start_byte].decode().split("\n")
        return "\n".join(line for line in lines if not line.lstrip().startswith(("#[", "@")))

    def _folded(self, spans: list[Span], inside: list[tuple[Span, str]]) -> str:
        indent = self._source[self._line_start(spans[0][0]) : spans[0][0]]
        pieces, at = ["" if indent.strip() else indent.decode()], spans[0][0]
        for start, end in spans:
            between = self._source[at:start].decode()
            pieces.append(
                f"\n{fold('', between.count(chr(10)) - 1)}\n{pieces[0]}" if _holds_lines(between) else between
            )
            at = max(at, start)
            for (inner_start, inner_end), name in inside:
                if at <= inner_start < end:
                    lines = self._source.count(b"\n", inner_start, inner_end) + 1
                    pieces += (self._source[at:inner_start].decode(), fold(name.rpartition(".")[2], lines))
                    at = inner_end
            pieces.append(self._source[at:end].decode())
            at = max(at, end)
        return "".join(pieces)

    def _line(self, byte: int) -> int:
        return bisect_left(self._line_ends, byte) + 1

    def _line_start(self, byte: int) -> int:
        return self._source.rfind(b"\n", 0, byte) + 1


def _is_stub(definition: Definition) -> bool:
    return definition.body is None or any(name.endswith("overload") for name in definition.decorators)


def _holds_lines(between: str) -> bool:
    return between.count("\n") > 1 and not between.isspace()


def _signature(head: bytes) -> str:
    line = " ".join(head[: 20 * _LONGEST_SIGNATURE].decode(errors="ignore").split()).rstrip(" :;{")
    line = line.replace("( ", "(").replace(", )", ")").replace(" )", ")")
    return line if len(line) <= _LONGEST_SIGNATURE else line[:_LONGEST_SIGNATURE] + "…"


def _summary(doc: str) -> str:
    """The first paragraph."""
    if not doc:
        return ""
    doc = doc[: 4 * _LONGEST_SUMMARY]
    prose = doc.lstrip("rRuU").strip("\"'") if doc[0] in "rRuU\"'" else _COMMENT_MARKS.sub("", doc)
    words = " ".join(_PARAGRAPH_END.split(prose.strip(), 1)[0].split())
    return words if len(words) <= _LONGEST_SUMMARY else words[:_LONGEST_SUMMARY].rsplit(" ", 1)[0] + "…"
