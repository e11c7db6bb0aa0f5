"""Rolls the findings under a tag up into one, which cites them."""

from collections.abc import Callable, Sequence
from itertools import islice

from loregraph.areas.findings import GOVERNED, NATIVE, ROLLUP, tags, text
from loregraph.areas.findings.results import Rollup, Synthesis
from loregraph.engine.core import Engine
from loregraph.engine.write.entries import vetted
from loregraph.engine.write.writer import Writer
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import SYSTEM, digest_of
from loregraph.model.nodes import Node, without
from loregraph.store.protocol import Transaction

_QUEUE = "topics to roll up"
_MEMBERS = Filter(kinds=(NATIVE, GOVERNED), without_statuses=("superseded",))
_DENSEST = 20
_SAMPLE = 12
_TRIES = 3
MIN_MEMBERS = 3


def queue(tx: Transaction, topics: Sequence[str]) -> None:
    if topics:
        tx.records.put(_QUEUE, dict.fromkeys(topics))


def queued(tx: Transaction) -> list[str]:
    return sorted(tx.records.all(_QUEUE))


def synthesize(
    engine: Engine, topic: str | None, least: int, *, dry_run: bool, go_on: Callable[[], None] = lambda: None
) -> Synthesis:
    """One topic, or else those that are queued, the densest, and those that have a rollup to keep true."""
    with engine.store.read() as tx:
        if topic is None:
            densest = islice(filter(tags.is_topic, tx.nodes.tags(_MEMBERS)), _DENSEST)
            kept = tx.nodes.get(tx.nodes.ids(Filter(kinds=(NATIVE,), tags=("rollup",), authors=(SYSTEM,)))).values()
            topics = [*queued(tx), *densest, *(node.props["topic"] for node in kept if "topic" in node.props)]
        else:
            topics = [topic]
    rollups = []
    for name in dict.fromkeys(topics):
        go_on()
        rollups += _roll_up(engine, name, least, dry_run)
    warnings = engine.enrich("rollups", [rollup.id for rollup in rollups if not dry_run])
    with engine.store.read() as tx:
        stored = tx.nodes.get([rollup.id for rollup in rollups if not dry_run])
    return Synthesis(
        dry_run, [replace(one, text=stored[one.id].body) if one.id in stored else one for one in rollups], warnings
    )


def _roll_up(engine: Engine, topic: str, least: int, dry_run: bool) -> list[Rollup]:
    id = digest_of(ROLLUP, topic)
    for _ in range(_TRIES):
        with engine.store.read() as tx:
            members = [member for member in tx.nodes.ids(replace(_MEMBERS, tags=(topic,))) if member != id]
            read = tx.nodes.get([id, *members[:_SAMPLE]])
            waiting = bool(tx.records.get(_QUEUE, [topic]))
        old, sample = read.get(id), [read[member] for member in members[:_SAMPLE]]
        new = _written(topic, len(members), sample, old) if len(members) >= least else None
        if old and not new and len(members) < min(least, old.props["members"]):  # it would go on quoting what has left
            new = replace(old, lifecycle="archived") if old.lifecycle == "active" else None
        changed = new is not None and (old is None or (old.body, old.lifecycle) != (new.body, new.lifecycle))
        if dry_run or not (changed or waiting) or _stored(engine, topic, new if changed else None, read):
            if not new or len(members) < least:
                return []
            return [Rollup(topic, id, len(members), [node.id for node in sample], new.body, changed)]
    return []  # its findings are changing fast, and it stays queued for the next pass


def _written(topic: str, members: int, sample: Sequence[Node], old: Node | None) -> Node:
    count = f"{members} findings" if members == len(sample) else f"the newest {len(sample)} of {members:,} findings"
    lines = [f"- [{node.id}] {node.props['type']}, {node.status}: {node.title}" for node in sample]
    words = text.composed(f"Rollup of {topic}: {count}", "\n".join(lines))
    if old and old.lifecycle == "active" and old.props.get("explains") == digest_of(words["body"]):
        return old  # with what a model has said of this very list
    own = {"topic": topic, "members": members, "sources": [node.id for node in sample]}
    own |= {"written_characters": len(words["body"])}
    node = old or Node(
        digest_of(ROLLUP, topic),
        NATIVE,
        tags=tuple(dict.fromkeys(("rollup", topic))),
        aliases=(f"rollup::{topic}",),
        props={"type": ROLLUP, "severity": "low"},
        status="open",
        author=SYSTEM,
    )
    body = text.keeping_notes(words["body"], node)
    lifecycle = node.lifecycle if body == node.body and node.updated_by != SYSTEM else "active"
    props = without(node.props, "explains") | own
    return vetted(replace(node, title=words["title"], body=body, props=props, lifecycle=lifecycle), old)


def _stored(engine: Engine, topic: str, new: Node | None, read: dict[str, Node]) -> bool:
    """Only if what was read still holds: a source that was forgotten meanwhile must not be quoted."""
    writer, id = Writer(engine, automatic=True), digest_of(ROLLUP, topic)
    draft = new and (writer.edit(read[id], new) if id in read else writer.new(new))
    with engine.store.write() as tx:
        if tx.nodes.get({*read, id}) != read:
            return False
        if draft:
            writer.save(tx, [draft])
            # The edges to earlier sources stay, so that the revisions which quote one are forgotten with it.
            for source in (node for node in read.values() if node.id != id):
                writer.link(tx, draft.node, "derived_from", source)
        tx.records.delete(_QUEUE, [topic])
    return True


def apply(engine: Engine, go_on: Callable[[], None]) -> str:
    return f"wrote {_changed(synthesize(engine, None, MIN_MEMBERS, dry_run=False, go_on=go_on))}"


def shadow(engine: Engine, go_on: Callable[[], None]) -> str:
    return f"would write {_changed(synthesize(engine, None, MIN_MEMBERS, dry_run=True, go_on=go_on))}"


def _changed(synthesis: Synthesis) -> str:
    topics = [rollup.topic for rollup in synthesis.rollups if rollup.changed]
    return text.cut(f"the rollups of {', '.join(topics)}", 500) if topics else "no rollup"


def is_applying(engine: Engine) -> bool:
    return engine.settings.rollups == "apply" and _has_findings(engine)


def is_shadowing(engine: Engine) -> bool:
    return engine.settings.rollups == "shadow" and _has_findings(engine)


def _has_findings(engine: Engine) -> bool:
    with engine.store.read() as tx:
        return len(tx.nodes.ids(_MEMBERS, MIN_MEMBERS)) == MIN_MEMBERS
