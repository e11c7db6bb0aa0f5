"""Checks a graph in four tiers: what it can fix, what is broken, what could be better, and what is a disaster."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from typing import Any, get_args

from loregraph.areas.upkeep.results import Issue, Measured, Tier, Validation
from loregraph.engine.core import Engine
from loregraph.engine.lookups import stored_value
from loregraph.engine.manifest import Orders, Outcome, handlers_of
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import now
from loregraph.language.names import name_key, title_from
from loregraph.model.batches import batches
from loregraph.model.filters import Filter
from loregraph.model.ids import random_id
from loregraph.model.nodes import LIVING, Node
from loregraph.model.schema import Schema
from loregraph.store.values import Label, Tie
from loregraph.system.graph_algorithms import largest_part, network_of

_TREND = "validation"
_RUNS_KEPT, _IDS_SHOWN, _BATCH = 100, 10, 500
_ENOUGH_TO_JUDGE = 50  # nodes
_HUB = 10  # edges
_SHARES = ("confidence", "certainty")
_ALARM_LASTS = timedelta(days=7)
_SAYS_NOTHING = frozenset({"todo", "tbd", "n-a", "none", "unknown", "description", "no-description", "placeholder"})
_Found = dict[str, list[str]]
"""The ids of the nodes that have each issue."""


def validate(engine: Engine, *, dry_run: bool) -> Validation:
    schema = engine.current_schema(at_once=True)
    named, ranged = (
        set(schema.with_subkinds(kinds)) for kinds in (["entity", "concept"], ["belief", "evidence", "fact"])
    )
    with engine.store.read() as tx:
        labels, ties = tx.nodes.labels(Filter(lifecycles=LIVING)), tx.edges.ties()
        stated = [label for label in labels if label.origin == "stated" and label.lifecycle == "active"]
        looked_at = [
            x.id
            for x in stated
            if x.kind in named or x.kind in ranged or x.kind not in schema.kinds or not (x.title or x.parent)
        ]
        nodes = list(tx.nodes.get(looked_at).values())
        runs = stored_value(tx, _TREND, _TREND, [])
    earlier = [replace(Measured(**run), at=datetime.fromisoformat(run["at"])) for run in runs]
    mended = {node.id: (node, fixes) for node in nodes if (fixes := _fixes(schema, node, ranged))}
    renamed = _renamed(schema, ties)
    passing = {kind.name for kind in schema.kinds.values() if kind.fades or kind.secondary or kind.background}
    lasting = [label.id for label in labels if label.kind not in passing]
    connected = largest_part(network_of(lasting, ties)) / max(1, len(lasting))
    fixable = {what: [id for id, (_, fixes) in mended.items() if field in fixes] for field, what in _FIXED.items()}
    fixable["edges stored under another name for their relation"] = [tie[0] for tie in ties if tie[1] in renamed]
    found: dict[Tier, _Found] = {
        "fix": fixable,
        "integrity": _integrity(schema, labels, ties, {*mended}, renamed),
        "quality": _quality([node for node in nodes if node.kind in named], ties),
    }
    issues = [
        Issue(tier, what, len(ids), ids[:_IDS_SHOWN]) for tier in found for what, ids in found[tier].items() if ids
    ]
    issues += [Issue("fatal", message, 1, []) for message in _disasters(earlier, len(lasting), connected)]
    totals = {tier: sum(issue.count for issue in issues if issue.tier == tier) for tier in get_args(Tier)}
    present = Measured(now(), len(lasting), len(ties), round(connected, 3), **totals)
    trend = (
        earlier if earlier and replace(earlier[-1], at=present.at) == present else [*earlier[1 - _RUNS_KEPT :], present]
    )
    if not dry_run:
        _mend(engine, list(mended.values()), renamed)
        with engine.store.write() as tx:
            tx.records.put(_TREND, {_TREND: [asdict(run) | {"at": run.at.isoformat()} for run in trend]})
    return Validation(not totals["integrity"] and not totals["fatal"], issues, trend)


_FIXED = {
    "kind": "nodes stored under another name for their kind",
    "title": "nodes without a name",
    "props": f"nodes with a {' or '.join(_SHARES)} outside 0 to 1",
}


def _fixes(schema: Schema, node: Node, ranged: set[str]) -> dict[str, Any]:
    fixes: dict[str, Any] = {}
    meant = (
        kind
        for kind in schema.kinds.values()
        if node.kind in kind.aliases.split() and not (handlers_of(kind).indexing or handlers_of(kind).derive)
    )
    if node.kind not in schema.kinds and (kind := next(meant, None)):
        fixes["kind"] = kind.name
    is_nameless = not node.title and not node.parent and not schema.kinds[node.kind].append_only
    if is_nameless and (title := title_from(node.body)):
        fixes["title"] = title
    shares = ((name, node.props.get(name)) for name in _SHARES if node.kind in ranged)
    if wrong := {
        name: min(1, max(0, value)) for name, value in shares if isinstance(value, int | float) and not 0 <= value <= 1
    }:
        fixes["props"] = {**node.props, **wrong}
    return fixes


def _renamed(schema: Schema, ties: Sequence[Tie]) -> dict[str, str]:
    unknown = {tie[1] for tie in ties} - schema.relations.keys()
    return {
        alias: r.name
        for r in schema.relations.values()
        for alias in unknown.intersection(r.aliases.split())
        if not r.managed
    }


def _mend(engine: Engine, mended: Sequence[tuple[Node, Mapping[str, Any]]], renamed: Mapping[str, str]) -> None:
    """The earlier state stays in the node's history."""
    writer = Writer(engine, automatic=True)
    for batch in batches(mended, _BATCH):
        drafts = [writer.edit(node, replace(node, **fixes)) for node, fixes in batch]
        with engine.store.write() as tx:
            writer.save(tx, drafts)
    if renamed:
        with engine.store.write() as tx:
            edges = tx.edges.having(renamed)
            writer.restate(tx, [replace(edge, valid_to=now()) for edge in edges])
            writer.restate(tx, [replace(edge, id=random_id(), relation=renamed[edge.relation]) for edge in edges])


