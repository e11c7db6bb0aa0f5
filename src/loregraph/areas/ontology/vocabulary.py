"""The IRIs of kinds, relations and nodes, and what each class falls under."""

from collections import Counter
from collections.abc import Collection, Iterable

from loregraph.model.nodes import Node
from loregraph.model.schema import Kind, Relation, Schema

OURS, NODES = "urn:loregraph:schema:", "urn:loregraph:node:"
_FIBO = "https://spec.edmcouncil.org/fibo/ontology/FBC/"
PREFIXES = {
    "lg": OURS,
    "node": NODES,
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "bfo": "http://purl.obolibrary.org/obo/BFO_",
    "prov": "http://www.w3.org/ns/prov#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "schema": "http://schema.org/",
    "dcterms": "http://purl.org/dc/terms/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "time": "http://www.w3.org/2006/time#",
    "bibo": "http://purl.org/ontology/bibo/",
    "fibo-fi": f"{_FIBO}FinancialInstruments/FinancialInstruments/",
    "fibo-caa": f"{_FIBO}ProductsAndServices/ClientsAndAccounts/",
}
_INFORMATION = "bfo:0000031"  # where a kind belongs that says nothing else
BFO = {
    kind.name: kind
    for kind in (
        Kind("bfo:0000001", "entity"),
        Kind("bfo:0000002", "continuant", "bfo:0000001", disjoint="bfo:0000003"),
        Kind("bfo:0000003", "occurrent", "bfo:0000001"),
        Kind("bfo:0000004", "independent continuant", "bfo:0000002", disjoint="bfo:0000020 bfo:0000031"),
        Kind("bfo:0000008", "temporal region", "bfo:0000003", disjoint="bfo:0000015"),
        Kind("bfo:0000015", "process", "bfo:0000003"),
        Kind("bfo:0000017", "realizable entity", "bfo:0000020"),
        Kind("bfo:0000020", "specifically dependent continuant", "bfo:0000002", disjoint="bfo:0000031"),
        Kind("bfo:0000023", "role", "bfo:0000017"),
        Kind(_INFORMATION, "generically dependent continuant", "bfo:0000002"),
        Kind("bfo:0000040", "material entity", "bfo:0000004"),
    )
}


def expanded(name: str) -> str:
    """`prefix:Name` as an IRI. An IRI stays as it is."""
    prefix, _, rest = name.partition(":")
    return PREFIXES[prefix] + rest if prefix in PREFIXES else name


def shortened(iri: str) -> str:
    iri = iri.replace("https://schema.org/", PREFIXES["schema"], 1) if iri.startswith("https://schema.org/") else iri
    return next((f"{prefix}:{iri[len(start) :]}" for prefix, start in PREFIXES.items() if iri.startswith(start)), iri)


class Vocabulary:
    """A name without a colon is that of a kind or a relation."""

    def __init__(self, schema: Schema) -> None:
        self.schema = schema
        self.classes = {**BFO, **schema.kinds}
        self._above: dict[str, frozenset[str]] = {}

    def of_kind(self, name: str) -> str:
        return expanded(name) if ":" in name else self.schema.kinds[name].iri or OURS + name

    def of_relation(self, name: str) -> str:
        known = self.schema.relations.get(name)
        return expanded(name) if ":" in name else (known and known.iri) or OURS + name

    def parents(self, name: str) -> list[str]:
        kind = self.classes.get(name) or Kind(name, "")
        parents = [*filter(None, [kind.parent]), *kind.aligned.split()]
        if ":" in name or any(parent in self.classes for parent in parents):
            return parents
        return [_INFORMATION if name in self.schema.own_kinds else "bfo:0000001", *parents]

    def above(self, name: str) -> frozenset[str]:
        """With itself."""
        if name not in self._above:
            found = {name: None}
            waiting = [name]
            while waiting:
                new = [parent for parent in self.parents(waiting.pop()) if parent not in found]
                found |= dict.fromkeys(new)
                waiting += new
            self._above[name] = frozenset(found)
        return self._above[name]

    def clash(self, names: Collection[str]) -> tuple[str, str] | None:
        """Two of the classes that exclude each other, by preference two kinds."""
        pairs = (
            (name, other) for name in names if name in self.classes for other in self.classes[name].disjoint.split()
        )
        return min((pair for pair in pairs if pair[1] in names), key=lambda pair: (pair[0] in BFO, pair), default=None)

    def kinds_of(self, node: Node) -> list[str]:
        more = node.props.get("types")
        return [
            node.kind,
            *(name for name in (more if isinstance(more, list) else ()) if str(name) in self.schema.kinds),
        ]


def names_by_iri(terms: Iterable[Kind] | Iterable[Relation], own: Collection[str]) -> dict[str, str]:
    """A standard term stands for one of ours, if only that one is aligned with it."""
    listed: list[Kind | Relation] = list(terms)
    claims = [
        (expanded(name), term.name)
        for term in listed
        if term.name in own
        for name in term.aligned.split()
        if ":" in name and name not in BFO
    ]
    counts = Counter(iri for iri, _ in claims)
    return {iri: name for iri, name in claims if counts[iri] == 1} | {
        term.iri or OURS + term.name: term.name for term in listed
    }
