"""Other reasoners: a SPARQL server that the graph is published to, and HermiT."""

import io
import shutil
from collections.abc import Iterable
from contextlib import closing
from typing import Any

import httpx2

from loregraph.areas.ontology import files, triples
from loregraph.areas.ontology.closure import Fact
from loregraph.areas.ontology.loading import id_of
from loregraph.areas.ontology.reasoning import adopt, reason, stated_digest
from loregraph.areas.ontology.results import Adopted, Written
from loregraph.areas.ontology.triples import Purpose
from loregraph.areas.ontology.vocabulary import Vocabulary, expanded, shortened
from loregraph.engine.core import Engine
from loregraph.engine.fetching import checked_url
from loregraph.engine.lookups import stored_value
from loregraph.model.errors import Conflict, InvalidInput, Unavailable, needs_extra, quoted
from loregraph.model.filters import Filter
from loregraph.system import http

_PUBLISHED = "published"
"""The records of what was last published as each named graph, as a hash."""
_SECONDS = 600


def publish(engine: Engine, url: str, name: str) -> Written:
    lines, premises = _lines(engine, "export")
    _call(engine, "PUT", url, {"graph": name}, content="".join(lines).encode(), headers={"Content-Type": "text/turtle"})
    with engine.store.write() as tx:
        tx.records.put(_PUBLISHED, {name: premises})
    return Written(name, len(lines))


def pull(engine: Engine, url: str, name: str) -> Adopted:
    with engine.store.read() as tx:
        premises = stated_digest(tx)
        if stored_value(tx, _PUBLISHED, name) != premises:
            raise Conflict(f"the graph's edges are not those that were published as {quoted(name)}; publish it first")
    words = Vocabulary(engine.current_schema(at_once=True))
    # A reasoning server may answer only for a predicate that is named.
    patterns = (f"{{ ?s <{iri}> ?o BIND(<{iri}> AS ?p) }}" for iri in map(words.of_relation, words.schema.relations))
    query = f"CONSTRUCT {{ ?s ?p ?o }} WHERE {{ {' UNION '.join(patterns)} }}"
    form = {"query": query, "default-graph-uri": name}
    text = _call(engine, "POST", url, {"reasoning": "true"}, data=form, headers={"Accept": "text/turtle"})
    try:
        found = files.parsed(text)
    except InvalidInput as error:
        raise Unavailable(f"{quoted(url)} did not answer in Turtle: {error}") from None
    said = (
        (s, p, o) for s, about in found.items() for p, values in about.items() for o in values if isinstance(o, str)
    )
    return _adopted(engine, said, premises)


def hermit(engine: Engine) -> Adopted | None:
    """None if it finds the graph inconsistent."""
    try:
        import owlready2
    except ImportError:
        raise needs_extra("HermiT", "hermit") from None
    if not shutil.which("java"):
        raise Unavailable("HermiT needs Java; install it, as with: apt install default-jre-headless")
    (lines, premises), world = _lines(engine, "logic"), owlready2.World()
    try:
        own = (line for line in lines if "owl#imports>" not in line)  # it would fetch them
        source = io.BytesIO("".join(own).encode())
        world.get_ontology("urn:loregraph:schema").load(fileobj=source, format="ntriples")
        with (found := world.get_ontology("urn:loregraph:concluded")):
            owlready2.sync_reasoner_hermit(
                world, infer_property_values=True, debug=0, ignore_unsupported_datatypes=True
            )
        named = (
            [world._unabbreviate(part) for part in triple]
            for triple in found.get_triples()
            if min(triple[:3]) > 0 and len(triple) == 3
        )
        return _adopted(engine, [(shortened(s), shortened(p), shortened(o)) for s, p, o in named], premises)
    except owlready2.OwlReadyInconsistentOntologyError:
        return None
    except (owlready2.OwlReadyError, TypeError) as error:
        raise InvalidInput(f"HermiT cannot take this ontology: {' '.join(str(error).split())[:400]}") from None
    finally:
        world.close()


def _lines(engine: Engine, purpose: Purpose) -> tuple[list[str], str]:
    words = Vocabulary(engine.current_schema(at_once=True))
    with engine.store.read() as tx:
        lines = [*triples.of_ontology(tx, words), *triples.of_graph(tx, words, purpose, conclusions=False)]
        return lines, stated_digest(tx)


def _adopted(engine: Engine, said: Iterable[Fact], premises: str) -> Adopted:
    """Only between nodes that have a stated edge, so that the parts of code stay as they were read."""
    reason(engine)
    words = Vocabulary(schema := engine.schema)
    open_to_rules = (r.name for r in schema.relations.values() if not r.managed and not r.forgotten_with_target)
    relations, kinds = {words.of_relation(n): n for n in open_to_rules}, {words.of_kind(n): n for n in schema.kinds}
    facts, typed = set[Fact](), set[tuple[str, str]]()
    for subject, predicate, value in said:
        if predicate == "rdf:type" and expanded(value) in kinds:
            typed.add((id_of(subject), kinds[expanded(value)]))
        elif expanded(predicate) in relations:
            facts.add((id_of(subject), relations[expanded(predicate)], id_of(value)))
    with engine.store.read() as tx:
        linked = {end for tie in tx.edges.ties(origin="stated") for end in (tie[0], tie[2])}
        nodes = tx.nodes.get(tx.nodes.ids(Filter(tuple({id for id, _ in typed}))))
    new = [
        (id, kind)
        for id, kind in sorted(typed)
        if id in nodes and not any(kind in words.above(own) for own in words.kinds_of(nodes[id]))
    ]
    return Adopted(adopt(engine, [fact for fact in facts if fact[0] in linked and fact[2] in linked], premises), new)


def _call(
    engine: Engine, method: str, url: str, parameters: dict[str, str], headers: dict[str, str], **content: Any
) -> str:
    user, _, password = engine.settings.sparql_login.partition(":")
    target = httpx2.URL(checked_url(url)).copy_merge_params(parameters)
    try:
        with closing(http.Client(auth=(user, password) if user else None, timeout=_SECONDS)) as client:
            answer = client.request(method, target, headers, **content)
    except http.FAILURES as error:
        raise Unavailable(f"cannot reach {quoted(url)}: {str(error) or type(error).__name__}") from None
    if not answer.head.is_success:
        advice = "; the setting sparql_login takes USER:PASSWORD" if answer.head.status_code == 401 else ""
        raise Unavailable(f"{quoted(url)} answered {answer.head.status_code}: {quoted(answer.text)}{advice}")
    return answer.text
