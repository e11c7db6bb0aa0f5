"""The sentences that a writer says in their own voice: not their code, and not what they quote or paste."""

import re

_LONGEST_TEXT = 20_000
_LONGEST_SENTENCE = 400
_NOT_THEIR_OWN = r"""(?imsx)(?:```|~~~).*?(?:```|~~~|\Z)           # fenced code
      | \"\"\".*?(?:\"\"\"|\Z)
      | <([a-z][\w-]{2,30})(?:\ [^<>\n]{0,200})?>(?=(?:[^<]*+<){1,50}?/\1>).*?</\1>  # a tagged paste
      | ^(?:\ {0,3}>|\ {4}|\t)[^\n]*           # a quoted or indented line
      | \[(?:photo|image|pasted)[^\]\n]{0,300}\]
    """
# A quotation of three words or more. A shorter one is a name.
_QUOTATION = (
    r"""["“«](?=[^"”»\s]*\s[^"”»\s]+\s)[^"”»]{1,2000}["”»]|(?<!\w)['‘](?=\w+\s\S+\s)(?:[^'\n]|'\w){1,500}'(?!\w)"""
)
_INTRODUCES_A_PASTE = (
    r"(?im)\b(?:says?|said|wrote|writes|reads|states|sent(?: me)?|pasted?|following|below|e-?mail|readme|message|output"
    r"|log|error|text|this|guide|doc|docs|file|review|comment|from \w+)\b[^:\n]{0,40}:(?=\s)|^-{3,}"
)
_SIGNS = (*'`~"“«‘<>[\t', "    ", " '", "\n'")
_ABBREVIATION = re.compile(r"\.(?:(?<=\be\.g\.)|(?<=\bi\.e\.)|(?<= [A-Z]\.)|(?<=\b[DM]r\.)|(?<=\bvs\.))\r")
_BULLET = re.compile(r"\n *(?:[-*•] +(?!\[)|\d{1,2}[.)] +)")


def sentences(text: str) -> list[str]:
    """The prose of a text, without its code and quotations, a sentence or line at a time."""
    prose = text[:_LONGEST_TEXT].replace("’", "'").replace("\xa0", " ")
    if any(map(prose.__contains__, _SIGNS)) or prose.startswith("'"):
        prose = re.sub(_QUOTATION, "“…”", re.sub(_NOT_THEIR_OWN, "\n", prose))
    lines = _BULLET.sub("\n", f"\n{prose}")
    ended = _ABBREVIATION.sub(". ", lines.replace(". ", ".\r").replace("! ", "!\r").replace("? ", "?\r"))
    return [part for part in map(str.strip, ended.splitlines()) if 1 < len(part) <= _LONGEST_SENTENCE]


def own_words(text: str, said: list[str] | None = None) -> list[str]:
    """The sentences up to one that introduces someone else's text, as "The README says:" does.

    `said` is all of the text's sentences, if the caller has them.
    """
    paste = re.search(_INTRODUCES_A_PASTE, text[:_LONGEST_TEXT]) if ":" in text or "---" in text else None
    if paste is None:
        return sentences(text) if said is None else said
    return sentences(text[: paste.end()])[:-1]
