"""The root command: finds a subcommand, loads it, and turns errors into one line and an exit status."""

import gc
import os
import sys
from importlib import import_module
from keyword import iskeyword
from typing import NoReturn

import click

from loregraph.engine.project import enter, local_path
from loregraph.language.secrets import mask
from loregraph.model.errors import LoregraphError, did_you_mean, quoted
from loregraph.surfaces.cli import output
from loregraph.surfaces.failures import failure_of

_INTERRUPTED = 130
_MOST_SUGGESTED = 3
# A heading of the help, the module that has its commands, and their names.
_GROUPS = (
    ("Set up", "installing", ("setup", "install", "uninstall")),
    ("Ask", "asking", ("context", "search")),
    ("Talk, with a language model", "talking", ("ask", "chat", "telegram")),
    ("Tend the graph, with a language model", "agents", ("agents",)),
    ("Look", "explorer", ("ui", "viz")),
    ("Read files", "ingesting", ("ingest", "embed")),
    ("Nodes", "nodes", ("add", "get", "update", "history", "forget", "nodes")),
    ("Edges", "edges", ("link", "unlink", "related", "paths", "anchors", "stale", "confirm")),
    ("Code", "code", ("code", "workspace")),
    ("Know-how", "skills", ("skills",)),
    ("A team's findings", "findings", ("findings",)),
    ("Tools", "tools", ("tools",)),
    ("Documents", "library", ("library",)),
    ("What agents did", "experience", ("experience",)),
    ("Reasoning", "ontology", ("ontology",)),
    ("Query languages", "querying", ("cypher", "sparql")),
    ("Other databases", "databases", ("mirrors", "connectors")),
    ("Sharing", "sharing", ("sharing",)),
    ("Upkeep", "upkeep", ("upkeep",)),
    ("Ranking", "tuning", ("packs", "evaluation")),
    (
        "Conversations",
        "memory",
        ("conversations", "turns", "topics", "tasks", "brief", "report", "record", "compact", "import"),
    ),
    ("The person", "profile", ("profile", "onboard")),
    ("Look after the graph", "health", ("init", "stats", "doctor", "backup", "copy", "snapshots", "wipe")),
    ("Serve", "serving", ("serve", "token", "jobs")),
    ("Connect", "connecting", ("mcp", "hook", "completion")),
)
_MODULES = {name: module for _, module, names in _GROUPS for name in names}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _MODULES:
            return _load(cmd_name)
        if ctx.resilient_parsing:
            return None
        raise click.UsageError(f"no command {quoted(cmd_name)}{_suggestion(cmd_name)}", ctx)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, _, names in _GROUPS:
            with formatter.section(heading):
                formatter.write_dl([(f"{name:13}", _load(name).get_short_help_str(90)) for name in names])


def _load(name: str) -> click.Command:
    command: click.Command = getattr(import_module(f"{__package__}.{_MODULES[name]}"), name + "_" * iskeyword(name))
    return command


def _suggestion(name: str) -> str:
    """A group's command of that very name is likelier than a misspelling."""
    inner = [quoted(f"{group} {name}") for group in _MODULES if name in getattr(_load(group), "commands", ())]
    return (
        f"; did you mean {' or '.join(inner)}?" if 0 < len(inner) <= _MOST_SUGGESTED else did_you_mean(name, _MODULES)
    )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option(
    "--graph",
    metavar="LOCATION",
    type=click.Path(),
    help="A file, or a postgresql:// URL. By default, the project's graph.",
)
@click.option(
    "--project", metavar="FOLDER", type=click.Path(exists=True, file_okay=False), help="Run as if started there."
)
@click.version_option(package_name="loregraph", message="%(prog)s %(version)s")
@click.pass_context
def root(ctx: click.Context, graph: str | None, project: str | None) -> None:
    """One knowledge graph for a project's agents.

    \b
    Examples:
      loregraph setup
      loregraph add "We deploy on Fridays."
      loregraph context "when do we deploy?"
    """
    ctx.obj = graph
    if project:
        ctx.obj = enter(local_path("--project", project), graph)


def run() -> NoReturn:
    output.prepare_streams()
    gc.set_threshold(50_000)  # a command makes many objects and few cycles
    try:
        status = root.main(prog_name="loregraph", standalone_mode=False, windows_expand_args=False) or 0
        sys.stdout.flush()
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        # A host that drops a hook's arguments calls the bare program, and takes the status 2 for "block the prompt".
        status = error.exit_code if error.ctx.parent else 0
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "loregraph"
        output.tell(f'error: {mask(" ".join(error.format_message().split()))} (see "{command} --help")')
        status = error.exit_code
    except LoregraphError as error:
        output.tell(f"error: {mask(str(error))}")
        status = failure_of(error).exit_status
    except click.Abort:
        output.tell("stopped; what was stored is kept")
        status = _INTERRUPTED
    except OSError as error:  # the output could not be written
        if not isinstance(error, BrokenPipeError):
            output.tell(f"error: {error}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    gc.freeze()  # spares the exit a walk over every object
    sys.exit(status)
