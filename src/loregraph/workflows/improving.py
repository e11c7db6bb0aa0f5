"""Learns from failure: a failed episode gets a critique, and critiques lead to proposed prompts and skills."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from loregraph.engine.embedding import Report as Tell
from loregraph.engine.lookups import nodes_in
from loregraph.language.models import Unusable
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.store.protocol import Transaction
from loregraph.workflows.processed_nodes import note, seen
from loregraph.workflows.proposing import propose
from loregraph.workflows.results import Report
from loregraph.workflows.runs import Done, Run, shown

_RECURRING, _LATEST, _STEPS, _LONGEST_PROMPT = 3, 30, 30, 40_000


@dataclass(frozen=True)
class _Critique:
    what_went_wrong: str
    what_to_do_instead: str


@dataclass(frozen=True)
class _Rewritten:
    reason: str
    prompt: str


@dataclass(frozen=True)
class _Need:
    title: str
    text: str
    episodes: list[str]
    """The ids of those that lacked it."""


@dataclass(frozen=True)
class _Needs:
    needs: list[_Need]


def improve(run: Run, limit: int, tell: Tell | None) -> Report:
    with run.engine.store.read() as tx:
        blameless = seen(tx, "criticise")
        failed = [one for one in nodes_in(tx, Filter(kinds=("episode",), status="failed")) if one.id not in blameless]
        ids = [episode.id for episode in failed]
        bare = [episode for episode in failed if not _critiques(tx, [episode.id])][:limit]
        used = tx.edges.of(ids, "out", relations=["uses"])
        prompts = [node for node in tx.nodes.get({edge.to_id for edge in used}).values() if node.kind == "prompt"]
        sought = seen(tx, "improve")
    needing = failed[:1] * (len(failed) >= _RECURRING and any(episode.id not in sought for episode in failed[:_LATEST]))
    steps: list[Callable[[Node], Done]] = [
        *(lambda node: _criticise(run, node) for _ in bare),
        *(lambda node: _rewrite(run, node, ids) for _ in prompts),
        *(lambda _: _find_needs(run, failed[:_LATEST]) for _ in needing),
    ]
    report = run.each([*bare, *prompts, *needing], lambda node: steps.pop(0)(node), tell)
    return replace(report, items=[item for item in report.items if item.action])


def told_of(run: Run, episode: Node) -> dict[str, Any]:
    """Of a long run, it has the last failures and the last other steps."""
    whole = run.graph.experience.run(episode)
    failures = [step for step in whole.steps if step.status == "failed"][-_STEPS // 2 :]
    others = [step for step in whole.steps if step.status != "failed"][len(failures) - _STEPS :]
    kept = {step.id for step in (*failures, *others)}
    steps = [shown(step, 500) for step in whole.steps if step.id in kept]
    with run.engine.store.read() as tx:
        undoers = tx.nodes.get([edge.to_id for edge in tx.edges.of([episode.id], "out", relations=["undone_by"])])
    files = {name: episode.props[name] for name in ("edited", "undone") if name in episode.props}
    return {
        "task": episode.body[:2000],
        "steps": steps,
        **files,
        **({"undone_for": [undoer.body[:500] for undoer in undoers.values()]} if undoers else {}),
        "outcome": whole.outcome and whole.outcome.body[:2000],
    }


def _criticise(run: Run, episode: Node) -> Done:
    task = (
        "This run of an agent counts as failed. Say what went wrong, and what to do instead. "
        "Leave both empty if nothing did, as when it provoked an error on purpose or was only interrupted."
    )
    said = run.ask(task, told_of(run, episode), _Critique)
    text = f"{said.what_went_wrong}\n{said.what_to_do_instead}".strip()
    if not text:
        note(run.engine, "criticise", {episode.id: None})
        return "kept", "nothing went wrong"
    made = run.graph.experience.critique(episode, text)
    return "criticised", f"{made.title} [{made.id}]"


def _rewrite(run: Run, prompt: Node, failed: Sequence[str]) -> Done:
    """Only for what went wrong with its present version."""
    with run.engine.store.read() as tx:
        uses = tx.edges.of([prompt.id], "in", relations=["uses"])
        episodes = {edge.from_id for edge in uses if edge.props.get("revision") == prompt.revision}.intersection(failed)
        critiques = _critiques(tx, list(episodes))[-_LATEST:]
        considered = seen(tx, "improve")
    if all(one.id in considered for one in critiques) or len(prompt.body) > _LONGEST_PROMPT:
        return "", ""
    task = (
        "Rewrite the prompt so that an agent would not make the criticised mistakes. Keep all else, and give all of it."
    )
    new = run.ask(task, {"prompt": prompt.body, "critiques": [one.body[:2000] for one in critiques]}, _Rewritten)
    if not new.prompt.strip():
        raise Unusable("the language model wrote an empty prompt")
    made = new.prompt != prompt.body and propose(run, "prompt", prompt.title, new.prompt, new.reason, prompt, critiques)
    note(run.engine, "improve", dict.fromkeys(one.id for one in critiques))
    return ("proposed", f"{made.title} [{made.id}]") if made else ("kept", new.reason)


def _find_needs(run: Run, failed: Sequence[Node]) -> Done:
    with run.engine.store.read() as tx:
        told = [shown(one, 300) | {"critiques": [c.body[:500] for c in _critiques(tx, [one.id])]} for one in failed]
        earlier = nodes_in(tx, Filter(kinds=("proposal",), props=(("type", ("skill",)),), lifecycles=None))
    known = [hit.node.title for hit in run.graph.skills.plan(" ".join(one.title for one in failed), 20).hits]
    known += [proposal.props["name"] for proposal in earlier]
    task = f"Write a skill for each need that {_RECURRING} or more of these failed episodes share, unless it is known."
    made = []
    for need in run.ask(task, {"episodes": told, "known": known}, _Needs).needs[:_RECURRING]:
        because = [episode for episode in failed if episode.id in need.episodes]
        if len(because) >= _RECURRING and need.title.strip() and need.title.casefold() not in map(str.casefold, known):
            made.append(
                propose(run, "skill", need.title, need.text, f"{len(because)} episodes lacked it", None, because)
            )
    note(run.engine, "improve", dict.fromkeys(one.id for one in failed))
    return ("proposed", "; ".join(f"{one.title} [{one.id}]" for one in made)) if made else ("", "")


def _critiques(tx: Transaction, episodes: Sequence[str]) -> list[Node]:
    found = tx.nodes.get([edge.from_id for edge in tx.edges.of(episodes, "in", relations=["critique_of"])])
    return sorted(
        (one for one in found.values() if one.lifecycle == "active"), key=lambda critique: critique.created_at
    )
