"""Commands for conversations."""

import os
from functools import partial
from typing import Any

import click

from loregraph.areas.memory.results import Compacted, Conversation, Imported, Recorded, Report, Topic
from loregraph.graph import Graph
from loregraph.hosts.registry import HOSTS
from loregraph.model import limits
from loregraph.model.nodes import Node
from loregraph.model.results import Context
from loregraph.surfaces.cli import output, progress
from loregraph.surfaces.cli.commands import command, embedding, fail_after_output, limit, text_or_input
from loregraph.surfaces.cli.ingesting import report_skipped
from loregraph.surfaces.text import memory as presenters
from loregraph.surfaces.text import wording

_limit = click.option("--limit", type=click.IntRange(1, limits.RELATED_NODES), default=50, show_default=True)


@command(partial(presenters.conversations, output))
@_limit
def conversations(graph: Graph, limit: int) -> list[Conversation]:
    """List conversations, the latest first.

    \b
    Example:
      loregraph conversations --limit 10
    """
    return graph.memory.conversations(limit)


@command(partial(presenters.turns, output))
@click.argument("ref", metavar="CONVERSATION")
@click.option("--offset", type=click.IntRange(0), default=0, help="How many turns to pass over.")
@limit(50)
def turns(graph: Graph, **arguments: Any) -> list[Node]:
    """List a conversation's turns in their order.

    \b
    Example:
      loregraph turns CONVERSATION --limit 10
    """
    return graph.memory.turns(**arguments)


@command(partial(presenters.topics, output))
@_limit
def topics(graph: Graph, limit: int) -> list[Topic]:
    """List the topics and named things that most turns mention.

    "related" with a topic's id lists its turns.

    \b
    Example:
      loregraph topics
    """
    return graph.memory.topics(limit)


@command(partial(presenters.tasks, output))
@click.option("--status", type=click.Choice(["open", "done", "cancelled", "all"]), default="open", show_default=True)
@_limit
def tasks(graph: Graph, **arguments: Any) -> list[Node]:
    """List the tasks found in conversations.

    To close one yourself, use "update ID --status done".

    \b
    Example:
      loregraph tasks --status all
    """
    return graph.memory.tasks(**arguments)


@command(output.context)
@click.argument("conversation", required=False)
@click.option("--budget", type=click.IntRange(1, limits.BUDGET), default=400, show_default=True, help="In tokens.")
def brief(graph: Graph, conversation: str | None, budget: int) -> Context:
    """Show what an agent is given at the start: profile, where work stood, open tasks.

    \b
    Example:
      loregraph brief
    """
    return graph.memory.brief(conversation, budget)


@command(lambda made: output.say(made.text.rstrip()))
def report(graph: Graph) -> Report:
    """Analyse the conversations, in Markdown.

    \b
    Example:
      loregraph report
    """
    return graph.memory.report()


@command(lambda done: output.say("\n".join(turn.id for turn in done.turns)), creates=True)
@click.argument("text")
@click.option("--conversation", required=True, metavar="NAME", help="A new name starts a conversation.")
@click.option("--role", default="user", show_default=True)
@click.option("--learn", is_flag=True, help="Let your profile learn from it.")
def record(graph: Graph, text: str, conversation: str, role: str, learn: bool) -> Recorded:
    """Add one turn to a conversation, and print its id.

    \b
    Example:
      loregraph record "We need to rotate the signing keys." --conversation standup
    """
    return graph.memory.record([{"role": role, "content": text_or_input(text)}], conversation, learn=learn)


@command(
    lambda done: output.say(f"{wording.count(done.archived, 'turn')} archived; summaries written: {done.summaries:,}")
)
@click.option(
    "--keep", type=click.IntRange(0), default=20, show_default=True, help="How many of the newest turns stay."
)
def compact(graph: Graph, keep: int) -> Compacted:
    """Cover old turns with summaries, and archive them.

    The hooks do this by themselves. Search still finds an archived turn.

    \b
    Example:
      loregraph compact --keep 40
    """
    return graph.memory.compact(keep)


def _show_imported(result: Imported) -> None:
    added = ", ".join(f"{number:,} {kind}" for kind, number in result.added.items())
    output.say(f"added: {added}" if added else "nothing new")


@command(_show_imported, creates=True, name="import")
@click.argument("what", metavar="HOST|agent-kg|PATH")
@click.argument("path", required=False, type=click.Path(readable=False))
@embedding
@click.option("--person", help="With agent-kg: whose profile it is. By default, yours.")
def import_(graph: Graph, what: str, path: str | None, embed: bool, person: str | None) -> Imported:
    """Bring in your own past conversations, and learn your profile from them.

    A host, such as claude-code or codex, gives this project's conversations, or those of the project at
    PATH. "agent-kg" takes that tool's graph and profile, from their usual places or from PATH. Anything else is the
    path of a transcript or an export. It can be repeated.

    \b
    Example:
      loregraph import examples/conversations
    """
    is_host = what in HOSTS and HOSTS[what].transcript is not None
    if path and not is_host and what != "agent-kg":
        raise click.UsageError("give one path")
    if person and what != "agent-kg":
        raise click.UsageError("--person goes with agent-kg; otherwise set LOREGRAPH_PERSON")
    with progress.shown() as show:
        if what == "agent-kg":
            result = graph.memory.import_agent_kg(path, person=person)
        elif is_host:
            result = graph.memory.import_host(what, path, embed=embed, progress=show)
        else:
            result = graph.memory.import_chats(what, embed=embed, progress=show)
    report_skipped(result.skipped)
    if result.skipped and os.path.isfile(what):
        fail_after_output()
    return result
