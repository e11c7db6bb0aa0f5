"""How both stores key the text index by lane, and in what order they read it."""

import math
from collections.abc import Iterable, Iterator, Mapping

from loregraph.model.schema import DEFAULT_LANE
from loregraph.store.rows import Row

# A key is a term, "!" and a lane. No term has "!" among other characters, and nothing printable sorts before it, so
# a term's keys stand side by side. The default lane's keys are the bare terms, which is how format 1 has them all.
KEYS = f"CASE WHEN lane = '{DEFAULT_LANE}' THEN terms ELSE replace(terms, ' ', '!' || lane || ' ') || '!' || lane END"
"""The keys of a row of `passages`, joined by spaces."""
MOST_RANKED = 5000
"""Of the matches of one very common term. To rank more takes longer than it is worth: the latest have as good ones."""


def key(term: str, lane: str) -> str:
    return term if lane == DEFAULT_LANE else f"{term}!{lane}"


def idf(passages: int, holding: int) -> float:
    return math.log(1 + (max(0, passages - holding) + 0.5) / (holding + 0.5))


def rarest_first(frequencies: Mapping[str, int], budget: int) -> Iterator[dict[str, int]]:
    """Yields the terms that occur, in groups whose frequencies add up to the budget at most, unless one term's does."""
    group: dict[str, int] = {}
    total = 0
    for term, count in sorted(frequencies.items(), key=lambda pair: pair[1]):
        if group and total + count > budget:
            yield group
            group, total = {}, 0
        if count:
            group[term] = count
            total += count
    if group:
        yield group


def best_of_nodes(ranked: Iterable[Row], limit: int) -> list[int]:
    """Of passages with their nodes, returns the first of `limit` nodes and up to as many more. It reads no further."""
    best: dict[int, int] = {}
    further: dict[int, None] = {}
    for id, node in ranked:
        if best.setdefault(node, id) != id and len(further) < limit:
            further[id] = None
        if len(best) == limit:
            break
    return [*best.values(), *further]
