"""The baseline for ranking."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Mapping
from statistics import mean
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)


class PlainBM25(Generic[Key]):
    """BM25 over all the words of the query, with the usual constants."""

    def __init__(self, texts: Mapping[Key, str]) -> None:
        self.texts = {key: Counter(re.findall(r"\w+", text.lower())) for key, text in texts.items()}
        self.holding = Counter(word for words in self.texts.values() for word in words)
        self.average = mean(words.total() for words in self.texts.values())

    def top(self, query: str) -> list[Key]:
        asked = set(re.findall(r"\w+", query.lower()))

        def score(key: Key) -> float:
            words = self.texts[key]
            damping = 1.2 * (0.25 + 0.75 * words.total() / self.average)
            return sum(self._weight(word) * words[word] / (words[word] + damping) for word in asked & words.keys())

        return sorted(self.texts, key=score, reverse=True)[:10]

    def _weight(self, word: str) -> float:
        return math.log(1 + (len(self.texts) - self.holding[word] + 0.5) / (self.holding[word] + 0.5))
