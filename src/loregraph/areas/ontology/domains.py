"""Makes kinds and relations of the classes and properties in a user's RDF."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

from loregraph.areas.ontology.files import Statements, Text
from loregraph.areas.ontology.triples import line, literal, term
from loregraph.areas.ontology.vocabulary import BFO, PREFIXES, expanded, names_by_iri
from loregraph.engine.write.entries import safe
from loregraph.language.names import slug, spaced
from loregraph.model import limits
from loregraph.model.errors import InvalidInput
from loregraph.model.ids import digest_of
from loregraph.model.schema import Kind, Relation, Schema

_CLASSES = {"owl:Class", "rdfs:Class"}
_MARKS = {
    "owl:ObjectProperty": "",
    "owl:TransitiveProperty": "transitive",
    "owl:SymmetricProperty": "symmetric",
    "owl:AsymmetricProperty": "acyclic",
    "owl:FunctionalProperty": "functional",
}
_OF_CLASSES = {"rdfs:subClassOf": "aligned", "owl:equivalentClass": "aligned", "owl:disjointWith": "disjoint"}
_OF_PROPERTIES = {
    "rdfs:subPropertyOf": "aligned",
    "owl:equivalentProperty": "aligned",
    "owl:inverseOf": "inverse",
    "owl:propertyDisjointWith": "disjoint",
    "owl:propertyChainAxiom": "chains",
    "rdfs:domain": "domain",
    "rdfs:range": "range",
}
_OF_TEXT = {"owl:DatatypeProperty", "owl:AnnotationProperty"}
NO_KIND = {"owl:Thing", "owl:NamedIndividual", "rdfs:Resource"}
_BEYOND_US = ("owl:onProperty", "owl:unionOf", "owl:intersectionOf", "owl:complementOf", "owl:oneOf", "owl:hasKey")


def local_name(iri: str) -> str:
    return re.split(r"[#/:]", iri.rstrip("#/:"))[-1]


class _Terms:
    """The kinds, or the relations, that a file speaks of."""

    def __init__(
        self, known: Mapping[str, Kind] | Mapping[str, Relation], own: Mapping[str, object], statements: Statements
    ) -> None:
        self._statements = statements
        self.names = names_by_iri(known.values(), own)
        self._taken = {*known, *(alias for entry in known.values() for alias in entry.aliases.split())}
        self._own = own
        self.said: dict[str, dict[str, Any]] = {}

    def named(self, iri: str) -> str:
        """Its name here, if it has one, and else the IRI."""
        return self.names.get(expanded(iri), iri)

    def define(self, iri: str) -> dict[str, Any]:
        """A name that is taken gets its vocabulary's in front, since it may mean something else."""
        if (whole := expanded(iri)) not in self.names:
            name, place = _word(local_name(iri)), _word(local_name(iri.removesuffix(local_name(iri))))
            labels = [one.value for one in self._statements.get(iri, {}).get("rdfs:label", ()) if isinstance(one, Text)]
            name = _word(labels[0]) if labels and re.search(r"\d{3}", name) else name  # a number says nothing
            options = (name, f"{place}_{name}", f"{name}_{digest_of(whole)[:6]}")
            self.names[whole] = (
                name if iri.startswith("lg:") else next(one for one in options if one not in self._taken)
            )
            self._taken.add(self.names[whole])
        name = self.names[whole]
        return self.said.setdefault(name, {} if name in self._own or iri.startswith("lg:") else {"iri": whole})

    def add(self, iri: str, field: str, other: str) -> None:
        if other != self.named(iri) and other not in NO_KIND:
            said = self.define(iri)
            said[field] = f"{said.get(field, '')} {other}".strip()


def _word(text: str) -> str:
    return slug(spaced(text)).replace("-", "_")[:60] or "term"


