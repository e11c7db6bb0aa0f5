"""Splits a text into the sentences of its prose, without its code and quotations."""

import re

from loregraph.language.patterns import lazy_pattern

LONGEST_TEXT = 20_000
_LONGEST_SENTENCE = 400
_NOT_THEIR_OWN = r"""(?imsx)(?:```|~~~).*?(?:```|~~~|\Z)           # fenced code
      | \"\"\".*?(?:\"\"\"|\Z)
      | <([a-z][\w-]{2,30})(?:\ [^<>\n]{0,200})?>(?=(?:[^<]*+<){1,50}?/\1>).*?</\1>  # a tagged paste
      | ^(?:\ {0,3}>|\ {4}|\t)[^\n]*           # a quoted or indented line
      | \[(?:photo|image|pasted)[^\]\n]{0,300}\]
    """
# Every pair of marks is matched, from the left, so that no closing mark is left to be taken for an opening one.
_QUOTATION = r"""(?x)[`'\\]"[`']                       # the mark itself
      | (?:(?<!\S)"|"(?![\s.,;:!?)]*(?:\s|$)))[^"”]{0,2000}["”]    # one that ends a word, as in 5", opens nothing
      | “[^“”]{0,2000}” | “[^"“”]{0,2000}" | „[^“”"]{0,2000}[“”"] | «[^«»]{0,2000}» | »(?=\w)[^«»]{0,2000}«
      | (?<![\w'])['‘](?!\s|\d\ds\b)(?:[^'\n]|'\w){1,500}'(?!\w)
    """
_LONGEST_NAME = 2  # words; a longer quotation is somebody's speech
_SIGNS = (*'`~"“„«‘<>[\t', "    ", " '", "\n'", "('")
_ABBREVIATION = lazy_pattern(r"\.(?:(?<=\be\.g\.)|(?<=\bi\.e\.)|(?<= [A-Z]\.)|(?<=\b[DM]r\.)|(?<=\bvs\.))\r")
_BULLET = lazy_pattern(r"\n *(?:[-*•] +(?!\[)|\d{1,2}[.)] +)")


def sentences(text: str) -> list[str]:
    """The prose of a text, without its code and quotations, a sentence or line at a time."""
    return [part for part in split_sentences(prose_of(text)) if is_sentence(part)]


def prose_of(text: str, *, fenced: str = "") -> str:
    """The text without its code and quotations. A line that holds `fenced` stands for each block with a clear end."""

    def replacement(found: re.Match[str]) -> str:
        return f"\n{fenced}\n" if fenced and found[0].startswith(("```", "~~~", '"""', "<")) else "\n"

    prose = text[:LONGEST_TEXT].replace("’", "'").replace("\xa0", " ")
    if any(map(prose.__contains__, _SIGNS)) or prose.startswith("'"):
        prose = re.sub(_QUOTATION, _name_or_ellipsis, re.sub(_NOT_THEIR_OWN, replacement, prose))
    return prose


def _name_or_ellipsis(quotation: re.Match[str]) -> str:
    return quotation[0] if len(quotation[0][1:-1].split()) <= _LONGEST_NAME else "“…”"


def split_sentences(prose: str) -> list[str]:
    lines = _BULLET.sub("\n", f"\n{prose}")
    ended = _ABBREVIATION.sub(". ", lines.replace(". ", ".\r").replace("! ", "!\r").replace("? ", "?\r"))
    return [part for part in map(str.strip, ended.splitlines()) if part]


def is_sentence(part: str) -> bool:
    return 1 < len(part) <= _LONGEST_SENTENCE
