"""A chosen part of a graph, for someone else's, where it arrives as imported context."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field, TypeAdapter, ValidationError

from loregraph.areas.exchange import SAID, lines
from loregraph.areas.exchange.mappings import open_relation
from loregraph.areas.exchange.results import Bundle, Taken
from loregraph.engine.core import Engine
from loregraph.engine.lookups import ends_of
from loregraph.engine.retrieval.request import request_for
from loregraph.engine.retrieval.search import search
from loregraph.engine.write.entries import safe_body
from loregraph.engine.write.refs import resolve
from loregraph.engine.write.writer import Draft, Writer
from loregraph.language.dates import now, parse_time
from loregraph.language.names import title_from
from loregraph.model import limits
from loregraph.model.errors import Conflict, Denied, InvalidInput, NotFound, quoted
from loregraph.model.filters import Filter
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Edge, Node, Ref, is_concluded, without
from loregraph.model.plain import plain
from loregraph.store.protocol import Transaction

_BUNDLE, _TAG = "bundle", "source-bundle-memory"
_PROFILE = "trait"
_PIECE = limits.DETAILS_BYTES // 5  # characters, which take four bytes at most
_HITS = 20
_Name = Annotated[str, Field(max_length=limits.TITLE_CHARACTERS)]


@dataclass(frozen=True)
class _Header:
    type: Literal["bundle"]
    sender: _Name
    made_at: AwareDatetime


@dataclass(frozen=True)
class _Node:
    type: Literal["node"]
    id: _Name
    kind: _Name
    title: _Name
    body: str
    date: AwareDatetime
    tags: list[_Name] = field(default_factory=list)
    props: dict[str, Any] = field(default_factory=dict)
    status: _Name | None = None
    author: _Name | None = None
    source: str | None = None


@dataclass(frozen=True)
class _Edge:
    type: Literal["edge"]
    from_id: _Name
    relation: _Name
    to_id: _Name
    confidence: Annotated[float, Field(ge=0, le=1)] = 1.0


_LINE: TypeAdapter[_Header | _Node | _Edge] = TypeAdapter(
    Annotated[_Header | _Node | _Edge, Field(discriminator="type")]
)


def bundle(engine: Engine, refs: Sequence[Ref], query: str | None, where: Filter, depth: int, limit: int) -> Bundle:
    """What was said in conversations comes only by its ref or its kind."""
    private = tuple(kind for kind in SAID if kind not in (where.kinds or ()))
    where = replace(where, without_kinds=(_PROFILE, *private))
    hits = search(engine, request_for(engine, query, where, min(limit, _HITS))).hits if query is not None else []
    with engine.store.read() as tx:
        named = [resolve(tx, ref) for ref in refs]
        if barred := next((node for node in named if node.kind == _PROFILE or node.lifecycle == "gone"), None):
            raise Denied(
                f"{barred.id} is {'gone' if barred.kind != _PROFILE else 'part of a profile'}, so it is not shared"
            )
        talks = tuple(node.id for node in named if node.kind == "conversation")
        turns = tx.nodes.ids(Filter(parents=talks, kinds=("turn",), archived_kinds=("turn",)))[::-1]
        listed = tx.nodes.ids(where, limit + 1) if query is None and (where.kinds or where.tags) else []
        chosen = [*(node.id for node in named), *turns, *(hit.node.id for hit in hits), *listed]
        ids = _widened(tx, chosen, depth, Filter(without_kinds=where.without_kinds), limit)
        nodes = tx.nodes.get(ids[:limit])
        edges = [edge for edge in tx.edges.of(nodes, "out") if edge.to_id in nodes and not is_concluded(edge)]
    if not nodes:
        raise NotFound("nothing matches, so there is no bundle")
    parts = [
        *(_line_of(engine, nodes[id]) for id in ids[:limit]),
        *(_Edge("edge", edge.from_id, edge.relation, edge.to_id, edge.confidence) for edge in edges),
    ]
    header = {"sender": engine.settings.author, "made_at": now().isoformat()}
    text = b"".join(lines.written(_BUNDLE, header, map(plain, parts))).decode()
    return Bundle(text, len(nodes), len(edges), ["there is more; raise the limit to have it"] * (len(ids) > limit))


def receive(engine: Engine, text: str) -> Taken:
    header, sent, ties = _read(text)
    writer, pieces = Writer(engine, automatic=True), dict[str, Draft]()
    for number, line in sent.values():
        try:
            pieces |= {node.id: writer.new(node) for node in _pieces(engine, header, line)}
        except InvalidInput as error:
            raise lines.damaged(_BUNDLE, number, error) from None
    with engine.store.read() as tx:
        held = tx.nodes.get(pieces)
    older = {id for id, old in held.items() if _sent_at(old) > _sent_at(pieces[id].node)}
    drafts = [
        writer.edit(held[id], _following(new.node, held[id])) if id in held else new
        for id, new in pieces.items()
        if id not in older
    ]
    with engine.store.write() as tx:
        if tx.nodes.get(pieces) != held:
            raise Conflict("what came with an earlier bundle has just changed; receive this one again")
        stored = writer.save(tx, drafts, unless_forgotten=True)
        present = held.keys() | {node.id for node in stored}
        edges, warnings = _link(engine, tx, header, ties, present)
    if forgotten := sum(draft.is_change for draft in drafts) - len(stored):
        warnings.append(f"left out as forgotten: {forgotten:,}")
    warnings += [f"kept as a later bundle had them: {len(older):,}"] * bool(older)
    return Taken(len(present), edges, len(stored), warnings)


def _widened(tx: Transaction, chosen: Sequence[str], depth: int, where: Filter, limit: int) -> list[str]:
    reached = dict.fromkeys(frontier := chosen)
    for _ in range(depth):
        if len(reached) <= limit:
            ends = ends_of(tx.edges.of(frontier)) - reached.keys()
            reached |= dict.fromkeys(frontier := tx.nodes.ids(replace(where, ids=tuple(ends))))
    return list(reached)


def _line_of(engine: Engine, node: Node) -> _Node:
    """Props that Loregraph wrote may hold paths on this machine."""
    kind = engine.schema.kinds[node.kind]
    own = kind.is_plain and node.origin == "stated" and not node.source
    props = {name: value for name, value in node.props.items() if own or name in kind.cited}
    source = str(node.source) if node.source and node.origin == "extracted" else None
    return _Node(
        "node",
        node.id,
        node.kind,
        node.title,
        node.body,
        node.date,
        list(node.tags),
        props,
        node.status,
        node.author,
        source,
    )


def _read(text: str) -> tuple[_Header, dict[str, tuple[int, _Node]], list[_Edge]]:
    header, nodes, edges = None, dict[str, tuple[int, _Node]](), list[_Edge]()
    for number, fields in lines.read(_BUNDLE, text.encode(errors="replace").splitlines()):
        try:
            line = _LINE.validate_python(fields)
        except ValidationError as error:
            problem = error.errors()[0]
            raise lines.damaged(
                _BUNDLE, number, quoted(": ".join(map(str, [*problem["loc"][1:], problem["msg"]])))
            ) from None
        if isinstance(line, _Header):
            header = header or line
        elif isinstance(line, _Edge) and {line.from_id, line.to_id} <= nodes.keys():
            edges.append(line)
        elif isinstance(line, _Edge) or line.kind == _PROFILE or line.id in nodes:
            cause = "an end of its edge is missing" if isinstance(line, _Edge) else "it is a trait, or repeats a node"
            raise lines.damaged(_BUNDLE, number, cause)
        elif len(nodes) == limits.BUNDLE_NODES:
            raise InvalidInput(f"the bundle has more than {limits.BUNDLE_NODES:,} nodes")
        else:
            nodes[line.id] = number, line
    assert header
    return header, nodes, edges


def _pieces(engine: Engine, header: _Header, line: _Node) -> Iterator[Node]:
    """Its own tags and props only describe it, since here they could make it permanent or address it to someone."""
    said = {name: value for name, value in plain(line).items() if value and name not in ("type", "title", "body")}
    sent_at = parse_time(header.made_at).isoformat(timespec="microseconds")
    provenance = said | {"sender": header.sender, "sent_at": sent_at}
    title = " ".join((line.title or title_from(line.body) or line.kind).split())
    details = line.body.removeprefix(f"{title}\n\n") if line.body != title else ""
    for start in range(0, len(details) or 1, _PIECE):
        body = "\n\n".join(filter(None, (title, details[start : start + _PIECE])))
        props = {"severity": "low", "provenance": provenance, "written_characters": len(safe_body(body))}
        node = Node(_id(header, line.id, start), "finding", title, body, (_TAG,), props=props, status="open")
        yield replace(node, author=engine.caller.credited, occurred_at=parse_time(line.date))


def _following(new: Node, old: Node) -> Node:
    """The sender's text, with the status, tags and notes that it has been given here."""
    props = {**old.props, **{name: new.props[name] for name in ("provenance", "written_characters")}}
    body = new.body + old.body[old.props["written_characters"] :]
    node = replace(old, title=new.title, body=body, props=props, occurred_at=new.occurred_at)
    before, after = (without(one.props["provenance"], "sent_at") for one in (old, node))
    return old if (node.title, node.body, after) == (old.title, old.body, before) else node


def _sent_at(node: Node) -> str:
    return str(node.props["provenance"]["sent_at"])


def _link(
    engine: Engine, tx: Transaction, header: _Header, ties: Sequence[_Edge], present: Collection[str]
) -> tuple[int, list[str]]:
    """Returns how many edges there are, and warnings. A relation that Loregraph would act on is only named."""
    edges: dict[str, Edge] = {}
    for tie in ties:
        start, end = _id(header, tie.from_id), _id(header, tie.to_id)
        relation = open_relation(engine.schema, tie.relation)
        props = {} if relation == tie.relation else {"label": tie.relation}
        if start in present and end in present and start != end:
            id = digest_of(_BUNDLE, start, tie.relation, end)
            edges[id] = Edge(id, start, relation, end, props=props, confidence=tie.confidence)
    known = {edge.id for edge in tx.edges.of(present, "out", origin="stated")}
    _, refused = Writer(engine).add_edges(tx, [edge for id, edge in edges.items() if id not in known])
    return len(edges) - len(refused), refused


def _id(header: _Header, sent: str, start: int = 0) -> str:
    return digest_of(_BUNDLE, header.sender, sent, str(start))