def _integrity(
    schema: Schema, labels: Sequence[Label], ties: Sequence[Tie], mended: set[str], renamed: Mapping[str, str]
) -> _Found:
    living = {label.id for label in labels}
    dangling = [tie for tie in ties if tie[1] != "about" and not (tie[0] in living and tie[2] in living)]
    unknown = [tie for tie in ties if tie[1] not in schema.relations and tie[1] not in renamed]
    twice = Counter(tie[:3] for tie in ties if tie[3] == "stated")
    strange = [label.id for label in labels if label.kind not in schema.kinds and label.id not in mended]
    return {
        "nodes of a kind that the schema lacks": strange,
        "parts whose whole is missing": [x.id for x in labels if x.parent and x.parent not in living],
        "edges of a relation that the schema lacks": [tie[0] for tie in unknown],
        "edges to or from what its source has dropped": [t[0] if t[0] in living else t[2] for t in dangling],
        "edges that are stated twice": [fact[0] for fact, count in twice.items() if count > 1],
    }


def _quality(things: Sequence[Node], ties: Sequence[Tie]) -> _Found:
    degrees = Counter(end for tie in ties for end in (tie[0], tie[2]))
    short, hubs = [n for n in things if len(n.body) < 20], [n for n in things if degrees[n.id] >= _HUB]
    return {
        "entities and concepts without an edge": [node.id for node in things if not degrees[node.id]],
        "stated edges from a node to itself": [tie[0] for tie in ties if tie[0] == tie[2] and tie[3] == "stated"],
        "descriptions that say nothing": [n.id for n in short if name_key(n.body).replace("/", "-") in _SAYS_NOTHING],
        "much-linked nodes without a description": [n.id for n in hubs if n.body.strip() in ("", n.title)],
    }


def _disasters(earlier: Sequence[Measured], nodes: int, connected: float) -> Iterator[str]:
    """Against the last sound run: a graph that is new, or has always been scattered, is as it should be."""
    sound = [run for run in earlier if not run.fatal or run.at < now() - _ALARM_LASTS]
    if not sound or (last := sound[-1]).nodes < _ENOUGH_TO_JUDGE:
        return
    if 2 * nodes < last.nodes:
        yield f"it has {nodes:,} nodes, and had {last.nodes:,} on {last.at.date()}"
    elif last.connected >= 0.5 > connected and 2 * connected * nodes < last.connected * last.nodes:
        yield f"it has fallen apart: its largest part holds {connected:.0%} of it, and held {last.connected:.0%}"


def as_chore(engine: Engine, orders: Orders) -> Outcome:
    issues = validate(engine, dry_run=orders.dry_run).issues
    notes = [f"{issue.tier}: {issue.message}" + f": {issue.count:,}" * bool(issue.ids) for issue in issues]
    return Outcome(sum(issue.count for issue in issues if issue.tier == "fix"), notes=notes)
