"""Groups the lines of a file with syntax errors by their indentation, which an unclosed bracket does not upset."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tree_sitter import Node

_MOST_OWN_LINES = 30  # past which a block takes every closing line, so that its brackets are not counted for each
_LINE = re.compile(rb"^([ \t]*+)\S.*", re.MULTILINE)
_LITERAL = re.compile("comment|string|heredoc|escape_sequence|interpolation|template_substitution")
_NO_CODE = re.compile(rb""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`\n]*+`|(?<!\S)(?://|# ).*|/\*.*?\*/""")
_BRACKET = re.compile(rb"[()\[\]{}]")
_CLOSERS = {b"(": b")", b"[": b"]", b"{": b"}"}
_CLOSING = re.compile(rb"[)\]}]|end\b(?!\s*[=:(])")
_CONTINUING = re.compile(
    rb"[{.?:|&=>]|</|(?:else|elif|elsif|except|finally|catch|rescue|ensure|when|where|then|fi|done|esac)\b"
    rb"|(?:case\b.*|default|public|protected|private):"
)


class Line(NamedTuple):
    """With the lines that a string on it runs over."""

    start: int
    end: int
    indent: int
    code: bytes
    """Without its indentation, comments and the insides of strings."""


class Block(NamedTuple):
    """A statement or a definition."""

    own: list[Line]
    """Its head, its end, and what stands level with them."""
    inner: list[Line]

    @property
    def lines(self) -> list[Line]:
        return sorted(self.own + self.inner)

    @property
    def span(self) -> tuple[int, int]:
        lines = self.lines
        return lines[0].start, lines[-1].end


def lines_of(source: bytes, root: Node | None) -> list[Line]:
    """The lines with code. Without a tree, the lines of a long string or comment are taken for code."""
    found: list[Line] = []
    ahead = _literals(source, root)[::-1] if root else []
    for line in _LINE.finditer(source):
        start, first, end = line.start(), line.end(1), line.end()
        while ahead and ahead[-1].end_byte <= first:
            ahead.pop()
        literal = ahead[-1] if ahead and ahead[-1].start_byte <= first else None
        if literal and "comment" in literal.type:
            if code := _code(source[literal.end_byte : end]):
                found.append(Line(max(start, literal.end_byte), end, len(line[1]), code))
        elif literal and literal.start_byte < start and found:
            rest = _code(source[literal.end_byte : end])
            found[-1] = found[-1]._replace(end=end, code=found[-1].code + rest)
        elif code := _code(line[0]):
            found.append(Line(start, end, len(line[1].expandtabs()), code))
    return found


def blocks_of(lines: Sequence[Line]) -> list[Block]:
    """The blocks at the outermost level of these lines."""
    level = min((line.indent for line in lines), default=0)
    found: list[Block] = []
    for line in lines:
        if line.indent > level:
            found = found or [Block([], [])]
            found[-1].inner.append(line)
        elif found and _CLOSING.match(line.code):
            _close(found, line)
        elif found and _CONTINUING.match(line.code):
            found[-1].own.append(line)
        else:
            found.append(Block([line], []))
    return found


def unclosed(lines: Sequence[Line]) -> bytes:
    """The brackets that would close those which the lines leave open."""
    wanted: list[bytes] = []
    for bracket in _brackets(lines):
        if bracket in _CLOSERS:
            wanted.append(_CLOSERS[bracket])
        else:
            del wanted[-1:]
    return b"".join(reversed(wanted))


def is_balanced(source: bytes, root: Node) -> bool:
    """Whether the code has as many opening brackets of each kind as closing ones."""
    counts = Counter(_brackets(lines_of(source, root)))
    return all(counts[opener] == counts[closer] for opener, closer in _CLOSERS.items())


def _close(found: list[Block], line: Line) -> None:
    """Gives a closing line to the block that it ends, or else to the lines before it that have lost their head."""
    last = found[-1]
    if line.code.startswith(b"end"):
        is_open = not (last.own and last.own[-1].code == b"end")
    else:
        is_open = len(last.own) > _MOST_OWN_LINES or bool(unclosed(last.own) or unclosed(last.lines))
    if is_open or not last.own:
        last.own.append(line)
        return
    if (at := _open_and_flat(found)) is not None:
        found[at:] = [Block([*found[at].own, line], [inner for block in found[at + 1 :] for inner in block.lines])]
        return
    headless = [inner for inner in last.inner if inner > last.own[-1]]
    del last.inner[len(last.inner) - len(headless) :]
    found.append(Block([line], headless))


def _open_and_flat(found: list[Block]) -> int | None:
    """The place of the last open block whose content is not indented, as a namespace's often is not."""
    for at in reversed(range(len(found))):
        if found[at].own and _CLOSING.match(found[at].own[0].code):  # which has found none either
            break
        if not found[at].inner and unclosed(found[at].own):
            return at
    return None


def _brackets(lines: Sequence[Line]) -> Iterator[bytes]:
    for line in lines:
        yield from _BRACKET.findall(line.code)


def _code(text: bytes) -> bytes:
    return _NO_CODE.sub(lambda found: b"_" if found[0][:1] in b"\"'`" else b"", text).strip()


def _literals(source: bytes, root: Node) -> list[Node]:
    """The outermost strings and comments, in order, apart from those with errors or inside a node of one line."""
    found, waiting = [], [root]
    while waiting:
        node = waiting.pop()
        if _LITERAL.search(node.type) and not node.has_error:
            found.append(node)
        elif node is root or source.find(b"\n", *node.byte_range) >= 0:
            waiting += reversed(node.named_children)
    return found
