"""Finds findings: by a query on the engine's recipes, or by filters alone."""

from collections import Counter
from typing import NamedTuple

from loregraph.areas.findings import CHANNEL, GOVERNED, IMPORTED, KINDS, NATIVE, PUT_AWAY, tags
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.retrieval.request import Request
from loregraph.engine.retrieval.search import search
from loregraph.model.errors import Unavailable
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.nodes import Lifecycle, Node

_SHORT_PAGE = 3
_OF_THE_SECOND_PASS = 0.5


class Hit(NamedTuple):
    node: Node
    score: float | None = None
    second_pass: bool = False


class Hits(NamedTuple):
    hits: list[Hit]
    warnings: list[str]
    imported_omitted: int = 0
    second_pass: dict[str, int] | None = None
    """How many it added, by lifecycle."""


def listed(engine: Engine, where: Filter, limit: int, *, by_authority: bool) -> Hits:
    """The newest first. With nothing to match, imported memory would fill the page, so it is only counted."""
    hiding = by_authority and not any(map(tags.is_source, where.tags))
    with engine.store.read() as tx:
        nodes = nodes_in(tx, replace(where, kinds=(NATIVE, CHANNEL, GOVERNED)) if hiding else where, limit)
        hidden = len(tx.nodes.ids(replace(where, kinds=(IMPORTED,)))) if hiding else 0

    return Hits([Hit(node) for node in nodes], [], hidden)


def matching(engine: Engine, request: Request, hidden: tuple[Lifecycle, ...], *, by_authority: bool) -> Hits:
    """`hidden` has the lifecycles to look into if the page is short."""
    limit = request.limit
    request = request._replace(
        level_kinds=_level_kinds(request.where.tags, by_authority), limit=max(limit, _SHORT_PAGE)
    )
    first = search(engine, request)
    hits = [Hit(hit.node, hit.score) for hit in first.hits][:limit]
    if len(hits) >= min(limit, _SHORT_PAGE) or not hidden:
        return Hits(hits, first.warnings)
    again = request._replace(where=replace(request.where, lifecycles=hidden), limit=limit - len(hits))
    try:
        with engine.store.read() as tx:
            worthwhile = bool(tx.nodes.ids(again.where, 1))
        more = search(engine, again).hits if worthwhile else []
    except Unavailable as error:
        return Hits(hits, [*first.warnings, f"{' and '.join(PUT_AWAY)} findings were not searched: {error}"])
    hits += [Hit(hit.node, hit.score * _OF_THE_SECOND_PASS, True) for hit in more]
    return Hits(hits, first.warnings, second_pass=dict(Counter(hit.node.lifecycle for hit in more)) or None)


def _level_kinds(wanted: tuple[str, ...], by_authority: bool) -> tuple[str, ...]:
    """Who asks for a lane gets it in its own order. A channel's tag may be a mere topic, so it frees only messages."""
    if not by_authority or (wanted and all(map(tags.is_source, wanted))):
        return KINDS
    return (CHANNEL,) if any(map(tags.is_channel, wanted)) else ()
