"""A finding as a reader gets it: a row, a digest, or all of it."""

from collections.abc import Sequence
from typing import Literal

from loregraph.areas.findings import CLOSED, IMPORTED, KINDS, ROLLUP, text
from loregraph.areas.findings.results import Details, Finding, Imported, News, Reply
from loregraph.engine.core import Engine
from loregraph.engine.write.anchors import anchors_of, cautions_of
from loregraph.engine.write.refs import cite, resolve_kind
from loregraph.language.dates import now
from loregraph.model.errors import InvalidInput
from loregraph.model.frozen import replace
from loregraph.model.nodes import Node, Ref
from loregraph.store.protocol import Transaction

View = Literal["lean", "compact", "full"]
STALE_DAYS = 60
_DISCREDITING = ("unobserved", "not_reproducible", "obsolete")
_LEAN = (
    *("id", "type", "status", "summary", "lifecycle", "authority", "superseded_by", "second_pass", "idle_days"),
    *("severity", "author", "agent", "date", "closure", "cautions", "notes", "imported"),
)
_FIELDS = {"row": _LEAN[:9], "lean": _LEAN, "compact": (*_LEAN, "replies_to", "tags", "score")}


def finding_at(tx: Transaction, ref: Ref) -> Node:
    return resolve_kind(tx, ref, *KINDS)


def idle_days(node: Node) -> int | None:
    """Since its last write, if it is open and that is too long ago."""
    idle = now() - node.updated_at
    stale = (node.status, node.lifecycle) == ("open", "active") and idle.total_seconds() > STALE_DAYS * 86_400
    return idle.days if stale else None


def whole(engine: Engine, tx: Transaction, nodes: Sequence[Node]) -> list[Finding]:
    """With every field but the details."""
    every = cautions_of(tx, engine.schema, nodes)
    edges = tx.edges.of([node.id for node in nodes], "out", relations=["replies_to"])
    replying = {edge.from_id: Reply(edge.to_id, str(edge.props.get("stance", "extend"))) for edge in edges}
    cautions = {id: [one for one in found if one.startswith("about ")] for id, found in every.items()}
    return [_whole(node, [*cautions[node.id], *doubts(tx, node)], replying.get(node.id)) for node in nodes]


def discredit(node: Node) -> str:
    """Why a finding can no longer be relied on, if so."""
    if node.status in ("disputed", "superseded"):
        return str(node.status)
    return f"closed as {closure}" if (closure := node.props.get("closure")) in _DISCREDITING else ""


def doubts(tx: Transaction, node: Node) -> list[str]:
    """What has happened to the grounds of a governed claim."""
    if not (receipt := node.props.get("receipt")):
        return []
    grounds = tx.nodes.get(receipt["evidence"])
    states = {
        id: "gone" if not (one := grounds.get(id)) or one.lifecycle == "gone" else discredit(one)
        for id in receipt["evidence"]
    }
    return [f"its evidence {id} is {state}" for id, state in states.items() if state]


def _whole(node: Node, cautions: Sequence[str], replies_to: Reply | None) -> Finding:
    props, details, idle = node.props, text.details_of(node), idle_days(node)
    return replace(
        row(node),
        severity=props["severity"],
        author=node.author,
        agent=props.get("agent"),
        date=str(node.date.date()),
        closure=props.get("closure", "undeclared" if node.status in CLOSED else None),
        cautions=(*cautions, *([_staleness(node, idle)] if idle else ())),
        notes=text.notes_in(details),
        imported=Imported("unreviewed", (now() - node.created_at).days) if node.kind == IMPORTED else None,
        replies_to=replies_to,
        tags=node.tags,
        details_characters=len(details) or None,
        evidence=props.get("evidence"),
        receipt=props.get("receipt"),
        file=props.get("file"),
        created_at=node.created_at,
        updated_at=node.updated_at,
        revision=node.revision,
    )


def row(node: Node) -> Finding:
    successors = tuple(node.props.get("superseded_by", ()))
    fields = (node.id, node.props["type"], node.status or "open", node.title, node.lifecycle, node.kind, successors)
    return Finding(*fields, idle_days=idle_days(node))


def _staleness(node: Node, days: int) -> str:
    durable = node.permanent or node.props["type"] in ("insight", ROLLUP)  # for which open is the resting status
    return f"{'last written' if durable else 'still open, and last written'} {days} days ago; verify it before use"


def reduced(finding: Finding, view: str, longest: int) -> Finding:
    """With the fields of a view, or of a `row`, and its summary cut."""
    if view != "full":
        finding = Finding(**{name: getattr(finding, name) for name in _FIELDS[view]})
    if view == "lean" and finding.idle_days:  # the answer explains the number once
        finding = replace(finding, cautions=finding.cautions[:-1])
    if view == "lean" and finding.severity == "medium":
        finding = replace(finding, severity=None)
    return replace(finding, summary=text.cut(finding.summary, longest))


def details(engine: Engine, ref: Ref, offset: int, length: int, news: News | None) -> Details:
    with engine.store.read() as tx:
        node = finding_at(tx, ref)
        edges = sorted(tx.edges.of([node.id], "in", relations=["replies_to"]), key=lambda e: e.valid_from or now())
        about = [cite(tx, anchor.target) for anchor in anchors_of(tx, [node.id])[node.id]]
        (finding,) = whole(engine, tx, [node])
    stored = text.details_of(node)
    if offset > len(stored):
        raise InvalidInput(
            f"the details of {node.id} have {len(stored):,} characters, so offset {offset:,} is past them"
        )
    replies = [Reply(edge.from_id, str(edge.props.get("stance", "extend"))) for edge in edges]
    end = offset + length
    return Details(finding, stored[offset:end], offset, end if end < len(stored) else None, replies, about, news)
