"""Commands that change how a graph ranks, and show what that has done."""

from typing import Any

import click

from loregraph.areas.evaluation.replaying import Replay
from loregraph.areas.world.packs import PACKS, Chosen
from loregraph.graph import Graph
from loregraph.model.packs import Pack
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import command, fail_after_output


def _show_pack(chosen: Chosen) -> None:
    pack = chosen.pack
    boosts = ", ".join(f"{relation} {boost:g}" for relation, boost in pack.boosts.items())
    rows = [("pack", f"{pack.name} ({pack.mode})"), ("kinds", ", ".join(pack.kinds)), ("boosts", boosts)]
    output.table(("", ""), [row for row in (*rows, ("backlinks", pack.backlinks)) if row[1]])


@command(
    lambda packs: output.table(("pack", "kinds"), ((pack.name, ", ".join(pack.kinds)) for pack in packs)),
    anywhere=True,
    name="list",
)
def list_all(graph: Graph) -> list[Pack]:
    """List the packs that come with Loregraph."""
    return graph.packs.list()


@command(_show_pack)
def current(graph: Graph) -> Chosen:
    """Show the graph's pack, and what it leaves out of searches."""
    return graph.packs.current()


@command(_show_pack, creates=True)
@click.argument("name", type=click.Choice(list(PACKS)))
@click.option(
    "--mode", type=click.Choice(["additive", "exclusive"]), help="Exclusive adds and searches only its kinds."
)
def choose(graph: Graph, **arguments: Any) -> Chosen:
    """Choose one of the listed packs."""
    return graph.packs.choose(**arguments)


@command(_show_pack, creates=True)
@click.argument("path", type=click.Path())
def load(graph: Graph, path: str) -> Chosen:
    """Choose the pack in a TOML or JSON file."""
    return graph.packs.load(path)


@click.group(commands=[list_all, current, choose, load])
def packs() -> None:
    """Tune the graph to a domain with a schema pack.

    \b
    Examples:
      loregraph packs list
      loregraph packs choose research-state
      loregraph packs current
    """


def _show_replay(replay: Replay) -> None:
    output.say(
        f"{replay.queries:,} asked again: Jaccard {replay.jaccard:.2f}, the same first result for "
        f"{replay.top_1_stability:.0%}, {replay.latency_change_ms:+.1f} ms, {len(replay.regressions):,} regressed"
    )
    rows = (
        (f"{one.jaccard:.2f}", one.verb, one.error or f"lost {len(one.lost)}", one.query) for one in replay.regressions
    )
    output.table(("Jaccard", "verb", "change", "query"), rows)


@command(_show_replay)
@click.option("--k", default=10, show_default=True, help="How many results to compare.")
@click.option("--threshold", default=0.5, show_default=True, help="The overlap below which a query has regressed.")
def replay(graph: Graph, **arguments: Any) -> Replay:
    """Ask the captured queries again. Exits with 1 if any has regressed."""
    replayed = graph.evaluation.replay(**arguments)
    if replayed.regressions:
        fail_after_output()
    return replayed


@command(lambda count: output.say(f"erased {count:,}"))
def clear(graph: Graph) -> int:
    """Erase the captured queries."""
    return graph.evaluation.clear()


@click.group(commands=[replay, clear])
def evaluation() -> None:
    """Replay the queries that the setting capture has kept.

    \b
    Example:
      loregraph evaluation clear
    """
