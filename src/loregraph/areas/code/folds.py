"""In the body of a file or symbol, each symbol inside it is folded to one line, so that no code is stored twice."""

import re

from loregraph.language.patterns import lazy_pattern

_FOLD = lazy_pattern(r"⋯ \S* ?\((\d{1,9}) lines?\)")


def fold(name: str, lines: int) -> str:
    return f"⋯ {name}{' ' * bool(name)}({lines} line{'s' * (lines != 1)})"


def hidden_lines(text: str) -> int:
    """How many more lines the source has than this piece of a body."""
    return sum(int(lines) - 1 for lines in _FOLD.findall(text)) if "⋯" in text else 0


def without_counts(text: str) -> str:
    return "".join(re.split(r"(⋯ \S*) ?\(\d+ lines?\)", text)) if "⋯" in text else text


def without_name(body: str, name: str) -> str:
    return re.sub(rf"⋯ {re.escape(name)} (?=\(\d+ lines?\))", "⋯ ", body)


def folded_names(body: str) -> list[str]:
    return list(dict.fromkeys(re.findall(r"⋯ (\S+) \(\d+ lines?\)", body)))


def has_folds(text: str) -> bool:
    return "⋯" in text and _FOLD.search(text) is not None


def is_only_fold(line: str) -> bool:
    """Whether the line has nothing to read but the names of folded symbols."""
    return has_folds(line) and not _FOLD.sub("", line).replace("export", "").strip(" \t,;")
