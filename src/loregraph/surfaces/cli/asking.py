"""Commands that ask the graph a question."""

import shutil
import sys
import textwrap
from typing import Any

import click

from loregraph.graph import Graph
from loregraph.model import limits
from loregraph.model.results import Context, SearchResult
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import archived, command, filters
from loregraph.surfaces.cli.output import styled
from loregraph.surfaces.text.nodes import hit_rows

_query = click.argument("query", nargs=-1, required=True)
_recipe = click.option(
    "--recipe",
    default="hybrid",
    help="hybrid, keyword, vector, or a view: semantic, temporal, causal, entity, epistemic.",
)


@command(output.context)
@_query
@click.option("--budget", type=click.IntRange(1, limits.BUDGET), default=2000, show_default=True, help="In tokens.")
@filters
@_recipe
def context(graph: Graph, query: tuple[str, ...], **arguments: Any) -> Context:
    """Answer a question with cited passages, within a token budget.

    \b
    Examples:
      loregraph context "how is a search ranked?"
      loregraph context "what did we decide about backups?" --budget 500 --kind turn
    """
    return graph.context(" ".join(query), **arguments)


def show_hits(result: SearchResult) -> None:
    rows = hit_rows(result, explain=click.get_current_context().params.get("explain", False))
    if not rows:
        output.tell("no hits")
    elif sys.stdout.isatty():
        _show_cards(rows)
    else:
        output.table((), rows)


def _show_cards(rows: list[tuple[str, ...]]) -> None:
    """A passage is too wide for a column, so each hit has a row of facts with its text below."""
    width, widest = min(110, shutil.get_terminal_size().columns - 1), max(len(row[0]) for row in rows)
    for ref, score, kind, date, text, *notes in rows:
        facts = "  ".join(filter(None, (score, date, kind)))
        output.line(styled(ref.ljust(widest), fg="cyan", bold=True), styled(facts, dim=True))
        for part, style in ((text, {}), *((note, {"fg": "yellow"}) for note in notes)):
            output.line(styled(textwrap.fill(part, width, initial_indent="  ", subsequent_indent="  "), **style))
        output.line()


@command(show_hits)
@_query
@click.option("--limit", type=click.IntRange(1, limits.HITS), default=10, show_default=True, help="How many hits.")
@filters
@archived
@click.option("--order", type=click.Choice(["relevance", "newest"]), default="relevance", help="What comes first.")
@click.option("--half-life", type=float, metavar="DAYS", help="Halve a score for each this many days of age.")
@_recipe
@click.option("--explain", is_flag=True, help="Show what each signal added to a score.")
def search(graph: Graph, query: tuple[str, ...], explain: bool, **arguments: Any) -> SearchResult:
    """Rank nodes by keywords, meaning and links.

    \b
    Examples:
      loregraph search "connection pool" --explain
      loregraph search deploy --kind turn --after 2026-03-01 --order newest
    """
    return graph.search(" ".join(query), **arguments)
