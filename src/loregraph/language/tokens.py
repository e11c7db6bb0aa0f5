"""A fast estimate of how many tokens a BPE tokenizer makes of a text.

English costs about the same in every tokenizer. Code, other scripts and random strings do not, so they
are priced as the dearer tokenizers price them: a budget may be left unfilled, but is not overrun.
Indentation is one token, as in every tokenizer that was trained on code.
"""

import math
import re
from functools import lru_cache

from loregraph.language.patterns import lazy_pattern

_CHUNK = lazy_pattern(r" ?\S+| {1,32}(?!\S)|\t{1,8}|\s")
_PART = lazy_pattern(r"'(?:s|t|re|ve|m|ll|d)\b|[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+|[!-/:-@\[-`{-~]+|.", re.DOTALL)
_UNPRONOUNCEABLE = lazy_pattern(r"[^aeiouy]{5,}|^[^aeiouy]{2,}$")
# The first code point past each range, and the tokens that one of its characters costs.
_CHARACTER_COSTS = (
    (0x80, 1.0),  # white space and control characters
    (0x250, 1.6),  # accented Latin, which also breaks its word
    (0x800, 1.2),  # Greek, Cyrillic, Hebrew, Arabic
    (0x2010, 2.2),  # Indic scripts, Thai, joiners
    (0x2030, 1.3),  # dashes and curly quotes
    (0x3000, 2.5),  # arrows, box drawing, dingbats
    (0x3100, 1.3),  # kana
    (0xA000, 2.4),  # Han
    (0x10000, 2.8),  # Hangul, full-width forms
    (0x110000, 3.0),  # emoji
)


def count_tokens(text: str) -> int:
    """The estimate. That of two texts joined by a line break is at most the sum of theirs, plus one."""
    tenths = sum(_cached(chunk) if len(chunk) < 40 else _tenths(chunk) for chunk in _CHUNK.findall(text))
    return math.ceil(tenths / 10)


def _tenths(chunk: str) -> int:
    if chunk[-1] in " \t":
        return 10
    parts = _PART.findall(chunk.removeprefix(" "))
    numbers = sum(map(str.isdigit, parts))
    random = len(parts) > 3 and numbers > 1  # hex, base64, a UUID
    cost = sum(_cost(part, 0.6 if random else 0.15 * (at > 1)) for at, part in enumerate(parts))
    # Some tokenizers give the space before a number a token, and none keeps a spaced byte such as "e4" whole.
    return round(10 * (cost + (chunk[0] == " " and numbers > 0)))


_cached = lru_cache(maxsize=20_000)(_tenths)


def _cost(part: str, per_letter: float) -> float:
    """`per_letter` is above 0 inside an identifier or a random string, where words are rarer."""
    size = len(part)
    if not part.isascii() or part <= " ":
        return next(cost for end, cost in _CHARACTER_COSTS if ord(part[0]) < end)
    if part.isdigit():
        return size
    if not part.isalpha():
        return 1 if part[-1].isalpha() else 0.5 + 0.5 * size
    if part.isupper() or size > 18:
        return 1 + max(per_letter, 0.42) * (size - 1) - 0.3 * (1 < size < 4 and not per_letter)
    if size < 7 and _UNPRONOUNCEABLE.search(part.lower()):
        return 1 + max(per_letter, 0.25) * (size - 1)
    return 1 + (
        per_letter * (size - 1) if per_letter > 0.5 else per_letter * max(0, size - 3) + 0.03 * max(0, size - 7)
    )
