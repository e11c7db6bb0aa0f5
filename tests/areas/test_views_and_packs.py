import math
import os

import pytest
from support import bodies, run, run_json, stored_anywhere, write

import loregraph
from loregraph import InvalidInput, NotFound


def test_each_view_looks_at_its_own_side_of_the_graph(tiny_model, graph):
    graph.add("The car broke down.", "event", occurred_at="2020-01-01")
    graph.add("The car was mended at last, after a long wait.", "event")
    fleet, team = graph.add("It tracks each car.", "system", "Fleet"), graph.add("Operations", "organization")
    graph.link(team, "owns_system", fleet)
    belief = graph.add("A car is cheaper than a train.", "hypothesis")
    graph.link(graph.add("Fuel is cheap.", "evidence"), "supports_belief", belief)
    graph.link(graph.add("Repairs were dear."), "contradicts", belief)
    assert len(graph.search("automobile", recipe="semantic").hits) == 4
    assert [body[:12] for body in bodies(graph.search("car", recipe="temporal"))] == ["The car was ", "The car brok"]
    assert bodies(graph.search("car", recipe="entity")) == ["It tracks each car.", "Operations"]
    first, *rest = graph.search("car", recipe="epistemic").hits
    assert (first.node, {hit.ties[0] for hit in rest}) == (
        belief,
        {f"supports belief {belief.id}", f"contradicts {belief.id}"},
    )
    assert f"(contradicts {belief.id})\n> Repairs were dear." in run("context", "car", "--recipe", "epistemic").stdout


@pytest.mark.parametrize(("pack", "in_search"), [("none", False), ("core", True), ("research-state", False)])
def test_the_backlink_boost_follows_the_pack(graph, pack, in_search):
    hub, _ = graph.add("The pool leaks.", "concept", title="One"), graph.add("The pool leaks!", "concept", title="Two")
    for n in range(9):
        graph.link(graph.add(f"Other {n}"), "uses", hub)
    graph.packs.choose(pack)
    hit = next(hit for hit in graph.search("pool leaks").hits if hit.node == hub)
    assert hit.score == pytest.approx((hit.score - hit.why.get("backlinks", 0)) * (1 + in_search * 0.1 * math.log(10)))
    assert (graph.context("pool leaks").sources[0] == hub.id) == (pack != "none")


def test_a_relations_boost_lifts_what_it_leads_to(graph):
    claim = graph.add("Otters use tools.")
    for relation in ("cites", "uses"):
        graph.link(claim, relation, graph.add(relation, "dataset"))
    before = bodies(graph.search("otters"))
    graph.packs.choose("research-state")
    assert (before[1], bodies(graph.search("otters"))[1]) == ("uses", "cites")


def test_an_exclusive_pack_says_what_it_leaves_out_and_loses_nothing(graph):
    system, note = graph.add("The ledger server.", "system"), graph.add("The ledger is late.")
    write(
        "legal.toml",
        'name = "legal"\nmode = "exclusive"\nkinds = ["contract"]\nrelations = ["amends"]\nboosts = {amends = 2}',
    )
    assert run_json("packs", "load", "legal.toml")["left_out"] == {"system": 1}
    contract = graph.add("The ledger lease.", "contract")
    graph.link(contract, "amends", note)
    found = graph.search("ledger")
    assert ({hit.node for hit in found.hits}, "leaves some kinds out" in found.warnings[-1]) == ({note, contract}, True)
    assert [hit.node for hit in graph.search("ledger", ["system"]).hits] == [system]
    for refused in (lambda: graph.add("Another.", "system"), lambda: graph.link(note, "employs", contract)):
        with pytest.raises(InvalidInput, match='not in the exclusive pack "legal"'):
            refused()
    graph.packs.choose("none")
    with loregraph.open() as again:
        assert (len(again.search("ledger").hits), again.update(contract, "Renewed.").revision) == (3, 2)


@pytest.mark.one_store
@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name =", "line 1|end of document"),
        ('name="a"\nkind=[]', 'did you mean "kinds"'),
        ('name="a"\nkinds=["A b"]', "lower case"),
        ('name="a"\nboosts={nope=2}', "no relation"),
    ],
)
def test_a_faulty_pack_is_refused_with_its_cause(graph, text, cause):
    with pytest.raises(InvalidInput, match=f"pack.toml.*({cause})"):
        graph.packs.load(write("pack.toml", text))
    assert graph.packs.current().pack.name == "none"


def test_captured_queries_are_kept_apart_and_replayed(graph, monkeypatch, tmp_path):
    leak, _ = graph.add("The pool leaks."), graph.add("Backups run at night.")
    graph.search("pool")
    with pytest.raises(NotFound, match="no query is captured"):
        graph.evaluation.replay()
    assert not os.path.exists(tmp_path / "home/captures")
    monkeypatch.setenv("LOREGRAPH_CAPTURE", "on")
    with loregraph.open() as capturing:
        capturing.search("pool zanzibar", ["note"], after="2020-01-01")
        capturing.context("when do backups run?")
        same = capturing.evaluation.replay()
        assert (same.queries, same.jaccard, same.top_1_stability, same.regressions) == (2, 1, 1, [])
    graph.update(leak, "Mended.")
    for _ in range(2):  # a replay captures nothing
        replay = run_json("evaluation", "replay", status=1)
        assert (replay["jaccard"], [(one["query"], one["lost"]) for one in replay["regressions"]]) == (
            0.5,
            [("pool zanzibar", [leak.id])],
        )
    assert (stored_anywhere("zanzibar"), graph.evaluation.clear(), graph.evaluation.clear()) == (False, 2, 0)
