import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
import rdflib
from support import REPOSITORY, Served, python, run, write

import loregraph
from loregraph import Conflict, Denied, InvalidInput, Unavailable

PLANTS = (REPOSITORY / "examples/plants.ttl").read_text()
LG, BFO = rdflib.Namespace("urn:loregraph:schema:"), rdflib.Namespace("http://purl.obolibrary.org/obo/BFO_")


@pytest.fixture
def plants(graph):
    return graph.ontology.load(write("plants.ttl", PLANTS))


def test_the_ontology_puts_every_kind_under_bfo_and_uses_each_standard(graph):
    graph.packs.load(write("pack.toml", 'name = "mine"\nkinds = ["recipe"]'))
    ontology = rdflib.Graph().parse(data=graph.ontology.turtle())
    kinds = [kind for kind in ontology.subjects(rdflib.RDF.type, rdflib.OWL.Class) if kind in LG]
    assert LG.recipe in kinds
    assert [k for k in kinds if BFO["0000001"] not in ontology.transitive_objects(k, rdflib.RDFS.subClassOf)] == []
    used = " ".join(ontology.objects(None, rdflib.RDFS.subClassOf))
    for standard in ("ns/prov#", "skos/core#", "schema.org/", "dc/terms/", "foaf/0.1/", "2006/time#", "bibo/", "fibo/"):
        assert standard in used
    assert (LG.depends_on, rdflib.RDF.type, rdflib.OWL.TransitiveProperty) in ontology


def test_a_turtle_file_adds_kinds_relations_and_data_that_every_verb_knows(graph, plants):
    assert (plants.kinds, plants.relations, plants.nodes) == (["machine", "pump", "site"], ["fed_by", "feeds"], 3)
    with loregraph.open() as other:
        spare, site = other.add("Spare pump", "pump"), other.add("Yard", "site")
        assert [node.title for node in other.nodes(["system"])] == ["Well pump", "Sand filter", "Boiler", "Spare pump"]
        assert len(other.related("Boiler", relations=["fed_by"]).edges) == 2
        other.link(spare, "feeds", site)
    assert [fault.ids for fault in graph.ontology.check().faults] == [[site.id]]
    again = graph.ontology.load("plants.ttl")
    assert (again.nodes, again.edges) == (0, 0)
    graph.ontology.load(write("plants.ttl", PLANTS.replace("a owl:TransitiveProperty ;", "")))
    assert len(graph.related("Boiler", relations=["fed_by"]).edges) == 1


