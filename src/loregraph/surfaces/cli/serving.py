"""Commands that serve the graph over HTTP, and say who may use it."""

from typing import Any

import click

from loregraph.areas.access.tokens import NewToken, Token
from loregraph.engine.project import local_path
from loregraph.graph import Graph, engine_of
from loregraph.model.operations import ROLES, Role
from loregraph.model.results import JobState
from loregraph.model.settings import CHOICES
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import command, files, opened, toolsets, watching


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes a free one.")
@click.option(
    "--anonymous",
    type=click.Choice(["none", *ROLES]),
    help="The role of callers without a token. By default admin on loopback, and none elsewhere.",
)
@click.option(
    "--allow-host", "hosts", multiple=True, metavar="NAME", help="A name that it is reached by, as through a proxy."
)
@files("Offer ingest and backup, under this folder.")
@click.option("--identity", type=click.Choice(CHOICES["identity"]), help="strict: findings are written only by token.")
@click.option("--rollups", type=click.Choice(CHOICES["rollups"]), help="Whether to write, or only preview, rollups.")
@click.option("--log", type=click.Choice(["text", "json"]), default="text", help="json also logs each request.")
@toolsets
@watching
def serve(
    host: str,
    port: int,
    anonymous: str | None,
    hosts: tuple[str, ...],
    folders: tuple[str, ...],
    log: str,
    toolsets: list[str],
    watch: str | None,
    **settings: str | None,
) -> None:
    """Serve the graph over HTTP: an API, MCP and a stream of changes.

    \b
    Examples:
      loregraph serve
      loregraph serve --host 0.0.0.0 --port 8080
    """
    from loregraph.engine.reach import Granted
    from loregraph.surfaces.http import serving
    from loregraph.surfaces.http.guard import Access, is_loopback
    from loregraph.surfaces.http.logs import LOG, start_logging
    from loregraph.surfaces.mcp.tools import tools_for

    start_logging(as_json=log == "json")
    tools = tools_for(toolsets, read_only=False)
    listener, graph = serving.listen(host, port), opened(creates=True)
    chosen: dict[str, Any] = {name: value for name, value in settings.items() if value}
    engine_of(graph).settings = engine_of(graph).settings._replace(**chosen)
    local = is_loopback(listener.getsockname()[0]) and not hosts  # a proxy brings callers from anywhere
    role = next((role for role in ROLES if role == (anonymous or "admin" * local)), None)
    if role is None and not graph.tokens.list():
        LOG.warning('callers need a token, and there is none yet; run "loregraph token create NAME"')
    places = tuple(local_path("--files", folder) for folder in folders)
    engine_of(graph).kept(Granted).folders = places
    access = Access(role, local, frozenset(name.lower().split("://")[-1].strip("/") for name in hosts), places)
    serving.serve(graph, listener, access, tools, watch=watch)


def _show_secret(made: NewToken) -> None:
    output.say(made.secret)
    output.tell(f"made the {made.token.role} token {made.token.name}; it cannot be shown again")


@command(_show_secret, creates=True)
@click.argument("name")
@click.option("--role", type=click.Choice(ROLES), default="writer", show_default=True, help="What it may do.")
def create(graph: Graph, name: str, role: Role) -> NewToken:
    """Make a token, whose name is the author of its writes."""
    return graph.tokens.create(name, role)


def _show_tokens(tokens: list[Token]) -> None:
    rows = ((t.name, t.role, f"{t.created_at:%Y-%m-%d %H:%M}") for t in tokens)
    output.table(("name", "role", "made (UTC)"), rows, empty="no tokens")


@command(_show_tokens, name="list")
def list_tokens(graph: Graph) -> list[Token]:
    """List the tokens."""
    return graph.tokens.list()


@command(lambda token: output.say(f"revoked {token.name}"))
@click.argument("name")
def revoke(graph: Graph, name: str) -> Token:
    """End a token at once."""
    return graph.tokens.revoke(name)


@click.group(commands=[create, list_tokens, revoke])
def token() -> None:
    """Say who may use the graph over HTTP.

    \b
    Examples:
      loregraph token create ci-agent --role reader
      loregraph token list
      loregraph token revoke ci-agent
    """


def _show_jobs(states: list[JobState]) -> None:
    rows = (
        (
            state.name,
            "running" if state.running else "failing" if state.failures else "idle",
            f"{state.finished_at:%Y-%m-%d %H:%M}" if state.finished_at else "never",
            state.outcome,
        )
        for state in states
    )
    output.table(("job", "state", "last run (UTC)", "outcome"), rows)


@command(_show_jobs)
def jobs(graph: Graph) -> list[JobState]:
    """Show the work that servers do in the background.

    \b
    Example:
      loregraph jobs
    """
    return graph.jobs()
