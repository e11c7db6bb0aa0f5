"""What a model suggests and a person decides: fixes to skills, new versions of prompts, and new skills.

A proposal is text in a pending node. Nothing in it is ever run.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from loregraph.areas.skills import guard
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report as Tell
from loregraph.engine.write import editing
from loregraph.engine.write.refs import resolve
from loregraph.graph import Graph, engine_of
from loregraph.model.errors import Conflict, InvalidInput, quoted
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node, Ref
from loregraph.workflows import PROPOSAL
from loregraph.workflows.policy import protection
from loregraph.workflows.processed_nodes import note, seen
from loregraph.workflows.results import Report
from loregraph.workflows.runs import Done, Run, is_shown_whole, shown

_TASK = """The skill has the problems that are listed. If you can mend them from what you are given, write its new
title, its new text, or both; otherwise give neither. If it is only unverified, add how to check that it works.
Invent no fact."""


@dataclass(frozen=True)
class _Fix:
    reason: str
    title: str | None = None
    text: str | None = None


def propose(
    run: Run, type: str, title: str, body: str, reason: str, target: Node | None, because: Sequence[Node]
) -> Node:
    """It is forgotten with what it was made from."""
    props: dict[str, object] = {"type": type, "name": title, "reason": reason[:1000]}
    props["because"] = [node.id for node in because]
    props |= {"target": target.id, "revision": target.revision} if target else {}
    fields = {"title": f"Proposed {type}: {title}"[:1000], "body": body, "props": props, "lifecycle": "pending"}
    edges = [("derived_from", node, dict[str, str]()) for node in (target, *because) if node]
    return editing.add(run.engine, PROPOSAL, fields, (), None, edges)


def pending(engine: Engine) -> list[Node]:
    return [node for page in engine.pages(Filter(kinds=(PROPOSAL,), lifecycles=("pending",))) for node in page]


def decide(engine: Engine, ref: Ref, *, approved: bool) -> Node:
    """Returns what it has become, or else the proposal."""
    with engine.store.read() as tx:
        proposal = resolve(tx, ref, kind=PROPOSAL)
    if proposal.kind != PROPOSAL or "name" not in proposal.props:
        raise InvalidInput(f"{quoted(proposal.title or proposal.id)} is no model's proposal")
    if proposal.lifecycle != "pending":
        raise Conflict(f"{quoted(proposal.title)} was {proposal.status or 'undone'} already")
    made = _applied(Graph(engine), proposal) if approved else None
    status = "approved" if approved else "rejected"
    closed = editing.update(engine, proposal, {"status": status, "lifecycle": "archived"}, None)
    return made or closed


def sweep(run: Run, limit: int, tell: Tell | None) -> Report:
    """The bugged come first. A skill is looked at once for each of its revisions."""
    with run.engine.store.read() as tx:
        concerns, swept = guard.concerns_of_all(tx), seen(tx, "sweep")
        ids = (tx.nodes.ids(Filter(kinds=("skill",), status=status))[::-1] for status in ("bugged", "unverified"))
        nodes = tx.nodes.get(order := list(dict.fromkeys([*next(ids), *concerns, *next(ids)])))
    due = [
        node
        for node in map(nodes.__getitem__, order)
        if swept.get(node.id) != node.revision and not protection(run.policy, node)
    ]
    return run.each(due[:limit], lambda node: _fix(run, node, concerns.get(node.id, [])), tell)


def _fix(run: Run, skill: Node, concerns: Sequence[str]) -> Done:
    problems = [*concerns, *[f"it is {skill.status}"] * (skill.status in ("bugged", "unverified"))]
    reports = [
        {"verdict": one.verdict, "note": one.note[:1000], "evidence": one.evidence[:1000]}
        for one in run.graph.skills.log(skill, 5)
    ]
    fix = run.ask(_TASK, {"skill": shown(skill), "problems": problems, "feedback": reports}, _Fix)
    title, body = fix.title or skill.title, fix.text if fix.text and is_shown_whole(skill) else skill.body
    is_changed = (title, body) != (skill.title, skill.body)
    made = propose(run, "fix", title, body, fix.reason, skill, ()) if is_changed else None
    note(run.engine, "sweep", {skill.id: skill.revision})
    return ("proposed", f"{fix.reason} [{made.id}]") if made else ("kept", fix.reason)


def _applied(graph: Graph, proposal: Node) -> Node:
    props = proposal.props
    if props["type"] == "skill":
        made = graph.skills.add(props["name"], proposal.body, "procedure", idempotency_key=proposal.id).node
    else:
        made = graph.update(props["target"], proposal.body, title=props["name"], expected_revision=props["revision"])
    with engine_of(graph).store.read() as tx:
        reasons = tx.nodes.get(props["because"]).values()
    for reason in reasons:
        graph.link(made, "motivated_by", reason, props={"revision": made.revision})
    graph.link(made, "generated_from", proposal, props={"revision": made.revision})
    return made
