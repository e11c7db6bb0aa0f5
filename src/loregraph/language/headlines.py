"""Finds the lines of a long text that say what it is about."""

import re

from loregraph.language.patterns import lazy_pattern
from loregraph.language.terms import index_terms

_LONGEST = 300  # characters
_MOST_SKIPPED = 40  # lines
_TRACEBACK = "Traceback (most recent call last)"
_FORM = lazy_pattern(r"\s*(?:[-*] \[[ xX]\]|<!--|```|~~~)")
_FENCED = lazy_pattern(r"```.*?```|<details>(?:(?!<details>).)*?</details>|<!--[^<]*?-->", re.DOTALL)
_THREE_WORDS = lazy_pattern(r"\b[^\W\d_]{1,30} [^\W\d_]{1,30} [^\W\d_]")
# A line of these words alone is a template's heading, or only hands over what follows.
_LEAD_IN = frozenset(
    index_terms(
        """
        bug issue problem error failure report ticket describe description summary checklist prerequisites happened
        expected actual current behavior behaviour steps reproduce feature request context hi hello hey please
        fix solve resolve investigate look help see check take get got following user filed wrong cause mean
        """
    )[0]
)


def headline(text: str) -> str:
    """Returns the start of the first line that has a subject. For a Python traceback that is the exception."""
    lines = text.split("\n")
    for at, line in enumerate(lines[:_MOST_SKIPPED] if len(lines) > 1 else ()):
        if line.lstrip().startswith(_TRACEBACK):
            depth = len(line) - len(line.lstrip())
            outdented = (later for later in lines[at + 1 :] if later[depth : depth + 1].strip())
            return next(outdented, line).strip()[:_LONGEST]
        if not _FORM.match(line) and not _LEAD_IN.issuperset(index_terms(line[:_LONGEST])[0]):
            return line.strip()[:_LONGEST]
    return lines[0][:_LONGEST]


def prose(text: str) -> str:
    """Returns the lines that are sentences, without pasted code and tables."""
    return "\n".join(filter(_THREE_WORDS.search, _FENCED.sub("", text).split("\n")))
