"""What comes into a context for the sake of something else, whatever its own words."""

import re
import time
from collections.abc import Sequence
from dataclasses import replace

from loregraph.engine.parts import parts_of
from loregraph.engine.search.arms import by_path, by_symbol
from loregraph.language.english import GOINGS_ON, LAST_TALK, LISTING, RECOUNTING
from loregraph.language.terms import index_terms
from loregraph.model.filters import Filter
from loregraph.model.nodes import LIVING, Edge
from loregraph.model.schema import ANY_STATUS, Kind, Schema
from loregraph.store.protocol import Transaction
from loregraph.store.values import Candidate

_MOST = 10
_LEADING = 3
_LONGEST_LISTING = 200  # characters
_ENDING = 200  # turns, of which an agent may have most
_GOING_ON = 1800  # seconds since its last turn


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


def with_what_is_known(
    tx: Transaction, schema: Schema, query: str, relevant: Sequence[Candidate], where: Filter
) -> list[Candidate]:
    """What is about the code that the question names comes second, and what is about a leading symbol follows that."""
    asked = schema.kinds if where.kinds is None else where.kinds
    kinds = tuple(name for name in asked if schema.kinds[name].accompanies)
    if not kinds or not tx.nodes.ids(Filter(kinds=kinds), 1):
        return list(relevant)
    places = {passage.node_id: place for place, passage in reversed(list(enumerate(relevant)))}
    behind = {one.node_id: places[one.node_id] for one in relevant[:_LEADING] if one.kind in schema.plentiful}
    behind |= dict.fromkeys(_named(tx, query), 0)
    edges = sorted(tx.edges.of(behind, "in", relations=["about"], origin="stated"), key=lambda e: -behind[e.to_id])
    wanted = {edge.from_id: behind[edge.to_id] for edge in edges}
    found = tx.passages.opening(wanted, replace(where, kinds=kinds))
    found.sort(key=lambda passage: (places.get(passage.node_id, len(relevant)), -passage.seconds))
    known = [passage for passage in found if _accompanies(schema.kinds[passage.kind], passage.status)][:_MOST]
    placed = [*enumerate(relevant), *((wanted[passage.node_id] + 0.5, passage) for passage in known)]
    return [passage for _, passage in sorted(placed, key=lambda pair: pair[0])]


def _accompanies(kind: Kind, status: str | None) -> bool:
    return status not in kind.retired if kind.accompanies == ANY_STATUS else status in kind.accompanies


def listed(tx: Transaction, schema: Schema, query: str, where: Filter) -> list[Candidate]:
    """The newest that are open, for a question such as "what are my open tasks?", whose words no answer holds."""
    if len(query) > _LONGEST_LISTING:
        return []
    kinds = []
    for kind in (
        kind for kind in schema.kinds.values() if kind.listed_by and kind.name in (where.kinds or [kind.name])
    ):
        rest, cues = re.subn(rf"\b(?:{kind.listed_by})\b", " ", query.lower())
        kinds += [kind.name] * (bool(cues) and LISTING.issuperset(index_terms(rest)[0]))
    found: list[Candidate] = []
    for name in kinds:
        status = None if schema.kinds[name].accompanies == ANY_STATUS else "open"
        listing = replace(where, kinds=(name,), without_kinds=schema.left_out, status=status)
        found += tx.passages.opening(tx.nodes.ids(listing, 2 * _MOST), listing)
    return found


def last_said(tx: Transaction, query: str, where: Filter) -> list[Candidate]:
    """The last prompts, the newest first, for a question such as "where did we leave off?".

    A conversation that may still be going on is followed by the one before it, since either may be meant.
    """
    rest, cues = re.subn(LAST_TALK, " ", query.lower()) if len(query) <= _LONGEST_LISTING else ("", 0)
    if not cues or not (GOINGS_ON | RECOUNTING).issuperset(index_terms(rest)[0]):
        return []
    if "turn" not in (where.kinds or ["turn"]):
        return []
    turns, found = replace(where, kinds=("turn",)), list[Candidate]()
    for _ in range(2):
        newest = next(iter(tx.passages.get(tx.passages.newest(turns, 1))), None)
        if not newest or not newest.parent or newest.position is None:
            break
        ending = tx.passages.at([(newest.parent, newest.position - back) for back in range(_ENDING)], turns)
        ending.sort(key=lambda turn: -(turn.position or 0))
        prompts = [
            turn for turn in ending if turn.author != "assistant" and not re.search(LAST_TALK, turn.text.lower())
        ]
        found += prompts[: _MOST // 2]
        if where.outside or (found and time.time() - newest.seconds > _GOING_ON):
            break
        turns = replace(turns, outside=(newest.parent, 0))
    return found


def joined(tx: Transaction, schema: Schema, query: str, where: Filter) -> list[tuple[Candidate, str]]:
    """For a question such as "what calls this?", each that does, with its tie."""
    start = query[:_LONGEST_LISTING].lower()
    asked = [
        one.name for one in schema.relations.values() if one.asked_for and re.search(rf"\b(?:{one.asked_for})\b", start)
    ]
    if not asked or not (named := tx.nodes.get(by_symbol(tx, query, Filter()))):
        return []
    edges = tx.edges.of(named, "in", relations=asked, limit=2 * _MOST)
    ties = {edge.from_id: f"{edge.relation} {named[edge.to_id].title}" for edge in edges}
    return [(passage, ties[passage.node_id]) for passage in tx.passages.opening(ties, where)]


def _named(tx: Transaction, query: str) -> list[str]:
    """The files and symbols that it names, with what they hold and what holds them."""
    inner = named = [*by_path(tx, query, Filter()), *by_symbol(tx, query, Filter())]
    found = [*named, *parts_of(tx, named, LIVING)]
    while inner := [label.parent for label in tx.nodes.labels(Filter(ids=tuple(inner))) if label.parent]:
        found += inner
    return found
