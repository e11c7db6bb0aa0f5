"""Embeds an entity or concept with its place in the graph, and again when that changes."""

from collections.abc import Iterable, Mapping

from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.model.nodes import REASONER
from loregraph.model.results import Progress
from loregraph.store.protocol import Transaction

_EMBEDDED = "surroundings"
"""The records of what each node's vector was made from, as a hash."""
_UPWARD = ("broader", "broad_match", "part_of", "subclass_of", "instance_of", "belongs_to_organization")
_EACH = 5
_BATCH = 256


def refresh(engine: Engine, report: Report | None) -> int:
    """Returns how many vectors it made."""
    kinds = engine.current_schema().with_subkinds(["entity", "concept"])
    with engine.store.read() as tx:
        if not (space := engine.embedding.space(tx)):
            return 0
        known = {id: record.value for id, record in tx.records.all(_EMBEDDED).items()}
        words = _described(tx, kinds)
        passages = tx.passages.opening(words.keys() | known.keys(), Filter(lifecycles=None))
    texts = {p: f"{p.heading}\n{p.text}\n{words.get(p.node_id, '')}" for p in passages}
    digests = {p: digest_of(space.id, str(p.id), text) for p, text in texts.items()}
    due = [p for p in passages if known.get(p.node_id) != digests[p]]
    for start in range(0, len(due), _BATCH):
        if report:
            report(Progress("embedding", start, len(due)))
        batch = due[start : start + _BATCH]
        vectors = engine.embedding.of_passages([texts[p] for p in batch], space)
        with engine.store.write() as tx:
            tx.vectors.put(space.id, [p.id for p in batch], vectors)
            tx.records.put(_EMBEDDED, {p.node_id: digests[p] for p in batch if p.node_id in words})
            tx.records.delete(_EMBEDDED, [p.node_id for p in batch if p.node_id not in words])
    return len(due)


def _described(tx: Transaction, kinds: tuple[str, ...]) -> dict[str, str]:
    """For each that has any: two levels above it and below it, and its conclusions."""
    if not (ids := tx.nodes.ids(Filter(kinds=kinds, origin="stated"))):
        return {}
    above, below, concluded = dict[str, list[str]](), dict[str, list[str]](), dict[str, list[tuple[str, str]]]()
    for start, relation, end, *_ in tx.edges.ties([*_UPWARD, "narrower"], "stated"):
        lower, upper = (end, start) if relation == "narrower" else (start, end)
        above.setdefault(lower, []).append(upper)
        below.setdefault(upper, []).append(lower)
    for start, relation, end, *_ in tx.edges.ties(origin="inferred", author=REASONER):
        concluded.setdefault(start, []).append((relation, end))
    others = {*above, *below, *(end for pairs in concluded.values() for _, end in pairs)}
    titles = {label.id: label.title for label in tx.nodes.labels(Filter(tuple(others)))}

    def levels(id: str, along: Mapping[str, list[str]]) -> str:
        first = _first(along.get(id, ()), titles)
        second = _first((far for near in first for far in along.get(near, ())), titles)
        return ", ".join(titles[other] for other in dict.fromkeys([*first, *second]))

    def words(id: str) -> str:
        follows = sorted(
            f"{relation.replace('_', ' ')} {titles[end]}" for relation, end in concluded.get(id, ()) if end in titles
        )
        parts = (("Within", levels(id, above)), ("Includes", levels(id, below)), ("Also", ", ".join(follows[:_EACH])))
        return " ".join(f"{name}: {text}." for name, text in parts if text)

    return {id: text for id in ids if (text := words(id))}


def _first(ids: Iterable[str], titles: Mapping[str, str]) -> list[str]:
    return sorted({id for id in ids if id in titles}, key=lambda id: (titles[id], id))[:_EACH]
