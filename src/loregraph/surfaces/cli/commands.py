"""What the commands share: how they are declared, their common options, and the graph that they open."""

import json
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from functools import wraps
from typing import Any, TypeVar

import click
from click.shell_completion import CompletionItem

from loregraph.engine.configuration import home
from loregraph.engine.discovery import find_project
from loregraph.engine.manifest import schema_of
from loregraph.engine.other_graphs import untold_notices
from loregraph.engine.project import current_folder, make_folder
from loregraph.graph import MANIFESTS, Graph, engine_of
from loregraph.graph import open as open_graph
from loregraph.language.decoding import decode
from loregraph.model import limits
from loregraph.model.errors import InvalidInput, NotFound, cause_of, quoted
from loregraph.surfaces.cli import output

Result = TypeVar("Result")
Function = Callable[..., Any]

_TEXT = "\0"  # no argument can hold it
_OPTION = re.compile(r"-|--|--?[A-Za-z][\w-]*(=.*)?", re.DOTALL)


class _Command(click.Command):
    """Takes an argument such as "- buy milk" or "->" for the text that it is."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        rest = super().parse_args(ctx, [_TEXT * _is_dashed_text(arg) + arg for arg in args])
        ctx.params = {name: _unmarked(value) for name, value in ctx.params.items()}
        return rest


def _is_dashed_text(arg: str) -> bool:
    return arg.startswith("-") and not _OPTION.fullmatch(arg) and not re.fullmatch(r"-[\d.]+", arg)


def _unmarked(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_unmarked, value))
    return value.removeprefix(_TEXT) if isinstance(value, str) else value


def command(
    show: Function, *, creates: bool = False, anywhere: bool = False, name: str | None = None
) -> Callable[[Function], click.Command]:
    """Declares a command that is given the open graph and returns a result, printed by `show` or as JSON.

    One that works `anywhere` has no use for the project's graph, and is given an empty one.
    """

    def declare(function: Function) -> click.Command:
        @wraps(function)
        def call(as_json: bool, **arguments: Any) -> None:
            graph = opened(creates=creates, location=":memory:" if anywhere else None)
            try:
                result = function(graph, **arguments)
            except NotFound:
                _warn(graph, [])
                raise
            (output.as_json if as_json else show)(result)
            _warn(graph, getattr(result, "warnings", ()))
            click.get_current_context().exit(click.get_current_context().meta.get("status", 0))

        declared = click.command(name, cls=_Command)(call)
        declared.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON."))
        return declared

    return declare


def _warn(graph: Graph, warnings: Iterable[str]) -> None:
    from loregraph.engine.worktrees.stand_ins import caution

    elsewhere, said = caution(engine_of(graph)), list(warnings)
    output.warn(*([elsewhere, *said] if elsewhere and elsewhere not in said else said))


def opened(*, creates: bool, read_only: bool = False, location: str | None = None) -> Graph:
    ctx = click.get_current_context()
    graph: Graph = ctx.with_resource(open_graph(location or ctx.obj, read_only, create=creates))
    if ctx.info_name not in ("merge", "doctor"):  # these answer the notices, or give them in their own way
        output.warn(*untold_notices(engine_of(graph), "" if ctx.info_name == "stats" else "command line"))
    return graph


def remarked(graph: Graph, result: Result) -> Result:
    """Says what a node, or the node of a result, is about, and what is amiss with it."""
    from loregraph.surfaces.text.nodes import remarks

    node: Any = getattr(result, "node", result)
    remarks(output, engine_of(graph), node, with_duplicates=node is result)
    return result


def mark_project() -> None:
    """Hooks run in a project that has our folder, which a graph that a setting names does not make."""
    if not click.get_current_context().obj:
        make_folder(find_project(current_folder(), home()))


def confirm(question: str, yes: bool) -> None:
    """Asks on a terminal. Elsewhere only --yes will do."""
    if not yes and not sys.stdin.isatty():
        raise click.UsageError("this cannot be undone, and there is no terminal to ask at; add --yes")
    if not yes:
        click.confirm(question, abort=True, err=True)


def fail_after_output() -> None:
    click.get_current_context().meta["status"] = 1


def _completing(names: Iterable[str]) -> Function:
    return lambda ctx, param, start: [CompletionItem(name) for name in names if name.startswith(start)]


KINDS = _completing(schema_of(MANIFESTS).kinds)
RELATIONS = _completing(schema_of(MANIFESTS).relations)


def options(*decorators: Function) -> Function:
    def apply(function: Function) -> Function:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


filters = options(
    click.option("--kind", "kinds", multiple=True, shell_complete=KINDS, help="Only this kind. May be repeated."),
    click.option("--tag", "tags", multiple=True, help="Only nodes with this tag. Repeat it to need several."),
    click.option("--author", help="Only what this person or agent said or wrote."),
    click.option("--after", metavar="DATE", help="Only what is later than this."),
    click.option("--before", metavar="DATE", help="Only what is earlier than this."),
)
embedding = click.option("--embed/--no-embed", default=True, help="Whether to compute the missing vectors now.")
toolsets = click.option(
    "--toolsets",
    default="",
    metavar="NAMES",
    callback=lambda ctx, param, names: names.replace(",", " ").split(),
    help="With commas: code, skills, findings, tools, gateway, library, experience, memory, "
    "ontology, upkeep, explorer, sharing, agents, inspect, admin, all, no-core.",
)
watching = click.option("--watch", metavar="PATH", type=click.Path(exists=True), help="Keep this folder ingested.")
yes = click.option("--yes", is_flag=True, help="Do not ask first.")
person = click.option("--person", help="Whose profile. By default, yours.")
archived = click.option("--archived", is_flag=True, help="Include archived and cold nodes.")


def files(help: str) -> Function:
    folder = click.Path(exists=True, file_okay=False)
    return click.option("--files", "folders", multiple=True, metavar="FOLDER", type=folder, help=help)


def limit(default: int) -> Function:
    return click.option(
        "--limit", type=click.IntRange(1, limits.HITS), default=default, show_default=True, help="How many."
    )


def text_or_input(text: str | None, *, whole: bool = False) -> str | None:
    """The text, or all of standard input in place of `-`, without its last line end unless `whole`."""
    if text != "-":
        return text
    return text_in(text).removesuffix("" if whole else "\n")


def text_in(path: str) -> str:
    """That of a file, or of standard input for `-`."""
    try:
        with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as file:
            return decode(file.read(4 * limits.BODY_CHARACTERS + 1))
    except (InvalidInput, OSError) as error:
        name = "standard input" if path == "-" else quoted(path)
        raise InvalidInput(f"cannot read {name}: {cause_of(error)}") from None


def parse_props(text: str | None, option: str = "--props") -> Any:
    try:
        return None if text is None else json.loads(text)
    except (ValueError, RecursionError):
        raise InvalidInput(f'{option} takes a JSON object such as {{"name": "value"}}, not {quoted(text)}') from None
