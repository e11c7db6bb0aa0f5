"""Commands that ask about source code."""

from collections.abc import Iterable
from typing import Any

import click

from loregraph.areas.code.results import Call, CoChange, CodeMap, Hierarchy, History, Impact, Synced
from loregraph.engine.write.refs import path_ref
from loregraph.graph import Graph
from loregraph.model import limits
from loregraph.model.nodes import Node
from loregraph.surfaces.cli import output, progress
from loregraph.surfaces.cli.commands import KINDS, command, embedding, fail_after_output
from loregraph.surfaces.cli.output import count

_ref = click.argument("ref")


def _place(node: Node, line: int | None = None) -> str:
    file = node.source if click.get_current_context().meta.get("rooted") else node.props["path"]
    return f"{file}:{line or node.props['line']}"


def _note_roots(nodes: Iterable[Node]) -> None:
    """Places are given with their roots when these differ."""
    click.get_current_context().meta["rooted"] = len({node.props["root"] for node in nodes}) > 1


def _name(node: Node) -> str:
    return node.title if node.parent else "(top of the file)"


def _show_symbols(nodes: list[Node]) -> None:
    _note_roots(nodes)
    rows = ((_place(node), node.kind, node.title, node.props.get("signature", "")) for node in nodes)
    output.table(("place", "kind", "name", "signature"), rows, empty="no symbols")


@command(_show_symbols)
@click.argument("name")
@click.option("--kind", "kinds", multiple=True, shell_complete=KINDS, help="Only function, method, class or constant.")
@click.option("--limit", type=click.IntRange(1, limits.HITS), default=20, show_default=True, help="How many.")
def find(graph: Graph, name: str, **arguments: Any) -> list[Node]:
    """Find functions, methods, classes and constants by name.

    \b
    Examples:
      loregraph code find Cart.total
      loregraph code find tax --kind function
    """
    return graph.code.find(name, **arguments)


@command(_show_symbols)
@_ref
def outline(graph: Graph, ref: str) -> list[Node]:
    """List the symbols in a file or class.

    \b
    Example:
      loregraph code outline examples/shop/cart.py
    """
    return graph.code.outline(ref)


def _show_callers(calls: list[Call]) -> None:
    _note_roots(end for call in calls for end in (call.caller, call.callee))
    rows = (
        (_place(c.caller, c.line), f"{c.confidence:.1f}", _name(c.caller), f"{c.relation} {c.callee.title}")
        for c in calls
    )
    none = "no callers were found; a framework, a macro, a computed name or an untyped value may still reach it"
    output.table(("place", "confidence", "caller", "use"), rows, empty=none)


@command(_show_callers)
@_ref
def callers(graph: Graph, ref: str) -> list[Call]:
    """List what calls or refers to a symbol.

    \b
    Example:
      loregraph code callers tax.rate
    """
    return graph.code.callers(ref)


def _show_callees(calls: list[Call]) -> None:
    _note_roots(end for call in calls for end in (call.caller, call.callee))
    rows = ((_place(c.caller, c.line), f"{c.confidence:.1f}", c.relation, path_ref(c.callee)) for c in calls)
    output.table(("place", "confidence", "use", "callee"), rows, empty="it uses nothing that is in the graph")


@command(_show_callees)
@_ref
def callees(graph: Graph, ref: str) -> list[Call]:
    """List what a symbol calls or refers to.

    \b
    Example:
      loregraph code callees examples/shop/cart.py::Cart.total
    """
    return graph.code.callees(ref)


def _show_hierarchy(found: Hierarchy) -> None:
    _note_roots([found.node, *found.above, *found.below])
    below: dict[str, list[Node]] = {}
    nodes = {node.id: node for node in found.below}
    for edge in (edge for edge in found.edges if edge.from_id in nodes):
        below.setdefault(edge.to_id, []).append(nodes[edge.from_id])
    for node in reversed(found.above):
        output.say(f"^ {node.title}  {_place(node)}")
    waiting, shown = [(found.node, 0)], set()
    while waiting:
        node, level = waiting.pop()
        output.say(f"{'  ' * level}{node.title}  {_place(node)}")
        if node.id not in shown:
            shown.add(node.id)
            waiting += [(child, level + 1) for child in sorted(below.get(node.id, ()), key=path_ref, reverse=True)]


@command(_show_hierarchy)
@_ref
def hierarchy(graph: Graph, ref: str) -> Hierarchy:
    """Show a class's bases (marked ^) and subclasses, or a method's overrides.

    \b
    Example:
      loregraph code hierarchy Cart
    """
    return graph.code.hierarchy(ref)


def _way(path: list[str]) -> str:
    names = [ref.rpartition("::")[2] for ref in path]
    return " > ".join(names if len(names) <= 3 else [names[0], f"({len(names) - 2} more)", names[-1]])


def _share(cochange: CoChange) -> str:
    return f"in {cochange.together} of the last {cochange.commits} commits"


