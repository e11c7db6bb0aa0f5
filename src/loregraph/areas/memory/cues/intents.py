"""What a turn is for."""

import re

from loregraph.areas.memory.cues.tasks import WORK
from loregraph.language.english import ASSENT, PLEASANTRY
from loregraph.language.patterns import lazy_pattern

# The first that matches the start of the turn.
_INTENTS = (
    ("pleasantry", lazy_pattern(rf"(?:{PLEASANTRY}\b\W*)++$")),
    ("confirmation", lazy_pattern(rf"(?:(?:{ASSENT}|{PLEASANTRY})\b\W*)++$")),
    ("correction", lazy_pattern(r"(?:no[,.!]|no$|nope|actually\b|that's (?:wrong|not)|that is (?:wrong|not)|i meant)")),
    (
        "request",
        lazy_pattern(rf"(?:please\b|(?:can|could|would) you\b|let's\b|(?:{WORK}|run|show|explain|find|check|use) )"),
    ),
)
_DECISION = (
    r"\b(?:we|i)(?: have|'ve)? (?:decided|chose|agreed|settled on|picked)\b|\b(?:we'll|we will) (?:use|go with)\b"
)
_DECIDING = ("decided", "chose", "agreed", "settled", "picked", "ll use", "ll go with")
_PROBLEMS = (
    " fails",
    " failed",
    " failing",
    " crash",
    " broken",
    "traceback",
    "an error",
    "a bug",
    "n't work",
    "not work",
)


def intent(text: str) -> str:
    """One of pleasantry, confirmation, correction, request, question, decision, problem and statement."""
    start = text[:400].lower().replace("’", "'").strip()
    for name, pattern in _INTENTS:
        if pattern.match(start):
            return name
    if text.rstrip().endswith(("?", "？")):
        return "question"
    if any(map(start.__contains__, _DECIDING)) and re.search(_DECISION, start):
        return "decision"
    return "problem" if any(map(start.__contains__, _PROBLEMS)) else "statement"
