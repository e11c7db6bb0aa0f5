"""Commands for the catalogue of tools, the router and the gateway."""

from collections.abc import Iterator
from typing import Any, get_args

import click

from loregraph.areas.tools import Listed
from loregraph.areas.tools.catalogue import entry_of
from loregraph.areas.tools.operations import Routed
from loregraph.areas.tools.results import Called, Entry, Offer, Route, Server, Synced
from loregraph.graph import Graph
from loregraph.model.nodes import Node
from loregraph.model.plain import plain
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import Function, command, embedding, fail_after_output, limit, parse_props

_request = click.argument("request", nargs=-1, required=True, callback=lambda ctx, param, words: " ".join(words))


def _timeout(default: int, help: str) -> Function:
    return click.option("--timeout", type=float, default=default, show_default=True, metavar="SECONDS", help=help)


def _show_entries(entries: Iterator[Entry]) -> None:
    def kind(one: Entry) -> str:
        words = (one.kind, one.type, one.version and f"v{one.version}", "(approval)" * one.needs_approval)
        return " ".join(filter(None, words))

    output.table(("ref", "kind", "description"), ((one.ref, kind(one), one.description) for one in entries))


def _show_synced(synced: Synced) -> None:
    output.table(
        ("server", "is", "tools", "error"), ((s.name, s.outcome, s.tools, s.error or "") for s in synced.servers)
    )


@command(_show_synced, creates=True)
@click.argument("path", metavar="CONFIG", type=click.Path())
@_timeout(30, "For each server.")
@click.option("--restore", is_flag=True, help="Bring back what was forgotten.")
@embedding
def sync(graph: Graph, path: str, **arguments: Any) -> Synced:
    """Start or call each MCP server of a host's configuration, and store what it offers.

    Exits with 1 when none could be reached.
    """
    synced = graph.tools.sync(path, **arguments)
    if {server.outcome for server in synced.servers} - {"removed"} == {"unreachable"}:
        fail_after_output()
    return synced


@command(lambda _: output.say("removed"))
@click.argument("server")
def remove(graph: Graph, server: str) -> None:
    """Take a synced server out of the catalogue."""
    graph.tools.remove(server)


@command(_show_entries, name="list")
@click.option("--kind", "kinds", multiple=True, type=click.Choice(get_args(Listed)), help="May be repeated.")
@click.option("--server", help="Only what this one offers.")
def list_all(graph: Graph, **arguments: Any) -> Iterator[Entry]:
    """List the catalogue."""
    return graph.tools.list(**arguments)


def _show_servers(servers: list[Server]) -> None:
    states = {True: "reachable", False: "unreachable", None: "only listed"}
    output.table(
        ("server", "is", "tools", "error"), ((s.name, states[s.reachable], s.tools, s.error or "") for s in servers)
    )


@command(_show_servers)
def servers(graph: Graph) -> list[Server]:
    """List the servers, as they were at their last sync."""
    return graph.tools.servers()


def _show_route(route: Route) -> None:
    output.say(f"{'needs a tool' if route.needs_tools else 'needs no tool'} ({route.tier}): {route.reason}")
    _show_entries(entry_of(node, whole=False) for node in route.tools)


@command(_show_route)
@_request
@limit(5)
@click.option("--kind", "kinds", multiple=True, type=click.Choice(get_args(Routed)), help="May be repeated.")
def route(graph: Graph, **arguments: Any) -> Route:
    """Say whether a request needs a tool, and which."""
    return graph.tools.route(**arguments)


@command(lambda offer: output.as_json(plain(offer.tools)))
@_request
@limit(5)
def find(graph: Graph, **arguments: Any) -> Offer:
    """Show the tools for a request, with their arguments."""
    return graph.tools.find(**arguments)


@command(output.id_of)
@click.argument("request")
@click.argument("ref")
def record(graph: Graph, **arguments: Any) -> Node:
    """Record that the tool REF has served a request."""
    return graph.tools.record(**arguments)


@command(lambda called: output.say(called.text) if called.text else output.as_json(called.structured or called.content))
@click.argument("ref")
@click.option("--arguments", metavar="JSON", help="As an object.")
@click.option("--request", help="What it is called for, which is recorded if it succeeds.")
@_timeout(120, "For the answer.")
def call(graph: Graph, arguments: str | None, **others: Any) -> Called:
    """Call a tool of a synced server."""
    called = graph.tools.call(arguments=parse_props(arguments, "--arguments"), **others)
    if called.is_error:
        fail_after_output()
    return called


@command(lambda tools: output.say(f"allowed on that server: {', '.join(tools) or 'nothing that needs approval'}"))
@click.argument("ref")
@click.option("--revoke", is_flag=True, help="Take it back.")
def allow(graph: Graph, ref: str, revoke: bool) -> list[str]:
    """Let the gateway call a tool that needs approval, or all of a server's."""
    return graph.tools.allow(ref, not revoke)


@command(output.id_of, creates=True, name="fetch-card")
@click.argument("url")
@_timeout(30, "For the answer.")
def fetch_card(graph: Graph, **arguments: Any) -> Node:
    """Enter an A2A agent from the card at its URL."""
    return graph.tools.fetch_card(**arguments)


@command(output.id_of, creates=True, name="add-agent")
@click.argument("name")
@click.argument("description")
@click.option("--prompt", default="", help="Its instructions.")
@click.option("--tool", "tools", multiple=True, metavar="REF", help="One that it uses. May be repeated.")
def add_agent(graph: Graph, **arguments: Any) -> Node:
    """Enter an agent that has been spawned."""
    return graph.tools.add_agent(**arguments)


@click.group(commands=[sync, remove, list_all, servers, route, find, record, call, allow, fetch_card, add_agent])
def tools() -> None:
    """Keep a catalogue of tools, and pick those that a request needs.

    \b
    Examples:
      loregraph tools route "refund order 1042"
      loregraph tools list
    """
