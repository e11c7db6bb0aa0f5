"""Presents skills and what is attached to them."""

from loregraph.areas.skills.results import Attached, Expansion, Feedback, Skill
from loregraph.model.nodes import Node
from loregraph.model.results import SearchResult
from loregraph.surfaces.text import Output, wording


def _row(node: Node) -> tuple[str, ...]:
    return node.props.get("slug", node.id), node.props.get("type", node.kind), node.status or "", node.title


def standing(output: Output, skill: Skill) -> None:
    output.say(f"{skill.node.props['slug']}: {skill.node.status}, trust {skill.trust:.2f}")


def whole(output: Output, skill: Skill) -> None:
    node, counts = skill.node, {"step": skill.steps, "heuristic": skill.heuristics}
    counts |= {"constraint": skill.constraints, "report": skill.feedback}
    output.line(output.styled(node.title, bold=True), output.styled(f"({node.props['type']})", dim=True))
    standing(output, skill)
    output.say(", ".join([*(wording.count(n, noun) for noun, n in counts.items()), *skill.assets]))
    if node.body:
        output.say(f"\n{node.body}")


def listing(output: Output, skills: list[Skill]) -> None:
    rows = ((*_row(s.node)[:3], f"{s.trust:.2f}", "; ".join([s.node.title, *s.warnings])) for s in skills)
    output.table(("slug", "type", "status", "trust", "title"), rows, empty="no skills")


def plan(output: Output, result: SearchResult) -> None:
    output.table(("slug", "type", "status", "title"), (_row(hit.node) for hit in result.hits), empty="no hits")


def _pages(output: Output, heading: str, nodes: list[Node]) -> None:
    for node in nodes:
        output.line(output.styled(f"{heading}{node.title}", bold=True), output.styled(node.status or "", dim=True))
        output.say(f"{node.body}\n" if node.body else "")


def attached(output: Output, found: Attached) -> None:
    _pages(output, "", found.nodes)
    output.tell(f"{len(found.nodes):,} of {found.total:,}")


def expansion(output: Output, found: Expansion) -> None:
    whole(output, found.skill)
    output.say()
    _pages(output, "Step: ", found.steps)
    _pages(output, "Heuristic: ", found.heuristics)
    _pages(output, "Constraint: ", found.constraints)


def log(output: Output, reports: list[Feedback]) -> None:
    rows = ((f"{r.at:%Y-%m-%d %H:%M}", r.agent, r.verdict, f"{r.note} {r.evidence}") for r in reports)
    output.table(("time (UTC)", "agent", "verdict", "note"), rows, empty="no feedback")


def traces(output: Output, nodes: list[Node]) -> None:
    rows = ((n.id, n.props.get("conversation", ""), n.title) for n in nodes)
    output.table(("id", "conversation", "title"), rows, empty="none")
