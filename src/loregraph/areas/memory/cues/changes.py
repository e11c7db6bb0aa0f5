"""Sentences that say that one thing has taken another's place, and those that they outdate."""

import re

from loregraph.model.frozen import frozen

_NAME = r"(?:the )?(?P<{}>\w[\w+#-]*(?:\.\w+)*)"
_OLD, _NEW = _NAME.format("old"), _NAME.format("new")
_WE = r"(?i)\b(?:we|i)(?:'ve| have)? (?:(?:just|now|finally|recently) )?"
_CHANGES = (
    rf"{_WE}(?:moved|switched|migrated|changed)(?: \w+){{0,3}}? (?:from|off) {_OLD} (?:over )?to {_NEW}",
    rf"{_WE}(?:moved|switched|migrated|changed)(?: \w+){{0,3}}? to {_NEW} from {_OLD}",
    rf"{_WE}(?:replaced|swapped) {_OLD} (?:with|by|for) {_NEW}",
    rf"{_WE}use {_NEW} (?:now )?instead of {_OLD}",
)
_HINTS = ("moved ", "switched ", "migrated ", "changed ", "replaced ", "swapped ", "instead ")
_IN_USE = (
    r"use|uses|using|is|are|chose|picked|go with|went with|runs? on|(?:stor|keep|cach|host"
    r"|liv)\w*(?: \w+){0,4} (?:in|on|with)"
)


@frozen
class Change:
    old: str
    new: str


def changes(sentences: list[str]) -> list[Change]:
    if not any(map(" ".join(sentences).__contains__, _HINTS)):
        return []
    return [
        Change(found["old"], found["new"])
        for sentence in sentences
        if not re.search(r"(?i)\?|\b(?:if|wish|suppose|should|once)\b", sentence)
        for pattern in _CHANGES
        if (found := re.search(pattern, sentence))
    ]


def is_outdated(text: str, change: Change) -> bool:
    """Whether the text says that the old thing is the one in use, and knows nothing of the new."""
    old, new = re.escape(change.old), re.escape(change.new)
    in_use = rf"(?i)\b(?:{_IN_USE}) (?:the |a )?{old}(?!\w)(?![^.!]{{0,200}}\?)|\b{old} is (?:our|the|my)\b"
    return bool(re.search(in_use, text)) and not re.search(rf"(?i)\b{new}(?!\w)", text)
