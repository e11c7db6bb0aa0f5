"""Commands for what agents did, and for their prompts, policies and procedures."""

from typing import Any

import click

from loregraph.areas.experience.runs import Run
from loregraph.graph import Graph
from loregraph.model.nodes import Node
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import command, limit, parse_props, text_or_input

_ref = click.argument("ref", metavar="EPISODE")
_text = click.argument("text", callback=lambda ctx, param, text: text_or_input(text))
_about = click.option("--about", multiple=True, metavar="REF", help="The code or file that it concerns.")


@command(output.id_of, creates=True)
@click.argument("task")
@click.option("--goal", metavar="REF", help="The goal that it serves.")
@click.option("--prompt", metavar="REF", help="The prompt that it runs with.")
@click.option("--tag", "tags", multiple=True, help="May be repeated.")
@_about
def begin(graph: Graph, **arguments: Any) -> Node:
    """Begin an episode, and print its id."""
    return graph.experience.begin(**arguments)


@command(output.id_of)
@_ref
@_text
def step(graph: Graph, **arguments: Any) -> Node:
    """Record a step of its reasoning."""
    return graph.experience.step(**arguments)


@command(output.id_of)
@_ref
@click.argument("tool")
@click.option("--arguments", metavar="JSON", help="As an object.")
@click.option("--result", default="", help="What the tool answered.")
@click.option("--failed", is_flag=True, help="The call failed.")
def call(graph: Graph, arguments: str | None, **others: Any) -> Node:
    """Record that it has called a tool."""
    return graph.experience.call(arguments=parse_props(arguments, "--arguments"), **others)


def _show_run(run: Run) -> None:
    nodes = (run.episode, *run.steps, *filter(None, [run.outcome]), *run.critiques)
    rows = ((node.id, node.kind, node.status or node.props.get("reward", ""), node.body[:300]) for node in nodes)
    output.table(("id", "kind", "how", "text"), rows)
    for name in ("branch", "edited", "symbols", "read", "undone", "commits"):
        if value := run.episode.props.get(name):
            output.fact(name, ", ".join(map(str, value)) if isinstance(value, list) else str(value))


@command(_show_run)
@_ref
@click.option("--reward", type=float, required=True, help="From 0 to 1. Below 0.5, it has failed.")
@click.option("--summary", default="", help="How it ended.")
def finish(graph: Graph, **arguments: Any) -> Run:
    """End it, with its outcome."""
    return graph.experience.finish(**arguments)


@command(output.id_of)
@_ref
@_text
def critique(graph: Graph, **arguments: Any) -> Node:
    """Record what went wrong, and what to do instead."""
    return graph.experience.critique(**arguments)


@command(_show_run)
@_ref
def run(graph: Graph, ref: str) -> Run:
    """Show an episode with all its parts."""
    return graph.experience.run(ref)


@command(lambda nodes: output.table(("id", "status", "task"), ((n.id, n.status, n.title) for n in nodes)))
@click.option("--status", type=click.Choice(["running", "succeeded", "failed"]), help="Only these.")
@limit(20)
def episodes(graph: Graph, **arguments: Any) -> list[Node]:
    """List episodes, the newest first."""
    return graph.experience.episodes(**arguments)


def _show_lessons(nodes: list[Node]) -> None:
    output.say("\n\n".join(f"{node.id}\n{node.body}" for node in nodes) or "no lessons")


@command(_show_lessons)
@click.argument("error", required=False, callback=lambda ctx, param, text: text and text_or_input(text))
@limit(20)
def lessons(graph: Graph, **arguments: Any) -> list[Node]:
    """List known errors with what got past them, or look one up by its output (- reads standard input)."""
    return graph.experience.lessons(**arguments)


@command(output.id_of, creates=True)
@_text
@click.option("--episode", "episodes", multiple=True, metavar="REF", help="One that it draws on. May be repeated.")
def reflect(graph: Graph, **arguments: Any) -> Node:
    """Record a lesson that goes beyond one episode."""
    return graph.experience.reflect(**arguments)


@command(output.id_of, creates=True)
@_text
@click.option("--parent", metavar="REF", help="The wider goal that it serves.")
def goal(graph: Graph, **arguments: Any) -> Node:
    """Set a goal."""
    return graph.experience.goal(**arguments)


@command(lambda node: output.say(f"{node.id} version {node.revision}"), creates=True)
@click.argument("name")
@_text
@click.option("--because", multiple=True, metavar="REF", help="A critique or reflection that led to this version.")
def prompt(graph: Graph, **arguments: Any) -> Node:
    """Store a prompt, or its next version."""
    return graph.experience.prompt(**arguments)


@command(output.id_of, creates=True)
@_text
@click.option("--when", default="", help="The tasks that it applies to, in plain words.")
@_about
@click.option("--always", is_flag=True, help="Put it in every context.")
def policy(graph: Graph, **arguments: Any) -> Node:
    """Set a rule for agents."""
    return graph.experience.policy(**arguments)


@command(output.id_of, creates=True)
@click.argument("title")
@click.option("--step", "steps", multiple=True, required=True, help="Repeat it for each, in order.")
@_about
def procedure(graph: Graph, **arguments: Any) -> Node:
    """Store steps to follow."""
    return graph.experience.procedure(**arguments)


@click.group(
    commands=[begin, step, call, finish, critique, run, episodes, lessons, reflect, goal, prompt, policy, procedure]
)
def experience() -> None:
    """Record what agents did and how it went, and the rules that they go by.

    \b
    Examples:
      loregraph experience begin "Upgrade the database driver"
      loregraph experience finish "Upgrade the database driver" --reward 0.2 --summary "The pool deadlocked."
      loregraph experience policy "Rehearse on staging first." --when "upgrades and migrations"
    """
