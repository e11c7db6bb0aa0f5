"""Commands that keep a graph healthy."""

from typing import Any

import click

from loregraph.areas.upkeep.results import Proposal, Report, Validation
from loregraph.graph import Graph
from loregraph.model.nodes import Node
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import command, fail_after_output, limit
from loregraph.surfaces.text import wording

_dry_run = click.option("--dry-run", is_flag=True, help="Change nothing, and say what would be.")


def _show_report(report: Report) -> None:
    rows = []
    for job in report.jobs:
        counted = [f"{job.unit}: {job.changed:,}"] if job.unit else []
        if job.protected:
            counted.append(f"protected: {job.protected:,}")
        lines = [f"failed: {job.error}"] if job.error else [*filter(None, ["; ".join(counted)]), *job.notes]
        rows += [(job.name, line) for line in lines or ["nothing to note"]]
    output.table(("job", "outcome"), rows)
    if report.dry_run:
        output.tell("a dry run: nothing was changed")


@command(_show_report)
@click.argument("jobs", nargs=-1)
@_dry_run
@click.option("--delete", is_flag=True, help="Delete faded episodes, traces and logs, in place of archiving them.")
def run(graph: Graph, **arguments: Any) -> Report:
    """Run all the jobs of upkeep, or those that are named."""
    report = graph.upkeep.run(**arguments)
    if any(job.error for job in report.jobs):
        fail_after_output()
    return report


def _show_validation(found: Validation) -> None:
    output.table(
        ("tier", "count", "issue", "such as"), ((i.tier, i.count, i.message, " ".join(i.ids[:3])) for i in found.issues)
    )
    figures = [f"{wording.count(run.integrity + run.quality, 'issue')} on {run.at.date()}" for run in found.trend]
    output.say(f"{'healthy' if found.healthy else 'not healthy'}: {'; before that, '.join(figures[:-3:-1])}")


@command(_show_validation)
@_dry_run
def validate(graph: Graph, dry_run: bool) -> Validation:
    """Check the graph, and fix what can be. Exits with 1 if it is not healthy."""
    if not (found := graph.upkeep.validate(dry_run=dry_run)).healthy:
        fail_after_output()
    return found


@command(lambda score: output.say(str(score)))
@click.argument("ref")
def importance(graph: Graph, ref: str) -> float:
    """Show how much a node matters now, from 0 to 1."""
    return graph.upkeep.importance(ref)


def _show_proposals(found: list[Proposal]) -> None:
    rows = ((p.node.id, p.into.id, f"{p.node.title} and {p.into.title}: {p.reason}") for p in found)
    output.table(("node", "into", "why"), rows, empty="no proposals")


@command(_show_proposals)
@limit(50)
def proposals(graph: Graph, limit: int) -> list[Proposal]:
    """List the concepts and entities that may be the same."""
    return graph.upkeep.proposals(limit)


@command(output.id_of)
@click.argument("ref")
@click.argument("into")
def merge(graph: Graph, ref: str, into: str) -> Node:
    """Merge a concept or an entity into another."""
    return graph.upkeep.merge(ref, into)


@command(output.id_of)
@click.argument("ref")
def unmerge(graph: Graph, ref: str) -> Node:
    """Undo a merge."""
    return graph.upkeep.unmerge(ref)


@click.group(commands=[run, validate, importance, proposals, merge, unmerge])
def upkeep() -> None:
    """Score, sum up, archive, merge and validate.

    \b
    Examples:
      loregraph upkeep run --dry-run
      loregraph upkeep validate
    """
