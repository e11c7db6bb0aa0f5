"""Commands that connect the graph to agents and shells."""

from functools import cache

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from loregraph.engine.configuration import home, load_settings
from loregraph.engine.discovery import find_project
from loregraph.engine.project import current_folder, local_path
from loregraph.graph import Graph
from loregraph.graph import open as open_graph
from loregraph.hosts.registry import DEFAULT, HOSTS
from loregraph.hosts.settings import WHERE_INSTALLED
from loregraph.surfaces.cli.commands import files, toolsets, watching
from loregraph.surfaces.hosts.markers import is_installed

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("host", default=DEFAULT)
@click.option(WHERE_INSTALLED, is_flag=True, help='Act only in projects where "install HOST" was run.')
@click.pass_obj
def hook(graph: str | None, host: str, where_installed: bool) -> None:
    """Handle an event of a host, by default Claude Code, read from standard input.

    "install" sets it up. It always exits with 0, and notes its failures in hook.log, beside the graph.

    \b
    Example:
      echo '{"hook_event_name": "SessionStart", "session_id": "demo"}' | loregraph hook
    """
    from loregraph.surfaces.hosts.hook import run

    run(graph, host, where_installed=where_installed)


@click.command()
@click.option("--agent", is_flag=True, help="Offer a coding agent's tools in place of the core, and answer in text.")
@toolsets
@click.option("--read-only", is_flag=True, help="Offer only the tools that read.")
@watching
@click.option("--refresh", is_flag=True, help="Watch the folders that have been ingested, now or later.")
@files("Let the tools reach this folder too. May be repeated.")
@click.option(
    WHERE_INSTALLED,
    type=click.Choice(list(HOSTS)),
    help='Offer no tools in a project where "install HOST" was not run.',
)
def mcp(
    agent: bool,
    toolsets: list[str],
    read_only: bool,
    watch: str | None,
    refresh: bool,
    folders: tuple[str, ...],
    where_installed: str | None,
) -> None:
    """Serve the graph to an agent over MCP, on standard input and output.

    \b
    Example:
      claude mcp add loregraph -- loregraph mcp --agent
    """
    from loregraph.surfaces.mcp.options import Options
    from loregraph.surfaces.mcp.stdio import serve
    from loregraph.surfaces.mcp.tools import tools_for

    if read_only and (watch or refresh):
        raise click.UsageError(f"--{'watch' if watch else 'refresh'} writes, so it cannot be combined with --read-only")
    tools = tools_for(toolsets, read_only=read_only, agent=agent)
    if where_installed and not is_installed(find_project(current_folder(), home()), where_installed):
        from loregraph.surfaces.mcp import idle

        idle.serve()
        return
    named = tuple(local_path("a folder", folder) for folder in (*folders, watch) if folder)
    location = click.get_current_context().obj

    @cache
    def graph() -> Graph | None:
        return open_graph(location, read_only) if location or read_only or watch or _has_project() else None

    if not agent:
        graph()  # a program learns from the exit status that it cannot be opened; a host would hide that
    serve(tools, Options(graph, agent, read_only, watch, refresh, named))


def _has_project() -> bool:
    """A host may start a server anywhere, as in the home folder."""
    settings = load_settings()
    if settings.graph:
        return True
    project = find_project(current_folder(), settings.home)
    return bool(project.repository) or project.graph.exists()


@click.command()
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def completion(ctx: click.Context, shell: str) -> None:
    """Print the script that makes a shell complete commands and flags.

    \b
    Examples:
      eval "$(loregraph completion bash)"
      loregraph completion fish | source
    """
    print(_SHELLS[shell](ctx.find_root().command, {}, "loregraph", "_LOREGRAPH_COMPLETE").source())
