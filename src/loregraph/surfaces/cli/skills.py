"""Commands for the wiki of know-how."""

import sys
from functools import partial
from typing import Any, get_args

import click

from loregraph.areas.skills import SkillType, Status, Verdict
from loregraph.areas.skills.results import Attached, Expansion, Exported, Feedback, Followed, Loaded, Skill
from loregraph.graph import Graph
from loregraph.model.nodes import Node
from loregraph.model.results import SearchResult
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import command, fail_after_output, limit, options, remarked, text_or_input
from loregraph.surfaces.cli.ingesting import report_skipped
from loregraph.surfaces.text import skills as presenters
from loregraph.surfaces.text import wording

_ref = click.argument("ref")
_tags = click.option("--tag", "tags", multiple=True, help="May be repeated.")
_types = click.Choice(get_args(SkillType))


_attached = options(_ref, click.argument("query", required=False), limit(5))


@command(partial(presenters.standing, output), creates=True)
@click.argument("title")
@click.argument("body", default="")
@click.option(
    "--type", type=_types, default="generic", metavar="TYPE", help="Such as capability, procedure or heuristic."
)
@click.option("--on", multiple=True, metavar="REF", help="The skill that a heuristic or constraint applies to.")
@_tags
@click.option("--alias", "aliases", multiple=True, help="Another name for it.")
@click.option("--about", multiple=True, metavar="REF", help="The code or file that it concerns.")
def add(graph: Graph, title: str, body: str, **arguments: Any) -> Skill:
    """Add a page. A BODY of - is read from standard input."""
    return remarked(graph, graph.skills.add(title, text_or_input(body) or "", **arguments))


@command(partial(presenters.whole, output))
@_ref
def get(graph: Graph, ref: str) -> Skill:
    """Show a page, and how much is attached to it."""
    return graph.skills.get(ref)


@command(partial(presenters.listing, output), name="list")
@click.option("--type", type=_types, metavar="TYPE", help="Only this type.")
@click.option("--status", type=click.Choice(get_args(Status)), help="Only this status.")
@click.option("--too-specific", is_flag=True, help="Only those whose titles need generalising.")
@limit(50)
def list_skills(graph: Graph, **arguments: Any) -> list[Skill]:
    """List pages, the newest first."""
    return graph.skills.list(**arguments)


@command(partial(presenters.plan, output))
@click.argument("goal", nargs=-1, required=True)
@click.option("--procedures/--no-procedures", default=True, help="Whether to include the second level.")
@limit(5)
def plan(graph: Graph, goal: tuple[str, ...], **arguments: Any) -> SearchResult:
    """Find the capabilities and procedures for a goal."""
    return graph.skills.plan(" ".join(goal), **arguments)


@command(partial(presenters.attached, output))
@_attached
def heuristics(graph: Graph, **arguments: Any) -> Attached:
    """Show the advice on a skill, or that which matches a query."""
    return graph.skills.heuristics(**arguments)


@command(partial(presenters.attached, output))
@_attached
def constraints(graph: Graph, **arguments: Any) -> Attached:
    """Show a skill's limits and known failures, or those that match a query."""
    return graph.skills.constraints(**arguments)


@command(partial(presenters.expansion, output))
@_ref
@limit(5)
def expand(graph: Graph, ref: str, limit: int) -> Expansion:
    """Show a skill with its steps, heuristics and constraints."""
    return graph.skills.expand(ref, limit)


@command(partial(presenters.standing, output))
@_ref
@click.argument("verdict", type=click.Choice(get_args(Verdict)))
@click.argument("note", default="")
@click.option("--evidence", default="", help="A log's excerpt, or a link.")
@click.option("--agent", help="Who reports, if not you.")
def feedback(graph: Graph, **arguments: Any) -> Skill:
    """Report how it went with a skill."""
    return graph.skills.feedback(**arguments)


@command(partial(presenters.log, output))
@_ref
@limit(50)
def log(graph: Graph, ref: str, limit: int) -> list[Feedback]:
    """List the feedback on a skill, the newest first."""
    return graph.skills.log(ref, limit)


@command(lambda node: output.say(f"attached {node.title}"))
@_ref
@click.argument("path")
@click.argument("content", default="-")
@click.option("--description", default="", help="What it is for.")
def attach(graph: Graph, content: str, **arguments: Any) -> Node:
    """Store a text file with a skill, under a PATH such as scripts/run.sh.

    By default it is read from standard input.
    """
    return graph.skills.attach(content=text_or_input(content, whole=True) or "", **arguments)


@command(lambda node: output.say(node.body) if sys.stdout.isatty() else sys.stdout.write(node.body))
@_ref
@click.argument("path")
def asset(graph: Graph, ref: str, path: str) -> Node:
    """Print a skill's file."""
    return graph.skills.asset(ref, path)


