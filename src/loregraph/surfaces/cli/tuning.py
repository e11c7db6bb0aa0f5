"""Commands that change how a graph ranks, and show what that has done."""

import os
from typing import Any

import click

from loregraph.areas.evaluation.replaying import Replay
from loregraph.areas.world.packs import Chosen
from loregraph.graph import Graph
from loregraph.model.packs import PACKS
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import command, fail_after_output


def _show_pack(chosen: Chosen) -> None:
    pack = chosen.pack
    boosts = ", ".join(f"{relation} {boost:g}" for relation, boost in pack.boosts.items())
    rows = [("pack", f"{pack.name} ({pack.mode})"), ("kinds", ", ".join(pack.kinds)), ("boosts", boosts)]
    output.table(("", ""), [row for row in (*rows, ("backlinks", pack.backlinks)) if row[1]])


@command(_show_pack, creates=True)
@click.argument("name", metavar="[NAME | FILE]", required=False)
@click.option("--exclusive", is_flag=True, help="Add and search only its kinds, and the protected ones.")
def pack(graph: Graph, name: str | None, exclusive: bool) -> Chosen:
    """Show or choose the schema pack: core, research-state, biomedical, finance, none, or a file.

    \b
    Examples:
      loregraph pack
      loregraph pack research-state
    """
    from_file = name is not None and name not in PACKS and (os.path.exists(name) or "." in name)
    if exclusive and (name is None or from_file):
        raise click.UsageError("--exclusive goes with a pack's name; a file has its own mode")
    if name is None:
        return graph.packs.current()
    return graph.packs.load(name) if from_file else graph.packs.choose(name, "exclusive" if exclusive else None)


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
