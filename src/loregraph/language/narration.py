"""Tells an agent's word on what it is about to do from a report."""

import re

from loregraph.language.sentences import sentences

_LEAD = r"(?i)(?:\w+[,.!] )?(?:(?:now|first|next),? )?"
_OWN_STEP = rf"{_LEAD}(?:let me|let's|i'll|i will|i'm going to|i need to|i have|i understand)\b"
_ANNOUNCEMENT = (
    rf"{_LEAD}(?:let me(?! know)|let's|i'm going to|i need to"
    r"|i'll (?:start|begin|look|read|check|take a look|now))\b"
    r"|i'm (?:now )?(?!stop|leav|paus|wait|miss|see|get|hold|skip)\w+ing\b"
    r"|now,? (?:i'll|i will|for|to|(?!nothing|everything)\w+ing)\b"
)


def announces(sentence: str) -> bool:
    """As "Let me read the file" does."""
    return bool(re.match(_ANNOUNCEMENT, sentence))


def is_about_own_steps(sentence: str) -> bool:
    """Unlike `announces`, it also takes in "I'll wait" and "I have finished", with which a reply may end."""
    return bool(re.match(_OWN_STEP, sentence.replace("’", "'")))


def is_narration(reply: str) -> bool:
    """Whether it ends by leading into the agent's next step."""
    return reply.rstrip().endswith(":") or any(map(announces, sentences(reply[-400:])[-1:]))


def gist_of(reply: str) -> str:
    """Returns the longest of its first sentences that report something, or nothing."""
    said = [re.sub(r"\*\*|^#+ .*", "", sentence) for sentence in sentences(reply) if not announces(sentence)]
    telling = [sentence for sentence in said if len(sentence.split()) > 2 and sentence[-1] not in ":?|"]
    return max(telling[:3], key=len, default="")
