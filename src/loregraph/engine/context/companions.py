"""What comes into a context for the sake of something else, whatever its own words."""

import re
from collections.abc import Sequence
from dataclasses import replace

from loregraph.engine.search.arms import by_symbol
from loregraph.engine.writing import parts_of
from loregraph.language.names import exact_key, name_key
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Edge
from loregraph.model.schema import Schema
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_MOST = 10
_LEADING = 3
_PATH = re.compile(r"(?<![\w./@+-])[\w./@+-]{1,300}\.\w{1,9}\b(?!::)")


def brought(tx: Transaction, schema: Schema, passage: Candidate) -> list[tuple[Candidate, Edge]]:
    """What its kind says must be read with it, whatever the question and its filters, and the edge to each."""
    if not (relations := schema.kinds[passage.kind].brings):
        return []
    edges = tx.edges.of([passage.node_id], relations=relations)
    ends = {edge.from_id if edge.to_id == passage.node_id else edge.to_id: edge for edge in edges}
    return [
        (other, ends[other.node_id])
        for other in tx.passages.opening(ends, Filter())
        if other.status not in schema.kinds[other.kind].retired
        and (other.kind != passage.kind or ends[other.node_id].from_id == other.node_id)
    ][:_MOST]


def standing(tx: Transaction, schema: Schema, where: Filter) -> list[Candidate]:
    """What belongs in every context that is not narrowed to something else."""
    found: list[Candidate] = []
    for kind in (kind for kind in schema.kinds.values() if kind.standing and kind.name in (where.kinds or [kind.name])):
        for status in kind.standing:
            found += tx.passages.opening(tx.nodes.ids(replace(where, kinds=(kind.name,), status=status), _MOST), where)
    return found


def about_the_code(
    tx: Transaction, schema: Schema, query: str, relevant: Sequence[Candidate], where: Filter
) -> list[Candidate]:
    """What accompanies the code that the question names or is best answered by: the relevant first, then the newest."""
    asked = schema.kinds if where.kinds is None else where.kinds
    kinds = tuple(name for name in asked if schema.kinds[name].accompanies)
    if not kinds or not tx.nodes.ids(Filter(kinds=kinds), 1):
        return []
    leading = [passage.node_id for passage in relevant[:_LEADING] if passage.kind in schema.plentiful]
    edges = tx.edges.of({*_named(tx, query), *leading}, "in", relations=["about"], origin="stated")
    found = tx.passages.opening({edge.from_id for edge in edges}, replace(where, kinds=kinds))
    places = {passage.node_id: place for place, passage in reversed(list(enumerate(relevant)))}
    found.sort(key=lambda passage: (places.get(passage.node_id, len(relevant)), -passage.seconds))
    return [passage for passage in found if passage.status in schema.kinds[passage.kind].accompanies][:_MOST]


def _named(tx: Transaction, query: str) -> list[str]:
    """The files and symbols that it names, with what they hold and what holds them."""
    keys = [key for path in _PATH.findall(query)[:_MOST] for key in (exact_key(path), name_key(path))]
    files = [label.id for labels in tx.nodes.named(keys).values() for label in labels if label.origin == "extracted"]
    inner = named = [*files, *by_symbol(tx, query, Filter())]
    found = [*named, *parts_of(tx, named, LIVING)]
    while inner := [label.parent for label in tx.nodes.labels(Filter(ids=tuple(inner))) if label.parent]:
        found += inner
    return found
