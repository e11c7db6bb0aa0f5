"""What a turn is about: the things that it names, and its topics."""

import re
from functools import lru_cache

from loregraph.language.english import FILLER_WORDS, NOT_ENTITIES, STOP_WORDS
from loregraph.language.patterns import lazy_pattern

_MOST_ENTITIES = 8
_MOST_TOPICS = 3
_ENTITY = lazy_pattern(
    r"`([^`\s]{3,60})`"  # code
    r"|(?<![\w/.-])((?:[\w-]{1,40}/){0,8}[\w-]{1,40}\.(?:py|[jt]sx?|rs|go|java|rb|md|json|ya?ml|toml|sql|sh|cpp|[ch]))\b"
    r"|(?<=[a-z] )([A-Z][a-zA-Z\d]{0,30}(?:\+\+|#)?(?:[ -][A-Z][a-zA-Z\d]{1,30}){0,3})"  # inside a sentence
    r"(?<! .)(?!\w|['-]\w)"
    r"|\b([A-Z]?[a-z]{1,20}[A-Z][a-zA-Z\d]{1,30})\b"  # GitHub, getUser
)
_GREETED = lazy_pattern(r"(?:hey|hi|hello|thanks|you|bye|wow|yeah|congrats) $", re.IGNORECASE)
# Without a tagger, the words after an article or a possessive are the surest noun phrase.
_TOPIC = lazy_pattern(
    r"\b(?:the|an?|my|our|your|their) (?=([a-z][a-z-]{2,30})\b(?!['.]\w)(?: ([a-z][a-z-]{2,30})\b(?!['.]\w))?)"
)
_NOT_A_NOUN = lazy_pattern(r"..(?:[^e]ed|ly|ful|ous|est|ible|less|ive)$")


def entities(sentences: list[str]) -> list[str]:
    found: dict[str, None] = {}
    for sentence in sentences:
        if sentence[1:].islower() and "`" not in sentence and "." not in sentence[:-1]:
            continue
        for match in _ENTITY.finditer(sentence):
            name = match[match.lastindex or 0]
            first = name.partition(" ")[0].lower()
            if (
                first not in STOP_WORDS
                and first not in NOT_ENTITIES
                and not _GREETED.search(sentence, max(0, match.start() - 9), match.start())
            ):
                found[name] = None
    return list(found)[:_MOST_ENTITIES]


def topics(sentences: list[str]) -> list[str]:
    """Noun phrases of one or two words. Of too many, the longer ones are kept."""
    found: dict[str, None] = {}
    for first, second in _TOPIC.findall(" . ".join(sentences).lower()):
        words = [word for word in (first, second) if _is_noun(word)]
        if words and (words[0] == first or first in FILLER_WORDS or _NOT_A_NOUN.search(first)):
            found[" ".join(words)] = None
    return sorted(found, key=lambda topic: " " not in topic)[:_MOST_TOPICS]


@lru_cache(maxsize=20_000)
def _is_noun(word: str) -> bool:
    return bool(word) and word not in STOP_WORDS and word not in FILLER_WORDS and not _NOT_A_NOUN.search(word)
