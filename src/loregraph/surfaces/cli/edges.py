"""Commands for what lies between nodes."""

import sys
from functools import partial
from typing import Any

import click

from loregraph.graph import Graph, engine_of
from loregraph.model import limits
from loregraph.model.nodes import Edge
from loregraph.model.results import Anchor, Anchored, Related
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import KINDS, RELATIONS, command, options, parse_props
from loregraph.surfaces.text import edges as presenters

_ends = options(click.argument("ref"), click.argument("relation", shell_complete=RELATIONS), click.argument("other"))


@command(partial(presenters.edge, output))
@_ends
@click.option("--confidence", type=float, default=1.0, help="From 0 to 1.")
@click.option("--props", metavar="JSON", help="Fields of your own, as a JSON object.")
def link(graph: Graph, props: str | None, **arguments: Any) -> Edge:
    """State a relation from one node to another.

    Stating "about" again confirms that a note still holds for its changed target.

    \b
    Example:
      loregraph link "Deploy day" depends_on docs/storage.md
    """
    return graph.link(props=parse_props(props), **arguments)


@command(partial(presenters.edge, output))
@_ends
def unlink(graph: Graph, ref: str, relation: str, other: str) -> Edge:
    """End a stated relation.

    \b
    Example:
      loregraph unlink "Deploy day" depends_on docs/storage.md
    """
    return graph.unlink(ref, relation, other)


def _show_related(found: Related) -> None:
    presenters.related(output, found)
    if found.truncated:
        output.warn(output.THERE_IS_MORE)


@command(_show_related)
@click.argument("ref")
@click.option(
    "--depth", type=click.IntRange(0, limits.DEPTH), default=1, show_default=True, help="How many edges away."
)
@click.option("--relation", "relations", multiple=True, shell_complete=RELATIONS, help="Follow only this relation.")
@click.option("--limit", type=click.IntRange(1, limits.RELATED_NODES), default=1000, help="The most nodes to list.")
def related(graph: Graph, ref: str, **arguments: Any) -> Related:
    """List what a node is linked with, in either direction.

    \b
    Example:
      loregraph related docs/search.md --depth 2
    """
    return graph.related(ref, **arguments)


def _show_anchors(found: list[Anchor]) -> None:
    presenters.anchors(output, found)
    if sys.stdout.isatty():
        presenters.diffs(output, found)


@command(_show_anchors)
@click.argument("ref")
def anchors(graph: Graph, ref: str) -> list[Anchor]:
    """Show whether what a node is about has changed since, and on a terminal how.

    \b
    Example:
      loregraph anchors "The limits need a second look."
    """
    return graph.anchors(ref)


@command(partial(presenters.stale, output))
@click.option("--kind", "kinds", multiple=True, shell_complete=KINDS, help="Only this kind. Turns need it.")
@click.option("--tag", "tags", multiple=True, help="Only nodes with this tag.")
def stale(graph: Graph, **arguments: Any) -> list[Anchored]:
    """List the knowledge about code or files that have changed or gone.

    \b
    Example:
      loregraph stale
    """
    return graph.stale(**arguments)


@command(_show_anchors)
@click.argument("ref")
def confirm(graph: Graph, ref: str) -> list[Anchor]:
    """Say that a node still holds, which makes its anchors fresh.

    \b
    Example:
      loregraph confirm "The limits need a second look."
    """
    found = graph.confirm(ref)
    presenters.dropped(output, found)
    return found


def _show_paths(found: list[list[Edge]]) -> None:
    from loregraph.engine.traversal import names_along

    names = names_along(engine_of(click.get_current_context().meta["graph"]), found)
    for path in found:
        output.say(names[path[0].from_id] + "".join(f" -{edge.relation}-> {names[edge.to_id]}" for edge in path))
    if not found:
        output.tell("no paths")


@command(_show_paths)
@click.argument("ref")
@click.argument("other")
@click.option("--depth", type=click.IntRange(1, limits.DEPTH), default=6, show_default=True, help="The most edges.")
@click.option("--limit", type=click.IntRange(1, limits.HITS), default=20, show_default=True, help="How many paths.")
def paths(graph: Graph, **arguments: Any) -> list[list[Edge]]:
    """List the ways along edges from one node to another.

    \b
    Example:
      loregraph paths README.md docs/limits.md --depth 3
    """
    click.get_current_context().meta["graph"] = graph
    return graph.paths(**arguments)
