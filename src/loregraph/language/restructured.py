"""The headings of reStructuredText. It is known by its content, since Sphinx manuals often end in `.txt`."""

import re
from collections.abc import Iterator

_RULE = r"([=\-~^\"'*+#`:._])\1{2,}"
_MARKDOWN = r"^(?:#{1,6} \S|```+[\w ]*[^\W_])"
_DIRECTIVE = r"^\.\. (?:[\w:-]+::|_[^:\n]+:)"


def headings(text: str) -> list[tuple[int, str, int, int]] | None:
    """The level, name, first line and following line of each; None for what Markdown's rules read as well."""
    if re.search(_MARKDOWN, text, re.MULTILINE):
        return None
    lines = [line.rstrip() for line in text.split("\n")]
    found = list(_adorned(lines))
    foreign = any(style not in ("=", "-") and len(name) == len(lines[below - 1]) for style, name, _, below in found)
    if not foreign and not re.search(_DIRECTIVE, text, re.MULTILINE):
        return None
    styles = list(dict.fromkeys(style for style, *_ in found))
    return [
        (styles.index(style) + 1, re.sub(r":[\w:]{1,30}:(?=`)", "", name), start, below)
        for style, name, start, below in found
    ]


def without_labels(text: str) -> str:
    """They show nothing to a reader, nor does a directive that only names the heading below it.

    Their lines stay, so that the others keep their numbers.
    """
    text = re.sub(r"(?m)^\.\. _[^:\n]+:(?: \S+)?[ \r]*$", "", text)
    return re.sub(r"(?mi)^\.\. [\w:-]+:: (\S+)[ \r]*$(?=\s{1,20}\1[ \r]*\n[^\w\s]{3})", "", text)


def _adorned(lines: list[str]) -> Iterator[tuple[str, str, int, int]]:
    """A style is the underline's character, which is doubled when there is an overline too."""
    rule, free = re.compile(_RULE), 0
    for at in range(1, len(lines)):
        name, under = lines[at - 1], lines[at]
        if at <= free or not name or len(under) < len(name.strip()) or not rule.fullmatch(under) or name == under:
            continue
        overlined = at - 2 >= free and lines[at - 2] == under
        start = at - 1 - overlined
        if (overlined or not name[0].isspace()) and (start == free or not lines[start - 1]):
            free = at + 1
            yield under[0] * (1 + overlined), name.strip(), start, free
