"""What there is to reason from: the stated edges, in islands that cannot bear on each other."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import cached_property
from itertools import groupby

from loregraph.areas.ontology.closure import Closure, Fact, Rules, TooMany, facts_in, families, groups_of, rules_of
from loregraph.engine.importance import USUAL, idle, scores_of
from loregraph.language.dates import now
from loregraph.model import limits
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction
from loregraph.store.values import Tie

_RECENT = timedelta(days=90)
_FOR_ANY_ISLAND, _FOR_EACH_PREMISE = 100_000, 10  # conclusions


class Island:
    def __init__(self, rules: Rules, family: str, ties: list[Tie], salt: str) -> None:
        self.rules, self.family, self.ties, self._salt = rules, family, ties, salt
        self.most = min(limits.CONCLUSIONS, _FOR_ANY_ISLAND + _FOR_EACH_PREMISE * len(ties))
        self.whole = False

    @cached_property
    def key(self) -> str:
        """It changes with whatever changes the conclusions."""
        return digest_of(self._salt, *sorted([f"{a}{relation}{b}{weight}" for a, relation, b, _, weight in self.ties]))

    @property
    def ids(self) -> set[str]:
        return {tie[0] for tie in self.ties} | {tie[2] for tie in self.ties}

    def conclusions(self, room: int = limits.CONCLUSIONS) -> dict[Fact, float]:
        """Each with the confidence of the weakest premise on its best way, to a tenth. It notes if they are `whole`."""
        closure, found = Closure(self.rules, min(room, self.most)), dict[Fact, float]()
        with suppress(TooMany):
            for level, ties in groupby(sorted(self.ties, key=_level, reverse=True), _level):
                for news in closure.rounds(tie[:3] for tie in ties):
                    found |= dict.fromkeys(facts_in(news), level)
            self.whole = True
        for tie in self.ties:
            found.pop(tie[:3], None)
        return {fact: level for fact, level in found.items() if " " not in fact[1]}


def _level(tie: Tie) -> float:
    return int(10 * tie[4] + 1e-9) / 10


def islands(tx: Transaction, schema: Schema, also: Collection[str] = (), *, stable: bool = True) -> list[Island]:
    """The smallest first. One is `stable` while any of its nodes is. `also` has relations that are in no rule."""
    rules = Rules(rules_of(schema.relations))
    family = dict(zip(also, also, strict=True)) | families(rules.all)
    ties = [tie for tie in tx.edges.ties(list(family), "stated") if tie[4]]
    active = set(tx.nodes.ids(Filter(tuple({tie[0] for tie in ties} | {tie[2] for tie in ties})))) if ties else set()
    faded = _faded(tx, active) if stable and active else set()
    by_family: dict[str, list[Tie]] = {}
    for tie in ties:
        if tie[0] in active and tie[2] in active:
            by_family.setdefault(family[tie[1]], []).append(tie)
    found = []
    for name, own in by_family.items():
        salt = digest_of(*sorted(rule.said for rule in rules.all if family[rule.first] == name))
        found += [Island(rules, name, joined, salt) for joined in _connected(own)]
    return sorted((one for one in found if not faded or not one.ids <= faded), key=lambda island: len(island.ties))


def _connected(ties: list[Tie]) -> Iterator[list[Tie]]:
    group, joined = groups_of((tie[0], tie[2]) for tie in ties), dict[str, list[Tie]]()
    for tie in ties:
        joined.setdefault(group[tie[0]], []).append(tie)
    return iter(joined.values())


def _faded(tx: Transaction, ids: Collection[str]) -> set[str]:
    """Those that are neither permanent, read from a source, recently edited or used, nor of some importance."""
    scores = scores_of(tx, idle(tx, Filter(tuple(ids), origin="stated"), now() - _RECENT))
    return {id for id in ids if scores.get(id, USUAL) < USUAL}
