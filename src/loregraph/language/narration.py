"""Tells an agent's word on what it is about to do from a report."""

import re

from loregraph.language.sentences import sentences

_ANNOUNCEMENT = (
    r"(?i)(?:\w+[,.!] )?(?:(?:now|first|next),? )?(?:let me(?! know)|let's|i'm going to|i need to"
    r"|i'll (?:start|begin|look|read|check|take a look|now))\b"
    r"|i'm (?:now )?(?!stop|leav|paus|wait|miss|see|get|hold|skip)\w+ing\b"
    r"|now,? (?:i'll|i will|for|to|(?!nothing|everything)\w+ing)\b"
)


def announces(sentence: str) -> bool:
    """As "Let me read the file" does."""
    return bool(re.match(_ANNOUNCEMENT, sentence))


def is_narration(reply: str) -> bool:
    """Whether it ends by leading into the agent's next step."""
    return reply.rstrip().endswith(":") or any(map(announces, sentences(reply[-400:])[-1:]))
