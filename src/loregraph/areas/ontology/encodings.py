"""Describes a relation by where its ends stand in other relations, and finds those that are described alike.

When a node is end i of one fact and end j of another, the two relations interact at (i, j). A relation's encoding has,
for each (i, j) and each other relation, the share of its facts that do so. Nothing is trained, and no name is read.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping

Hyperedge = tuple[str, tuple[str, ...]]
"""A relation, and its ends in their order."""
_Encoding = Mapping[tuple[int, int, str], float]


def encodings(facts: Collection[Hyperedge]) -> dict[str, _Encoding]:
    stands = defaultdict[str, Counter[tuple[int, str]]](Counter)
    for relation, ends in facts:
        for position, id in enumerate(ends):
            stands[id][position, relation] += 1
    totals = Counter(relation for relation, _ in facts)
    found: dict[str, Counter[tuple[int, int, str]]] = {relation: Counter() for relation in totals}
    for places in stands.values():
        for (i, relation), count in places.items():
            for j, other in places:
                if (j, other) != (i, relation) or count > 1:  # a fact does not interact with itself
                    found[relation][i, j, other] += count
    return {name: {key: count / totals[name] for key, count in counts.items()} for name, counts in found.items()}


def likest(encoded: Mapping[str, _Encoding], relation: str) -> list[tuple[str, float]]:
    """The other relations, each with its cosine when the two are taken for one."""

    def as_one(name: str, other: str) -> _Encoding:
        merged = defaultdict[tuple[int, int, str], float](float)
        for (i, j, with_), share in encoded[name].items():
            key = (i, j, other if with_ == relation else with_)
            merged[key] = max(merged[key], math.sqrt(share))
        return merged

    scores = {other: _cosine(as_one(relation, other), as_one(other, other)) for other in encoded if other != relation}
    return sorted(scores.items(), key=lambda pair: (-pair[1], pair[0]))


def _cosine(one: _Encoding, other: _Encoding) -> float:
    lengths = math.hypot(*one.values()) * math.hypot(*other.values())
    return sum(value * other.get(key, 0.0) for key, value in one.items()) / lengths if lengths else 0.0
