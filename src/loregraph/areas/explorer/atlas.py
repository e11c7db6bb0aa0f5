"""The whole graph, folded so that any part of it fits in a picture.

A node holds its parts, as a file does its symbols. Where more nodes lie side by side than one can take in, they fold
into groups: their communities, or else runs of one kind. A group is divided only when it is opened.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from loregraph.store.values import Label, Tie
from loregraph.system.graph_algorithms import Network, Places, Scores, communities, network_of, pagerank

AT_A_GLANCE = 80
_GROUPS = 24
_SMALLEST_GROUP = 3
_LONGEST_NAME, _START = 28, 13


class Group(NamedTuple):
    depth: int
    name: str
    members: tuple[int, ...]
    """The most important first."""


Item = int | Group


class Atlas:
    def __init__(self, labels: Sequence[Label], ties: Sequence[Tie]) -> None:
        self.labels, self.ties = labels, ties
        self.places = {label.id: at for at, label in enumerate(labels)}
        self.network: Network = network_of(list(self.places), ties)
        self.importance = pagerank(self.network)
        self.parents: Places = np.array([self.places.get(label.parent or "", -1) for label in labels], dtype=np.int64)
        self.parts: dict[int, list[int]] = {}
        for at, parent in enumerate(self.parents.tolist()):
            self.parts.setdefault(parent, []).append(at)
        self._divided: dict[Item, list[Item]] = {}

    def inside(self, item: Item) -> list[Item]:
        """What opening it shows. The node -1 holds all that has no parent."""
        if item not in self._divided:
            depth, members = (
                (item.depth + 1, item.members) if isinstance(item, Group) else (0, self.parts.get(item, ()))
            )
            self._divided[item] = list(members) if len(members) <= AT_A_GLANCE else self._divide(members, depth)
        return self._divided[item]

    def id_of(self, item: Item) -> str:
        return f"{self.labels[item.members[0]].id}.{item.depth}" if isinstance(item, Group) else self.labels[item].id

    def answers_to(self, item: Item, id: str) -> bool:
        """A group is known by any of its members, so that a link to it outlasts changes to the graph."""
        if not isinstance(item, Group):
            return self.labels[item].id == id
        member, _, depth = id.partition(".")
        return depth == str(item.depth) and self.places.get(member) in item.members

    def owners(self, items: Sequence[Item]) -> Places:
        """For each node, the place among the items of that which shows or holds it, or -1."""
        owners = np.full(len(self.labels), -1)
        for place, item in enumerate(items):
            owners[list(item.members) if isinstance(item, Group) else item] = place
        while (heirs := (owners < 0) & (self.parents >= 0) & (owners[self.parents] >= 0)).any():
            owners[heirs] = owners[self.parents[heirs]]
        return owners

    @cached_property
    def _standing(self) -> Scores:
        """A node's importance with that of its parts."""
        held = self.parents >= 0
        return self.importance + np.bincount(self.parents[held], self.importance[held], len(self.labels))

    def _divide(self, members: Sequence[int], depth: int) -> list[Item]:
        groups = [group for group in self._communities(members)[:_GROUPS] if len(group) >= _SMALLEST_GROUP]
        if len(groups) == 1 and 10 * len(groups[0]) > 9 * len(members):
            groups = []  # or each click would only peel off a few
        placed = {member for group in groups for member in group}
        named = [(self._name(group), group) for group in map(self._by_standing, groups)]
        rest = self._runs([member for member in members if member not in placed], alone=not groups)
        items: list[Item] = []
        times = Counter(name for name, _ in named)
        for name, group in (*named, *rest):
            told_apart = name + f" · {self._short(group[0])}" * (times[name] > 1)
            items += (
                group if len(group) < _SMALLEST_GROUP else [Group(depth, told_apart, tuple(self._by_standing(group)))]
            )
        return items

    def _communities(self, members: Sequence[int]) -> list[list[int]]:
        """What was read from files is grouped by itself, since one more note would otherwise reshuffle all of it."""

        def among(some: Sequence[int]) -> list[list[int]]:
            return [
                [some[at] for at in group] for group in communities(self.network.merged(self.owners(some), len(some)))
            ]

        read = [at for at in members if self.labels[at].origin == "extracted"]
        if 2 * len(read) < min(len(members), AT_A_GLANCE):
            return among(members)
        groups, others = among(read), [at for at in members if self.labels[at].origin != "extracted"]
        items: list[Item] = [*(Group(0, "", tuple(group)) for group in groups), *others]
        _, starts, ends, weights = self.network.merged(self.owners(items), len(items))
        totals = np.bincount(np.concatenate([starts, ends]), np.tile(weights, 2), len(items))
        joining = np.flatnonzero((starts < len(groups)) & (ends >= len(groups)) & (3 * weights >= totals[ends]))
        homes = {others[ends[at] - len(groups)]: starts[at] for at in joining[np.argsort(weights[joining])]}
        for member, home in homes.items():
            groups[home].append(member)
        return sorted([*groups, *among([at for at in others if at not in homes])], key=len, reverse=True)

    def _runs(self, members: Sequence[int], *, alone: bool) -> Iterator[tuple[str, list[int]]]:
        """For nodes that edges do not bring together."""
        kinds: dict[str, list[int]] = {}
        for member in members:
            kinds.setdefault(self.labels[member].kind, []).append(member)
        if len(kinds) > 1 or not alone:
            yield from (("other " * (not alone) + _plural(kind), run) for kind, run in kinds.items())
            return
        ordered = sorted(
            members,
            key=lambda at: (self.labels[at].source and str(self.labels[at].source)) or self.labels[at].title.casefold(),
        )
        length = max(ceil(len(ordered) / _GROUPS), AT_A_GLANCE // 2)
        for start in range(0, len(ordered), length):
            run = ordered[start : start + length]
            if self.labels[run[0]].title:
                yield f"{self._short(run[0], _START)} – {self._short(run[-1], _START)}", run
            else:
                yield f"{start + 1} to {start + len(run)}", run

    def _by_standing(self, members: Collection[int]) -> list[int]:
        return sorted(members, key=lambda at: (-self._standing[at], at))

    def _name(self, members: Sequence[int]) -> str:
        """After the folders that weigh most in it, or else its leading members."""
        folders = Counter[str]()
        for at in members:
            label = self.labels[at]
            if label.source and label.origin == "extracted" and not label.parent:
                folders[posixpath.dirname(label.source.path)] += self._mass(at)
        (first, weight), *others = folders.most_common() or [("", 0)]
        if not first or 2 * folders.total() < sum(map(self._mass, members)):
            subjects = [at for at in members if self.labels[at].origin == "inferred"]  # topics, names and concepts
            return ", ".join(map(self._short, (subjects if len(subjects) > 5 else members)[:2]))
        second = [folder for folder, more in others if folder and 3 * more > weight and not folder.startswith(first)]
        return ", ".join(["/".join(first.split("/")[-2:]), *map(posixpath.basename, second[:1])])

    def _mass(self, at: int) -> int:
        return 1 + sum(map(self._mass, self.parts.get(at, ())))

    def _short(self, at: int, most: int = _LONGEST_NAME) -> str:
        label = self.labels[at]
        title = (label.title.rpartition("/")[2] if label.source else label.title) or label.kind
        return title if len(title) <= most else title[:most].rstrip() + "…"


def _plural(kind: str) -> str:
    return re.sub(r"ys$", "ies", kind.replace("_", " ") + ("es" if kind.endswith("s") else "s"))
