"""What of another graph comes in, and as what."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError, with_config

from loregraph.areas.exchange.results import EdgeType, NodeType, Shape
from loregraph.language.names import spaced
from loregraph.model.errors import InvalidInput, did_you_mean, quoted
from loregraph.model.schema import Schema

_PRIVATE = re.compile(
    r"pass(word|wd|phrase|port|code)|pwd|secret|token|credential|auth(?!or)|cookie|session|e ?mail|phone|mobile|"
    r"address|birth|salary|social|security|tax|account n|embedding|vector|keys?\b|(user|account|owner|customer)id|"
    r"\b(props|pass|pw|tel|fax|ssn|dob|iban|ip|card|cvv|hash|salt|pin|ids?|uu?id|guid)\b"
)
_TITLES = ("title", "name", "display name", "full name", "label", "subject")
_BODIES = ("body", "description", "text", "content", "summary")


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class NodeRule:
    """All but `kind` name properties."""

    kind: str
    key: str | None = None
    title: str | None = None
    body: str | None = None
    tags: str | None = None
    properties: list[str] = field(default_factory=list)

    @property
    def read(self) -> list[str]:
        """The properties whose values are stored."""
        return list(dict.fromkeys(filter(None, (self.title, self.body, self.tags, *self.properties))))


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class EdgeRule:
    start: str
    label: str
    end: str
    relation: str
    properties: list[str] = field(default_factory=list)


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Rules:
    nodes: dict[str, NodeRule]
    edges: list[EdgeRule] = field(default_factory=list)


def rules_in(mapping: Any) -> Rules:
    try:
        whole_proposal = isinstance(mapping, Mapping) and mapping.keys() >= {"digest", "mapping"}
        return TypeAdapter(Rules).validate_python(mapping["mapping"] if whole_proposal else mapping)
    except ValidationError as error:
        problem = error.errors()[0]
        place = quoted(".".join(map(str, problem["loc"])))
        raise InvalidInput(f"the mapping is malformed at {place}: {problem['msg']}") from None


def way_of(edge: EdgeRule | EdgeType) -> str:
    return f"({edge.start})-[{edge.label}]->({edge.end})"


def proposed(schema: Schema, shape: Shape, earlier: Shape, approved: Rules) -> Rules:
    """What was chosen or left out before stays so, also under one more label. Only a new type gets a guess."""
    known = set(map(way_of, earlier.edges))
    nodes = {}
    for type in shape.nodes:
        kin = [old for old in earlier.nodes if set(old.label.split(":")) & set(type.label.split(":"))]
        if type.label in approved.nodes:
            nodes[type.label] = _within(approved.nodes[type.label], type)
        elif type.proposed and all(old.label in approved.nodes for old in kin):
            left_out = {name for old in kin for name in old.properties if name not in approved.nodes[old.label].read}
            offered = {name: said for name, said in type.properties.items() if name not in left_out}
            nodes[type.label] = _guessed(schema, replace(type, properties=offered))
    chosen, edges = {way_of(rule): rule for rule in approved.edges}, []
    for way in (way for way in shape.edges if way.start in nodes and way.end in nodes):
        if rule := chosen.get(way_of(way)):
            edges.append(replace(rule, properties=[name for name in rule.properties if name in way.properties]))
        elif way_of(way) not in known:
            relation = open_relation(schema, way.label)
            edges.append(EdgeRule(way.start, way.label, way.end, relation, _public(way.properties)))
    return Rules(nodes, edges)


def checked(schema: Schema, shape: Shape, rules: Rules) -> Rules:
    """With kinds and relations under their own names."""
    types, ways = {type.label: type for type in shape.nodes}, {way_of(type): type for type in shape.edges}
    for label, rule in rules.nodes.items():
        _require("type of node", [label], types)
        _require(f"property of {quoted(label)}", filter(None, [rule.key, *rule.read]), types[label].properties)
        if not _is_open(schema, rule.kind):
            raise InvalidInput(
                f"a {rule.kind} has rules of its own, so a connector cannot make one; try note or entity"
            )
    for edge in rules.edges:
        _require("type of edge", [way_of(edge)], ways)
        _require(f"property of {quoted(edge.label)}", edge.properties, ways[way_of(edge)].properties)
        if not {edge.start, edge.end} <= rules.nodes.keys():
            raise InvalidInput(f"the mapping has {quoted(way_of(edge))}, but not both of its ends")
        if schema.relation(edge.relation).name != open_relation(schema, edge.relation):
            raise InvalidInput(
                f"Loregraph acts on {edge.relation} edges, so a connector cannot make one; try related_to"
            )
    return Rules(
        {label: replace(rule, kind=schema.kind(rule.kind).name) for label, rule in rules.nodes.items()},
        [replace(edge, relation=schema.relation(edge.relation).name) for edge in rules.edges],
    )


def properties_of(shape: Shape) -> dict[str, dict[str, str]]:
    """Those of each type of node and edge, by its name."""
    return {type.label: type.properties for type in shape.nodes} | {way_of(t): t.properties for t in shape.edges}


def names_in(shape: Shape) -> set[str]:
    """A line for each type and each property, such as `Service.port: INT64`."""
    return {line for name, properties in properties_of(shape).items() for line in (name, *_lines(name, properties))}


def withheld(shape: Shape, rules: Rules) -> list[str]:
    taken = {label: rule.read for label, rule in rules.nodes.items()} | {way_of(e): e.properties for e in rules.edges}
    return [
        left
        for name, properties in properties_of(shape).items()
        for left in ([f"{name}.{one}" for one in properties if one not in taken[name]] if name in taken else [name])
    ]


def open_relation(schema: Schema, name: str) -> str:
    """The relation of that name if an edge from outside may have it, and else `related_to`."""
    with suppress(InvalidInput):
        relation = schema.relation(name if name in schema.relations else spaced(name))
        if not (relation.managed or relation.forgotten_with_target):
            return relation.name
    return "related_to"


def _guessed(schema: Schema, type: NodeType) -> NodeRule:
    public = {spaced(name).lower(): name for name in _public(type.properties)}
    title, body = (next((public[word] for word in words if word in public), None) for words in (_TITLES, _BODIES))
    kind = "note" if body and not ("name" in public and "title" not in public) else "entity"
    for label in type.label.split(":"):
        with suppress(InvalidInput):
            kind = schema.kind(spaced(label)).name if _is_open(schema, spaced(label)) else kind
    rest = [name for name in _public(type.properties) if name not in (type.key, title, body, public.get("tags"))]
    return NodeRule(kind, type.key, title, body, public.get("tags"), rest)


def _within(rule: NodeRule, type: NodeType) -> NodeRule:
    title, body, tags = (name if name in type.properties else None for name in (rule.title, rule.body, rule.tags))
    key = rule.key if rule.key is None or rule.key in type.properties else type.key
    return NodeRule(rule.kind, key, title, body, tags, [name for name in rule.properties if name in type.properties])


def _is_open(schema: Schema, kind: str) -> bool:
    return schema.kind(kind).is_plain and schema.kind(kind).name != "trait"


def _public(properties: Iterable[str]) -> list[str]:
    """Without those whose names suggest a secret, a personal detail or an id."""
    return [name for name in properties if not _PRIVATE.search(spaced(name).lower())]


def _lines(name: str, properties: Mapping[str, str]) -> Iterator[str]:
    return (f"{name}.{one}{': ' * bool(type)}{type}" for one, type in properties.items())


def _require(what: str, names: Iterable[str], known: Mapping[str, Any]) -> None:
    for name in names:
        if name not in known:
            raise InvalidInput(f"the source has no {what} {quoted(name)}{did_you_mean(name, known)}")
