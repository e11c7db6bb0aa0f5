"""Commands that export, load, merge, bundle and receive."""

from typing import Any

import click

from loregraph.areas.exchange.results import Bundle, Exported, Taken
from loregraph.engine import copies
from loregraph.engine.project import local_path, new_file
from loregraph.graph import Graph, engine_of
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import KINDS, command, text_in
from loregraph.surfaces.text.wording import count


def counts(done: Exported | Bundle | Taken) -> str:
    return f"{count(done.nodes, 'node')} and {count(done.edges, 'edge')}"


def show_taken(done: Taken) -> None:
    output.say(f"{counts(done)}; {count(done.changed, 'node')} added or changed")


@command(lambda done: output.say(f"wrote {counts(done)} to {done.path}"))
@click.argument("path", type=click.Path())
def export(graph: Graph, path: str) -> Exported:
    """Write the whole graph as .jsonl, or a view of it as .graphml."""
    return graph.sharing.export(path)


@command(lambda done: output.say(f"loaded {counts(done)}"), creates=True)
@click.argument("path", type=click.Path())
def load(graph: Graph, path: str) -> Exported:
    """Fill an empty graph from a .jsonl export."""
    return graph.sharing.load(path)


@command(show_taken, creates=True)
@click.argument("location", type=click.Path())
def merge(graph: Graph, location: str) -> Taken:
    """Bring in what was stated in another graph of yours."""
    return graph.sharing.merge(location)


def _show_bundle(made: Bundle) -> None:
    if path := click.get_current_context().params["to"]:
        output.say(f"wrote {counts(made)} to {path}")
    else:
        print(made.text, end="")


@command(_show_bundle)
@click.argument("refs", nargs=-1)
@click.option("--to", metavar="PATH", type=click.Path(), help="A new file. By default, standard output.")
@click.option("--query", help="Also the best 20 hits of this search.")
@click.option(
    "--kind", "kinds", multiple=True, shell_complete=KINDS, help="Also nodes of this kind, or only such hits."
)
@click.option("--tag", "tags", multiple=True, help="Also nodes with this tag, or only such hits.")
@click.option("--depth", default=0, help="Also what lies within this many edges.")
@click.option("--limit", default=200, show_default=True, help="The most nodes.")
def bundle(graph: Graph, to: str | None, **arguments: Any) -> Bundle:
    """Pack some nodes for someone else's graph."""
    made = graph.sharing.bundle(**arguments)
    if to:
        path = local_path("--to", to)
        with new_file(path, "bundle") as partial:
            partial.write_bytes(made.text.encode())
        copies.note(engine_of(graph), "export", path)
    return made


@command(show_taken, creates=True)
@click.argument("path", type=click.Path(allow_dash=True))
def receive(graph: Graph, path: str) -> Taken:
    """Store a bundle as imported context. A path of - is standard input."""
    return graph.sharing.receive(text_in(path))


@click.group(commands=[export, load, merge, bundle, receive])
def sharing() -> None:
    """Export, load or merge a whole graph, and send or receive a part of one.

    \b
    Examples:
      loregraph sharing export graph.jsonl
      loregraph sharing bundle --query "how is a search ranked?" --to ranking.jsonl
    """
