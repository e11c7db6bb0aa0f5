"""Stores what a connector's mapping lets in, as extracted nodes and edges."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from loregraph.areas.exchange.mappings import NodeRule, Rules
from loregraph.areas.exchange.results import EdgeType, Taken
from loregraph.areas.exchange.sources import Source as Upstream
from loregraph.engine.core import Engine
from loregraph.engine.embedding import Report
from loregraph.engine.ingest.importing import sync
from loregraph.engine.ingest.syncing import embed_new
from loregraph.engine.lookups import with_living_ends
from loregraph.engine.write.entries import safe_props, vetted
from loregraph.engine.write.writer import replace_derived
from loregraph.language.names import title_from
from loregraph.model import limits
from loregraph.model.batches import batches
from loregraph.model.errors import InvalidInput
from loregraph.model.filters import Filter
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of
from loregraph.model.nodes import Edge, Node, Source
from loregraph.model.results import Progress

_BATCH = 1000
# These mean something to Loregraph, so a source's get an underscore.
_OURS = frozenset(
    (
        "dates",
        "end_line",
        "first_line",
        "format",
        "iri",
        "lifecycle",
        "line",
        "merged_into",
        "page_lines",
        "rdf",
        "ref",
        "slug",
        "types",
    )
)


class Intake:
    """What has gone from the source is removed only when all of it has been read."""

    def __init__(self, engine: Engine, name: str, salt: str, report: Report) -> None:
        self._engine, self._source, self._salt, self._report = engine, Source("connector", name), salt, report
        self._passed_over = Counter[str]()
        self._unclear: set[str] = set()
        """The ids that stand for several nodes of the source, whose edges cannot be told apart."""
        self._count = 0

    def take(self, upstream: Upstream | None, rules: Rules, *, embed: bool) -> Taken:
        ids, edges = set[str](), dict[str, dict[str, Edge]]()

        def read(upstream: Upstream) -> Iterator[Node]:
            for label, rule in rules.nodes.items():
                yield from self._nodes(upstream, label, rule, ids)
            for edge in self._edges(upstream, rules):
                edges.setdefault(edge.from_id, {})[edge.id] = edge

        synced = sync(self._engine, {self._source: read(upstream) if upstream else ()}, report=self._report)
        held = self._link(edges)
        warnings = [f"passed over {count:,} {what}" for what, count in self._passed_over.items()]
        warnings += synced.warnings
        warnings += embed_new(self._engine, self._report)[1] if embed else []
        return Taken(len(ids) - synced.forgotten, held, synced.written, warnings)

    def _nodes(self, upstream: Upstream, label: str, rule: NodeRule, ids: set[str]) -> Iterator[Node]:
        for key, *values in self._counted(upstream.nodes(label, rule.key, rule.read)):
            if key is None or (id := self._id(label, key)) in ids:
                self._passed_over[f"of {label} whose key is {'missing' if key is None else 'repeated'}"] += 1
                self._unclear.add(self._id(label, key))
                continue
            try:
                node = _node(Node(id, rule.kind, origin="extracted", source=self._source), label, rule, values)
            except InvalidInput as error:
                self._passed_over[f"of {label}: {error}"] += 1
            else:
                ids.add(id)
                yield node

    def _edges(self, upstream: Upstream, rules: Rules) -> Iterator[Edge]:
        for rule in rules.edges:
            type = EdgeType(rule.start, rule.label, rule.end, {})
            keys = rules.nodes[rule.start].key, rules.nodes[rule.end].key
            for first, second, *values in self._counted(upstream.edges(type, keys, rule.properties)):
                start, end = self._id(rule.start, first), self._id(rule.end, second)
                if start in self._unclear or end in self._unclear:
                    self._passed_over["edges at such a key"] += 1
                    continue
                given = _present(rule.properties, values)
                props = safe_props(given) if given else {}
                id = digest_of(start, rule.label, end, json.dumps(props, sort_keys=True))
                yield Edge(
                    id, start, rule.relation, end, "extracted", {"label": rule.label, **props}, source=self._source
                )

    def _link(self, wanted: Mapping[str, Mapping[str, Edge]]) -> int:
        where, count = Filter(origin="extracted", source=self._source, lifecycles=None), 0
        with self._engine.store.read() as tx:
            ids = tx.nodes.ids(where)
        for starts in batches(ids, _BATCH):
            edges = [edge for start in starts for edge in wanted.get(start, {}).values()]
            with self._engine.store.write() as tx:
                new = with_living_ends(tx, edges)
                replace_derived(tx, tx.edges.of(starts, "out", origin="extracted"), new)
            count += len(new)
        return count

    def _id(self, label: str, key: object) -> str:
        return digest_of(self._salt, label, str(key))

    def _counted(self, rows: Iterable[Sequence[Any]]) -> Iterator[Sequence[Any]]:
        for row in rows:
            self._count += 1
            if self._count > limits.CONNECTOR_ITEMS:
                raise InvalidInput(
                    f"the source has more than {limits.CONNECTOR_ITEMS:,} nodes and edges; map fewer types"
                )
            if self._count % _BATCH == 0:
                self._report(Progress("copying", self._count, 0))
            yield row


def _node(blank: Node, label: str, rule: NodeRule, values: Sequence[Any]) -> Node:
    """Its properties follow its text, so that search finds them and a context quotes them."""
    given = _present(rule.read, values)
    props = {name: given[name] for name in rule.properties if name in given}
    text, tags = _text(given.get(rule.body or "", "")), given.get(rule.tags or "", [])
    lines = "\n".join(f"{name}: {_text(value)}" for name, value in props.items() if not isinstance(value, dict))
    title = _text(given.get(rule.title or "", ""))[: limits.TITLE_CHARACTERS] or title_from(text)
    names = (
        _text(tag).strip()[: limits.NAME_CHARACTERS]
        for tag in (label, *(tags if isinstance(tags, list) else str(tags).split(",")))
    )
    node = vetted(
        replace(
            blank,
            title=title or f"{label[:99]} {blank.id[:8]}",
            body="\n\n".join(filter(None, (text, lines))),
            tags=tuple(filter(None, names))[: limits.NAMES],
            props={name + "_" * (name in _OURS): value for name, value in props.items()} | {"ref": blank.id},
        )
    )
    return replace(node, digest=digest_of(node.title, node.body))


def _present(names: Sequence[str], values: Sequence[Any]) -> dict[str, Any]:
    """As JSON holds them, with dates and points as text."""
    given = {name: value for name, value in zip(names, values, strict=True) if value is not None}
    plain: dict[str, Any] = json.loads(json.dumps(given, default=str), parse_constant=str)
    return plain


def _text(value: object) -> str:
    return ", ".join(map(_text, value)) if isinstance(value, list) else str(value)
