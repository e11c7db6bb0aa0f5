"""The passages that a context quotes because of their kind or their edges, whatever their words."""

import re
from collections.abc import Iterable, Sequence

from loregraph.engine.retrieval.question import Question
from loregraph.engine.retrieval.retriever import Retriever
from loregraph.language.english import LISTING
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import Edge
from loregraph.model.schema import ANY_STATUS, Kind, Schema
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_MOST = 10


def attached(tx: Transaction, schema: Schema, passage: Candidate) -> list[tuple[Candidate, Edge]]:
    """Returns what its kind says must be read with it, whatever the filters, and the edge to each.

    A recorded node's quotation tells of its recorded parts itself.
    """
    recorded = schema.kinds[passage.kind].recorded
    if not (relations := schema.kinds[passage.kind].retrieval.brings):
        return []
    edges = tx.edges.of([passage.node_id], relations=relations)
    ends = {edge.from_id if edge.to_id == passage.node_id else edge.to_id: edge for edge in edges}
    return [
        (other, ends[other.node_id])
        for other in tx.passages.opening(ends, Filter())
        if other.status not in schema.kinds[other.kind].retired
        and not (recorded and other.lane == passage.lane == recorded.lane)
        and (other.kind != passage.kind or ends[other.node_id].from_id == other.node_id)
    ][:_MOST]


def in_every_context(tx: Transaction, schema: Schema, where: Filter) -> list[Candidate]:
    """Returns what belongs in every context that is not narrowed to something else."""
    found: list[Candidate] = []
    for kind in _wanted(schema, where):
        for status in kind.retrieval.standing:
            found += tx.passages.opening(tx.nodes.ids(replace(where, kinds=(kind.name,), status=status), _MOST), where)
    return found


def with_notes(
    tx: Transaction,
    schema: Schema,
    retrievers: Iterable[Retriever],
    passages: Sequence[Candidate],
    leading: int,
    where: Filter,
) -> list[Candidate]:
    """Returns the passages, with what is known about the question's subjects and about the first `leading` of them."""
    kinds = tuple(kind.name for kind in _wanted(schema, where) if kind.retrieval.accompanies)
    if not kinds or not tx.nodes.ids(Filter(kinds=kinds), 1):
        return list(passages)
    behind = {id: place for retriever in retrievers for id, place in retriever.subjects(tx, passages[:leading]).items()}
    edges = sorted(tx.edges.of(behind, "in", relations=["about"], origin="stated"), key=lambda e: -behind[e.to_id])
    wanted = {edge.from_id: behind[edge.to_id] for edge in edges}
    places = {passage.node_id: place for place, passage in reversed(list(enumerate(passages)))}
    found = tx.passages.opening(wanted, replace(where, kinds=kinds))
    found.sort(key=lambda passage: (places.get(passage.node_id, len(passages)), -passage.seconds))
    notes = [passage for passage in found if schema.kinds[passage.kind].accompanies_code(passage.status)][:_MOST]
    placed = [*enumerate(passages), *((wanted[passage.node_id] + 0.5, passage) for passage in notes)]
    return [passage for _, passage in sorted(placed, key=lambda pair: pair[0])]


def listed(tx: Transaction, schema: Schema, question: Question, where: Filter) -> list[Candidate]:
    """Returns the newest that are open, for a question such as "what are my open tasks?"."""
    found: list[Candidate] = []
    for kind in _wanted(schema, where) if question.is_only_headline else ():
        if not question.asks(kind.retrieval.listed_by):
            continue
        rest = re.sub(rf"\b(?:{kind.retrieval.listed_by})\b", " ", question.text.lower())
        if LISTING.issuperset(index_terms(rest)[0]):
            status = None if kind.retrieval.accompanies == ANY_STATUS else "open"
            listing = replace(where, kinds=(kind.name,), without_kinds=schema.left_out, status=status)
            found += tx.passages.opening(tx.nodes.ids(listing, 2 * _MOST), listing)
    return found


def _wanted(schema: Schema, where: Filter) -> list[Kind]:
    return [kind for kind in schema.kinds.values() if where.kinds is None or kind.name in where.kinds]
