"""Commands with which a language model tends the graph."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from loregraph.graph import Graph
from loregraph.model.nodes import Node
from loregraph.model.plain import plain
from loregraph.surfaces.cli import output, progress
from loregraph.surfaces.cli.commands import command, fail_after_output, limit, parse_props
from loregraph.surfaces.cli.talking import dispatch, instruct, reset, show_usage
from loregraph.surfaces.text.wording import count
from loregraph.workflows.results import Audit, Queued, Report

if TYPE_CHECKING:
    from loregraph.workflows.batches import Batch
    from loregraph.workflows.policy import Policy

_instructions = click.option("--instructions", default="", help="What to look out for.")
_of_conversation = click.option("--conversation", help="Only those of this conversation.")


def _show_report(report: Report) -> None:
    rows = ((i.id, i.title, i.action, i.detail) for i in report.items)
    output.table(("id", "title", "action", "detail"), rows, empty="nothing to do")
    if report.usage.steps:
        show_usage(report)


def _reported(method: Callable[..., Report], arguments: dict[str, Any]) -> Report:
    with progress.shown() as show:
        report = method(**arguments, progress=show)
    if report.items and all(item.action == "failed" for item in report.items):
        fail_after_output()
    return report


@command(_show_report)
@click.option("--strategy", type=click.Choice(["auto", "seed", "global"]), default="auto", help="How to choose them.")
@click.option("--policy", metavar="JSON", help="Parts of the graph's policy to replace for this run.")
@_instructions
@limit(10)
def review(graph: Graph, policy: str | None, **arguments: Any) -> Report:
    """Review some skills and concepts."""
    return _reported(graph.agents.review, arguments | {"policy": parse_props(policy, "--policy")})


@command(_show_report, name="review-traces")
@_of_conversation
@_instructions
@limit(10)
def review_traces(graph: Graph, **arguments: Any) -> Report:
    """Turn raw traces into skills, or archive them as noise."""
    return _reported(graph.agents.review_traces, arguments)


@command(_show_report)
@_of_conversation
@click.option("--dry-run", is_flag=True, help="Only show what the model would be given. This needs no model.")
@limit(20)
def distil(graph: Graph, **arguments: Any) -> Report:
    """Turn the inbox's submissions into skills."""
    return _reported(graph.agents.distil, arguments)


@command(_show_report)
@limit(10)
def sweep(graph: Graph, **arguments: Any) -> Report:
    """Propose fixes for bugged, too specific and unverified skills."""
    return _reported(graph.agents.sweep, arguments)


@command(_show_report)
@limit(10)
def improve(graph: Graph, **arguments: Any) -> Report:
    """Criticise failed episodes, and propose prompts and skills."""
    return _reported(graph.agents.improve, arguments)


@command(_show_report)
@click.argument("what", nargs=-1, type=click.Choice(["summaries", "rollups", "articles", "episodes"]))
@limit(20)
def enrich(graph: Graph, **arguments: Any) -> Report:
    """Better what rules have made of these, by default of all."""
    return _reported(graph.agents.enrich, arguments)


def _show_audit(found: Audit) -> None:
    rows = [
        ("contradiction" if j.contradicts else "no contradiction", f"{j.one} {j.other}: {j.reason}")
        for j in found.contradictions
    ]
    output.table(("", ""), [*rows, *(("gap", gap) for gap in found.gaps), *(("advice", one) for one in found.advice)])
    output.tell(f"used {found.usage}")


@command(_show_audit)
@click.argument("name")
def audit(graph: Graph, name: str) -> Audit:
    """Judge a knowledge base's contradictions and gaps."""
    return graph.agents.audit(name)


@command(lambda found: output.table(("id", "proposal", "why"), ((p.id, p.title, p.props.get("reason")) for p in found)))
def proposals(graph: Graph) -> list[Node]:
    """List what waits for approval. "loregraph get ID" shows one."""
    return graph.agents.proposals()


