"""Commands for mirrors and connectors."""

import json
from typing import get_args

import click

from loregraph.areas.exchange.results import ConnectorState, ConnectorType, Proposal, Shape, Taken
from loregraph.areas.mirrors.results import MirrorState, MirrorType, Verification
from loregraph.graph import Graph
from loregraph.model.results import Diagnosis
from loregraph.surfaces.cli import output, progress
from loregraph.surfaces.cli.commands import command, confirm, embedding, fail_after_output, parse_props, text_in, yes
from loregraph.surfaces.cli.sharing import show_taken
from loregraph.surfaces.text.wording import count

_name = click.argument("name")


def _show_mirrors(found: MirrorState | list[MirrorState]) -> None:
    def said(state: MirrorState) -> str:
        lag = f"{count(state.lag, 'change')} behind, for {state.lag_seconds:,.0f} s" if state.lag else "up to date"
        return f"{lag}; failed: {state.error}" if state.error else lag

    states = found if isinstance(found, list) else [found]
    output.table(("mirror", "type", "address", "state"), ((s.name, s.type, f"${s.variable}", said(s)) for s in states))
    if not states:
        output.say('no mirrors; "loregraph mirrors add" starts one')


@command(_show_mirrors, name="add")
@_name
@click.argument("type", type=click.Choice(get_args(MirrorType)))
@click.option("--replace", is_flag=True, help="Replace another graph's mirror that is there.")
def add_mirror(graph: Graph, name: str, type: MirrorType, replace: bool) -> MirrorState:
    """Start a mirror at the address in LOREGRAPH_MIRROR_<NAME>, and fill it."""
    with progress.shown() as show:
        return graph.mirrors.add(name, type, replace=replace, progress=show)


@command(_show_mirrors)
def status(graph: Graph) -> list[MirrorState]:
    """List the mirrors, and how far each lags."""
    return graph.mirrors.status()


@command(_show_mirrors)
@click.argument("name", required=False)
def sync(graph: Graph, name: str | None) -> list[MirrorState]:
    """Send a mirror, or each, what it lacks. Exits with 1 if one fails."""
    with progress.shown() as show:
        states = graph.mirrors.sync(name, progress=show)
    if any(state.error for state in states):
        fail_after_output()
    return states


@command(_show_mirrors)
@_name
def backfill(graph: Graph, name: str) -> MirrorState:
    """Empty a mirror, and fill it anew."""
    with progress.shown() as show:
        return graph.mirrors.backfill(name, progress=show)


def _show_verification(found: Verification) -> None:
    output.table(("", "id"), ((how, id) for how in ("missing", "extra", "different") for id in getattr(found, how)))
    same = f"the same {count(found.nodes, 'node')} and {count(found.edges, 'edge')}"
    output.say(same if found.same else 'it differs; "loregraph mirrors backfill" mends that')


@command(_show_verification)
@_name
def verify(graph: Graph, name: str) -> Verification:
    """Sync a mirror, and compare all of it. Exits with 1 if it differs."""
    with progress.shown() as show:
        found = graph.mirrors.verify(name, progress=show)
    if not found.same:
        fail_after_output()
    return found


@command(lambda state: output.say(f"removed {state.name}"), name="remove")
@_name
@click.option("--clear", is_flag=True, help="Also delete what it holds.")
def remove_mirror(graph: Graph, name: str, clear: bool) -> MirrorState:
    """Stop feeding a mirror."""
    return graph.mirrors.remove(name, clear=clear)


@click.group(commands=[add_mirror, status, sync, backfill, verify, remove_mirror])
def mirrors() -> None:
    """Keep copies of the graph in other databases.

    \b
    Example:
      loregraph mirrors status
    """


def _show_connectors(found: ConnectorState | list[ConnectorState]) -> None:
    def said(state: ConnectorState) -> str:
        read = f", ingested {state.ingested_at:%Y-%m-%d %H:%M}" if state.ingested_at else ""
        return f"approved {state.approved}{read}" if state.approved else "no mapping is approved"

    states = found if isinstance(found, list) else [found]
    output.table(
        ("connector", "type", "address", "state"), ((s.name, s.type, f"${s.variable}", said(s)) for s in states)
    )
    if not states:
        output.say('no connectors; "loregraph connectors add" declares one')


@command(_show_connectors, name="add", creates=True)
@_name
@click.argument("type", type=click.Choice(get_args(ConnectorType)))
def add_connector(graph: Graph, name: str, type: ConnectorType) -> ConnectorState:
    """Declare a source, whose address is in LOREGRAPH_CONNECTOR_<NAME>."""
    return graph.connectors.add(name, type)


@command(_show_connectors, name="list")
def list_connectors(graph: Graph) -> list[ConnectorState]:
    """List the connectors."""
    return graph.connectors.list()


def _show_shape(shape: Shape) -> None:
    nodes = ((f"({type.label})", ", ".join(type.properties)) for type in shape.nodes)
    edges = ((f"({type.start})-[{type.label}]->({type.end})", ", ".join(type.properties)) for type in shape.edges)
    output.table(("type", "properties"), (*nodes, *edges))


@command(_show_shape)
@_name
def discover(graph: Graph, name: str) -> Shape:
    """List a source's types and the names of their properties."""
    return graph.connectors.discover(name)


def _show_proposal(proposal: Proposal) -> None:
    """The mapping alone is the output, so that it can be saved and edited."""
    output.say(json.dumps(proposal.mapping, indent=2, ensure_ascii=False))
    for what, names in (("changed", proposal.drift), ("withheld", proposal.withheld)):
        if names:
            output.tell(f"{what}: {', '.join(names)}")
    name = click.get_current_context().params["name"]
    output.tell(f"to approve it: loregraph connectors approve {name} {proposal.digest}")


@command(_show_proposal)
@_name
@click.option("--mapping", metavar="PATH", type=click.Path(allow_dash=True), help="A JSON file with your own.")
def propose(graph: Graph, name: str, mapping: str | None) -> Proposal:
    """Print a mapping, and the digest by which to approve it."""
    return graph.connectors.propose(name, parse_props(mapping and text_in(mapping), "--mapping"))


@command(_show_connectors)
@_name
@click.argument("digest")
def approve(graph: Graph, name: str, digest: str) -> ConnectorState:
    """Put the latest proposal in force."""
    return graph.connectors.approve(name, digest)


@command(output.diagnosis)
@_name
def doctor(graph: Graph, name: str) -> Diagnosis:
    """Check that an ingest would run. Exits with 1 if not."""
    if not (found := graph.connectors.doctor(name)).ok:
        fail_after_output()
    return found


@command(show_taken)
@_name
@embedding
def ingest(graph: Graph, name: str, embed: bool) -> Taken:
    """Read what the approved mapping lets in."""
    with progress.shown() as show:
        return graph.connectors.ingest(name, embed, progress=show)


@command(lambda state: output.say(f"removed {state.name}"), name="remove")
@_name
@yes
def remove_connector(graph: Graph, name: str, yes: bool) -> ConnectorState:
    """Remove a connector, and all that came in through it."""
    confirm(f"Remove all that came from {name}?", yes)
    return graph.connectors.remove(name)


@click.group(commands=[add_connector, list_connectors, discover, propose, approve, doctor, ingest, remove_connector])
def connectors() -> None:
    """Bring other people's graphs in, by a mapping that you approve.

    \b
    Example:
      loregraph connectors list
    """
