"""Proposes concepts and entities to merge. No measure tells a duplicate from a neighbour, so a person decides."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from loregraph.areas.upkeep.results import Proposal
from loregraph.engine.core import Engine
from loregraph.engine.manifest import Orders, Outcome
from loregraph.language.names import slug
from loregraph.language.terms import index_terms
from loregraph.model.errors import quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction

_CLOSE = 0.8  # of the way from unrelated texts to the same one
_MOST_ALIKE = 5  # more of one name are a pattern, such as the "Introduction" of many books
_MOST_COMPARED = 20_000
_BLOCK = 1000


def proposals(engine: Engine, limit: int) -> list[Proposal]:
    """The newer goes into the older. Two that someone has linked are known to differ."""
    kinds = engine.current_schema().with_subkinds(["concept", "entity"])
    nodes = [node for page in engine.pages(Filter(kinds=kinds, origin="stated")) for node in page]
    with engine.store.read() as tx:
        linked = {frozenset((tie[0], tie[2])) for tie in tx.edges.ties(origin="stated") if tie[1] != "exact_match"}
        found: dict[tuple[str, str], Proposal] = {}
        for older, newer, reason in (*_by_name(nodes), *_by_meaning(engine, tx, nodes[-_MOST_COMPARED:])):
            alike = older.kind == newer.kind or "entity" in (older.kind, newer.kind)
            if alike and frozenset((older.id, newer.id)) not in linked and len(found) < limit:
                found.setdefault((older.id, newer.id), Proposal(newer, older, reason))
    return list(found.values())


def _by_name(nodes: Sequence[Node]) -> Iterator[tuple[Node, Node, str]]:
    named: dict[str, dict[str, Node]] = {}
    for node in nodes:
        for name in (node.title, *node.aliases):
            words = slug(name).split("-")
            stems = [stem for word in words for stem in index_terms(word)[0] or [word]]
            for key in (
                re.sub(r"(?<!\d)-|-(?!\d)", "", "-".join(parts)) for parts in (words, stems)
            ):  # 1.10 is not 11.0
                named.setdefault(key, {})[node.id] = node
    for first, *others in (group.values() for group in named.values() if 1 < len(group) <= _MOST_ALIKE):
        yield from ((first, other, "they have the same name, but for its spelling") for other in others)


def _by_meaning(engine: Engine, tx: Transaction, nodes: Sequence[Node]) -> Iterator[tuple[Node, Node, str]]:
    space = engine.embedding.space(tx)
    vectors = tx.vectors.of(space.id, [node.id for node in nodes]) if space else {}
    if not space or len(nodes := [node for node in nodes if len(vectors.get(node.id, ()))]) < 2:
        return
    matrix, found = np.stack([vectors[node.id][0] for node in nodes]), list[tuple[float, int, int]]()
    for start in range(0, len(nodes), _BLOCK):
        earlier = np.tril(matrix[start : start + _BLOCK] @ matrix[: start + _BLOCK].T, start - 1)
        found += zip(
            earlier.max(axis=1).tolist(), earlier.argmax(axis=1).tolist(), range(start, len(nodes)), strict=False
        )
    for cosine, older, newer in sorted(found, reverse=True):
        if cosine > space.baseline + _CLOSE * (1 - space.baseline):
            yield nodes[older], nodes[newer], f"they are close in meaning ({cosine:.2f})"


def as_chore(engine: Engine, orders: Orders) -> Outcome:
    found = proposals(engine, 1000)
    return Outcome(
        notes=[
            f"{quoted(p.node.title)} ({p.node.id}) may be {quoted(p.into.title)} ({p.into.id}): {p.reason}"
            for p in found
        ]
    )
