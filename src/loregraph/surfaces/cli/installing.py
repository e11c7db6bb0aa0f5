"""Commands that put Loregraph into agent hosts, and take it out."""

import shlex
import sys

import click

from loregraph.graph import Graph, engine_of
from loregraph.hosts.registry import HOSTS
from loregraph.model.errors import LoregraphError
from loregraph.model.results import Check
from loregraph.surfaces.cli import background, output, progress
from loregraph.surfaces.cli.commands import command, fail_after_output, mark_project, opened, options, toolsets, yes
from loregraph.surfaces.cli.ingesting import report_skipped
from loregraph.surfaces.hosts.installation import HostSettings, Installation
from loregraph.surfaces.hosts.settings_files import Change
from loregraph.surfaces.hosts.setup import Found, HostSetup, Setup, find_hosts, set_up
from loregraph.surfaces.hosts.wiring import wiring_for
from loregraph.surfaces.text.wording import count

_HOST = click.Choice(list(HOSTS))
_IMPORTED = {"conversation": "conversation", "turn": "turn", "article": "memory file", "trait": "profile item"}
_scope = options(
    click.option("--user", is_flag=True, help="For all your projects, not only this one."),
    click.option("--dry-run", is_flag=True, help="Show the changes, and make none."),
)


def _done(change: Change) -> str:
    return f"{'removed' if change.removed else 'wrote'} {change.path}"


def _show_installation(done: Installation) -> None:
    for change in done.changes:
        output.say(change.diff if done.dry_run else _done(change))
    if not done.changes:
        output.say("nothing to change")
    for approval in () if done.dry_run else done.approvals:
        output.tell(f"next, after a restart of the host: {approval}")


@command(_show_installation, anywhere=True)
@click.argument("host", type=_HOST)
@_scope
@toolsets
def install(_: Graph, host: str, user: bool, dry_run: bool, toolsets: list[str]) -> Installation:
    """Give one agent host the hooks and the MCP server.

    Other settings stay. Toolsets that you name are added to the server's ten tools.

    \b
    Examples:
      loregraph install claude-code
      loregraph install cursor --toolsets code,findings,skills --dry-run
    """
    if toolsets:
        from loregraph.surfaces.mcp.tools import tools_for

        tools_for(toolsets, read_only=False)  # or a slip would show only in the host's log
    settings, wiring = HostSettings(HOSTS[host]), wiring_for(click.get_current_context().obj, toolsets)
    (settings.install_for_user if user else settings.install)(wiring)
    if not user and not dry_run:
        if not opened(creates=True).stats().passages:
            output.tell('the graph is empty; "loregraph ingest ." reads the project into it')
        mark_project()
    return settings.save(dry_run=dry_run)


@command(_show_installation, anywhere=True)
@click.argument("host", type=_HOST, required=False)
@_scope
def uninstall(_: Graph, host: str | None, user: bool, dry_run: bool) -> Installation:
    """Take Loregraph out of a host's settings, or out of all.

    The graph stays; "wipe" erases it.

    \b
    Examples:
      loregraph uninstall claude-code
      loregraph uninstall
    """
    changes, warnings = [], []
    for name in [host] if host else HOSTS:
        try:
            settings = HostSettings(HOSTS[name])
            if user:
                settings.uninstall_for_user()
            else:
                settings.uninstall()
            done = settings.save(dry_run=dry_run)
        except LoregraphError as error:
            if host:
                raise
            done = Installation([], dry_run, [], [f"{name}: {error}"])
            fail_after_output()
        changes += done.changes
        warnings += done.warnings
    return Installation(changes, dry_run, [], warnings)


def _show_setup(done: Setup) -> None:
    read = done.ingested
    commits = f", {count(read.commits, 'commit')}" if read.commits else ""
    output.say(f"project: {count(read.read, 'file')} read, {read.unchanged:,} unchanged{commits}")
    for host in done.hosts:
        _show_host(host)
    if not done.hosts:
        output.say(f'no agent host was found; "loregraph install HOST" sets up one of {", ".join(HOSTS)}')
    for check in done.checks:
        output.say(_checked(check))
    for host in done.hosts:
        for approval in host.approvals:
            output.say(f"next, in {HOSTS[host.host].title}: {approval}")
    if done.answer:
        output.say(f"\nloregraph context {shlex.quote(done.question)}\n{done.answer.text}")


def _show_host(done: HostSetup) -> None:
    lines = [_done(change) for change in done.changes] or ([] if done.problems else ["already installed"])
    if done.imported:
        added = done.imported.added
        kinds = [count(added[kind], noun) for kind, noun in _IMPORTED.items() if kind in added]
        lines.append(f"imported {', '.join(kinds) or 'nothing new'}")
    lines += [f"failed: {problem}" for problem in done.problems]
    output.say("\n  ".join([f"{HOSTS[done.host].title}:", *lines]))


def _checked(check: Check) -> str:
    return f"{'' if check.state == 'ok' else 'failed: '}the {check.name} {check.detail}"


def _agrees_to_import(found: Found) -> bool:
    numbers = ((found.conversations, "past conversation"), (found.memory_files, "memory file"))
    held = " and ".join(count(number, noun) for number, noun in numbers if number)
    try:
        return click.confirm(f"{found.host.title} has {held} of this project. Import?", default=True, err=True)
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise click.UsageError("there is nobody to ask, and nothing was changed; add --yes") from None


@command(_show_setup, anywhere=True)
@yes
@click.option("--host", "hosts", multiple=True, type=_HOST, help="Only this host. May be repeated.")
def setup(nothing: Graph, yes: bool, hosts: tuple[str, ...]) -> Setup:
    """Read the project, and connect the agent hosts on this machine to it.

    It offers to import their past conversations of this project and their memory files, checks that the hook and the
    server answer, and shows one answer. Vectors follow in the background. It can be repeated, and "uninstall" takes
    Loregraph out of the hosts again.

    \b
    Example:
      loregraph setup --yes --host claude-code
    """
    location = click.get_current_context().obj
    found, wiring = find_hosts(nothing, hosts), wiring_for(location)
    importing = [one for one in found if (one.conversations or one.memory_files) and (yes or _agrees_to_import(one))]
    graph = opened(creates=True)
    mark_project()
    engine = engine_of(graph)

    def start_embedding() -> None:
        if engine.embedding.enabled and engine.embedding.due():
            output.tell("keywords work now; vectors follow in the background")
            background.start(engine, location)

    with progress.shown() as show:
        done = set_up(graph, found, importing, wiring, report=show, start_embedding=start_embedding)
    of_hosts = [skipped for host in done.hosts if host.imported for skipped in host.imported.skipped]
    report_skipped([skipped for skipped in (*done.ingested.skipped, *of_hosts) if skipped.failed])
    if not done.ok:
        fail_after_output()
    return done
