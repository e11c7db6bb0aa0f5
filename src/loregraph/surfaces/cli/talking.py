"""Commands that talk with an agent."""

import json
import sys
from collections.abc import Callable
from typing import Any

import click

from loregraph.graph import Graph
from loregraph.language.decoding import clean, printable
from loregraph.model.errors import InvalidInput, Unavailable
from loregraph.surfaces.cli import output
from loregraph.surfaces.cli.commands import command, opened, options, text_or_input
from loregraph.workflows.results import Answer, Report, Step

_AGENTS = ("reader", "writer", "reviewer", "orchestrator", "dispatcher")
_conversation = click.option("--conversation", help="A name under which the turns are remembered for a day.")
_limits = options(
    click.option("--steps", type=int, help="The most requests to the model."),
    click.option("--tokens", type=int, help="The most tokens."),
    click.option("--seconds", type=float, help="The most time."),
)


class _Live:
    """Prints an answer as it comes, and the tools' use on standard error."""

    def __init__(self) -> None:
        self._in_line = False

    def __call__(self, step: Step) -> None:
        if step.type == "text":
            print(printable(clean(step.text)) if sys.stdout.isatty() else clean(step.text), end="", flush=True)
            self._in_line = True
        elif step.type != "tool_result":
            self.end_line()
            output.tell(step.text or f"{step.name} {json.dumps(step.data, ensure_ascii=False)[:200]}")

    def end_line(self) -> None:
        if self._in_line:
            print(flush=True)
        self._in_line = False


def show_usage(done: Answer | Report) -> None:
    output.tell(f"used {done.usage}" + f"; to undo it: loregraph agents undo {done.batch}" * bool(done.batch))


def _given(limits: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in limits.items() if value is not None}


def _turn(
    method: Callable[..., Answer], text: str, conversation: str | None, limits: dict[str, Any], **more: Any
) -> Answer:
    live = _Live()
    on_step = None if click.get_current_context().params["as_json"] else live
    try:
        return method(text_or_input(text), conversation=conversation, limits=_given(limits), on_step=on_step, **more)
    finally:
        live.end_line()


@command(show_usage)
@click.argument("question")
@_conversation
@_limits
def ask(graph: Graph, question: str, conversation: str | None, **limits: Any) -> Answer:
    """Have the language model answer from the graph, with citations.

    \b
    Example:
      loregraph ask "when do we deploy?"
    """
    return _turn(graph.agents.ask, question, conversation, limits)


@click.command()
@click.option(
    "--agent", type=click.Choice(_AGENTS), default="reader", show_default=True, help="Only the reader cannot write."
)
@_limits
def chat(agent: Any, **limits: Any) -> None:
    """Talk with an agent, a line at a time. /reset forgets the turns, and /quit ends.

    \b
    Example:
      loregraph chat --agent writer
    """
    live, failed = _Live(), False
    talk = opened(creates=agent != "reader").agents.chat(agent, on_step=live, limits=_given(limits))
    while (line := _next_line()) != "/quit":
        try:
            if line == "/reset":
                talk.reset()
            elif line:
                answer = talk.send(line)
                live.end_line()
                output.warn(*answer.warnings)
                show_usage(answer)
        except (Unavailable, InvalidInput) as error:
            live.end_line()
            output.tell(f"error: {error}")
            failed = True
    click.get_current_context().exit(int(failed and not sys.stdin.isatty()))


def _next_line() -> str:
    try:
        return input("> " * sys.stdin.isatty()).strip()
    except EOFError:
        return "/quit"


@click.command()
def telegram() -> None:
    """Answer the listed Telegram chats through the dispatcher, until stopped.

    \b
    Example:
      loregraph telegram
    """
    from loregraph.surfaces.telegram.bot import serve

    serve(opened(creates=True), output.tell)


@command(show_usage, creates=True)
@click.argument("request")
@click.option("--agent", type=click.Choice(_AGENTS[1:4]), default="writer", show_default=True, help="Who does it.")
@_conversation
@_limits
def instruct(graph: Graph, request: str, agent: str, conversation: str | None, **limits: Any) -> Answer:
    """Have the graph changed, as you describe."""
    return _turn(graph.agents.instruct, request, conversation, limits, agent=agent)


@command(show_usage)
@click.argument("request")
@_conversation
@_limits
def dispatch(graph: Graph, request: str, conversation: str | None, **limits: Any) -> Answer:
    """Answer a request, with the catalogue's tools if it needs any."""
    return _turn(graph.agents.dispatch, request, conversation, limits)


@command(lambda had: output.say("forgot it" if had else "it had no turns"))
@click.argument("conversation")
def reset(graph: Graph, conversation: str) -> bool:
    """Forget the turns of a conversation."""
    return graph.agents.reset(conversation)
