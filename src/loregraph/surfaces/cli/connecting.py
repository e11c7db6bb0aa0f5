"""Commands that connect the graph to agents and shells."""

import click
from click.shell_completion import BashComplete, FishComplete, ZshComplete

from loregraph.surfaces.cli.commands import opened

_SHELLS = {"bash": BashComplete, "zsh": ZshComplete, "fish": FishComplete}


@click.command()
@click.option("--toolsets", default="", metavar="NAMES", help="More tools, with commas: inspect, admin, or all.")
@click.option("--read-only", is_flag=True, help="Offer only the tools that read.")
def mcp(toolsets: str, read_only: bool) -> None:
    """Serve the graph to an agent over MCP, on standard input and output.

    \b
    Example:
      claude mcp add loregraph -- loregraph mcp
    """
    from loregraph.surfaces.mcp.stdio import serve
    from loregraph.surfaces.mcp.tools import tools_for

    tools = tools_for(toolsets.replace(",", " ").split(), read_only=read_only)
    serve(opened(creates=True, read_only=read_only), tools, read_only=read_only)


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
