"""Commands for single nodes."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import click

from loregraph.graph import Graph, engine_of, store_spooled
from loregraph.model.nodes import LIVING, Node
from loregraph.model.results import Forgotten
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import (
    KINDS,
    archived,
    command,
    filters,
    options,
    parse_props,
    remarked,
    text_or_input,
    yes,
)
from loregraph.surfaces.cli.output import styled
from loregraph.surfaces.text import nodes as presenters
from loregraph.surfaces.text import wording

_ref = click.argument("ref")
_fields = options(
    click.option("--title", help="By default, the start of the body."),
    click.option("--tag", "tags", multiple=True, help="A tag. May be repeated."),
    click.option("--alias", "aliases", multiple=True, help="Another name for it. May be repeated."),
    click.option("--props", metavar="JSON", help="Fields of your own, as a JSON object."),
    click.option("--occurred-at", metavar="DATE", help="When it happened."),
)


@command(output.id_of, creates=True)
@click.argument("body")
@click.option("--kind", default="note", show_default=True, shell_complete=KINDS, help="What it is.")
@_fields
@click.option("--about", multiple=True, metavar="REF", help="What it concerns. It is flagged when that changes.")
@click.option("--supersedes", multiple=True, metavar="REF", help="A note that it replaces. May be repeated.")
@click.option("--idempotency-key", metavar="KEY", help="A retry with the same key stores nothing new.")
def add(graph: Graph, body: str, props: str | None, **arguments: Any) -> Node:
    """Remember something, and print its id.

    A BODY of - is read from standard input.

    \b
    Examples:
      loregraph add "We deploy on Fridays." --title "Deploy day" --tag ops
      loregraph add "The limits need a second look." --about docs/limits.md
    """
    return remarked(graph, graph.add(text_or_input(body) or "", props=parse_props(props), **arguments))


def _show_node(node: Node) -> None:
    ctx = click.get_current_context()
    presenters.whole(output, node, ctx.meta["schema"], ctx.params["ref"])


@command(_show_node)
@_ref
def get(graph: Graph, ref: str) -> Node:
    """Print one node.

    A REF is an id or its start, a title, an alias, a file's path or a symbol. With path:line, the symbol there is
    printed, or 40 lines of a document.

    \b
    Examples:
      loregraph get "Deploy day"
      loregraph get docs/search.md --json
    """
    click.get_current_context().meta["schema"] = engine_of(graph).schema
    return remarked(graph, graph.get(ref))


@command(partial(presenters.revised, output))
@_ref
@click.option("--body", help="The new text, or - for standard input.")
@_fields
@click.option("--about", multiple=True, metavar="REF", help="What it concerns now.")
@click.option("--status", help="A status of your own.")
@click.option("--lifecycle", type=click.Choice(LIVING), help="Search finds active nodes and archived turns.")
@click.option("--permanent/--not-permanent", default=None, help="Whether it is marked to be kept.")
@click.option("--expected-revision", type=int, metavar="N", help="Fail if the node is no longer at this revision.")
def update(graph: Graph, ref: str, body: str | None, props: str | None, **arguments: Any) -> Node:
    """Change a node, keeping its earlier revision.

    Fields that are not given stay. Props are merged. --tag, --alias and --about replace what was there, and
    with "" clear it.

    \b
    Examples:
      loregraph update "Deploy day" --body "We deploy on Thursdays."
      loregraph update docs/limits.md --lifecycle archived
    """
    for name in ("tags", "aliases", "about"):
        arguments[name] = list(filter(None, arguments[name])) if arguments[name] else None
    return remarked(graph, graph.update(ref, text_or_input(body), props=parse_props(props), **arguments))


@command(partial(presenters.history, output))
@_ref
def history(graph: Graph, ref: str) -> list[Node]:
    """List a node's revisions.

    \b
    Example:
      loregraph history "Deploy day" --json
    """
    return graph.history(ref)


@command(output.forgotten)
@_ref
@yes
def forget(graph: Graph, ref: str, yes: bool) -> Forgotten:
    """Erase a node for good, with all that is derived from it.

    To hide a node but keep it, use "update --lifecycle cold".

    \b
    Example:
      loregraph forget "Deploy day" --yes
    """
    if not yes and sys.stdin.isatty():
        store_spooled(engine_of(graph))
        node = graph.get(ref)
        click.confirm(f"Erase the {node.kind} {styled(wording.label(node), bold=True)} for good?", abort=True, err=True)
        return graph.forget(node)
    return graph.forget(ref)


@command(partial(presenters.listing, output))
@filters
@archived
def nodes(graph: Graph, **arguments: Any) -> Iterator[Node]:
    """List nodes, in the order in which they were stored.

    \b
    Example:
      loregraph nodes --kind note --tag ops
    """
    return graph.nodes(**arguments)
