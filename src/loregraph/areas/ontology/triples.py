"""The ontology and the graph as lines of N-Triples."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import count
from typing import Literal

from loregraph.areas.ontology.vocabulary import BFO, NODES, OURS, Vocabulary, expanded
from loregraph.engine.traversal import unconcluded
from loregraph.model.filters import Filter
from loregraph.model.nodes import Node
from loregraph.model.schema import Relation
from loregraph.store.protocol import Transaction

AXIOMS = "axioms"
"""The records of each domain's own lines, which another reasoner may understand better than ours."""
_IRI = re.compile(r'[A-Za-z][\w+.-]*:[^\x00-\x20<>"{}|^`\\]*')
_LANGUAGE = re.compile(r"@[A-Za-z]{1,8}(?:-[A-Za-z0-9]{1,8})*")
_PAGE = 2000

Purpose = Literal["export", "query", "logic"]
"""For a query, all that follows is spelled out. For logic, there is no text."""


@lru_cache(maxsize=1000)
def term(name: str) -> str:
    return name if name.startswith("_:") else f"<{expanded(name)}>"


def literal(text: str, form: str = "") -> str:
    """`form` is `@language` or a datatype."""
    suffix = form if _LANGUAGE.fullmatch(form) else f"^^{term(form)}" if _IRI.fullmatch(form) else ""
    return json.dumps(text, ensure_ascii=False) + suffix


def line(subject: str, predicate: str, value: str) -> str:
    return f"{subject} {term(predicate)} {value} .\n"


def of_ontology(tx: Transaction, words: Vocabulary) -> list[str]:
    lines = [line(term("urn:loregraph:schema"), "rdf:type", term("owl:Ontology")), *_of_kinds(words)]
    blanks = (f"_:chain{number}" for number in count())
    for relation in words.schema.relations.values():
        lines += _of_relation(words, relation, blanks)
    return list(dict.fromkeys([*lines, *(one for record in tx.records.all(AXIOMS).values() for one in record.value)]))


def _of_kinds(words: Vocabulary) -> Iterator[str]:
    for name, kind in words.classes.items():
        subject = term(words.of_kind(name))
        yield line(subject, "rdf:type", term("owl:Class"))
        if name in BFO or name in words.schema.own_kinds:
            yield line(subject, "rdfs:comment", literal(kind.description))
        for predicate, others in (
            ("rdfs:subClassOf", words.parents(name)),
            ("owl:disjointWith", kind.disjoint.split()),
        ):
            for other in (term(words.of_kind(other)) for other in others):
                yield from (line(subject, predicate, other), line(other, "rdf:type", term("owl:Class")))


def _of_relation(words: Vocabulary, relation: Relation, blanks: Iterator[str]) -> Iterator[str]:
    """OWL forbids disjointness and the like on transitive relations, so ours are left to our own check."""
    subject = term(words.of_relation(relation.name))
    marks = {"Object": True, "Transitive": relation.transitive, "Symmetric": relation.symmetric}
    yield from (line(subject, "rdf:type", term(f"owl:{mark}Property")) for mark, holds in marks.items() if holds)
    if relation.name in words.schema.own_relations:
        yield line(subject, "rdfs:comment", literal(relation.description))
    for predicate, names in (
        ("rdfs:subPropertyOf", f"{relation.parent or ''} {relation.aligned}"),
        ("owl:inverseOf", relation.inverse),
    ):
        for other in (term(words.of_relation(name)) for name in names.split()):
            yield from (line(subject, predicate, other), line(other, "rdf:type", term("owl:ObjectProperty")))
    for predicate, kinds in (("rdfs:domain", relation.domain), ("rdfs:range", relation.range)):
        yield from (line(subject, predicate, term(words.of_kind(kind))) for kind in kinds.split())
    for chain in words.schema.own_relations.get(relation.name, Relation("", "")).chains:
        cells = [next(blanks) for _ in chain.split()]
        yield line(subject, "owl:propertyChainAxiom", cells[0])
        for cell, step, rest in zip(cells, chain.split(), [*cells[1:], term("rdf:nil")], strict=True):
            yield from (line(cell, "rdf:first", term(words.of_relation(step))), line(cell, "rdf:rest", rest))


