"""Turns raw traces and the inbox's submissions into skills of the four levels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from loregraph.areas.skills import traces
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report as Tell
from loregraph.language.models import Unusable
from loregraph.model.nodes import Lifecycle, Node
from loregraph.workflows.policy import protection
from loregraph.workflows.processed_nodes import note_review, seen
from loregraph.workflows.results import Report
from loregraph.workflows.runs import Done, Run, shown

_READ = 24_000  # characters
_MOST_SKILLS, _KNOWN = 6, 8
_TASK = """Decide whether the trace holds know-how that will serve again. If it holds none it is noise; if you cannot
tell, skip it. Otherwise write it as skills, without repeating those that are known:
capability: a kind of task that can be done. procedure: the steps of one.
heuristic: advice on a capability or procedure. constraint: a limit or known failure of one.
For the last two, `on` is the id of a known skill, or the title of another that you write.
A title names the general task ("Build a molecule from its formula"), never one case of it ("Build H2O")."""


@dataclass(frozen=True)
class _Skill:
    type: Literal["capability", "procedure", "heuristic", "constraint"]
    title: str
    text: str
    on: str | None = None


@dataclass(frozen=True)
class _Reading:
    reason: str
    verdict: Literal["knowledge", "noise", "skip"]
    skills: list[_Skill] | None = None


def waiting(engine: Engine, conversation: str | None, lifecycle: Lifecycle, limit: int) -> list[Node]:
    """The oldest first, and those that were skipped before last."""
    listed = traces.listed(engine, conversation, lifecycle, None)
    found = [trace for trace in reversed(listed) if "promoted_to" not in trace.props]
    with engine.store.read() as tx:
        reviews = seen(tx, "review")
    return sorted(found, key=lambda trace: reviews.get(trace.id, 0))[:limit]


def distil(run: Run, nodes: Sequence[Node], instructions: str, tell: Tell | None) -> Report:
    allowed = [node for node in nodes if not protection(run.policy, node)]
    return run.each(allowed, lambda node: _distil(run, node, instructions), tell)


def _distil(run: Run, trace: Node, instructions: str) -> Done:
    note_review(run.engine, trace)
    if len(trace.body) > _READ:
        return "skipped", f"it has more than {_READ:,} characters; promote it yourself, or submit it in parts"
    known = run.graph.skills.plan(f"{trace.title} {trace.body[:500]}", _KNOWN).hits
    data = {"trace": shown(trace, _READ), "known": [shown(hit.node, 200) for hit in known]}
    reading = run.ask(f"{_TASK}\n{instructions}".strip(), data, _Reading)
    if reading.verdict == "skip":
        return "skipped", reading.reason
    if reading.verdict == "noise":
        run.graph.update(trace, lifecycle="archived", expected_revision=trace.revision)
        return "noise", reading.reason
    drafts = [traces.Draft(one.type, one.title.strip(), one.text, one.on) for one in reading.skills or ()]
    if not 1 <= len(drafts) <= _MOST_SKILLS or not all(draft.title for draft in drafts):
        raise Unusable(f"the language model must write 1 to {_MOST_SKILLS} skills, each with a title")
    made = traces.distil(run.engine, trace, drafts)
    return "distilled", "; ".join(f"{skill.props['type']} {skill.title} [{skill.id}]" for skill in made)