class Domain:
    def __init__(self, schema: Schema, statements: Statements) -> None:
        self._statements = statements
        self.kinds = _Terms(schema.kinds, schema.own_kinds, statements)
        self.relations = _Terms(schema.relations, schema.own_relations, statements)
        self.relations.names[expanded("owl:sameAs")] = "exact_match"
        self.axioms = self._axioms()
        self.individuals = {subject: said for subject, said in statements.items() if subject not in self.axioms}
        named = [subject for subject in self.axioms if not subject.startswith("_:") and subject not in BFO]
        classes, properties = list(filter(self._is_class, named)), list(filter(self._is_property, named))
        self._define(classes, properties)
        for subject in classes:
            self._class(subject)
        for subject in properties:
            self._property(subject)
        self._disjoint_groups()
        for name, said in self.kinds.said.items():
            if name not in schema.own_kinds and all(":" in above for above in said.get("aligned", "").split()):
                said["aligned"] = f"entity {said.get('aligned', '')}".strip()
        if len(self.kinds.said) + len(self.relations.said) > limits.DOMAIN_TERMS:
            raise InvalidInput(f"it has more than {limits.DOMAIN_TERMS:,} classes and properties")

    @property
    def namespace(self) -> str:
        """That of most of its subjects."""
        named = (expanded(subject) for subject in self.axioms or self.individuals if not subject.startswith("_:"))
        return next(iter(Counter(iri.removesuffix(local_name(iri)) for iri in named).most_common(1)), ("", 0))[0]

    def lines(self) -> list[str]:
        """Its axioms as they were written."""
        return [
            line(term(subject), predicate, literal(safe(one.value), one.form) if isinstance(one, Text) else term(one))
            for subject in self.axioms
            for predicate, values in self._statements[subject].items()
            for one in values
        ]

    def warnings(self, schema: Schema) -> list[str]:
        beyond = Counter(p for subject in self.axioms for p in self._statements[subject] if p in _BEYOND_US)
        listed = ", ".join(f"{count:,} {predicate}" for predicate, count in beyond.items())
        guarded = [
            name
            for name, said in self.relations.said.items()
            if (own := schema.own_relations.get(name))
            and (own.managed or own.forgotten_with_target)
            and said.keys() & {"transitive", "symmetric", "chains"}
        ]
        return [f"kept, but understood only by HermiT or a server: {listed}"] * bool(beyond) + [
            f"no rule may conclude {name}" for name in guarded
        ]

    def _iris(self, subject: str, predicate: str) -> list[str]:
        return [value for value in self._statements.get(subject, {}).get(predicate, ()) if isinstance(value, str)]

    def _axioms(self) -> dict[str, None]:
        """The subjects that are part of the ontology, with the blank nodes that hang from them."""
        found = [
            subject
            for subject, said in self._statements.items()
            if not said.keys().isdisjoint((*_OF_CLASSES, *_OF_PROPERTIES))
            or any(
                type.startswith(("owl:", "rdfs:", "rdf:Property")) and type not in NO_KIND
                for type in self._iris(subject, "rdf:type")
            )
        ]
        axioms = dict.fromkeys(found)
        for subject in found:  # the list grows as it is read
            inner = (value for predicate in self._statements[subject] for value in self._iris(subject, predicate))
            new = [
                value for value in inner if value.startswith("_:") and value in self._statements and value not in axioms
            ]
            axioms |= dict.fromkeys(new)
            found += new
        return axioms

    def _is_class(self, subject: str) -> bool:
        return self._declares(subject, _OF_CLASSES, _CLASSES)

    def _is_property(self, subject: str) -> bool:
        of_text = _OF_TEXT.intersection(self._iris(subject, "rdf:type")) or any(
            kind.startswith(("xsd:", "rdfs:Literal")) for kind in self._iris(subject, "rdfs:range")
        )
        return not of_text and self._declares(subject, _OF_PROPERTIES, {*_MARKS})

    def _declares(self, subject: str, predicates: Mapping[str, str], types: set[str]) -> bool:
        """A standard term that is merely declared is left as it is."""
        given = types.intersection(self._iris(subject, "rdf:type"))
        standard = subject.partition(":")[0] in PREFIXES and not subject.startswith("lg:")
        bare = standard and given <= {*_CLASSES, "owl:ObjectProperty"}
        return not self._statements[subject].keys().isdisjoint(predicates) or (bool(given) and not bare)

    def _define(self, classes: list[str], properties: list[str]) -> None:
        for terms, subjects in ((self.kinds, classes), (self.relations, properties)):
            for subject in subjects:
                defined = terms.define(subject)
                for comment in self._statements[subject].get("rdfs:comment", ()):
                    if isinstance(comment, Text):
                        defined.setdefault("description", safe(comment.value[:300]))
        for subject, said in self.individuals.items():
            for type in self.types_of(subject):
                self.kinds.define(type)
            for predicate in said:
                if predicate != "rdf:type" and self._iris(subject, predicate):
                    self.relations.define(predicate)

    def types_of(self, subject: str) -> list[str]:
        return [type for type in self._iris(subject, "rdf:type") if type not in NO_KIND and not type.startswith("_:")]

    def _other(self, terms: _Terms, iri: str) -> str:
        """A term of a standard stays an IRI, and any other is made one of ours."""
        if iri.startswith("lg:") or iri.partition(":")[0] not in PREFIXES:
            terms.define(iri)
        return terms.named(iri)

    def _class(self, subject: str) -> None:
        for predicate, field in _OF_CLASSES.items():
            for other in (other for other in self._iris(subject, predicate) if not other.startswith("_:")):
                self.kinds.add(subject, field, self._other(self.kinds, other))
                if predicate == "owl:equivalentClass" and other not in BFO:
                    self.kinds.add(other, field, self.kinds.named(subject))

    def _property(self, subject: str) -> None:
        said = self.relations.define(subject)
        said |= {_MARKS[type]: True for type in self._iris(subject, "rdf:type") if _MARKS.get(type)}
        for predicate, field in _OF_PROPERTIES.items():
            for other in self._iris(subject, predicate):
                if field == "chains":
                    said["chains"] = [*said.get("chains", ()), " ".join(map(self._step, self._members(other)))]
                elif field == "inverse" and not other.startswith("_:"):  # as chains, since it may have several
                    said["chains"] = [*said.get("chains", ()), f"^{self._step(other)}"]
                    theirs = self.relations.define(other)
                    theirs["chains"] = [*theirs.get("chains", ()), f"^{self._step(subject)}"]
                elif not other.startswith("_:"):
                    terms = self.kinds if field in ("domain", "range") else self.relations
                    self.relations.add(subject, field, self._other(terms, other))
                    if predicate == "owl:equivalentProperty":
                        self.relations.add(other, field, self.relations.named(subject))

    def _step(self, iri: str) -> str:
        turned = self._iris(iri, "owl:inverseOf")[:1] if iri.startswith("_:") else []
        self.relations.define(iri := turned[0] if turned else iri)
        return "^" * len(turned) + self.relations.named(iri)

    def _members(self, cell: str) -> Iterator[str]:
        seen = set[str]()
        while cell != "rdf:nil":
            first, rest = self._iris(cell, "rdf:first"), self._iris(cell, "rdf:rest")
            if cell in seen or not first or not rest:
                raise InvalidInput("it has a list that is broken, or that is no list")
            seen.add(cell)
            yield first[0]
            cell = rest[0]

    def _disjoint_groups(self) -> None:
        groups = (subject for subject in self.axioms if "owl:AllDisjointClasses" in self._iris(subject, "rdf:type"))
        for group in groups:
            cells = self._iris(group, "owl:members")
            members = [one for cell in cells for one in self._members(cell) if not one.startswith("_:")]
            for one, other in combinations(members, 2):
                self.kinds.add(one, "disjoint", self._other(self.kinds, other))
