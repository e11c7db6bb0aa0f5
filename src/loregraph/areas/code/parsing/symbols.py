"""Describes each symbol of a file: its place, signature, summary, text and fingerprints."""

import re
from bisect import bisect_right, insort
from collections.abc import Iterator
from typing import NamedTuple

from loregraph.areas.code.facts import FILE
from loregraph.areas.code.folds import fold
from loregraph.areas.code.languages import Language
from loregraph.areas.code.parsing.fingerprints import Fingerprints, Span, within
from loregraph.areas.code.parsing.matching import Matches, nodes
from loregraph.areas.code.parsing.rules import text
from loregraph.areas.code.parsing.scopes import Definition, Scopes
from loregraph.model.ids import digest_of

_LONGEST_SIGNATURE = 400
_LONGEST_SUMMARY = 300
_COMMENT_MARKS = re.compile(r"^[ \t]*(?:/\*+!?|//[/!]?|\*+/?|#+)|\*+/[ \t]*$|</?summary>", re.MULTILINE)
_PARAGRAPH_END = re.compile(r"\n[ \t]*[\n@:<]")
_NAME = b"\xff"
# What may stand before a class's own name, and before a function's call of itself.
_ALONE = re.compile(rb"(?<![\w$])\Z")
_ON_ITSELF = re.compile(rb"(?:(?<![\w$.:>])|\b(?:self\.|this\.|cls\.|Self::))\Z")
_GAP = re.compile(rb"[ \t;]*")
_WORD_START = re.compile(rb"[\w$]")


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
    def __init__(
        self, language: Language, source: bytes, found: Matches, scopes: Scopes, line_starts: list[int]
    ) -> None:
        self._source = source
        self._scopes = scopes
        self._line_starts = line_starts
        self._prints = Fingerprints(source, found, language.optional)
        self._docs = {node.start_byte: node for node in nodes(found, "doc")}
        self._leading = {
            self._line(node.end_byte - 1): node
            for node in (*nodes(found, "comment"), *nodes(found, "attribute"))
            if not source[self._line_start(node.start_byte) : node.start_byte].strip()
        }
        self._imports = [node.byte_range for node in nodes(found, "import")]
        self._definitions: dict[str, list[Definition]] = {}
        self._spans: dict[str, list[Span]] = {FILE: [(0, len(source))]}
        self._inside: dict[str, list[Span]] = {}
        self._folded_names: dict[Span, str] = {}
        self._class_names: dict[str, list[Span]] = {}
        self._unnamed_holders: dict[str, str] = {}
        """The symbol around each one whose name leaves it out, as it does an inline function."""
        for definition in scopes.definitions:
            scope, span = scopes.by_key[definition.key], (self._start(definition), definition.whole.end_byte)
            self._definitions.setdefault(scope.symbol, []).append(definition)
            self._spans.setdefault(scope.symbol, []).append(span)
            insort(self._inside.setdefault(scopes.by_key[scope.parent].symbol, []), span)
            if language.separates_namesakes:
                holder = scopes.by_key[scope.parent].symbol
                if holder and not f"{scope.symbol}.".startswith(f"{holder}."):
                    self._unnamed_holders.setdefault(scope.symbol, holder)
            self._folded_names[span] = scope.symbol.rpartition(".")[2]
        self._implied = language.implied([constant.node for constant in scopes.constants])
        self._comment_ends = dict(node.byte_range for node in nodes(found, "comment")) if scopes.constants else {}
        for constant in scopes.constants:
            self._place_constant(constant)

    def _place_constant(self, constant: Definition) -> None:
        """With the comment that ends its line. The functions in its value are folded in it, and not in its holder."""
        start, end, key = self._start(constant), constant.whole.end_byte, constant.key
        end -= self._source[end - 1 : end] == b"\n"  # as a macro has it
        if after := _GAP.match(self._source, end):
            end = self._comment_ends.get(after.end(), end)
        holder = self._scopes.by_key[self._scopes.holding(*constant.node.byte_range)]
        beside = self._inside.setdefault(holder.symbol, [])
        for span in within(beside, start, end):
            if span != (start, end):  # which is that of another name in the same statement
                beside.remove(span)
                self._inside.setdefault(key, []).append(span)
        insort(beside, (start, end))
        self._definitions.setdefault(key, []).append(constant)
        self._spans.setdefault(key, []).append((start, end))
        self._folded_names.setdefault((start, end), key.rpartition(".")[2])

    def read(self, own_code: bool) -> list[Symbol]:
        """Each after its parent. With `own_code`, a digest leaves out imports and the symbols inside."""
        found = [self._file(), *map(self._symbol, sorted(self._definitions, key=self._depth))]
        found = [symbol._replace(digest=self._own_digest(symbol.qualname)) for symbol in found] if own_code else found
        return list(map(self._with_implied, found)) if self._implied else found

    def _with_implied(self, symbol: Symbol) -> Symbol:
        implied = symbol.kind == "constant" and self._implied.get(self._definitions[symbol.qualname][0].node.id)
        return symbol._replace(digest=digest_of(symbol.digest, implied)) if implied else symbol

    def _own_digest(self, qualname: str) -> str:
        holes = self._inside.get(qualname, []) + (self._imports if qualname == FILE else [])
        return self._prints.of(self._spans[qualname], sorted(holes))

    def _file(self) -> Symbol:
        first = min(self._docs, default=0)
        doc = "" if self._prints.without_comments[:first].strip() else text(self._docs.get(first))
        body, summary = self._folded(FILE).rstrip(), _summary(doc)
        last, digest = self._line(len(self._source) - 1), self._prints.of(self._spans[FILE])
        return Symbol(FILE, "file", FILE, body, 1, 1, last, "", summary, [], digest, "")

    def _parent(self, qualname: str) -> str:
        if parent := self._unnamed_holders.get(qualname):
            return parent
        parent = qualname.rpartition(".")[0]
        while parent and parent not in self._definitions:
            parent = parent.rpartition(".")[0]
        return parent

    def _depth(self, qualname: str) -> int:
        if not self._unnamed_holders:
            return qualname.count(".")
        depth = 0
        while qualname and depth < len(self._definitions):
            qualname, depth = self._parent(qualname), depth + 1
        return depth

    def _symbol(self, qualname: str) -> Symbol:
        definitions, spans, parent = self._definitions[qualname], self._spans[qualname], self._parent(qualname)
        main = min(range(len(definitions)), key=lambda at: _is_stub(definitions[at])) if definitions[1:] else 0
        _, kind, node, whole, name, _, decorators = definitions[main]
        heads = [(a, d.body.start_byte if d.body else b) for (a, b), d in zip(spans, definitions, strict=True)]
        if kind == "constant":  # whose head is its value, up to any function in that
            heads = [(a, min([b, *(at for at, _ in within(self._inside.get(qualname, ()), a, b))])) for a, b in heads]
        names = self._own_names(qualname, parent, kind, name.text or b"")
        head = self._prints.without_comments[
            (whole if name.start_byte < node.start_byte else node).start_byte : heads[main][1]
        ]
        above = self._source[spans[main][0] : whole.start_byte]
        return Symbol(
            qualname,
            kind,
            parent,
            self._folded(qualname),
            first_line=self._line(spans[0][0]),
            line=self._line(name.start_byte),
            end_line=self._line(spans[-1][1] - 1),
            signature=_signature(head),
            summary=_summary(
                text(self._docs.get(heads[main][1])) or (_without_attributes(above.decode()) if above else "")
            ),
            decorators=decorators,
            digest=self._prints.of(spans, names, _NAME),
            signature_digest="" if kind == "constant" else self._prints.of(heads, names, _NAME),
        )

    def _own_names(self, qualname: str, parent: str, kind: str, name: bytes) -> list[Span]:
        """Where a symbol has its own name or that of its class, which a rename changes with it."""
        found = [definition.name.byte_range for definition in self._definitions[qualname]]
        for start, end in self._spans[qualname]:
            found += within(self._class_names.get(parent, ()), start, end)
            if name and self._source.count(name, start, end) > 1:
                found += self._mentions(name, start, end, is_class=kind == "class")
        found = sorted(set(found)) if found[1:] else found
        if kind == "class":
            self._class_names[qualname] = found
        return found

    def _mentions(self, name: bytes, start: int, end: int, *, is_class: bool) -> Iterator[Span]:
        while (at := self._source.find(name, start, end)) >= 0:
            start = at + len(name)
            before, after = self._source[max(0, at - 7) : at], self._source[start : start + 1]
            if (
                (not _WORD_START.match(after) and _ALONE.search(before))
                if is_class
                else (after == b"(" and _ON_ITSELF.search(before))
            ):
                yield at, start

    def _start(self, definition: Definition) -> int:
        """With the comments and attributes that stand right above it."""
        start = definition.whole.start_byte
        above = self._leading.get(self._line(start) - 1)
        if not above or self._source[self._line_start(start) : start].strip():
            return start
        while above and above.start_byte < start:
            start = above.start_byte
            above = self._leading.get(self._line(start) - 1)
        return start

    def _folded(self, qualname: str) -> str:
        source, spans, inside = self._source, self._spans[qualname], self._inside.get(qualname, ())
        at = spans[0][0]
        indent = source[self._line_start(at) : at]
        pieces = ["" if indent.strip() else indent.decode()]
        for start, end in spans:
            if between := source[at:start].decode():
                lines = between.count("\n") - 1
                pieces.append(f"\n{fold('', lines)}\n{pieces[0]}" if lines > 0 and between.strip() else between)
            at = max(at, start)
            for span in within(inside, at, end):
                if at <= span[0]:
                    pieces += (
                        source[at : span[0]].decode(),
                        fold(self._folded_names[span], source.count(b"\n", *span) + 1),
                    )
                    at = span[1]
            pieces.append(source[at:end].decode())
            at = max(at, end)
        return "".join(pieces)

    def _line(self, byte: int) -> int:
        return bisect_right(self._line_starts, byte) + 1

    def _line_start(self, byte: int) -> int:
        return self._source.rfind(b"\n", 0, byte) + 1


def _without_attributes(above: str) -> str:
    return "\n".join(line for line in above.split("\n") if not line.lstrip().startswith(("#[", "@")))


def _is_stub(definition: Definition) -> bool:
    return definition.body is None or any(name.endswith("overload") for name in definition.decorators)


def _signature(head: bytes) -> str:
    line = " ".join(head[: 20 * _LONGEST_SIGNATURE].decode(errors="ignore").split()).rstrip(" :;{")
    line = line.replace("( ", "(").replace(", )", ")").replace(" )", ")")
    return line if len(line) <= _LONGEST_SIGNATURE else line[:_LONGEST_SIGNATURE] + "…"


def _summary(doc: str) -> str:
    """The first paragraph."""
    if not doc:
        return ""
    doc = doc[: 4 * _LONGEST_SUMMARY]
    prose = doc.lstrip("rRuU").strip("\"'").replace("\\\n", "") if doc[0] in "rRuU\"'" else _COMMENT_MARKS.sub("", doc)
    words = " ".join(_PARAGRAPH_END.split(prose.strip(), 1)[0].split())
    return words if len(words) <= _LONGEST_SUMMARY else words[:_LONGEST_SUMMARY].rsplit(" ", 1)[0] + "…"
