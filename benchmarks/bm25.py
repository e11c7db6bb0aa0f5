"""The baseline for ranking."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from statistics import mean
from typing import Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
K1, B = 1.2, 0.75


class PlainBM25(Generic[Key]):
    """BM25 over all the words of the query, with the usual constants."""

    def __init__(self, texts: Mapping[Key, str]) -> None:
        self.keys = list(texts)
        self.postings = defaultdict(list)
        lengths = []
        for number, text in enumerate(texts.values()):
            words = Counter(_words(text))
            lengths.append(words.total())
            for word, count in words.items():
                self.postings[word].append((number, count))
        average = mean(lengths)
        self.damping = [K1 * (1 - B + B * length / average) for length in lengths]

    def top(self, query: str, limit: int = 10) -> list[Key]:
        scores = [0.0] * len(self.keys)
        for word in sorted(set(_words(query)) & self.postings.keys()):
            postings = self.postings[word]
            idf = math.log(1 + (len(self.keys) - len(postings) + 0.5) / (len(postings) + 0.5))
            for number, count in postings:
                scores[number] += idf * count / (count + self.damping[number])
        return [self.keys[number] for number in heapq.nlargest(limit, range(len(scores)), key=scores.__getitem__)]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
