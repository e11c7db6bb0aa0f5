"""Commands that ask about source code."""

from functools import partial
from typing import Any

import click

from loregraph.areas.code.results import Call, CodeMap, Hierarchy, History, Impact, Synced
from loregraph.graph import Graph
from loregraph.model import limits
from loregraph.model.nodes import Node
from loregraph.surfaces.cli import output, progress
from loregraph.surfaces.cli.commands import KINDS, command, embedding, fail_after_output
from loregraph.surfaces.text import code as presenters
from loregraph.surfaces.text.wording import count

_ref = click.argument("ref")


@command(partial(presenters.symbols, output))
@click.argument("name")
@click.option("--kind", "kinds", multiple=True, shell_complete=KINDS, help="Only function, method, class or constant.")
@click.option("--limit", type=click.IntRange(1, limits.HITS), default=20, show_default=True, help="How many.")
def find(graph: Graph, name: str, **arguments: Any) -> list[Node]:
    """Find functions, methods, classes and constants by name.

    \b
    Examples:
      loregraph code find Cart.total
      loregraph code find tax --kind function
    """
    return graph.code.find(name, **arguments)


@command(partial(presenters.symbols, output))
@_ref
def outline(graph: Graph, ref: str) -> list[Node]:
    """List the symbols in a file or class.

    \b
    Example:
      loregraph code outline examples/shop/cart.py
    """
    return graph.code.outline(ref)


@command(partial(presenters.callers, output))
@_ref
def callers(graph: Graph, ref: str) -> list[Call]:
    """List what calls or refers to a symbol.

    \b
    Example:
      loregraph code callers tax.rate
    """
    return graph.code.callers(ref)


@command(partial(presenters.callees, output))
@_ref
def callees(graph: Graph, ref: str) -> list[Call]:
    """List what a symbol calls or refers to.

    \b
    Example:
      loregraph code callees examples/shop/cart.py::Cart.total
    """
    return graph.code.callees(ref)


@command(partial(presenters.hierarchy, output))
@_ref
def hierarchy(graph: Graph, ref: str) -> Hierarchy:
    """Show a class's bases (marked ^) and subclasses, or a method's overrides.

    \b
    Example:
      loregraph code hierarchy Cart
    """
    return graph.code.hierarchy(ref)


@command(partial(presenters.impact, output))
@click.argument("ref", required=False)
@click.option("--base", metavar="BRANCH", help="Take the diff from where this branch was left.")
@click.option("--depth", type=click.IntRange(1, limits.DEPTH), default=limits.DEPTH, help="How many edges away.")
@click.option("--limit", type=click.IntRange(1, limits.RELATED_NODES), default=500, show_default=True, help="How many.")
def impact(graph: Graph, ref: str | None, **arguments: Any) -> Impact:
    """Show what a change can affect, the tests to run, and the notes on it.

    Name a symbol or a file. Without one, the change is the current git diff.

    \b
    Example:
      loregraph code impact tax.rate
    """
    return graph.code.impact(ref, **arguments)


@command(partial(presenters.history, output))
@_ref
@click.option("--limit", type=click.IntRange(1, limits.RELATED_NODES), default=20, show_default=True, help="How many.")
def history(graph: Graph, ref: str, limit: int) -> History:
    """List the commits of a file, folder or symbol, who knows it, and what changes with it.

    \b
    Example:
      loregraph code history tax.rate
    """
    return graph.code.history(ref, limit)


@command(partial(presenters.overview, output), name="map")
@click.option("--root", help="Only the root of this name.")
@click.option("--limit", type=click.IntRange(1, limits.RELATED_NODES), default=10, show_default=True, help="Per list.")
def overview(graph: Graph, **arguments: Any) -> CodeMap:
    """Show the communities of files, the central symbols and the import cycles.

    \b
    Example:
      loregraph code map
    """
    return graph.code.map(**arguments)


@click.group(commands=[find, outline, callers, callees, hierarchy, history, impact, overview])
def code() -> None:
    """Ask about the source code: symbols, calls, impact.

    A symbol is named as total, Cart.total, cart.py::Cart.total or shop/cart.py:12.

    \b
    Examples:
      loregraph code callers tax.rate
      loregraph code impact examples/shop/tax.py
    """


def _show_synced(result: Synced) -> None:
    rows = [
        (r.state, r.folder, r.error or (f"{count(r.ingested.read, 'file')} read" if r.ingested else ""))
        for r in result.repositories
    ]
    output.table(("state", "folder", ""), rows)


@command(_show_synced, creates=True)
@click.argument("path", metavar="FILE", type=click.Path(readable=False))
@embedding
def sync(graph: Graph, path: str, embed: bool) -> Synced:
    """Clone or update the repositories that a workspace.yml lists, and ingest them.

    \b
    Example:
      loregraph workspace sync workspace.yml
    """
    with progress.shown() as show:
        result = graph.workspace.sync(path, embed, progress=show)
    if any(repository.error for repository in result.repositories):
        fail_after_output()
    return result


@click.group(commands=[sync])
def workspace() -> None:
    """Keep several repositories in one graph.

    \b
    Example:
      loregraph workspace sync workspace.yml
    """
