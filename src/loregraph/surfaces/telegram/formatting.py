"""Markdown as Telegram's messages: its few HTML tags, and at most 100 of them and 4,096 UTF-16 units of text each."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from html import escape
from itertools import groupby
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

LONGEST = 4096
_MOST_TAGS = 100  # Telegram drops any more without a word, links too
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_TAGS = {"strong": "b", "heading": "b", "th": "b", "em": "i", "s": "s", "blockquote": "blockquote"}
_Tags = tuple[str, ...]
_Run = tuple[str, _Tags]


class Message(NamedTuple):
    html: str
    plain: str


def messages(markdown: str) -> list[Message]:
    """Each is whole HTML. A long text is cut at a paragraph, a line or a space if it can be."""
    runs = list(_joined(SyntaxTreeNode(_PARSER.parse(markdown)).children, (), "\n\n", 0))
    text, tags = "".join(words for words, _ in runs), [tags for words, tags in runs for _ in words]
    found, start = [], 0
    while start < len(text):
        piece = text[start : start + LONGEST].encode("utf-16-le")[: 2 * LONGEST].decode("utf-16-le", "ignore")
        piece = piece[: _within_tags(piece, tags[start : start + len(piece)])]
        if start + len(piece) < len(text):
            cuts = (piece.rfind(gap, len(piece) // 2) + len(gap) for gap in ("\n\n", "\n", " "))
            piece = piece[: next((cut for cut in cuts if cut > 2), None)]
        if piece.strip():
            found.append(Message(_html(piece, tags[start : start + len(piece)]), piece))
        start += len(piece)
    return found


def _within_tags(text: str, tags: Sequence[_Tags]) -> int:
    """How many of the characters one message can format."""

    def count(end: int) -> int:
        return _html(text[:end], tags[:end]).count("</")

    return bisect_right(range(1, len(text) + 1), _MOST_TAGS, key=count)


def _html(text: str, tags: Sequence[_Tags]) -> str:
    html, held = [], _Tags()
    for wanted, characters in groupby([*zip(tags, text, strict=True), ((), "")], key=lambda pair: pair[0]):
        while held != wanted[: len(held)]:
            html.append(f"</{held[-1].split()[0]}>")
            held = held[:-1]
        html += [
            *(f"<{tag}>" for tag in wanted[len(held) :]),
            escape("".join(one for _, one in characters), quote=False),
        ]
        held = wanted
    return "".join(html)


def _joined(nodes: Sequence[SyntaxTreeNode], tags: _Tags, gap: str, depth: int) -> Iterator[_Run]:
    for at, node in enumerate(nodes):
        yield gap * (at > 0), tags
        yield from _runs(node, tags, depth)


def _runs(node: SyntaxTreeNode, tags: _Tags, depth: int) -> Iterator[_Run]:
    type, quoted = node.type, tuple(tag for tag in tags if tag == "blockquote")  # code can lie in nothing else
    if type in ("code_inline", "fence", "code_block"):
        yield node.content.rstrip("\n"), (*quoted, "code" if type == "code_inline" else "pre")
    elif type in ("text", "softbreak", "hardbreak", "hr"):
        yield {"text": node.content, "hr": "———"}.get(type, "\n"), tags
    elif type in ("link", "image"):
        url = str(node.attrs.get("href") or node.attrs.get("src") or "")
        is_web = url.lower().startswith(("http://", "https://")) and not any(tag.startswith("a ") for tag in tags)
        yield from _joined(node.children, (*tags, f'a href="{escape(url)}"') if is_web else tags, "", depth)
    elif type.endswith("_list"):
        for at, item in enumerate(node.children):
            mark = f"{int(node.attrs.get('start', 1)) + at}." if type == "ordered_list" else "•"
            yield "\n" * (at > 0) + f"{'  ' * depth}{mark} ", tags
            yield from _joined(item.children, tags, "\n", depth + 1)
    else:
        gap = {"tr": " | ", "blockquote": "\n\n", **dict.fromkeys(("table", "thead", "tbody"), "\n")}.get(type, "")
        own = _TAGS.get(type)
        yield from _joined(node.children, (*tags, own) if own and own not in tags else tags, gap, depth)