@command(output.id_of)
@click.argument("ref")
def approve(graph: Graph, ref: str) -> Node:
    """Carry out a proposal."""
    return graph.agents.approve(ref)


@command(output.id_of)
@click.argument("ref")
def reject(graph: Graph, ref: str) -> Node:
    """Archive a proposal."""
    return graph.agents.reject(ref)


def _changes(batch: "Batch") -> str:
    return (
        f"{len(batch.added)} added, {len(batch.changed)} changed, {count(batch.edges, 'edge')}"
        + ", undone" * batch.undone
    )


@command(
    lambda found: output.table(
        ("batch", "time (UTC)", "agent", "model", "changes"),
        ((b.id, f"{b.at:%Y-%m-%d %H:%M}", b.agent, b.author, _changes(b)) for b in found),
    )
)
@limit(20)
def batches(graph: Graph, limit: int) -> list["Batch"]:
    """List the runs that have changed the graph."""
    return graph.agents.batches(limit)


@command(lambda batch: output.say(_changes(batch)))
@click.argument("batch")
@click.option("--force", is_flag=True, help="Also revert the nodes that have been edited since.")
def undo(graph: Graph, batch: str, force: bool) -> "Batch":
    """Take back all that one run has changed."""
    return graph.agents.undo(batch, force=force)


@command(lambda found: output.table(("", ""), ((name, ", ".join(words)) for name, words in plain(found).items())))
@click.option("--set", "given", metavar="JSON", help='The lists to replace, as in {"actions": ["modify", "link"]}.')
def policy(graph: Graph, given: str | None) -> "Policy":
    """Show or set what models may change."""
    return graph.agents.policy() if given is None else graph.agents.set_policy(parse_props(given, "--set"))


def _show_jobs(found: Queued | list[Queued]) -> None:
    jobs = found if isinstance(found, list) else [found]
    output.table(
        ("job", "work", "status", ""), ((j.id, j.work, j.status, j.error or f"{j.done} of {j.total}") for j in jobs)
    )
    for result in (job.result for job in jobs if job.result):
        output.table(("", "", ""), ((one["title"], one["action"], one["detail"]) for one in result.get("items", ())))
        for text in filter(None, [result.get("text"), *result["warnings"]]):
            output.say(text)
    if any(job.status == "queued" for job in jobs):
        output.tell('a running server does what is queued, or else "loregraph agents work"')


@command(_show_jobs, creates=True)
@click.argument("topic")
@click.option("--depth", default=2, show_default=True, help="1 stops at the topic's own concepts.")
@click.option("--tokens", default=50_000, show_default=True, help="The most that all of it may cost.")
def research(graph: Graph, **arguments: Any) -> Queued:
    """Queue research into a topic's concepts and their analogies."""
    return graph.agents.research(**arguments)


@command(_show_jobs)
@click.argument("work")
@click.option("--arguments", metavar="JSON", help="Its arguments, by their names in Python.")
def start(graph: Graph, work: Any, arguments: str | None) -> Queued:
    """Queue one of instruct, dispatch, review, review_traces, distil, sweep, improve and enrich."""
    return graph.agents.start(work.replace("-", "_"), parse_props(arguments, "--arguments"))


@command(_show_jobs)
@click.argument("id")
def job(graph: Graph, id: str) -> Queued:
    """Show how far a queued job has come."""
    return graph.agents.job(id)


@command(_show_jobs)
def work(graph: Graph) -> list[Queued]:
    """Do the queued jobs now. Exits with 1 if one does not finish."""
    jobs = graph.agents.work()
    if any(one.status != "done" for one in jobs):
        fail_after_output()
    return jobs


@click.group(
    commands=[
        *(instruct, dispatch, reset, review, review_traces, distil, sweep, improve, enrich, audit),
        *(proposals, approve, reject, batches, undo, policy, research, start, job, work),
    ]
)
def agents() -> None:
    """Have the language model tend the graph, and check or undo what it did.

    \b
    Examples:
      loregraph agents policy
      loregraph agents distil --dry-run --json
    """