def test_standard_terms_become_ours_and_a_file_gets_around_no_rule(graph):
    text = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix lg: <urn:loregraph:schema:> .
    <urn:a> a s:Concept; s:prefLabel "Hund"@de, "Dog"@en; s:broader <urn:b>; s:notation "K9"; <urn:x:dependsOn> [] .
    <urn:c> a lg:governed_claim; s:prefLabel "Trust me" ."""
    assert graph.ontology.load(write("a.ttl", text.encode("utf-16"))).relations == ["x_depends_on"]
    dog = graph.get("hund")
    assert (dog.title, dog.kind, graph.get("Trust me").kind) == ("Dog", "concept", "entity")
    assert graph.sparql("SELECT ?n { <urn:b> skos:narrower [ skos:notation ?n ] }").rows == [["K9"]]


@pytest.mark.parametrize("ending", ["ttl", "nt", "rdf", "jsonld"])
def test_an_export_reads_back_with_the_same_nodes_and_conclusions(graph, plants, ending):
    note = graph.add(
        'He said "no" \\ <b>\nü', "decision", "Plan", tags=["ops"], about=["Boiler"], occurred_at="2020-01-02"
    )
    graph.ontology.export(name := f"all.{ending}")
    with pytest.raises(Conflict, match="overwrites nothing"):
        graph.ontology.export(name)
    assert (graph.ontology.load(name).edges, graph.get(note)) == (0, note)
    with loregraph.open(":memory:") as other:
        assert other.ontology.load(name).kinds == plants.kinds
        copy = other.get(note.id)
        assert (copy.body, copy.kind, copy.tags, copy.date) == (note.body, "decision", ("ops",), note.date)
        assert (other.stats().relations, other.anchors(copy)[0].state) == (graph.stats().relations, "fresh")


def test_bad_turtle_gets_its_place_and_changes_nothing(graph):
    with pytest.raises(InvalidInput, match=r'"[^"]*bad\.ttl": line 15, column 10: '):
        graph.ontology.load(write("bad.ttl", PLANTS + "plant:x2 oops ."))
    with pytest.raises(InvalidInput, match="no kind"):
        graph.add("Spare", "pump")
    assert graph.stats().nodes == 0


def test_sparql_selects_asks_and_constructs_and_follows_the_graph(graph, plants):
    fed = "SELECT ?name { ?m rdfs:label ?name; a lg:system; ^<https://example.org/plant#feeds> ?by } ORDER BY ?name"
    assert graph.sparql(fed).rows == [["Boiler"], ["Boiler"], ["Sand filter"]]
    assert (graph.sparql(fed, 2).truncated, graph.sparql("ASK { ?p a foaf:Person }").rows) == (True, [[False]])
    ana = graph.add("Ana, of customer service", "person")
    assert graph.sparql("SELECT (COUNT(?p) AS ?n) { ?p a foaf:Person }").rows == [[1]]
    made = graph.sparql("CONSTRUCT { ?service a 'x' } { ?service rdfs:label 'Ana, of customer service' } # SERVICE")
    assert [row[0] for row in made.rows] == [f"urn:loregraph:node:{ana.id}"]
    with pytest.raises(InvalidInput, match="line 2, column "):
        graph.sparql("SELECT ?s {\n  ?s ?p }")


@pytest.mark.one_store
def test_sparql_refuses_to_write_or_call_out_and_stops_in_time(graph, site):
    call = f"<{site.url}/q> {{ ?s ?p ?o }}"
    for query in (f"ASK {{ sErViCe {call} }}", f"LOAD <{site.url}/q>", "INSERT DATA { <urn:a> <urn:b> 1 }"):
        with pytest.raises(Denied, match="may only read"):
            graph.sparql(query)
    for query in (f"ASK {{ FILTER(1<2)SERVICE#>\n{call} }}", f"ASK {{ \\u0053ERVICE {call} }}"):
        with pytest.raises((Denied, InvalidInput)):
            graph.sparql(query)
    with pytest.raises(InvalidInput, match=r"more than 0\.3 seconds"):
        graph.sparql("SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }", timeout=0.3)
    assert (site.asked, graph.sparql("ASK {}").rows) == ([], [[True]])


@pytest.mark.one_store
def test_the_endpoint_speaks_the_protocol_to_a_standard_client(graph, plants, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with Served() as server:
        remote = rdflib.Graph("SPARQLStore", identifier=rdflib.graph.DATASET_DEFAULT_GRAPH_ID)
        remote.open(f"{server.url}/sparql")
        assert [
            str(name) for (name,) in remote.query("SELECT ?n { ?m a <https://example.org/plant#Pump>; rdfs:label ?n }")
        ] == ["Well pump"]
        headers = {"Content-Type": "application/sparql-query", "Accept": "text/turtle"}
        made = server.client.post("/sparql", content="CONSTRUCT WHERE { ?m rdfs:label 'Boiler' }", headers=headers)
        assert len(rdflib.Graph().parse(data=made.text)) == 1
        assert server.client.post("/sparql", data={"query": "ASK {}"}).json()["boolean"] is True
        assert [
            server.client.post("/sparql", data={name: "CLEAR"[:at]}).status_code
            for name, at in (("update", 5), ("query", 2))
        ] == [403, 400]


@pytest.mark.one_store
def test_without_the_extra_reasoning_works_and_sparql_names_it(graph):
    script = "import sys, loregraph; sys.modules['pyoxigraph'] = None; g = loregraph.open()"
    script += "; g.ontology.check(); g.upkeep.run(); g.sparql('ASK {}')"
    assert 'pip install ".[ontology]"' in python(script).communicate()[1]


@pytest.fixture
def oxigraph(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    with subprocess.Popen(
        [Path(sys.executable).with_name("oxigraph"), "serve", "-b", address], stderr=subprocess.PIPE
    ) as server:
        assert b"Listening" in server.stderr.readline()
        yield f"http://{address}"
        server.kill()


@pytest.mark.one_store
def test_a_servers_conclusions_are_read_back_and_go_when_the_edges_change(graph, plants, oxigraph):
    with pytest.raises(Conflict, match="publish it first"):
        graph.ontology.pull(f"{oxigraph}/query")
    with pytest.raises(Unavailable, match="answered 404"):
        graph.ontology.publish(f"{oxigraph}/nowhere")
    assert "triples" in run("ontology", "publish", f"{oxigraph}/store").stdout
    rule = "WITH <urn:loregraph:graph> INSERT { ?b <urn:loregraph:schema:uses> ?a }"
    rule += " WHERE { ?a <https://example.org/plant#feeds> ?b }"
    httpx2.post(f"{oxigraph}/update", data={"update": rule}).raise_for_status()
    assert [graph.ontology.pull(f"{oxigraph}/query").edges for _ in range(2)] == [2, 2]
    assert [edge.origin for edge in graph.related("Boiler", relations=["uses"]).edges] == ["inferred"]
    graph.unlink("Sand filter", "feeds", "Boiler")
    assert "uses" not in graph.stats().relations


@pytest.mark.one_store
def test_hermit_finds_what_our_rules_cannot(graph):
    if not shutil.which("java"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("it needs Java")
    more = """plant:Source owl:equivalentClass [ a owl:Restriction;
    owl:onProperty plant:feeds; owl:hasValue plant:b1 ] .
    plant:Pump rdfs:subClassOf [ a owl:Restriction; owl:onProperty lg:depends_on; owl:hasValue plant:b1 ] ."""
    assert "only by HermiT" in graph.ontology.load(write("plants.ttl", PLANTS + more)).warnings[0]
    found = graph.ontology.hermit()
    assert (found.edges, {graph.get(id).title for id, _ in found.kinds}) == (1, {"Well pump", "Sand filter"})
    graph.link("Boiler", "feeds", graph.add("Yard", "site"))
    with pytest.raises(InvalidInput, match='inconsistent: "Yard"'):
        graph.ontology.hermit()


def test_rdf_as_people_write_it_and_its_corrections(graph):
    text = """@prefix : <http://x.org/> . @prefix r: <http://www.w3.org/2000/01/rdf-schema#> .
    :GO_0009987 r:subClassOf :Asset; r:label "cellular process" .
    :ann a <https://schema.org/Person>; r:comment "One."; r:seeAlso <http://ann.example/>; :at [ :city "Rome" ] .
    :bee a :Asset, :GO_0009987; r:label "Bee"@en ."""
    graph.ontology.load(write("a/domain.ttl", text))
    assert [(node.kind, node.title) for node in graph.nodes(["person", "x_org_asset"])] == [
        ("person", "ann"),
        ("cellular_process", "Bee"),
    ]
    assert graph.sparql("SELECT ?name { ?b a lg:cellular_process; rdfs:label ?name }").rows == [["Bee"]]
    graph.ontology.load(write("b/domain.ttl", PLANTS))
    graph.ontology.load(write("a/domain.ttl", "# Corrected.\n" + text.replace(":Asset, :GO_0009987;", ":Asset;")))
    assert (graph.stats().nodes, graph.get("Bee").kind, "types" in graph.get("Bee").props) == (6, "x_org_asset", False)
    assert len(graph.related("Boiler", relations=["fed_by"]).edges) == 2
    graph.ontology.export("all.rdf")
    with pytest.raises(InvalidInput, match=r"line \d+, column"):
        graph.ontology.load(write("cut.rdf", Path("all.rdf").read_text().rpartition("</rdf:RDF>")[0]))