def iri_of(node: Node) -> str:
    """One that was imported keeps its own."""
    own = node.props.get("iri")
    return own if isinstance(own, str) and _IRI.fullmatch(own) else NODES + node.id


def of_graph(tx: Transaction, words: Vocabulary, purpose: Purpose, *, conclusions: bool) -> Iterator[str]:
    """The nodes that a search would see, and the edges between them."""
    where = Filter(archived_kinds=tuple(kind.name for kind in words.schema.kinds.values() if kind.found_when_archived))
    subjects, cursor = dict[str, str](), 0

    @cache
    def classes(kinds: tuple[str, ...]) -> list[str]:
        names = {above for kind in kinds for above in words.above(kind)} if purpose == "query" else kinds
        short = {f"lg:{name}" for name in names if ":" not in name and purpose == "query"}
        return sorted({*map(term, short), *(term(words.of_kind(name)) for name in names)})

    @cache
    def predicates(name: str) -> list[str]:
        standard = words.schema.relations.get(name, Relation("", "")).aligned.split() if purpose == "query" else []
        short = [OURS + name] * (purpose == "query")
        return list(dict.fromkeys([words.of_relation(name), *short, *(other for other in standard if ":" in other)]))

    while page := tx.nodes.page(where, cursor, _PAGE):
        cursor = max(page)
        for node in page.values():
            subject = subjects[node.id] = f"<{iri_of(node)}>"
            yield from (line(subject, "rdf:type", kind) for kind in classes(tuple(words.kinds_of(node))))
            kept = list(_imported(node))
            own = () if purpose == "logic" else _fields(node, purpose)
            plain = {(predicate, value[: value.rfind('"') + 1]) for predicate, value in kept}  # without its language
            said = [*(pair for pair in own if pair not in plain), *kept]
            yield from (line(subject, predicate, value) for predicate, value in dict.fromkeys(said))
    for start, relation, end in dict.fromkeys(tie[:3] for tie in (tx.edges.ties() if conclusions else unconcluded(tx))):
        if start in subjects and end in subjects:
            yield from (line(subjects[start], predicate, subjects[end]) for predicate in predicates(relation))


def _fields(node: Node, purpose: Purpose) -> Iterator[tuple[str, str]]:
    """The text of what was read from a file stays in that file."""
    texts: Iterable[tuple[str, str | None]] = (
        ("rdfs:label", node.title),
        ("skos:prefLabel", node.title if node.kind == "concept" and purpose == "query" else None),
        ("dcterms:description", node.body if node.origin == "stated" or node.kind == "claim" else None),
        *(("skos:altLabel", alias) for alias in node.aliases),
        *(("schema:keywords", tag) for tag in node.tags),
        ("lg:status", node.status),
        ("lg:author", node.author),
        ("lg:path", node.source.path if node.source else None),
        ("lg:id", node.id if purpose == "query" else None),
    )
    yield from ((predicate, literal(text)) for predicate, text in texts if text)
    yield "lg:date", literal(node.date.isoformat(), "xsd:dateTime")


def _imported(node: Node) -> Iterator[tuple[str, str]]:
    """Anyone may have edited these props, so only what is well formed counts."""
    kept = node.props.get("rdf")
    for predicate, values in kept.items() if isinstance(kept, dict) else ():
        for value in values if isinstance(values, list) and _IRI.fullmatch(predicate) else ():
            if isinstance(value, list) and len(value) == 2:
                if value[1] == "xsd:anyURI" and _IRI.fullmatch(str(value[0])):
                    yield predicate, f"<{value[0]}>"
                    continue
                yield predicate, literal(str(value[0]), str(value[1]))
