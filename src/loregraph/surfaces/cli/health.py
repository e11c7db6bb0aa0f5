"""Commands that look after a graph."""

import click

from loregraph.areas.exchange.snapshots import Difference, Snapshot
from loregraph.graph import Graph, engine_of
from loregraph.model.errors import Unavailable
from loregraph.model.results import Backup, Copied, Diagnosis, Forgotten, Stats
from loregraph.surfaces.cli import output, progress
from loregraph.surfaces.cli.commands import command, confirm, fail_after_output, mark_project, opened, yes
from loregraph.surfaces.text import wording

_QUICKLY_EMBEDDED = 1000


@command(lambda stats: output.say(f"the graph is ready at {stats.location}"), creates=True)
@click.option("--starter", is_flag=True, help="Add a few general skills to begin with.")
def init(graph: Graph, starter: bool) -> Stats:
    """Create the project's graph, and download the embedding model.

    This is optional, since the first ingest does both, and can be repeated.

    \b
    Example:
      loregraph init --starter
    """
    mark_project()
    if starter:
        graph.skills.load_starter()
    embedding = engine_of(graph).embedding
    try:
        with progress.shown() as show:
            embedding.embed(show, fill=embedding.due() <= _QUICKLY_EMBEDDED)
        if embedding.enabled and (pending := embedding.pending()):
            output.tell(f'{pending:,} passages have no vector yet; run "loregraph embed"')
    except Unavailable as error:
        output.warn(f"search will use keywords only: {error}")
    return graph.stats()


def _show_stats(stats: Stats) -> None:
    def parts(total: int, counts: dict[str, int]) -> str:
        return f"{total:,}" + f" ({', '.join(f'{n:,} {name}' for name, n in counts.items())})" * bool(counts)

    rows = [
        ("graph", f"{stats.location} ({stats.bytes / 1e6:,.1f} MB, format {stats.format})"),
        ("nodes", parts(stats.nodes, dict(stats.kinds))),
        ("edges", parts(stats.edges, dict(stats.relations))),
        ("passages", f"{stats.passages:,} ({stats.pending_vectors:,} without a vector)"),
        ("model", stats.embedding_model),
    ]
    output.table(("", ""), [*rows, *((f"root {name}", folder) for name, folder in stats.roots.items())])


@command(_show_stats)
def stats(graph: Graph) -> Stats:
    """Count what the graph holds.

    \b
    Example:
      loregraph stats --json
    """
    return graph.stats()


@command(output.diagnosis)
@click.option("--repair", is_flag=True, help="First rebuild the indexes and compute the missing vectors.")
def doctor(graph: Graph, repair: bool) -> Diagnosis:
    """Check the graph, the model, the ingested folders and the agent hosts.

    Exits with 1 when the graph is damaged.

    \b
    Example:
      loregraph doctor
    """
    from loregraph.surfaces.hosts.status import host_checks

    diagnosis = graph.doctor(repair=repair)
    if not diagnosis.ok:
        fail_after_output()
    return Diagnosis(diagnosis.ok, [*diagnosis.checks, *host_checks(click.get_current_context().obj)])


@command(lambda made: output.say(f"wrote {made.path} ({made.bytes / 1e6:,.1f} MB)"))
@click.argument("path", type=click.Path())
def backup(graph: Graph, path: str) -> Backup:
    """Copy the graph to a new file while others go on using it.

    The copy is a graph: open it with --graph, or put it in the original's place.

    \b
    Example:
      loregraph backup backups/monday.db
    """
    return graph.backup(path)


def _show_copy(copied: Copied) -> None:
    counts = (wording.count(getattr(copied, f"{name}s"), name) for name in ("node", "revision", "edge", "vector"))
    output.say(f"copied {', '.join(counts)} to {copied.location}, and verified them")


@command(_show_copy, anywhere=True)
@click.argument("source", metavar="FROM", type=click.Path())
@click.argument("target", metavar="TO", type=click.Path())
@click.option("--replace", is_flag=True, help="Erase what TO holds. Otherwise it must be empty.")
def copy(_: Graph, source: str, target: str, replace: bool) -> Copied:
    """Copy a whole graph between files and PostgreSQL, and verify it.

    Each of FROM and TO is a file or a postgresql:// URL. The copy has the ids, history, vectors and tokens.

    \b
    Example:
      loregraph copy .loregraph/graph.db elsewhere.db
    """
    with progress.shown() as show:
        return opened(creates=False, location=source).copy(target, replace=replace, progress=show)


@command(lambda taken: output.say(taken.name))
@click.argument("name", required=False)
def take(graph: Graph, name: str | None) -> Snapshot:
    """Name the graph's present state."""
    return graph.snapshots.take(name)


def _show_snapshots(taken: list[Snapshot]) -> None:
    rows = ((s.name, f"{s.taken_at:%Y-%m-%d %H:%M}", sum(s.kinds.values()), sum(s.relations.values())) for s in taken)
    output.table(("name", "time (UTC)", "nodes", "edges"), rows)


@command(_show_snapshots, name="list")
def list_snapshots(graph: Graph) -> list[Snapshot]:
    """List the snapshots."""
    return graph.snapshots.list()


def _show_difference(found: Difference) -> None:
    output.say(", ".join(f"{shift:+,} {name}" for name, shift in found.kinds.items()) or "the same number of each kind")
    nodes = (("added", found.added), ("changed", found.changed))
    rows = [(what, node.id, node.kind, wording.label(node)) for what, listed in nodes for node in listed]
    output.table(("what", "id", "kind", "title"), rows + [("removed", id, "", "") for id in found.removed])


@command(_show_difference)
@click.argument("first")
@click.argument("second", required=False)
def diff(graph: Graph, first: str, second: str | None) -> Difference:
    """Show what changed from one snapshot to a later one, or to the present."""
    return graph.snapshots.diff(first, second)


@click.group(commands=[take, list_snapshots, diff])
def snapshots() -> None:
    """Name a state of the graph, and compare two.

    \b
    Examples:
      loregraph snapshots take monday
      loregraph snapshots list
      loregraph snapshots diff monday
    """


@command(output.forgotten)
@yes
def wipe(graph: Graph, yes: bool) -> Forgotten:
    """Erase everything in the project's graph.

    Your profile stays; "profile wipe" erases that.

    \b
    Example:
      loregraph wipe --yes
    """
    stats = graph.stats()
    confirm(f"Erase all {wording.count(stats.nodes, 'node')} in {stats.location} for good?", yes)
    return graph.wipe(confirm=True)
