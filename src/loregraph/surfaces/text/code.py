"""Presents symbols, calls, impact and history."""

from collections.abc import Callable, Iterable

from loregraph.areas.code.results import Call, CoChange, CodeMap, Hierarchy, History, Impact
from loregraph.engine.write.refs import path_ref
from loregraph.model.nodes import Node
from loregraph.surfaces.text import Output
from loregraph.surfaces.text.wording import anchored, count


def _places(nodes: Iterable[Node]) -> Callable[..., str]:
    """Returns the function that writes a node's place as path:line, with its root if the roots of `nodes` differ."""
    rooted = len({node.props["root"] for node in nodes}) > 1

    def place(node: Node, line: int | None = None) -> str:
        return f"{node.source if rooted else node.props['path']}:{line or node.props['line']}"

    return place


def _name(node: Node) -> str:
    return node.title if node.parent else "(top of the file)"


def symbols(output: Output, nodes: list[Node]) -> None:
    place = _places(nodes)
    rows = ((place(node), node.kind, node.title, node.props.get("signature", "")) for node in nodes)
    output.table(("place", "kind", "name", "signature"), rows, empty="no symbols")


def callers(output: Output, calls: list[Call]) -> None:
    place = _places(end for call in calls for end in (call.caller, call.callee))
    rows = (
        (place(c.caller, c.line), f"{c.confidence:.1f}", _name(c.caller), f"{c.relation} {c.callee.title}")
        for c in calls
    )
    none = "no callers were found; a framework, a macro, a computed name or an untyped value may still reach it"
    output.table(("place", "confidence", "caller", "use"), rows, empty=none)


def callees(output: Output, calls: list[Call]) -> None:
    place = _places(end for call in calls for end in (call.caller, call.callee))
    rows = ((place(c.caller, c.line), f"{c.confidence:.1f}", c.relation, path_ref(c.callee)) for c in calls)
    output.table(("place", "confidence", "use", "callee"), rows, empty="it uses nothing that is in the graph")


def hierarchy(output: Output, found: Hierarchy) -> None:
    place = _places([found.node, *found.above, *found.below])
    below: dict[str, list[Node]] = {}
    nodes = {node.id: node for node in found.below}
    for edge in (edge for edge in found.edges if edge.from_id in nodes):
        below.setdefault(edge.to_id, []).append(nodes[edge.from_id])
    for node in reversed(found.above):
        output.say(f"^ {node.title}  {place(node)}")
    waiting, shown = [(found.node, 0)], set()
    while waiting:
        node, level = waiting.pop()
        output.say(f"{'  ' * level}{node.title}  {place(node)}")
        if node.id not in shown:
            shown.add(node.id)
            waiting += [(child, level + 1) for child in sorted(below.get(node.id, ()), key=path_ref, reverse=True)]


def _way(path: list[str]) -> str:
    names = [ref.rpartition("::")[2] for ref in path]
    return " > ".join(names if len(names) <= 3 else [names[0], f"({len(names) - 2} more)", names[-1]])


def _share(cochange: CoChange) -> str:
    return f"in {cochange.together} of the last {cochange.commits} commits"


def impact(output: Output, found: Impact) -> None:
    place = _places(affected.node for affected in found.affected)
    output.section("Changes", [(change.change, change.ref) for change in found.changes])
    rows = [(a.broken, (place(a.node, a.line), _name(a.node), f"{a.relation} {_way(a.path)}")) for a in found.affected]
    output.section("Broken", [row for broken, row in rows if broken])
    output.section("Affected", [row for broken, row in rows if not broken])
    output.section("Tests to run", [(path,) for path in found.tests])
    output.section(
        "Usually changed too", [(one.path, f"{_share(one)} to {one.changes_with}") for one in found.cochanges]
    )
    output.section("Notes", [anchored(note) for note in found.notes])
    if not found.affected:
        output.tell("nothing else is affected, as far as the graph can see")


def history(output: Output, found: History) -> None:
    heading = "Commits" if found.total == len(found.commits) else f"Commits ({len(found.commits):,} of {found.total:,})"
    output.section(heading, [(path_ref(c), str(c.date.date()), c.author or "", c.title) for c in found.commits])
    output.section(
        "Who knows it", [(a.name, count(a.commits, "commit"), f"last on {a.latest.date()}") for a in found.authors]
    )
    output.section("Often changed with it", [(one.path, _share(one)) for one in found.cochanges])
    if not found.commits:
        output.tell(f"no commit in the graph changed {found.ref}")


def overview(output: Output, found: CodeMap) -> None:
    place = _places(central.node for central in found.central)
    output.say(f"{count(found.files, 'file')}, {count(found.symbols, 'symbol')}\n")
    output.section("Communities", [(count(c.size, "file"), c.name, ", ".join(c.files[:3])) for c in found.communities])
    output.section("Central symbols", [(f"{c.score:.1f}", place(c.node), c.node.title) for c in found.central])
    output.section("Import cycles", [(count(c.size, "file"), " > ".join([*c.files, c.files[0]])) for c in found.cycles])
