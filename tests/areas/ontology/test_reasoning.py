import random
from datetime import timedelta
from itertools import pairwise

import owlrl
import pytest
import rdflib
import time_machine
from support import Served, eventually, write

import loregraph
from loregraph import Denied, InvalidInput, NotFound
from loregraph.model import limits


def make(graph, names, kind="system"):
    return [graph.add(name, kind) for name in names.split()]


def chain(graph, nodes, relation="depends_on"):
    for one, other in pairwise(nodes):
        graph.link(one, relation, other)


def concluded(graph):
    titles = {node.id: node.title for node in graph.nodes()}
    edges = (edge for id in titles for edge in graph.related(id).edges if edge.origin == "inferred")
    return {f"{titles[edge.from_id]} {edge.relation} {titles[edge.to_id]}" for edge in edges}


def test_a_conclusion_shows_its_premises_and_goes_with_them(graph):
    a, b, c, d = make(graph, "a b c d")
    chain(graph, [a, b, c])
    graph.link(c, "depends_on_system", d, confidence=0.6)
    assert graph.ontology.reason().added == 4
    assert concluded(graph) == {"a depends_on c", "a depends_on d", "b depends_on d", "c depends_on d"}
    assert {e.to_id: e.confidence for e in graph.related(a).edges} == {b.id: 1, c.id: 1, d.id: 0.6}
    why = graph.ontology.explain(a, "depends_on", d)
    assert [edge.from_id for edge in why.premises] == [a.id, b.id, c.id]
    assert why.rules == ["depends_on is transitive", "depends_on_system is a kind of depends_on"]
    with pytest.raises(Denied, match="follows from other edges"):
        graph.unlink(a, "depends_on", d)
    with pytest.raises(NotFound, match="does not follow"):
        graph.ontology.explain(d, "depends_on", a)
    graph.unlink(b, "depends_on", c)
    assert concluded(graph) == {"c depends_on d"}
    chain(graph, [b, c])
    graph.ontology.reason()
    graph.forget(c)
    assert concluded(graph) == set()


def test_only_what_a_change_touches_is_gone_over_and_ingest_does_it_unless_turned_off(graph, monkeypatch):
    chain(graph, make(graph, "a b c"))
    chain(graph, make(graph, "x y"))
    monkeypatch.setenv("LOREGRAPH_REASONING", "off")
    with loregraph.open() as other:
        other.ingest(write("a.md", "Text."))
    assert concluded(graph) == set()
    graph.ingest("a.md")
    assert (concluded(graph), graph.ontology.reason().premises) == ({"a depends_on c"}, 0)
    chain(graph, ["y", *make(graph, "z")])
    done = graph.ontology.reason()
    assert (done.premises, done.added, done.retracted, graph.ontology.reason(full=True).added) == (2, 1, 0, 0)


def test_a_server_reasons_by_itself(graph):
    chain(graph, make(graph, "a b c"))
    with Served():
        eventually(lambda: concluded(graph))


def test_the_skos_rules_and_inheritance(graph):
    deep, learning, science, nets, mine = make(graph, "deep learning science nets mine", "concept")
    chain(graph, [deep, learning, science], "broader")
    graph.link(deep, "same_as", nets)
    graph.link(mine, "instance_of", deep)
    graph.link(deep, "subclass_of", learning)
    graph.ontology.reason()
    assert concluded(graph) == {
        *("deep broader science", "science narrower deep", "science narrower learning", "learning narrower deep"),
        *("nets exact_match deep", "nets close_match deep", "deep close_match nets", "mine instance_of learning"),
    }


def test_a_group_that_is_old_unused_and_unimportant_drops_out_but_is_still_checked(graph):
    a, b, c, hub, *spokes = make(graph, "a b c hub " + " ".join(f"s{at}" for at in range(8)))
    chain(graph, [a, b, c, a], "part_of")
    for spoke in spokes:
        chain(graph, [spoke, hub, spoke], "uses")
    chain(graph, [a, hub], "uses")
    graph.upkeep.run()
    with time_machine.travel(timedelta(days=100)):
        assert (graph.ontology.reason().retracted, len(graph.ontology.check().faults)) == (3, 1)
        graph.get(a)
        assert graph.ontology.reason().added == 3


def test_a_conclusion_follows_a_premise_that_is_weakened_or_archived(graph):
    chain(graph, make(graph, "a b c"))
    graph.ontology.reason()
    graph.link("b", "depends_on", "c", confidence=0.25)
    assert [edge.confidence for edge in graph.related("a").edges if edge.origin == "inferred"] == [0.2]
    graph.update("b", lifecycle="archived")
    assert [edge.origin for edge in graph.related("a").edges] == ["stated"]


@pytest.mark.one_store
def test_a_long_chain_or_circle_is_bounded_and_says_so(graph, monkeypatch):
    monkeypatch.setattr(limits, "CONCLUSIONS", 2000)
    write(
        "ring.ttl",
        "".join(f"<urn:n:{at}> <urn:loregraph:schema:part_of> <urn:n:{(at + 1) % 200}> ." for at in range(200)),
    )
    assert "only the nearest" in graph.ontology.load("ring.ttl").warnings[0]
    assert graph.stats().edges == 8 * 200
    assert [len(fault.ids) for fault in graph.ontology.check().faults] == [200]


