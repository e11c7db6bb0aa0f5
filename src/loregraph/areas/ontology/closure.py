"""Draws all that follows from some facts by rules, each round joining only what the last one found."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from loregraph.model.schema import Relation

Fact = tuple[str, str, str]
"""A start, a relation and an end."""
_Pairs = defaultdict[str, set[str]]
_NONE: frozenset[str] = frozenset()


class Rule(NamedTuple):
    """`first`, followed by `second` if there is one, implies `conclusion`. A name with a space is a step on the way."""

    first: str
    second: str
    conclusion: str
    said: str
    reversed: bool = False


class TooMany(Exception):
    """What was found up to then holds all the same."""


def rules_of(relations: Mapping[str, Relation]) -> list[Rule]:
    rules = [rule for relation in relations.values() for rule in _own_rules(relation)]
    closed = {name for name, relation in relations.items() if relation.managed or relation.forgotten_with_target}
    return [
        rule
        for rule in dict.fromkeys(rules)
        if rule.conclusion not in closed and (" " in rule.conclusion or rule.conclusion in relations)
    ]


def _own_rules(relation: Relation) -> Iterator[Rule]:
    name = relation.name
    for above in filter(None, (relation.parent, *relation.aligned.split())):
        yield Rule(name, "", above, f"{name} is a kind of {above}")
    if other := relation.inverse:
        yield from (
            Rule(a, "", b, f"{other} is the inverse of {name}", True) for a, b in ((name, other), (other, name))
        )
    if relation.symmetric:
        yield Rule(name, "", name, f"{name} is symmetric", True)
    if relation.transitive:
        yield Rule(name, name, name, f"{name} is transitive")
    for chain in filter(None, relation.chains):
        said, steps = f"{', then '.join(chain.split())} implies {name}", chain.split()
        said = f"{name} is the inverse of {chain[1:]}" if chain[0] == "^" and len(steps) == 1 else said
        yield from (Rule(step[1:], "", f"{step} ", said, True) for step in steps if step[0] == "^")
        first, *rest = (step + " " * (step[0] == "^") for step in steps)
        for at, step in enumerate(rest, 1):
            yield Rule(first, step, first := name if at == len(rest) else f"{first} {step}", said)
        if not rest:
            yield Rule(first, "", name, said)


def families(rules: Iterable[Rule]) -> dict[str, str]:
    """For each relation in a rule, one name that it shares with all that can bear on it."""
    return groups_of((rule.first, other) for rule in rules for other in (rule.second, rule.conclusion) if other)


def groups_of(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each name, one of those that the pairs connect it with."""
    groups: dict[str, list[str]] = {}
    for one, other in pairs:
        large, small = groups.setdefault(one, [one]), groups.setdefault(other, [other])
        if large is not small:
            large, small = (large, small) if len(large) >= len(small) else (small, large)
            large += small
            for name in small:
                groups[name] = large
    return {name: group[0] for name, group in groups.items()}


class Rules:
    def __init__(self, rules: Collection[Rule]) -> None:
        self.all = rules
        self.starting: dict[str, list[Rule]] = {}
        self.ending: dict[str, list[Rule]] = {}
        for rule in rules:
            self.starting.setdefault(rule.first, []).append(rule)
            self.ending.setdefault(rule.second, []).append(rule)


class Closure:
    def __init__(self, rules: Rules, most: int) -> None:
        self._rules, self._room = rules, most
        self.ends: defaultdict[str, _Pairs] = defaultdict(lambda: defaultdict(set))
        """By relation and start."""

    def rounds(self, facts: Iterable[Fact]) -> Iterator[Mapping[str, _Pairs]]:
        """Takes in more facts. Yields those that are new, and then what each round adds."""
        news: defaultdict[str, _Pairs] = defaultdict(lambda: defaultdict(set))
        for start, relation, end in facts:
            if end not in self.ends[relation].get(start, _NONE):
                news[relation][start].add(end)
        while news:
            for relation, pairs in news.items():
                for start, ends in pairs.items():
                    self.ends[relation][start] |= ends
            yield news
            news = self._following(news)

    def _following(self, news: Mapping[str, _Pairs]) -> defaultdict[str, _Pairs]:
        found: defaultdict[str, _Pairs] = defaultdict(lambda: defaultdict(set))
        for relation, start, ends in self._candidates(news):
            if new := ends - self.ends[relation].get(start, _NONE):
                held = found[relation][start]
                self._room += len(held)
                held |= new
                self._room -= len(held)
                if self._room < 0:  # the round is dropped whole, so that what is kept does not depend on any order
                    raise TooMany
        return found

    def _candidates(self, news: Mapping[str, _Pairs]) -> Iterator[tuple[str, str, set[str]]]:
        for relation, pairs in news.items():
            for _, second, conclusion, _, turned in self._rules.starting.get(relation, ()):
                if second:
                    yield from _joined(conclusion, pairs, self.ends[second])
                else:
                    yield from ((conclusion, *pair) for pair in (_turned(pairs) if turned else pairs).items())
            for first, _, conclusion, _, _ in self._rules.ending.get(relation, ()):
                yield from _joined(conclusion, self.ends[first], pairs)


def _joined(conclusion: str, firsts: _Pairs, seconds: _Pairs) -> Iterator[tuple[str, str, set[str]]]:
    onward = set(seconds)
    for start, middles in firsts.items() if onward else ():
        if shared := middles & onward:
            yield conclusion, start, set[str]().union(*map(seconds.__getitem__, shared))


def _turned(pairs: _Pairs) -> _Pairs:
    turned: _Pairs = defaultdict(set)
    for start, ends in pairs.items():
        for end in ends:
            turned[end].add(start)
    return turned


def facts_in(news: Mapping[str, _Pairs]) -> list[Fact]:
    return [(start, relation, end) for relation, pairs in news.items() for start, ends in pairs.items() for end in ends]


def proof(rules: Rules, facts: Collection[Fact], goal: Fact, most: int) -> tuple[list[Fact], list[str]] | None:
    """The given facts that the goal rests on by one of its shortest ways, and the rules on that way."""
    closure, found_in = Closure(rules, most), dict[Fact, int]()
    for number, news in enumerate(closure.rounds(facts)):
        found_in |= dict.fromkeys(facts_in(news), number)
        if goal in found_in:
            break
    else:
        return None

    def ways(start: str, relation: str, end: str) -> Iterator[tuple[Rule, list[Fact]]]:
        for rule in (rule for rule in rules.all if rule.conclusion == relation):
            if not rule.second:
                yield rule, [(end, rule.first, start) if rule.reversed else (start, rule.first, end)]
            for middle in sorted(closure.ends[rule.first].get(start, ())) if rule.second else ():
                yield rule, [(start, rule.first, middle), (middle, rule.second, end)]

    given, used, seen, waiting = list[Fact](), list[str](), set[Fact](), [goal]
    while waiting:
        if (fact := waiting.pop()) in seen:
            continue
        seen.add(fact)
        if not (number := found_in[fact]):
            given.append(fact)
            continue
        rule, steps = next(way for way in ways(*fact) if all(found_in.get(step, number) < number for step in way[1]))
        used.append(rule.said)
        waiting += reversed(steps)
    return given, list(dict.fromkeys(used))
