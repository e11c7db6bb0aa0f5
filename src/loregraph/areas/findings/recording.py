"""Stores and changes findings. `rules` checks each write on its way."""

from collections.abc import Mapping, Sequence
from typing import Any, get_args

from loregraph.areas.findings import CLOSED, NATIVE, Stance, digests, duplicates, identity, notices, rollups, tags, text
from loregraph.areas.findings.results import Reply, Saved
from loregraph.engine.core import Engine
from loregraph.engine.write import editing
from loregraph.engine.write.entries import safe
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import now
from loregraph.model import checks, limits
from loregraph.model.errors import Denied, InvalidInput
from loregraph.model.nodes import Node, Ref

_CROWD = 3


def store(
    engine: Engine,
    summary: str,
    details: str,
    given_tags: object,
    props: Mapping[str, Any],
    about: Sequence[Ref] = (),
    idempotency_key: str | None = None,
    *,
    supersedes: Ref | None = None,
    replies_to: tuple[Ref, Stance] | None = None,
) -> Saved:
    identity.admit(engine)
    words, labels = text.composed(summary, details), tags.normalised(given_tags)
    edges = _edges(engine, supersedes, replies_to)
    answered = {target.id for _, target, _ in edges}
    alike = [node for node in duplicates.near(engine, safe(words["title"])) if node.id not in answered]
    topics = _crowded_topics(labels, alike)
    fields = words | {"tags": labels, "props": props}
    node = editing.add(engine, NATIVE, fields, about, idempotency_key, edges, lambda tx: rollups.queue(tx, topics))
    alike = [other for other in alike if other.id != node.id]  # a retry finds its first try
    hints = []
    if len(alike) >= _CROWD:
        hints.append("several open findings say much the same; supersede or resolve them, as a rollup leaves them open")
    if (fleeting := tags.EPHEMERAL.intersection(labels)) and not node.permanent:
        hints.append(f"with the tag {min(fleeting)}, a cleanup archives it after a week")
    reply = next((Reply(target.id, given["stance"]) for name, target, given in edges if name == "replies_to"), None)
    return Saved(node, None, reply, list(map(digests.row, alike)), topics, hints, notices.news(engine))


def _edges(
    engine: Engine, supersedes: Ref | None, replies_to: tuple[Ref, Stance] | None
) -> list[tuple[str, Node, dict[str, str]]]:
    edges: list[tuple[str, Node, dict[str, str]]] = []
    with engine.store.read() as tx:
        if replies_to:
            stance = checks.one_of("stance", replies_to[1], get_args(Stance))
            edges.append(("replies_to", digests.finding_at(tx, replies_to[0]), {"stance": stance}))
            supersedes = edges[0][1] if stance == "supersedes" else supersedes
        if supersedes is not None:
            edges.append(("supersedes", old := digests.finding_at(tx, supersedes), {}))
            if marks := tags.PERMANENT.intersection(old.tags):
                raise Denied(f"{old.id} is tagged {min(marks)}; store the new finding, and then call supersede")
    return edges


def _crowded_topics(labels: Sequence[str], alike: Sequence[Node]) -> list[str]:
    topics = list(filter(tags.is_topic, labels)) if len(alike) >= _CROWD else []
    return [topic for topic in topics if any(topic in node.tags for node in alike)] or topics


def update(engine: Engine, ref: Ref, given: Mapping[str, Any], expected_revision: int | None) -> Saved:
    stated = {name: value for name, value in given.items() if value is not None}
    if not stated:
        raise InvalidInput(f"nothing to update; give one of {', '.join(given)}")
    fields = {name: stated[name] for name in ("status",) if name in stated}
    fields |= {"tags": tags.normalised(stated["tags"])} if "tags" in stated else {}
    props = {name: stated[name] for name in ("type", "severity", "closure", "evidence") if name in stated}
    if "status" in stated:
        checks.text("status", stated["status"], limits.NAME_CHARACTERS)
    if "notes" in stated:
        checks.text("notes", stated["notes"], limits.BODY_CHARACTERS)

    def changes_to(old: Node) -> dict[str, Any]:
        if "closure" in stated and stated.get("status") in ("open", "disputed"):
            raise InvalidInput(f"a finding that is {stated['status']} takes no closure class")
        words = {"title": old.title, "body": old.body}
        if "summary" in stated or "details" in stated:
            words = text.composed(stated.get("summary", old.title), stated.get("details", text.details_of(old)))
        if "notes" in stated:
            words["body"] = text.with_notes(words["body"], stated["notes"], engine.caller.credited, now())
        other_class = stated.get("closure") not in (None, old.props.get("closure"))  # the old evidence is not for it
        return fields | words | {"props": ({"evidence": None} if other_class else {}) | checks.props(props)}

    with engine.store.read() as tx:
        node = digests.finding_at(tx, ref)
    return saved(engine, editing.revise(engine, node, changes_to, expected_revision))


def supersede(engine: Engine, ref: Ref, by: Ref) -> Saved:
    with engine.store.write() as tx:
        old = digests.finding_at(tx, ref)
        Writer(engine).link(tx, digests.finding_at(tx, by), "supersedes", old)
        old = digests.finding_at(tx, old)
    return saved(engine, old)


def saved(engine: Engine, node: Node) -> Saved:
    closure, hints = node.props.get("closure"), []
    if node.status in CLOSED and closure is None:
        hints.append("no closure class was declared; an update with only a closure adds one")
    if node.status == "superseded" and "superseded_by" not in node.props:
        hints.append("no successor is named; supersede names one")
    return Saved(node, closure, None, [], [], hints, notices.news(engine))
