"""Takes in an RDF file: its ontology as a domain, and its individuals as stated nodes and edges."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from loregraph.areas.ontology import files
from loregraph.areas.ontology.closure import Fact
from loregraph.areas.ontology.domains import Domain, local_name
from loregraph.areas.ontology.files import Text
from loregraph.areas.ontology.results import Loaded
from loregraph.areas.ontology.triples import AXIOMS
from loregraph.areas.ontology.vocabulary import Vocabulary, expanded
from loregraph.engine.core import SCHEMA, Engine
from loregraph.engine.lookups import stored_value
from loregraph.engine.write.blocklist import FORGOTTEN
from loregraph.engine.write.entries import vetted
from loregraph.engine.write.writer import Writer
from loregraph.language.dates import parse_time
from loregraph.language.names import title_from
from loregraph.model import limits
from loregraph.model.batches import batches
from loregraph.model.errors import InvalidInput, quoted
from loregraph.model.frozen import replace
from loregraph.model.ids import digest_of, random_id
from loregraph.model.nodes import REASONER, Edge, Node, without
from loregraph.model.schema import Terms

_TITLES = ("skos:prefLabel", "rdfs:label", "foaf:name", "schema:name", "dcterms:title")
_BODIES = ("dcterms:description", "skos:definition", "rdfs:comment", "schema:description")
_HELD_AS_FIELDS = ("rdfs:label", "dcterms:description", "skos:altLabel", "schema:keywords", "lg:status")
_NODES_AT_ONCE, _EDGES_AT_ONCE = 1000, 10_000


def id_of(name: str) -> str:
    """That of the node which an IRI or a blank node stands for."""
    return name.removeprefix("node:") if name.startswith("node:") and name[5:].isalnum() else digest_of("iri", name)


def load(engine: Engine, path: Path) -> Loaded:
    """All of it is read and checked before any of it is stored."""
    schema, statements = engine.current_schema(at_once=True), files.read(path)
    try:
        domain = Domain(schema, statements)
        facts = [
            (subject, domain.relations.named(predicate), value)
            for subject, said in domain.individuals.items()
            for predicate, values in said.items()
            for value in values
            if isinstance(value, str) and predicate != "rdf:type"
        ]
        names = dict.fromkeys([*domain.individuals, *(fact[2] for fact in facts)])
        words = Vocabulary(schema.with_terms(domain.kinds.said))
        nodes = [_node(words, domain, name, path.name) for name in names]
    except InvalidInput as error:
        raise InvalidInput(f"cannot use {quoted(path)}: {error}") from None
    _define(engine, f"domain {path.name} {domain.namespace}", domain)
    stored, barred = _store_nodes(engine, nodes)
    edges, refused = _store_edges(engine, list(dict.fromkeys((id_of(a), name, id_of(b)) for a, name, b in facts)))
    warnings = [*domain.warnings(schema), *refused[:10]]
    if barred:
        warnings.append(f"left out as forgotten: {barred:,}")
    kinds = sorted(domain.kinds.said.keys() - schema.own_kinds.keys())
    relations = sorted(domain.relations.said.keys() - schema.own_relations.keys())
    return Loaded(kinds, relations, stored, edges, warnings + engine.conclude())


def _define(engine: Engine, key: str, domain: Domain) -> None:
    """A file of the same name and namespace takes the place of the earlier one, whose terms keep their names."""
    with engine.store.write() as tx:
        earlier: Mapping[str, Terms] = stored_value(tx, SCHEMA, key, {})
        terms = {
            part: {name: {"iri": fields.get("iri", "")} for name, fields in earlier.get(part, {}).items()} | said
            for part, said in (("kinds", domain.kinds.said), ("relations", domain.relations.said))
        }
        tx.records.put(SCHEMA, {key: terms})
        tx.records.put(AXIOMS, {key: domain.lines()})
    engine.current_schema(at_once=True)


def _node(words: Vocabulary, domain: Domain, name: str, file: str) -> Node:
    """With only what the file says. Its title is blank if that says none."""
    said = domain.individuals.get(name, {})
    texts = {
        predicate: found for predicate, values in said.items() if (found := [v for v in values if isinstance(v, Text)])
    }
    titles, bodies = (_preferred(texts, predicates) for predicates in (_TITLES, _BODIES))
    others = [*titles[1:], *_preferred(texts, ["skos:altLabel"])]
    kinds = list(dict.fromkeys(map(domain.kinds.named, domain.types_of(name)))) if said else []
    plain = [kind for kind in kinds if words.schema.kinds[kind].is_plain]
    kind = max(sorted(plain), key=lambda kind: len(words.above(kind)), default="entity")
    fields: dict[str, Any] = {"status": next(iter(_preferred(texts, ["lg:status"])), None)}
    with suppress(KeyError, InvalidInput):
        fields["occurred_at"] = parse_time(texts["lg:date"][0].value)
        del texts["lg:date"]
    kept = {
        predicate: [list(value) for value in values]
        for predicate, values in texts.items()
        if predicate not in _HELD_AS_FIELDS
        or any(value.form for value in values)
        or len(values) > (1 if predicate in _BODIES else limits.NAMES)
    }
    props = {
        "iri": "" if name.startswith(("_:", "node:")) else expanded(name),
        "types": [k for k in kinds if k != kind],
        "rdf": kept,
        "loaded_from": file * bool(said),
    }
    try:
        return vetted(
            Node(
                id_of(name),
                kind,
                "".join(titles[:1])[: limits.TITLE_CHARACTERS],
                "".join(bodies[:1]),
                tuple(_preferred(texts, ["schema:keywords"])[: limits.NAMES]),
                tuple(other[: limits.TITLE_CHARACTERS] for other in others[: limits.NAMES]),
                {name: value for name, value in props.items() if value},
                **fields,
            )
        )
    except InvalidInput as error:
        raise InvalidInput(f"{quoted(name)}: {error}") from None


def _preferred(texts: Mapping[str, Sequence[Text]], predicates: Sequence[str]) -> list[str]:
    """English first."""
    found = [text for predicate in predicates for text in texts.get(predicate, ()) if text.value.strip()]
    found.sort(key=lambda text: text.form.startswith("@") and not text.form.startswith("@en"))
    return list(dict.fromkeys(text.value for text in found))


def _store_nodes(engine: Engine, nodes: Sequence[Node]) -> tuple[int, int]:
    """Returns how many it stored, and how many have been forgotten."""
    stored, forgotten, writer = 0, 0, Writer(engine)
    for some in batches(nodes, _NODES_AT_ONCE):
        batch = {node.id: node for node in some}
        with engine.store.read() as tx:
            before, barred = tx.nodes.get(batch), tx.records.get(FORGOTTEN, batch)
        drafts = [
            writer.edit(before[id], _merged(node, before[id])) if id in before else writer.new(_titled(node))
            for id, node in batch.items()
            if id not in barred
        ]
        with engine.store.write() as tx:
            stored += len(writer.save(tx, drafts, unless_forgotten=True))
        forgotten += len(barred)
    return stored, forgotten


def _titled(node: Node) -> Node:
    title = node.title or unquote(local_name(node.props.get("iri", "")))[:200] or title_from(node.body) or node.kind
    return replace(node, title=title, permanent=True)


def _merged(new: Node, old: Node) -> Node:
    """Several files may describe one thing. A node that no file has made is left as it is."""
    if old.props.keys().isdisjoint(("iri", "loaded_from")) or "loaded_from" not in new.props or old.origin != "stated":
        return old
    if old.props.get("iri") != new.props.get("iri"):
        return old
    if old.props.get("loaded_from") in (None, new.props["loaded_from"]):  # its own file may correct it
        bare = without(old.props, "types", "rdf")
        base = replace(old, kind="entity", props=bare | {"loaded_from": new.props["loaded_from"]})
    else:
        base = old
    kind = new.kind if base.kind == "entity" else base.kind
    types = [*base.props.get("types", ()), *new.props.get("types", ()), *[new.kind] * (new.kind != "entity")]
    more = {
        "types": [name for name in dict.fromkeys(types) if name != kind],
        "rdf": {**base.props.get("rdf", {}), **new.props.get("rdf", {})},
    }
    given: dict[str, Any] = {
        field: getattr(new, field)
        for field in ("title", "body", "tags", "aliases", "status", "occurred_at")
        if getattr(new, field)
    }
    return replace(
        old, kind=kind, props={**base.props, **{name: value for name, value in more.items() if value}}, **given
    )


def _store_edges(engine: Engine, facts: Sequence[Fact]) -> tuple[int, list[str]]:
    """Returns how many were new, and why any were refused."""
    with engine.store.read() as tx:
        relations = {fact[1] for fact in facts}
        concluded = {tie[:3] for tie in tx.edges.ties(relations, "inferred", REASONER)}
        known = {tie[:3] for tie in tx.edges.ties(relations)} - concluded
    loops = sum(fact[0] == fact[2] for fact in facts)
    new = [fact for fact in facts if fact not in known and fact[0] != fact[2]]
    stored, refused = 0, [f"left out, as they lead from a node to itself: {loops:,} edges"] * bool(loops)
    for batch in batches(new, _EDGES_AT_ONCE):
        edges = [Edge(random_id(), *fact) for fact in batch]
        with engine.store.write() as tx:
            added, warnings = Writer(engine).add_edges(tx, edges)
        stored += len(added)
        refused += warnings
    return stored, refused
