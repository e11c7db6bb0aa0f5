"""A bundle is a page with all that belongs to it, as plain data. Every import and export goes through bundles.

It has a node's fields by name, and `assets`, `feedback` and `edges`, each a list of the like.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple, get_args

from loregraph.areas.skills import Verdict, verification
from loregraph.areas.skills.assets import asset_node, assets_of, check_apart, checked_path
from loregraph.engine.core import Engine
from loregraph.engine.write.entries import safe, vetted_edge
from loregraph.engine.write.writer import Draft, Writer
from loregraph.language.dates import now, parse_time
from loregraph.language.names import title_from
from loregraph.model import checks, limits
from loregraph.model.batches import batches
from loregraph.model.errors import InvalidInput, quoted
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.model.nodes import LIVING, Edge, Node
from loregraph.store.protocol import Transaction

Bundle = dict[str, Any]

_FIELDS = ("id", "kind", "title", "body", "tags", "aliases", "props", "status", "lifecycle", "author", "permanent")
_TIMES = ("created_at", "updated_at", "occurred_at")
_PARTS = ("assets", "feedback", "edges")
_BATCH = 500


class Unpacked(NamedTuple):
    drafts: list[Draft]
    """The page first."""
    edges: list[Edge]


class Stored(NamedTuple):
    pages: int
    edges: int
    warnings: list[str]


def bundles_of(tx: Transaction, nodes: Sequence[Node], *, edges: bool = True) -> list[Bundle]:
    ids = [node.id for node in nodes]
    bundles: dict[str, Bundle] = {node.id: _fields(node) | {part: [] for part in _PARTS} for node in nodes}
    for asset in sorted(assets_of(tx, ids), key=lambda asset: asset.title):
        bundles[asset.parent or ""]["assets"].append(
            {"path": asset.title, "content": asset.body, "props": dict(asset.props)}
        )
    reports = verification.reports_on(tx, ids)
    notes = tx.nodes.get([edge.from_id for made in reports.values() for edge in made])
    for id, made in reports.items():
        for edge, node in ((edge, notes[edge.from_id]) for edge in made):
            said = {"id": node.id, "note": node.body, "author": node.author, "at": node.date.isoformat()}
            bundles[id]["feedback"].append({**node.props, **edge.props, **said})
    leaving = tx.edges.of(ids, "out", origin="stated") if edges else []
    for edge in sorted(leaving, key=lambda edge: edge.valid_from or now()):
        at = (edge.valid_from or now()).isoformat()
        stated = {"id": edge.id, "relation": edge.relation, "to": edge.to_id, "confidence": edge.confidence}
        bundles[edge.from_id]["edges"].append(stated | {"props": dict(edge.props), "author": edge.author, "at": at})
    return list(bundles.values())


def unpacked(engine: Engine, bundle: Mapping[str, Any]) -> Unpacked:
    """Checked, and ready to store."""
    writer = Writer(engine)
    try:
        drafts = [writer.new(_node(engine, bundle))]
        node = drafts[0].node
        edges = [_edge(engine, node, edge) for edge in bundle.get("edges", ())]
        for asset in {asset["path"]: asset for asset in bundle.get("assets", ())}.values():
            part = asset_node(node, checked_path(asset["path"]), asset["content"], asset.get("props", {}))
            drafts.append(writer.new(_beside(node, part)))
        check_apart([draft.node.title for draft in drafts[1:]])
        for number, report in enumerate(bundle.get("feedback", ())):
            part, edge = _report(node, report, number)
            drafts.append(writer.new(part))
            edges.append(edge)
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
        raise InvalidInput(f"a field is missing or of the wrong kind ({error!r})") from None
    return Unpacked(drafts, edges)


def store(engine: Engine, pages: Sequence[Unpacked]) -> Stored:
    """Adds the pages and edges that are not there."""
    writer, added = Writer(engine), 0
    for batch in batches(pages, _BATCH):
        with engine.store.write() as tx:
            for page, *parts in (one.drafts for one in batch):  # singly, for their slugs' sake
                if writer.save(tx, [page], unless_forgotten=True):
                    writer.save(tx, parts)
                    added += 1
    edges = {(edge.from_id, edge.relation, edge.to_id): edge for page in pages for edge in page.edges}
    with engine.store.write() as tx:
        there = set(tx.nodes.ids(Filter(ids=tuple({id for ends in edges for id in ends[::2]}), lifecycles=LIVING)))
        held = {(edge.from_id, edge.relation, edge.to_id) for edge in tx.edges.of(there, "out", origin="stated")}
        fresh, warnings = writer.add_edges(tx, [edge for ends, edge in edges.items() if ends not in held])
    if loose := sum(start in there and end not in there for start, _, end in edges):
        warnings.append(f"{loose:,} edges were left out, since their targets are not in this graph")
    return Stored(added, sum(edge.relation != "feedback_on" for edge in fresh), warnings)


def _fields(node: Node) -> Bundle:
    fields = {name: getattr(node, name) for name in _FIELDS}
    fields |= {"tags": list(node.tags), "aliases": list(node.aliases), "props": dict(node.props)}
    return fields | {name: time.isoformat() for name in _TIMES if (time := getattr(node, name))}


def _node(engine: Engine, bundle: Mapping[str, Any]) -> Node:
    if unknown := [str(name) for name in bundle if name not in (*_FIELDS, *_TIMES, *_PARTS)]:
        known = "title, body, tags, aliases, status, and props with its type"
        raise InvalidInput(f"a page has no field {quoted(unknown[0])}; the usual ones are {known}")
    given: dict[str, Any] = {"kind": "skill", "author": engine.caller.author} | {
        name: bundle[name] for name in _FIELDS if name in bundle
    }
    given.setdefault("title", title_from(str(given.get("body", ""))))
    made = _time(bundle.get("created_at"))
    node = Node(**given, created_at=made, updated_at=_time(bundle.get("updated_at") or made))
    checks.one_of("kind", node.kind, ("skill", "trace"))
    checks.one_of("lifecycle", node.lifecycle, LIVING)
    if not _id(node.id) or not (node.title or node.body):
        raise InvalidInput("a page needs a title or a body")
    if node.kind == "trace":
        checks.text("a trace's conversation", node.props.get("conversation", "none"), limits.TITLE_CHARACTERS)
    occurred = bundle.get("occurred_at")
    return replace(node, occurred_at=occurred and _time(occurred), permanent=bool(node.permanent))


def _beside(page: Node, part: Node) -> Node:
    made = page.created_at
    return replace(part, author=page.author, lifecycle=page.lifecycle, created_at=made, updated_at=made)


def _report(page: Node, report: Mapping[str, Any], number: int) -> tuple[Node, Edge]:
    verdict = checks.one_of("verdict", report["verdict"], get_args(Verdict))
    agent = str(report.get("agent") or "unknown")
    id, at = _id(report.get("id") or digest_of("feedback", page.id, str(number))), _time(report.get("at"))
    props = {"verdict": verdict, "evidence": str(report.get("evidence") or ""), "agent": agent}
    note, author = report.get("note") or "", report.get("author", agent)
    node = Node(id, "feedback", body=note, props=props, author=author, created_at=at, updated_at=at)
    witness, digest = str(report.get("witness", safe(agent).casefold())), str(report.get("digest", page.digest))
    said = {"verdict": verdict, "witness": witness, "own": bool(report.get("own")), "digest": digest}
    edge = Edge(digest_of(id, page.id), id, "feedback_on", page.id, props=said, author=node.author, valid_from=at)
    return node, vetted_edge(edge)


def _edge(engine: Engine, page: Node, edge: Mapping[str, Any]) -> Edge:
    relation, target = engine.schema.relation(edge["relation"]).name, _id(edge["to"])
    props, author = edge.get("props") or {}, edge.get("author")
    if relation == "feedback_on" or (relation == "about" and "digest" not in props):
        raise InvalidInput(f"an edge {relation} cannot be imported like this")
    id, weight = _id(edge.get("id") or digest_of(page.id, relation, target, "stated")), float(edge.get("confidence", 1))
    confidence = min(weight, 1.0) if weight > 0 else 0.0
    return vetted_edge(
        Edge(id, page.id, relation, target, "stated", props, author, None, confidence, _time(edge.get("at")))
    )


def _id(value: object) -> str:
    id = checks.text("an id", value, limits.NAME_CHARACTERS)
    if not id.isprintable() or id != id.strip() or "/" in id:
        raise InvalidInput("an id must be printable, with no slash and no space around it")
    return id


def _time(value: Any) -> datetime:
    return now() if value is None else parse_time(value)
