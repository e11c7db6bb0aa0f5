"""Commands that show the graph."""

import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress

import click

from loregraph.engine.project import local_path
from loregraph.graph import Graph
from loregraph.model import limits
from loregraph.model.errors import Conflict, LoregraphError, Unavailable, quoted, unwritable
from loregraph.model.results import Related
from loregraph.surfaces import explorer
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import command, opened, watching
from loregraph.surfaces.text import wording
from loregraph.system.privacy import write_private

_USUAL_PORT = 8642


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help=f"By default {_USUAL_PORT}, or else a free one.")
@click.option("--open/--no-open", "browse", default=True, help="Whether to open a browser.")
@watching
def ui(port: int | None, browse: bool, watch: str | None) -> None:
    """Open the explorer, to see and correct what the agents know.

    \b
    Example:
      loregraph ui --watch .
    """
    import webbrowser

    from loregraph.surfaces.http import serving
    from loregraph.surfaces.http.guard import Access
    from loregraph.surfaces.http.logs import start_logging
    from loregraph.surfaces.mcp.tools import tools_for

    explorer.asset(explorer.SCRIPT)
    graph, key = opened(creates=True), secrets.token_urlsafe(18)
    try:
        listener = serving.listen("127.0.0.1", _USUAL_PORT if port is None else port)
    except Unavailable:
        if port is not None:
            raise
        listener = serving.listen("127.0.0.1", 0)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/ui#key={key}"
    output.say(url)
    sys.stdout.flush()
    start_logging(as_json=False)

    def draw_ahead() -> None:
        with suppress(LoregraphError):  # the page asks again, and is told
            graph.explorer.picture()

    for work in (draw_ahead, *[lambda: webbrowser.open(url)] * browse):
        threading.Thread(target=work, daemon=True).start()
    access = Access("admin", True, frozenset(), (), key)
    serving.serve(graph, listener, access, tools_for([], read_only=False), watch=watch)


def _tree(related: Related) -> Iterator[str]:
    """Each node stands once, under the node nearest to the start that leads to it."""
    nodes = {node.id: node for node in related.nodes}
    places = {id: place for place, id in enumerate(nodes)}
    branches: dict[str, dict[str, list[str]]] = {id: {} for id in nodes}
    above: dict[str, str] = {}
    for edge in sorted(related.edges, key=lambda edge: min(places[edge.from_id], places[edge.to_id])):
        near, far = sorted((edge.from_id, edge.to_id), key=places.__getitem__)
        if near != far and above.setdefault(far, near) == near:
            arrow = f"{edge.relation} →" if near == edge.from_id else f"← {edge.relation}"
            branches[near].setdefault(far, []).append(arrow)

    def named(id: str) -> str:
        title = " ".join(wording.label(nodes[id]).split())
        return f"{output.styled(title, bold=True)}  {output.styled(f'{nodes[id].kind} {id}', dim=True)}"

    def below(id: str, indent: str) -> Iterator[str]:
        ordered = sorted(branches[id].items(), key=lambda branch: (branch[1], nodes[branch[0]].title))
        for at, (other, arrows) in enumerate(ordered, 1):
            last = at == len(ordered)
            yield f"{indent}{'└' if last else '├'}── {output.styled(', '.join(arrows), fg='cyan')} {named(other)}"
            yield from below(other, indent + ("    " if last else "│   "))

    yield named(related.nodes[0].id)
    yield from below(related.nodes[0].id, "")


def _show(related: Related) -> None:
    if written := click.get_current_context().params["html"]:
        output.say(written)
    else:
        for line in _tree(related):
            output.line(line)
    if related.truncated:
        output.warn(output.THERE_IS_MORE)


@command(_show)
@click.argument("ref")
@click.option(
    "--depth", type=click.IntRange(0, limits.DEPTH), default=2, show_default=True, help="How many edges away."
)
@click.option("--limit", type=click.IntRange(1, 10_000), default=100, show_default=True, help="The most nodes.")
@click.option("--html", metavar="FILE", type=click.Path(dir_okay=False), help="Write a page that needs no server.")
def viz(graph: Graph, ref: str, depth: int, limit: int, html: str | None) -> Related:
    """Draw what lies around a node, as a tree or as one HTML file.

    \b
    Example:
      loregraph viz docs/search.md --depth 1
    """
    related = graph.related(ref, depth, limit=limit)
    if html:
        path = local_path("--html", html)
        if path.is_file() and b'id="exported"' not in path.read_bytes():
            raise Conflict(f"{quoted(html)} exists, and was not written by viz")
        try:
            write_private(path, explorer.exported_page(graph, related.nodes[0], depth, limit).encode())
        except OSError as error:
            raise unwritable(quoted(html), error) from None
    return related