def _show_impact(found: Impact) -> None:
    _note_roots(affected.node for affected in found.affected)
    _section("Changes", [(change.change, change.ref) for change in found.changes])
    rows = [(a.broken, (_place(a.node, a.line), _name(a.node), f"{a.relation} {_way(a.path)}")) for a in found.affected]
    _section("Broken", [row for broken, row in rows if broken])
    _section("Affected", [row for broken, row in rows if not broken])
    _section("Tests to run", [(path,) for path in found.tests])
    _section("Usually changed too", [(one.path, f"{_share(one)} to {one.changes_with}") for one in found.cochanges])
    _section("Notes", [output.anchored(note) for note in found.notes])
    if not found.affected:
        output.tell("nothing else is affected, as far as the graph can see")


@command(_show_impact)
@click.argument("ref", required=False)
@click.option("--base", metavar="BRANCH", help="Take the diff from where this branch was left.")
@click.option("--depth", type=click.IntRange(1, limits.DEPTH), default=limits.DEPTH, help="How many edges away.")
@click.option("--limit", type=click.IntRange(1, limits.RELATED_NODES), default=500, show_default=True, help="How many.")
def impact(graph: Graph, ref: str | None, **arguments: Any) -> Impact:
    """Show what a change can affect, the tests to run, and the notes on it.

    Name a symbol or a file. Without one, the change is the current git diff.

    \b
    Example:
      loregraph code impact tax.rate
    """
    return graph.code.impact(ref, **arguments)


def _show_history(found: History) -> None:
    heading = "Commits" if found.total == len(found.commits) else f"Commits ({len(found.commits):,} of {found.total:,})"
    _section(heading, [(path_ref(c), str(c.date.date()), c.author or "", c.title) for c in found.commits])
    _section(
        "Who knows it", [(a.name, count(a.commits, "commit"), f"last on {a.latest.date()}") for a in found.authors]
    )
    _section("Often changed with it", [(one.path, _share(one)) for one in found.cochanges])
    if not found.commits:
        output.tell(f"no commit in the graph changed {found.ref}")


@command(_show_history)
@_ref
@click.option("--limit", type=click.IntRange(1, limits.RELATED_NODES), default=20, show_default=True, help="How many.")
def history(graph: Graph, ref: str, limit: int) -> History:
    """List the commits of a file, folder or symbol, who knows it, and what changes with it.

    \b
    Example:
      loregraph code history tax.rate
    """
    return graph.code.history(ref, limit)


def _show_map(found: CodeMap) -> None:
    _note_roots(central.node for central in found.central)
    output.say(f"{count(found.files, 'file')}, {count(found.symbols, 'symbol')}\n")
    _section("Communities", [(count(c.size, "file"), c.name, ", ".join(c.files[:3])) for c in found.communities])
    _section("Central symbols", [(f"{c.score:.1f}", _place(c.node), c.node.title) for c in found.central])
    _section("Import cycles", [(count(c.size, "file"), " > ".join([*c.files, c.files[0]])) for c in found.cycles])


@command(_show_map, name="map")
@click.option("--root", help="Only the root of this name.")
@click.option("--limit", type=click.IntRange(1, limits.RELATED_NODES), default=10, show_default=True, help="Per list.")
def overview(graph: Graph, **arguments: Any) -> CodeMap:
    """Show the communities of files, the central symbols and the import cycles.

    \b
    Example:
      loregraph code map
    """
    return graph.code.map(**arguments)


def _section(heading: str, rows: list[Any]) -> None:
    if rows:
        output.line(output.styled(heading, bold=True))
        output.table([""] * len(rows[0]), rows)
        output.line()


@click.group(commands=[find, outline, callers, callees, hierarchy, history, impact, overview])
def code() -> None:
    """Ask about the source code: symbols, calls, impact.

    A symbol is named as total, Cart.total, cart.py::Cart.total or shop/cart.py:12.

    \b
    Examples:
      loregraph code callers tax.rate
      loregraph code impact examples/shop/tax.py
    """


def _show_synced(result: Synced) -> None:
    rows = [
        (r.state, r.folder, r.error or (f"{count(r.ingested.read, 'file')} read" if r.ingested else ""))
        for r in result.repositories
    ]
    output.table(("state", "folder", ""), rows)


@command(_show_synced, creates=True)
@click.argument("path", metavar="FILE", type=click.Path(readable=False))
@embedding
def sync(graph: Graph, path: str, embed: bool) -> Synced:
    """Clone or update the repositories that a workspace.yml lists, and ingest them.

    \b
    Example:
      loregraph workspace sync workspace.yml
    """
    with progress.shown() as show:
        result = graph.workspace.sync(path, embed, progress=show)
    if any(repository.error for repository in result.repositories):
        fail_after_output()
    return result


@click.group(commands=[sync])
def workspace() -> None:
    """Keep several repositories in one graph.

    \b
    Example:
      loregraph workspace sync workspace.yml
    """