@command(lambda node: output.say(f"deleted {node.title}"))
@_ref
@click.argument("path")
def detach(graph: Graph, ref: str, path: str) -> Node:
    """Delete a skill's file."""
    return graph.skills.detach(ref, path)


@command(output.id_of, creates=True)
@click.argument("body")
@click.option("--conversation", required=True, help="Your name for it.")
@_tags
@click.option("--success/--failure", default=None, help="How it went.")
def trace(graph: Graph, body: str, **arguments: Any) -> Node:
    """Note something that may become a skill later."""
    return graph.skills.trace(text_or_input(body) or "", **arguments)


@command(partial(presenters.traces, output))
@click.option("--conversation", help="Only this one's.")
@limit(50)
def traces(graph: Graph, **arguments: Any) -> list[Node]:
    """List traces, the newest first."""
    return graph.skills.traces(**arguments)


@command(output.id_of, creates=True)
@click.argument("body")
@click.option("--title", default="", help="By default, the start of the body.")
@_tags
def submit(graph: Graph, body: str, **arguments: Any) -> Node:
    """Leave know-how in the inbox."""
    return graph.skills.submit(text_or_input(body) or "", **arguments)


@command(partial(presenters.traces, output))
@limit(50)
def inbox(graph: Graph, limit: int) -> list[Node]:
    """List the submissions that wait."""
    return graph.skills.inbox(limit)


@command(partial(presenters.standing, output))
@_ref
@click.option("--type", type=_types, default="generic", metavar="TYPE", help="That of the new skill.")
@click.option("--title", default="", help="By default, that of the trace.")
@_tags
def promote(graph: Graph, **arguments: Any) -> Skill:
    """Make a skill of a trace, or accept a submission."""
    return graph.skills.promote(**arguments)


@command(lambda done: output.say(f"wrote {wording.count(done.pages, 'page')} to {done.path}"))
@click.argument("path", metavar="FOLDER", type=click.Path())
@click.option("--format", type=click.Choice(["markdown", "yaml", "skills"]), default="markdown", show_default=True)
def export(graph: Graph, **arguments: Any) -> Exported:
    """Write the wiki to a new folder: for Obsidian, as YAML, or as SKILL.md folders."""
    return graph.skills.export(**arguments)


def _show_loaded(done: Loaded) -> None:
    added = f"{wording.count(done.added, 'page')} and {wording.count(done.edges, 'edge')}"
    output.say(f"added {added}; {done.existing:,} were there")


@command(_show_loaded, creates=True)
@click.argument("path", type=click.Path(readable=False))
def load(graph: Graph, path: str) -> Loaded:
    """Import Markdown, SKILL.md folders, an export or a know-do-graph database."""
    done = graph.skills.load(path)
    report_skipped(done.skipped)
    if any(skipped.failed for skipped in done.skipped):
        fail_after_output()
    return done


def _show_followed(pages: list[Followed]) -> None:
    output.table(("skill", "is", "URL"), ((p.title, p.status, f"{p.url} {p.error or ''}") for p in pages))


def _checked(pages: list[Followed]) -> None:
    if any(page.error for page in pages):
        fail_after_output()


@command(lambda page: _show_followed([page]))
@click.argument("ref")
@click.argument("url")
@click.option("--every", default=3600, show_default=True, help="The seconds between a server's checks; 0 for none.")
def follow(graph: Graph, **arguments: Any) -> Followed:
    """Tie a skill to the URL of some Markdown."""
    _checked([page := graph.skills.follow(**arguments)])
    return page


@command(_show_followed)
@click.argument("ref", required=False)
def refresh(graph: Graph, ref: str | None) -> list[Followed]:
    """Fetch a skill's URL again, or those of all."""
    _checked(pages := graph.skills.refresh(ref))
    return pages


@command(_show_followed)
def followed(graph: Graph) -> list[Followed]:
    """List the skills that follow a URL."""
    return graph.skills.followed()


@command(lambda page: output.say(f"{page.title} no longer follows {page.url}"))
@click.argument("ref")
def unfollow(graph: Graph, ref: str) -> Followed:
    """Untie a skill from its URL."""
    return graph.skills.unfollow(ref)


@click.group(
    commands=[
        add,
        get,
        list_skills,
        plan,
        heuristics,
        constraints,
        expand,
        feedback,
        log,
        attach,
        asset,
        detach,
        trace,
        traces,
        submit,
        inbox,
        promote,
        export,
        load,
        follow,
        refresh,
        followed,
        unfollow,
    ]
)
def skills() -> None:
    """Keep know-how as a wiki, and report what worked.

    \b
    Examples:
      loregraph skills add "Restore a backup" "Load the newest dump." --type capability
      loregraph skills plan "get the backup back"
      loregraph skills feedback restore-a-backup works "Took six minutes."
    """
