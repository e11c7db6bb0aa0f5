"""Commands for knowledge bases."""

import re
from typing import Any

import click

from loregraph.areas.library.results import Base, Health, Index, Reading, Updated
from loregraph.graph import Graph
from loregraph.model.results import SearchResult
from loregraph.surfaces.cli import output, progress
from loregraph.surfaces.cli.asking import show_hits
from loregraph.surfaces.cli.commands import command, confirm, embedding, fail_after_output, limit, yes
from loregraph.surfaces.cli.ingesting import report_skipped
from loregraph.surfaces.text.wording import count

_name = click.argument("name")


def _show_update(done: Updated) -> None:
    output.say(f"{done.name}: {done.read:,} read, {done.unchanged:,} unchanged, {done.removed:,} removed")
    report_skipped(done.skipped)
    if any(one.failed for one in done.skipped) and not done.read + done.unchanged:
        fail_after_output()


@command(_show_update, creates=True)
@_name
@click.argument("place", metavar="PATH_OR_URL", type=click.Path())
@embedding
def ingest(graph: Graph, name: str, place: str, embed: bool) -> Updated:
    """Add a file, a folder or a URL to a base."""
    with progress.shown() as show:
        add = graph.library.fetch if re.match(r"\w{2,}://", place) else graph.library.ingest
        return add(name, place, embed, progress=show)


@command(_show_update)
@_name
@embedding
def update(graph: Graph, name: str, embed: bool) -> Updated:
    """Read again what has changed, and compile it."""
    with progress.shown() as show:
        return graph.library.update(name, embed, progress=show)


@command(
    lambda bases: output.table(
        ("base", "articles", "concepts"), ((b.name, b.articles, ", ".join(b.concepts[:8])) for b in bases)
    ),
    name="list",
)
def list_all(graph: Graph) -> list[Base]:
    """List the bases."""
    return graph.library.list()


def _show_index(index: Index) -> None:
    rows = (
        (a.ref, a.date or "", f"{a.title}{' (archived)' * a.archived}: {', '.join(a.concepts[:6])}")
        for a in index.articles
    )
    output.table(("ref", "date", "article"), rows)
    for other, concepts in index.base.shares.items():
        output.say(f"shares with {other}: {', '.join(concepts)}")
    for question in index.base.questions:
        output.say(f"ask: {question}")


@command(_show_index)
@_name
def index(graph: Graph, name: str) -> Index:
    """List a base's articles, and questions to ask it."""
    return graph.library.index(name)


@command(show_hits)
@click.argument("query", nargs=-1, required=True)
@click.option("--name", help="Only this base.")
@limit(10)
def search(graph: Graph, query: tuple[str, ...], **arguments: Any) -> SearchResult:
    """Search the articles."""
    return graph.library.search(" ".join(query), **arguments)


def _show_reading(reading: Reading) -> None:
    output.say(reading.text)
    if reading.next_offset:
        output.tell(f"there is more, from --offset {reading.next_offset}")


@command(_show_reading)
@click.argument("ref")
@click.option("--page", type=int, help="Of a PDF: where to start.")
@click.option("--offset", default=0, help="Where to start, in characters.")
@click.option("--length", default=8000, show_default=True, help="How many characters.")
def read(graph: Graph, **arguments: Any) -> Reading:
    """Show some of an article."""
    return graph.library.read(**arguments)


def _show_health(health: Health) -> None:
    rows = [
        (
            f"{'suspected ' * pair.suspected}contradiction",
            f"[{pair.one.ref}] {pair.one.text} / [{pair.other.ref}] {pair.other.text}",
        )
        for pair in health.contradictions
    ]
    rows += [("orphan", ref) for ref in health.orphans] + [("gap", gap) for gap in health.gaps]
    output.table(("found", "what"), rows, empty="nothing is amiss")


@command(_show_health)
@_name
def health(graph: Graph, name: str) -> Health:
    """Find contradictions, orphans and gaps."""
    return graph.library.health(name)


@command(lambda ids: output.say(count(len(ids), "article")))
@_name
@click.argument("articles", metavar="[REF]...", nargs=-1)
@click.option("--restore", is_flag=True, help="Bring them back instead.")
def archive(graph: Graph, **arguments: Any) -> list[str]:
    """Take articles out of search, and leave an abstract of each."""
    return graph.library.archive(**arguments)


@command(lambda files: output.say(f"wrote {count(len(files), 'file')}"))
@_name
@click.argument("path", metavar="FOLDER", type=click.Path())
def export(graph: Graph, **arguments: Any) -> list[str]:
    """Write a base as Markdown files."""
    return graph.library.export(**arguments)


@command(lambda ids: output.say(f"removed {count(len(ids), 'article')}"))
@_name
@click.option("--place", help="Only this file, folder or URL of it, as `list --json` gives it.")
@yes
def remove(graph: Graph, name: str, place: str | None, yes: bool) -> list[str]:
    """Remove a base with all that was read for it. Its files stay."""
    articles = count(graph.library.index(name).base.articles, "article")
    confirm(f"Take {place} out of {name}?" if place else f"Remove the base {name}, with {articles}?", yes)
    return graph.library.remove(name, place)


@click.group(commands=[ingest, update, list_all, index, search, read, health, archive, export, remove])
def library() -> None:
    """Keep knowledge bases of documents, with their concepts and claims.

    \b
    Examples:
      loregraph library ingest handbook examples/notes
      loregraph library search "connection pool" --name handbook
      loregraph library index handbook
    """
