"""Traces: what agents note in passing, and what waits in the inbox. Either can be promoted to a skill."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from loregraph.areas.skills.know_do_graph import PENDING
from loregraph.areas.skills.pages import skill_at
from loregraph.engine.core import Engine
from loregraph.engine.lookups import nodes_in
from loregraph.engine.write import editing
from loregraph.engine.write.entries import safe
from loregraph.engine.write.refs import resolve
from loregraph.engine.write.revisions import expect
from loregraph.engine.write.writer import Writer
from loregraph.language.names import name_key
from loregraph.model import checks, limits
from loregraph.model.errors import Conflict, InvalidInput, quoted
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import random_id
from loregraph.model.nodes import Lifecycle, Node, Ref

ATTACHING = {"heuristic": "heuristic_for", "constraint": "constraint_on"}


class Draft(NamedTuple):
    type: str
    title: str
    body: str
    on: str | None
    """For a heuristic or constraint, a skill's ref or another draft's title."""


def note(
    engine: Engine,
    body: str,
    conversation: str,
    tags: Sequence[str],
    props: Mapping[str, Any],
    *,
    title: str = "",
    pending: bool = False,
    key: str | None = None,
) -> Node:
    known = {name: value for name, value in props.items() if value is not None} | {"conversation": _name(conversation)}
    fields = {"body": body, "title": title, "tags": tags, "props": known, "lifecycle": "pending" if pending else None}
    return editing.add(engine, "trace", fields, (), key)


def listed(engine: Engine, conversation: str | None, lifecycle: Lifecycle, limit: int | None) -> list[Node]:
    of = () if conversation is None else (("conversation", (_name(conversation),)),)
    with engine.store.read() as tx:
        return nodes_in(tx, Filter(kinds=("trace",), props=of, lifecycles=(lifecycle,)), limit)


def promote(
    engine: Engine, ref: Ref, type: str, title: str, tags: Sequence[str], expected_revision: int | None = None
) -> Node:
    """Promoting twice gives the same skill. A submission is archived, since its skill says the same."""
    with engine.store.read() as tx:
        trace = resolve(tx, ref, kind="trace")
    if trace.kind == "skill" and "provenance" in trace.props:
        return trace
    if trace.lifecycle == "cold":
        raise InvalidInput(f"{quoted(trace.title or trace.id)} was rejected; set its lifecycle to pending first")
    if trace.kind != "trace":
        raise InvalidInput(f"{quoted(trace.title or trace.id)} is not a trace; its kind is {trace.kind}")
    tags = (*(tag for tag in trace.tags if tag != PENDING), *checks.several("tags", tags))
    skill = replace(_skill_from(trace, type, title or trace.title, trace.body), tags=tags, author=trace.author)
    writer = Writer(engine)
    draft = writer.new(skill)
    with engine.store.write() as tx:
        trace = resolve(tx, trace)
        if earlier := tx.nodes.get([str(trace.props.get("promoted_to"))]):
            return next(iter(earlier.values()))
        expect(trace, expected_revision)
        lifecycle = "archived" if trace.lifecycle == "pending" else trace.lifecycle
        writer.save(tx, [draft, writer.edit(trace, _promoted(trace, skill, lifecycle))])
        writer.link(tx, draft.node, "generated_from", trace)
    return draft.node


def _skill_from(trace: Node, type: str, title: str, body: str) -> Node:
    provenance = {"trace": trace.id, "conversation": trace.props.get("conversation")}
    return Node(random_id(), "skill", title, body, props={"type": type, "provenance": provenance})


def _promoted(trace: Node, skill: Node, lifecycle: Lifecycle) -> Node:
    return replace(trace, props={**trace.props, "promoted_to": skill.id}, lifecycle=lifecycle)


def _name(conversation: str) -> str:
    return safe(checks.text("conversation", conversation, limits.TITLE_CHARACTERS).strip())


def distil(engine: Engine, trace: Node, drafts: Sequence[Draft]) -> list[Node]:
    """Puts skills in a trace's place, all or none, and archives it."""
    writer = Writer(engine)
    pages = [writer.new(_skill_from(trace, type, title, body)) for type, title, body, _ in drafts]
    skills = [page.node for page in pages]
    made, away = {skill.title: skill for skill in skills}, writer.edit(trace, _promoted(trace, skills[0], "archived"))
    with engine.store.write() as tx:
        if resolve(tx, trace) != trace:
            raise Conflict(f"the trace {trace.id} has changed meanwhile")
        named = (label for labels in tx.nodes.named(list(map(name_key, made))).values() for label in labels)
        if same := next((label for label in named if label.kind == "skill" and label.lifecycle == "active"), None):
            raise Conflict(f"there is a skill {quoted(same.title)} already; add to that one")
        writer.save(tx, [*pages, away])
        for skill, draft in zip(skills, drafts, strict=True):
            writer.link(tx, skill, "generated_from", trace)
            if draft.type in ATTACHING:
                target = made.get(draft.on or "") or skill_at(
                    tx, checks.text(f"what a {draft.type} is on", draft.on or "", limits.REF_CHARACTERS)
                )
                if target.props["type"] in ATTACHING:
                    raise InvalidInput(f"a {draft.type} is on a capability or procedure, not on {quoted(target.title)}")
                writer.link(tx, skill, ATTACHING[draft.type], target)
    return skills
