"""A search as its caller asks for it, checked."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from loregraph.engine.core import Engine
from loregraph.engine.retrieval.question import Unasked
from loregraph.language.dates import parse_time
from loregraph.language.decoding import clean
from loregraph.model import checks, limits
from loregraph.model.errors import InvalidInput
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.recipes import RECIPES, Recipe
from loregraph.model.schema import Schema

Time = str | datetime
Names = Sequence[str]


class Request(NamedTuple):
    query: str
    where: Filter
    limit: int
    recipe: Recipe
    newest: bool
    half_life: float | None
    names_kinds: bool
    """Whether the caller chose the kinds, so that no pack leaves any out."""
    level_kinds: tuple[str, ...] = ()
    """The kinds whose authority does not count."""
    for_context: bool = False
    unasked: Unasked | None = None
    reranked: int = 16
    """How many of the best passages the model may read."""


def filter_for(
    schema: Schema,
    kinds: Names | None,
    tags: Names,
    author: str | None,
    after: Time | None,
    before: Time | None,
    archived: bool,
) -> Filter:
    start, end = (None if bound is None else parse_time(bound) for bound in (after, before))
    if start and end and start >= end:
        raise InvalidInput(f"after ({start:%Y-%m-%d %H:%M}) must be earlier than before ({end:%Y-%m-%d %H:%M})")
    return Filter(
        kinds=schema.with_subkinds(checks.several("kinds", kinds)) or None,
        tags=tuple(map(clean, checks.names("tags", tags))),
        authors=tuple(map(clean, checks.names("authors", author))) or None,
        after=start,
        before=end,
        archived_kinds=tuple(kind.name for kind in schema.kinds.values() if kind.found_when_archived),
        without_kinds=()
        if kinds
        else tuple(kind.name for kind in schema.kinds.values() if kind.secondary) + schema.left_out,
        lifecycles=("active", "archived", "cold") if archived else ("active",),
    )


def recipes_of(engine: Engine) -> dict[str, Recipe]:
    return RECIPES | {name: view for area in engine.manifests for name, view in area.views.items()}


def request_for(
    engine: Engine,
    query: str,
    where: Filter,
    limit: int,
    recipe: str = "hybrid",
    order: str = "relevance",
    half_life: float | None = None,
) -> Request:
    newest = checks.one_of("order", order, ("relevance", "newest")) == "newest"
    recipes, schema, names_kinds = recipes_of(engine), engine.schema, bool(where.kinds)
    chosen = recipes[checks.one_of("recipe", recipe, recipes)]
    if chosen.kinds and not names_kinds:
        kinds = tuple(kind for kind in schema.with_subkinds(chosen.kinds) if kind not in schema.left_out)
        where = replace(where, kinds=kinds, without_kinds=())
    if newest and half_life is not None:
        raise InvalidInput("a half-life weighs relevance, so it cannot be combined with the order newest")
    if newest and "keyword" not in chosen.arms:
        raise InvalidInput(f"the order newest sorts keyword matches, which the recipe {recipe} does not have")
    return Request(
        query=clean(checks.text("the query", query, limits.QUERY_CHARACTERS)).strip(),
        where=where,
        limit=checks.whole("limit", limit, 1, limits.HITS),
        recipe=chosen,
        newest=newest,
        names_kinds=names_kinds,
        half_life=(None if newest else chosen.half_life)
        if half_life is None
        else checks.positive("half_life", half_life),
    )
