"""Finds what cannot all be true by the ontology, and names the nodes."""

from collections.abc import Iterator, Mapping
from functools import cache

import networkx

from loregraph.areas.ontology.closure import Fact
from loregraph.areas.ontology.premises import islands
from loregraph.areas.ontology.results import Consistency, Fault
from loregraph.areas.ontology.vocabulary import Vocabulary
from loregraph.engine.core import Engine
from loregraph.engine.manifest import Orders, Outcome
from loregraph.model.errors import quoted
from loregraph.model.filters import Filter
from loregraph.model.schema import Relation
from loregraph.store.protocol import Transaction

_MOST_FAULTS, _NAMED = 100, 6
_Found = Iterator[tuple[list[str], str]]


def check(engine: Engine) -> Consistency:
    schema = engine.current_schema(at_once=True)
    words, relations = Vocabulary(schema), schema.relations
    checked = [r.name for r in relations.values() if r.acyclic or r.functional or r.domain or r.range or r.disjoint]
    checked += [other for relation in relations.values() for other in relation.disjoint.split()]
    with engine.store.read() as tx:
        present = islands(tx, schema, checked, stable=False)
        facts = {fact for island in present for fact in (*island.conclusions(), *(tie[:3] for tie in island.ties))}
        found = [*_of_edges(facts, relations), *_of_kinds(tx, words, facts)]
        shown = sorted(found)[:_MOST_FAULTS]
        titles = {
            n.id: n.title or n.id for n in tx.nodes.labels(Filter(tuple(id for ids, _ in shown for id in ids[:_NAMED])))
        }
    faults = [
        Fault(", ".join(quoted(titles[id]) for id in ids[:_NAMED]) + ", …" * (len(ids) > _NAMED) + f": {why}", ids)
        for ids, why in shown
    ]
    warnings = [f"and {len(found) - len(shown):,} more faults"] * (len(found) > len(shown))
    warnings += ["too much follows from some edges for all of it to be checked"] * any(not one.whole for one in present)
    warnings += [
        f"nothing can be a {name}, which is both {clash[0]} and {clash[1]}"
        for name in schema.kinds
        if (clash := words.clash(words.above(name)))
    ]
    return Consistency(not faults, faults, warnings)


def _of_edges(facts: set[Fact], relations: Mapping[str, Relation]) -> _Found:
    loops: dict[str, list[tuple[str, str]]] = {}
    targets: dict[tuple[str, str], list[str]] = {}
    for start, name, end in facts:
        relation = relations[name]
        if relation.acyclic:
            loops.setdefault(name, []).append((start, end))
        if relation.functional:
            targets.setdefault((start, name), []).append(end)
        for other in relation.disjoint.split():
            if (start, other, end) in facts:
                yield [start, end], f"they are joined by both {name} and {other}, which exclude each other"
    for name, pairs in loops.items():
        circles = (ids for ids in networkx.strongly_connected_components(networkx.DiGraph(pairs)) if len(ids) > 1)
        yield from ((sorted(ids), f"{name} goes in a circle") for ids in circles)
    for (start, name), ends in targets.items():
        if len(ends) > 1:
            yield [start, *sorted(ends)], f"the first has {name} to each of the others, and may have only one"


def _of_kinds(tx: Transaction, words: Vocabulary, facts: set[Fact]) -> _Found:
    """A node is of its kind, of those that it was imported with, and of those that its edges call for."""
    reasons: dict[str, dict[str, str]] = {}
    for start, name, end in facts:
        relation = words.schema.relations[name]
        for id, kinds, side in ((start, relation.domain, "start"), (end, relation.range, "target")):
            for kind in kinds.split():
                reasons.setdefault(id, {}).setdefault(kind, f"{kind} (as the {side} of {name})")
    stated = Filter(origin="stated")
    typed = set(tx.nodes.ids(stated)).difference(tx.nodes.ids(Filter(origin="stated", without_prop="types")))
    for node in tx.nodes.get(typed).values():
        reasons.setdefault(node.id, {}).update({kind: kind for kind in words.kinds_of(node)})
    clash = cache(lambda kinds: words.clash(frozenset[str]().union(*map(words.above, kinds))))
    for label in tx.nodes.labels(Filter(tuple(reasons))):
        why = reasons[label.id] | {label.kind: label.kind}
        if pair := clash(frozenset(why)):
            one, other = (next(why[kind] for kind in sorted(why) if side in words.above(kind)) for side in pair)
            both = f"{one} and {other}" if one != other else f"{pair[0]} and {pair[1]}, as a {one}"
            yield [label.id], f"it is both {both}, which exclude each other"


def as_chore(engine: Engine, orders: Orders) -> Outcome:
    found = check(engine)
    return Outcome(notes=[*(fault.message for fault in found.faults), *found.warnings])