def test_a_check_names_the_nodes_at_fault(graph):
    a, b, c = make(graph, "a b c", "concept")
    (ana,) = make(graph, "Ana", "person")
    chain(graph, [a, b], "broader")
    assert graph.ontology.check() == type(graph.ontology.check())(True, [], [])
    chain(graph, [a, b, c, a], "part_of")
    graph.link(b, "related_to", a)
    graph.link(c, "supports_belief", ana)
    faults = {fault.message.partition(": ")[2]: set(fault.ids) for fault in graph.ontology.check().faults}
    assert faults == {
        "part_of goes in a circle": {a.id, b.id, c.id},
        "they are joined by both broader and related_to, which exclude each other": {a.id, b.id},
        "it is both person and belief (as the target of supports_belief), which exclude each other": {ana.id},
    }


def random_ontology(chance):
    def some(prefix, count):
        return f"x:{prefix}{chance.randrange(count)}"

    between = ["rdfs:subPropertyOf", "owl:inverseOf", "owl:equivalentProperty"]
    axioms = [
        lambda: f"{some('p', 5)} a owl:{chance.choice(['Transitive', 'Symmetric'])}Property",
        lambda: f"{some('p', 5)} {chance.choice(between)} {some('p', 5)}",
        lambda: (
            f"{some('p', 5)} owl:propertyChainAxiom ({' '.join(some('p', 5) for _ in range(chance.randint(2, 3)))})"
        ),
        lambda: f"{some('C', 4)} rdfs:subClassOf {some('C', 4)}",
    ]
    head = f"@prefix x: <urn:x:> . @prefix owl: <{rdflib.OWL}> . @prefix rdfs: <{rdflib.RDFS}> ."
    facts = {(f"n{a}", f"p{chance.randrange(5)}", f"n{b}") for a, b in (chance.sample(range(9), 2) for _ in range(10))}
    types = [f"x:n{at} a {some('C', 4)}" for at in range(9)]
    return head + " . ".join([*(chance.choice(axioms)() for _ in range(6)), *types, ""]), sorted(facts)


@pytest.mark.one_store
@pytest.mark.parametrize("seed", range(15))
def test_conclusions_are_those_of_owlrl_after_each_change(graph, seed):
    axioms, facts = random_ontology(chance := random.Random(seed))

    def text():
        return axioms + "".join("x:{} x:{} x:{} .".format(*fact) for fact in facts)

    graph.ontology.load(write("x.ttl", text()))
    for _ in range(2):
        owlrl.DeductiveClosure(owlrl.OWLRL_Semantics).expand(oracle := rdflib.Graph().parse(data=text(), format="ttl"))
        ours = graph.sparql("SELECT ?s ?p ?o { ?s ?p ?o FILTER(!STRSTARTS(STR(?p), STR(lg:))) }", 10_000).rows
        expected, found = (
            {
                tuple(map(str, row))
                for row in rows
                if str(row[0]).startswith("urn:x:n") and str(row[2]).startswith("urn:x:") and row[0] != row[2]
            }
            for rows in (oracle, ours)
        )
        assert found == expected
        for start, relation, end in (row for row in sorted(found)[:8] if row[1].startswith("urn:x:")):
            premises = graph.ontology.explain(start[6:], relation[6:], end[6:]).premises
            assert {edge.origin for edge in premises} == {"stated"}
        graph.unlink(*facts.pop(chance.randrange(len(facts))))


def test_an_entity_is_found_by_its_surroundings_until_they_change(tiny_model, graph):
    def found():
        return [hit.node.title for hit in graph.search("automobile", recipe="vector").hits]

    bolt, wheel, car = make(graph, "planet compiler car")
    graph.embed()
    assert found() == ["car"]
    chain(graph, [bolt, wheel, car], "part_of")
    graph.ontology.reason()
    assert (set(found()), graph.embed().embedded) == ({"car", "compiler", "planet"}, 0)
    graph.unlink(wheel, "part_of", car)
    graph.embed()
    assert found() == ["car"]


def test_a_relation_with_three_ends_is_stored_once_and_found_to_behave_like_another(graph):
    people, things, shops = (make(graph, " ".join(f"{name}{at}" for at in range(4))) for name in "pts")
    for at in range(4):
        graph.ontology.relate("buys", [people[at], things[at], shops[at % 2]], ["buyer", "good", "seller"])
        graph.ontology.relate("stocks", [shops[at % 2], things[at]])
        graph.link(people[at], "related_to", people[at - 1])
    new = [graph.ontology.relate("Rents out", [people[at], things[at - 1], shops[0]]) for at in (0, 0, 1)]
    assert (new[0] == new[1], new[0].body) == (True, "rents_out(p0, t3, s0)")
    assert graph.ontology.alike("rents_out")[0].relation == "buys"
    with pytest.raises(InvalidInput, match="one for each"):
        graph.ontology.relate("buys", people, ["buyer"])
    assert new[0].id in graph.forget(people[0]).ids
