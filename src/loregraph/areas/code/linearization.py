"""The order of method resolution."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TypeVar

Class = TypeVar("Class", bound=Hashable)

_DEEPEST = 100


def order_of(
    start: Class, bases: Mapping[Class, Sequence[Class]], known: dict[Class, list[Class]], depth: int = 0
) -> list[Class]:
    """The C3 linearization, which is kept in `known`. Where there is none, the first class in line comes next."""
    if start not in known:
        known[start] = [start]  # which ends a cycle
        direct = list(bases.get(start, ())) if depth < _DEEPEST else []
        merged = _merged([*(order_of(base, bases, known, depth + 1) for base in direct), direct])
        known[start] = [start, *(other for other in merged if other != start)][:_DEEPEST]
    return known[start]


def _merged(orders: list[list[Class]]) -> list[Class]:
    if len(orders) <= 2:
        return orders[0]
    merged: list[Class] = []
    while orders := [order for order in orders if order]:
        waiting = {other for order in orders for other in order[1:]}
        merged.append(next((order[0] for order in orders if order[0] not in waiting), orders[0][0]))
        orders = [[other for other in order if other != merged[-1]] for order in orders]
    return merged
