"""The structure of Markdown: its sections, and the links outside its code."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from loregraph.language import restructured

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_LONGEST_HEADING = 200
_STRUCTURE = r"\[\[|\]\(|\]:|^ {0,3}(?:#|=+ *$|-+ *$|[~^*+\"]{3})"
_WIKILINK = r"(?<!\\)\[\[(?!\s+[-!$\"])([^\[\]\n]{1,500})\]\]"  # `[[ -f x ]]` is shell, even outside code
_LINK = r"\]\((?:<([^<>\n]{1,500})>|([^\s()]{1,500}))(?: \"[^\"\n]{0,500}\")?\)"


class Section(NamedTuple):
    headings: tuple[str, ...]
    line: int
    """Where `text` starts, counted from 0."""
    text: str


class Outline(NamedTuple):
    title: str
    """The first heading, if it is of the first level."""
    sections: tuple[Section, ...]
    wikilinks: tuple[str, ...]
    paths: tuple[str, ...]
    """The files that ordinary links point to, as written."""


class _Wanted(list["Token"]):
    """Keeps only headings and text: all the tokens of a long list would take gigabytes."""

    def append(self, token: "Token") -> None:
        if token.type in ("heading_open", "inline"):
            super().append(token)


@lru_cache(maxsize=1)  # a reader asks for the title, and the write path then asks for the rest
def outline(text: str) -> Outline:
    if not re.search(_STRUCTURE, text, re.MULTILINE):
        return Outline("", (Section((), 0, text),), (), ())
    if (adorned := restructured.headings(text)) is not None:
        named = [(level, _plain(name), start, below) for level, name, start, below in adorned]
        return _outline(restructured.without_labels(text), named, (), ())
    definitions: dict[str, dict[str, dict[str, str]]] = {}
    tokens, parser = _Wanted(), _parser()
    parser.block.parse(text.replace("\r", " ").replace("\xa0", " "), parser, definitions, tokens)
    headings = [
        (int(token.tag[1]), _plain(tokens[at + 1].content), token.map[0], token.map[1])
        for at, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    prose = "\n".join(_without_code(token.content) for token in tokens if token.type == "inline")
    pages = (re.split(r"\\?\||#(?=[\w^ ])", link)[0].strip() for link in re.findall(_WIKILINK, prose))
    targets = [bracketed or bare for bracketed, bare in re.findall(_LINK, prose)]
    targets += [definition["href"] for definition in definitions.get("references", {}).values()]
    paths = (unquote(re.split("[#?]", target)[0]) for target in targets if not re.match(r"\w+:|//", target))
    return _outline(text, headings, pages, paths)


def _outline(
    text: str, headings: list[tuple[int, str, int, int]], pages: Iterable[str], paths: Iterable[str]
) -> Outline:
    return Outline(
        headings[0][1] if headings and headings[0][0] == 1 else "",
        _sections(text.split("\n"), headings),
        tuple(dict.fromkeys(filter(None, pages))),
        tuple(dict.fromkeys(filter(None, paths))),
    )


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark")


def _sections(lines: list[str], headings: list[tuple[int, str, int, int]]) -> tuple[Section, ...]:
    ends = [*((level, start) for level, _, start, _ in headings), (0, len(lines))]
    sections = [Section((), 0, "\n".join(lines[: ends[0][1]]))]
    trail: dict[int, str] = {}
    for (level, name, start, below), (next_level, end) in zip(headings, ends[1:], strict=True):
        trail = {above: text for above, text in trail.items() if above < level} | {level: name}
        # A heading with nothing below it, or too long for a trail, is its own text, so that it is found.
        bare = next_level <= level and not any(map(str.strip, lines[below:end]))
        first = start if bare or len(name) == _LONGEST_HEADING else below
        sections.append(Section(tuple(filter(None, trail.values())), first, "\n".join(lines[first:end])))
    return tuple(sections)


def _plain(heading: str) -> str:
    text = re.sub(r"!?\[([^\[\]]*)\]\([^()]*\)", r"\1", heading[: 10 * _LONGEST_HEADING])
    return " ".join(re.sub(r"`|\*\*|\[\[|\]\]", "", text).split())[:_LONGEST_HEADING]


def _without_code(prose: str) -> str:
    """A code span runs from a row of backticks to the next row of the same length."""
    parts = re.split("(`+)", prose)
    last = {ticks: at for at, ticks in enumerate(parts) if at % 2}
    kept, at = [parts[0]], 1
    while at < len(parts):
        if last[parts[at]] > at:
            at = parts.index(parts[at], at + 1)
        kept.append(parts[at + 1])
        at += 2
    return " ".join(kept)
